package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// tableParser keeps the bar of {{ a.b | 1 }} or `a | b` from ending a cell. Cells are only offsets, so
// goldmark can find them in a copy of the source that lacks those bars.
type tableParser struct{ parser.ParagraphTransformer }

var maskedReaderKey = parser.NewContextKey()

func (p tableParser) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if !mayHaveDelimiterRow(node.Lines(), reader.Source()) {
		return
	}
	if blankCells(node, reader.Source()) > maxBlankCells {
		limitsOf(pc).exceed(node.Pos(), "the rows of this table lack more than %d cells, so it is shown as typed; fill them in, or make it a code block", maxBlankCells)
		return
	}
	masked := pc.ComputeIfAbsent(maskedReaderKey, func() any { return maskReferences(reader) })
	source := masked.(text.Reader).Source()
	for _, offset := range barsInCode(node, source) {
		if &source[0] == &reader.Source()[0] {
			source = bytes.Clone(source)
			masked = text.NewReader(source)
			pc.Set(maskedReaderKey, masked)
		}
		source[offset] = '!'
	}
	p.ParagraphTransformer.Transform(node, masked.(text.Reader), pc)
}

// delimiterRowGuard keeps the "- | -" below a table's header from starting a list.
type delimiterRowGuard struct{ parser.BlockParser }

func (p delimiterRowGuard) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if above := pc.LastOpenedBlock().Node; ast.IsParagraph(above) && above.Parent() == parent && above.Lines().Len() == 1 {
		line, _ := reader.PeekLine()
		header := above.Lines().At(0)
		isRow := bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("- |")) && len(bytes.Trim(line, "-|: \t\n")) == 0
		if isRow && countCells(line) > 1 && countCells(line) == countCells(header.Value(reader.Source())) && parsingOf(pc).followsPython() {
			return nil, parser.NoChildren
		}
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func countCells(row []byte) int {
	return bytes.Count(bytes.Trim(row, "| \t\n"), []byte("|")) - bytes.Count(row, []byte(`\|`)) + 1
}

// mayHaveDelimiterRow lets most paragraphs skip the search for a table. It also keeps goldmark from treating a line of
// only hyphens as that row.
func mayHaveDelimiterRow(lines *text.Segments, source []byte) bool {
	for i := 1; i < lines.Len(); i++ {
		line := source[lines.At(i).Start:lines.At(i).Stop]
		if bytes.IndexByte(line, '-') >= 0 && (bytes.IndexByte(line, '|') >= 0 || bytes.Contains(line, []byte(":-")) || bytes.Contains(line, []byte("-:"))) {
			return true
		}
	}
	return false
}

// barsInCode finds the bars inside code spans of the rows that have too many cells. GitHub would drop
// the last cells of such a row, and Python-Markdown takes the bars as code.
func barsInCode(node *ast.Paragraph, source []byte) (offsets []int) {
	if header := node.Lines().At(0); bytes.IndexByte(header.Value(source), '|') < 0 {
		return nil
	}
	delimiters := node.Lines().At(1)
	columns := countCells(delimiters.Value(source))
	for _, segment := range segments(node.Lines()) {
		row := source[segment.Start:segment.Stop]
		if countCells(row) <= columns || bytes.Count(row, []byte("`"))%2 != 0 {
			continue
		}
		inCode := false
		for j, c := range row {
			if inCode = inCode != (c == '`'); inCode && c == '|' && row[j-1] != '\\' {
				offsets = append(offsets, segment.Start+j)
			}
		}
	}
	return offsets
}

// blankCells estimates how many cells would be added to make the rows as long as the longest.
func blankCells(node *ast.Paragraph, source []byte) int {
	most, total := 0, 0
	for _, line := range segments(node.Lines()) {
		bars := bytes.Count(source[line.Start:line.Stop], []byte("|"))
		most, total = max(most, bars), total+bars
	}
	return most*node.Lines().Len() - total
}

// withoutCellEscapes undoes \| in code and math, where only a table gives it a meaning.
func withoutCellEscapes(literal []byte, node ast.Node) []byte {
	for node.Type() == ast.TypeInline {
		node = node.Parent()
	}
	if node.Kind() != gfm.KindTableCell {
		return literal
	}
	return bytes.ReplaceAll(literal, []byte(`\|`), []byte("|"))
}

func maskReferences(reader text.Reader) text.Reader {
	var masked []byte
	eachReference(reader.Source(), func(_ Reference, start, end int) {
		if bytes.IndexByte(reader.Source()[start:end], '\n') >= 0 {
			return // no cell holds it
		}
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
		isStyled := r.listed(tag, listOfBlock(cell))["style"]
		if alignment := cell.(*gfm.TableCell).Alignment; alignment != gfm.AlignNone && !isStyled {
			r.write(` style="text-align:`, alignment.String(), `"`)
		}
		r.write(">")
		r.children(cell)
		r.write("</", tag, ">")
		r.plain = append(r.plain, ' ')
	}
	r.write("</tr>\n")
}
