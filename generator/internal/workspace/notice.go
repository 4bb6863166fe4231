package workspace

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// Notice looks again at files and folders, given as paths on disk, or with nil at everything.
// It reports whether the site may have changed.
func (w *Workspace) Notice(paths []string) (changed bool) {
	for _, path := range paths { // a folder with two names has its events reported under only one
		if resolved := disk.RealPath(path); resolved != path {
			paths = append(slices.Clip(paths), resolved)
		}
	}
	var names []string
	for _, path := range paths {
		if name, err := filepath.Rel(w.options.Root, path); err == nil && disk.Within(path, w.options.Root) {
			names = append(names, filepath.ToSlash(name))
		}
	}
	if changed = w.loadConfig(); changed || paths == nil {
		names = []string{"."}
	}
	for _, name := range w.Tree.Rescan(names) {
		switch {
		case strings.HasPrefix(name, config.ThemesDir):
			w.theme = nil
		case page.IsSource(name) && w.sameText(name):
			continue
		case page.IsSource(name):
			w.pending[name] = true
		}
		changed, w.onlyPages = true, w.onlyPages && page.IsSource(name)
	}
	for source, use := range w.data {
		if (paths == nil || use.near(paths)) && !w.stillHolds(source, use) {
			w.pending[source], changed = true, true
		}
	}
	return changed
}

// sameText reports whether a page was saved without being changed.
func (w *Workspace) sameText(source string) bool {
	at, compiled := slices.BinarySearchFunc(w.Pages, source, bySource)
	if _, listed := w.Tree.Files[source]; !compiled || !listed {
		return false
	}
	content, err := os.ReadFile(w.Tree.Path(source))
	return err == nil && sha256.Sum256(content) == w.Pages[at].Digest && w.Tree.Origin(source) == w.Pages[at].Origin
}

func (w *Workspace) loadConfig() (changed bool) {
	loaded, problems := config.Load(w.options.Root, w.options.BaseURL)
	if w.options.Loose != "" {
		if _, inSite := config.Above(w.options.Root); !inSite {
			loaded, problems = config.Parse(w.options.Root, `title = "shardbook"`, w.options.BaseURL)
		}
		loaded.ContentPath = filepath.Dir(w.options.Loose)
	}
	last := w.Config
	if last != nil && problems.Errors() > 0 {
		// Keep a preview at its address while the file is being corrected.
		loaded.BaseURL, loaded.BasePath = last.BaseURL, last.BasePath
	}
	if reflect.DeepEqual(loaded, last) && reflect.DeepEqual(problems, w.configProblems) {
		return false
	}
	w.Config, w.configProblems, w.onlyPages = loaded, problems, false
	w.Tree.Configure(loaded)
	if last == nil {
		return true
	}
	if loaded.ThemeDir != last.ThemeDir {
		w.theme = nil
	}
	everyPage := loaded.UnsafeHTML != last.UnsafeHTML || !slices.Equal(loaded.Bounds.DataDirs, last.Bounds.DataDirs)
	presets := !reflect.DeepEqual(loaded.Presets, last.Presets)
	for _, p := range w.Pages {
		if everyPage || presets && p.Inherits() {
			w.pending[p.Source] = true
		}
	}
	return true
}

// near reports whether any of the paths is inside, equal to or above one of the folders.
func (u *dataUse) near(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		parent := filepath.Dir(path)
		return slices.ContainsFunc(u.folders, func(folder string) bool { return folder == parent || strings.HasPrefix(folder, path) })
	})
}

// stillHolds checks a page's reads, and records again the folders that they depend on.
func (w *Workspace) stillHolds(source string, use *dataUse) bool {
	files := analysis.Files(w.Config, source)
	files.Looked = func(folder string) {
		if !slices.Contains(use.folders, folder) {
			use.folders = append(use.folders, folder)
		}
	}
	return files.Unchanged(use.reads)
}

// folders lists the folders on disk in which a change may matter. Some may not exist.
func (w *Workspace) folders() []string {
	folders := w.Tree.Folders()
	for source, use := range w.data {
		if use.folders == nil && !w.stillHolds(source, use) {
			w.pending[source] = true
		}
		folders = append(folders, use.folders...)
	}
	return folders
}
