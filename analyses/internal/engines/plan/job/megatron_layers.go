//go:build !wasip1

package job

import (
	"regexp"
	"strconv"
	"strings"

	model "github.com/shardbook/shardbook/analyses/plan"
)

// expertPattern has a letter for each layer: d for dense and e for experts.
func (t *translator) expertPattern() string {
	if t.isDeepSpeedMoE() {
		interval := max(1, t.number(2, "expert_interval"))
		return t.eachLayer(func(layer int) string { return either((layer+1)%interval == 0, "e", "d") })
	}
	return t.layerPattern("d", "e", func(layer, period int) bool { return layer%period == 0 }, "moe_layer_freq", "moe_frequency")
}

// layerPattern reads a setting that is a period or a list of 0 and 1, as a letter for each layer.
func (t *translator) layerPattern(zero, one string, isOne func(layer, period int) bool, names ...string) string {
	text := t.phrase(names...)
	bits, isList := expandRepeats(strings.NewReplacer("[", "(", "]", ")", "+", ";", " ", "", `\`, "", `"`, "", "'", "").Replace(text))
	if !strings.ContainsAny(text, "[ ") {
		period := max(1, t.number(1, names...))
		return t.eachLayer(func(layer int) string { return either(isOne(layer, period), one, zero) })
	}
	if !isList || strings.Trim(bits, "01") != "" {
		t.doubtLast("is not a list of 0 and 1")
		return ""
	}
	return strings.NewReplacer("0", zero, "1", one).Replace(bits)
}

func (t *translator) eachLayer(letter func(layer int) string) (pattern string) {
	for layer := range min(t.size("layers"), model.MaxLayers) {
		pattern += letter(layer)
	}
	return pattern
}

// megatronLayers reads the kinds of layer, which have no keys of their own.
func (t *translator) megatronLayers() {
	t.find(program)
	if t.on("decoder_num_layers") {
		t.doubtLast("is for a model with an encoder")
	}
	d, mix := &t.Details, &t.Details.Mix
	if t.isLatent() {
		d.Latent = model.Latent{
			KVRank: t.number(32, "kv_lora_rank"), QueryRank: t.number(0, "q_lora_rank"),
			RotaryDim: t.number(64, "qk_pos_emb_head_dim", "qk_rope_head_dim"), ValueDim: t.number(128, "v_head_dim"),
		}
	}
	if t.size("experts") > 0 {
		d.Experts.Hidden = t.number(0, "moe_latent_size")
	}
	mix.OutputGate = t.on("attention_output_gate")
	allButLast := func(layer, period int) bool { return (layer+1)%period != 0 }
	if window := t.list("window_size"); len(window) > 0 {
		if left, err := strconv.Atoi(window[0]); err == nil && left > 0 {
			mix.Window, mix.Attention = left+1, "s"
		}
		if mix.Window > 0 && t.settings.hasAny("window_attn_skip_freq") {
			mix.Attention = t.layerPattern("f", "s", allButLast, "window_attn_skip_freq")
		}
	}
	if t.choice(map[string]any{"": false, "gated_delta_net": true}, "experimental_attention_variant", "linear_attention_type") == true {
		mix.Attention = t.layerPattern("f", "l", allButLast, "linear_attention_freq")
		mix.KeyHeads, mix.KeyDim = t.number(16, "linear_num_key_heads"), t.number(128, "linear_key_head_dim")
		mix.ValueHeads, mix.ValueDim = t.number(32, "linear_num_value_heads"), t.number(128, "linear_value_head_dim")
		mix.ConvWidth = t.number(4, "linear_conv_kernel_dim")
	}
	if pattern := strings.ReplaceAll(t.text("hybrid_layer_pattern", "hybrid_override_pattern"), "|", ""); pattern != "" {
		t.mamba(pattern)
	} else if t.on("is_hybrid_model", "hybrid_attention_ratio", "hybrid_mlp_ratio") || strings.Contains(t.settings.words("spec"), "mamba") && t.on("spec") {
		t.doubtLast("is for a model with Mamba layers, whose order the job does not give")
	}
}

// mamba reads a pattern in which each layer is Mamba (m), attention (*), an MLP (-) or experts (e).
func (t *translator) mamba(pattern string) {
	pattern, _, _ = strings.Cut(pattern, "/") // the rest is for multi-token prediction
	if strings.Trim(pattern, "m*-e") != "" || len(pattern) > model.MaxLayers {
		t.doubtLast("has a value that is not understood")
		return
	}
	mix := &t.Details.Mix
	mix.Attention = strings.NewReplacer("*", "f", "e", "-").Replace(pattern)
	mix.MLP = strings.NewReplacer("m", "-", "*", "-", "-", "d").Replace(pattern)
	mix.KeyHeads, mix.KeyDim, mix.ValueDim = t.number(8, "mamba_num_groups"), t.number(128, "mamba_state_dim"), t.number(64, "mamba_head_dim")
	mix.ValueHeads, mix.ConvWidth = t.number(2*t.size("hidden")/max(1, mix.ValueDim), "mamba_num_heads"), 4
}

// These match an innermost repetition, such as "(tt|)*29", "t*3" or "3*(0)".
var (
	repeatedAfter  = regexp.MustCompile(`(?:\(([^()*]*)\)|([A-Za-z]))\*(\d+)`)
	repeatedBefore = regexp.MustCompile(`(^|[(;])(\d+)\*(\([^()*]*\))`)
	bareGroup      = regexp.MustCompile(`\(([^()*]*)\)([^*]|$)`)
)

// expandRepeats writes out the repetitions of a pipeline layout or a list of layers, and drops
// the commas and semicolons between them.
func expandRepeats(text string) (expanded string, ok bool) {
	const longest = 16 * model.MaxLayers
	for round := 0; round < 200 && len(text) <= longest; round++ {
		text = repeatedBefore.ReplaceAllString(text, "$1$3*$2")
		if m := repeatedAfter.FindStringSubmatch(text); m != nil {
			count, err := strconv.Atoi(m[3])
			if err != nil || count > longest || count*len(m[0]) > 8*longest {
				return "", false
			}
			at := repeatedAfter.FindStringIndex(text)
			text = text[:at[0]] + strings.Repeat(m[1]+m[2], count) + text[at[1]:]
		} else if bareGroup.MatchString(text) {
			text = bareGroup.ReplaceAllString(text, "$1$2")
		} else {
			return strings.NewReplacer(",", "", ";", "").Replace(text), !strings.ContainsAny(text, "()*")
		}
	}
	return "", false
}

// countStages counts the stages of a layout such as "Et*3|(tt|)*29,m|L", or gives 0.
func countStages(layout string) int {
	expanded, ok := expandRepeats(strings.NewReplacer(`\`, "", `"`, "", "'", "", " ", "").Replace(layout))
	if !ok || !strings.Contains(expanded, "|") || strings.Trim(expanded, "EtmL|") != "" {
		return 0
	}
	return strings.Count(expanded, "|") + 1
}
