//go:build !wasip1

package job

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/plan"
)

func (t *translator) megatronShape() {
	for _, key := range [][]string{{"layers", "num_layers", "encoder_num_layers"}, {"hidden", "hidden_size"}, {"heads", "num_attention_heads"}} {
		if t.take(key[0], key[1:]...); !t.settings.hasAny(key[1:]...) {
			t.put("model", nil, Unknown, "it does not give the model's shape")
		}
	}
	if t.Origins["model"].Basis == Unknown {
		return
	}
	t.megatronAttention()
	t.set("gated_mlp", func() any { return t.isGated() })
	t.set("ffn", func() any {
		if t.settings.hasAny("ffn_hidden_size") {
			return t.stated("ffn_hidden_size")
		}
		return either[any](t.on("swiglu"), 8*t.number(0, "hidden_size")/3/64*64, nil)
	})
	t.set("tied_embeddings", func() any {
		return !t.on("untie_embeddings_and_output_weights") && !t.off("share_embeddings_and_output_weights")
	})
	t.megatronExperts()
	if origin := t.trace(t.megatronLayers); origin.Basis == Unknown {
		t.put("model", nil, Unknown, origin.Source)
	}
	t.megatronExtras()
	t.vocabulary()
	if name := builtIn(t.shape()); name != "" && t.Origins["model"].Basis != Unknown {
		t.Details, _ = model.ModelNamed(name)
		t.put("model", name, Stated, "the shape is that of this built-in model")
	}
}

func (t *translator) isGated() bool {
	return t.on("swiglu", "geglu", "quick_geglu", "gated_linear_unit", "glu_activation")
}

// isLatent also knows the flag by its name in MindSpeed.
func (t *translator) isLatent() bool {
	return t.on("multi_latent_attention", "multi_head_latent_attention")
}

func (t *translator) megatronAttention() {
	t.set("kv_heads", func() any {
		// The flag for the groups has a default of 1, which counts only with the flag that turns them on.
		groups := t.settings["num_query_groups"]
		needsSwitch := strings.HasPrefix(groups.written, "--") || t.settings.hasAny("group_query_attention")
		switch {
		case t.isLatent():
			return nil
		case t.text("attention_head_type") == "multiquery":
			return 1
		case t.settings.hasAny("num_key_value_heads"):
			return t.stated("num_key_value_heads")
		case needsSwitch && !t.on("group_query_attention"):
			return nil
		}
		kvHeads := t.stated("num_query_groups")
		return either[any](t.on("group_query_attention") && kvHeads == nil, 1, kvHeads)
	})
	t.set("head_dim", func() any {
		if t.isLatent() {
			return t.number(128, "qk_head_dim", "qk_nope_head_dim")
		}
		return t.stated("kv_channels")
	})
}

func (t *translator) megatronExperts() {
	t.set("experts", func() any {
		if names := []string{"num_experts", "num_moe_experts"}; t.number(0, names...) > 1 {
			if values := t.list(names...); len(values) > 1 && values[0] != values[len(values)-1] {
				t.doubtLast("differs between layers")
			}
			return t.stated(names...)
		}
		return nil
	})
	if _, said := t.Origins["experts"]; !said {
		return // a dump prints the other settings even so
	}
	t.takeOr("experts_per_token", either(t.isDeepSpeedMoE(), 1, 2), "moe_router_topk", "topk")
	t.take("expert_ffn", "moe_ffn_hidden_size", "moe_intermediate_size")
	t.take("shared_expert_ffn", "moe_shared_expert_intermediate_size", "shared_moe_ffn_hidden_size")
	if count := []string{"num_shared_experts", "n_shared_experts"}; t.size("shared_expert_ffn") == 0 && t.settings.hasAny(count...) {
		t.set("shared_expert_ffn", func() any { return t.number(0, count...) * cmp.Or(t.size("expert_ffn"), t.size("ffn")) })
	}
	t.set("dense_layers", func() any {
		pattern := t.expertPattern()
		if rest := strings.TrimLeft(pattern, "d"); strings.Contains(rest, "d") {
			t.Details.Mix.MLP = pattern
		} else if rest != pattern {
			return len(pattern) - len(rest)
		}
		return t.stated("first_k_dense_replace")
	})
}

