//go:build !wasip1

package leaderboard

import (
	"io"

	"github.com/shardbook/shardbook/analyses/engine"
	synthetic "github.com/shardbook/shardbook/analyses/synthetic/board"
)

const exampleModels = `model,arch,params_b,score,backend,dtype,optimization,quantization,prefill_s,decode_tps,e2e_s,memory_mb
synthetic/alder-3b,alder,3,52.4,pytorch,float16,None,None,0.0210,68.5,3.74,6850
synthetic/alder-3b,alder,3,52.4,pytorch,float16,FlashAttentionV2,None,0.0170,76.3,3.36,6727
synthetic/alder-3b,alder,3,52.4,pytorch,float16,None,AWQ.4bit+GEMM,0.0259,84.8,3.03,2730
synthetic/alder-8b,alder,8,63.1,pytorch,float16,None,None,0.0360,48.5,5.29,17100
synthetic/alder-8b,alder,8,63.1,pytorch,float16,FlashAttentionV2,None,0.0295,53.6,4.79,16772
synthetic/alder-8b,alder,8,63.1,pytorch,float16,None,AWQ.4bit+GEMM,0.0436,63.1,4.08,6112
synthetic/alder-30b,alder,30,71.8,pytorch,float16,None,None,0.1020,21.3,12.09,62200
synthetic/alder-30b,alder,30,71.8,pytorch,float16,FlashAttentionV2,None,0.0892,22.6,11.40,60970
synthetic/alder-30b,alder,30,71.8,pytorch,float16,None,AWQ.4bit+GEMM,0.1122,33.5,7.72,20995
synthetic/birch-7b,birch,7,59.7,pytorch,float16,None,None,0.0330,55.7,4.61,15050
synthetic/birch-7b,birch,7,59.7,pytorch,float16,FlashAttentionV2,None,0.0270,61.6,4.17,14763
synthetic/birch-7b,birch,7,59.7,pytorch,float16,None,AWQ.4bit+GEMM,0.0401,71.7,3.60,5436
synthetic/birch-14b,birch,14,68.2,pytorch,float16,None,None,0.0540,38.8,6.62,29400
synthetic/birch-14b,birch,14,68.2,pytorch,float16,FlashAttentionV2,None,0.0451,42.4,6.06,28826
synthetic/birch-14b,birch,14,68.2,pytorch,float16,None,AWQ.4bit+GEMM,0.0637,53.4,4.84,10171
`

func exampleMachine(speed, memoryGB float64) func(io.Writer) error {
	return func(w io.Writer) error {
		return synthetic.Write(w, synthetic.Options{Seed: 1, Rows: 120, Speed: speed, MemoryGB: memoryGB})
	}
}

func init() {
	Engine.Examples = []engine.Example{
		{
			Directive: `id = "board"
title = "Synthetic models"
data = "data/synthetic-models.csv"`,
			Files:  map[string]func(io.Writer) error{"data/synthetic-models.csv": engine.Text(exampleModels)},
			Change: map[string]string{"model_contains": "birch", "optimization": "FlashAttentionV2"},
			Page: &engine.StarterPage{
				Title: "Inference leaderboard", Description: "Quality against speed and memory, for synthetic models.", Tag: "measurements",
				Before: "These models and numbers are synthetic. Point `data` at your own table, or at the results of vLLM, llama-bench,\n" +
					"optimum-benchmark or MLPerf.",
			},
		},
		{
			Directive: "data = { big = 'data/synthetic-80gb.csv', small = 'data/synthetic-24gb.csv' }",
			Files: map[string]func(io.Writer) error{
				"data/synthetic-80gb.csv": exampleMachine(1, 80), "data/synthetic-24gb.csv": exampleMachine(0.5, 24),
			},
			Change: map[string]string{"min_score": "50", "dtype": "float16"},
		},
	}
}
