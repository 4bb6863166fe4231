package markdown

import (
	"regexp"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// This file has what the extensions for MkDocs' syntax share. The renderer distinguishes their nodes by type, so one
// kind serves them all.

// A pattern is compiled at its first use, so that a site without its syntax does not spend time on it.
type pattern func() *regexp.Regexp

func lazily(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var kindExtension = ast.NewNodeKind("Extension")

type (
	extensionBlock  struct{ ast.BaseBlock }
	extensionInline struct{ ast.BaseInline }
)

func (*extensionBlock) Kind() ast.NodeKind  { return kindExtension }
func (*extensionBlock) Dump([]byte, int)    {}
func (*extensionInline) Kind() ast.NodeKind { return kindExtension }
func (*extensionInline) Dump([]byte, int)   {}

// A container is a block of blocks. Its body is indented below its first line, or else ends at a fence.
type container struct {
	extensionBlock
	indent     int // of the first line
	bodyIndent int // 0 until the body starts

	fence        string // such as ":::"
	closed       bool
	takesOptions bool // only options have come since the first line
}

func (c *container) base() *container { return c }

type containerNode interface {
	ast.Node
	base() *container
}

// A label is the title of a container, as its first child.
type label struct{ extensionBlock }

// addLabel gives a container a title: a part of the line that the reader is on.
func addLabel(node ast.Node, reader text.Reader, start, end int) {
	_, line := reader.PeekLine()
	title := &label{}
	title.Lines().Append(text.NewSegment(line.Start-line.Padding+start, line.Start-line.Padding+end))
	node.AppendChild(node, title)
}

func labelOf(node ast.Node) *label {
	title, _ := node.FirstChild().(*label)
	return title
}

// indentedBody is the part of a parser that reads the body of an indented container.
type indentedBody struct{}

func (indentedBody) CanInterruptParagraph() bool                 { return true }
func (indentedBody) CanAcceptIndentedLine() bool                 { return true }
func (indentedBody) Close(ast.Node, text.Reader, parser.Context) {}

// Continue takes four spaces from each line, as Python-Markdown does, or as few as two if the body starts so.
func (indentedBody) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	c := node.(containerNode).base()
	line, _ := reader.PeekLine()
	if util.IsBlank(line) {
		reader.AdvanceToEOL()
		return parser.Continue | parser.HasChildren
	}
	indent := indentOf(reader)
	if c.bodyIndent == 0 {
		c.bodyIndent = min(max(indent, c.indent+2), c.indent+4)
	}
	if indent < c.bodyIndent {
		return parser.Close
	}
	skipIndent(reader, c.bodyIndent)
	return parser.Continue | parser.HasChildren
}

// openingLine gives the reader's line, and where its text starts. It gives nil for indented code.
// Python-Markdown counts a list's indentation in fours, so more of it may be left over in an item.
func openingLine(parent ast.Node, reader text.Reader, pc parser.Context) (line []byte, start int) {
	if _, inHTML := parent.(*markdownElement); pc.BlockOffset() < 0 || pc.BlockIndent() > 3 && parent.Kind() != ast.KindListItem && !inHTML {
		return nil, 0
	}
	line, _ = reader.PeekLine()
	return util.TrimRightSpace(line), min(pc.BlockOffset(), len(util.TrimRightSpace(line)))
}

// open ends the first line of a container.
func (p *parsing) open(node containerNode, reader text.Reader) (ast.Node, parser.State) {
	node.base().indent, p.isMkDocs = p.BlockIndent(), true
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

func indentOf(reader text.Reader) int {
	line, _ := reader.PeekLine()
	width, _ := util.IndentWidth(line, reader.LineOffset())
	return width
}

// skipIndent consumes at most that many columns of indentation.
func skipIndent(reader text.Reader, columns int) {
	if columns = min(columns, indentOf(reader)); columns > 0 {
		line, _ := reader.PeekLine()
		reader.AdvanceAndSetPadding(util.IndentPosition(line, reader.LineOffset(), columns))
	}
}

// isInCode tells whether the line being read belongs to a fenced code block.
func isInCode(pc parser.Context) bool {
	last := pc.LastOpenedBlock().Node
	return last != nil && last.Kind() == ast.KindFencedCodeBlock
}

func isInContainer(node ast.Node) bool {
	for ; node != nil; node = node.Parent() {
		if _, ok := node.(containerNode); ok {
			return true
		}
	}
	return false
}

// isWordCharacter matches ASCII letters and digits. Other scripts may have no spaces around markup.
func isWordCharacter[T rune | byte](c T) bool { return c < 0x80 && util.IsAlphaNumeric(byte(c)) }

// byteAt gives 0 past the end of a line.
func byteAt(line []byte, i int) byte {
	if i < len(line) {
		return line[i]
	}
	return 0
}
