package hfconfig

import (
	"maps"

	"github.com/shardbook/shardbook/analyses/plan"
)

// A family holds the properties that a model_type implies and that no key states.
type family struct {
	// defaults are those of transformers 5, for keys that a file leaves out.
	defaults keys
	extras   plan.Extras
	plainMLP bool
	// unbiasedOutput says that attention_bias applies only to queries, keys and values.
	unbiasedOutput bool
	// attention gives the layers' kinds for a file without layer_types. It is nil if all are full.
	attention func(*reader) string
	finish    func(*reader, *plan.Shape)
}

// sizes gives a family's defaults. A 0 stands for a size that follows from the others.
func sizes(layers, hidden, heads, kvHeads, headDim, ffn, vocab int, more ...keys) keys {
	all := keys{
		"num_hidden_layers": layers, "hidden_size": hidden, "num_attention_heads": heads, "num_key_value_heads": kvHeads,
		"head_dim": headDim, "intermediate_size": ffn, "vocab_size": vocab,
	}
	for _, each := range more {
		maps.Copy(all, each)
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == 0 })
	return all
}

func experts(count, perToken, width, shared, dense int) keys {
	return keys{"num_experts": count, "num_experts_per_tok": perToken, "moe_intermediate_size": width, "n_shared_experts": shared, "first_k_dense_replace": dense}
}

func latent(queryRank, kvRank, keyDim, valueDim int) keys {
	return keys{"q_lora_rank": queryRank, "kv_lora_rank": kvRank, "qk_nope_head_dim": keyDim, "qk_rope_head_dim": 64, "v_head_dim": valueDim}
}

func window(tokens int) keys { return keys{"sliding_window": tokens} }

var (
	tied   = keys{"tie_word_embeddings": true}
	biased = keys{"attention_bias": true}

	headNorms = plan.Extras{HeadNorms: true}
	allBiases = plan.Extras{QKVBias: true, OutputBias: true, MLPBias: true, NormBias: true}
	gemma2    = plan.Extras{PostNorms: true, Activation: "gelu"}
	gemma3    = plan.Extras{PostNorms: true, HeadNorms: true, Activation: "gelu"}

	deltaNet = keys{
		"linear_num_key_heads": 16, "linear_key_head_dim": 128, "linear_num_value_heads": 32, "linear_value_head_dim": 128,
		"linear_conv_kernel_dim": 4, "full_attention_interval": 4,
	}
	gpt2Sizes  = sizes(12, 768, 12, 0, 0, 0, 50257, tied, keys{"n_positions": 1024})
	deepSeekV3 = family{defaults: sizes(61, 7168, 128, 0, 0, 18432, 129280, experts(256, 8, 2048, 1, 3), latent(1536, 512, 128, 128))}
	qwen2VL    = family{defaults: sizes(80, 8192, 64, 8, 0, 29568, 152064), extras: plan.Extras{QKVBias: true}}
)

