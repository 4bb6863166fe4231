package main

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"shardbook": main})
}

// TestScripts runs the user stories in testdata/scripts. Each has a cache of its own,
// but for the browser libraries, which are fetched once.
func TestScripts(t *testing.T) {
	libraries := warmLibraries(t)
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/scripts",
		Setup: func(env *testscript.Env) error {
			testdata, err := filepath.Abs("../../testdata")
			if err != nil {
				return err
			}
			cache := filepath.Join(env.WorkDir, ".cache")
			env.Setenv("SHARDBOOK_CACHE", cache)
			env.Setenv("TESTDATA", testdata)
			return os.CopyFS(filepath.Join(cache, "libraries"), os.DirFS(libraries))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus, "sametree": sameTree, "nowhere": nowhere, "rewrite": rewrite, "write": write,
		},
	})
}

func warmLibraries(t *testing.T) string {
	cache := os.Getenv("SHARDBOOK_CACHE")
	if cache == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			t.Fatal(err)
		}
		cache = filepath.Join(dir, "shardbook")
	}
	site := t.TempDir()
	err := os.CopyFS(site, memory{"site.toml": "title = 'Libraries'", "content/index.md": "$x$\n\n```topology\n```\n"}.fs())
	var stderr bytes.Buffer
	if err != nil || execute(t.Context(), []string{"build", "--strict", site}, nil, &stderr, &stderr) != exitFine {
		t.Fatalf("the tests need the browser libraries, from npm or the cache: %v %s", err, &stderr)
	}
	return filepath.Join(cache, "libraries")
}

// status N ARGS... runs shardbook and demands that exit status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec("shardbook", args[1:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s, want %s", got, args[0])
	}
}

func readTree(dir string) (map[string]string, error) {
	files := map[string]string{}
	return files, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	})
}

// sametree A B demands that two folders hold the same bytes.
func sameTree(ts *testscript.TestScript, negated bool, args []string) {
	a, err := readTree(ts.MkAbs(args[0]))
	ts.Check(err)
	b, err := readTree(ts.MkAbs(args[1]))
	ts.Check(err)
	if maps.Equal(a, b) == negated {
		maps.DeleteFunc(a, func(name, content string) bool { return b[name] == content })
		for name := range a {
			ts.Logf("%s differs", name)
		}
		ts.Fatalf("unexpected comparison of %s and %s", args[0], args[1])
	}
}

// nowhere TEXT DIR demands that no file's name or content holds the text.
func nowhere(ts *testscript.TestScript, negated bool, args []string) {
	files, err := readTree(ts.MkAbs(args[1]))
	ts.Check(err)
	found := ""
	for name, content := range files {
		if bytes.Contains([]byte(name+content), []byte(args[0])) {
			found = name
		}
	}
	if (found != "") != negated {
		ts.Fatalf("looked for %q in %s, and found it in %q", args[0], args[1], found)
	}
}

// rewrite FILE OLD NEW replaces text, and keeps the file's modification time. On Windows that time is
// all that shows a change, so there it moves on.
func rewrite(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	info, err := os.Stat(path)
	ts.Check(err)
	content := []byte(ts.ReadFile(path))
	if !bytes.Contains(content, []byte(args[1])) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(path, bytes.ReplaceAll(content, []byte(args[1]), []byte(args[2])), 0o666))
	if runtime.GOOS != "windows" {
		ts.Check(os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
}

// write FILE TEXT creates a file from a Go string, for names and bytes that a script cannot hold.
func write(ts *testscript.TestScript, _ bool, args []string) {
	content, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(content), 0o666))
}

type memory map[string]string

func (m memory) fs() fs.FS {
	files := fstest.MapFS{}
	for name, content := range m {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}
