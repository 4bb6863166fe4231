package plan

import (
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/hfconfig"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	model "github.com/shardbook/shardbook/analyses/plan"
)

const smallConfig = `{
"model_type": "llama", "_name_or_path": "/home/private",
"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2,
"intermediate_size": 100, "vocab_size": 1000, "head_dim": null
}`

// The parts of smallConfig, counted by hand.
const (
	smallTable = 1000 * 64
	smallMLP   = 3 * 64 * 100
	smallLayer = 2*64*64 + 2*64*32 + smallMLP + 2*64
	smallTotal = 2*smallTable + 2*smallLayer + 64
)

func smallWith(keys string) string { return strings.Replace(smallConfig, "\n}", ","+keys+"}", 1) }

func TestPublishedConfigsMatchTheBuiltInModels(t *testing.T) {
	for name, want := range map[string]int64{
		"llama-3.1-8b": 8_030_261_248, "llama-3.1-70b": 70_553_706_496, "mixtral-8x7b": 46_702_792_704,
		"deepseek-v3": 671_026_404_352, "qwen2.5-7b": 7_615_616_512, "gpt2": 124_439_808,
		"deepseek-v2-lite": 15_706_484_224, "kimi-k2": 1_026_408_209_408, "gpt-oss-20b": 20_914_757_184, "gpt-oss-120b": 116_829_156_672,
		"llama-4-scout": 107_769_861_120, "gemma-3-27b": 27_009_346_304, "glm-4.5-air": 106_852_245_504,
	} {
		text := enginetest.Corpus(t, "data/models/"+name+"/config.json")
		r := enginetest.Run(t, Engine, "model = 'config.json'", engine.Memory{"config.json": text})
		if got := value(t, r, "parameters"); got != want {
			t.Errorf("%s has %v parameters, want %d", name, got, want)
		}
		read, _ := hfconfig.Read("config.json", text)
		if builtIn, _ := model.ModelNamed(name); read.Shape.Filled() != builtIn.Filled() || read.Doubts != nil && !strings.Contains(string(text), "text_config") {
			t.Errorf("%s reads as %+v, but is built in as %+v", name, read, builtIn)
		}
	}
}

func TestConfigsAreCountedExactly(t *testing.T) {
	for _, c := range []struct {
		name, text, keys, notice string
		want                     int64
	}{
		{name: "plain", text: smallConfig, want: smallTotal},
		{name: "saved on Windows", text: "\ufeff" + strings.ReplaceAll(smallConfig, "\n", "\r\n"), want: smallTotal},
		{name: "written by Python", text: smallWith(`"limit": [0.0, Infinity], "eps": NaN`), want: smallTotal},
		{name: "numbers as text", text: smallWith(`"hidden_size": "64", "vocab_size": 1000.0`), want: smallTotal},
		{name: "keys beside it win", text: smallConfig, keys: "layers = 3\ntied_embeddings = true", want: smallTotal + smallLayer - smallTable},
		{name: "unannounced biases", text: smallWith(`"model_type": "qwen2"`), want: smallTotal + 2*128},
		{name: "announced biases", text: smallWith(`"attention_bias": true, "mlp_bias": true`), want: smallTotal + 2*(192+264)},
		{name: "gemma", text: smallWith(`"model_type": "gemma2"`), want: smallTotal - smallTable + 2*2*64},
		{name: "experts", text: smallWith(`"num_local_experts": 4, "num_experts_per_tok": 2`), want: smallTotal + 2*(3*smallMLP+4*64), notice: "Routing is assumed to be even"},
		{name: "multimodal", text: `{"text_config": ` + smallConfig + `}`, want: smallTotal, notice: "Only the language model"},
		{name: "unknown type", text: smallWith(`"model_type": "new", "hidden_act": "silu", "tie_word_embeddings": false`), want: smallTotal, notice: "not known"},
		{name: "unknown and silent on tying", text: smallWith(`"model_type": "new", "hidden_act": "silu"`), want: smallTotal - smallTable, notice: "not known"},
	} {
		files := engine.Memory{"m/config.json": []byte(c.text), "m/tokenizer.json": nil}
		r := enginetest.Run(t, Engine, "model = 'm'\n"+c.keys, files)
		if got := value(t, r, "parameters"); got != c.want || c.notice != "" && !noticed(r, c.notice) {
			t.Errorf("%s: %v parameters and notices %v, want %d and %q", c.name, got, r.Notices, c.want, c.notice)
		}
	}
}

func TestKeysBesideAFileFillWhatItLacks(t *testing.T) {
	files := engine.Memory{"c.json": []byte(smallWith(`"model_type": "new", "hidden_act": "gelu", "tie_word_embeddings": false, "vocab_size": null`))}
	if _, err := enginetest.Try(Engine, "model = 'c.json'", files); err == nil || !strings.Contains(err.Error(), "write gated_mlp and vocab beside model") {
		t.Errorf("got %v", err)
	}
	if got := value(t, enginetest.Run(t, Engine, "model = 'c.json'\ngated_mlp = true\nvocab = 1000", files), "parameters"); got != int64(smallTotal) {
		t.Errorf("it has %v parameters, want %d", got, smallTotal)
	}
}

func TestBadConfigsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "c.json:1: invalid JSON",
		smallConfig[:90]:                      "c.json:3: invalid JSON",
		"[1]":                                 "not a JSON object",
		"null":                                `has no "num_hidden_layers"`,
		smallWith(`"hidden_size": -1`):        "c.json:3: hidden_size must be a whole number",
		smallWith(`"mlp_bias": 1`):            "c.json:4: mlp_bias must be true or false",
		smallWith(`"num_hidden_layers": 1e9`): "layers must be from 1",
		smallWith(`"num_experts": 8`):         `has no "num_experts_per_tok"`,
	} {
		if _, err := enginetest.Try(Engine, "model = 'c.json'", engine.Memory{"c.json": []byte(text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzReadConfig(f *testing.F) {
	f.Add(smallConfig)
	f.Add(smallWith(`"n_routed_experts": 4, "num_experts_per_tok": 2, "n_shared_experts": 1, "kv_lora_rank": 8, "first_k_dense_replace": 1`))
	f.Fuzz(func(t *testing.T, text string) {
		r, err := enginetest.Try(Engine, "model = 'c.json'", engine.Memory{"c.json": []byte(text)})
		if err == nil && !(numberOf(t, r, "parameters") > 0 && numberOf(t, r, "step_time_s") > 0) {
			t.Errorf("accepted, with the values %v", r.Values)
		}
	})
}
