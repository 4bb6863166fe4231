package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/shardbook/shardbook/analyses/engine"
)

// maxLinkedFolders bounds a glob's walk through symbolic links, which can give one folder infinitely many paths.
const maxLinkedFolders = 10_000

// A globWalk lists each folder once, and tracks every position in the pattern that the current path can match. Trying
// them one after another would take exponential time in the number of **.
type globWalk struct {
	Files
	parts  []string
	names  []string
	linked int
}

func (f Files) glob(dir string, parts []string) ([]string, error) {
	if parts[len(parts)-1] == "**" {
		parts = append(parts, "*")
	}
	walk := globWalk{Files: f, parts: parts}
	err := walk.folder(dir, walk.reach(nil, 0), false)
	return walk.names, err
}

// reach adds a place in the pattern and, since ** may stand for no folder, those after any ** there.
func (g *globWalk) reach(places []int, place int) []int {
	for ; len(places) == 0 || place > places[len(places)-1]; place++ { // they come in order
		if places = append(places, place); g.parts[place] != "**" {
			break
		}
	}
	return places
}

func (g *globWalk) folder(dir string, places []int, viaLink bool) error {
	if viaLink {
		if g.linked++; g.linked > maxLinkedFolders {
			return fmt.Errorf("the glob leads through symbolic links to more than %d folders, which is the limit; narrow it", maxLinkedFolders)
		}
	}
	entries, err := g.list(dir)
	for i := 0; err == nil && i < len(entries); i++ {
		err = g.entry(path.Join(dir, entries[i].Name()), entries[i], places, viaLink)
	}
	return err
}

func (g *globWalk) entry(name string, entry fs.DirEntry, places []int, viaLink bool) error {
	var inside []int
	wanted := false
	for _, place := range places {
		switch matched, malformed := path.Match(g.parts[place], entry.Name()); {
		case malformed != nil:
			return fmt.Errorf("%q is not a valid glob; close each [ with a ]", g.parts[place])
		case g.parts[place] == "**":
			if entry.IsDir() { // not through links, which may loop
				inside = g.reach(inside, place)
			}
		case matched && place == len(g.parts)-1:
			wanted = true
		case matched:
			inside = g.reach(inside, place+1)
		}
	}
	if inside == nil && !wanted {
		return nil
	}
	switch info, err := os.Stat(g.native(name)); {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot read %q: permission denied", name)
	case err != nil: // a dangling link
	case info.IsDir() && inside != nil:
		return g.folder(name, inside, viaLink || !entry.IsDir())
	case !info.IsDir() && wanted:
		if g.names = append(g.names, name); len(g.names) > engine.MaxFiles {
			return fmt.Errorf("more than %d files match, which is the limit; narrow the glob", engine.MaxFiles)
		}
	}
	return nil
}
