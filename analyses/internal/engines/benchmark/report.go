package benchmark

import (
	"cmp"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

func run(p param.Set, loaded engine.Dataset) (*report.Report, error) {
	a, err := newAnalysis(p, loaded.(data).Table)
	if err != nil {
		return nil, err
	}
	const workPerRow = 0.5
	r := &report.Report{Work: workPerRow * float64(loaded.(data).Len()*len(a.studies))}
	for _, s := range a.studies {
		if s.noteData(r); s.versus != nil && s.hasRepeats() {
			s.versus.testNoise()
		}
	}
	a.answer(r)
	r.Notices = append(slices.Clone(a.frame.Data.Notices), dataset.FewNotices(r.Notices)...)
	a.settle(r)
	a.hint(r)

	table := func(name string, build func(*study) *report.Table) func(title string) func() []report.Block {
		r.AddTable(name, func() *report.Table { return stacked(a.studies, build) })
		return func(title string) func() []report.Block {
			return func() []report.Block { return tableBlock(title, stacked(a.studies, build)) }
		}
	}
	series, comparison, unmatched := table("series", (*study).seriesTable), table("comparison", (*study).comparisonTable), table("unmatched", (*study).unmatchedTable)
	table("parts", (*study).partsTable)
	if a.studies[0].history {
		r.AddTable("changes", a.changesTable)
		r.Show("series", a.historyCharts)
		r.Show("changes", a.changesBlocks)
	}
	for _, s := range a.studies[:min(len(a.studies), mostCharts)] {
		s.showCharts(r)
	}
	r.Show("comparison", comparison("Comparison at each point"))
	r.Show("unmatched", unmatched("Points that only one side has"))
	r.Show("series", series("All values"))
	a.reading().AddTo(r)
	return r, nil
}

// showCharts adds the charts of one measure, under a tab of its own if there are several.
func (s *study) showCharts(r *report.Report) {
	inTab := func(build func() []report.Block) func() []report.Block {
		return func() []report.Block {
			blocks := build()
			for i := 0; i < len(blocks) && s.siblings > 1; i++ {
				blocks[i].Tabs = append([]string{shorten(s.measureName)}, blocks[i].Tabs...)
			}
			return blocks
		}
	}
	// Side by side, the series chart comes first. If the series need tabs, the single comparison chart comes first.
	comparisonLeads := len(s.shown.groups.Labels) > 1 || s.shown.xs.Numbers == nil
	if comparisonLeads {
		r.Show("comparison", inTab(s.comparisonCharts))
	}
	if !s.history {
		r.Show("series", inTab(s.seriesCharts))
	}
	if !comparisonLeads {
		r.Show("comparison", inTab(s.comparisonCharts))
	}
	if s.keys.Has("recipe") {
		r.Offer("parts", inTab(s.partsCharts))
	} else {
		r.Show("parts", inTab(s.partsCharts))
	}
}

// reading says how each column was used, and describes each measure after the directive's keys were applied.
func (a *analysis) reading() dataset.Reading {
	first, as, studyOf := a.studies[0], map[string]string{}, map[string]*study{}
	for _, entry := range first.keys.Map("where") {
		as[a.frame.Describe(entry.Key).Name] = "where"
	}
	for _, s := range slices.Backward(a.studies) {
		for _, m := range s.measures {
			for _, name := range m.Columns() {
				as[a.frame.Describe(name).Name] = "part of y"
			}
			if m.Name() != "" {
				name := a.frame.Describe(m.Name()).Name
				as[name], studyOf[name] = "y", s
			}
		}
	}
	for _, name := range append([]string{first.groupBy}, first.alsoBy...) {
		as[name] = "group"
	}
	as[first.seriesBy], as[first.x] = "series", "x"
	reading := a.frame.Reading(as)
	for i, use := range reading.Used {
		if s := studyOf[use.Name]; s != nil && (s.frame == a.frame || len(a.studies) == 1) {
			reading.Used[i] = s.described(use)
		}
	}
	return reading
}

func (s *study) described(use dataset.Use) dataset.Use {
	better := map[model.Better]vocabulary.Direction{model.Lower: vocabulary.Lower, model.Higher: vocabulary.Higher}[s.better]
	if s.directed && use.Better != better && (s.keys.Has("better") || s.keys.Has("unit")) || use.Role != vocabulary.Measure {
		use.From = dataset.FromDirective
	}
	use.Role, use.Unit = vocabulary.Measure, cmp.Or(use.Unit, s.unit)
	if s.directed || s.versus != nil || s.history {
		use.Better, use.Assumed = better, !s.directed
	}
	return use
}

// settle records what was chosen for each key that the author left unset.
func (a *analysis) settle(r *report.Report) {
	s := a.studies[0]
	scale := map[bool]string{false: "linear", true: "log"}
	chosen := param.Table{
		{Key: "format", Value: s.frame.Data.Format}, {Key: "x", Value: s.x},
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
	var series param.Table
	for _, each := range a.studies {
		for _, m := range each.measures {
			series = series.With(param.Entry{Key: m.Label, Value: m.Text})
		}
	}
	if len(series) > 1 || s.keys.Has("series") {
		r.Settle("series", series)
	} else {
		r.Settle("y", s.measures[0].Text)
	}
	if s.history {
		r.Settle("history", true)
		r.Settle("min_change", minChange(s.keys))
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

// hint offers readers the columns that they may choose from, and the series.
func (a *analysis) hint(r *report.Report) {
	s := a.studies[0]
	var columns, numeric []string
	for _, name := range a.frame.Offered() {
		if strings.HasPrefix(name, formats.StandIn("")) && !a.frame.Data.Kind().IsTable() {
			continue
		}
		if columns = append(columns, name); a.frame.IsNumeric(name) && name != s.x {
			numeric = append(numeric, name)
		}
	}
	if y := s.measures[0].Text; !slices.Contains(numeric, y) {
		numeric = append(numeric, y)
	}
	optional := func(choices []string) []string { return append([]string{""}, choices...) }
	r.Hint("x", report.Hint{Choices: columns})
	r.Hint("y", report.Hint{Choices: numeric, Hidden: s.keys.Has("series")})
	r.Hint("series_by", report.Hint{Choices: optional(columns)})
	r.Hint("group_by", report.Hint{Choices: optional(columns)})
	r.Hint("baseline", report.Hint{Choices: optional(s.curves.series), Hidden: len(s.curves.series) < 2})
	r.Hint("candidate", report.Hint{Choices: s.curves.series, Hidden: s.versus == nil})
	r.Hint("compare_as", report.Hint{Hidden: s.versus == nil})
	r.Hint("emphasis", report.Hint{Choices: s.shown.series, Hidden: s.shown.xs.Numbers == nil})
	r.Hint("x_scale", report.Hint{Hidden: s.shown.xs.Numbers == nil || s.shown.xs.IsTime})
	r.Hint("min_change", report.Hint{Hidden: !s.history})
}
