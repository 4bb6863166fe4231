package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	modzip "golang.org/x/mod/zip"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func describe(name string, info fs.FileInfo, content io.Reader) string {
	return fmt.Sprintf("%s %v %d %s", name, info.Mode(), info.ModTime().Unix(), must(io.ReadAll(content)))
}

func listTarGz(packed []byte) (listed []string) {
	entries := tar.NewReader(must(gzip.NewReader(bytes.NewReader(packed))))
	for header, err := entries.Next(); err == nil; header, err = entries.Next() {
		listed = append(listed, describe(header.Name, header.FileInfo(), entries))
	}
	return listed
}

func listZip(packed []byte) (listed []string) {
	for _, entry := range must(zip.NewReader(bytes.NewReader(packed), int64(len(packed)))).File {
		listed = append(listed, describe(entry.Name, entry.FileInfo(), must(entry.Open())))
	}
	return listed
}

func TestArchivesReadBackAndAreReproducible(t *testing.T) {
	program, licence := file{"shardbook", []byte("code"), true}, file{name: "licences/a", content: []byte("terms")}
	one := archive{"top", time.Unix(1700000000, 0), []file{program, licence}}
	other := archive{"top", one.modified.In(time.FixedZone("east", 7200)), []file{licence, program}}
	want := []string{"top/licences/a -rw-r--r-- 1700000000 terms", "top/shardbook -rwxr-xr-x 1700000000 code"}
	for name, format := range map[string]struct {
		write func(archive) ([]byte, error)
		list  func([]byte) []string
	}{"tar.gz": {archive.tarGz, listTarGz}, "zip": {archive.zip, listZip}} {
		packed := must(format.write(one))
		if got := format.list(packed); !slices.Equal(got, want) {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
		if !bytes.Equal(packed, must(format.write(other))) {
			t.Errorf("%s depends on the order of files or the time zone", name)
		}
	}
}

type trackedFile string

func (f trackedFile) Path() string                 { return string(f) }
func (f trackedFile) Lstat() (fs.FileInfo, error)  { return os.Lstat(filepath.FromSlash(string(f))) }
func (f trackedFile) Open() (io.ReadCloser, error) { return os.Open(filepath.FromSlash(string(f))) }

// One file with a name that some system cannot hold would break go install for everyone.
func TestTrackedFilesMakeAModule(t *testing.T) {
	t.Chdir("../..")
	names, err := output(nil, "git", "ls-files", "-z")
	if err != nil || names == "" {
		t.Skip("this is not a git checkout")
	}
	var files []modzip.File
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		files = append(files, trackedFile(name))
	}
	checked, err := modzip.CheckFiles(files)
	if err != nil {
		t.Error(err)
	}
	for _, omitted := range checked.Omitted {
		t.Errorf("the module would lack %v", omitted)
	}
}