func (t *translator) isDeepSpeedMoE() bool {
	return t.settings.hasAny("moe_expert_parallel_size", "expert_interval", "topk", "moe_loss_coeff")
}

// megatronExtras reads the small tensors. They matter too little to refuse a job if they are unknown.
func (t *translator) megatronExtras() {
	biases := !t.on("disable_bias_linear") && !t.off("add_bias_linear")
	t.Details.Extras = model.Extras{
		QKVBias: biases || t.on("add_qkv_bias"), OutputBias: biases, MLPBias: biases,
		NormBias:  !strings.HasPrefix(t.text("normalization"), "rms"),
		HeadNorms: t.on("qk_layernorm") && t.Details.Latent.KVRank == 0,
	}
	isLearned := slices.Contains([]string{"", "learned_absolute"}, t.text("position_embedding_type"))
	if isLearned && !t.on("use_rotary_position_embeddings", "no_position_embedding") && !t.off("add_position_embedding") {
		t.Details.Extras.Positions = t.number(0, "max_position_embeddings")
	}
}

// tokenizers gives the vocabulary that a tokenizer's kind or name suggests.
var tokenizers = []struct {
	pattern *regexp.Regexp
	vocab   int
	name    string
}{
	{regexp.MustCompile(`llama[-_]?3`), 128256, "Llama 3"},
	{regexp.MustCompile(`deepseek[-_]?(v3|r1)`), 129280, "DeepSeek-V3"},
	{regexp.MustCompile(`deepseek[-_]?v2`), 102400, "DeepSeek-V2"},
	{regexp.MustCompile(`nemotron.*256k`), 256000, "Nemotron"},
	{regexp.MustCompile(`qwen`), 151936, "Qwen"},
	{regexp.MustCompile(`llama[-_]?2|mixtral|mistral-7b`), 32000, "Llama 2 or Mistral"},
	{regexp.MustCompile(`\bgpt2(bpe|\b)`), 50257, "GPT-2"},
}

// vocabulary is usually in the tokenizer's file, and must then be assumed.
func (t *translator) vocabulary() {
	if t.take("vocab", "vocab_size", "padded_vocab_size", "pad_vocab_size_to"); t.Origins["vocab"].Basis != "" {
		return
	}
	words := t.settings.words("tokenizer_type", "tokenizer_model", "tokenizer_name_or_path", "patch_tokenizer_type")
	if t.settings.hasAny("merge_file") {
		words += " gpt2"
	}
	shape := t.shape()
	for _, tokenizer := range tokenizers {
		if tokenizer.pattern.MatchString(words) {
			t.put("vocab", tokenizer.vocab, Assumed, "the tokenizer looks like that of "+tokenizer.name)
			return
		}
	}
	for _, name := range model.ModelNames() {
		known, _ := model.ModelNamed(name)
		if shape.Vocab = known.Vocab; builtIn(shape) == name {
			t.put("vocab", known.Vocab, Assumed, "the rest of the shape is that of "+name)
			return
		}
	}
	t.put("vocab", 32000, Assumed, "it is in the tokenizer's file")
}

// shape gives the model that the keys and details describe.
func (t *translator) shape() model.Shape {
	s := t.Details
	s.Layers, s.Hidden, s.Heads, s.KVHeads, s.HeadDim = t.size("layers"), t.size("hidden"), t.size("heads"), t.size("kv_heads"), t.size("head_dim")
	s.FFN, s.Vocab, s.GatedMLP, s.TiedEmbeddings = t.size("ffn"), t.size("vocab"), t.Keys.Get("gated_mlp") == true, t.Keys.Get("tied_embeddings") == true
	e := &s.Experts
	e.Count, e.PerToken, e.FFN = t.size("experts"), t.size("experts_per_token"), t.size("expert_ffn")
	e.SharedFFN, e.DenseLayers = t.size("shared_expert_ffn"), t.size("dense_layers")
	return s
}

// builtIn names the built-in model that differs from a shape in biases and norms at most.
func builtIn(shape model.Shape) string {
	for _, name := range model.ModelNames() {
		if known, _ := model.ModelNamed(name); known.Layers == shape.Layers && essence(known) == essence(shape) {
			return name
		}
	}
	return ""
}
