package directive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	gapsInCaption = 3
	logAxisSpan   = 8 // values that span this factor, as doublings soon do, get a log axis
	labelledTicks = 12
)

func (s *sweep) table() *report.Table {
	table := &report.Table{}
	for _, axis := range s.axes {
		table.Columns = append(table.Columns, report.Column{Name: axis.spec.Name, Label: axis.words(), Unit: axis.spec.Unit})
	}
	for _, value := range s.drawn {
		name := value.Name
		if slices.ContainsFunc(s.axes, func(axis sweepAxis) bool { return axis.spec.Name == name }) {
			name = "values." + name
		}
		table.Columns = append(table.Columns, report.Column{Name: name, Label: units.Words(value.Name, value.Unit), Unit: value.Unit})
	}
	table.Columns = append(table.Columns, report.Column{Name: "reason", Label: "Why there is a gap"})
	for _, point := range s.points {
		var row []any
		for i, axis := range s.axes {
			row = append(row, axis.cell(point.at[i]))
		}
		for _, wanted := range s.drawn {
			value, _ := point.answer.Value(wanted.Name)
			row = append(row, value.Value)
		}
		var reason any
		if gap := point.gap(s.drawn); gap != "" {
			reason = gap
		}
		table.Add(append(row, reason)...)
	}
	return table
}

func (s *sweep) blocks() (blocks []report.Block) {
	numbers := slices.DeleteFunc(slices.Clone(s.drawn), func(value report.Value) bool { return !isNumber(value) })
	if len(s.axes) == 1 {
		for _, group := range byUnit(numbers) {
			blocks = append(blocks, s.lines(group))
		}
	} else {
		for _, value := range numbers {
			blocks = append(blocks, s.heatmap(value))
		}
	}
	for i := range len(blocks) &^ 1 {
		blocks[i].Half = true
	}
	table := s.table()
	if s.gaps(s.drawn) == "" {
		table.Columns = table.Columns[:len(table.Columns)-1]
		for i, row := range table.Rows {
			table.Rows[i] = row[:len(row)-1]
		}
	}
	return append(blocks, report.Block{Title: "Every point of the sweep", Table: table, Folded: len(blocks) > 0})
}

func byUnit(values []report.Value) (groups [][]report.Value) {
	for _, value := range values {
		if i := slices.IndexFunc(groups, func(group []report.Value) bool { return group[0].Unit == value.Unit }); i >= 0 {
			groups[i] = append(groups[i], value)
		} else {
			groups = append(groups, []report.Value{value})
		}
	}
	return groups
}

func (s *sweep) lines(values []report.Value) report.Block {
	axis, mark := s.axes[0], chart.Line
	x, positions := axis.numeric()
	if positions == nil {
		x, mark = axis.categories(), chart.Bar
		for i := range axis.values {
			positions = append(positions, float64(i))
		}
	}
	points := slices.SortedStableFunc(slices.Values(s.points), func(a, b sweepPoint) int {
		return cmp.Compare(positions[a.at[0]], positions[b.at[0]])
	})
	measure := sharedName(values)
	title := measure + " against " + axis.words()
	xy := chart.XY{Alt: title, X: x, Y: chart.Axis{Name: measure, Unit: values[0].Unit}}
	for _, value := range values {
		series := chart.Series{Name: strings.TrimSuffix(units.Words(value.Name, value.Unit), " "+measure), Mark: mark}
		for _, point := range points {
			series.X, series.Y = append(series.X, positions[point.at[0]]), append(series.Y, point.number(value.Name))
		}
		xy.Series = append(xy.Series, series)
	}
	// From 0, so that a change of one percent does not fill the chart.
	if !slices.ContainsFunc(xy.Series, func(series chart.Series) bool {
		return slices.ContainsFunc(series.Y, func(y float64) bool { return y < 0 })
	}) {
		xy.Y.Min = new(0.0)
	}
	return report.Block{Title: title, Chart: xy.Build(), Caption: s.gaps(values)}
}

// sharedName names values on one axis: "total time" for 1f1b.total_time and zb1p.total_time.
func sharedName(values []report.Value) string {
	var names []string
	for _, value := range values {
		name := value.Name
		if len(values) > 1 {
			name = name[strings.LastIndexByte(name, '.')+1:]
		}
		if name = units.Words(name, value.Unit); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 2 {
		return names[0] + " and others"
	}
	return strings.Join(names, " and ")
}

func (s *sweep) heatmap(value report.Value) report.Block {
	measure := units.Words(value.Name, value.Unit)
	title := fmt.Sprintf("%s by %s and %s", measure, s.axes[0].words(), s.axes[1].words())
	grid := chart.Heatmap{Alt: title, X: s.axes[0].categories(), Y: s.axes[1].categories(), Value: chart.Axis{Name: measure, Unit: value.Unit}}
	only := []report.Value{value}
	for _, point := range s.points {
		grid.Cells = append(grid.Cells, chart.HeatCell{X: point.at[0], Y: point.at[1], Value: point.number(value.Name), Note: point.gap(only)})
	}
	return report.Block{Title: title, Chart: grid.Build(), Caption: s.gaps(only)}
}

func (s *sweep) gaps(values []report.Value) string {
	var gaps []string
	for _, point := range s.points {
		if reason := point.gap(values); reason != "" {
			var at []string
			for i, axis := range s.axes {
				at = append(at, axis.spec.Name+" = "+axis.label(point.at[i]))
			}
			gaps = append(gaps, "Gap at "+strings.Join(at, ", ")+": "+strings.TrimSuffix(reason, ".")+".")
		}
	}
	if more := len(gaps) - gapsInCaption; more > 0 {
		gaps = append(gaps[:gapsInCaption], fmt.Sprintf("The table explains %d more.", more))
	}
	return strings.Join(gaps, " ")
}

func (a sweepAxis) words() string { return units.Words(a.spec.Name, a.spec.Unit) }

// numeric gives a number line and each value's place on it, or no places if some are not numbers.
func (a sweepAxis) numeric() (chart.Axis, []float64) {
	var positions []float64
	for _, value := range a.values {
		number, ok := units.Number(report.Finite(value))
		if !ok {
			return chart.Axis{}, nil
		}
		positions = append(positions, number)
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(positions)))
	last := len(sorted) - 1
	axis := chart.Axis{Name: a.words(), Unit: a.spec.Unit, Integer: a.spec.Kind == param.Int}
	axis.Log = last > 1 && sorted[0] > 0 && sorted[last] >= logAxisSpan*sorted[0] && sorted[last]-sorted[last-1] > 2*(sorted[1]-sorted[0])
	if len(sorted) <= labelledTicks {
		axis.Ticks = sorted
	}
	return axis, positions
}

func (a sweepAxis) categories() chart.Axis {
	axis := chart.Axis{Name: a.words(), Unit: a.spec.Unit}
	for i := range a.values {
		axis.Categories = append(axis.Categories, a.label(i))
	}
	return axis
}

func (a sweepAxis) cell(i int) any {
	switch value := a.values[i].(type) {
	case []any:
		return units.Any(value, "", units.Auto)
	case param.Table:
		return param.Format(value)
	}
	return a.values[i]
}

func (a sweepAxis) label(i int) string {
	label, _ := param.Scalar(a.cell(i))
	return label
}
