// Package workspace holds a site's compiled sources in memory, and keeps them up to date
// by compiling again only what a change bears on.
package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/compare"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/parallel"
	"github.com/shardbook/shardbook/generator/internal/site"
	"github.com/shardbook/shardbook/generator/internal/sources"
	"github.com/shardbook/shardbook/generator/internal/theme"
	"github.com/shardbook/shardbook/generator/progress"
)

// Options say which site to hold, and how.
type Options struct {
	Root     string // a real path
	BaseURL  string
	Drafts   bool
	Freezing bool
	// Focus, if set, is the only page that is wanted. It is compiled even if it is a draft,
	// and other pages' directives run only if it compares them.
	Focus string
	// Loose, if set, is the file on disk that Focus stands for, when that is in no site's content/.
	// Its folder then takes the place of content/, and site.toml is optional.
	Loose string

	Cache     *cache.Store
	Libraries *library.Store
	Meter     *progress.Meter
}

// A Workspace is used by one goroutine at a time: Notice what changed, then ask for the Site.
type Workspace struct {
	Config *config.Site
	Tree   sources.Tree
	// Pages are by source path. The slice is replaced, never changed.
	Pages []*page.Page
	// Hits counts the directives that the last Site took from the cache.
	Hits int
	// Edited, if set, hears of a page as soon as it is compiled, if nothing else has changed since the last Site.
	Edited func(*page.Page)

	options        Options
	configProblems diag.List
	theme          *theme.Theme // nil when it must be loaded again
	themeProblems  diag.List
	unreadable     map[string]diag.Diagnostic
	pending        map[string]bool     // the pages to compile again
	onlyPages      bool                // whether they are all that changed
	data           map[string]*dataUse // by page
}

// dataUse is what a page read, and the folders in which a change could alter that.
type dataUse struct {
	reads   []disk.Read
	folders []string
}

// Open lists a site's files.
func Open(o Options) *Workspace {
	w := &Workspace{options: o, pending: map[string]bool{}, data: map[string]*dataUse{}, unreadable: map[string]diag.Diagnostic{}}
	if o.Loose == "" {
		w.Notice(nil)
		return w
	}
	// The folder may be anything, even a home folder, so take only what the page links to.
	w.loadConfig()
	w.Tree.Rescan([]string{config.ThemesDir})
	w.Tree.Add(o.Focus)
	if outline, _ := w.compileOne(o.Focus, &analysis.Runner{Config: w.Config}, true); outline != nil { // Site reports any error
		for _, link := range outline.Links {
			for _, name := range link.Targets {
				w.Tree.Add(name)
				w.pending[name] = true
			}
		}
		maps.DeleteFunc(w.pending, func(name string, _ bool) bool { return !page.IsSource(name) })
	}
	w.pending[o.Focus] = true
	return w
}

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
	return err == nil && sha256.Sum256(content) == w.Pages[at].Digest
}

func (w *Workspace) loadConfig() (changed bool) {
	loaded, problems := config.Load(w.options.Root, w.options.BaseURL)
	if w.options.Loose != "" {
		if _, inSite := config.Above(w.options.Root); !inSite {
			loaded, problems = config.Parse(w.options.Root, `title = "shardbook"`, "")
		}
		loaded.ContentPath = filepath.Dir(w.options.Loose)
	}
	last := w.Config
	if last != nil && problems.Errors() > 0 {
		// Keep a preview at its address while the file is being mended.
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

// near reports whether any of the paths is in, or is or holds, one of the folders.
func (u *dataUse) near(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		parent := filepath.Dir(path)
		return slices.ContainsFunc(u.folders, func(folder string) bool { return folder == parent || strings.HasPrefix(folder, path) })
	})
}

// stillHolds checks a page's reads, noting afresh the folders that they depend on.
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

