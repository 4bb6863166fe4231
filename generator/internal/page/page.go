// Package page compiles one Markdown file: front matter, directives, prose. The result depends only on that file,
// site.toml and the data it read, so it stays valid when other pages change.
package page

import (
	"cmp"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/frontmatter"
	"github.com/shardbook/shardbook/generator/internal/markdown"
)

// A Page is a compiled source file. It is not changed once made, so a preview can serve it freely.
type Page struct {
	Source string // from the site's root: content/a/b.md
	Origin string // if Source is a symbolic link, the real file, also from the root
	Digest [sha256.Size]byte
	Address
	Folder  string // from content/: "a", or "." at the top
	IsIndex bool

	Meta    frontmatter.Meta
	Title   string // empty for a home page that gives none
	SortKey string

	Body        *markdown.Body // nil for a draft that is left out
	Definitions []markdown.Definition
	Links       []Link // one for each of Body.Links
	Analyses    []*analysis.Analysis
	Problems    diag.List // except those of Analyses

	fences       []span // one for each of Analyses
	originReads  []disk.Read
	includeReads []disk.Read
	titles       []string // of Analyses, with their inline values
	// unrendered is kept only by a page that cites others, and so is rendered again in each join.
	unrendered *parsed
}

// parsed is a page whose directives have run, and whose prose is yet to be written.
type parsed struct {
	document *markdown.Document
	meta     frontmatter.Meta
	head     string // the front matter, as written
	problems diag.List
	config   *config.Site
}

// A span is where a directive stands in its page.
type span struct {
	first, last int // lines
	indent      int // the columns that a list or quote takes from each line
	pageLine    func(counted int) int
}

func spanOf(fence markdown.Fence) span {
	last := fence.PageLine(fence.Line + strings.Count(fence.Body, "\n"))
	fence.Body = "" // a page keeps none of its source
	return span{fence.Line, last, fence.Column - 1, fence.PageLine}
}

// Options say how far to compile a page.
type Options struct {
	Drafts bool
	// Outline leaves directives unrun, for when only the page's address and headings matter.
	Outline bool
	Origin  string // as in Page
}

// Compile makes a page of the content of a source file.
func Compile(source string, content []byte, runner *analysis.Runner, o Options) *Page {
	p := &Page{Source: source, Origin: o.Origin, Digest: sha256.Sum256(content)}
	output, isIndex := OutputOf(source)
	p.Address, p.Folder, p.IsIndex = AddressOf(output), path.Dir(output), isIndex

	content = textfile.Decode(content)
	meta, text, firstLine, problems := frontmatter.Split(content)
	if p.Meta = meta; meta.Draft && !o.Drafts {
		return p
	}
	included := includer{files: disk.Recorder{Files: analysis.Files(runner.Config, source)}, page: source, drafts: o.Drafts}
	document := markdown.Parse(text, markdown.Options{
		Source: source, Include: included.include,
		Directives: analysis.Languages, IsCode: analysis.IsCode, UnsafeHTML: runner.Config.UnsafeHTML, FirstLine: firstLine, Title: meta.Title,
	})
	p.includeReads = included.files.Reads()
	fences := document.Fences()
	if len(fences) > 0 && !o.Outline {
		p.Analyses = runner.Page(source, fences)
		for _, fence := range fences {
			p.fences = append(p.fences, spanOf(fence))
		}
	}
	p.render(&parsed{document, meta, string(content[:max(0, len(content)-len(text))]), problems, runner.Config}, nil)
	return p
}

// CitesOthers reports whether the page lacks values of other pages, which Citing fills in.
func (p *Page) CitesOthers() bool { return p.unrendered != nil && p.Body != nil }

// Citing gives a copy of a page that CitesOthers, with those values.
func (p *Page) Citing(find Finder) *Page {
	whole := *p
	whole.unrendered = nil
	whole.render(p.unrendered, find)
	return &whole
}

func (p *Page) render(from *parsed, find Finder) {
	document, citations := from.document, citer{analyses: p.Analyses, find: find}
	p.Body = document.Render(citations.resolve)
	if p.Meta.Title = p.Body.Cite(from.meta.Title, "h1", citations.within(from.head)); p.Meta.Title == "" {
		// Its errors were already reported for the heading.
		p.Body.Cite(document.TypedTitle(), "h1", (&citer{analyses: p.Analyses, find: find}).resolve)
	}
	p.Meta.Description = p.Body.Cite(from.meta.Description, ".lede", citations.within(from.head))
	p.titles = citations.titles(p.Body)
	p.Problems = slices.Concat(from.problems, p.Body.Problems, citations.problems).In(p.Source)
	if citations.needsSite && find == nil {
		p.unrendered = from
	}

	p.Title = cmp.Or(p.Meta.Title, p.Body.Title, p.fileTitle())
	p.Definitions = document.Definitions(p.Body)
	p.SortKey = disk.SortKey(p.Title)
	p.Links = make([]Link, len(p.Body.Links))
	for i, link := range p.Body.Links {
		p.Links[i] = ParseLink(p.Source, link.Destination)
	}
	if p.Origin != "" {
		p.followOrigin(from.config)
	}
}

func (p *Page) fileTitle() string {
	switch {
	case !p.IsIndex:
		return stem(p.Source)
	case p.Folder == ".":
		return ""
	}
	return path.Base(p.Folder)
}

// AllProblems gives the page's diagnostics and its directives'.
func (p *Page) AllProblems() diag.List {
	problems := slices.Clip(p.Problems)
	for i, a := range p.Analyses {
		problems = append(problems, p.Place(i, a.Problems)...)
	}
	return problems
}

// Place converts the positions of an analysis's problems, which count from its fence, to positions in the page.
func (p *Page) Place(analysis int, problems diag.List) diag.List {
	placed := problems.In(p.Source)
	for i := range placed {
		if placed[i].File == p.Source {
			placed[i].Line = p.fences[analysis].pageLine(placed[i].Line)
		}
		if indent := p.fences[analysis].indent; indent > 0 && placed[i].File == p.Source {
			placed[i].Column = max(1, placed[i].Column) + indent
		}
	}
	return placed
}

// TitleOf gives the title of one of Analyses, with its inline values.
func (p *Page) TitleOf(analysis int) string { return p.titles[analysis] }

// InDirective reports whether a line is part of one of Analyses.
func (p *Page) InDirective(line int) bool {
	return slices.ContainsFunc(p.fences, func(s span) bool { return s.first <= line && line <= s.last })
}

// Reads lists the data files and globs that the page depends on.
func (p *Page) Reads() (reads []disk.Read) {
	reads = slices.Concat(p.originReads, p.includeReads)
	for _, a := range p.Analyses {
		reads = append(reads, a.Reads...)
	}
	return reads
}

// Inherits reports whether any directive has `use`, and so may depend on presets.
func (p *Page) Inherits() bool {
	return slices.ContainsFunc(p.Analyses, func(a *analysis.Analysis) bool { return a.Written.Get("use") != nil })
}
