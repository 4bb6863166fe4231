package benchmark

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

func run(p param.Set, data engine.Dataset) (*report.Report, error) {
	s, err := newStudy(p, data.(*dataset))
	if err != nil {
		return nil, err
	}
	r := &report.Report{}
	r.Notices = slices.Clone(s.data.Notices)
	s.noteData(r)
	if s.versus != nil && s.hasRepeats() {
		s.versus.testNoise()
	}
	s.answer(r)
	s.settle(r)
	s.hint(r)

	r.AddTable("series", s.seriesTable)
	r.AddTable("comparison", s.comparisonTable)
	r.AddTable("unmatched", s.unmatchedTable)
	r.AddTable("parts", s.partsTable)

	// Side by side, the series lead. Where they need tabs, the one chart that sums them up does.
	comparisonLeads := len(s.shown.groups.labels) > 1 || s.shown.xs.numbers == nil
	if comparisonLeads {
		r.Show("comparison", s.comparisonCharts)
	}
	r.Show("series", s.seriesCharts)
	if !comparisonLeads {
		r.Show("comparison", s.comparisonCharts)
	}
	if p.Has("recipe") {
		r.Offer("parts", s.partsCharts)
	} else {
		r.Show("parts", s.partsCharts)
	}
	r.Show("comparison", func() []report.Block { return tableBlock("Comparison at each point", s.comparisonTable()) })
	r.Show("unmatched", func() []report.Block { return tableBlock("Points that only one side has", s.unmatchedTable()) })
	r.Show("series", func() []report.Block { return tableBlock("All values", s.seriesTable()) })
	return r, nil
}

func (s *study) noteData(r *report.Report) {
	c := s.curves
	if s.wide && s.keys.Text("y") != "" {
		r.Warn("y has no effect, because series is set.")
	}
	if s.guessed && !s.keys.Has("x") && c.xs.numbers != nil && looksMeasured(s.frame.table.Column(s.x), s.frame.table.Len()) {
		r.Info("No column stands out as the setting that was varied, so %s is used; choose another with x.", s.x)
	}
	if c.withoutX > 0 {
		r.Dropped("Left out %s with no %s.", units.Count(c.withoutX, "row"), s.x)
	}
	if c.gaps > 0 {
		r.Dropped("Left out %s of %s: missing, not finite or divided by zero. A point with none left is a gap.",
			units.Count(c.gaps, "value"), formats.Some(c.gapsIn, len(c.gapsIn)))
	}
	s.noteLabels(r)
	if s.mixed != nil {
		r.Warn("Rows merged as repeats differ in %s. Set them apart with series_by, group_by or where.", formats.Some(s.mixed, len(s.mixed)))
	}
	// pytest-benchmark and hyperfine choose the number of runs to suit each benchmark.
	if fewest, most := c.repeats(); fewest != most {
		note := r.Warn
		if s.data.Format == formats.Pytest || s.data.Format == formats.Hyperfine {
			note = r.Info
		}
		note("The number of repeats differs between points: n is %d to %d.", fewest, most)
	}
	s.noteLogAxes(r)
}

// noteLabels points out what is likelier a slip of the hand than meant.
func (s *study) noteLabels(r *report.Report) {
	c := s.curves
	if column := s.frame.table.Column(s.x); c.xs.numbers == nil && column != nil {
		if numbers, words := countCells(column, s.frame.table.Len()); numbers > words && words > 0 {
			first := slices.IndexFunc(s.frame.table.AllRows(), func(row int) bool { return !column.IsNumber(row) && !column.Missing(row) })
			r.Warn("%s is drawn as text, because %q is not a number.", s.x, shorten(column.Text(first)))
		}
	}
	seen := map[string]string{}
	for _, label := range c.series {
		if twin, ok := seen[strings.ToLower(label)]; ok && s.seriesBy != "" {
			r.Warn("%q and %q differ only in case, and are drawn as two series.", shorten(twin), shorten(label))
			break
		}
		seen[strings.ToLower(label)] = label
	}
}

func (s *study) noteLogAxes(r *report.Report) {
	offX, offY := 0, 0
	for _, one := range s.shown.curves {
		for _, point := range one.points {
			if s.shown.offAxis(point) {
				offX++
			} else if s.yLog && point.Value <= 0 {
				offY++
			}
		}
	}
	if offX > 0 {
		r.Info("The log axis leaves out %s where %s is 0 or less; the table has all.", units.Count(offX, "point"), s.x)
	}
	if offY > 0 {
		r.Warn("The log axis leaves out %s of 0 or less; the table has all.", units.Count(offY, "value"))
	}
}

