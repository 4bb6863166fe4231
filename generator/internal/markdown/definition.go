package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A definition starts with ": ". Each line of the paragraph before it is a term that it defines.
type definition struct{ container }

type definitionParser struct{ indentedBody }

func (definitionParser) Trigger() []byte { return []byte{':'} }

func (definitionParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, start := openingLine(parent, reader, pc)
	if byteAt(line, start+1) != ' ' && byteAt(line, start+1) != '\t' {
		return nil, parser.NoChildren
	}
	switch last := parent.LastChild().(type) {
	case *definition:
	case *ast.HTMLBlock: // some wikis have a hook that makes a term of a comment
		if !bytes.HasPrefix(line[start:], []byte(":   ")) {
			return nil, parser.NoChildren
		}
	case *ast.Paragraph:
		if first := last.Lines().At(0); bytes.HasPrefix(bytes.TrimSpace(first.Value(reader.Source())), []byte("|")) {
			return nil, parser.NoChildren // a table, and Pandoc's caption for it
		}
	default:
		return nil, parser.NoChildren
	}
	reader.Advance(len(line) - len(bytes.TrimLeft(line[start+1:], " \t")))
	return &definition{container{indent: pc.BlockIndent()}}, parser.HasChildren
}

// isTerms tells whether a node is the paragraph before a definition.
func isTerms(node ast.Node) bool {
	_, isDefined := node.NextSibling().(*definition)
	return isDefined && (node.Kind() == ast.KindParagraph || node.Kind() == ast.KindTextBlock)
}

// definitions writes a run of terms and definitions as one list, and gives the last of them.
func (r *renderer) definitions(first ast.Node) (last ast.Node) {
	r.write("<dl>\n")
	for node := first; node != nil; last, node = node, node.NextSibling() {
		if _, isDefinition := node.(*definition); isDefinition {
			r.wrap("<dd>", node, "</dd>\n")
		} else if isTerms(node) {
			r.terms(node)
		} else {
			break
		}
	}
	r.write("</dl>\n")
	return last
}

func (r *renderer) terms(paragraph ast.Node) {
	r.write("<dt")
	r.listed("dt", listOfBlock(paragraph))
	r.write(">")
	outer := r.enter()
	for node := paragraph.FirstChild(); node != nil; node = node.NextSibling() {
		r.inline(node)
		if piece, isText := node.(*ast.Text); isText && piece.SoftLineBreak() {
			r.closeDownTo(r.floor)
			r.write("</dt><dt>")
		}
	}
	r.leave(outer)
	r.write("</dt>\n")
	r.plain = append(r.plain, ' ')
}
