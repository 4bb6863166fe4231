// Package plan is the plan engine: its parameters, its reader of config.json and its report.
package plan

import (
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/schedule"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	defaultModel = "llama-3.1-8b"
	defaultVocab = 32000
	fromModel    = "the model's"
	fromGPU      = "the GPU's"
)

// Engine is the plan engine.
var Engine = &engine.Engine{
	Name:     "plan",
	Summary:  "Estimates whether a training layout fits and how fast it runs, or searches for the best one.",
	Reserved: true,
	Live:     true,
	Params: param.Schema{
		{
			Name: "model", Kind: param.Text, Examples: model.ModelNames(), File: true, Loads: true, Auto: defaultModel + ", unless hidden is given",
			Help: "A built-in name, or the path of a Hugging Face config.json. Shape keys written beside it win.",
		},
		{Name: "gpu", Kind: param.Text, Default: "h100-sxm", Choices: model.GPUNames(), Help: "The GPU. To describe another, pick the nearest and set the gpu_ keys."},
		count("nodes", 8, topology.MaxGPUs, param.Basic, "Nodes in the cluster."),
		count("seq_len", 2048, model.MaxLength, param.Basic, "Tokens in a sequence."),
		count("global_batch", 2048, model.MaxLength, param.Basic, "Sequences in one optimizer step."),
		{Name: "search", Kind: param.Bool, Default: false, Help: "Ranks every valid layout, and describes the fastest that fits."},
		{Name: "hold", Kind: param.TextList, Choices: model.Searched(), Auto: "none", Help: "Choices that the search leaves as they are written."},
		count("tp", 1, model.MaxHeads, param.Basic, "Tensor parallel size."),
		count("pp", 1, model.MaxLayers, param.Basic, "Pipeline parallel size."),
		count("cp", 1, topology.MaxGPUs, param.Basic, "Context parallel size."),
		count("ep", 1, model.MaxExperts, param.Basic, "Expert parallel size. It takes no more GPUs, and must divide cp × dp."),
		count("virtual_stages", 1, model.MaxLayers, param.Basic, "Pipeline stages on each GPU. Above 1, the schedule is interleaved."),
		count("micro_batch", 1, model.MaxLength, param.Basic, "Sequences in a micro-batch."),
		{
			Name: "recompute", Kind: param.Text, Default: string(model.RecomputeNone),
			Choices: []string{string(model.RecomputeNone), string(model.RecomputeSelective), string(model.RecomputeFull)},
			Help:    "Activations to drop and compute again: none, attention scores, or whole layers.",
		},
		{Name: "zero", Kind: param.Int, Default: 1, Range: param.Between(0, 3), Help: "ZeRO stage: 1 shards the optimizer, 2 also gradients, 3 also weights (FSDP)."},
		{Name: "overlap", Kind: param.Bool, Default: false, Help: "Hides traffic behind computation, as a tuned run does."},

		number("overlap_share", model.UsualOverlap, "", param.Between(0, 1), "With overlap, the share of traffic that is hidden where there is computation to cover it."),
		{
			Name: "strategy", Kind: param.Text, Choices: schedule.StrategyNames(), Auto: "1f1b, interleaved with virtual stages", Level: param.Advanced,
			Help: "The pipeline schedule.",
		},
		{Name: "sequence_parallel", Kind: param.Bool, Default: true, Level: param.Advanced, Help: "Splits norms and residuals over the tp ranks too."},
		{Name: "flash_attention", Kind: param.Bool, Default: true, Level: param.Advanced, Help: "Computes attention without storing its scores."},
		{Name: "gradient_bytes", Kind: param.Int, Default: 4, Range: param.Between(2, 4), Level: param.Advanced, Help: "The size of a gradient: 4 as in Megatron-LM, or 2."},
		number("tokens", 1e12, units.Compact, param.Between(1, 1e18), "The tokens to train on, for the count of days."),

		count("gpus_per_node", 8, 1024, param.Advanced, "GPUs that share the fast link."),
		number("inter_node_gbps", 400.0, "Gb/s", rate, "The network's rate for each GPU, in gigabits."),
		{Name: "order", Kind: param.Text, Default: "megatron", Examples: topology.Presets(), Level: param.Advanced, Help: "The order of ranks, as in the topology engine."},
		gpuKey("gpu_tflops", "TFLOP/s", rate, "Peak dense 16-bit arithmetic."),
		gpuKey("gpu_memory_gib", "GiB", rate, "Memory of one GPU."),
		gpuKey("gpu_memory_gb_per_s", "GB/s", rate, "Bandwidth of that memory."),
		gpuKey("gpu_link_gb_per_s", "GB/s", rate, "Bandwidth inside a node, for each GPU and one way."),
		gpuKey("matmul_efficiency", "", efficiency, "The share of peak that large matrix products sustain."),
		gpuKey("attention_efficiency", "", efficiency, "The share of peak that causal flash attention sustains."),

		shapeKey("layers", 1, model.MaxLayers, fromModel, "Transformer layers."),
		shapeKey("hidden", 1, model.MaxHidden, fromModel, "Width of the residual stream."),
		shapeKey("heads", 1, model.MaxHeads, fromModel, "Attention heads."),
		shapeKey("kv_heads", 1, model.MaxHeads, fromModel+", or heads", "Key-value heads."),
		shapeKey("head_dim", 1, model.MaxHeads, fromModel+", or hidden / heads", "Width of one head."),
		shapeKey("ffn", 1, model.MaxFFN, fromModel+", or 4 × hidden", "Width of the MLP."),
		shapeKey("vocab", 1, model.MaxVocab, fromModel+", or 32000", "Size of the vocabulary."),
		{Name: "gated_mlp", Kind: param.Bool, Auto: fromModel + ", or false", Level: param.Advanced, Help: "The MLP has three matrices, as in SwiGLU."},
		{Name: "tied_embeddings", Kind: param.Bool, Auto: fromModel + ", or false", Level: param.Advanced, Help: "The output layer shares the embedding's weights."},
		shapeKey("experts", 0, model.MaxExperts, fromModel+", or 0", "Routed experts in a layer."),
		shapeKey("experts_per_token", 1, model.MaxExperts, fromModel+", or 2", "Experts that a token is sent to."),
		shapeKey("expert_ffn", 1, model.MaxFFN, fromModel+", or ffn", "Width of one routed expert."),
		shapeKey("shared_expert_ffn", 0, model.MaxFFN, fromModel+", or 0", "Total width of the shared experts."),
		shapeKey("dense_layers", 0, model.MaxLayers, fromModel+", or 0", "Leading layers that have no experts."),
	},
	Blocks: []engine.BlockInfo{
		{Name: "layouts", Help: "With search, time against memory, and every layout that fits."},
		{Name: "ruled_out", Help: "With search, why the other layouts were ruled out."},
		{Name: "memory", Help: "Memory on one GPU, against its capacity."},
		{Name: "time", Help: "The step's time by cause."},
		{Name: "traffic", Help: "Traffic along each axis, and the link that it crosses."},
		{Name: "assumptions", Help: "The shape, hardware and conventions behind the estimate."},
		{Name: "megatron", Help: "The matching flags of Megatron-LM."},
	},
	Load:   load,
	Unpack: unpack,
	Run:    run,
}

var (
	rate       = param.Between(0.001, 1e7)
	efficiency = param.Between(0.01, 1)
)

func count(name string, value int, most float64, level param.Level, help string) param.Spec {
	return param.Spec{Name: name, Kind: param.Int, Default: value, Range: param.Between(1, most), Level: level, Help: help}
}

func number(name string, value float64, unit string, allowed *param.Range, help string) param.Spec {
	return param.Spec{Name: name, Kind: param.Float, Default: value, Unit: unit, Range: allowed, Level: param.Advanced, Help: help}
}

func gpuKey(name, unit string, allowed *param.Range, help string) param.Spec {
	return param.Spec{Name: name, Kind: param.Float, Auto: fromGPU, Unit: unit, Range: allowed, Level: param.Advanced, Help: help}
}

func shapeKey(name string, least, most float64, auto, help string) param.Spec {
	return param.Spec{Name: name, Kind: param.Int, Auto: auto, Range: param.Between(least, most), Level: param.Advanced, Help: help}
}
