package library

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	sampleFiles = Files{"dist/plot.js": []byte("plot()"), "LICENSE": []byte("Do as you like."), "fonts/a.woff2": {0, 1}}
	sample      = &Library{
		Name: "plot", Version: "1.2.3", Script: Entry{Path: "dist/plot.js"},
		Licenses: []string{"LICENSE"}, fonts: "fonts/*.woff2", digest: sampleFiles.digest(),
	}
)

// fakeNpm puts a shell script first on PATH and returns a function that counts its runs.
func fakeNpm(t *testing.T, script string) (runs func() int) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the fake npm is a shell script")
	}
	dir := t.TempDir()
	log := filepath.Join(dir, "runs")
	write(t, filepath.Join(dir, "npm"), []byte("#!/bin/sh\necho run >> '"+log+"'\n"+script+"\n"))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func() int {
		lines, _ := os.ReadFile(log)
		return strings.Count(string(lines), "\n")
	}
}

// npmServing answers "npm pack plot@1.2.3" with a package that has these files among others.
func npmServing(t *testing.T, files Files) (runs func() int) {
	t.Helper()
	whole := maps.Clone(files)
	whole["README.md"], whole["fonts/a.ttf"] = []byte("not shipped"), []byte("not shipped")
	archive := filepath.Join(t.TempDir(), "package.tgz")
	write(t, archive, packed(t, whole))
	return fakeNpm(t, `[ "$1 $2" = "pack plot@1.2.3" ] && cp '`+archive+`' plot-1.2.3.tgz`)
}

func packed(t testing.TB, files Files) []byte {
	t.Helper()
	archive, err := pack(files)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func write(t *testing.T, name string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, content, 0o755); err != nil {
		t.Fatal(err)
	}
}

func tampered() Files {
	files := maps.Clone(sampleFiles)
	files["dist/plot.js"] = []byte("other()")
	return files
}

func wantSample(t *testing.T, store *Store) {
	t.Helper()
	if files, err := store.Get(sample); err != nil || !reflect.DeepEqual(files, sampleFiles) {
		t.Errorf("got %q, %v; want the sample's files", files, err)
	}
}

func TestNpmRunsOnceAndThenTheCacheServes(t *testing.T) {
	runs, cache := npmServing(t, sampleFiles), t.TempDir()
	store := NewStore(cache)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { wantSample(t, store) })
	}
	callers.Wait()
	wantSample(t, NewStore(cache))
	if runs() != 1 {
		t.Errorf("npm ran %d times", runs())
	}
}

func TestBuildsShareACacheFolder(t *testing.T) {
	npmServing(t, sampleFiles)
	cache := t.TempDir()
	var builds sync.WaitGroup
	for range 6 {
		builds.Go(func() { wantSample(t, NewStore(cache)) })
	}
	builds.Wait()
	if left, _ := os.ReadDir(filepath.Join(cache, "libraries")); len(left) != 1 {
		t.Errorf("the cache holds %v, want one archive", left)
	}
}

func TestADamagedCacheIsRepaired(t *testing.T) {
	good := packed(t, sampleFiles)
	for name, content := range map[string][]byte{
		"empty": nil, "not an archive": []byte("hello"), "cut short": good[:len(good)/2], "changed": packed(t, tampered()),
	} {
		t.Run(name, func(t *testing.T) {
			runs, cache := npmServing(t, sampleFiles), t.TempDir()
			write(t, filepath.Join(cache, "libraries", sample.archiveName()), content)
			wantSample(t, NewStore(cache))
			wantSample(t, NewStore(cache))
			if runs() != 1 {
				t.Errorf("npm ran %d times", runs())
			}
		})
	}
}

func TestACacheIsNotRequired(t *testing.T) {
	npmServing(t, sampleFiles)
	notAFolder := filepath.Join(t.TempDir(), "file") // unlike permissions, this stops root too
	write(t, notAFolder, nil)
	wantSample(t, NewStore(notAFolder))
	wantSample(t, NewStore(""))
}

func TestAReleaseNeedsNoNpm(t *testing.T) {
	runs, checkout := npmServing(t, sampleFiles), t.TempDir()
	defer func(pinned []*Library) { all = pinned }(all)
	all = []*Library{sample}
	folder := filepath.Join(checkout, "generator", "internal", "library", "embedded")
	write(t, filepath.Join(folder, "plot-1.0.0.tgz"), nil)
	if err := NewStore("").FillEmbedFolder(checkout); err != nil {
		t.Fatal(err)
	}
	if archives, _ := os.ReadDir(folder); len(archives) != 1 {
		t.Errorf("the folder holds %v, want only the current version", archives)
	}
	release := NewStore("")
	release.embedded = os.DirFS(folder)
	wantSample(t, release)
	if runs() != 1 {
		t.Errorf("npm ran %d times, want once to fill the folder", runs())
	}
}

func TestFailuresSayWhy(t *testing.T) {
	for want, arrange := range map[string]func(*testing.T, *Store){
		"npm is not installed": func(t *testing.T, _ *Store) { t.Setenv("PATH", t.TempDir()) },
		"not the pinned one":   func(t *testing.T, _ *Store) { npmServing(t, tampered()) },
		"plot-1.2.3.tgz":       func(t *testing.T, _ *Store) { fakeNpm(t, "true") },
		"exit status 3":        func(t *testing.T, _ *Store) { fakeNpm(t, "exit 3") },
		"npm pack failed: npm error code ENOTFOUND": func(t *testing.T, _ *Store) {
			fakeNpm(t, "echo npm error code ENOTFOUND >&2; exit 1")
		},
		"took over 50ms": func(t *testing.T, store *Store) {
			fakeNpm(t, "exec sleep 60")
			store.timeout = 50 * time.Millisecond
		},
	} {
		t.Run(want, func(t *testing.T) {
			cache := t.TempDir()
			store := NewStore(cache)
			arrange(t, store)
			if files, err := store.Get(sample); files != nil || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %q, %v", files, err)
			}
			if left, _ := os.ReadDir(cache); len(left) > 0 {
				t.Errorf("the cache holds %v", left)
			}
		})
	}
}
