package hfconfig

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/plan"
)

func mustRead(t *testing.T, text string) *Model {
	t.Helper()
	m, err := Read("config.json", []byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return m
}

// Each count is that of the model which transformers 5.17 builds from the config, on the meta device.
func TestFamiliesAreCountedAsTransformersBuildsThem(t *testing.T) {
	// Transformers lacks kimi_k2, and its defaults for glm4_moe make no whole head. Published files cover both.
	tested := []string{"kimi_k2", "glm4_moe"}
	for line := range bytes.Lines(enginetest.Read(t, "testdata/counts.jsonl")) {
		var c struct {
			Parameters int64
			Config     json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if m := mustRead(t, string(c.Config)); m.Needs != nil || m.Shape.Parameters() != c.Parameters {
			t.Errorf("%s has %d parameters and needs %v, want %d", c.Config, m.Shape.Parameters(), m.Needs, c.Parameters)
		}
		tested = append(tested, strings.TrimSuffix(strings.Split(string(c.Config), `"`)[3], "_text"))
	}
	for name := range families {
		if !slices.Contains(tested, name) {
			t.Errorf("no count covers the family %s", name)
		}
	}
}

func TestPublishedHybridsAreCountedAsTransformersBuildsThem(t *testing.T) {
	for name, want := range map[string]int64{
		"nemotron-3-super": 120_668_687_360, "qwen3-next-80b-a3b": 79_674_391_296, "qwen3.5-35b-a3b": 34_660_610_688,
		"gemma-4-26b-a4b": 25_233_141_760, "mimo-v2-flash": 308_778_768_832,
	} {
		if m := mustRead(t, string(enginetest.Corpus(t, "data/models/"+name+"/config.json"))); m.Needs != nil || m.Shape.Parameters() != want {
			t.Errorf("%s has %d parameters and needs %v, want %d", name, m.Shape.Parameters(), m.Needs, want)
		}
	}
}

func TestLlama4HasASharedExpertAndDenseLayersBetween(t *testing.T) {
	small := mustRead(t, `{"model_type":"llama4_text","hidden_size":1024,"intermediate_size":2048,"intermediate_size_mlp":4096,"num_hidden_layers":4,
		"num_attention_heads":8,"num_key_value_heads":2,"head_dim":128,"num_local_experts":4,"num_experts_per_tok":1,"vocab_size":32000}`).Shape
	if small.Parameters() != 201_876_480 || small.ActiveParameters() != 126_379_008 {
		t.Errorf("it has %d parameters, %d active", small.Parameters(), small.ActiveParameters())
	}
	read := mustRead(t, `{"text_config":{"model_type":"llama4_text","num_local_experts":128,"interleave_moe_layer_step":2}}`).Shape
	if builtIn, _ := plan.ModelNamed("llama-4-maverick"); read.Filled() != builtIn.Filled() {
		t.Errorf("Maverick reads as %+v, but is built in as %+v", read, builtIn)
	}
}

func TestOmittedKeysTakeTheFamilysDefaultsAndAreListed(t *testing.T) {
	m := mustRead(t, `{"model_type":"gemma3","text_config":{"model_type":"gemma3_text","hidden_size":1024,"intermediate_size":4096,"num_hidden_layers":4}}`)
	if m.Shape.Parameters() != 344_017_920 || !slices.Contains(m.Defaults, "num_attention_heads = 8") {
		t.Errorf("it has %d parameters, with the defaults %q", m.Shape.Parameters(), m.Defaults)
	}
}

func TestOddValuesGiveAnErrorOrASoundShape(t *testing.T) {
	for name, f := range families {
		for key := range f.defaults {
			for _, value := range []any{nil, 0, 1, 1 << 30, "x", []any{1}} {
				text, _ := json.Marshal(keys{"model_type": name, "hybrid_override_pattern": "ME*-", key: value}) // plain values
				if m, err := Read("config.json", text); err == nil && m.Needs == nil && m.Shape.Parameters() <= 0 {
					t.Errorf("%s has %d parameters", text, m.Shape.Parameters())
				}
			}
		}
	}
}

func TestWhatCannotBeCountedNamesTheKeysToGive(t *testing.T) {
	const basics = `"num_hidden_layers":2,"hidden_size":64,"num_attention_heads":4,"vocab_size":100,"intermediate_size":128,`
	for text, want := range map[string]string{
		`{"model_type":"jamba",` + basics + `"hidden_act":"silu","attn_layer_period":8}`:  "layers",
		`{"model_type":"new",` + basics + `"hidden_act":"silu","num_experts":16}`:         "shared_expert_ffn",
		`{"model_type":"new",` + basics + `"hidden_act":"silu","layer_pattern":"MA"}`:     "ffn",
		`{"model_type":"new",` + basics + `"hidden_act":"gelu"}`:                          "gated_mlp",
		`{"model_type":"qwen3",` + basics + `"layer_types":["full_attention","novel"]}`:   "hidden",
		`{"model_type":"gemma4_text",` + basics + `"hidden_size_per_layer_input":256}`:    "vocab",
		`{"model_type":"nemotron_h",` + basics + `"hybrid_override_pattern":"MX"}`:        "layers",
		`{"model_type":"deepseek_v2",` + basics + `"num_experts_per_tok":null,"note":""}`: "experts_per_token",
	} {
		if m := mustRead(t, text); !slices.Contains(m.Needs, want) || m.Gap == "" {
			t.Errorf("%s needs %q because it %q, want %s among them", text, m.Needs, m.Gap, want)
		}
	}
}
