package markdown

import (
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// marked is PyMdown's ==highlighted== or ^^underlined^^ text.
type marked struct {
	extensionInline
	element string
}

type markParser struct {
	sign    byte
	element string
}

func (p markParser) Trigger() []byte         { return []byte{p.sign} }
func (p markParser) IsDelimiter(c byte) bool { return c == p.sign }
func (p markParser) OnMatch(int) ast.Node    { return &marked{element: p.element} }

func (markParser) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

// Parse takes the signs only at the edges of words, so that torch==2.4 and a ==> b stay as typed.
func (p markParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	before, after := block.PrecendingCharacter(), byteAt(line, 2)
	if byteAt(line, 1) != p.sign || before == rune(p.sign) || after == p.sign || after == '>' {
		return nil
	}
	node := parser.ScanDelimiter(line, before, 2, p)
	if node == nil {
		return nil
	}
	node.CanOpen = node.CanOpen && (unicode.IsSpace(before) || before == '(' || before == '*' || before > unicode.MaxASCII)
	node.CanClose = node.CanClose && !isWordCharacter(after)
	if !node.CanOpen && !node.CanClose {
		return nil
	}
	node.Segment = segment.WithStop(segment.Start + node.OriginalLength)
	block.Advance(node.OriginalLength)
	pc.PushDelimiter(node)
	return node
}
