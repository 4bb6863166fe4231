package markdown

import (
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// marked is PyMdown's ==highlighted text==.
type marked struct{ extensionInline }

type markParser struct{}

func (markParser) Trigger() []byte         { return []byte{'='} }
func (markParser) IsDelimiter(c byte) bool { return c == '=' }
func (markParser) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}
func (markParser) OnMatch(int) ast.Node { return &marked{} }

// Parse takes the signs only at the edges of words, so that torch==2.4 and a ==> b stay as typed.
func (p markParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	before, after := block.PrecendingCharacter(), byteAt(line, 2)
	if byteAt(line, 1) != '=' || before == '=' || after == '=' || after == '>' {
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
