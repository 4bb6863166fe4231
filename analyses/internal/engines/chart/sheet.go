package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// rowNumber is the x of data that has nothing else to be drawn against.
const rowNumber = "row number"

// A column holds numbers or, with keys, their ids. NaN is a missing value.
type column struct {
	report.Column
	values []float64
	keys   *dataset.Keys
}

// A sheet is columns of one length.
type sheet struct {
	columns []column
	rows    int
	source  []int // for each row, its row in the frame; nil where they are the same
}

func readColumn(f *dataset.Frame, name string, asCategories bool) (c column, err error) {
	described := f.Describe(name)
	c.Column = report.Column{Name: name, Label: labelOf(described.Title, described.Unit), Unit: described.Unit}
	if f.IsTime(name) {
		c.Unit = units.Time
	} else if c.Unit == "" && !described.IsResult() && slices.ContainsFunc(vocabulary.Words(name), namesOrdinal) {
		c.Unit = units.Index
	}
	var keys dataset.Keys
	switch {
	case name == rowNumber && f.Cells(name) == nil:
		for row := range f.Len() {
			c.values = append(c.values, float64(row+1))
		}
		return c, nil
	case asCategories:
		keys, err = f.Categories(name)
	case f.IsTime(name) || f.IsNumeric(name):
		c.values, err = f.Numbers(name)
		return c, err
	default:
		keys, err = f.Keys(name)
	}
	c.keys, c.values = &keys, make([]float64, len(keys.IDs))
	for row, id := range keys.IDs {
		if c.values[row] = float64(id); id < 0 {
			c.values[row] = math.NaN()
		}
	}
	return c, err
}

// namesOrdinal recognises the names of numbers that are written without commas.
func namesOrdinal(word string) bool {
	return slices.Contains([]string{"year", "rank", "id", "seed", "port"}, word)
}

// labelOf takes the unit off a name such as latency_ms, since an axis or a heading shows it separately.
func labelOf(title, unit string) string {
	if unit == "" || strings.ContainsAny(title, " .") {
		return title
	}
	return units.Words(title, unit)
}

// cell gives a row's value as a table holds it.
func (c column) cell(row int) any {
	switch value := c.values[row]; {
	case math.IsNaN(value) || c.keys != nil && c.keys.Labels[int(value)] == dataset.NoValue:
		return nil
	case c.keys != nil:
		return c.keys.Value(int(value))
	case c.Unit == units.Time:
		return report.Cell{Value: dataset.ISOTime(value), Text: units.Format(value, units.Time)}
	default:
		return value
	}
}

// text gives a row's value as a label, with its unit.
func (c column) text(row int) string {
	if value := c.values[row]; c.keys != nil && !math.IsNaN(value) {
		return c.keys.Labels[int(value)]
	}
	return units.Format(c.values[row], c.Unit)
}

func (s sheet) allRows() []int {
	rows := make([]int, s.rows)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func gather[T any](values []T, rows []int) []T {
	gathered := make([]T, len(rows))
	for i, row := range rows {
		gathered[i] = values[row]
	}
	return gathered
}

func (s sheet) pick(rows []int) sheet {
	picked := sheet{slices.Clone(s.columns), len(rows), rows}
	if s.source != nil {
		picked.source = gather(s.source, rows)
	}
	for i, c := range s.columns {
		picked.columns[i].values = gather(c.values, rows)
	}
	return picked
}

// split divides rows by their value in a column, ascending. It reorders the list that it is given.
func (c column) split(rows []int) (parts [][]int) {
	if c.Name == "" {
		return [][]int{rows}
	}
	if c.keys != nil && len(c.keys.Labels) <= len(rows) { // a counting sort
		missing := len(c.keys.Labels)
		idOf := func(row int) int {
			if math.IsNaN(c.values[row]) {
				return missing
			}
			return int(c.values[row])
		}
		sizes := make([]int, missing+1)
		for _, row := range rows {
			sizes[idOf(row)]++
		}
		parts = make([][]int, len(sizes))
		for _, row := range rows {
			id := idOf(row)
			parts[id] = append(slices.Grow(parts[id], sizes[id]-len(parts[id])), row)
		}
		return slices.DeleteFunc(parts, func(part []int) bool { return part == nil })
	}
	ascending := func(a, b int) int { return cmp.Compare(c.values[a], c.values[b]) }
	if !slices.IsSortedFunc(rows, ascending) {
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(ascending(a, b), a-b) })
	}
	parts = make([][]int, 0, len(rows))
	for start, end := 0, 1; start < len(rows); end++ {
		if end == len(rows) || ascending(rows[start], rows[end]) != 0 {
			parts, start = append(parts, rows[start:end]), end
		}
	}
	return parts
}

