package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// In some tables each row says what its numbers measure: "impl, metric, value, unit", or "metric, before, after".

// findRowMeanings recognises such a table. No heading says what kind each is.
func (t *Table) findRowMeanings(some *tabular.Table) {
	if len(t.Measures) == 0 {
		return
	}
	kind := vocabulary.Read(t.Measures[0]).Kind()
	if slices.ContainsFunc(t.Measures, func(name string) bool { return vocabulary.Read(name).Kind() != kind }) {
		return
	}
	hasUnit := slices.ContainsFunc(t.Measures, func(name string) bool { return t.Find(name).Unit != "" })
	isVague := slices.Contains([]string{"", "score"}, vocabulary.Read(t.Measures[0]).Aspect())
	for _, c := range t.Columns {
		if c.Role != vocabulary.Label || c.Name == FileColumn {
			continue
		}
		switch name := tabular.Fold(c.Name); {
		case !hasUnit && slices.Contains([]string{"unit", "units", "metricunit", "valueunit", "yunit", kind + "unit"}, name):
			t.UnitColumn = c.Name
		case isVague && t.MetricColumn == "" && (isMetricHeading(c.Name) || !hasUnit && namesMeasures(some.Column(c.Name))):
			t.MetricColumn = c.Name
		}
	}
	t.Parameters = slices.DeleteFunc(t.Parameters, func(name string) bool { return name == t.UnitColumn })
	if t.UnitColumn != "" {
		t.setPercentilesApart()
	}
}

// setPercentilesApart makes spreads of value_20 and value_80, if they stand beside value_50.
func (t *Table) setPercentilesApart() {
	all := slices.Clone(t.Measures)
	t.Measures = slices.DeleteFunc(t.Measures, func(name string) bool {
		median := strings.TrimRight(name, "0123456789") + "50"
		isSpread := len(name) == len(median) && name != median && strings.Contains(strings.ToLower(name), "value") && slices.Contains(all, median)
		if isSpread {
			t.Find(name).Role = vocabulary.Spread
		}
		return isSpread
	})
}

func isMetricHeading(name string) bool {
	return slices.Contains([]string{"metric", "metrics", "metricname", "measure", "measurement"}, tabular.Fold(name))
}

// namesMeasures reports whether the labels of a column are measures: most of them, of more than one kind, or all of them
// beyond doubt. Kernels named memory_copy and memory_fill are neither.
func namesMeasures(cells *tabular.Column) bool {
	const most = 50
	_, labels := cells.Keys()
	kinds, measures, sure := map[string]bool{}, 0, 0
	for _, label := range labels[:min(len(labels), most)] {
		if heading := vocabulary.Read(label); heading.Role == vocabulary.Measure && !startsAsNumber(label) {
			kinds[vocabulary.QuantityOf(heading.Unit)+heading.Better.String()] = true
			if measures++; heading.Unit != "" && heading.Title != label || heading.IsQuality() && len(heading.Words) == 1 {
				sure++
			}
		}
	}
	return len(labels) <= most && (len(kinds) > 1 && 2*measures > len(labels) || sure > 0 && sure == len(labels))
}

// withRowUnits moves the units of a table such as "Metric, Before, After" from its cells to a column, if each row has its
// own: "1200 tok/s" above "40 GB".
func withRowUnits(table *tabular.Table) *tabular.Table {
	if table.Len() > MaxFormulas || table.Column("unit", "units") != nil ||
		!slices.ContainsFunc(table.Columns(), func(c *tabular.Column) bool {
			return c.Name != FileColumn && (isMetricHeading(c.Name) || namesMeasures(c))
		}) {
		return table
	}
	units, moved := make([]string, table.Len()), table
	for _, column := range table.Columns() {
		values, own := quantitiesIn(column, table.Len())
		if heading := vocabulary.Read(column.Name); own == nil || heading.Unit != "" || heading.Subject || heading.Role != "" && heading.Role != vocabulary.Measure {
			continue
		}
		for row, value := range values {
			convert, converts := vocabulary.Conversion(own[row], cmp.Or(units[row], own[row]))
			switch {
			case math.IsNaN(value):
			case !converts:
				return table
			default:
				values[row], units[row] = convert(value), cmp.Or(units[row], own[row])
			}
		}
		moved = withNumbers(moved, column.Name, column.Name, values)
	}
	if moved == table {
		return table
	}
	return moved.WithCells("unit", "unit", func(row int) string { return units[row] })
}

