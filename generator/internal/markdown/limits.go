package markdown

import (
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
)

// limits is what one page has used up.
type limits struct {
	block    ast.Node // the paragraph whose marks are being counted
	marks    int
	exceeded map[string]int // the first offset for each message
}

var limitsKey = parser.NewContextKey()

func limitsOf(pc parser.Context) *limits { return pc.Get(limitsKey).(*limits) }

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
		limitsOf(pc).exceed(position.Start, "quotes and lists are nested more than %d deep, so the rest is shown as typed", maxDepth)
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// markLimit stops an inline parser once its paragraph has had maxMarks.
type markLimit struct{ parser.InlineParser }

func (p markLimit) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	l := limitsOf(pc)
	if l.block != parent {
		l.block, l.marks = parent, 0
	}
	if l.marks++; l.marks <= maxMarks {
		return p.InlineParser.Parse(parent, block, pc)
	}
	if _, position := block.Position(); l.marks == maxMarks+1 {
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
