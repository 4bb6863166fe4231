package dataset

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// classify decides which columns of a plain table are parameters and which are measurements, where their headings do
// not say. People and Triton's perf_report both put the parameters first.
func (t *Table) classify(some *tabular.Table) {
	var open []*Column
	t.Parameters = nil
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.Role == vocabulary.Measure || c.Role == "" {
			if heading := vocabulary.Read(c.Name); slices.ContainsFunc(t.Columns, func(other Column) bool {
				return other.Role != vocabulary.Label && other.Role != vocabulary.Setting && heading.Bounds(vocabulary.Read(other.Name))
			}) {
				c.Role, c.Better = vocabulary.Spread, 0
			}
		}
		cells := some.Column(c.Name)
		switch {
		case c.From == FromDirective || c.Role == vocabulary.Spread || c.Role == vocabulary.Ratio:
		case cells.IsEmpty() && t.cells.Column(c.Name).IsEmpty():
			c.Role = vocabulary.Label
		case i == 0 && isRowIndex(cells):
			c.Role, c.Counter = vocabulary.Setting, true
		default:
			open = append(open, c)
		}
	}
	s := sorter{Table: some}
	s.findUnnamedSettings(open)
	s.inOrder(s.settingsFirst(open))
	s.setRatiosApart()
	s.countsLast()
	for _, c := range s.parameters {
		if t.Parameters = append(t.Parameters, c.Name); c.Role != vocabulary.Label && c.Role != vocabulary.Time && c.Role != vocabulary.Setting {
			c.Role, c.Better, c.From = vocabulary.Setting, 0, FromValues
		}
	}
	for _, c := range s.measures {
		if t.Measures = append(t.Measures, c.Name); c.Role != vocabulary.Measure {
			c.Role, c.From = vocabulary.Measure, FromValues
		}
	}
	// If the table has only a ratio or an error column, that column is the measure.
	for i := 0; i < len(t.Columns) && s.measures == nil; i++ {
		if c := &t.Columns[i]; c.IsResult() {
			c.Role, t.Measures = vocabulary.Measure, append(t.Measures, c.Name)
		}
	}
}

// A sorter puts columns among the parameters or the measures.
type sorter struct {
	*tabular.Table
	parameters, measures []*Column
}

func isNumbers(c *Column) bool { return c.Role != vocabulary.Label && c.Role != vocabulary.Time }

// findUnnamedSettings finds the settings before a column that names a measure, since no vocabulary has every abbreviation.
// Their numbers repeat, or they are round and no other column tells the rows apart.
func (s *sorter) findUnnamedSettings(columns []*Column) {
	named := slices.IndexFunc(columns, func(c *Column) bool { return c.Role == vocabulary.Measure })
	for i, c := range columns[:max(named, 0)] {
		if cells := s.Column(c.Name); c.Role == "" && LooksDesigned(cells) {
			if _, labels := cells.Keys(); 2*len(labels) <= s.Len() || !s.tellApart(columns, i) {
				c.Role = vocabulary.Setting
			}
		}
		if c.Role == vocabulary.Setting && holdsVersions(s.Column(c.Name)) {
			c.Role, c.ID = vocabulary.Label, true
		}
	}
}

// tellApart reports whether the labels, times and settings identify each row, with the unknown columns before one.
func (s *sorter) tellApart(columns []*Column, before int) bool {
	keys := make([]string, s.Len())
	for i, c := range columns {
		if c.IsResult() || c.Role == "" && i >= before {
			continue
		}
		for row, text := range s.Column(c.Name).Texts() {
			keys[row] += "\n" + text
		}
	}
	slices.Sort(keys)
	return len(slices.Compact(keys)) == s.Len()
}

// holdsVersions recognises 2.9 beside 2.10. Numbers would have been written 2.9 and 2.1, or 2.90 and 2.10.
func holdsVersions(cells *tabular.Column) bool {
	_, labels := cells.Keys()
	return slices.ContainsFunc(labels, func(label string) bool { return isVersion(label) && label[0] != '0' }) &&
		slices.ContainsFunc(labels, func(label string) bool { return len(label) > 2 && label[len(label)-2] == '.' })
}

// countsLast puts whole numbers of unknown meaning after the other measures, since the first one leads the result.
func (s *sorter) countsLast() {
	var named, counts []*Column
	for _, c := range s.measures {
		if c.Role != vocabulary.Measure && WholeNumbers(s.Column(c.Name), s.Len()) != nil {
			counts = append(counts, c)
		} else {
			named = append(named, c)
		}
	}
	if len(named) > 0 && named[0].Role == vocabulary.Measure {
		s.measures = append(named, counts...)
	}
}

// settingsFirst reorders columns whose order says nothing, as when keys were sorted.
func (s *sorter) settingsFirst(columns []*Column) []*Column {
	isSetting := func(c *Column) bool { return c.Role == vocabulary.Setting }
	if len(columns) == 0 || !isNumbers(columns[0]) || isSetting(columns[0]) ||
		!LooksMeasured(s.Column(columns[0].Name), s.Len()) && (columns[0].Role != vocabulary.Measure || !slices.ContainsFunc(columns, isSetting)) {
		return columns
	}
	var front, back []*Column
	for _, c := range columns {
		if !isNumbers(c) || isSetting(c) || c.Role != vocabulary.Measure && WholeNumbers(s.Column(c.Name), s.Len()) != nil {
			front = append(front, c)
		} else {
			back = append(back, c)
		}
	}
	return append(front, back...)
}

