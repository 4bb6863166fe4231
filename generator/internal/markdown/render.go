package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"sync"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/shardbook/shardbook/generator/internal/markdown/highlight"
)

// A renderer writes one page: its HTML and, in the same pass, its plain text.
type renderer struct {
	*Document
	*buffers
	at      *locator
	resolve Resolver
	body    *Body

	ids          idSet
	mayBeForeign bool
	glossary     *glossary // nil without abbreviations
	top          int       // where the anchors end that the page starts with
	section      Heading   // the heading that the plain text so far belongs to
	open         []element
	floor        int // how many of the open elements began outside the current Markdown node
}

// buffers are reused from page to page; a Body gets copies of the exact size.
type buffers struct{ out, plain []byte }

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// Render writes the page, asking resolve once for each inline value.
func (d *Document) Render(resolve Resolver) *Body {
	scratch := bufferPool.Get().(*buffers)
	defer bufferPool.Put(scratch)
	scratch.out, scratch.plain = scratch.out[:0], scratch.plain[:0]
	r := renderer{
		Document: d, buffers: scratch, at: d.newLocator(), resolve: resolve,
		body:     &Body{Problems: slices.Clone(d.problems), Includes: d.includes},
		glossary: newGlossary(d.abbreviations), mayBeForeign: mayBeForeign(d.source),
	}
	r.nameHeadings()
	r.children(d.root)
	r.endSection()
	r.body.html = string(r.out)
	r.body.Problems = r.body.Problems.Sorted()
	return r.body
}

// node writes a node, with any that follow and belong to it. It gives the last of them.
func (r *renderer) node(node ast.Node) (last ast.Node) {
	if node.Type() == ast.TypeInline {
		r.inline(node)
		return node
	}
	if _, isElement := node.(*markdownElement); !isElement && node.Kind() != ast.KindHTMLBlock { // which may be the next row of a table
		r.makeRoomForContent()
	}
	if c := captionOf(node); c != nil {
		r.figure(node, c)
		last = c
	} else if isTerms(node) {
		last = r.definitions(node)
	} else {
		last = r.block(node)
	}
	r.plain = append(r.plain, ' ')
	return last
}

func (r *renderer) block(node ast.Node) (last ast.Node) {
	switch node := node.(type) {
	case *ast.Paragraph:
		r.paragraph(node)
	case *ast.TextBlock:
		if list := listOfBlock(node); list != nil {
			r.startElement("div", list)
			r.wrap("", node, "</div>\n")
			break
		}
		r.children(node)
		if node.NextSibling() != nil && node.HasChildren() {
			r.write("\n")
		}
	case *ast.Heading:
		r.heading(node)
	case *ast.ThematicBreak:
		r.write("<hr>\n")
	case *ast.Blockquote:
		r.blockquote(node)
	case *ast.List:
		r.list(node)
	case *ast.ListItem:
		r.listItem(node)
	case *ast.CodeBlock:
		r.code("", node, codeOptions{})
	case *ast.FencedCodeBlock:
		return r.fence(node)
	case *ast.HTMLBlock:
		r.rawHTML(htmlLines(node))
	case *mathBlock:
		r.displayMath(node)
	case *gfm.Table:
		r.table(node)
	case *gfm.FootnoteList:
		r.footnotes(node)
	case *admonition:
		r.admonition(node)
	case *tab:
		return r.tabs(node)
	case *definition:
		return r.definitions(node)
	case *caption:
		r.figure(nil, node)
	case *group:
		r.children(node)
	case *markdownElement:
		r.markdownElement(node)
	}
	return node
}

