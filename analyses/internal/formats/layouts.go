package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// A table that was laid out for the eye leaves things unsaid. These functions say them in every row and heading.

// mostRowsByHand bounds the tables that are searched for such layouts.
const mostRowsByHand = 5000

// withOneHeader joins the two rows of headings that pandas writes after groupby and agg:
// "latency" above "mean" becomes "latency mean". A third row may name the index.
func withOneHeader(table *tabular.Table) (joined *tabular.Table, ok bool) {
	if table.Twins == nil || table.Len() < 2 || table.Column(table.Twins[0]+" (2)") == nil {
		return table, false
	}
	columns, last := table.Columns(), table.Len()-1
	index := slices.IndexFunc(columns, func(c *tabular.Column) bool { return c.IsNumber(last) && !c.Missing(0) && !c.IsNumber(0) })
	if index < 0 || slices.ContainsFunc(columns, func(c *tabular.Column) bool { return c.IsNumber(0) }) {
		return table, false
	}
	headings := 1
	if !slices.ContainsFunc(columns[index:], func(c *tabular.Column) bool { return !c.Missing(1) }) {
		headings = 2
	}
	joined = table.Select(table.AllRows()[headings:])
	for i, column := range columns {
		name := column.Name
		if at := strings.LastIndex(name, " ("); at > 0 && slices.Contains(table.Twins, name[:at]) {
			name = name[:at]
		}
		if name = strings.TrimSpace(name + " " + column.Text(0)); i < index {
			name = cmp.Or(column.Text(headings-1), column.Name)
		}
		if name != column.Name && slices.Contains(joined.Names(), name) {
			return table, false
		}
		joined = joined.Renamed(column.Name, name)
	}
	return joined, true
}

// withMergedCellsFilled repeats the first cells of a row in the rows below that leave them empty, as merged cells of a
// spreadsheet do. It requires several such groups, and a later column whose values come again.
func withMergedCellsFilled(table *tabular.Table) (filled *tabular.Table, names []string) {
	columns, rows := table.Columns(), table.AllRows()
	blank := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !columns[0].IsBlank(row) })
	if len(blank) == 0 || blank[0] == 0 || 3*len(blank) < len(rows) || vocabulary.Read(columns[0].Name).Role == vocabulary.Measure {
		return table, nil
	}
	if blank[len(blank)-1]-blank[0] < len(blank) { // one gap may be a missing value
		return table, nil
	}
	merged := slices.IndexFunc(columns, func(c *tabular.Column) bool {
		return c.IsBlank(0) || slices.ContainsFunc(blank, func(row int) bool { return !c.IsBlank(row) })
	})
	if merged < 0 || !slices.ContainsFunc(columns[merged:], func(c *tabular.Column) bool {
		ids, labels := c.Keys()
		return !slices.Contains(ids, -1) && len(labels) > 1 && len(labels) < len(rows) && vocabulary.Read(c.Name).Role != vocabulary.Measure
	}) {
		return table, nil
	}
	from := slices.Clone(rows)
	for _, row := range blank {
		from[row] = from[row-1]
	}
	for _, column := range columns[:merged] {
		table, names = table.WithCellsOf(column.Name, from), append(names, column.Name)
	}
	return table, names
}

// withARowPerSample unfolds a list of numbers in JSON, as in {"impl": "a", "times_ms": [4, 5]}, if that is the only measure.
func (r *reading) withARowPerSample(table *tabular.Table) (*tabular.Table, error) {
	measures := slices.DeleteFunc(slices.Clone(table.Columns()), func(c *tabular.Column) bool { return vocabulary.Read(c.Name).Role != vocabulary.Measure })
	if len(measures) != 1 || slices.ContainsFunc(table.AllRows(), func(row int) bool {
		return !strings.HasPrefix(measures[0].Text(row), "[") || numberList(measures[0].Text(row)) == nil
	}) {
		return table, nil
	}
	for row := range table.Len() {
		_, line := table.Place(row)
		for _, sample := range numberList(measures[0].Text(row)) {
			r.Row(line)
			for _, column := range table.Columns() {
				if column == measures[0] {
					r.Float(column.Name, sample)
				} else if text := column.Text(row); !strings.HasPrefix(text, "[") { // another list would be copied for each sample
					r.Text(column.Name, text)
				}
			}
		}
	}
	return r.Table()
}
