package figure

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	pageRows         = 20
	unpagedRows      = 30       // a table this short is shown whole
	inlineTableLimit = 16 << 10 // bytes of one table's data
)

// table writes the first page of rows as HTML, and all of them as data for the script, which
// writes other pages in the same way.
func (w *writer) table(table *report.Table, title string) {
	shown := table.Rows
	if len(shown) > unpagedRows {
		shown = shown[:pageRows]
	}
	w.open("div", "class", "sb-table", "data-rows", strconv.Itoa(len(table.Rows)),
		"data-page-rows", strconv.Itoa(len(shown)), "data-mark", table.Mark)
	w.raw(`<div class="sb-scroll">`)
	w.open("table", "aria-label", title)

	columns := describe(table)
	w.raw("<thead><tr>")
	for _, c := range columns {
		w.heading(c)
	}
	w.raw("</tr></thead><tbody>")
	for i, row := range shown {
		_, marked := slices.BinarySearch(table.Marked, i)
		w.row(columns, row, marked, table.Mark)
	}
	w.raw("</tbody></table></div>")

	switch {
	case len(table.Rows) == 0:
		w.element("p", "sb-pager", "No rows")
	case len(shown) < len(table.Rows):
		w.raw(`<p class="sb-pager">`)
		w.element("span", "", "1–"+strconv.Itoa(len(shown))+" of "+units.Count(len(table.Rows), "row"))
		w.raw("</p>")
	}
	w.data(encodeRows(table, columns), inlineTableLimit)
	w.raw("</div>")
}

func (w *writer) heading(c column) {
	label := cmp.Or(c.Label, c.Name)
	class := strings.TrimSpace(when(c.numeric, "sb-number") + when(strings.Count(label, " ") > 1, " sb-wordy"))
	w.open("th", "scope", "col", "class", class, "title", c.Help, "hidden", when(c.Hidden, "hidden"),
		"data-name", c.Name, "data-unit", c.Unit, "data-decimals", when(c.decimals != units.Auto, strconv.Itoa(c.decimals)))
	w.text(label)
	if unit := units.Label(c.Unit); unit != "" && unit != label && !c.unitInCells() {
		w.raw(" ")
		w.element("small", "", "("+unit+")")
	}
	w.raw("</th>")
}

func (w *writer) row(columns []column, row []any, marked bool, mark string) {
	w.open("tr", "class", when(marked, "sb-marked"))
	markAt := -1
	if marked {
		markAt = markColumn(columns)
	}
	for i, c := range columns {
		if c.Hidden {
			continue
		}
		cell := cellAt(row, i)
		text := c.format(cell)
		w.open("td", "class", cmp.Or(when(c.numeric, "sb-number"), when(len([]rune(text)) > proseLetters, "sb-prose")))
		if link := safeLink(cell.Link); link != "" {
			w.open("a", "href", link)
			w.text(text)
			w.raw("</a>")
		} else {
			w.text(text)
		}
		if i == markAt && mark != "" {
			w.raw(" ")
			w.element("span", "sb-mark", mark)
		}
		w.raw("</td>")
	}
	w.raw("</tr>")
}

// markColumn finds the column that shows a marked row's word: its first text column, or else its first column.
func markColumn(columns []column) int {
	if i := slices.IndexFunc(columns, func(c column) bool { return !c.Hidden && !c.numeric }); i >= 0 {
		return i
	}
	return slices.IndexFunc(columns, func(c column) bool { return !c.Hidden })
}

// safeLink drops a link that is neither within the site nor to a web page.
func safeLink(link string) string {
	if chart.WebLink(link) != "" {
		return link
	}
	first := strings.IndexAny(link, ":/?#")
	hasScheme := first >= 0 && link[first] == ':'
	isOdd := func(letter rune) bool { return letter <= ' ' || letter == '\\' }
	if hasScheme || strings.HasPrefix(link, "//") || strings.ContainsFunc(link, isOdd) {
		return ""
	}
	return link
}