func (r *renderer) inline(node ast.Node) {
	switch node := node.(type) {
	case *ast.Text:
		r.noteForeignIn(node.Segment.Start, node.Segment.Stop)
		r.prose(r.textOf(node))
		if node.HardLineBreak() {
			r.write("<br>")
		}
		if node.HardLineBreak() || node.SoftLineBreak() {
			r.text([]byte("\n"))
		}
	case *ast.CodeSpan:
		r.codeSpan(node)
	case *ast.Emphasis:
		if node.Level == 2 {
			r.phrase("strong", node)
		} else {
			r.phrase("em", node)
		}
	case *gfm.Strikethrough:
		r.phrase("del", node)
	case *marked:
		r.phrase(node.element, node)
	case *keys:
		r.keys(node)
	case *symbol:
		r.symbol(node)
	case *attributeList:
		r.strayList(node)
	case *ast.Link:
		r.link(node)
	case *ast.AutoLink:
		r.autoLink(node)
	case *ast.Image:
		r.image(node)
	case *ast.RawHTML:
		r.rawHTML(segments(node.Segments))
	case *inlineMath:
		r.inlineMath(node)
	case *inlineValue:
		r.value(node.Reference, node.typed, node.Pos())
	case *gfm.TaskCheckBox:
		r.checkBox(node)
	case *gfm.FootnoteLink:
		r.footnoteLink(node)
	case *gfm.FootnoteBacklink:
		r.footnoteBacklink(node)
	}
}

// children renders what is inside a node. HTML elements that start there end there.
func (r *renderer) children(parent ast.Node) {
	outer := r.enter()
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		child = r.node(child)
		r.closeEnded()
	}
	r.leave(outer)
}

// enter starts a part of the page that cannot close the HTML around it. Its result is for leave.
func (r *renderer) enter() (outer int) {
	outer, r.floor = r.floor, len(r.open)
	return outer
}

func (r *renderer) leave(outer int) {
	r.closeDownTo(r.floor)
	r.floor = outer
}

func (r *renderer) phrase(element string, node ast.Node) {
	r.startElement(element, listAfter(node))
	r.children(node)
	r.write("</", element, ">")
}

func (r *renderer) wrap(opening string, node ast.Node, closing string) {
	r.write(opening)
	r.children(node)
	r.write(closing)
}

func (r *renderer) paragraph(node *ast.Paragraph) {
	if r.hasOnlyAnchors(node) {
		isAtTop := len(r.out) == r.top
		if r.wrap("", node, "\n"); isAtTop {
			r.top = len(r.out)
		}
		return
	}
	if line := node.Lines().At(0); node.Lines().Len() == 1 && string(line.Value(r.source)) == "[TOC]" {
		return // the layout has the outline
	}
	start := len(r.plain)
	r.noteForeignBlock(node)
	r.startElement("p", listOfBlock(node))
	r.wrap("", node, "</p>\n")
	if r.body.Summary == "" && node.Parent() == r.root {
		r.body.Summary = summarize(r.plain[start:])
	}
}

func (r *renderer) write(markup ...string) {
	for _, part := range markup {
		r.out = append(r.out, part...)
	}
}

func (r *renderer) writeNumber(n int) { r.out = strconv.AppendInt(r.out, int64(n), 10) }

// text writes what the reader sees and search finds.
func (r *renderer) text(text []byte) {
	r.out = highlight.AppendEscaped(r.out, text)
	r.plain = append(r.plain, text...)
}

func (r *renderer) attribute(name, value string) {
	r.write(" ", name, `="`)
	r.out = highlight.AppendEscaped(r.out, value)
	r.write(`"`)
}

func (r *renderer) leaveHole(kind holeKind, index int) {
	r.body.holes = append(r.body.holes, hole{offset: int32(len(r.out)), index: int32(index), kind: kind})
}

func (r *renderer) warn(offset int, format string, args ...any) {
	r.body.Problems = append(r.body.Problems, r.at.warningAt(offset, format, args...))
}

func (d *Document) codeSpanText(node *ast.CodeSpan) []byte {
	if only, ok := node.FirstChild().(*ast.Text); ok && only.NextSibling() == nil {
		if code := d.textOf(only); !bytes.ContainsAny(code, "\n|") {
			return code
		}
	}
	var code []byte
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		code = append(code, d.textOf(child.(*ast.Text))...)
	}
	return withoutCellEscapes(bytes.ReplaceAll(code, []byte("\n"), []byte(" ")), node)
}