// LooksMeasured recognises fractional numbers in no particular order. A setting with fractions usually ascends.
func LooksMeasured(column *tabular.Column, rows int) bool {
	values, err := column.Floats()
	return err == nil && !slices.IsSorted(values) && !slices.ContainsFunc(values, math.IsNaN) && WholeNumbers(column, rows) == nil
}

func (s *sorter) inOrder(columns []*Column) {
	var settings [][]float64 // of the parameters that are whole numbers
	anyVaries := false
	for i, c := range columns {
		cells := s.Column(c.Name)
		switch {
		case !isNumbers(c):
		case c.Role == vocabulary.Setting && (s.measures == nil || !anyVaries || c.Counter || c.From == FromFormat || !varies(cells, s.Len()) || isChosen(WholeNumbers(cells, s.Len()), nil, "")):
			settings = append(settings, WholeNumbers(cells, s.Len()))
		case s.measures != nil || c.Role == vocabulary.Measure && (s.parameters != nil || !s.isAxis(c, columns[i+1:])):
			s.measures = append(s.measures, c)
			continue
		default:
			values := WholeNumbers(cells, s.Len())
			if s.parameters != nil && (values == nil || (anyVaries || settings != nil) && !isChosen(values, settings, cells.Text(0))) {
				s.measures = append(s.measures, c)
				continue
			}
			if values != nil {
				settings = append(settings, values)
			}
		}
		s.parameters, anyVaries = append(s.parameters, c), anyVaries || varies(cells, s.Len())
	}
	// If all columns hold whole numbers, the last one is the measure.
	for i := len(s.parameters) - 1; i > 0 && s.measures == nil; i-- {
		if isNumbers(s.parameters[i]) {
			s.measures = []*Column{s.parameters[i]}
			s.parameters = slices.Delete(s.parameters, i, i+1)
		}
	}
}

// isAxis recognises a first column such as the elapsed time, against which the others were measured.
func (s *sorter) isAxis(first *Column, others []*Column) bool {
	values, err := s.Column(first.Name).Floats()
	if err != nil && vocabulary.IsDuration(first.Unit) {
		values, _ = quantitiesIn(s.Column(first.Name), s.Len())
	}
	return len(others) > 0 && len(values) > 1 && slices.IsSorted(values) && first.From != FromFormat &&
		(first.Unit == "" || vocabulary.QuantityOf(first.Unit) != vocabulary.QuantityOf(others[0].Unit))
}

// setRatiosApart finds a column without a unit that is the quotient of two measures before it.
func (s *sorter) setRatiosApart() {
	const most, fewestRows = 12, 2
	if len(s.measures) > most || s.Len() < fewestRows {
		return
	}
	var earlier [][]float64
	s.measures = slices.DeleteFunc(s.measures, func(c *Column) bool {
		cells := s.Column(c.Name)
		values, err := cells.Floats()
		if err != nil {
			return false
		}
		if c.Role == "" && c.Unit == "" && WholeNumbers(cells, s.Len()) == nil && isQuotient(values, earlier) {
			c.Role = vocabulary.Ratio
			return true
		}
		earlier = append(earlier, values)
		return false
	})
}

func isQuotient(values []float64, columns [][]float64) bool {
	const rounding = 0.006
	for i, above := range columns {
		for j, below := range columns {
			fits := i != j
			for row := 0; fits && row < len(values); row++ {
				fits = math.Abs(above[row]/below[row]/values[row]-1) < rounding
			}
			if fits {
				return true
			}
		}
	}
	return false
}

// WholeNumbers gives a column's numbers, or nil if one has a fraction or is missing.
func WholeNumbers(column *tabular.Column, rows int) []float64 {
	var values []float64
	for row := range rows {
		value, _ := column.Float(row)
		if value != math.Trunc(value) {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// isRowIndex recognises the unnamed count that pandas and R write first.
func isRowIndex(column *tabular.Column) bool {
	return (column.Name == "column 1" || column.Name == "Unnamed: 0") && (column.Text(0) == "0" || column.Text(0) == "1")
}

// isChosen recognises whole numbers that were chosen rather than measured: they repeat, follow
// an earlier setting as in M = N = K, or are written as Triton writes its x values.
func isChosen(values []float64, earlier [][]float64, written string) bool {
	distinct := len(slices.Compact(slices.Sorted(slices.Values(values))))
	return values != nil && 2*distinct <= len(values) || strings.HasSuffix(written, ".000000") || strings.HasSuffix(written, ",000000") ||
		slices.ContainsFunc(earlier, func(setting []float64) bool { return slices.Equal(values, setting) })
}

// LooksDesigned recognises a setting that was varied on purpose: it has few values, which repeat
// or are round. The prompt lengths in a log of requests are not such a setting.
func LooksDesigned(column *tabular.Column) bool {
	const most, small = 32, 64
	ids, labels := column.Keys()
	isOdd := func(label string) bool {
		value, err := strconv.Atoi(label)
		return err != nil || value > small && value%8 != 0 && value%10 != 0
	}
	return len(labels) <= most && (2*len(labels) <= len(ids) || !slices.ContainsFunc(labels, isOdd))
}
