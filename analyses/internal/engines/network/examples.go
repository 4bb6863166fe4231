//go:build !wasip1

package network

import (
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/synthetic/trace"
)

func init() {
	files := map[string]func(io.Writer) error{"data/synthetic-trace.csv": trace.Options{Seed: 1, Transfers: 600}.WriteCSV}
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "trace"
title = "A synthetic trace"
data = "data/synthetic-trace.csv"
show = ["headline", "latency", "throughput", "suspects"]`,
			Files:  files,
			Change: map[string]string{"window_ms": "10"},
			Page: &engine.StarterPage{
				Title: "Network trace", Description: "Latency, throughput and slow links in a synthetic trace.", Tag: "measurements",
				Before: "This trace is synthetic. Point `data` at your own `.xplane.pb` or PyTorch profile; the file itself is never published.",
			},
		},
		{Directive: "data = 'data/synthetic-trace.csv'", Files: files, Change: map[string]string{"min_latency_us": "500", "skip_ms": "10.5"}},
	}
}
