package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// htmlBlockParser is CommonMark's, in which HTML runs to the next blank line. Python-Markdown needs no such line, so
// here a block also ends where a wiki written for it clearly returns to Markdown.
type htmlBlockParser struct{ parser.BlockParser }

// An openHTML is what is known of the HTML block being read.
type openHTML struct {
	name      string // of its first tag
	depth     int    // how many elements of that name are open
	isLiteral bool   // it has an element or comment in which nothing is Markdown
	last      []byte // line

	// Blank lines may split one element into several blocks.
	node       ast.Node
	outerName  string
	outerDepth int
}

var (
	firstTag      = lazily(`^\s*</?([A-Za-z][\w-]*)`)
	literalStart  = lazily(`(?i)<(pre|code|script|style|textarea)[\s>]|<!--`)
	containerLine = lazily(`^(?:!!!|\?\?\?\+?|===) +["\w]`)
)

func (p htmlBlockParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if startsProse(reader) && parsingOf(pc).followsPython() {
		return nil, parser.NoChildren
	}
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		parsingOf(pc).html.start(node.(*ast.HTMLBlock), parent.LastChild(), line)
	}
	return node, state
}

// start takes the first line of a block that follows above.
func (h *openHTML) start(node *ast.HTMLBlock, above ast.Node, line []byte) {
	next := openHTML{node: node, isLiteral: node.HTMLBlockType < ast.HTMLBlockType6}
	if tag := firstTag().FindSubmatch(line); tag != nil {
		next.name = strings.ToLower(string(tag[1]))
	}
	if next.outerName = next.name; h.isOpenAbove(above) {
		next.outerName, next.outerDepth = h.outerName, h.outerDepth
	}
	*h = next
	h.take(line)
}

// isOpenAbove tells whether above is this block, and leaves an element open.
func (h *openHTML) isOpenAbove(above ast.Node) bool { return h.outerDepth > 0 && above == h.node }

// startsProse recognises a line that is part of a paragraph in Python-Markdown: a comment with text after it, or a tag
// such as <small> with text below it.
func startsProse(reader text.Reader) bool {
	line, segment := reader.PeekLine()
	if line = bytes.TrimSpace(line); bytes.HasPrefix(line, commentStart) {
		_, after, _ := bytes.Cut(line, commentEnd)
		return len(after) > 0 && bytes.TrimSpace(after)[0] != '<'
	}
	tag := firstTag().FindSubmatch(line)
	below, _, _ := bytes.Cut(reader.Source()[segment.Stop:], []byte("\n"))
	return tag != nil && slices.Contains(phraseElements, string(tag[1])) && bytes.Count(line, []byte("<")) == 1 && bytes.HasSuffix(line, []byte(">")) &&
		byteAt(bytes.TrimSpace(below), 0) != '<' && !util.IsBlank(below)
}

func (p htmlBlockParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, _ := reader.PeekLine()
	state := parsingOf(pc)
	if !state.html.isLiteral && indentOf(reader) < 4 && state.endsHTML(bytes.TrimSpace(line)) {
		return parser.Close
	}
	state.html.take(line)
	return p.BlockParser.Continue(node, reader, pc)
}

func (htmlBlockParser) Close(node ast.Node, reader text.Reader, pc parser.Context) {
	parsingOf(pc).noteCommentIn(node.(*ast.HTMLBlock), reader.Source())
}

func (h *openHTML) take(line []byte) {
	if h.outerName != "" {
		h.outerDepth += depthChange(line, h.outerName)
	}
	if h.isLiteral = h.isLiteral || literalStart().Match(line); !h.isLiteral {
		h.depth, h.last = h.depth+depthChange(line, h.name), bytes.TrimSpace(line)
	}
}

func (p *parsing) endsHTML(line []byte) bool {
	if len(line) == 0 || !bytes.HasSuffix(p.html.last, []byte(">")) {
		return false
	}
	if byteAt(line, 0) == '<' {
		return scanMarkdownTag(line, nil) != nil
	}
	afterSummary := bytes.HasSuffix(p.html.last, []byte("</summary>"))
	marker, language := cutFence(line)
	return containerLine().Match(line) || marker != "" && afterSummary && !slices.Contains(p.directives, language) ||
		(marker != "" || afterSummary || p.html.depth <= 0) && p.followsPython()
}

// depthChange counts a line's start tags of that name, minus its end tags.
func depthChange(line []byte, name string) (change int) {
	if slices.Contains(voidElements, name) {
		return 0
	}
	for i, inCode := 0, false; i < len(line); i++ {
		if inCode = inCode != (line[i] == '`'); line[i] != '<' || inCode {
			continue
		}
		tag, isEnd := bytes.CutPrefix(line[i+1:], []byte("/"))
		if len(tag) < len(name) || !strings.EqualFold(string(tag[:len(name)]), name) || util.IsAlphaNumeric(byteAt(tag, len(name))) {
			continue
		}
		if change++; isEnd {
			change -= 2
		}
	}
	return change
}
