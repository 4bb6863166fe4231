package workspace

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/compare"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/parallel"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

func bySource(p *page.Page, source string) int { return strings.Compare(p.Source, source) }

func (w *Workspace) compile(ctx context.Context) error {
	names := slices.Sorted(maps.Keys(w.pending))
	runner := &analysis.Runner{Config: w.Config, Cache: w.options.Cache, Freezing: w.options.Freezing, Progress: w.options.Meter.Task}
	// The theme's bundles are made meanwhile, so that the join does not wait for them.
	var bundling sync.WaitGroup
	defer bundling.Wait()
	bundling.Go(func() { w.theme.Prepare(theme.Needs{}) })
	runner.Begun = sync.OnceFunc(func() { bundling.Go(func() { w.theme.Prepare(theme.Needs{Figures: true}) }) })
	compiled, failures := make([]*page.Page, len(names)), make([]error, len(names))
	outline := w.options.Focus != "" && !w.mayNeedOthers(w.options.Focus)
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
	return page.Compile(source, content, runner, page.Options{Drafts: w.options.Drafts || source == w.options.Focus, Outline: outline, Origin: w.Tree.Origin(source)}), nil
}

var citesPage = regexp.MustCompile(`\{\{[^}]*\.(md|markdown)#`)

// mayNeedOthers reports whether a page may compare or cite the directives of other pages.
func (w *Workspace) mayNeedOthers(source string) bool {
	content, _ := os.ReadFile(w.Tree.Path(source)) // compiling it reports the error
	content = bytes.ToLower(textfile.Decode(content))
	return bytes.Contains(content, []byte(compare.Name)) || citesPage.Match(content)
}
