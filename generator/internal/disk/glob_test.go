package disk

import (
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func touch(t *testing.T, root, name string) {
	t.Helper()
	native := filepath.Join(root, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(native), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(native, nil, 0o666); err != nil {
		t.Fatal(err)
	}
}

// matches is the meaning of a glob, written with no regard for speed.
func matches(parts, names []string) bool {
	if len(parts) == 0 || len(names) == 0 {
		return len(parts) == len(names)
	}
	if parts[0] == "**" {
		return len(parts) == 1 || matches(parts[1:], names) || matches(parts, names[1:])
	}
	matched, _ := path.Match(parts[0], names[0])
	return matched && matches(parts[1:], names[1:])
}

func TestGlobsMatchWhatTheyMean(t *testing.T) {
	random, root := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	words := func(count int, choices ...string) (picked []string) {
		for range count {
			picked = append(picked, choices[random.IntN(len(choices))])
		}
		return picked
	}
	var all []string
	for range 25 {
		all = append(all, path.Join(append(words(random.IntN(5), "a", "b"), words(1, "x.csv", "y.txt")...)...))
		touch(t, root, all[len(all)-1])
	}
	all = slices.Compact(sortNames(all))
	for range 300 {
		parts := append(words(random.IntN(5), "**", "**", "*", "a", "b"), words(1, "*.csv", "*", "**")...)
		want := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !matches(parts, strings.Split(name, "/")) })
		if got, err := (Files{Dir: root}).Match(path.Join(parts...)); !slices.Equal(got, want) {
			t.Fatalf("%q matches %q (%v), want %q", parts, got, err, want)
		}
	}
}

func TestAGlobListsEachFolderOnce(t *testing.T) {
	const depth = 40
	root, deep := t.TempDir(), strings.Repeat("a/", depth)+"x.csv"
	touch(t, root, deep)
	looks := 0
	files := Files{Dir: root, Looked: func(string) {
		if looks++; looks > 4*depth {
			t.Fatal("folders are listed over and over")
		}
	}}
	if got, err := files.Match(strings.Repeat("**/a/", 8) + "*.csv"); !slices.Equal(got, []string{deep}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAGlobThroughLoopingLinksIsRefused(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		if err := os.Symlink(".", filepath.Join(root, name)); err != nil {
			t.Skip("symbolic links cannot be made here")
		}
	}
	if got, err := (Files{Dir: root}).Match(strings.Repeat("*/", 20) + "*.csv"); err == nil || !strings.Contains(err.Error(), "which is the limit") {
		t.Errorf("got %q, %v", got, err)
	}
}
