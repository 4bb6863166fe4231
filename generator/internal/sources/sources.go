// Package sources keeps the list of a site's files, and finds what changed in it.
package sources

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

// A Tree lists content/, static/ and the theme's folder. Names are slash-separated, from the root.
type Tree struct {
	Files map[string]disk.Stamp
	// Refused holds the files and folders that cannot be used, and why.
	Refused map[string]diag.Diagnostic

	site    *config.Site
	tops    []string
	folders map[string]bool
	links   map[string]bool
}

// Configure says which site to list. Follow it with a Rescan of everything.
func (t *Tree) Configure(site *config.Site) {
	if t.Files == nil {
		t.Files, t.Refused = map[string]disk.Stamp{}, map[string]diag.Diagnostic{}
		t.folders, t.links = map[string]bool{}, map[string]bool{}
	}
	t.site, t.tops = site, []string{config.ContentDir, config.StaticDir, site.ThemeDir}
}

// Path gives the place of a file on disk.
func (t *Tree) Path(name string) string { return t.site.Path(name) }

// IsFolder reports whether a name is that of a folder, even one that could not be read.
func (t *Tree) IsFolder(name string) bool { return t.folders[name] }

// Origin gives, for a file that is a symbolic link, the path of the real one from the root. Otherwise it gives "".
func (t *Tree) Origin(name string) string {
	if !t.links[name] {
		return ""
	}
	origin, _ := filepath.Rel(t.site.Bounds.Root, disk.RealPath(t.Path(name))) // empty if it is on another drive
	return filepath.ToSlash(origin)
}

// Add lists one file, if there is such a file within the site.
func (t *Tree) Add(name string) {
	if info, err := os.Stat(t.Path(name)); err == nil && info.Mode().IsRegular() && t.site.Bounds.Allow(t.Path(name)) {
		t.Files[name] = disk.StampOf(info)
	}
}

func inside(name, folder string) bool {
	return folder == "." || strings.HasPrefix(name, folder) && (len(name) == len(folder) || name[len(folder)] == '/')
}

// Rescan looks again at some files or folders ("." for all), and lists the names that came, went or may have changed.
func (t *Tree) Rescan(names []string) (changed []string) {
	// What a link leads to can change with no event for the link itself.
	names = append(slices.Collect(maps.Keys(t.links)), names...)
	slices.Sort(names)
	covered := ""
	for _, name := range slices.Compact(names) {
		if covered == "" || !inside(name, covered) {
			changed, covered = append(changed, t.rescan(name)...), name
		}
	}
	return changed
}

func (t *Tree) rescan(name string) (changed []string) {
	refusedBefore := maps.Clone(t.Refused)
	before := t.forget(name)
	visit := func(file string, stamp disk.Stamp) {
		if t.Files[file] = stamp; !before[file].Vouches(stamp) {
			changed = append(changed, file)
		}
		delete(before, file)
	}
	for _, top := range t.tops {
		if inside(top, name) {
			t.walk(top, visit)
		} else if inside(name, top) && t.folders[path.Dir(name)] {
			t.walk(name, visit)
		}
	}
	if !maps.EqualFunc(refusedBefore, t.Refused, func(a, b diag.Diagnostic) bool { return a.Message == b.Message }) {
		changed = append(changed, name)
	}
	return slices.AppendSeq(changed, maps.Keys(before))
}

// forget drops all that is known at or under a name, and gives the stamps that were there.
func (t *Tree) forget(name string) map[string]disk.Stamp {
	before := map[string]disk.Stamp{}
	if stamp, isFile := t.Files[name]; isFile {
		before[name] = stamp
		delete(t.Files, name)
	} else if t.folders[name] || !t.folders[path.Dir(name)] {
		for file, stamp := range t.Files {
			if inside(file, name) {
				before[file] = stamp
				delete(t.Files, file)
			}
		}
		maps.DeleteFunc(t.folders, func(folder string, _ bool) bool { return inside(folder, name) })
	}
	maps.DeleteFunc(t.links, func(link string, _ bool) bool { return inside(link, name) })
	maps.DeleteFunc(t.Refused, func(refused string, _ diag.Diagnostic) bool { return inside(refused, name) })
	return before
}

func ignored(name string) bool {
	base := path.Base(name)
	// static/ is copied as it is, .well-known included.
	return disk.IsLitter(base) || base[0] == '.' && !inside(name, config.StaticDir) || base == "node_modules" && !inside(name, config.StaticDir)
}

func (t *Tree) walk(name string, visit func(string, disk.Stamp)) {
	if ignored(name) {
		return
	}
	info, err := os.Lstat(t.Path(name))
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		t.links[name] = true
		info, err = t.follow(name)
	}
	var entries []fs.DirEntry
	if err == nil && info.IsDir() {
		t.folders[name] = true
		entries, err = os.ReadDir(t.Path(name) + "/.") // with the dot, it also fails for a folder that can be listed but not entered
	}
	var onPath *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist) && t.links[name] && inside(name, config.ContentDir):
		t.Refused[name] = diag.At(name, 0, "is a link to something that does not exist; correct or remove the link").AsWarning()
	case errors.Is(err, fs.ErrNotExist):
	case errors.As(err, &onPath):
		t.Refused[name] = diag.At(name, 0, "cannot be read: %v", onPath.Err)
	case err != nil:
		t.Refused[name] = diag.At(name, 0, "%v", err)
	case info.Mode().IsRegular() && !disk.IsProbe(path.Base(name), info.Mode()):
		visit(name, disk.StampOf(info))
	}
	for _, entry := range entries {
		t.walk(name+"/"+entry.Name(), visit)
	}
}

func (t *Tree) follow(link string) (fs.FileInfo, error) {
	info, err := os.Stat(t.Path(link))
	if err != nil {
		return nil, err
	}
	if !t.site.Bounds.Allow(t.Path(link)) {
		return nil, errors.New("is a link to somewhere outside the site; copy it in, or add that folder to data_dirs in site.toml")
	}
	for above := link; info.IsDir() && above != "."; {
		if above = path.Dir(above); disk.Within(disk.RealPath(t.Path(above)), disk.RealPath(t.Path(link))) {
			return nil, errors.New("is a link to a folder that holds it; remove the link")
		}
	}
	return info, nil
}

// Folders lists the places on disk where a change may matter.
func (t *Tree) Folders() []string {
	folders := []string{t.site.Bounds.Root, t.Path(config.ThemesDir)}
	for folder := range t.folders {
		folders = append(folders, t.Path(folder))
	}
	for link := range t.links {
		folders = append(folders, filepath.Dir(disk.RealPath(t.Path(link))))
	}
	return folders
}

// Digest hashes the whole list. The result is not sure if a file changed too recently for its stamp to be trusted.
func (t *Tree) Digest() (digest []byte, sure bool) {
	hash := sha256.New()
	sure = true
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		fmt.Fprintln(hash, name, t.Files[name])
		sure = sure && t.Files[name].Settled
	}
	fmt.Fprintln(hash, t.Refused)
	return hash.Sum(nil), sure
}
