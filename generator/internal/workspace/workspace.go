// Package workspace holds a site's compiled sources in memory, and keeps them up to date by compiling again only what
// a change affects.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/history"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/page"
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
	Counted   func(pages int) // if set, gets the number of pages when the site is opened
}

// A Workspace is used by one goroutine at a time: Notice what changed, then ask for the Site.
type Workspace struct {
	Config *config.Site
	Tree   sources.Tree
	// Pages are by source path. The slice is replaced, never changed.
	Pages []*page.Page
	// Hits counts the directives that the last Site took from the cache.
	Hits int
	// Edited, if set, is called with a page as soon as it is compiled, if nothing else has changed since the last Site.
	Edited func(*page.Page)

	options        Options
	configProblems diag.List
	history        history.Log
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
		if w.Notice(nil); o.Counted != nil {
			o.Counted(len(w.pending))
		}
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
	pages, problems := w.markDraftSections()
	problems = slices.Concat(problems, w.configProblems, w.themeProblems)
	for _, problem := range w.unreadable {
		problems = append(problems, problem)
	}
	var committed map[string]string
	if w.Config.LastChanged {
		var err error
		if committed, err = w.history.Dates(w.options.Root); err != nil {
			problems = append(problems, w.Config.Locate(diag.List{diag.Key("last_changed", "some pages have no date of last change: %v", err).AsWarning()})...)
		}
	}
	w.options.Meter.Phase("linking pages", 0)
	return site.Join(site.Input{Config: w.Config, Theme: w.theme, Tree: &w.Tree, Pages: pages, Problems: problems, Committed: committed}), nil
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
