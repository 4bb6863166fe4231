package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// indentedHTMLParser reads an indented tag below a blank line as more of the open element above it, such as the next
// row of a table. CommonMark shows it as code, but in Python-Markdown HTML runs to its end tag.
type indentedHTMLParser struct{ htmlBlockParser }

func (indentedHTMLParser) CanInterruptParagraph() bool { return false }
func (indentedHTMLParser) CanAcceptIndentedLine() bool { return true }

func (indentedHTMLParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	state := parsingOf(pc)
	if pc.BlockIndent() < 4 || !state.html.isOpenAbove(parent.LastChild()) {
		return nil, parser.NoChildren
	}
	line, segment := reader.PeekLine()
	tag := firstTag().FindSubmatch(line)
	if tag == nil {
		return nil, parser.NoChildren
	}
	// Any other tag is more likely an example of XML.
	if _, isKnown := allowedAttributes[strings.ToLower(string(tag[1]))]; !isKnown || !state.followsPython() {
		return nil, parser.NoChildren
	}
	node := ast.NewHTMLBlock(ast.HTMLBlockType6)
	node.Lines().Append(segment)
	state.html.start(node, parent.LastChild(), line)
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}
