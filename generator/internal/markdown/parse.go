package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/shardbook/shardbook/analyses/diag"
)

// Looking for bare addresses costs a node for every word, so pages without any skip it.
var (
	grammar              = newGrammar()
	grammarWithAddresses = newGrammar(util.Prioritized(extension.NewLinkifyParser(), 999))
	addressSigns         = [][]byte{[]byte("://"), []byte("www."), []byte("@")}
)

// newGrammar gives CommonMark, GitHub's extensions and ours. Lower numbers are tried first.
func newGrammar(moreInline ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(depthLimit{admonitionParser{}}, 50),
			util.Prioritized(depthLimit{tabParser{}}, 50),
			util.Prioritized(depthLimit{fencedParser{}}, 50),
			util.Prioritized(depthLimit{definitionParser{}}, 60),
			util.Prioritized(depthLimit{elementParser{}}, 50),
			util.Prioritized(abbreviationParser{}, 50),
			util.Prioritized(underlineParser{parser.NewSetextHeadingParser()}, 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(depthLimit{delimiterRowGuard{stepParser{parser.NewListParser()}}}, 300),
			util.Prioritized(stepParser{parser.NewListItemParser()}, 400),
			util.Prioritized(indentedHTMLParser{htmlBlockParser{parser.NewHTMLBlockParser()}}, 440),
			util.Prioritized(overIndentParser{}, 450),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(fenceParser{parser.NewFencedCodeBlockParser()}, 700),
			util.Prioritized(mathBlockParser{}, 750),
			util.Prioritized(bracketBlockParser{}, 750),
			util.Prioritized(environmentParser{}, 750),
			util.Prioritized(depthLimit{alertParser{parser.NewBlockquoteParser()}}, 800),
			util.Prioritized(htmlBlockParser{parser.NewHTMLBlockParser()}, 900),
			util.Prioritized(depthLimit{footnoteLimit{extension.NewFootnoteBlockParser()}}, 999),
			util.Prioritized(remarkParser{}, 999),
			util.Prioritized(lateDefinitionParser{parser.NewParagraphParser()}, 1000),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(extension.NewFootnoteParser(), 101),
			util.Prioritized(referenceParser{markLimit{parser.NewLinkParser()}}, 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
			util.Prioritized(commentFinder{}, 401),
			util.Prioritized(markLimit{strongParser{parser.NewEmphasisParser()}}, 500),
			util.Prioritized(strikethroughParser{markLimit{extension.NewStrikethroughParser()}}, 500),
			util.Prioritized(mathParser{}, 600),
			util.Prioritized(bracketMathParser{}, 600),
			util.Prioritized(valueParser{}, 700),
			util.Prioritized(attributeParser{}, 800),
			util.Prioritized(symbolParser{}, 800),
			util.Prioritized(keysParser{}, 800),
			util.Prioritized(markParser{'=', "mark"}, 800),
			util.Prioritized(markParser{'^', "ins"}, 800),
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

	isAmbiguous bool

	origins  []origin // one for each line of source, if the page has includes
	includes []string
	pageWide
}

// pageWide is what one part of a page tells the rest.
type pageWide struct {
	named         map[string]ast.Node // the ids that the author chose, with their blocks
	abbreviations map[string]string
	lateTitle     ast.Node // see titleBelowBanner
}

// Parse reads a page's body, which must have LF line ends and stay unchanged until the last
// Render. Many pages may be parsed at once.
func Parse(body []byte, o Options) *Document {
	o.FirstLine = max(o.FirstLine, 1)
	if bytes.IndexByte(body, 0) >= 0 {
		body = bytes.ReplaceAll(body, []byte{0}, []byte("\ufffd"))
	}
	d := &Document{options: o, source: body}
	if o.Include != nil && hasIncludes(body) {
		d.expandIncludes()
	}
	found := d.parse(d.includes != nil || bytes.HasPrefix(bytes.TrimLeft(body, "\n"), []byte(MkDocsMark)))
	if found.isMkDocs && found.wasInDoubt {
		found = d.parse(true)
	}
	for pass := 0; pass < maxCommentPasses && found.openComments != nil && d.cutComments(found.openComments); pass++ {
		found = d.parse(found.isMkDocs)
	}
	d.pageWide, d.isAmbiguous = found.pageWide, found.wasInDoubt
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
	pageWide
	dialect
	directives     []string
	openComments   []openComment
	html           openHTML
	unindentedStep *ast.ListItem    // see stepParser
	standIn        parser.Reference // answers the next label that the page does not define
}

func parsingOf(pc parser.Context) *parsing { return pc.(*parsing) }

func (d *Document) parse(isMkDocs bool) *parsing {
	g := grammar
	if slices.ContainsFunc(addressSigns, func(sign []byte) bool { return bytes.Contains(d.source, sign) }) {
		g = grammarWithAddresses
	}
	found := &parsing{Context: parser.NewContext(), directives: d.options.Directives, dialect: dialect{isMkDocs: isMkDocs}}
	d.root = g.Parse(text.NewReader(d.source), parser.WithContext(found))
	if title := d.titleBelowBanner(); title != nil && found.followsPython() {
		found.lateTitle = title
	}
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

// segments lists the lines of a block.
func segments(lines *text.Segments) []text.Segment {
	return slices.Clip(lines.Sliced(0, lines.Len()))
}
