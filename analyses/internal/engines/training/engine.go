// Package training is the training engine: what a run did, from its log.
//
// Load has package logs read each file, and joins the files into runs (load.go). Run follows each
// run through its restarts (timeline.go), notes its events (events.go), works out its rates
// (rates.go), and registers what to show (report.go).
package training

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
)

// Engine is the training engine.
var Engine = &engine.Engine{
	Name:    "training",
	Summary: "Speed, loss spikes, stalls, restarts and goodput of a training run, from its log.",
	Params:  params,
	Blocks: []engine.BlockInfo{
		{Name: "runs", Help: "One row for each run, with the settings that differ; shown by default when there are several."},
		{Name: "loss", Help: "The loss, with the events marked."},
		{Name: "step_time", Help: "The time of a step, with the plan's range."},
		{Name: "metrics", Help: "A chart for each of the other metrics."},
		{Name: "events", Help: "Each spike, NaN, stall and restart, with its cost."},
		{Name: "steps", Help: "One row for each step. Shown only when named."},
		dataset.ReadingBlock,
	},
	Uploads: true,
	Takes: "A log of Megatron-LM, torchtitan, Hugging Face Trainer, NeMo, nanotron or MaxText, a TensorBoard event file, " +
		"a W&B export, or a table with a step column and a loss column.",
	Load:   load,
	Unpack: unpack,
	Run:    run,
}

// The choices of `x`.
const byStep, byTokens, byTime = "step", "tokens", "time"

const fromPlan = "from a plan"

var params = param.Schema{
	engine.DataParam("Logs, gzipped or not. Each label is a run, and its files are the run's parts, in order.", true),
	engine.LatestParam,
	{Name: "metrics", Label: "Other metrics", Kind: param.TextList, Auto: "the usual ones", Help: "What to draw besides the loss and the step time."},
	{Name: "x", Label: "X axis", Kind: param.Text, Default: byStep, Choices: []string{byStep, byTokens, byTime}, Help: "What the charts are drawn against."},
	{
		Name: "smooth", Label: "Smoothing", Kind: param.Float, Default: 0.0, Range: param.Between(0, 1e6),
		Help: "Smooths lines. A value below 1 is the weight of an exponential average, as in TensorBoard. A value of 2 or more is the number of points in a moving average.",
	},
	{Name: "y_scale", Label: "Loss axis", Kind: param.Text, Default: "linear", Choices: []string{"linear", "log"}, Level: param.Advanced, Help: "The axis of the loss."},
	{Name: "skip_steps", Label: "Warm-up steps", Kind: param.Int, Default: 0, Range: param.Between(0, 1e9), Help: "Steps at the start to leave out of the rates."},
	{Name: "loss", Label: "Training loss", Kind: param.Text, Auto: "by its name", Level: param.Advanced, Help: "The column, tag or field that is the training loss."},
	jobKey("gpus", "GPUs", "GPUs in the job."),
	jobKey("seq_len", "Sequence length", "Tokens in a sequence."),
	jobKey("global_batch", "Global batch", "Sequences in a step."),
	{
		Name: "gpu_tflops", Label: "Peak arithmetic of a GPU", Kind: param.Float, Unit: "TFLOP/s", Auto: fromPlan, Range: param.Between(0.001, 1e7), Level: param.Advanced,
		Help: "The peak of one GPU, for MFU where the log has none.",
	},
	{
		Name: "flops_per_token", Label: "FLOPs for a token", Kind: param.Float, Unit: units.Compact, Auto: fromPlan, Range: param.Positive(1e18), Level: param.AuthorOnly,
		Help: "The model's arithmetic for one token, for MFU.",
	},
	{
		Name: "planned_step_time_s", Label: "Planned step time", Kind: param.Float, Unit: "s", Auto: fromPlan, Range: param.Between(1e-9, 1e12), Level: param.AuthorOnly,
		Help: "The estimate to compare with.",
	},
	{
		Name: "planned_range_s", Label: "Planned range", Kind: param.FloatList, Unit: "s", Auto: fromPlan, Range: param.Between(1e-9, 1e12), Level: param.AuthorOnly,
		Help: "The low and high end of that estimate.",
	},
	{Name: "planned_job", Label: "Planned job", Kind: param.Map, Auto: fromPlan, Level: param.AuthorOnly, Help: "The plan's keys, to check against the log."},
	tabular.DecimalParam,
}

func jobKey(name, label, help string) param.Spec {
	return param.Spec{
		Name: name, Label: label, Kind: param.Int, Auto: "the log's, or " + fromPlan, Range: param.Between(1, 1e9), Level: param.Advanced,
		Binary: name != "gpus", Help: help,
	}
}
