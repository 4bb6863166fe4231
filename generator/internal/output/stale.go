package output

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// findStale sorts the files that builds wrote and that the site no longer has into those to remove,
// those that are spared, and those that the user has since changed.
func (w *write) findStale(spare func(name string) bool) {
	current := make(map[string]bool, len(w.files))
	for _, file := range w.files {
		current[file.Path] = true
	}
	for name, sums := range w.listed {
		if current[name] || !w.listed.wrote(name) {
			continue
		}
		switch info, err := os.Lstat(w.path(name)); {
		case err != nil || info.IsDir(): // a killed build may have left its folder empty
			w.stale[name] = true
		case spare != nil && spare(name):
			w.spared[name] = sums
		case info.Mode().IsRegular() && w.listed.asWritten(name, w.path(name)):
			w.stale[name], w.staleByCase[strings.ToLower(name)] = true, name
		default:
			w.result.Left = append(w.result.Left, name)
		}
	}
	slices.Sort(w.result.Left)
}

// twin returns the stale file that has the same name on a file system that ignores case.
func (w *write) twin(name string, existing fs.FileInfo) string {
	if twin := w.staleByCase[strings.ToLower(name)]; twin != "" {
		if info, err := os.Lstat(w.path(twin)); err == nil && os.SameFile(info, existing) {
			return twin
		}
	}
	return ""
}

// staleInTheWay selects the stale files that must be removed before the new files can be written.
func (w *write) staleInTheWay() map[string]bool {
	inTheWay, staged := map[string]bool{}, map[string]bool{}
	for i, file := range w.files {
		if w.plans[i].staged == "" {
			continue
		}
		staged[file.Path] = true
		if twin := w.plans[i].twin; twin != "" {
			inTheWay[twin] = true
		}
		for folder := path.Dir(file.Path); folder != "."; folder = path.Dir(folder) {
			if w.stale[folder] {
				inTheWay[folder] = true
			}
		}
	}
	for name := range w.stale {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if staged[folder] {
				inTheWay[name] = true
			}
		}
	}
	maps.DeleteFunc(w.stale, func(name string, _ bool) bool { return inTheWay[name] })
	return inTheWay
}

// remove deletes files, and the folders that this leaves empty, without following links out.
// Pages go first, so that none is left without its assets.
func (w *write) remove(stale map[string]bool) error {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	names := slices.Sorted(maps.Keys(stale))
	pages := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isPage(name) })
	for _, name := range append(pages, slices.DeleteFunc(names, isPage)...) {
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
			if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return w.cannot("removed", name, err)
			}
			w.result.Changed = true
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if info, err := root.Lstat(folder); err == nil && (!info.IsDir() || root.Remove(folder) != nil) {
				break
			}
		}
	}
	return nil
}
