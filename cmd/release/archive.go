package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// An archive holds files in one folder. Its bytes depend on nothing else, not even the files' order.
type archive struct {
	folder   string
	modified time.Time
	files    []file
}

type file struct {
	name       string // with slashes
	content    []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func (a archive) sorted() []file {
	return slices.SortedFunc(slices.Values(a.files), func(x, y file) int { return strings.Compare(x.name, y.name) })
}

func (a archive) tarGz() ([]byte, error) {
	var packed bytes.Buffer
	deflated := gzip.NewWriter(&packed)
	entries := tar.NewWriter(deflated)
	for _, f := range a.sorted() {
		header := &tar.Header{Name: a.folder + "/" + f.name, Mode: int64(f.mode()), Size: int64(len(f.content)), ModTime: a.modified}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := entries.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(entries.Close(), deflated.Close())
	return packed.Bytes(), err
}

func (a archive) zip() ([]byte, error) {
	var packed bytes.Buffer
	entries := zip.NewWriter(&packed)
	for _, f := range a.sorted() {
		header := &zip.FileHeader{Name: a.folder + "/" + f.name, Method: zip.Deflate, Modified: a.modified.UTC()}
		header.SetMode(f.mode())
		entry, err := entries.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := entries.Close()
	return packed.Bytes(), err
}
