package library

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	// packageFolder is the top folder of an npm archive. Ours have it too, so one reader serves both.
	packageFolder = "package/"
	// maxShippedBytes bounds what is read into memory before the digest can be checked.
	maxShippedBytes = 32 << 20
)

// unpack reads the library's files from a gzipped tar archive and checks them.
func (l *Library) unpack(folder fs.FS, name string) (Files, error) {
	archive, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	inflated, err := gzip.NewReader(archive)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	files, room := Files{}, int64(maxShippedBytes)
	for entries := tar.NewReader(inflated); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		path := strings.TrimPrefix(header.Name, packageFolder)
		if header.Typeflag != tar.TypeReg || !l.ships(path) {
			continue
		}
		if room -= header.Size; room < 0 {
			return nil, fmt.Errorf("%s is far larger than %s", name, l)
		}
		if files[path], err = io.ReadAll(entries); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if digest := files.digest(); digest != l.digest {
		return nil, fmt.Errorf("%s has the digest %s, not the pinned one", name, digest)
	}
	return files, nil
}

func pack(files Files) ([]byte, error) {
	var archive bytes.Buffer
	deflated := gzip.NewWriter(&archive)
	entries := tar.NewWriter(deflated)
	for _, name := range files.Names() {
		header := &tar.Header{Name: packageFolder + name, Mode: 0o644, Size: int64(len(files[name]))}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := entries.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(entries.Close(), deflated.Close())
	return archive.Bytes(), err
}

// save writes the library's archive by renaming, so that other builds never see half of it.
func (l *Library) save(dir string, files Files) error {
	archive, err := pack(files)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	partial, err := os.CreateTemp(dir, ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(archive)
	if err := errors.Join(err, partial.Chmod(0o644), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(dir, l.archiveName()))
}
