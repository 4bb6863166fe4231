package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var alertTitles = []string{"Note", "Tip", "Important", "Warning", "Caution"}

const alertAttribute = "alert"

// alertParser marks a quote that opens with [!NOTE] or the like, and consumes that marker.
type alertParser struct{ parser.BlockParser }

func (p alertParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node == nil {
		return nil, state
	}
	line, _ := reader.PeekLine()
	marked, isMarked := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte("[!"))
	if !isMarked {
		return node, state
	}
	name, rest, _ := bytes.Cut(marked, []byte("]"))
	for _, title := range alertTitles {
		if strings.EqualFold(title, string(name)) && (len(rest) == 0 || rest[0] <= ' ') {
			node.SetAttributeString(alertAttribute, title)
			reader.Advance(len(line) - len(bytes.TrimLeft(rest, " \t")))
		}
	}
	return node, state
}

func (r *renderer) blockquote(node *ast.Blockquote) {
	attribute, isAlert := node.AttributeString(alertAttribute)
	if !isAlert {
		r.wrap("<blockquote>\n", node, "</blockquote>\n")
		return
	}
	title := attribute.(string)
	r.write(`<div class="alert alert-`, strings.ToLower(title), `"><p class="alert-title">`, title)
	r.wrap("</p>\n", node, "</div>\n")
}
