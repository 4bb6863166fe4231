package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

// The checkout here has a stand-in for the engine's build, which takes a minute.
func TestAStaleEngineStopsARelease(t *testing.T) {
	const standIn = `package main

import "os"

func main() {
	os.WriteFile("engine.wasm.gz", []byte("fresh"), 0o666)
	os.WriteFile("licenses.txt", []byte("fresh"), 0o666)
}`
	withPart := strings.Replace(standIn, "{", `{ os.Mkdir("parts", 0o777); os.WriteFile("parts/new.gz", []byte("fresh"), 0o666)`, 1)
	for _, c := range []struct{ engine, licences, build, want string }{
		{"stale", "fresh", standIn, "engine.wasm.gz differs from a fresh build"},
		{"fresh", "stale", standIn, "licenses.txt differs from a fresh build"},
		{"fresh", "fresh", withPart, "parts/new.gz differs from a fresh build"},
		{"fresh", "fresh", "package main\nfunc main() { broken }", "building the browser's engine"},
		{"fresh", "fresh", standIn, "cannot be a version"}, // the next thing that a release checks
	} {
		t.Chdir(t.TempDir())
		if err := os.CopyFS(".", fstest.MapFS{
			"go.mod":                         {Data: []byte("module example\n")},
			"cmd/shardbook/main.go":          {},
			engineFolder + "/build/main.go":  {Data: []byte(c.build)},
			engineFolder + "/engine.wasm.gz": {Data: []byte(c.engine)},
			engineFolder + "/licenses.txt":   {Data: []byte(c.licences)},
		}); err != nil {
			t.Fatal(err)
		}
		if err := run("no version", allTargets); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if left := must(os.ReadDir(".")); len(left) != 3 {
			t.Errorf("the checkout now holds %v", left)
		}
	}
}
