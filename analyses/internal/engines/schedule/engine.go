// Package schedule is the schedule engine: its parameters and its report.
package schedule

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/schedule"
)

const timeUnit = "ms"

// workPerOp is about the microseconds that it takes to order and simulate an op.
const workPerOp = 0.1

// The bounds on an op's time, within which sums keep their precision.
const (
	ShortestTime = 1e-9
	LongestTime  = 1e12
)

var (
	count     = param.Between(1, model.MaxOps/2)
	opTime    = param.Between(ShortestTime, LongestTime)
	addedTime = param.Between(0, LongestTime)
)

// Engine is the schedule engine.
var Engine = &engine.Engine{
	Name:     "schedule",
	Summary:  "Simulates pipeline schedules and compares their time, bubbles and activation memory.",
	Reserved: true,
	Live:     true,
	Uploads:  true,
	Takes:    "A pipeline schedule in PyTorch's CSV format: a row for each device, with cells such as 0F0 and 1B3.",
	Params: param.Schema{
		{
			Name: "strategies", Label: "Strategies", Group: "Pipeline", Kind: param.TextList, Choices: StrategyNames(), Auto: string(model.Interleaved) + ", or none with data",
			Help: "The strategies to simulate.",
		},
		{Name: "devices", Label: "Devices", Group: "Pipeline", Kind: param.Int, Default: 4, Range: param.Between(1, model.MaxDevices), Help: "Devices in the pipeline."},
		{Name: "stages", Label: "Stages", Group: "Pipeline", Kind: param.Int, Default: 8, Range: param.Between(1, model.MaxStages), Help: "Stages of the interleaved strategies, a multiple of devices. The others set their own."},
		{Name: "microbatches", Label: "Microbatches", Group: "Pipeline", Kind: param.Int, Default: 16, Range: count, Help: "Microbatches in one step."},
		{Name: "forward", Label: "Forward", Group: "Times", Kind: param.Float, Default: 1.0, Unit: timeUnit, Range: opTime, Help: "The time of one microbatch's forward pass through all of a device's stages."},
		{Name: "backward", Label: "Backward", Group: "Times", Kind: param.Float, Default: 2.0, Unit: timeUnit, Range: opTime, Help: "The time of the backward pass, in strategies that do not split it."},
		{Name: "p2p_latency", Label: "Send delay", Group: "Times", Kind: param.Float, Default: 0.0, Unit: timeUnit, Range: addedTime, Help: "The delay of a result that goes to another device."},
		{
			Name: "backward_d", Label: "Input gradient", PartOf: "backward", Kind: param.Float, Default: 1.0, Unit: timeUnit, Range: opTime, Level: param.Advanced,
			Help: "The time of the input gradient, in strategies that split the backward pass.",
		},
		{
			Name: "backward_w", Label: "Weight gradient", PartOf: "backward", Kind: param.Float, Default: 1.0, Unit: timeUnit, Range: opTime, Level: param.Advanced,
			Help: "The time of the weight gradient, in strategies that split the backward pass.",
		},
		{
			Name: "overlapped", Label: "Overlapped pair", Kind: param.Float, Auto: "forward + backward", Unit: timeUnit, Range: opTime, Level: param.Advanced,
			Help: "The time of an overlapped forward and backward pass, in strategies that overlap them.",
		},
		{
			Name: "group_size", Label: "Microbatches in a group", Kind: param.Int, Auto: "devices", Range: count, Level: param.Advanced,
			Help: "Microbatches that an interleaved device runs through one stage before it switches to its next stage.",
		},
		{
			Name: "first_stage_extra", Label: "Extra on the first stage", Kind: param.Float, Default: 0.0, Unit: timeUnit, Range: addedTime, Level: param.Advanced,
			Help: "Time added to each forward pass of the first stage, for example for the embedding. The backward pass grows in proportion.",
		},
		{
			Name: "last_stage_extra", Label: "Extra on the last stage", Kind: param.Float, Default: 0.0, Unit: timeUnit, Range: addedTime, Level: param.Advanced,
			Help: "Time added to each forward pass of the last stage, for example for the output layer and loss. The backward pass grows in proportion.",
		},
		{
			Name: "stage_times", Label: "Relative stage times", Kind: param.FloatList, Range: param.Between(1e-6, 1e6), Level: param.Advanced,
			Help: "A factor for the times of each stage, from first to last. With 1.5, a stage takes 50% longer.",
		},
		engine.DataParam("Schedules in PyTorch's CSV format, to simulate with or instead of the strategies.", false),
		engine.LatestParam,
	},
	Blocks: []engine.BlockInfo{
		{Name: "gantt", Help: "A Gantt chart of each schedule."},
		{Name: "memory", Help: "The activations that each device keeps, over time."},
		{Name: "tradeoff", Help: "Time against peak activation memory, when there are several schedules."},
		{Name: "summary", Help: "Every schedule's time, bubbles and peak activations, fastest first."},
		{Name: "ops", Help: "Every op's start and end. Shown only when named."},
		dataset.ReadingBlock,
	},
	Load:   load,
	Unpack: unpack,
	Run:    run,
}

// StrategyNames lists the choices of a parameter that names a strategy.
func StrategyNames() []string {
	var names []string
	for _, strategy := range model.Strategies() {
		names = append(names, string(strategy))
	}
	return names
}

func run(p param.Set, data engine.Dataset) (*report.Report, error) {
	files, _ := data.(schedules)
	r := &report.Report{}
	s, err := newScenario(p, files)
	if err != nil {
		return nil, err
	}
	results, err := s.simulate(r)
	if err != nil {
		return nil, err
	}
	for _, x := range results {
		r.Work += workPerOp * float64(x.ops)
	}
	s.explain(r, results)
	s.fitControls(r, p)
	ranked := rank(results)
	answer(r, ranked)
	r.Summary += s.unevenness(results)

	r.Show("gantt", func() []report.Block { return ganttBlocks(results) })
	r.Show("memory", func() []report.Block { return memoryBlocks(results) })
	if len(results) > 1 {
		r.Show("tradeoff", func() []report.Block { return []report.Block{tradeoffBlock(ranked)} })
	}
	r.Show("summary", func() []report.Block { return []report.Block{{Title: "Summary", Table: summaryTable(ranked)}} })
	r.AddTable("summary", func() *report.Table { return summaryTable(ranked) })
	addOps(r, results)
	if files != nil {
		files.reading().AddTo(r)
	}
	addExports(r, results)
	return r, nil
}
