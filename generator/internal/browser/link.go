package browser

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// burstBytes is how much crosses a link at a time.
const burstBytes = 16 << 10

// A Link is a reader's connection to a server. It is already open, and loses nothing.
type Link struct {
	BitsPerSecond float64 // shared by all requests
	RoundTrip     time.Duration
}

// ServedOver is like Served, but over a slower link, and gzipped as GitHub Pages sends text files.
func (s Site) ServedOver(t testing.TB, link Link) string {
	t.Helper()
	files, err := gzipAll(os.DirFS(s.Dir))
	if err != nil {
		t.Fatal(err)
	}
	var mutex sync.Mutex
	var free time.Time // when the link has carried all that it was given
	// Counting from a request's start keeps a late wake-up from slowing the link.
	carry := func(size int, start time.Time) (done time.Time) {
		mutex.Lock()
		defer mutex.Unlock()
		if free.Before(start) {
			free = start
		}
		free = free.Add(time.Duration(float64(8*size) / link.BitsPerSecond * float64(time.Second)))
		return free
	}
	server := httptest.NewServer(http.StripPrefix(subpath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := files[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(r.URL.Path)))
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.Header().Set("Cache-Control", "max-age=600")
		start := time.Now()
		for burst := range slices.Chunk(content, burstBytes) {
			time.Sleep(time.Until(carry(len(burst), start).Add(link.RoundTrip)))
			if _, err := w.Write(burst); err != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
		}
	})))
	t.Cleanup(server.Close)
	return server.URL + subpath
}

func gzipAll(folder fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, readErr := fs.ReadFile(folder, name)
		var zipped bytes.Buffer
		writer := gzip.NewWriter(&zipped)
		_, err = writer.Write(content)
		err = errors.Join(readErr, err, writer.Close())
		files[name] = zipped.Bytes()
		return err
	})
}