// quantitiesIn gives the number and the unit of each cell, or nil unless all can be read and some have a unit.
func quantitiesIn(column *tabular.Column, rows int) (values []float64, units []string) {
	for row := range rows {
		value, written, err := column.Quantity(row)
		unit, known := vocabulary.ParseUnit(written)
		if err != nil && !isPlaceholder(column.Text(row)) || written != "" && !known {
			return nil, nil
		}
		values, units = append(values, value), append(units, unit.Name)
	}
	if strings.Join(units, "") == "" {
		return nil, nil
	}
	return values, units
}

// isSaidByRows reports whether a column holds the values of a table such as "metric, value, unit".
func (f *Frame) isSaidByRows(name string) bool {
	return f.Data.UnitColumn+f.Data.MetricColumn != "" && slices.Contains(f.Data.Measures, name)
}

// rowMeanings gives what the metric and the unit of each row say, by an id for each row.
func (f *Frame) rowMeanings() (ids []int, meanings []vocabulary.Meaning) {
	f.Use(f.Data.UnitColumn, f.Data.MetricColumn)
	metrics, units := f.exactly(f.Data.MetricColumn), f.exactly(f.Data.UnitColumn)
	ids, seen := make([]int, f.Len()), map[[2]string]int{}
	for row := range ids {
		key := [2]string{metrics.Text(row), units.Text(row)}
		id, ok := seen[key]
		if !ok {
			meaning := vocabulary.Read(key[0]).Meaning
			if key[1] != "" {
				unit, _ := vocabulary.ParseUnit(key[1])
				meaning.Unit, meaning.Better = cmp.Or(unit.Name, key[1]), cmp.Or(vocabulary.Read(key[0]+" ("+key[1]+")").Better, unit.Better)
			}
			id, seen[key], meanings = len(meanings), len(meanings), append(meanings, meaning)
		}
		ids[row] = id
	}
	return ids, meanings
}

func (f *Frame) exactly(name string) *tabular.Column {
	if name == "" {
		return nil
	}
	return f.cells.Column(name)
}

// describeByRows adds to a description what all rows agree on.
func (f *Frame) describeByRows(column Column) Column {
	_, meanings := f.rowMeanings()
	shared := meanings[0]
	for _, meaning := range meanings[1:] {
		if _, converts := vocabulary.Conversion(meaning.Unit, meanings[0].Unit); !converts {
			shared.Unit = ""
		}
		if meaning.Better != shared.Better {
			shared.Better = 0
		}
		if meaning.Title != shared.Title {
			shared.Title = ""
		}
	}
	if shared.Unit != "" && f.Data.MetricColumn == "" { // a "Score" in ns/op is better when lower
		shared.Better = cmp.Or(vocabulary.Read(column.Name+" ("+shared.Unit+")").Better, shared.Better)
	}
	if column.Title = cmp.Or(shared.Title, column.Title); column.Unit != "" {
		return column
	}
	column.Unit, column.Better = shared.Unit, cmp.Or(shared.Better, column.Better)
	if shared.Unit != "" || shared.Better != 0 {
		column.From = FromRows
	}
	return column
}

func (f *Frame) convertByRows(values []float64, unit string) {
	ids, meanings := f.rowMeanings()
	converters := make([]func(float64) float64, len(meanings))
	for id, meaning := range meanings {
		converters[id], _ = vocabulary.Conversion(meaning.Unit, unit)
	}
	for row, id := range ids {
		if converters[id] != nil {
			values[row] = converters[id](values[row])
		}
	}
}

// ByMeasure splits a frame in which one column holds several measures, such as times and sizes,
// into a frame for each. With alike set, measures of one quantity and direction stay together.
// It gives nil if there are more than MaxFormulas.
func (f *Frame) ByMeasure(name string, alike bool) []*Frame {
	if name == "" || !f.isSaidByRows(f.Describe(name).Name) {
		return []*Frame{f}
	}
	ids, meanings := f.rowMeanings()
	var kinds []vocabulary.Meaning
	kindOf := make([]int, len(meanings))
	for id, meaning := range meanings {
		kind := vocabulary.Meaning{Title: meaning.Title, Unit: vocabulary.QuantityOf(meaning.Unit), Better: meaning.Better}
		if alike {
			kind.Title = ""
		}
		if kindOf[id] = slices.Index(kinds, kind); kindOf[id] < 0 {
			kindOf[id], kinds = len(kinds), append(kinds, kind)
		}
		if len(kinds) > MaxFormulas {
			return nil
		}
	}
	rows := make([][]int, len(kinds))
	for row, id := range ids {
		rows[kindOf[id]] = append(rows[kindOf[id]], row)
	}
	frames := make([]*Frame, len(kinds))
	for i := range frames {
		frames[i] = f.Keep(rows[i])
	}
	return frames
}
