// Package leaderboard is the engine that ranks inference benchmarks: it declares the parameters
// and turns the runs that package results reads into a report with a tab for each hardware.
package leaderboard

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// maxPrice bounds an hourly price, generously enough for a whole cluster.
const maxPrice = 1e9

// Engine is the leaderboard engine.
var Engine = &engine.Engine{
	Name:     "leaderboard",
	Summary:  "Ranks inference benchmarks by quality, speed, memory and cost, and measures what each optimization gains.",
	Reserved: true,
	Live:     true,
	Uploads:  true,
	Takes: "A table with a column of models and measurements such as TTFT (ms), tokens/s, Memory (GB) or a score; or the results of " +
		"vLLM, SGLang, llama-bench, optimum-benchmark, LLM-Perf or MLPerf.",
	Params: param.Schema{
		engine.DataParam("Benchmark results. A table of label = path gives a tab for each hardware.", true),
		engine.LatestParam,
		{Name: "scores", Kind: param.Paths, Level: param.AuthorOnly, Loads: true,
			Help: "A table of each model's score, architecture and size, joined on the model's name."},
		dataset.RenameParam("Maps the leaderboard's columns to the headings in your file, as column = heading."),
		{Name: "where", Kind: param.Map, NamesColumns: true, Level: param.AuthorOnly, Loads: true,
			Help: "Keeps the rows in which column = a value, one of a list, or { min, max }. The others are never published."},
		tabular.DecimalParam,

		{Name: "model_contains", Label: "Model name contains", Kind: param.Text, Help: "Keeps models whose name contains this text, ignoring case."},
		{Name: "min_score", Label: "Lowest score", Kind: param.Float, Auto: "any", Help: "Keeps runs with at least this score."},
		{Name: "max_memory_mb", Label: "Most memory", Kind: param.Float, Unit: "MB", Range: param.Between(0, 1e12), Auto: "any",
			Help: "Keeps runs that allocate at most this much memory."},
		{Name: "backend", Label: "Backend", Kind: param.TextList, Auto: "all", Help: "Keeps these backends."},
		{Name: "dtype", Label: "Data type", Kind: param.TextList, Auto: "all", Help: "Keeps these data types."},
		{Name: "optimization", Label: "Optimization", Kind: param.TextList, Auto: "all", Help: "Keeps these optimizations; None is the baseline."},
		{Name: "quantization", Label: "Quantization", Kind: param.TextList, Auto: "all", Help: "Keeps these quantizations; None is the baseline."},
		{Name: "workload", Label: "Workload", Kind: param.TextList, Auto: "all", Help: "Keeps these workloads: batch sizes, lengths or request rates."},
		{Name: "setup", Label: "Setup", Kind: param.TextList, Auto: "all", Help: "Keeps these setups: combinations of the settings that are not part of the workload."},

		{Name: "x", Label: "X axis", Kind: param.Text, Choices: results.MeasureNames(), Auto: "e2e_s, or what the data has", Level: param.Advanced,
			Help: "The measure along the scatter's horizontal axis."},
		{Name: "y", Label: "Y axis", Kind: param.Text, Choices: results.MeasureNames(), Auto: "score, or what the data has", Level: param.Advanced,
			Help: "The measure along the scatter's vertical axis."},
		{Name: "objectives", Kind: param.TextList, Choices: results.MeasureNames(), Auto: "x and y", Level: param.AuthorOnly,
			Help: "One to three measures that decide the Pareto front."},
		{Name: "price_per_hour", Label: "Price of the hardware", Kind: param.Float, Unit: "$/h", Range: param.Positive(maxPrice), Level: param.Advanced,
			Help: "The hourly price of the hardware. It adds a column with the cost of a million generated tokens."},
		{Name: "prices", Kind: param.Map, Level: param.AuthorOnly,
			Help: "A price for each hardware, as label = price per hour. It overrides price_per_hour."},

		{Name: "columns", Kind: param.TextList, Auto: "the main ones", Level: param.AuthorOnly,
			Help: "The columns shown at first, in order. Readers can select the others."},
		{Name: "about", Kind: param.Text, Level: param.AuthorOnly, Help: "Plain text for an About tab."},
		{Name: "citation", Kind: param.Text, Level: param.AuthorOnly, Help: "How to cite the results, shown with a copy button."},
	},
	Blocks: []engine.BlockInfo{
		{Name: "scatter", Help: "Two measures against each other, with the Pareto front; for MLPerf, a ranking of each benchmark."},
		{Name: "rows", Help: "The table of runs."},
		{Name: "speedups", Help: "What each optimization and quantization gains over its baseline."},
		{Name: "speedups_by_arch", Help: "The median speedups of each architecture, as a table. Shown only when named."},
		{Name: "about", Help: "The text of the about key."},
		{Name: "citation", Help: "The text of the citation key."},
		dataset.ReadingBlock,
	},
	Load:   results.Load,
	Unpack: results.Unpack,
	Run:    run,
}
