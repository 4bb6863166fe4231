package hfconfig

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/plan"
)

func allSliding(*reader) string { return "s" }

func slidingOnTop(r *reader) string {
	sliding, first := r.flag("use_sliding_window"), r.size("max_window_layers")
	return r.pattern('s', 'f', func(layer int) bool { return sliding && layer >= first })
}

// fullEvery makes every nth layer full, where n is in one of the keys, or else the usual one.
func fullEvery(usual int, other byte, names ...string) func(*reader) string {
	return func(r *reader) string {
		n := cmp.Or(r.size(names...), usual)
		return r.pattern('f', other, func(layer int) bool { return (layer+1)%n == 0 })
	}
}

// finishLlama4 adds the shared expert, which no key mentions.
func finishLlama4(r *reader, s *plan.Shape) {
	s.Experts.FFN, s.Experts.SharedFFN, s.FFN = s.FFN, s.FFN, r.size("intermediate_size_mlp")
}

func gateSharedExpert(_ *reader, s *plan.Shape) { s.Extras.PerSparse = s.Hidden }

func finishQwenHybrid(r *reader, s *plan.Shape) {
	mix := &s.Mix
	mix.KeyHeads, mix.KeyDim = r.size("linear_num_key_heads"), r.size("linear_key_head_dim")
	mix.ValueHeads, mix.ValueDim = r.size("linear_num_value_heads"), r.size("linear_value_head_dim")
	mix.ConvWidth, mix.OutputGate = r.size("linear_conv_kernel_dim"), true
	gateSharedExpert(r, s)
}

// finishGemma4 gives the full layers their own heads. Its dense MLP runs beside the experts, like a shared one.
func finishGemma4(r *reader, s *plan.Shape) {
	if r.size("hidden_size_per_layer_input") > 0 || r.size("num_kv_shared_layers") > 0 {
		r.cannotCount("has embeddings for each layer, or layers that share keys and values, which are not modelled")
	}
	mix := &s.Mix
	if mix.Attention != "" {
		mix.Attention = mix.Attention[:len(mix.Attention)-1] + "f"
	}
	mix.WindowKVHeads, mix.WindowHeadDim, mix.KeysAsValues = s.KVHeads, s.HeadDim, r.flag("attention_k_eq_v")
	// Newer files list the full layers' sizes layer by layer.
	if byLayer, _ := r.values["per_layer_config"].(keys); len(byLayer) > 0 {
		sizes, _ := byLayer[slices.Max(slices.Collect(maps.Keys(byLayer)))].(keys)
		r.values["global_head_dim"], r.values["num_global_key_value_heads"] = sizes["head_dim"], sizes["num_key_value_heads"]
	}
	if s.HeadDim = cmp.Or(r.size("global_head_dim"), s.HeadDim); mix.KeysAsValues {
		s.KVHeads = cmp.Or(r.size("num_global_key_value_heads"), s.KVHeads)
	}
	if !r.flag("enable_moe_block") {
		s.Experts = plan.Experts{}
		return
	}
	// Three more norms, and the router's two scales.
	s.Experts.SharedFFN, s.Extras.PerSparse = s.FFN, 4*s.Hidden+s.Experts.Count
}

func finishGLM(r *reader, s *plan.Shape) { s.Extras.HeadNorms = r.flag("use_qk_norm") }

func finishSeed(r *reader, s *plan.Shape) { s.Extras.OutputBias = r.flag("attention_out_bias") }

// finishGPTOSS adds a sink to each head, and a bias to the router.
func finishGPTOSS(_ *reader, s *plan.Shape) {
	s.Extras.PerFull, s.Extras.PerWindowed, s.Extras.PerSparse = s.Heads, s.Heads, s.Experts.Count
}

// normWholeQueries adds a norm over all queries together, and one over all keys.
func normWholeQueries(_ *reader, s *plan.Shape) {
	filled := s.Filled()
	s.Extras.PerFull = (filled.Heads + filled.KVHeads) * filled.HeadDim
	s.Extras.PerWindowed = s.Extras.PerFull
}