// groups lists the rows that agree in the first columns.
func (s sheet) groups(columns int) [][]int {
	groups := [][]int{s.allRows()}
	for _, c := range s.columns[:columns] {
		var finer [][]int
		for _, rows := range groups {
			if parts := c.split(rows); finer == nil {
				finer = parts
			} else {
				finer = append(finer, parts...)
			}
		}
		groups = finer
	}
	return groups
}

// ascends reports whether a column only ever rises within each group of the columns before it.
// It is much quicker than finding that every group has one row.
func (s sheet) ascends(at int) bool {
	values := s.columns[at].values
	return !slices.ContainsFunc(s.groups(at), func(rows []int) bool {
		for i := 1; i < len(rows); i++ {
			if !(values[rows[i-1]] < values[rows[i]]) {
				return true
			}
		}
		return false
	})
}

// merged makes one row of each group. The columns from the first measure on are aggregated if
// they hold numbers; any other cell stays only if the whole group agrees on it.
func (s sheet) merged(groups [][]int, firstMeasure int, aggregate string) sheet {
	merged := sheet{columns: slices.Clone(s.columns), rows: len(groups)}
	for i, c := range s.columns {
		values := make([]float64, len(groups))
		for at, rows := range groups {
			if values[at] = c.values[rows[0]]; i < firstMeasure || len(rows) == 1 && aggregate != count {
				continue
			}
			present := slices.DeleteFunc(gather(c.values, rows), math.IsNaN)
			switch {
			case c.keys != nil || c.Unit == units.Time:
				if slices.ContainsFunc(present, func(value float64) bool { return value != values[at] }) {
					values[at] = math.NaN()
				}
			case aggregate == count:
				values[at], merged.columns[i].Unit = float64(len(present)), ""
			default:
				values[at] = benchmark.NewPoint(0, present, benchmark.Aggregate(aggregate)).Value
			}
		}
		merged.columns[i].values = values
	}
	return merged
}

// order lists the rows by a column. Ties keep their order, and missing values come last either way.
func (s sheet) order(by int, descending bool) []int {
	c, sign := s.columns[by], 1
	if descending {
		sign = -1
	}
	rows := s.allRows()
	slices.SortFunc(rows, func(a, b int) int {
		x, y := c.values[a], c.values[b]
		switch {
		case x == y:
			return a - b
		case math.IsNaN(x) || math.IsNaN(y):
			return cmp.Or(cmp.Compare(y, x), a-b) // NaN is the least
		case c.keys != nil && c.keys.Numbers == nil:
			return sign * prose.Compare(c.text(a), c.text(b))
		}
		return sign * cmp.Compare(x, y)
	})
	return rows
}

func (s sheet) table() *report.Table {
	t := &report.Table{Rows: make([][]any, s.rows)}
	cells := make([]any, 0, s.rows*len(s.columns))
	for row := range t.Rows {
		for _, c := range s.columns {
			cells = append(cells, c.cell(row))
		}
		t.Rows[row] = slices.Clip(cells[row*len(s.columns):])
	}
	for _, c := range s.columns {
		t.Columns = append(t.Columns, c.Column)
	}
	return t
}
