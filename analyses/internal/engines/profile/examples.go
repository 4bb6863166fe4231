//go:build !wasip1

package profile

import (
	"fmt"
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/synthetic/ranks"
)

// exampleFiles simulates the job only when a file is asked for, so that it does not slow the start of every command.
func exampleFiles(files map[string]func(io.Writer) error, folder string, job ranks.Options) map[string]func(io.Writer) error {
	for rank := range job.Ranks {
		files[fmt.Sprintf("%s/rank%d.json", folder, rank)] = func(w io.Writer) error { return job.Simulate().Writer(rank)(w) }
	}
	return files
}

func init() {
	job := ranks.Options{Seed: 1, Ranks: 4, Steps: 3, Layers: 4, Noise: 0.02, Late: []int{2}, SlowerBy: 0.25, Terse: true}
	late := exampleFiles(map[string]func(io.Writer) error{}, "data/synthetic-profile", job)
	both := exampleFiles(map[string]func(io.Writer) error{}, "data/synthetic-profile", job)
	job.Late = nil
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "step"
title = "Four ranks, of which one is slow (synthetic)"
data = "data/synthetic-profile"
show = ["headline", "breakdown", "timeline", "kernels"]`,
			Files:  late,
			Change: map[string]string{"top": "3"},
			Page: &engine.StarterPage{
				Title: "GPU profile", Description: "Where a step's time went, and which rank is late, in synthetic traces.", Tag: "measurements",
				Before: "These traces are synthetic. Point `data` at a folder of your own PyTorch traces; the files themselves are never published.",
			},
		},
		{
			Directive: `data = { before = "data/synthetic-profile", after = "data/synthetic-repaired" }
planned_ms = { matmul = 18, attention = 4, other = 2, optimizer = 0.2, communication = 3, idle = 1 }`,
			Files:  exampleFiles(both, "data/synthetic-repaired", job),
			Change: map[string]string{"steps": "11-12"},
		},
	}
}
