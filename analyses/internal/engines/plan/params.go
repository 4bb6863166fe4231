package plan

import (
	"slices"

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

var (
	rate       = param.Between(0.001, 1e7)
	efficiency = param.Between(0.01, 1)
)

var params = slices.Concat(runParams, layoutParams, tuningParams, costParams, hardwareParams, shapeParams)

var runParams = group("Run",
	param.Spec{
		Name: "model", Label: "Model", Kind: param.Text, Examples: model.ModelNames(), File: true, Loads: true, Auto: defaultModel + ", unless hidden is given",
		Help: "A built-in name, or the path of a Hugging Face config.json or its folder.",
	},
	param.Spec{Name: "gpu", Label: "GPU", Kind: param.Text, Default: "h100-sxm", Choices: model.GPUNames(), Help: "The GPU."},
	param.Spec{
		Name: "precision", Label: "Precision", Kind: param.Text, Default: string(model.BF16), Choices: texts(model.BF16, model.FP8, model.MXFP8, model.NVFP4),
		Help: "The format of the layers' matrix products.",
	},
	count("nodes", "Nodes", 8, topology.MaxGPUs, "Nodes in the cluster."),
	binary(count("seq_len", "Sequence length", 2048, model.MaxLength, "Tokens in a sequence.")),
	count("global_batch", "Global batch", 2048, model.MaxLength, "Sequences in one optimizer step."),
	jobParam,
	param.Spec{Name: "measured", Label: "Measured runs", Kind: param.Tables, Level: param.AuthorOnly, Auto: "none", Help: "Your own runs, which calibrate the estimate."},
)

var layoutParams = group("Layout",
	param.Spec{Name: "search", Label: "Search for the best", Kind: param.Bool, Default: false, Help: "Ranks the valid layouts."},
	param.Spec{Name: "hold", Label: "Keep as written", Kind: param.TextList, Choices: model.Searched(), Auto: "none", Help: "Choices that the search does not change."},
	count("tp", "Tensor parallel", 1, model.MaxHeads, "Tensor parallel size."),
	count("pp", "Pipeline parallel", 1, model.MaxLayers, "Pipeline parallel size."),
	count("cp", "Context parallel", 1, topology.MaxGPUs, "Context parallel size."),
	count("ep", "Expert parallel", 1, model.MaxExperts, "Expert parallel size."),
	param.Spec{Name: "etp", Label: "Expert tensor parallel", Kind: param.Int, Auto: "tp", Range: param.Between(1, model.MaxHeads), Help: "Expert tensor parallel size."},
	count("virtual_stages", "Virtual stages", 1, model.MaxLayers, "Pipeline stages on each GPU."),
	count("micro_batch", "Micro-batch", 1, model.MaxLength, "Sequences in a micro-batch."),
	param.Spec{
		Name: "recompute", Label: "Recomputation", Kind: param.Text, Default: string(model.RecomputeNone),
		Choices: texts(model.RecomputeNone, model.RecomputeSelective, model.RecomputeFull),
		Help:    "Activations to drop and compute again: none, some modules, or whole layers.",
	},
	param.Spec{
		Name: "recompute_modules", Label: "Recomputed modules", Kind: param.TextList, Choices: model.ModuleNames(), Auto: "core_attn", Level: param.Advanced,
		Help: "The modules for selective, as Megatron-LM names them; per_op is torchtitan's policy.",
	},
	param.Spec{
		Name: "zero", Label: "ZeRO stage", Kind: param.Int, Default: 1, Range: param.Between(0, 3),
		Help: "ZeRO stage: 1 shards the optimizer, 2 also gradients, 3 also weights (FSDP).",
	},
	param.Spec{Name: "overlap", Label: "Overlap traffic", Kind: param.Bool, Default: false, Help: "Hides traffic behind computation, as a tuned run does."},
)

var tuningParams = group("Tuning",
	number("overlap_share", "Share hidden", model.UsualOverlap, "", param.Between(0, 1), "With overlap, the largest share of traffic that is hidden."),
	param.Spec{
		Name: "kernels", Label: "Kernels", Kind: param.Text, Choices: texts(model.PlainKernels, model.CompiledKernels, model.FusedKernels), Level: param.Advanced,
		Auto: "compiled with per_op; fused with overlap or below 16 bits; else plain", Help: "Eager PyTorch, torch.compile, or Transformer Engine.",
	},
	param.Spec{
		Name: "strategy", Label: "Pipeline schedule", Kind: param.Text, Choices: schedule.StrategyNames(), Auto: "1f1b, interleaved with virtual stages", Level: param.Advanced,
		Help: "The pipeline schedule.",
	},
	flag("sequence_parallel", "Sequence parallel", "Splits norms and residuals over the tp ranks too."),
	flag("flash_attention", "Flash attention", "Computes attention without storing its scores."),
	byteSize("gradient_bytes", "Bytes per gradient", "The size of a gradient: 4 or 2."),
	byteSize("moment_bytes", "Bytes per Adam moment", "The size of each of Adam's moments: 4 or 2."),
	param.Spec{Name: "order", Label: "Rank order", Kind: param.Text, Default: "megatron", Examples: topology.Presets(), Level: param.Advanced, Help: "The order of ranks, as in topology."},
)

var costParams = group("Time and cost",
	number("tokens", "Training tokens", 1e12, units.Compact, param.Between(1, 1e18), "The tokens to train on."),
	autoNumber("price_per_hour", "Dollars per GPU-hour", "none", "", param.Between(0, 1e6), "The price of one GPU for one hour, in dollars."),
	autoNumber("mtbf_hours", "Time between failures of a node", "no failures", "h", param.Between(0.01, 1e9), "Mean time between failures of one node."),
	autoNumber("checkpoint_s", "Time to save a checkpoint", "none", "s", param.Between(0.001, 1e6), "How long one save stops the training."),
	autoNumber("restart_s", "Time to restart", "checkpoint_s", "s", param.Between(0, 1e6), "The time from a failure until training runs again."),
)

var hardwareParams = group("Hardware",
	size("gpus_per_node", "GPUs per node", 1, 1024, fromGPU, "GPUs in a node."),
	size("link_domain", "GPUs per link domain", 1, topology.MaxGPUs, fromGPU+", or a node", "GPUs that share the fast link."),
	autoNumber("inter_node_gbps", "Network per GPU", fromGPU, "Gb/s", rate, "The network's rate for each GPU."),
	autoNumber("gpu_tflops", "Peak 16-bit arithmetic", fromGPU, "TFLOP/s", rate, "Peak dense 16-bit arithmetic."),
	autoNumber("gpu_memory_gib", "GPU memory", fromGPU, "GiB", rate, "Memory of one GPU."),
	autoNumber("gpu_memory_gb_per_s", "Memory bandwidth", fromGPU, "GB/s", rate, "The memory bandwidth of one GPU."),
	autoNumber("gpu_link_gb_per_s", "Link bandwidth", fromGPU, "GB/s", rate, "The bandwidth of one GPU's fast link, in one direction."),
	autoNumber("matmul_efficiency", "Matmul efficiency", fromGPU, "", efficiency, "The share of the 16-bit peak that large matrix products reach."),
	autoNumber("attention_efficiency", "Attention efficiency", fromGPU, "", efficiency, "The share of the 16-bit peak that causal flash attention reaches."),
)

var shapeParams = group("Model shape",
	size("layers", "Layers", 1, model.MaxLayers, fromModel, "Layers."),
	size("hidden", "Hidden size", 1, model.MaxHidden, fromModel, "Hidden size."),
	size("heads", "Attention heads", 1, model.MaxHeads, fromModel, "Attention heads."),
	size("kv_heads", "Key-value heads", 1, model.MaxHeads, fromModel+", or heads", "Key-value heads."),
	size("head_dim", "Head size", 1, model.MaxHeads, fromModel+", or hidden / heads", "Width of one head."),
	size("ffn", "MLP width", 1, model.MaxFFN, fromModel+", or 4 × hidden", "Width of the MLP."),
	size("vocab", "Vocabulary", 1, model.MaxVocab, fromModel+", or 32000", "Size of the vocabulary."),
	autoFlag("gated_mlp", "Gated MLP", fromModel+", or false", "The MLP has three matrices, as in SwiGLU."),
	autoFlag("tied_embeddings", "Tied embeddings", fromModel+", or false", "The output layer shares the embedding's weights."),
	size("experts", "Experts", 0, model.MaxExperts, fromModel+", or 0", "Routed experts in a layer."),
	size("experts_per_token", "Experts per token", 1, model.MaxExperts, fromModel+", or 2", "Experts that a token is sent to."),
	size("expert_ffn", "Expert width", 1, model.MaxFFN, fromModel+", or ffn", "Width of one routed expert."),
	size("shared_expert_ffn", "Shared expert width", 0, model.MaxFFN, fromModel+", or 0", "Total width of the shared experts."),
	size("dense_layers", "Leading dense layers", 0, model.MaxLayers, fromModel+", or 0", "Leading layers that have no experts."),
	param.Spec{
		Name: "mtp_layers", Label: "Multi-token prediction layers", Kind: param.Int, Default: 0, Range: param.Between(0, model.MaxMTPLayers), Level: param.Advanced,
		Help: "Multi-token prediction layers.",
	},
)

func group(name string, specs ...param.Spec) param.Schema {
	for i := range specs {
		specs[i].Group = name
	}
	return specs
}

func texts[T ~string](choices ...T) (names []string) {
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return names
}

func binary(spec param.Spec) param.Spec {
	spec.Binary = true
	return spec
}

// count declares a control that is always visible. The helpers after it declare folded ones.
func count(name, label string, value int, most float64, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Kind: param.Int, Default: value, Range: param.Between(1, most), Help: help}
}

func size(name, label string, least, most float64, auto, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Kind: param.Int, Auto: auto, Range: param.Between(least, most), Level: param.Advanced, Help: help}
}

func byteSize(name, label, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Kind: param.Int, Default: 4, Range: param.Between(2, 4), Level: param.Advanced, Help: help}
}

func number(name, label string, value float64, unit string, allowed *param.Range, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Kind: param.Float, Default: value, Unit: unit, Range: allowed, Level: param.Advanced, Help: help}
}

func autoNumber(name, label, auto, unit string, allowed *param.Range, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Kind: param.Float, Auto: auto, Unit: unit, Range: allowed, Level: param.Advanced, Help: help}
}

func flag(name, label, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Kind: param.Bool, Default: true, Level: param.Advanced, Help: help}
}

func autoFlag(name, label, auto, help string) param.Spec {
	return param.Spec{Name: name, Label: label, Kind: param.Bool, Auto: auto, Level: param.Advanced, Help: help}
}
