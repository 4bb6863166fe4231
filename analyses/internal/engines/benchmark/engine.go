// Package benchmark is the benchmark engine: its parameters and its report.
//
// A run goes through these steps, each starting in the file of that name:
//
//  1. engine: package dataset reads every file into one table with described columns.
//  2. recipe: a recipe fills in keys. Then derive adds columns and where drops rows.
//  3. choices: keys that are still unset are chosen from the format and the data.
//  4. measures: what is drawn is split by measure. Each gets a study of its own from here on.
//  5. curves: each series is evaluated per row, and rows that share a point are aggregated.
//  6. comparison and history: candidates are matched with the baseline, or steps are searched for.
//  7. report: values, notices, tables and charts.
package benchmark

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
)

// Limits on what a directive may ask for.
const (
	maxSeries = 1_000 // distinct series, and likewise groups
	maxPoints = 5_000_000
)

// Engine is the benchmark engine.
var Engine = &engine.Engine{
	Name:     "benchmark",
	Summary:  "Draws benchmark results from a table or a tool's own output, and compares them with a baseline.",
	Reserved: true,
	Params:   params,
	Blocks: []engine.BlockInfo{
		{Name: "series", Help: "Every series against x, with the spread of repeats."},
		{Name: "comparison", Help: "Each candidate against the baseline."},
		{Name: "parts", Help: "The terms of each series that is a sum, stacked. With a recipe, shown only when named."},
		{Name: "unmatched", Help: "The points that only one side of the comparison has."},
		{Name: "changes", Help: "With history, the steps that were found."},
		dataset.ReadingBlock,
	},
	Uploads: true,
	Takes: "A CSV, JSON or Markdown table with a column of measurements, such as latency_ms or tokens_per_s; or the output of " +
		"nccl-tests, rccl-tests, Google Benchmark, pytest-benchmark, go test -bench, hyperfine or github-action-benchmark.",
	Load: func(p param.Set, files engine.Files) (engine.Dataset, error) {
		return asData(dataset.LoadTable(p, files))
	},
	Unpack: func(packed []byte) (engine.Dataset, error) { return asData(dataset.UnpackTable(packed)) },
	Run:    run,
}

type data struct{ *dataset.Table }

func asData(table *dataset.Table, err error) (engine.Dataset, error) {
	if err != nil {
		return nil, err
	}
	return data{table}, nil
}

// Pack publishes the rows that pass where, and of those the columns that the analysis read.
func (d data) Pack(p param.Set) ([]byte, []string, error) {
	a, err := newAnalysis(p, d.Table)
	if err != nil {
		return nil, nil, err
	}
	return a.frame.Pack()
}

const (
	byFormat  = "by format"
	timeSaved = "time_saved"
)

var scales = []string{"linear", "log"}

var params = param.Schema{
	engine.DataParam("The results: a path, a glob, a list, or a table of label = path. Adds the column file.", true),
	engine.LatestParam,
	dataset.FormatParam,
	tabular.DecimalParam,
	{Name: "recipe", Kind: param.Text, Choices: []string{switchback}, Level: param.AuthorOnly,
		Help: "Sets the keys for a known benchmark. Your own keys override it; where and derive are merged entry by entry."},
	dataset.DeriveParam,
	dataset.WhereParam,
	{Name: "x", Label: "X axis", Kind: param.Text, Auto: byFormat,
		Help: "The column to draw against. Numbers and dates give lines, and text gives bars."},
	{Name: "y", Label: "Measure", Kind: param.Text, Auto: byFormat,
		Help: "The column or formula to draw, for data with one measurement in a row."},
	{Name: "series", Label: "Series", Kind: param.Map, Auto: "each measured column of a table", Level: param.AuthorOnly,
		Help: "The series, as label = formula, for data with several measurements in a row."},
	{Name: "series_by", Label: "A series for each", Kind: param.Text, Auto: byFormat,
		Help: "Makes a series of each value of this column."},
	{Name: "group_by", Label: "A chart for each", Kind: param.Text, Auto: "none", Level: param.Advanced,
		Help: "Repeats the series and the comparison for each value of this column."},
	{Name: "aggregate", Label: "Statistic of repeats", Kind: param.Text, Choices: []string{"median", "mean", "min", "max", "sum"}, Auto: "median",
		Help: "How to combine rows that belong to the same point."},
	{Name: "unit", Label: "Unit", Kind: param.Text, Auto: byFormat, Level: param.Advanced,
		Help: "The unit that the values are in. Nothing is converted."},
	{Name: "better", Label: "Better is", Kind: param.Text, Choices: []string{"lower", "higher"}, Auto: "by format, unit or heading; else lower", Level: param.Advanced,
		Help: "Whether lower or higher values are better."},
	{Name: "baseline", Label: "Baseline", Kind: param.Text, Baseline: true, Auto: "none",
		Help: "The series to compare the others with."},
	{Name: "candidate", Label: "Candidates", Kind: param.TextList, Auto: "all others", Level: param.Advanced,
		Help: "The series to compare with the baseline."},
	{Name: "compare_as", Label: "Compare as", Kind: param.Text, Choices: []string{"ratio", timeSaved}, Auto: "ratio",
		Help: "Shows a comparison as a factor, where above 1 is better, or as the percentage of time saved."},
	{Name: "history", Label: "Search for steps", Kind: param.Bool, Auto: "false; true for github-action-benchmark", Level: param.Advanced,
		Help: "Treats x as time, and searches each series for steps in its level."},
	{Name: "min_change", Label: "Smallest step", Kind: param.Float, Unit: units.Fraction, Range: param.Between(0, 100), Auto: "0.05", Level: param.Advanced,
		Help: "With history, the smallest step to report, as a fraction of the level before it."},
	{Name: "repo_url", Kind: param.Text, Auto: "the site's", Level: param.AuthorOnly, FromSiteWith: "history",
		Help: "With history, the repository that commits link to, unless the data names its own."},
	{Name: "x_scale", Label: "X scale", Kind: param.Text, Choices: scales, Auto: "linear; log for nccl-tests", Level: param.Advanced,
		Help: "The scale of the x axis."},
	{Name: "y_scale", Label: "Y scale", Kind: param.Text, Choices: scales, Auto: "linear; log for a table's columns of very different size",
		Help: "The scale of the values."},
	{Name: "emphasis", Label: "Bold series", Kind: param.TextList, Auto: "sums drawn with their parts", Level: param.Advanced,
		Help: "The series to draw bold."},
	{Name: "columns", Kind: param.TextList, Level: param.AuthorOnly,
		Help: "More columns to publish with a live directive, for readers to choose from."},
}
