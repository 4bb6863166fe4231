package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// tableParser keeps the bar of {{ a.b | 1 }} from ending a cell. Cells are only offsets, so
// goldmark can find them in a copy of the source that lacks those bars.
type tableParser struct{ parser.ParagraphTransformer }

var maskedReaderKey = parser.NewContextKey()

func (p tableParser) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	masked := pc.ComputeIfAbsent(maskedReaderKey, func() any { return maskReferences(reader) })
	p.ParagraphTransformer.Transform(node, masked.(text.Reader), pc)
}

func maskReferences(reader text.Reader) text.Reader {
	var masked []byte
	eachReference(reader.Source(), func(_ Reference, start, end int) {
		if masked == nil {
			masked = bytes.Clone(reader.Source())
		}
		for i := start; i < end; i++ {
			if masked[i] == '|' && masked[i-1] != '\\' {
				masked[i] = '!'
			}
		}
	})
	if masked == nil {
		return reader
	}
	return text.NewReader(masked)
}

func (r *renderer) table(node *gfm.Table) {
	header := node.FirstChild()
	r.write(`<div class="table-scroll" tabindex="0"><table>`, "\n<thead>\n")
	r.tableRow(header, "th")
	r.write("</thead>\n")
	if header.NextSibling() != nil {
		r.write("<tbody>\n")
		for row := header.NextSibling(); row != nil; row = row.NextSibling() {
			r.tableRow(row, "td")
		}
		r.write("</tbody>\n")
	}
	r.write("</table></div>\n")
}

func (r *renderer) tableRow(row ast.Node, tag string) {
	r.write("<tr>")
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		r.write("<", tag)
		if alignment := cell.(*gfm.TableCell).Alignment; alignment != gfm.AlignNone {
			r.write(` style="text-align:`, alignment.String(), `"`)
		}
		r.write(">")
		r.children(cell)
		r.write("</", tag, ">")
		r.plain = append(r.plain, ' ')
	}
	r.write("</tr>\n")
}
