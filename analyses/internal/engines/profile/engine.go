// Package profile is the profile engine: where the time of a step went on the GPUs, and which rank is late.
//
// Load reduces each PyTorch trace to a rank (rank.go): its GPU events, its steps, its collectives,
// and what the CPU did in its longest gaps. Run measures the chosen ranks and steps (analysis.go),
// and registers what to show of them (report.go).
package profile

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/param"
)

// Engine is the profile engine.
var Engine = &engine.Engine{
	Name:    "profile",
	Summary: "Where a step's time went on the GPUs, and which rank is late, from PyTorch profiler traces.",
	Params:  params,
	Blocks: []engine.BlockInfo{
		{Name: "plan", Help: "Measured and planned time by cause, with `use` of a plan."},
		{Name: "changes", Help: "The change from the baseline, by kind and by kernel."},
		{Name: "breakdown", Help: "Computation, exposed communication, copies and idle time of each rank."},
		{Name: "timeline", Help: "What each rank's GPU did and when; zoom in for single kernels."},
		{Name: "kinds", Help: "Time by kind of kernel."},
		{Name: "kernels", Help: "The kernels that take the most time."},
		{Name: "gaps", Help: "The longest idle gaps, and what the CPU did in each."},
		{Name: "ranks", Help: "The numbers for each rank."},
		{Name: "steps", Help: "The numbers for each rank in each step."},
		dataset.ReadingBlock,
	},
	Uploads: true,
	Takes:   "Traces from torch.profiler (.json or .json.gz), one for each rank. Two traces of the same rank are compared.",
	Load:    load,
	Unpack:  unpack,
	Run:     run,
}

// maxTop bounds `top`, and so the gaps of a step that Load looks into.
const maxTop = 100

var params = param.Schema{
	engine.DataParam("PyTorch profiler traces, gzipped or not, one for each rank. Each label is one profile.", true),
	engine.LatestParam,
	{Name: "steps", Label: "Steps", Kind: param.TextList, Auto: "the whole trace", Help: "The numbers of the steps to measure, as in ProfilerStep#N. A range is written \"4-6\"."},
	{Name: "ranks", Label: "Ranks", Kind: param.TextList, Auto: "all", Help: "The ranks to measure, written like steps. The straggler test still covers all ranks."},
	{Name: "top", Label: "Kernels and gaps listed", Kind: param.Int, Default: 10, Range: param.Between(1, maxTop), Help: "How many kernels and gaps to list."},
	{Name: "baseline", Label: "Compare with", Kind: param.Text, Auto: "the first label", Baseline: true, Help: "The label that the other profiles are compared with."},
	{
		Name: "kinds", Label: "Kinds of kernel", Kind: param.Map, Level: param.AuthorOnly, NamesColumns: true,
		Help: "Your own kinds of kernel: name = patterns. A pattern is part of a kernel's name, or a regular expression. Case does not matter.",
	},
	{
		Name: "planned_ms", Label: "Planned time", Kind: param.Map, Level: param.AuthorOnly,
		Help: "The planned time of a step: cause = milliseconds. `use` of a plan sets it.",
	},
}