func (s *study) noteComparison(r *report.Report, t tally) {
	if t.unmatched > 0 {
		var examples []string
		for point := range s.unmatchedPoints() {
			example := s.curves.series[point.lacking] + " lacks " + shorten(s.place(s.curves, point.match.group, point.Point))
			if examples = append(examples, example); len(examples) == 2 {
				break
			}
		}
		if t.unmatched > len(examples) {
			examples = append(examples, "…")
		}
		r.Warn("Not compared, as only one side has a value: %s (%s).", units.Count(t.unmatched, "point"), strings.Join(examples, "; "))
	}
	if t.undefined > 0 {
		r.Info("No ratio at %s, where it would divide by zero or a value is negative.", units.Count(t.undefined, "point"))
	}
	if t.worst.Ratio == 0 {
		r.Warn("The geometric mean leaves out ratios of 0; the worst ratio does not.")
	}
	if s.versus.untested {
		r.Info("There are too many points with repeats to test each against noise; keep fewer with where.")
	}
	if !s.directed && (formats.Meaning{Unit: s.unit}).IsRate() {
		r.Warn(`The comparison takes lower %s to be better. If it is not, set better = "higher".`, s.unit)
	}
}

// settle records what was chosen for each key that the author left unset.
func (s *study) settle(r *report.Report) {
	scale := map[bool]string{false: "linear", true: "log"}
	chosen := param.Table{
		{Key: "format", Value: s.data.Format}, {Key: "x", Value: s.x},
		{Key: "series_by", Value: s.seriesBy}, {Key: "group_by", Value: s.groupBy},
		{Key: "aggregate", Value: string(s.aggregate)}, {Key: "unit", Value: s.unit}, {Key: "better", Value: string(s.better)},
		{Key: "compare_as", Value: cmp.Or(s.keys.Text("compare_as"), "ratio")},
		{Key: "x_scale", Value: scale[s.xLog]}, {Key: "y_scale", Value: scale[s.yLog]},
	}
	for _, entry := range chosen {
		if entry.Value != "" {
			r.Settle(entry.Key, entry.Value)
		}
	}
	if s.wide {
		var series param.Table
		for _, m := range s.measures {
			series = append(series, param.Entry{Key: m.label, Value: m.formula.Text})
		}
		r.Settle("series", series)
	} else {
		r.Settle("y", s.measures[0].formula.Text)
	}
	if s.keys.Has("recipe") {
		r.Settle("derive", s.keys.Raw("derive"))
		r.Settle("where", s.keys.Raw("where"))
	}
	if s.versus != nil {
		r.Settle("baseline", s.curves.series[s.versus.baseline])
		var candidates []any
		for _, series := range s.versus.candidates {
			candidates = append(candidates, s.curves.series[series])
		}
		r.Settle("candidate", candidates)
	}
}

// hint offers readers the columns that are published, and the series.
func (s *study) hint(r *report.Report) {
	var columns, numeric []string
	for _, name := range slices.Concat(s.frame.usedColumns(), s.frame.derivedNames()) {
		if slices.Contains(columns, name) || strings.HasPrefix(name, formats.StandIn("")) && !formats.IsTable(s.data.Format) {
			continue
		}
		if columns = append(columns, name); s.frame.isNumeric(name) && name != s.x {
			numeric = append(numeric, name)
		}
	}
	if y := s.measures[0].formula.Text; !slices.Contains(numeric, y) {
		numeric = append(numeric, y)
	}
	optional := func(choices []string) []string { return append([]string{""}, choices...) }
	r.Hint("x", report.Hint{Choices: columns})
	r.Hint("y", report.Hint{Choices: numeric, Hidden: s.wide})
	r.Hint("series_by", report.Hint{Choices: optional(columns)})
	r.Hint("group_by", report.Hint{Choices: optional(columns)})
	r.Hint("baseline", report.Hint{Choices: optional(s.curves.series), Hidden: len(s.curves.series) < 2})
	r.Hint("candidate", report.Hint{Choices: s.curves.series, Hidden: s.versus == nil})
	r.Hint("compare_as", report.Hint{Hidden: s.versus == nil})
	r.Hint("emphasis", report.Hint{Choices: s.shown.series, Hidden: s.shown.xs.numbers == nil})
	r.Hint("x_scale", report.Hint{Hidden: s.shown.xs.numbers == nil})
}
