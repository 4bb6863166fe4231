package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/units"
)

// maxConfigBytes is far above a config.json, but below the weights or tokenizer named by mistake.
const maxConfigBytes = 8 << 20

// A family is what a model_type implies and no key announces.
type family struct {
	plainMLP, tied, learnedPositions bool
	extras                           model.Extras
}

var (
	allBiases = model.Extras{QKVBias: true, OutputBias: true, MLPBias: true, NormBias: true}

	families = map[string]family{
		"llama": {}, "mistral": {}, "mixtral": {}, "phi3": {}, "granite": {},
		"deepseek_v2": {}, "deepseek_v3": {}, "kimi_k2": {},
		"qwen2":       {extras: model.Extras{QKVBias: true}},
		"qwen2_moe":   {extras: model.Extras{QKVBias: true}},
		"qwen3":       {extras: model.Extras{HeadNorms: true}},
		"qwen3_moe":   {extras: model.Extras{HeadNorms: true}},
		"gemma":       {tied: true},
		"gemma2":      {tied: true, extras: model.Extras{PostNorms: true}},
		"gemma3_text": {tied: true, extras: model.Extras{PostNorms: true, HeadNorms: true}},
		"gpt2":        {plainMLP: true, tied: true, learnedPositions: true, extras: allBiases},
		"gpt_neox":    {plainMLP: true, extras: allBiases},
	}
)

// pythonNumber matches the values that Python writes and JSON lacks.
var pythonNumber = regexp.MustCompile(`([:,\[]\s*)(NaN|-?Infinity)(\s*[,\]}])`)

// readConfig reads a Hugging Face config.json.
func readConfig(file string, text []byte) (*config, error) {
	if len(text) > maxConfigBytes {
		return nil, diag.At(file, 0, "is over %s, so it is no config.json; name the model's config.json", units.Format(maxConfigBytes, units.Bytes))
	}
	text = pythonNumber.ReplaceAll(text, []byte(`$1"$2"$3`))
	keys := configKeys{file: file, text: text}
	if err := json.Unmarshal(text, &keys.values); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, diag.At(file, keys.line(int(syntax.Offset)-1), "invalid JSON: %v; copy the model's config.json again", err)
		}
		return nil, diag.At(file, 1, "is not a JSON object; name the model's config.json")
	}
	var c config
	if language, nested := keys.values["text_config"].(map[string]any); nested {
		if _, said := language["tie_word_embeddings"]; !said {
			language["tie_word_embeddings"] = keys.values["tie_word_embeddings"]
		}
		keys.values = language
		c.Doubts = append(c.Doubts, "Only the language model of this config.json is counted.")
	}
	kind, _ := keys.values["model_type"].(string)
	traits, known := families[kind]
	if !known {
		// Transformers leaves out a key that has its general default, and this one's is true.
		traits.tied = true
		activation := fmt.Sprint(keys.values["hidden_act"], keys.values["hidden_activation"])
		traits.plainMLP = !slices.ContainsFunc([]string{"silu", "swish", "glu"}, func(gate string) bool { return strings.Contains(activation, gate) })
		c.Doubts = append(c.Doubts, fmt.Sprintf("The model_type %.40q is not known, so it is read as a plain decoder: "+
			"check the parameter count, and set gated_mlp, tied_embeddings or other shape keys if it is off.", kind))
	}
	c.Shape = keys.shape(traits)
	if c.Shape.Experts.Count > 0 && (keys.size("decoder_sparse_step", "moe_layer_freq", "interleave_moe_layer_step") > 1 || len(param.List(keys.values["mlp_only_layers"])) > 0) {
		c.Doubts = append(c.Doubts, "This model mixes dense layers among its expert layers, but all are counted as having experts; set dense_layers to their number.")
	}
	if err := keys.problems.Err(); err != nil {
		return nil, err
	}
	if err := c.Shape.Check(); err != nil {
		return nil, diag.At(file, 0, "%v", err)
	}
	return &c, nil
}

// configKeys reads the keys of a config.json, and collects what is wrong with them.
type configKeys struct {
	file     string
	text     []byte
	values   map[string]any
	problems diag.List
}

func (k *configKeys) shape(traits family) model.Shape {
	s := model.Shape{
		Layers:         k.required("num_hidden_layers", "n_layer", "n_layers", "num_layers"),
		Hidden:         k.required("hidden_size", "n_embd", "d_model"),
		Heads:          k.required("num_attention_heads", "n_head", "n_heads"),
		Vocab:          k.required("vocab_size"),
		KVHeads:        k.size("num_key_value_heads", "num_kv_heads"),
		HeadDim:        k.size("qk_nope_head_dim", "head_dim"),
		FFN:            k.size("intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"),
		GatedMLP:       !traits.plainMLP,
		TiedEmbeddings: k.flag("tie_word_embeddings", traits.tied),
		Extras:         traits.extras,
	}
	s.Extras.QKVBias = k.flag("attention_bias", s.Extras.QKVBias)
	s.Extras.OutputBias = k.flag("attention_bias", s.Extras.OutputBias)
	s.Extras.MLPBias = k.flag("mlp_bias", s.Extras.MLPBias)
	if k.flag("multi_query", false) {
		s.KVHeads = 1
	}
	if traits.learnedPositions {
		s.Extras.Positions = k.size("n_positions", "max_position_embeddings")
	}
	if rank := k.size("kv_lora_rank"); rank > 0 {
		s.Latent = model.Latent{KVRank: rank, QueryRank: k.size("q_lora_rank"), RotaryDim: k.size("qk_rope_head_dim"), ValueDim: k.size("v_head_dim")}
	}
	if experts := k.size("n_routed_experts", "num_local_experts", "num_experts"); experts > 1 {
		width := k.size("moe_intermediate_size")
		s.Experts = model.Experts{
			Count: experts, PerToken: k.required("num_experts_per_tok", "experts_per_token", "moe_topk"), FFN: width,
			SharedFFN:   cmp.Or(k.size("shared_expert_intermediate_size"), k.size("n_shared_experts")*cmp.Or(width, s.FFN)),
			DenseLayers: k.size("first_k_dense_replace"),
		}
	}
	return s
}

// size reads the first of the keys that has a value, or gives 0.
func (k *configKeys) size(names ...string) int {
	for _, name := range names {
		if k.values[name] == nil {
			continue
		}
		number, ok := param.Number(k.values[name])
		if !ok || number != math.Trunc(number) || number < 0 || number > math.MaxInt32 {
			k.refuse(name, "a whole number")
			return 1 // so that it is not reported as missing too
		}
		return int(number)
	}
	return 0
}

func (k *configKeys) required(names ...string) int {
	size := k.size(names...)
	if size == 0 && k.problems == nil {
		k.problems = append(k.problems, diag.At(k.file, 0,
			"has no %q above 0; name the config.json of a decoder model, or write the shape as layers, hidden and heads", names[0]))
	}
	return size
}

func (k *configKeys) flag(name string, usual bool) bool {
	if k.values[name] == nil {
		return usual
	}
	flag, ok := k.values[name].(bool)
	if !ok {
		k.refuse(name, "true or false")
	}
	return flag
}

func (k *configKeys) refuse(name, wanted string) {
	written, _ := json.Marshal(k.values[name]) // it came from JSON
	k.problems = append(k.problems, diag.At(k.file, k.line(bytes.Index(k.text, []byte(`"`+name+`"`))), "%s must be %s, not %.40s", name, wanted, written))
}

func (k *configKeys) line(offset int) int {
	return 1 + bytes.Count(k.text[:max(0, min(offset, len(k.text)))], []byte("\n"))
}
