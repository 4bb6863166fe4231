//go:build !wasip1

package benchmark

import (
	"fmt"
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
)

const exampleKernels = `tokens,eager_ms,fused_ms
512,0.12,0.11
1024,0.36,0.24
2048,1.31,0.66
4096,5.05,2.14
8192,20.3,7.7
16384,83.9,29.6
`

const exampleRepeats = `kernel,tokens,ms
eager,512,0.123
eager,512,0.131
eager,2048,0.326
eager,2048,0.339
eager,8192,2.42
eager,8192,2.22
fused,512,0.147
fused,512,0.160
fused,2048,0.260
fused,2048,0.279
fused,8192,1.16
fused,8192,1.08
`

const exampleStep = `gpus,forward,backward,all_reduce
8,119.4,236.2,14.9
32,119.7,239.2,31.4
128,118.2,238.5,52.1
512,118.4,236.6,96.3
`

// writeNights writes a month of runs that get slower on the 19th.
func writeNights(w io.Writer) error {
	text := []byte("date,step_ms\n")
	for night := 1; night <= 30; night++ {
		text = fmt.Appendf(text, "2026-04-%02d,%d\n", night, 410+night*37%11+night/19*52)
	}
	_, err := w.Write(text)
	return err
}

func init() {
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "kernel"
title = "Synthetic attention kernels"
data = "data/synthetic-kernels.csv"
x = "tokens"
series = { eager = "eager_ms", fused = "fused_ms" }
unit = "ms"
x_scale = "log"
y_scale = "log"
baseline = "eager"`,
			Files:  map[string]func(io.Writer) error{"data/synthetic-kernels.csv": engine.Text(exampleKernels)},
			Change: map[string]string{"baseline": "fused"},
			Page: &engine.StarterPage{
				Title: "Kernel benchmark", Description: "A new kernel against the old one, on synthetic timings.", Tag: "measurements",
				Before: "These timings are synthetic. Point `data` at your own CSV or JSON, or at the output of nccl-tests, Google Benchmark,\n" +
					"pytest-benchmark, `go test -bench` or hyperfine.",
				After: "The fused kernel is {{ kernel.geomean_ratio }} as fast, and {{ kernel.worst_ratio }} at its worst.",
			},
		},
		{
			Directive: "data = 'data/synthetic-repeats.csv'\nx = 'tokens'\ny = 'ms'\nseries_by = 'kernel'",
			Files:     map[string]func(io.Writer) error{"data/synthetic-repeats.csv": engine.Text(exampleRepeats)},
			Change:    map[string]string{"baseline": "eager", "y_scale": "log"},
		},
		{
			Directive: "data = 'data/synthetic-nights.csv'\nhistory = true",
			Files:     map[string]func(io.Writer) error{"data/synthetic-nights.csv": writeNights},
			Change:    map[string]string{"min_change": "0.5"},
		},
		{
			Directive: "data = 'data/synthetic-step.csv'\nx = 'gpus'\nseries = { step = 'forward + backward + all_reduce' }",
			Files:     map[string]func(io.Writer) error{"data/synthetic-step.csv": engine.Text(exampleStep)},
		},
	}
}
