// Package markdown turns the body of a page into HTML with holes.
//
// Parse finds the directives, so that the caller can run them. Document.Render then writes the
// HTML, asking for inline values on the way. It leaves a hole for each directive and link, since
// those depend on the rest of the site, and Body.Assemble fills the holes. So a page is rendered
// once, and not again when another page moves. Diagnostics name no file.
//
// Before parsing, include.go fills in the included files. parse.go then lists the grammar: CommonMark,
// GitHub's extensions, and the syntax of MkDocs, with one file for each feature.
package markdown

import (
	"html"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
)

// Options are the site's settings that affect Markdown.
type Options struct {
	Directives []string // the fence languages that are directives
	// IsCode, if set, tells by its body that a fence in one of those languages is only code.
	IsCode     func(language, body string) bool
	UnsafeHTML bool
	FirstLine  int // the line of the file on which the body starts
	// Title is the front matter's, if any. An opening heading that differs from it stays in the HTML.
	Title string

	Source  string   // the page's path from the site's root
	Include Includer // with nil, includes stay as typed
}

// A Fence is one directive. The first line of its body counts as Line+1.
type Fence struct {
	Language     string
	Body         string
	Line, Column int // of the opening fence

	origins []origin // from the opening fence down, if the page has includes
}

// PageLine gives the line of the page for one that was counted from Line. They differ after an include.
func (f Fence) PageLine(counted int) int {
	if f.origins == nil || counted < f.Line {
		return counted
	}
	return f.origins[min(counted-f.Line, len(f.origins)-1)].pageLine
}

// A Reference is an inline value, such as {{ board."RTX 4090".best_model | 1 }}.
type Reference struct {
	Text         string // between the braces
	Line, Column int
}

// A Value is what an inline value shows, and the attributes of its element as name and value.
type Value struct {
	Text       string
	Attributes [][2]string
}

// A Resolver gives an inline value. With false, the reference stays as typed.
type Resolver func(Reference) (Value, bool)

// A Link is a destination as written, in Markdown or in allowed HTML, that has no scheme or host.
type Link struct {
	Destination  string
	Embedded     bool   // an image or other media
	Lookup       Lookup // unless ByAddress, Destination is "#" and an id of any page
	Line, Column int

	typedEnd string // the closing brackets, if they stay when there is no target
}

// A Heading is an entry of the outline.
type Heading struct {
	Level    int
	ID, Text string
}

// A Section is the plain text from one heading to the next, for search.
// The text before the first heading has a zero Heading.
type Section struct {
	Heading Heading
	Text    string
}

// A Body is a rendered page. It keeps neither the source nor the syntax tree.
type Body struct {
	// Title is the first heading. If the page opens with it at level 1, it is left out of the HTML
	// and of Headings for the layout to show, and TitleID is its id.
	Title, TitleID string
	Headings       []Heading
	Anchors        []string // every id that a link may point at
	Named          []string // those of them that the author chose with an attribute list
	Links          []Link
	Includes       []string // the files of which the page shows a part or all, from the site's root
	Sections       []Section
	Summary        string // the start of the first paragraph, as plain text
	HasMath        bool
	HasDiagrams    bool
	IsExtended     bool // it has admonitions, tabs or other syntax with styles of its own
	Problems       diag.List
	Notes          diag.List // of other generators' syntax, one for each kind

	html  string
	holes []hole
}

// A hole is a place in the HTML that Assemble fills.
type hole struct {
	offset, index int32 // index is into Links or Fences
	kind          holeKind
}

type holeKind uint8

const (
	linkHole holeKind = iota
	directiveHole
	referenceStartHole
	referenceEndHole
)

// Assemble writes the finished HTML. href gives the URL for an entry of Links, not yet escaped
// for HTML, or "" for an id that no page has; directive gives the HTML for an entry of Document.Fences.
func (b *Body) Assemble(w *strings.Builder, href func(link int) string, directive func(fence int) string) {
	fillings, size := make([]string, len(b.holes)), len(b.html)
	for i, h := range b.holes {
		switch h.kind {
		case linkHole:
			fillings[i] = html.EscapeString(href(int(h.index)))
		case directiveHole:
			fillings[i] = directive(int(h.index))
		default:
			fillings[i] = b.Links[h.index].bracket(h.kind, href(int(h.index)))
		}
		size += len(fillings[i])
	}
	w.Grow(size)
	written := int32(0)
	for i, h := range b.holes {
		w.WriteString(b.html[written:h.offset])
		w.WriteString(fillings[i])
		written = h.offset
	}
	w.WriteString(b.html[written:])
}
