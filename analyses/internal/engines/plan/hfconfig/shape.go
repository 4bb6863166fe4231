package hfconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/plan"
)

// readShape reads the keys that mean the same in every family, and then lets the family add its own.
func (r *reader) readShape(f family) {
	s := &r.Shape
	*s = plan.Shape{
		Layers:         r.required("layers", "num_hidden_layers", "n_layer", "n_layers", "num_layers"),
		Hidden:         r.required("hidden", "hidden_size", "n_embd", "d_model"),
		Heads:          r.required("heads", "num_attention_heads", "n_head", "n_heads"),
		Vocab:          r.required("vocab", "vocab_size"),
		KVHeads:        r.size("num_key_value_heads", "num_kv_heads"),
		HeadDim:        r.size("qk_nope_head_dim", "head_dim", "attention_head_dim"),
		FFN:            r.size("intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"),
		GatedMLP:       !f.plainMLP,
		TiedEmbeddings: r.flag("tie_word_embeddings"),
		Extras:         f.extras,
	}
	if r.uncountable || s.Layers > plan.MaxLayers {
		return
	}
	biased := r.flag("attention_bias", "qkv_bias", "use_bias")
	s.Extras.QKVBias = s.Extras.QKVBias || biased
	s.Extras.OutputBias = s.Extras.OutputBias || biased && !f.unbiasedOutput
	s.Extras.MLPBias = s.Extras.MLPBias || r.flag("mlp_bias", "use_bias")
	if rank := r.size("kv_lora_rank"); rank > 0 {
		s.Latent = plan.Latent{KVRank: rank, QueryRank: r.size("q_lora_rank"), RotaryDim: r.size("qk_rope_head_dim"), ValueDim: r.size("v_head_dim")}
		s.KVHeads = 0 // every head has its own
	}
	r.readExperts()
	if s.Experts.Count > 0 && s.Extras.MLPBias && !f.extras.MLPBias {
		r.cannotCount("has experts and mlp_bias, which implementations count differently")
	}
	r.readAttention(f)
	if f.finish != nil {
		f.finish(r, s)
	}
	r.simplify()
}

func (r *reader) readExperts() {
	s := &r.Shape
	count := r.size("n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts")
	if count < 2 {
		return
	}
	width := r.size("moe_intermediate_size")
	s.Experts = plan.Experts{
		Count: count, FFN: width, DenseLayers: r.size("first_k_dense_replace"), Hidden: r.size("moe_latent_size"),
		PerToken:  r.required("experts_per_token", "num_experts_per_tok", "experts_per_token", "moe_topk", "top_k_experts", "moe_k"),
		SharedFFN: r.size("shared_expert_intermediate_size", "moe_shared_expert_intermediate_size", "shared_intermediate_size"),
	}
	if s.Experts.SharedFFN == 0 {
		s.Experts.SharedFFN = r.size("n_shared_experts", "moe_num_shared_experts") * cmp.Or(width, s.FFN)
	}
	if s.Mix.MLP = r.listed(map[string]byte{"dense": 'd', "sparse": 'e', "0": 'd', "1": 'e'}, "mlp_layer_types", "moe_layer_freq"); s.Mix.MLP != "" {
		s.Experts.DenseLayers = 0
		r.forgetDefaults("first_k_dense_replace")
		return
	}
	// DeepSeek counts every nth layer from the first, and the others count up to it.
	fromFirst, upTo := max(1, r.size("moe_layer_freq")), max(1, r.size("decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_interval"))
	_, dense := r.list("mlp_only_layers")
	_, sparse := r.list("moe_layers")
	s.Mix.MLP = r.pattern('e', 'd', func(layer int) bool {
		if sparse != nil {
			return slices.Contains(sparse, strconv.Itoa(layer))
		}
		return layer >= s.Experts.DenseLayers && layer%fromFirst == 0 && (layer+1)%upTo == 0 && !slices.Contains(dense, strconv.Itoa(layer))
	})
}

var attentionLetters = map[string]byte{
	"full_attention": 'f', "attention": 'f', "sliding_attention": 's', "chunked_attention": 'c', "linear_attention": 'l', "mamba": 'm',
}

func (r *reader) readAttention(f family) {
	mix := &r.Shape.Mix
	if f.attention == nil {
		return
	}
	mix.Window = r.size("sliding_window", "attention_chunk_size")
	if mix.Attention = r.listed(attentionLetters, "layer_types", "layers_block_type"); mix.Attention == "" {
		mix.Attention = f.attention(r)
	}
}

// listed reads a list that has an item for each layer, as one letter for each.
func (r *reader) listed(letters map[string]byte, names ...string) string {
	name, items := r.list(names...)
	if len(items) == 0 {
		return ""
	}
	if len(items) < r.Shape.Layers {
		r.refuse(name, fmt.Sprintf("a list of all %d layers", r.Shape.Layers))
		return ""
	}
	pattern := make([]byte, r.Shape.Layers)
	for i := range pattern {
		if pattern[i] = letters[items[i]]; pattern[i] == 0 {
			r.cannotCount(fmt.Sprintf("has layers of the unknown kind %.40q", items[i]))
			return ""
		}
	}
	return string(pattern)
}

// pattern gives each layer the first letter if it passes the test, and else the second.
func (r *reader) pattern(yes, no byte, test func(layer int) bool) string {
	pattern := make([]byte, r.Shape.Layers)
	for layer := range pattern {
		if pattern[layer] = no; test(layer) {
			pattern[layer] = yes
		}
	}
	return string(pattern)
}

// simplify writes the kinds of layer in their shortest form, so that they extend to more layers,
// and so that dense_layers can change the leading ones.
func (r *reader) simplify() {
	s, mix := &r.Shape, &r.Shape.Mix
	if mix.Window == 0 {
		mix.Attention = strings.NewReplacer("s", "f", "c", "f").Replace(mix.Attention)
	}
	if !strings.ContainsAny(mix.Attention, "sc") {
		mix.Window = 0
	}
	if rest := strings.TrimLeft(mix.MLP, "d"); s.Experts.Count > 0 && mix.MLP != "" && strings.Trim(rest, "e") == "" {
		s.Experts.DenseLayers, mix.MLP = len(mix.MLP)-len(rest), ""
	}
	if mix.Attention, mix.MLP = period(mix.Attention), period(mix.MLP); mix.Attention == "f" {
		mix.Attention = ""
	}
}

// period gives the shortest start of a pattern that, repeated, makes all of it.
func period(pattern string) string {
	for length := 1; length < len(pattern); length++ {
		if strings.HasPrefix(pattern, pattern[length:]) {
			return pattern[:length]
		}
	}
	return pattern
}
