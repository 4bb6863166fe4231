// Package hfconfig reads the shape of a model from a Hugging Face config.json.
//
// It counts the families that it knows as the transformers library builds them. For any other
// file it does not guess, but says which of the plan's keys must be given.
package hfconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/units"
)

// maxBytes is far above a config.json, but below the weights or tokenizer named by mistake.
const maxBytes = 8 << 20

// A Model is what a config.json says.
type Model struct {
	Shape plan.Shape
	// MTPLayers counts the layers for multi-token prediction, which are not part of Shape.
	MTPLayers int
	// Doubts are the reasons why the shape may not be the whole model.
	Doubts []string
	// Defaults lists the sizes that the file leaves to its family, as "key = value".
	Defaults []string
	// Needs lists the plan's keys without which Shape is not to be used, and Gap says why.
	Needs []string
	Gap   string
}

// pythonNumber matches the values that Python writes and JSON lacks.
var pythonNumber = regexp.MustCompile(`([:,\[]\s*)(NaN|-?Infinity)(\s*[,\]}])`)

// Read reads the text of a file.
func Read(file string, text []byte) (*Model, error) {
	if len(text) > maxBytes {
		return nil, diag.At(file, 0, "is over %s, so it cannot be a config.json; name the model's config.json", units.Format(maxBytes, units.Bytes))
	}
	text = pythonNumber.ReplaceAll(text, []byte(`$1"$2"$3`))
	r := reader{file: file, text: text}
	if err := json.Unmarshal(text, &r.values); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, diag.At(file, r.line(int(syntax.Offset)-1), "invalid JSON: %v; copy the model's config.json again", err)
		}
		return nil, diag.At(file, 1, "is not a JSON object; name the model's config.json")
	}
	kind := r.enterLanguageModel()
	f, known := families[kind]
	if !known {
		f = r.unknownFamily(kind)
	}
	r.defaults = f.defaults
	r.readShape(f)
	if r.uncountable {
		r.Shape.Experts, r.Shape.Latent, r.Shape.Mix, r.Defaults = plan.Experts{}, plan.Latent{}, plan.Mix{}, nil
	}
	if r.uncountable || !known {
		r.Doubts = append(r.Doubts, fmt.Sprintf("This model of the type %.40q is not known, so it is counted as a plain decoder. Check the parameter count.", kind))
	}
	r.MTPLayers = r.size("num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_modules", "num_mtp_layers")
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	if err := r.Shape.Check(); err != nil && r.Needs == nil {
		return nil, diag.At(file, 0, "%v", err)
	}
	return &r.Model, nil
}

// enterLanguageModel moves to the language model of a multimodal file, and gives its model_type.
func (r *reader) enterLanguageModel() string {
	kind, _ := r.values["model_type"].(string)
	language, nested := r.values["text_config"].(map[string]any)
	if nested || r.values["vision_config"] != nil {
		r.Doubts = append(r.Doubts, "Only the language model of this config.json is counted.")
	}
	if nested {
		if tied := r.values["tie_word_embeddings"]; tied != nil && language["tie_word_embeddings"] == nil {
			language["tie_word_embeddings"] = tied
		}
		inner, _ := language["model_type"].(string)
		kind, r.values = cmp.Or(inner, kind), language
	}
	return strings.TrimSuffix(kind, "_text")
}

// plainKey matches the keys of a Llama-like decoder, and those that do not affect a model's size.
var plainKey = regexp.MustCompile(`^(num_hidden_layers|hidden_size|num_attention_heads|num_key_value_heads|head_dim|intermediate_size|vocab_size|` +
	`tie_word_embeddings|attention_bias|mlp_bias|use_cache|pretraining_tp|auto_map|architectures|quantization_config)$|` +
	`token_id|drop|_eps|rope|rotary|initializer|max_position|max_seq|max_length`)

// unknownFamily takes a file as a plain decoder only if nothing in it says otherwise.
func (r *reader) unknownFamily(kind string) family {
	var strange []string
	for key, value := range r.values {
		if text, isText := value.(string); !plainKey.MatchString(key) && value != nil && value != false && (!isText || strings.Contains(key, "pattern") && text != "") {
			strange = append(strange, prose.Shorten(key, 40))
		}
	}
	slices.Sort(strange)
	activation := fmt.Sprint(r.values["hidden_act"], r.values["hidden_activation"])
	switch {
	case kind == "" && strange == nil && r.values["num_hidden_layers"] == nil: // no model at all, which readShape reports
	case strange != nil:
		r.cannotCount(fmt.Sprintf("has the unknown model_type %.40q, and keys that may change its size (%s)", kind, prose.Some(strange)))
	case r.values["intermediate_size"] == nil:
		r.need(fmt.Sprintf("has the unknown model_type %.40q, and does not give its MLP's width", kind), "ffn", "gated_mlp")
	case !strings.Contains(activation, "silu") && !strings.Contains(activation, "swi"):
		r.need(fmt.Sprintf("has the unknown model_type %.40q, and does not say whether its MLP is gated", kind), "gated_mlp")
	}
	// Transformers leaves out a key that has its general default, and this one's is true.
	return family{defaults: keys{"tie_word_embeddings": true}}
}

// cannotCount asks for the whole shape.
func (r *reader) cannotCount(gap string) {
	r.uncountable = true
	r.need(gap, "layers", "hidden", "heads", "ffn", "vocab", "gated_mlp")
	for key, value := range r.values {
		if number, _ := value.(float64); number > 1 && strings.Contains(key, "expert") {
			r.need(gap, "experts", "experts_per_token", "expert_ffn", "shared_expert_ffn", "dense_layers")
		}
	}
}

func (r *reader) need(gap string, names ...string) {
	r.Gap = cmp.Or(r.Gap, gap)
	for _, name := range names {
		if !slices.Contains(r.Needs, name) {
			r.Needs = append(r.Needs, name)
		}
	}
}