// finishCohere takes away a norm, since attention and the MLP run side by side behind one.
func finishCohere(r *reader, s *plan.Shape) {
	if r.flag("use_qk_norm") {
		normWholeQueries(r, s)
	}
	s.Extras.PerFull -= s.Hidden
	s.Extras.PerWindowed -= s.Hidden
}

func finishGPT2(r *reader, s *plan.Shape) {
	s.Extras.Positions = r.size("n_positions", "max_position_embeddings")
	if r.flag("multi_query") {
		s.KVHeads = 1
	}
}

func mimoAttention(r *reader) string {
	listed := r.listed(map[string]byte{"0": 'f', "1": 's'}, "hybrid_layer_pattern")
	return cmp.Or(listed, r.pattern('f', 's', func(layer int) bool { return layer == 0 || (layer+1)%6 == 0 }))
}

// finishMiMo gives the sliding layers their own heads, each with a sink.
func finishMiMo(r *reader, s *plan.Shape) {
	s.Latent.ValueDim, s.Extras.PerWindowed = r.size("v_head_dim"), s.Heads
	s.Mix.WindowKVHeads, s.Mix.WindowHeadDim = cmp.Or(r.size("swa_num_key_value_heads"), 2*s.KVHeads), r.size("swa_head_dim")
}

// nemotronLayers gives the attention and the MLP of each kind of layer, which has only one of the two.
var nemotronLayers = map[string]string{
	"M": "m-", "mamba": "m-", "linear_attention": "m-", "*": "f-", "attention": "f-", "full_attention": "f-",
	"-": "-d", "mlp": "-d", "E": "-e", "moe": "-e",
}

func finishNemotronH(r *reader, s *plan.Shape) {
	_, layers := r.list("layers_block_type", "layer_types")
	if pattern, ok := r.values["hybrid_override_pattern"].(string); ok && layers == nil {
		layers = strings.Split(pattern, "")
	}
	if len(layers) == 0 {
		r.cannotCount(`has no "hybrid_override_pattern" to give its layers' kinds`)
	}
	if len(layers) > plan.MaxLayers {
		s.Layers = len(layers) // which Shape.Check refuses
		return
	}
	var attention, mlp []byte
	for _, kind := range layers {
		letters, known := nemotronLayers[kind]
		if !known {
			r.cannotCount(fmt.Sprintf("has layers of the unknown kind %.40q", kind))
			return
		}
		attention, mlp = append(attention, letters[0]), append(mlp, letters[1])
	}
	s.Layers, s.Mix.Attention, s.Mix.MLP = len(layers), string(attention), string(mlp)
	r.forgetDefaults("num_hidden_layers")
	if !strings.Contains(s.Mix.MLP, "e") {
		s.Experts = plan.Experts{}
		r.forgetDefaults("num_experts", "moe_")
	}
	r.readMamba(r.size("mamba_head_dim"))
}

func (r *reader) forgetDefaults(prefixes ...string) {
	for _, prefix := range prefixes {
		r.Defaults = slices.DeleteFunc(r.Defaults, func(note string) bool { return strings.HasPrefix(note, prefix) })
	}
}

// finishGraniteHybrid takes the shared MLP as the only one of a model without experts.
func finishGraniteHybrid(r *reader, s *plan.Shape) {
	s.Mix.Attention = strings.ReplaceAll(s.Mix.Attention, "l", "m")
	if s.Experts.Count == 0 {
		s.FFN = r.size("shared_intermediate_size")
	}
	r.readMamba(r.size("mamba_expand") * s.Hidden / max(1, r.size("mamba_n_heads")))
}

func (r *reader) readMamba(headDim int) {
	mix := &r.Shape.Mix
	mix.KeyHeads, mix.KeyDim = r.size("mamba_n_groups", "n_groups"), r.size("mamba_d_state", "ssm_state_size")
	mix.ValueHeads, mix.ValueDim, mix.ConvWidth = r.size("mamba_n_heads", "mamba_num_heads"), headDim, r.size("mamba_d_conv", "conv_kernel")
	if !r.flag("mamba_conv_bias", "use_conv_bias") || r.flag("mamba_proj_bias") {
		r.cannotCount("has Mamba layers with unusual biases, which are not modelled")
	}
}
