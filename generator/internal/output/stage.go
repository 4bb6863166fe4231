package output

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
)

// Fixed gives the Make of a file whose content is already known.
func Fixed(content []byte) func([]byte) ([]byte, error) {
	return func(buffer []byte) ([]byte, error) { return append(buffer, content...), nil }
}

// Open gives the content of a file.
func (file *File) Open() (io.ReadSeekCloser, error) { return file.open(new([]byte)) }

// open makes the content in a buffer, which the result uses until it is closed.
func (file *File) open(buffer *[]byte) (content io.ReadSeekCloser, err error) {
	if file.Copy != "" {
		return os.Open(file.Copy)
	}
	*buffer, err = file.Make((*buffer)[:0])
	return inMemory{bytes.NewReader(*buffer)}, err
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

// buffers lets a write make all its pages in the same memory.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// stage makes a file at the path staged, unless the folder already has it.
func (w *write) stage(file *File, staged string, inNewFolder bool) (p plan) {
	existing, statErr := fs.FileInfo(nil), fs.ErrNotExist
	if !inNewFolder {
		existing, statErr = os.Lstat(w.path(file.Path))
	}
	exists, ours := statErr == nil && !existing.IsDir(), w.listed.wrote(file.Path)
	if file.Optional && statErr == nil && !ours {
		p.sum = usersOwn
		return p
	}
	if err := w.blockedFile(file.Path, existing, statErr); err != nil {
		return plan{err: err}
	}
	if exists && !ours {
		p.twin = w.twin(file.Path, existing)
		exists = p.twin == ""
	}
	if exists {
		p.replaces, p.size, p.modified = true, existing.Size(), existing.ModTime().UnixNano()
	}
	if w.Remember && file.Version != nil {
		p.version = file.Version()
		if sums := w.listed[file.Path]; exists && len(sums) == 1 {
			if p.sum = sums[0]; p.outcome == w.remembered[file.Path] {
				return p
			}
		}
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	content, err := file.open(buffer)
	if err != nil {
		return plan{err: err}
	}
	defer content.Close()
	same := exists && holds(w.path(file.Path), existing.Size(), content)
	if exists && !ours {
		if p.sum = usersOwn; !same {
			p.err = w.foreign(file.Path, "the site would replace it")
		}
		return p
	}
	if p.sum, p.err = checksum(content); p.err == nil && !same {
		p.err = w.create(&p, file.Path, staged, content)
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

func (w *write) create(p *plan, name, staged string, content io.ReadSeeker) error {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	file, err := os.Create(staged)
	if err != nil {
		return cmp.Or(w.blockedFile(name, nil, err), err)
	}
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	}
	if p.staged = staged; w.Remember {
		if info, err := os.Stat(staged); err == nil { // or else the next write looks at its content
			p.size, p.modified = info.Size(), info.ModTime().UnixNano()
		}
	}
	return nil
}
