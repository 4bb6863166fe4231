package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/shardbook/shardbook/analyses/diag"
)

// Looking for bare addresses costs a node for every word, so pages without any are spared it.
var (
	grammar              = newGrammar()
	grammarWithAddresses = newGrammar(util.Prioritized(extension.NewLinkifyParser(), 999))
	addressSigns         = [][]byte{[]byte("://"), []byte("www."), []byte("@")}
)

// newGrammar gives CommonMark, GitHub's extensions and ours. Lower numbers are tried first.
func newGrammar(moreInline ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(depthLimit{parser.NewListParser()}, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(fenceParser{parser.NewFencedCodeBlockParser()}, 700),
			util.Prioritized(mathBlockParser{}, 750),
			util.Prioritized(depthLimit{alertParser{parser.NewBlockquoteParser()}}, 800),
			util.Prioritized(htmlBlockParser{parser.NewHTMLBlockParser()}, 900),
			util.Prioritized(depthLimit{footnoteLimit{extension.NewFootnoteBlockParser()}}, 999),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(extension.NewFootnoteParser(), 101),
			util.Prioritized(markLimit{parser.NewLinkParser()}, 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
			util.Prioritized(commentFinder{}, 401),
			util.Prioritized(markLimit{parser.NewEmphasisParser()}, 500),
			util.Prioritized(strikethroughParser{markLimit{extension.NewStrikethroughParser()}}, 500),
			util.Prioritized(mathParser{}, 600),
			util.Prioritized(valueParser{}, 700),
		),
		parser.WithInlineParsers(moreInline...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithParagraphTransformers(util.Prioritized(tableParser{extension.NewTableParagraphTransformer()}, 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewFootnoteASTTransformer(), 999)),
	)
}

// A Document is a parsed page.
type Document struct {
	options    Options
	source     []byte
	root       ast.Node
	headings   []*ast.Heading
	fences     []Fence
	fenceIndex map[ast.Node]int // of the nodes that are directives; -1 for a broken one
	problems   diag.List
}

// Parse reads a page's body, which must have LF line ends and stay unchanged until the last
// Render. Many pages may be parsed at once.
func Parse(body []byte, o Options) *Document {
	o.FirstLine = max(o.FirstLine, 1)
	if bytes.IndexByte(body, 0) >= 0 {
		body = bytes.ReplaceAll(body, []byte{0}, []byte("\ufffd"))
	}
	d := &Document{options: o, source: body}
	found := d.parse()
	for pass := 0; pass < maxCommentPasses && found.openComments != nil && d.cutComments(found.openComments); pass++ {
		found = d.parse()
	}
	at := d.newLocator()
	d.survey(d.root, at)
	d.warnOfComments(found.openComments, at)
	for message, offset := range found.exceeded {
		d.problems = append(d.problems, at.warningAt(offset, "%s", message))
	}
	return d
}

// A parsing is goldmark's context for one page, with what our parsers keep and find.
type parsing struct {
	parser.Context
	limits
	openComments []openComment
}

func parsingOf(pc parser.Context) *parsing { return pc.(*parsing) }

func (d *Document) parse() *parsing {
	g := grammar
	if slices.ContainsFunc(addressSigns, func(sign []byte) bool { return bytes.Contains(d.source, sign) }) {
		g = grammarWithAddresses
	}
	found := &parsing{Context: parser.NewContext()}
	d.root = g.Parse(text.NewReader(d.source), parser.WithContext(found))
	return found
}

// Fences lists the directives in the order of the page.
func (d *Document) Fences() []Fence { return d.fences }

// survey finds the blocks that must be known before anything is rendered.
func (d *Document) survey(parent ast.Node, at *locator) {
	for node := parent.FirstChild(); node != nil && node.Type() == ast.TypeBlock; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			d.headings = append(d.headings, node)
		case *ast.FencedCodeBlock:
			d.surveyFence(node, at)
		case *ast.HTMLBlock:
			d.surveyHTML(node, at)
		default:
			d.survey(node, at)
		}
	}
}

// A locator turns offsets into lines and columns. It counts from the last one it was asked for.
type locator struct {
	source               []byte
	offset, line, column int
}

func (d *Document) newLocator() *locator {
	return &locator{source: d.source, line: d.options.FirstLine, column: 1}
}

func (l *locator) locate(offset int) (line, column int) {
	offset = min(max(offset, 0), len(l.source))
	between, direction := l.source[min(offset, l.offset):max(offset, l.offset)], 1
	if offset < l.offset {
		direction = -1
	}
	if lines := bytes.Count(between, []byte("\n")); lines > 0 {
		l.line += direction * lines
		l.column = 1 + utf8.RuneCount(l.source[bytes.LastIndexByte(l.source[:offset], '\n')+1:offset])
	} else {
		l.column += direction * utf8.RuneCount(between)
	}
	l.offset = offset
	return l.line, l.column
}

func (l *locator) errorAt(offset int, format string, args ...any) diag.Diagnostic {
	line, column := l.locate(offset)
	return diag.Diagnostic{Line: line, Column: column, Message: fmt.Sprintf(format, args...)}
}

func (l *locator) warningAt(offset int, format string, args ...any) diag.Diagnostic {
	return l.errorAt(offset, format, args...).AsWarning()
}

// segments lists the lines of a block.
func segments(lines *text.Segments) []text.Segment {
	return slices.Clip(lines.Sliced(0, lines.Len()))
}
