package job

import (
	"strings"

	model "github.com/shardbook/shardbook/analyses/plan"
)

// A flavor is a model that torchtitan knows by name.
type flavor struct {
	name, flavor string
	// base is a built-in model, and alter, if set, says how the flavor differs from it.
	base  string
	alter func(*model.Shape)
}

var flavors = []flavor{
	{"llama3", "8B", "llama-3.1-8b", nil},
	{"llama3", "70B", "llama-3.1-70b", nil},
	{"llama3", "405B", "llama-3.1-405b", nil},
	{"llama4", "17bx16e", "llama-4-scout", nil},
	{"llama4", "17bx128e", "llama-4-maverick", nil},
	{"deepseek_v3", "16B", "deepseek-v2-lite", nil},
	{"deepseek_v3", "236B", "deepseek-v3", func(s *model.Shape) {
		s.Layers, s.Hidden, s.FFN, s.Vocab = 60, 5120, 12288, 102400
		s.Experts = model.Experts{Count: 160, PerToken: 6, FFN: 1536, SharedFFN: 2 * 1536, DenseLayers: 1}
	}},
	{"deepseek_v3", "671B", "deepseek-v3", nil},
	{"qwen3", "0.6B", "qwen3-8b", qwen3(28, 1024, 16, 3072, true)},
	{"qwen3", "1.7B", "qwen3-8b", qwen3(28, 2048, 16, 6144, true)},
	{"qwen3", "4B", "qwen3-8b", qwen3(36, 2560, 32, 9728, true)},
	{"qwen3", "8B", "qwen3-8b", nil},
	{"qwen3", "14B", "qwen3-8b", qwen3(40, 5120, 40, 17408, false)},
	{"qwen3", "32B", "qwen3-32b", nil},
	{"qwen3", "30B-A3B", "qwen3-30b-a3b", nil},
	{"qwen3", "235B-A22B", "qwen3-235b-a22b", nil},
	{"gpt_oss", "20b", "gpt-oss-20b", nil},
	{"gpt_oss", "120b", "gpt-oss-120b", nil},
	// Only the releases of 2024 have these.
	{"llama2", "7B", "llama-2-7b", nil},
	{"llama2", "13B", "llama-2-13b", nil},
	{"llama2", "70B", "llama-2-70b", nil},
}

func qwen3(layers, hidden, heads, ffn int, tied bool) func(*model.Shape) {
	return func(s *model.Shape) {
		s.Layers, s.Hidden, s.Heads, s.FFN, s.TiedEmbeddings = layers, hidden, heads, ffn, tied
	}
}

func (f flavor) shape() model.Shape {
	shape, _ := model.ModelNamed(f.base)
	if f.alter != nil {
		f.alter(&shape)
	}
	return shape
}

// essence normalises a shape and removes its biases and norms, so that two shapes can be compared.
func essence(s model.Shape) model.Shape {
	s = s.Filled()
	s.Extras = model.Extras{Positions: s.Extras.Positions}
	for _, pattern := range []*string{&s.Mix.Attention, &s.Mix.MLP} {
		if *pattern != "" && s.Layers > 0 {
			*pattern = strings.Repeat(*pattern, s.Layers/len(*pattern)+1)[:s.Layers]
		}
	}
	if s.Experts.Count > 0 && s.Experts.DenseLayers == 0 && s.Mix.MLP == "" {
		s.FFN = 0 // no layer has it
	}
	return s
}
