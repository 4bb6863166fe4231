package markdown

import (
	"bytes"
	"fmt"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// goldmark's cost grows with the square of these. Past them, markup is text, with a warning.
const (
	maxDepth = 100  // quotes, lists and items inside one another
	maxMarks = 2000 // emphasis marks and brackets in one paragraph

	maxBlankCells = 100_000 // that the short rows of one table are filled up with
	maxFootnotes  = 2000

	// maxRepeated bounds the bytes that a page defines once and repeats at each use.
	maxRepeated = 4 << 20
)

// limits is what one page has used up.
type limits struct {
	block     ast.Node // the paragraph whose marks are being counted
	marks     int
	offset    int // of the last mark
	footnotes int
	repeated  int
	exceeded  map[string]int // the first offset for each message
}

func limitsOf(pc parser.Context) *limits { return &parsingOf(pc).limits }

func (l *limits) exceed(offset int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if l.exceeded == nil {
		l.exceeded = map[string]int{}
	}
	if _, again := l.exceeded[message]; !again {
		l.exceeded[message] = offset
	}
}

// depthLimit keeps a kind of block from opening deeper than maxDepth.
type depthLimit struct{ parser.BlockParser }

func (p depthLimit) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxDepth {
		_, position := reader.Position()
		limitsOf(pc).exceed(position.Start, "quotes, lists and other blocks are nested more than %d deep, so the rest is shown as typed", maxDepth)
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// footnoteLimit keeps a page to maxFootnotes.
type footnoteLimit struct{ parser.BlockParser }

func (p footnoteLimit) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	l := limitsOf(pc)
	if l.footnotes < maxFootnotes {
		node, state := p.BlockParser.Open(parent, reader, pc)
		if node != nil {
			l.footnotes++
		}
		return node, state
	}
	if line, segment := reader.PeekLine(); bytes.HasPrefix(line, []byte("[^")) {
		l.exceed(segment.Start, "this page has more than %d footnotes, so the rest are not read as footnotes; split the page", maxFootnotes)
	}
	return nil, parser.NoChildren
}

// Reference gives the definition of a link, until the page has used up maxRepeated.
func (p *parsing) Reference(label string) (parser.Reference, bool) {
	definition, ok := p.Context.Reference(label)
	if !ok {
		definition, p.standIn = p.standIn, nil
		return definition, definition != nil
	}
	if p.repeated += len(definition.Destination()) + len(definition.Title()); p.repeated > maxRepeated {
		p.exceed(p.offset, "the links of this page repeat more than %d MB of addresses and titles, so the rest are shown as typed; shorten the definitions, or move embedded images into files", maxRepeated>>20)
		return nil, false
	}
	return definition, true
}

// markLimit stops an inline parser once its paragraph has had maxMarks.
type markLimit struct{ parser.InlineParser }

func (p markLimit) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	l := limitsOf(pc)
	if l.block != parent {
		l.block, l.marks = parent, 0
	}
	_, position := block.Position()
	l.offset = position.Start
	if l.marks++; l.marks <= maxMarks {
		return p.InlineParser.Parse(parent, block, pc)
	}
	if l.marks == maxMarks+1 {
		l.exceed(position.Start, "this paragraph has more than %d brackets and emphasis marks, so the rest is shown as typed; split it, or make it a code block", maxMarks)
	}
	return nil
}

// CloseBlock lets the link parser turn its unmatched brackets back into text.
func (p markLimit) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}
