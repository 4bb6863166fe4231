// Package theme puts a page's content into the layout, and makes the styles and scripts that go with it.
//
// A theme is the built-in files, with a site's own files laid over them. Layouts are parsed when
// it is loaded. Bundles are built, and browser libraries obtained, when a page first needs them.
package theme

import (
	"bytes"
	"html/template"
	"io"
	"io/fs"
	"sync"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/theme/precompiled"
)

// A Theme is safe for concurrent use. It holds its files as they were when it was loaded.
type Theme struct {
	sources   sources
	layouts   *template.Template
	compiled  *precompiled.Template[*view] // nil if only html/template can run the layouts
	libraries *library.Store
	resources map[*part]func() provided
	heads     sync.Map // headKey → template.HTML
}

// Load reads the built-in theme and the files that replace parts of it. Override may be nil;
// overrideName is its folder, for diagnostics. The Theme is never nil: if the override's
// layouts have errors it uses the built-in ones, so that a preview can still show them.
func Load(override fs.FS, overrideName string, libraries *library.Store) (*Theme, diag.List) {
	builtIn, problems := builtInSources()
	t := &Theme{sources: builtIn, libraries: libraries, resources: map[*part]func() provided{}}
	if override != nil {
		own, unread := readSources(override, overrideName)
		own.dropReleasedCopies()
		t.sources = builtIn.overlaid(own)
		problems = append(problems, unread...)
		problems = append(problems, unusedLayouts(builtIn, own)...)
	}
	layouts, wrong := loadLayouts(t.sources)
	if len(wrong) > 0 {
		layouts, _ = loadLayouts(builtIn)
	}
	t.layouts, t.compiled = layouts, precompiled.Compile[*view](layouts, topLayout)
	for _, p := range parts {
		t.resources[p] = sync.OnceValue(func() provided { return t.provide(p) })
	}
	return t, append(problems, wrong...)
}

// Render appends a page of a site to html. Its error is a diag.Diagnostic.
// Problems with styles, scripts and libraries are reported once, by Assets.
func (t *Theme) Render(html []byte, page *Page) ([]byte, error) {
	v := &view{Page: page, Styles: t.linkedHead(page.Root, page.Needs)}
	if whole, ok := t.compiled.Append(html, v); ok {
		return whole, nil
	}
	whole := bytes.NewBuffer(html)
	err := t.execute(whole, v)
	return whole.Bytes(), err
}

// Standalone writes a page as one file that holds all it needs, with no navigation or search.
// The given classic scripts run before the theme's. A library that cannot be obtained
// is linked as in a site; Assets gives the warning about it.
func (t *Theme) Standalone(w io.Writer, page *Page, scripts [][]byte) error {
	var head, body bytes.Buffer
	var problems diag.List
	for _, script := range scripts {
		writeInlineScript(&body, script)
	}
	for _, p := range partsFor(page.Needs) {
		if p.siteOnly {
			continue
		}
		made := t.resources[p]()
		problems = append(problems, made.problems...)
		made.writeInline(&head, &body, p)
	}
	if err := problems.Err(); err != nil {
		return err
	}
	alone := *page
	alone.Sidebar, alone.Breadcrumbs, alone.Tags, alone.Backlinks, alone.Entries = nil, nil, nil, nil, nil
	alone.Previous, alone.Next, alone.Pager, alone.MoreBacklinks = nil, nil, nil, 0
	return t.execute(w, &view{
		Page: &alone, Standalone: true,
		Styles: template.HTML(head.String()), Scripts: template.HTML(body.String()),
	})
}
