package benchmark

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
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