// families is by model_type, without any "_text".
var families = map[string]family{
	"llama":      {defaults: sizes(32, 4096, 32, 0, 0, 11008, 32000)},
	"mistral":    {defaults: sizes(32, 4096, 32, 8, 0, 14336, 32000, window(4096)), attention: allSliding},
	"ministral":  {defaults: sizes(32, 4096, 32, 8, 0, 14336, 32000, window(4096)), attention: allSliding},
	"ministral3": {defaults: sizes(34, 4096, 32, 8, 128, 14336, 131072), attention: allSliding},
	"mixtral":    {defaults: sizes(32, 4096, 32, 8, 0, 14336, 32000, experts(8, 2, 0, 0, 0)), attention: allSliding},
	"mistral4":   {defaults: sizes(36, 4096, 32, 0, 0, 12288, 131072, experts(128, 4, 2048, 1, 0), latent(1024, 256, 64, 128))},
	"phi3":       {defaults: sizes(32, 3072, 32, 0, 0, 8192, 32064), attention: allSliding},
	"smollm3":    {defaults: sizes(36, 2048, 16, 4, 0, 11008, 128256, tied)},
	"llama4": {
		defaults:  sizes(48, 5120, 40, 8, 128, 8192, 202048, experts(16, 1, 0, 0, 0), keys{"intermediate_size_mlp": 16384, "attention_chunk_size": 8192}),
		attention: fullEvery(4, 'c', "no_rope_layer_interval"), finish: finishLlama4,
	},

	"qwen2":      {defaults: sizes(32, 4096, 32, 32, 0, 22016, 151936), extras: plan.Extras{QKVBias: true}, attention: slidingOnTop},
	"qwen2_vl":   qwen2VL,
	"qwen2_5_vl": qwen2VL,
	"qwen2_moe": {
		defaults:       sizes(24, 2048, 16, 16, 0, 5632, 151936, experts(60, 4, 1408, 0, 0), keys{"shared_expert_intermediate_size": 5632, "qkv_bias": true}),
		unbiasedOutput: true, finish: gateSharedExpert,
	},
	"qwen3":        {defaults: sizes(32, 4096, 32, 32, 128, 22016, 151936), extras: headNorms, attention: slidingOnTop},
	"qwen3_vl":     {defaults: sizes(32, 4096, 32, 32, 128, 22016, 151936), extras: headNorms},
	"qwen3_moe":    {defaults: sizes(24, 2048, 32, 4, 0, 6144, 151936, experts(128, 8, 768, 0, 0)), extras: headNorms},
	"qwen3_vl_moe": {defaults: sizes(24, 2048, 16, 16, 0, 5632, 151936, experts(60, 4, 1408, 0, 0)), extras: headNorms},
	"qwen3_next":   qwenHybrid(sizes(48, 2048, 16, 2, 256, 5632, 151936, deltaNet, experts(512, 10, 512, 0, 0), keys{"shared_expert_intermediate_size": 512})),
	"qwen3_5":      qwenHybrid(sizes(32, 4096, 16, 4, 256, 12288, 248320, deltaNet)),
	"qwen3_5_moe":  qwenHybrid(sizes(40, 2048, 16, 2, 256, 0, 248320, deltaNet, experts(256, 8, 512, 0, 0), keys{"shared_expert_intermediate_size": 512})),

	"gemma":  {defaults: sizes(28, 3072, 16, 16, 256, 24576, 256000, tied), extras: plan.Extras{Activation: "gelu"}},
	"gemma2": {defaults: sizes(26, 2304, 8, 4, 256, 9216, 256000, tied, window(4096)), extras: gemma2, attention: fullEvery(2, 's')},
	"gemma3": {defaults: sizes(26, 2304, 8, 4, 256, 9216, 262208, tied, window(4096)), extras: gemma3, attention: fullEvery(6, 's', "sliding_window_pattern")},
	"gemma4": {
		defaults: sizes(30, 2304, 8, 4, 256, 9216, 262144, tied, window(512), keys{"global_head_dim": 512, "hidden_size_per_layer_input": 256}),
		extras:   gemma3, attention: fullEvery(6, 's'), finish: finishGemma4,
	},

	"deepseek_v2":   {defaults: sizes(32, 4096, 32, 0, 0, 11008, 102400, experts(64, 0, 1407, 2, 0), latent(1536, 512, 128, 128))},
	"deepseek_v3":   deepSeekV3,
	"kimi_k2":       deepSeekV3,
	"glm4":          {defaults: sizes(40, 4096, 32, 2, 128, 13696, 151552, biased), extras: plan.Extras{PostNorms: true}, unbiasedOutput: true},
	"glm4_moe":      {defaults: sizes(46, 4096, 96, 8, 0, 10944, 151552, experts(128, 8, 1408, 1, 1)), unbiasedOutput: true, finish: finishGLM},
	"glm4_moe_lite": {defaults: sizes(47, 2048, 20, 0, 0, 10240, 154880, experts(64, 4, 1536, 1, 1), latent(768, 512, 192, 256))},
	"gpt_oss": {
		defaults: sizes(36, 2880, 64, 8, 64, 2880, 201088, experts(128, 4, 0, 0, 0), biased, window(128)),
		extras:   plan.Extras{MLPBias: true, Activation: "quick_gelu"}, attention: fullEvery(2, 's'), finish: finishGPTOSS,
	},
	"minimax_m2": {defaults: sizes(62, 3072, 48, 8, 128, 1536, 200064, experts(256, 8, 0, 0, 0)), finish: normWholeQueries},
	"mimo_v2_flash": {
		defaults:       sizes(48, 4096, 64, 4, 192, 16384, 152576, experts(256, 8, 2048, 0, 1), window(128), keys{"v_head_dim": 128}),
		unbiasedOutput: true, attention: mimoAttention, finish: finishMiMo,
	},
	"seed_oss": {defaults: sizes(64, 4096, 80, 8, 128, 27648, 155136, biased), unbiasedOutput: true, finish: finishSeed},
	"ernie4_5": {defaults: sizes(18, 1024, 16, 2, 128, 3072, 103424, tied)},
	"exaone4":  {defaults: sizes(32, 4096, 32, 32, 0, 16384, 102400, window(4096)), extras: headNorms, attention: fullEvery(4, 's')},

	"nemotron": {defaults: sizes(32, 6144, 48, 0, 0, 24576, 256000), plainMLP: true, extras: plan.Extras{NormBias: true, Activation: "relu2"}},
	"nemotron_h": {
		defaults: sizes(4, 4096, 32, 8, 128, 21504, 131072, experts(8, 2, 7688, 0, 0), keys{
			"moe_shared_expert_intermediate_size": 7688, "n_groups": 8, "ssm_state_size": 128, "mamba_num_heads": 128, "mamba_head_dim": 64,
			"conv_kernel": 4, "use_conv_bias": true,
		}),
		plainMLP: true, extras: plan.Extras{Activation: "relu2"}, finish: finishNemotronH,
	},
	"granite":          {defaults: sizes(32, 4096, 32, 0, 0, 11008, 32000)},
	"granitemoe":       {defaults: sizes(32, 4096, 32, 0, 0, 11008, 32000, experts(8, 2, 0, 0, 0))},
	"granitemoeshared": {defaults: sizes(32, 4096, 32, 0, 0, 11008, 32000, experts(8, 2, 0, 0, 0))},
	"granitemoehybrid": {
		defaults: sizes(32, 4096, 32, 0, 0, 11008, 32000, experts(8, 2, 0, 0, 0), keys{
			"shared_intermediate_size": 1024, "mamba_n_groups": 1, "mamba_d_state": 256, "mamba_n_heads": 128, "mamba_expand": 2,
			"mamba_d_conv": 4, "mamba_conv_bias": true,
		}),
		attention: func(*reader) string { return "m" }, finish: finishGraniteHybrid,
	},

	"olmo2":   {defaults: sizes(32, 4096, 32, 0, 0, 11008, 50304), finish: normWholeQueries},
	"olmo3":   {defaults: sizes(32, 4096, 32, 0, 0, 11008, 50304, window(4096)), attention: fullEvery(4, 's'), finish: normWholeQueries},
	"olmoe":   {defaults: sizes(16, 2048, 16, 0, 0, 2048, 50304, experts(64, 8, 0, 0, 0)), finish: normWholeQueries},
	"cohere":  {defaults: sizes(40, 8192, 64, 0, 0, 22528, 256000, tied), finish: finishCohere},
	"cohere2": {defaults: sizes(40, 8192, 64, 0, 0, 22528, 256000, tied, window(4096)), attention: fullEvery(4, 's', "sliding_window_pattern"), finish: finishCohere},

	"gpt2":        {defaults: gpt2Sizes, plainMLP: true, extras: allBiases, finish: finishGPT2},
	"gpt_bigcode": {defaults: sizes(0, 0, 0, 0, 0, 0, 0, gpt2Sizes, keys{"multi_query": true}), plainMLP: true, extras: allBiases, finish: finishGPT2},
	"gpt_neox":    {defaults: sizes(44, 6144, 64, 0, 0, 24576, 50432, biased), plainMLP: true, extras: plan.Extras{MLPBias: true, NormBias: true}},
	"starcoder2": {
		defaults: sizes(30, 3072, 24, 2, 0, 12288, 49152, tied, keys{"use_bias": true}),
		plainMLP: true, extras: plan.Extras{NormBias: true}, attention: allSliding,
	},
}

func qwenHybrid(defaults keys) family {
	return family{defaults: defaults, extras: headNorms, attention: fullEvery(4, 'l', "full_attention_interval"), finish: finishQwenHybrid}
}
