package chart

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// mostRowsUnderAChart is the longest table that a chart brings with it.
const mostRowsUnderAChart = 5000

func run(p param.Set, loaded engine.Dataset) (*report.Report, error) {
	a, err := newAnalysis(p, loaded.(data))
	if err != nil {
		return nil, err
	}
	r := &report.Report{}
	r.Notices = slices.Concat(a.data.Notices, a.said.Notices)
	rows := func() []report.Block {
		if a.is(table) {
			return []report.Block{{Table: a.table(false), Caption: a.limitText()}}
		}
		return []report.Block{{Title: "Rows", Folded: true, Table: a.table(false)}}
	}
	if !a.is(table) {
		a.noteUndrawn(r)
		r.Summary = a.summary()
		r.Draw("chart", a.charts)
	}
	if a.is(table) || a.listed.rows <= mostRowsUnderAChart {
		r.Show("rows", rows)
	} else {
		r.Offer("rows", rows)
	}
	r.AddTable("rows", func() *report.Table { return a.table(true) })
	a.reading().AddTo(r)
	a.settle(r)
	statistics := a.values() // last, since it reads columns that must not count as used
	r.Values, r.Summarised = statistics.Values, statistics.Columns
	return r, nil
}

// table lists the rows. A script gets every column of the data, unless the author chose some.
func (a *analysis) table(forScripts bool) *report.Table {
	names, shown := a.listedNames(forScripts && !a.isMerged), sheet{rows: a.listed.rows}
	if !a.is(table) || names == nil || a.isMerged {
		var drawn []string
		for _, c := range a.listed.columns[:yAt+a.measures] {
			drawn = append(drawn, c.Name)
		}
		if forScripts && !a.p.Has("columns") { // in the order of the data
			names = append(names, drawn...)
		} else {
			names = append(drawn, names...)
		}
	}
	for i, name := range names {
		switch at := a.find(name); {
		case name == "" || slices.Index(names, name) < i:
		case at >= 0:
			shown.columns = append(shown.columns, a.listed.columns[at])
		default:
			if read, err := readColumn(a.frame, name, false); err == nil { // a column that nothing draws cannot fail the run
				if a.listed.source != nil {
					read.values = gather(read.values, a.listed.source)
				}
				shown.columns = append(shown.columns, read)
			}
		}
	}
	return shown.table()
}

func (a *analysis) reading() dataset.Reading {
	as := map[string]string{}
	for _, c := range a.drawn.columns {
		as[c.Name] = "listed"
	}
	for _, entry := range a.p.Map("where") {
		as[a.frame.Describe(entry.Key).Name] = "where"
	}
	for _, y := range a.y {
		for _, name := range y.Columns() {
			as[a.frame.Describe(name).Name] = "y"
		}
	}
	as[a.facetBy], as[a.seriesBy], as[a.x] = "facet", "series", "x"
	return a.frame.Reading(as)
}

// settle records what was chosen for each unset key, and offers readers the published columns.
func (a *analysis) settle(r *report.Report) {
	var drawn []string
	for _, y := range a.y {
		drawn = append(drawn, nameOf(y))
	}
	r.Settle("type", a.kind)
	r.Settle("y", param.ListOf(drawn))
	if r.Settle("x_scale", "linear"); a.isLog("x_scale") {
		r.Settle("x_scale", "log")
	}
	offered := a.frame.Offered()
	optional, isPlain := append([]string{""}, offered...), a.is(table) && a.aggregate == ""
	for at, key := range []string{"facet_by", "series_by", "x"} {
		if name := a.drawn.columns[at].Name; slices.Contains(offered, name) {
			r.Settle(key, name)
		}
		r.Hint(key, report.Hint{Choices: optional, Hidden: isPlain || key == "x" && a.is(histogram)})
	}
	numeric := slices.DeleteFunc(offered, func(name string) bool { return !a.frame.IsNumeric(name) })
	formulas := slices.DeleteFunc(drawn, func(name string) bool { return slices.Contains(numeric, name) })
	r.Hint("y", report.Hint{Choices: append(numeric, formulas...), Hidden: isPlain})
	r.Hint("smooth", report.Hint{Hidden: !a.is(line, area)})
	r.Hint("stack", report.Hint{Hidden: !a.is(line, area, bar, histogram)})
	r.Hint("bins", report.Hint{Hidden: !a.is(histogram)})
	r.Hint("x_scale", report.Hint{Hidden: a.onCategories || a.frame.IsTime(a.x)})
	r.Hint("y_scale", report.Hint{Hidden: a.is(table)})
}
