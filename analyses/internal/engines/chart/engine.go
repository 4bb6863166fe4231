// Package chart is the chart engine: any table as a chart or a table.
//
// A run goes through these steps, each in the file of that name:
//
//  1. engine: package dataset reads the files or the directive's own rows, and applies derive and where.
//  2. choices: the type and the columns that are unset are chosen from the data.
//  3. analysis: the columns in use become a sheet, whose rows are merged, sorted and limited.
//  4. draw: each facet and each kind of measure becomes a chart.
//  5. report: values, the sentence and tables.
package chart

import (
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// Engine is the chart engine.
var Engine = &engine.Engine{
	Name:    "chart",
	Summary: "Shows any table as a chart or a table.",
	Params:  params,
	Blocks: []engine.BlockInfo{
		{Name: "chart", Help: "The charts: one for each facet and each kind of measure."},
		{Name: "rows", Help: "The rows as a table. Under a chart it is folded. With over 5,000 rows it is shown only when named."},
		dataset.ReadingBlock,
	},
	Uploads: true,
	Takes:   "A CSV, JSON or Markdown table with any columns, or a benchmark tool's output.",
	Load:    load,
	Unpack:  unpack,
	Run:     run,
}

// The types.
const (
	line, bar, area, scatter       = "line", "bar", "area", "scatter"
	histogram, box, heatmap, table = "histogram", "box", "heatmap", "table"
)

const (
	byData = "by the data"
	count  = "count"
)

var scales = []string{"linear", "log"}

var params = param.Schema{
	dataParam(),
	{Name: "rows", Kind: param.Text, Level: param.AuthorOnly, Loads: true, Help: "The table as CSV text, in place of data."},
	engine.LatestParam,
	dataset.FormatParam,
	tabular.DecimalParam,
	dataset.DeriveParam,
	dataset.WhereParam,
	{Name: "type", Label: "Type", Kind: param.Text, Choices: []string{line, bar, area, scatter, histogram, box, heatmap, table}, Auto: byData,
		Help: "What to draw."},
	{Name: "x", Label: "X axis", Kind: param.Text, Auto: byData, Help: "The column to draw against. Dates make a time axis."},
	{Name: "y", Label: "Values", Kind: param.TextList, Auto: "the measured columns", Help: "The columns or formulas to draw."},
	{Name: "series_by", Label: "A series for each", Kind: param.Text, Auto: byData,
		Help: "Makes a series of each value of this column. In a heat map, it makes the rows."},
	{Name: "facet_by", Label: "A chart for each", Kind: param.Text, Auto: byData, Help: "Makes a chart of each value of this column."},
	{Name: "aggregate", Label: "Statistic of repeats", Kind: param.Text, Choices: []string{"median", "mean", "min", "max", "sum", count},
		Auto: "median where a point has several rows", Level: param.Advanced, Help: "Merges the rows that share a facet, a series and x."},
	{Name: "sort", Label: "Sort by", Kind: param.Text, Auto: "the order of the data", Level: param.Advanced,
		Help: `The column that orders the rows and the categories; a leading "-" puts the largest first.`},
	{Name: "limit", Label: "Keep the first", Kind: param.Int, Range: param.Between(1, tabular.MaxRows), Auto: "all", Level: param.Advanced,
		Help: "Keeps this many rows after sorting, or this many categories of x."},
	{Name: "columns", Kind: param.TextList, Auto: "all for a table, else those drawn", Level: param.AuthorOnly,
		Help: "The columns of a table. For a chart, more columns for its table, tooltips and controls."},
	{Name: "smooth", Label: "Smoothing", Kind: param.Float, Range: param.Between(0, 1e6), Auto: "none", Level: param.Advanced,
		Help: "Smooths lines. A value of 2 or more is the number of points in a moving average. A value below 1 is the weight of an exponential average."},
	{Name: "stack", Label: "Stack the series", Kind: param.Bool, Default: false, Level: param.Advanced, Help: "Stacks bars, areas or histograms."},
	{Name: "bins", Label: "Bins", Kind: param.Int, Range: param.Between(1, 1000), Auto: byData, Level: param.Advanced,
		Help: "About how many bins a histogram has. Their edges are round numbers."},
	{Name: "x_scale", Label: "X scale", Kind: param.Text, Choices: scales, Auto: "linear; log for nccl-tests", Level: param.Advanced, Help: "The scale of the x axis."},
	{Name: "y_scale", Label: "Y scale", Kind: param.Text, Choices: scales, Default: "linear", Level: param.Advanced, Help: "The scale of the y axis, or of a heat map's colours."},
	{Name: "x_label", Kind: param.Text, Auto: "the column's name", Level: param.AuthorOnly, Help: "The name of the x axis."},
	{Name: "y_label", Kind: param.Text, Auto: "the column's name", Level: param.AuthorOnly, Help: "The name of the y axis."},
	{Name: "unit", Kind: param.Text, Auto: byData, Level: param.AuthorOnly, Help: "The unit of the values, which then share one axis. Nothing is converted to it."},
	{Name: "marks", Kind: param.Map, Level: param.AuthorOnly,
		Help: "Reference lines, as label = value, label = { x = value }, or label = [from, to] for a band."},
}

func dataParam() param.Spec {
	spec := engine.DataParam("The table: a path, a glob, a list, or a table of label = path. Adds the column file.", false)
	spec.Or = "rows"
	return spec
}

type data struct{ *dataset.Table }

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	_, isDropped := files.(engine.Dropped)
	read := func() (*dataset.Table, error) { return dataset.LoadTable(p, files) }
	switch {
	case !p.Has("data") && !p.Has("rows"):
		return nil, diag.Key("data", `chart needs a table: name its file with data, or write it as CSV text in rows`)
	case !p.Has("data"):
		read = func() (*dataset.Table, error) { return dataset.ParseTable(p, "rows") }
	case p.Has("rows") && !isDropped:
		return nil, diag.Key("rows", "data and rows both give the table; keep one of them")
	}
	loaded, err := read()
	if err != nil {
		return nil, err
	}
	return data{Table: loaded}, nil
}

// Pack publishes the rows that pass where, of the columns in use, and the values.
func (d data) Pack(p param.Set) ([]byte, []string, error) {
	a, err := newAnalysis(p, d)
	if err != nil {
		return nil, nil, err
	}
	return a.frame.PackWith(a.values)
}

func unpack(packed []byte) (engine.Dataset, error) {
	table, err := dataset.UnpackTable(packed)
	return data{table}, err
}
