// Package plan is the plan engine: its parameters, its reader of config.json and its report.
package plan

import "github.com/shardbook/shardbook/analyses/engine"

// Engine is the plan engine.
var Engine = &engine.Engine{
	Name:     "plan",
	Summary:  "Estimates whether a training layout fits and how fast it runs, or searches for the best one.",
	Reserved: true,
	Live:     true,
	Params:   params,
	Blocks: []engine.BlockInfo{
		{Name: "layouts", Help: "With search, time against memory, and every layout that fits."},
		{Name: "ruled_out", Help: "With search, why the other layouts were ruled out."},
		{Name: "measured", Help: "With measured, each run against its estimate."},
		{Name: "memory", Help: "Memory on one GPU, against its capacity."},
		{Name: "time", Help: "The step's time by cause."},
		{Name: "traffic", Help: "Traffic along each axis, and the link that it crosses."},
		{Name: "assumptions", Help: "The shape, hardware and conventions behind the estimate."},
		{Name: "megatron", Help: "The matching flags of Megatron-LM."},
		{Name: "torchtitan", Help: "The matching configuration of torchtitan."},
		{Name: "job", Help: "With job, what was taken from it, assumed, or not modelled."},
	},
	Load:   loadWithJob,
	Unpack: unpackWithJob,
	Run:    runWithJob,
}
