//go:build !wasip1

package plan

import (
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
)

const exampleConfig = `{"model_type":"llama","num_hidden_layers":4,"hidden_size":512,"num_attention_heads":8,"intermediate_size":2048,"vocab_size":1000}`

const exampleJob = "torchrun pretrain_gpt.py --num-layers 4 --hidden-size 512 --num-attention-heads 8 --tensor-model-parallel-size 2"

func init() {
	files := map[string]func(io.Writer) error{"data/synthetic-config.json": engine.Text(exampleConfig)}
	job := map[string]func(io.Writer) error{"data/synthetic-job.sh": engine.Text(exampleJob)}
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "run"
model = "llama-3.1-70b"
nodes = 8
gpu = "h100-sxm"
seq_len = 4096
global_batch = 512
tp = 8
pp = 4
expect = { fits = true }`,
			Change: map[string]string{"model": "mistral-7b", "pp": "2"},
			Page: &engine.StarterPage{
				Title: "Will it fit?", Description: "Memory, step time and traffic for a model on the cluster.", Tag: "training",
				Before: "The `expect` line fails the build if the layout ever stops fitting.",
				After: "A step takes about {{ run.step_time_s | 1 }}, and each GPU holds at most {{ run.peak_memory_gib | 0 }}.\n" +
					"Add `search = true` to rank every other layout, or see [which GPU does what](topology.md).",
			},
		},
		{Directive: "model = 'llama-3.1-8b'\nnodes = 2\nglobal_batch = 64\nsearch = true", Change: map[string]string{"seq_len": "1024"}},
		{Directive: "model = 'data/synthetic-config.json'", Files: files, Change: map[string]string{"tp": "2"}},
		// The reader's values are the plan's defaults, and must still win over the job.
		{Directive: "job = 'data/synthetic-job.sh'", Files: job, Change: map[string]string{"tp": "1", "model": "gpt2"}},
		{Directive: "sweep = { model = ['data/synthetic-config.json', 'gpt2'] }", Files: files, Change: map[string]string{"nodes": "2"}},
	}
}
