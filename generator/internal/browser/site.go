package browser

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator"
)

// subpath is where sites are served, so that a link from the server's root would break.
const subpath = "/some/repo/"

// A Site is a folder of finished pages.
type Site struct{ Dir string }

// Write makes a folder of the given files, by slash-separated path.
func Write(t testing.TB, files map[string]string) Site {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Site{Dir: dir}
}

// Build builds a site from its sources, by slash-separated path. Any warning fails the test.
// A site.toml is supplied if there is none.
func Build(t testing.TB, sources map[string]string) Site {
	t.Helper()
	Require(t)
	files := map[string]string{"site.toml": `title = "Test"`}
	maps.Copy(files, sources)
	options := generator.Options{Root: Write(t, files).Dir, Out: t.TempDir(), Strict: true, NoCache: true}
	if _, err := generator.Build(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	return Site{Dir: options.Out}
}

// Served serves the site on loopback, under a subpath, until the test ends. The URL ends in a slash.
func (s Site) Served(t testing.TB) string {
	server := httptest.NewServer(http.StripPrefix(subpath, http.FileServer(http.Dir(s.Dir))))
	t.Cleanup(server.Close)
	return server.URL + subpath
}

// OnDisk is the site's file URL, which ends in a slash.
func (s Site) OnDisk() string {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.Dir), "/") + "/"
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// EachWay runs a subtest with the site served and another with it opened from disk.
func (s Site) EachWay(t *testing.T, test func(t *testing.T, root string)) {
	t.Run("served", func(t *testing.T) { test(t, s.Served(t)) })
	t.Run("on disk", func(t *testing.T) { test(t, s.OnDisk()) })
}
