// Package benchmark is the benchmark engine: its parameters and its report.
//
// A run goes through these steps, each starting in the file of that name:
//
//  1. dataset: package formats reads every file into one flat table.
//  2. recipe: a recipe fills in keys.
//  3. frame: derive adds columns and where drops rows.
//  4. plan: keys that are still unset are chosen from the format and the data.
//  5. curves: each series is evaluated per row, and rows that share a point are aggregated.
//  6. comparison: candidates are matched with the baseline.
//  7. report: values, notices, tables and charts.
package benchmark

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// Limits on what a directive may ask for.
const (
	maxSeries   = 1_000 // distinct series, and likewise groups
	maxFormulas = 200   // entries of series, and likewise of derive
	maxPoints   = 5_000_000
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
		{Name: "parts", Help: "The terms of each series that is a sum, stacked. Under a recipe, only when asked for."},
		{Name: "unmatched", Help: "The points that only one side of the comparison has."},
	},
	Uploads: true,
	Load:    load,
	Unpack:  unpack,
	Run:     run,
}

const (
	byFormat  = "by format"
	timeSaved = "time_saved"
)

var scales = []string{"linear", "log"}

var params = param.Schema{
	engine.DataParam("The results: a path, a glob, a list, or a table of label = path. Adds the column file.", true),
	engine.LatestParam,
	{Name: "format", Kind: param.Text, Choices: formats.Names, Auto: "by content", Level: param.AuthorOnly, Loads: true,
		Help: "What wrote the data."},
	tabular.DecimalParam,
	{Name: "recipe", Kind: param.Text, Choices: []string{switchback}, Level: param.AuthorOnly,
		Help: "Fills in the keys for a known benchmark. Keys written beside it win."},
	{Name: "derive", Kind: param.Map, Level: param.AuthorOnly,
		Help: "New columns, as name = formula. Each may use those before it."},
	{Name: "where", Kind: param.Map, NamesColumns: true, Level: param.AuthorOnly,
		Help: "Keeps the rows where every column = value, list of values or { min, max } holds."},
	{Name: "x", Kind: param.Text, Auto: byFormat,
		Help: "The column to draw against. Numbers give lines and text gives bars."},
	{Name: "y", Kind: param.Text, Auto: byFormat,
		Help: "The column or formula to draw, for data with one measurement in a row."},
	{Name: "series", Kind: param.Map, Auto: "each measured column of a table", Level: param.AuthorOnly,
		Help: "The series, as label = formula, for data with several measurements in a row."},
	{Name: "series_by", Kind: param.Text, Auto: byFormat,
		Help: "Makes a series of each value of this column."},
	{Name: "group_by", Kind: param.Text, Auto: "none", Level: param.Advanced,
		Help: "Repeats the series and the comparison for each value of this column."},
	{Name: "aggregate", Kind: param.Text, Choices: []string{"median", "mean", "min", "max", "sum"}, Auto: "median",
		Help: "The statistic that stands for rows which share a point."},
	{Name: "unit", Kind: param.Text, Auto: byFormat, Level: param.Advanced,
		Help: "The unit that the values are in. Nothing is converted."},
	{Name: "better", Kind: param.Text, Choices: []string{"lower", "higher"}, Auto: "by format, else lower", Level: param.Advanced,
		Help: "Which way the values improve."},
	{Name: "baseline", Kind: param.Text, Auto: "none",
		Help: "The series to compare the others with."},
	{Name: "candidate", Kind: param.TextList, Auto: "all others", Level: param.Advanced,
		Help: "The series to compare with the baseline."},
	{Name: "compare_as", Kind: param.Text, Choices: []string{"ratio", timeSaved}, Auto: "ratio",
		Help: "Shows a comparison as a factor, where above 1 is better, or as the percentage of time saved."},
	{Name: "x_scale", Kind: param.Text, Choices: scales, Auto: "linear; log for nccl-tests", Level: param.Advanced,
		Help: "The scale of the x axis."},
	{Name: "y_scale", Kind: param.Text, Choices: scales, Auto: "linear; log for a table's columns of very different size",
		Help: "The scale of the values."},
	{Name: "emphasis", Kind: param.TextList, Auto: "sums drawn with their parts", Level: param.Advanced,
		Help: "The series to draw bold."},
	{Name: "columns", Kind: param.TextList, Level: param.AuthorOnly,
		Help: "More columns to publish with a live directive, for readers to choose from."},
}
