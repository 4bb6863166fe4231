package printout

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	rowsAtAGlance = 20
	widestCell    = 60
)

// readingBlock is the block that says how the data was read. Only its one-line title is printed.
const readingBlock = "reading"

// Text writes what a page would show, without the charts, and with only the start of long tables.
func Text(w io.Writer, view *report.View, tables []string) error {
	var out strings.Builder
	if view.Summary != "" {
		out.WriteString(view.Summary + "\n\n")
	}
	values := &report.Table{Columns: []report.Column{{Name: "value"}, {}}}
	for _, value := range view.Values {
		values.Add(value.Name, units.Any(value.Value, value.Unit, units.Auto))
	}
	writeLines(&out, tableLines(values, len(values.Rows))[1:])
	for _, block := range view.Blocks {
		if block.Name == readingBlock && block.Folded {
			fmt.Fprintf(&out, "\n%s\n", block.Title)
			continue
		}
		if block.Table == nil && block.Text == "" && block.Code == "" {
			continue
		}
		fmt.Fprintf(&out, "\n%s\n", strings.Join(append(slices.Clone(block.Tabs), cmp.Or(block.Title, block.Name)), " / "))
		if block.Table != nil {
			writeLines(&out, tableLines(block.Table, rowsAtAGlance))
			if more := len(block.Table.Rows) - rowsAtAGlance; more > 0 {
				fmt.Fprintf(&out, "  … and %s\n", units.Count(more, "more row"))
			}
		}
		if prose := strings.TrimSpace(block.Text + "\n" + block.Code); prose != "" {
			writeLines(&out, strings.Split(prose, "\n"))
		}
	}
	if len(view.Notices) > 0 {
		out.WriteString("\n")
	}
	for _, notice := range view.Notices {
		fmt.Fprintf(&out, "%s: %s\n", notice.Level, notice.Text)
	}
	if len(tables) > 0 {
		fmt.Fprintf(&out, "\nWhole tables: --table %s\n", strings.Join(tables, "|"))
	}
	_, err := io.WriteString(w, Printable(out.String()))
	return err
}

// Table writes one whole table as text.
func Table(w io.Writer, table *report.Table) error {
	_, err := io.WriteString(w, Printable(strings.Join(tableLines(table, len(table.Rows)), "\n")+"\n"))
	return err
}

// Printable keeps control characters in data from reaching the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func writeLines(out *strings.Builder, lines []string) {
	for _, line := range lines {
		out.WriteString("  " + line + "\n")
	}
}

// tableLines lays out the header and the first rows, with numbers aligned to the right.
func tableLines(table *report.Table, limit int) []string {
	rows := table.Rows[:min(limit, len(table.Rows))]
	lines := make([]string, len(rows)+1)
	for c, column := range table.Columns {
		if column.Hidden && limit < len(table.Rows) {
			continue
		}
		cells, numeric, width := []string{column.Name}, false, 0
		for _, row := range rows {
			_, isNumber := units.Number(report.Plain(row[c]))
			cells, numeric = append(cells, cellText(row[c], column.Unit)), numeric || isNumber
		}
		for _, cell := range cells {
			width = max(width, utf8.RuneCountInString(cell))
		}
		if !numeric {
			width = -width
		}
		for i, cell := range cells {
			lines[i] += fmt.Sprintf("%*s  ", width, cell)
		}
	}
	for _, marked := range table.Marked {
		if marked < len(rows) {
			lines[marked+1] += "← " + table.Mark
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}

func cellText(cell any, unit string) string {
	text := units.Any(report.Plain(cell), unit, units.Auto)
	if rich, ok := cell.(report.Cell); ok && rich.Text != "" {
		text = rich.Text
	}
	if _, isText := report.Plain(cell).(string); !isText && len(text) > widestCell {
		text = strings.ToValidUTF8(text[:widestCell], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}
