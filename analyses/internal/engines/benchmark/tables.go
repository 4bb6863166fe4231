package benchmark

import (
	"cmp"
	"iter"
	"math"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// tableBlock puts a table of the results on the page, without the columns that carry no information.
func tableBlock(title string, table *report.Table) []report.Block {
	if len(table.Rows) == 0 {
		return nil
	}
	for i := len(table.Columns) - 1; i >= 0; i-- {
		name := table.Columns[i].Name
		telling := slices.ContainsFunc(table.Rows, func(row []any) bool {
			return report.Plain(row[i]) != nil && (name != "n" || row[i] != 1)
		})
		if !telling {
			table.Columns = slices.Delete(table.Columns, i, i+1)
			for j, row := range table.Rows {
				table.Rows[j] = slices.Delete(row, i, i+1)
			}
		}
	}
	return []report.Block{{Title: title, Table: table, Folded: true}}
}

// stacked puts the tables of several measures one below another, with a column that names each.
// Values in different units keep their unit in each cell.
func stacked(studies []*study, build func(*study) *report.Table) *report.Table {
	all := &report.Table{}
	for _, s := range studies {
		table := build(s)
		if all.Columns == nil {
			all.Columns = append(table.Columns, report.Column{Name: "measure", Label: "Measure"})
		}
		for _, row := range table.Rows {
			var measure any
			if s.measureName != "" {
				measure = s.measureName
			}
			all.Rows = append(all.Rows, append(row, measure))
		}
	}
	return all
}

func (c *curveSet) groupColumn() report.Column {
	return report.Column{Name: "group", Label: cmp.Or(c.groupBy, "Group"), Unit: units.Index}
}

func (s *study) xColumn() report.Column {
	return report.Column{Name: "x", Label: s.xAxis().Name, Unit: s.xAxis().Unit}
}

// valueColumn and valueCell show each time in the unit that suits it, and hold it unconverted.
func (s *study) valueColumn(name, label string) report.Column {
	if s.siblings > 1 && name == "value" {
		label = "Value"
	}
	if s.convertsUnits() || s.siblings > 1 {
		return report.Column{Name: name, Label: label}
	}
	return report.Column{Name: name, Label: label, Unit: s.unit}
}

func (s *study) valueCell(value float64) any {
	if (s.convertsUnits() || s.siblings > 1) && !math.IsNaN(value) {
		return report.Cell{Value: value, Text: s.formatValue(value)}
	}
	return value
}

func (s *study) seriesTable() *report.Table {
	c := s.shown
	table := &report.Table{Columns: []report.Column{
		c.groupColumn(), {Name: "series", Label: "Series"}, s.xColumn(), s.valueColumn("value", s.title),
		{Name: "n", Label: "n", Help: "How many rows the value is the " + string(s.aggregate) + " of."},
		s.valueColumn("min", "Min"), s.valueColumn("max", "Max"),
	}}
	_, most := c.repeats()
	for _, one := range c.curves {
		for _, point := range one.points {
			low, high := point.Range()
			if most < 2 {
				low, high = math.NaN(), math.NaN()
			}
			table.Add(c.groupValue(one.group), c.series[one.series], c.xs.Value(int(point.X)),
				s.valueCell(point.Value), len(point.Samples), s.valueCell(low), s.valueCell(high))
		}
	}
	return table
}

func (s *study) comparisonTable() *report.Table {
	c := s.curves
	table := &report.Table{Columns: []report.Column{
		c.groupColumn(), {Name: "candidate", Label: "Candidate"}, s.xColumn(),
		{Name: "ratio", Label: "Ratio", Unit: units.Ratio, Help: "Above 1, the candidate is better."},
		{Name: "time_saved_pct", Label: "Time saved", Unit: units.Percent, Help: "(1 − 1/ratio) × 100"},
		s.valueColumn("baseline_value", "Baseline's value"), s.valueColumn("candidate_value", "Candidate's value"),
		{Name: "p_value", Label: "p", Help: "The p-value of the Mann-Whitney U test on the repeats."},
		{Name: "within_noise", Label: "Within noise", Help: "Empty where there are too few repeats to tell."},
	}}
	if s.versus == nil {
		return table
	}
	for _, m := range s.versus.matches {
		for i, pair := range m.Pairs {
			var withinNoise any
			if m.test(i).verdict != model.TooFewRepeats {
				withinNoise = m.test(i).verdict == model.WithinNoise
			}
			table.Add(c.groupValue(m.group), c.series[m.candidate], c.xs.Value(int(pair.Baseline.X)), pair.Ratio, model.TimeSaved(pair.Ratio),
				s.valueCell(pair.Baseline.Value), s.valueCell(pair.Candidate.Value), m.test(i).p, withinNoise)
		}
	}
	return table
}

type unmatchedPoint struct {
	match   *match
	lacking int // the series without it
	model.Point
}

func (s *study) unmatchedPoints() iter.Seq[unmatchedPoint] {
	return func(yield func(unmatchedPoint) bool) {
		for i := 0; s.versus != nil && i < len(s.versus.matches); i++ {
			m := &s.versus.matches[i]
			for j, point := range slices.Concat(m.OnlyBaseline, m.OnlyCandidate) {
				lacking := m.candidate
				if j >= len(m.OnlyBaseline) {
					lacking = s.versus.baseline
				}
				if !yield(unmatchedPoint{m, lacking, point}) {
					return
				}
			}
		}
	}
}

func (s *study) unmatchedTable() *report.Table {
	c := s.curves
	table := &report.Table{Columns: []report.Column{
		c.groupColumn(), {Name: "candidate", Label: "Candidate"}, s.xColumn(), {Name: "missing_from", Label: "Missing from"},
	}}
	for point := range s.unmatchedPoints() {
		table.Add(c.groupValue(point.match.group), c.series[point.match.candidate], c.xs.Value(int(point.X)), c.series[point.lacking])
	}
	return table
}