// Site compiles what has changed and joins the pages. It fails only if ctx is done.
func (w *Workspace) Site(ctx context.Context) (*site.Site, error) {
	if w.theme == nil {
		var override fs.FS
		if info, err := os.Stat(w.Tree.Path(w.Config.ThemeDir)); err == nil && info.IsDir() {
			override = themeFiles{&w.Tree, w.Config.ThemeDir, os.DirFS(w.Tree.Path(w.Config.ThemeDir))}
		}
		w.theme, w.themeProblems = theme.Load(override, w.Config.ThemeDir, w.options.Libraries)
	}
	if err := w.compile(ctx); err != nil {
		return nil, err
	}
	problems := slices.Concat(w.configProblems, w.themeProblems)
	for _, problem := range w.unreadable {
		problems = append(problems, problem)
	}
	w.options.Meter.Phase("linking pages", 0)
	return site.Join(site.Input{Config: w.Config, Theme: w.theme, Tree: &w.Tree, Pages: w.Pages, Problems: problems}), nil
}

// themeFiles hides what the tree refused, such as a link out of the site.
type themeFiles struct {
	tree   *sources.Tree
	folder string
	files  fs.FS
}

func (t themeFiles) Open(name string) (fs.File, error) {
	if problem, refused := t.tree.Refused[strings.TrimSuffix(t.folder+"/"+name, "/.")]; refused {
		return nil, errors.New(problem.Message)
	}
	return t.files.Open(name)
}

func bySource(p *page.Page, source string) int { return strings.Compare(p.Source, source) }

func (w *Workspace) compile(ctx context.Context) error {
	names := slices.Sorted(maps.Keys(w.pending))
	runner := &analysis.Runner{Config: w.Config, Cache: w.options.Cache, Freezing: w.options.Freezing}
	compiled, failures := make([]*page.Page, len(names)), make([]error, len(names))
	outline := w.options.Focus != "" && !w.mayCompare(w.options.Focus)
	w.options.Meter.Phase("analysing pages", len(names))
	if err := parallel.Each(ctx, len(names), func(i int) {
		compiled[i], failures[i] = w.compileOne(names[i], runner, outline && names[i] != w.options.Focus)
		w.options.Meter.Step()
	}); err != nil {
		return err
	}
	w.Hits = int(runner.Hits.Load())

	merged, rest := make([]*page.Page, 0, len(w.Pages)+len(names)), w.Pages
	for i, name := range names {
		at, existed := slices.BinarySearchFunc(rest, name, bySource)
		merged, rest = append(merged, rest[:at]...), rest[at:]
		if existed {
			rest = rest[1:]
		}
		delete(w.data, name)
		delete(w.unreadable, name)
		if failures[i] != nil {
			w.unreadable[name] = diag.At(name, 0, "cannot be read: %v", errors.Unwrap(failures[i]))
		} else if p := compiled[i]; p != nil {
			merged = append(merged, p)
			if reads := p.Reads(); reads != nil {
				w.data[name] = &dataUse{reads: reads}
			}
		}
	}
	w.Pages = append(merged, rest...)
	if w.Edited != nil && w.onlyPages && len(compiled) == 1 && compiled[0] != nil {
		w.Edited(compiled[0])
	}
	clear(w.pending)
	w.onlyPages = true
	return nil
}

// compileOne gives nil for a page that is gone.
func (w *Workspace) compileOne(source string, runner *analysis.Runner, outline bool) (*page.Page, error) {
	if _, listed := w.Tree.Files[source]; !listed {
		return nil, nil
	}
	content, err := os.ReadFile(w.Tree.Path(source))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return page.Compile(source, content, runner, page.Options{Drafts: w.options.Drafts || source == w.options.Focus, Outline: outline}), nil
}

func (w *Workspace) mayCompare(source string) bool {
	content, _ := os.ReadFile(w.Tree.Path(source)) // compiling it reports the error
	return bytes.Contains(bytes.ToLower(textfile.Decode(content)), []byte(compare.Name))
}
