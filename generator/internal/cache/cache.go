// Package cache keeps results on disk between builds.
//
// It is correct because entries are written atomically and have a checksum, because every key includes the build of
// this program, and because callers put each input either in the key or in the entry, to be checked on use. It is
// disposable: any failure is just a miss.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MaxBytes limits the total size of the entries. Above it, the least recently used are removed.
	MaxBytes  = 512 << 20
	blockSize = 4096
	// An entry's time says when it was last used, to this precision, so most hits write nothing.
	touchInterval = time.Hour
	// The Go build id, a hash of the whole program, lies within this much of its start.
	buildIDWithin = 64 << 10
)

// Dir is where the cache and the browser libraries are kept, or "" if there is no such place.
func Dir() string {
	if dir := os.Getenv("SHARDBOOK_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "shardbook")
}

// A Store is a folder of entries, which several processes may share. A nil Store holds nothing.
type Store struct {
	dir      string
	maxBytes int64
	grew     atomic.Bool
}

// Open returns the store in dir, or nil if nothing can be kept.
func Open(dir string) *Store {
	if dir == "" || program() == nil {
		return nil
	}
	return &Store{dir: filepath.Join(dir, "results"), maxBytes: MaxBytes}
}

var program = sync.OnceValue(func() []byte {
	path, err := os.Executable()
	if err != nil {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, buildIDWithin); err != nil {
		return nil
	}
	return hash.Sum(nil)
})

func (s *Store) path(key string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%x", sha256.Sum256(append(slices.Clone(program()), key...))))
}

// checksum covers an entry's name too, so that a copied or renamed entry is a miss.
func checksum(path string, body []byte) [sha256.Size]byte {
	return sha256.Sum256(fmt.Append(nil, filepath.Base(path), sha256.Sum256(body)))
}

// Get reads the entry for key into value, and reports whether there was a valid one.
func (s *Store) Get(key string, value any) bool {
	if s == nil {
		return false
	}
	path := s.path(key)
	stored, err := os.ReadFile(path)
	if err != nil || len(stored) < sha256.Size {
		return false
	}
	body := stored[sha256.Size:]
	if [sha256.Size]byte(stored) != checksum(path, body) || gob.NewDecoder(bytes.NewReader(body)).Decode(value) != nil {
		return false
	}
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > touchInterval {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is evicted early
	}
	return true
}

// Put stores value under key, if it can.
func (s *Store) Put(key string, value any) {
	if s == nil {
		return
	}
	encoded := bytes.NewBuffer(make([]byte, sha256.Size))
	if gob.NewEncoder(encoded).Encode(value) != nil || int64(encoded.Len()) > s.maxBytes/4 || os.MkdirAll(s.dir, 0o700) != nil {
		return
	}
	stored := encoded.Bytes()
	sum := checksum(s.path(key), stored[sha256.Size:])
	copy(stored, sum[:])
	aside, err := os.CreateTemp(s.dir, "new-")
	if err != nil {
		return
	}
	_, err = aside.Write(stored)
	if cmp.Or(err, aside.Close()) != nil || os.Rename(aside.Name(), s.path(key)) != nil {
		_ = os.Remove(aside.Name()) // or Trim will
	}
	s.grew.Store(true)
}

// Trim brings the store within its bound, if it has grown.
func (s *Store) Trim() {
	if s == nil || !s.grew.Swap(false) {
		return
	}
	listed, _ := os.ReadDir(s.dir) // trim what can be seen
	var entries []os.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, entry := range entries {
		if total += entry.Size() + blockSize; total > s.maxBytes {
			_ = os.Remove(filepath.Join(s.dir, entry.Name())) // another process may have removed it already
		}
	}
}
