package mkdocs

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/disk"
)

// Write puts the site in root. It never replaces a file, and if it fails it removes those that it wrote.
func (s *Site) Write(root string) error {
	names := slices.Sorted(maps.Keys(s.files))
	place := func(name string) string { return filepath.Join(root, filepath.FromSlash(name)) }
	for _, name := range slices.Backward(names) {
		if _, err := os.Lstat(place(name)); err == nil {
			return fmt.Errorf("%s already has %s; name a new folder", root, name)
		}
		if disk.Within(disk.RealPath(place(name)), s.docs) {
			return fmt.Errorf("%s would be among the wiki's pages, which must stay as they are; name another folder", place(name))
		}
	}
	for i, name := range names {
		if err := s.files[name].create(place(name)); err != nil {
			for _, written := range names[:i] {
				_ = os.Remove(place(written)) // the first error is the one to report
			}
			return err
		}
	}
	return nil
}

func (f newFile) create(path string) error {
	var content io.Reader = strings.NewReader(f.text)
	if f.source != "" {
		source, err := os.Open(f.source)
		if err != nil {
			return err
		}
		defer source.Close()
		content = source
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(path) // as above
	}
	return err
}
