package output

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Open gives the content of a file.
func (file *File) Open() (io.ReadSeekCloser, error) {
	if file.Copy != "" {
		return os.Open(file.Copy)
	}
	content, err := file.Make()
	return inMemory{bytes.NewReader(content)}, err
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

func (f *Folder) stage(file *File, staged string, owned map[string]bool) (p plan) {
	target := f.path(file.Path)
	existing, statErr := os.Lstat(target)
	exists := statErr == nil && !existing.IsDir()
	if err := f.blockedFile(file.Path, existing, statErr, owned); err != nil {
		return plan{err: err}
	}
	if f.Remember && file.Version != nil {
		p.version = file.Version()
		if last, known := f.versions[file.Path]; known && exists && last == p.version {
			return p
		}
	}
	content, err := file.Open()
	if err != nil {
		return plan{err: err}
	}
	defer content.Close()
	switch {
	case exists && holds(target, existing.Size(), content):
	case exists && !owned[file.Path]:
		p.err = f.foreign(file.Path, "the site would replace it")
	default:
		p.staged, p.err = staged, create(staged, content)
	}
	return p
}

// holds reports whether the file at path, which has that size, has just this content.
func holds(path string, size int64, content io.ReadSeeker) bool {
	if end, err := content.Seek(0, io.SeekEnd); err != nil || end != size {
		return false
	}
	existing, err := os.Open(path)
	if err != nil {
		return false
	}
	defer existing.Close()
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return false
	}
	const chunk = 256 << 10
	want, have := make([]byte, min(size, chunk)), make([]byte, min(size, chunk))
	for left := size; left > 0; left -= chunk {
		n := min(left, chunk)
		_, wantErr := io.ReadFull(content, want[:n])
		_, haveErr := io.ReadFull(existing, have[:n])
		if errors.Join(wantErr, haveErr) != nil || !bytes.Equal(want[:n], have[:n]) {
			return false
		}
	}
	return true
}

func create(path string, content io.ReadSeeker) error {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

// Replace writes one file so that it is never seen half done.
func Replace(path string, content []byte) error {
	aside := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp")
	if err := os.WriteFile(aside, content, 0o666); err != nil {
		return err
	}
	if err := robustio.Rename(aside, path); err != nil {
		return errors.Join(err, os.Remove(aside))
	}
	return nil
}
