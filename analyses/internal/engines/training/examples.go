//go:build !wasip1

package training

import (
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/synthetic/joblog"
)

func init() {
	const failed, healthy = "data/synthetic-run.log", "data/synthetic-rerun.log"
	rerun := joblog.Options{Seed: 2, Steps: 3000, Interval: 50, StepSeconds: 3.3}
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "run"
title = "A synthetic run"
data = "data/synthetic-run.log"
planned_step_time_s = 3.2
planned_range_s = [2.9, 3.9]`,
			Files:  map[string]func(io.Writer) error{failed: joblog.PostMortem.Write},
			Change: map[string]string{"x": "time"},
			Page: &engine.StarterPage{
				Title: "Training run", Description: "Speed, spikes and restarts in a synthetic training log.", Tag: "measurements",
				Before: "This log is synthetic. Point `data` at your own job's log; only its numbers are published.",
				After:  "The run spent {{ run.goodput }} of its time on steps that were kept.",
			},
		},
		{
			Directive: "data = { first = 'data/synthetic-run.log', rerun = 'data/synthetic-rerun.log' }\nmetrics = ['grad_norm']",
			Files:     map[string]func(io.Writer) error{failed: joblog.PostMortem.Write, healthy: rerun.Write},
			Change:    map[string]string{"smooth": "0.6", "x": "tokens"},
		},
	}
}
