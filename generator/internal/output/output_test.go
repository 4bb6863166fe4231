package output

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A site gives each file's content. Words of it that start with @ are the files that it needs.
type site map[string]string

func (s site) files() (files []File) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		files = append(files, File{
			Path:    name,
			Make:    Fixed([]byte(s[name])),
			Version: func() uint64 { return uint64(len(s[name])) },
		})
	}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t *testing.T, f *Folder, s site) Result {
	t.Helper()
	result, err := f.Write(t.Context(), s.files(), nil)
	must(t, err)
	return result
}

func put(t *testing.T, f *Folder, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	must(t, os.WriteFile(f.path(name), []byte(content), 0o666))
}

func held(t *testing.T, f *Folder) site {
	t.Helper()
	files := site{}
	must(t, fs.WalkDir(os.DirFS(f.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || Reserved(name) {
			return err
		}
		content, err := os.ReadFile(f.path(name))
		files[name] = string(content)
		return err
	}))
	return files
}

func want(t *testing.T, f *Folder, s site) {
	t.Helper()
	if got := held(t, f); !maps.Equal(got, s) {
		t.Errorf("the folder holds %q, want %q", got, s)
	}
}

func TestOnlyWhatIsStillAsWrittenIsRemoved(t *testing.T) {
	f := &Folder{Dir: t.TempDir()}
	put(t, f, "CNAME", "example.org")
	for range 2 {
		build(t, f, site{"CNAME": "example.org", "edited.txt": "ours", "touched.txt": "ours", "old/a.html": "ours"})
	}
	put(t, f, "edited.txt", "mine")
	put(t, f, "touched.txt", "ours")
	if left := build(t, f, site{}).Left; !slices.Equal(left, []string{"edited.txt"}) {
		t.Errorf("told of %q", left)
	}
	want(t, f, site{"CNAME": "example.org", "edited.txt": "mine"})
	if _, err := f.Write(t.Context(), site{"edited.txt": "ours"}.files(), nil); err == nil {
		t.Error("a file that has become the user's was replaced")
	}
}

func TestTheListOfTheFirstReleaseIsRead(t *testing.T) {
	f := &Folder{Dir: t.TempDir()}
	for name, content := range (site{".shardbook/files": "\"a b.html\"\n\"old.html\"\n", "a b.html": "1", "old.html": "1", "CNAME": "mine"}) {
		put(t, f, name, content)
	}
	build(t, f, site{"a b.html": "2"})
	want(t, f, site{"a b.html": "2", "CNAME": "mine"})
}

func TestANewFolderComesAfterWhatItsPagesNeed(t *testing.T) {
	s := site{"a/1.html": "@m/plot.svg @z/y/1.css", "a/b/2.html": "@z/2.css", "m/3.html": "@m/plot.svg @z/2.css", "m/plot.svg": "", "z/y/1.css": "", "z/2.css": ""}
	f, renames := &Folder{Dir: t.TempDir()}, 0
	f.rename = func(from, to string) error {
		renames++
		defer checkReferences(t, f, renames)
		return os.Rename(from, to)
	}
	build(t, f, s)
	want(t, f, s)
	if renames != 4 {
		t.Errorf("%d renames, want one for each of a and z, and one for each file of m", renames)
	}
}

func TestAFolderThatAppearsDuringAWriteIsKept(t *testing.T) {
	f := &Folder{Dir: t.TempDir()}
	f.rename = func(from, to string) error {
		put(t, f, "a/mine.txt", "mine")
		return os.Rename(from, to)
	}
	build(t, f, site{"a/1.html": "1", "a/b/2.html": "2"})
	want(t, f, site{"a/1.html": "1", "a/b/2.html": "2", "a/mine.txt": "mine"})
}

func TestTooLongANameInANewFolderChangesNothing(t *testing.T) {
	f := &Folder{Dir: t.TempDir()}
	if _, err := f.Write(t.Context(), site{"a/1.html": "", "a/" + strings.Repeat("x", 300) + ".html": ""}.files(), nil); err == nil {
		t.Error("no error")
	}
	want(t, f, site{})
}

func checkReferences(t *testing.T, f *Folder, renames int) {
	t.Helper()
	files := held(t, f)
	for name, content := range files {
		for word := range strings.FieldsSeq(content) {
			if _, there := files[word[1:]]; !there {
				t.Errorf("after %d renames, %s lacks %s", renames, name, word)
			}
		}
	}
}

func TestEveryPageWorksWhereverAWriteStops(t *testing.T) {
	before := site{"a.html": "@z/1.css @z/index.js @old.html", "old.html": "@z/1.css", "z/1.css": "", "z/index.js": "@z/s1.js", "z/s1.js": "@old.html"}
	after := site{"a.html": "@z/2.css @z/index.js @new.html", "new.html": "@z/2.css", "z/2.css": "", "z/index.js": "@z/s2.js @new.html", "z/s2.js": ""}
	for stop := range len(after) {
		for _, next := range []site{before, after} {
			f := &Folder{Dir: t.TempDir()}
			build(t, f, before)
			renames := 0
			f.rename = func(from, to string) error {
				if renames++; renames > stop {
					return errors.New("stopped")
				}
				return os.Rename(from, to)
			}
			if result, err := f.Write(t.Context(), after.files(), nil); err == nil || result.Changed != (stop > 0) {
				t.Errorf("after %d renames: %+v, %v", stop, result, err)
			}
			checkReferences(t, f, stop)
			f.rename = nil
			build(t, f, next)
			want(t, f, next)
		}
	}
}

func TestAWatcherUndoesWhatOthersWrote(t *testing.T) {
	watcher := &Folder{Dir: t.TempDir(), Remember: true}
	own := site{"a.html": "one", "b.html": "one"}
	build(t, watcher, own)
	build(t, &Folder{Dir: watcher.Dir}, site{"a.html": "two", "b.html": "one", "draft.html": "two"})
	put(t, watcher, "b.html", "by hand")
	build(t, watcher, own)
	want(t, watcher, own)

	untouched := own.files()
	for i := range untouched {
		untouched[i].Make = func([]byte) ([]byte, error) { return nil, fmt.Errorf("%s was made again", untouched[i].Path) }
	}
	_, err := watcher.Write(t.Context(), untouched, nil)
	must(t, err)
}

func TestANameMayChangeOnlyInCase(t *testing.T) {
	f := &Folder{Dir: t.TempDir()}
	build(t, f, site{"Plan.html": "same"})
	if !f.has("plan.html") { // stand in for a file system that ignores case
		must(t, os.Link(f.path("Plan.html"), f.path("plan.html")))
	}
	build(t, f, site{"plan.html": "other"})
	want(t, f, site{"plan.html": "other"})
}
