package library

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// npmTimeout allows for a slow link: the ECharts package is 12 MB.
const npmTimeout = 90 * time.Second

// A Store obtains each library at most once. It is safe for concurrent use,
// and several processes may share its cache folder.
type Store struct {
	embedded fs.FS  // nil unless this is a release build
	dir      string // empty for no cache
	timeout  time.Duration
	obtained sync.Map // *Library → func() (Files, error)
}

// NewStore returns a Store that keeps libraries in a subfolder of cacheDir, or with "" nowhere.
func NewStore(cacheDir string) *Store {
	store := &Store{embedded: embeddedArchives(), timeout: npmTimeout}
	if cacheDir != "" {
		store.dir = filepath.Join(cacheDir, "libraries")
	}
	return store
}

// Get returns a library's files. Its error says why npm, the last resort, did not supply them.
func (s *Store) Get(l *Library) (Files, error) {
	once, _ := s.obtained.LoadOrStore(l, sync.OnceValues(func() (Files, error) { return s.obtain(l) }))
	return once.(func() (Files, error))()
}

func (s *Store) obtain(l *Library) (Files, error) {
	if s.embedded != nil {
		if files, err := l.unpack(s.embedded, l.archiveName()); err == nil {
			return files, nil
		}
	}
	if s.dir == "" {
		return l.download(s.timeout)
	}
	if files, err := l.unpack(os.DirFS(s.dir), l.archiveName()); err == nil {
		return files, nil
	}
	files, err := l.download(s.timeout)
	if err == nil {
		_ = l.save(s.dir, files) // a cache that cannot be written only makes the next build slower
	}
	return files, err
}

// FillEmbedFolder saves every library where a build with the tag "release" embeds it from,
// in the checkout at moduleDir.
func (s *Store) FillEmbedFolder(moduleDir string) error {
	dir := filepath.Join(moduleDir, "generator", "internal", "library", "embedded")
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for _, l := range all {
		files, err := s.Get(l)
		if err != nil {
			return fmt.Errorf("obtaining %s: %w", l, err)
		}
		if err := l.save(dir, files); err != nil {
			return err
		}
	}
	return nil
}
