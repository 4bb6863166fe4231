package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// htmlBlockParser is CommonMark's, and notes the comment that a block leaves open.
type htmlBlockParser struct{ parser.BlockParser }

func (htmlBlockParser) Close(node ast.Node, reader text.Reader, pc parser.Context) {
	parsingOf(pc).noteCommentIn(node.(*ast.HTMLBlock), reader.Source())
}
