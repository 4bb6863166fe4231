package plan

import (
	"slices"
	"strings"
)

type namedShape struct {
	name  string
	shape Shape
}

var models = []namedShape{
	{"llama-2-7b", llama(32, 4096, 32, 0, 11008, 32000)},
	{"llama-2-13b", llama(40, 5120, 40, 0, 13824, 32000)},
	{"llama-2-70b", llama(80, 8192, 64, 8, 28672, 32000)},
	{"llama-3.1-8b", llama(32, 4096, 32, 8, 14336, 128256)},
	{"llama-3.1-70b", llama(80, 8192, 64, 8, 28672, 128256)},
	{"llama-3.1-405b", llama(126, 16384, 128, 8, 53248, 128256)},
	{"llama-3.2-1b", tied(llama(16, 2048, 32, 8, 8192, 128256))},
	{"llama-3.2-3b", tied(llama(28, 3072, 24, 8, 8192, 128256))},
	{"mistral-7b", llama(32, 4096, 32, 8, 14336, 32000)},
	{"mixtral-8x7b", sparse(llama(32, 4096, 32, 8, 14336, 32000), Experts{Count: 8, PerToken: 2})},
	{"mixtral-8x22b", sparse(llama(56, 6144, 48, 8, 16384, 32000), Experts{Count: 8, PerToken: 2})},
	{"qwen2.5-7b", qwen2(llama(28, 3584, 28, 4, 18944, 152064))},
	{"qwen2.5-32b", qwen2(llama(64, 5120, 40, 8, 27648, 152064))},
	{"qwen2.5-72b", qwen2(llama(80, 8192, 64, 8, 29568, 152064))},
	{"qwen3-8b", qwen3(llama(36, 4096, 32, 8, 12288, 151936))},
	{"qwen3-32b", qwen3(llama(64, 5120, 64, 8, 25600, 151936))},
	{"qwen3-30b-a3b", sparse(qwen3(llama(48, 2048, 32, 4, 6144, 151936)), Experts{Count: 128, PerToken: 8, FFN: 768})},
	{"qwen3-235b-a22b", sparse(qwen3(llama(94, 4096, 64, 4, 12288, 151936)), Experts{Count: 128, PerToken: 8, FFN: 1536})},
	{"deepseek-v3", Shape{
		Layers: 61, Hidden: 7168, Heads: 128, HeadDim: 128, FFN: 18432, Vocab: 129280, GatedMLP: true,
		Experts: Experts{Count: 256, PerToken: 8, FFN: 2048, SharedFFN: 2048, DenseLayers: 3},
		Latent:  Latent{KVRank: 512, QueryRank: 1536, RotaryDim: 64, ValueDim: 128},
	}},
	{"deepseek-v2-lite", Shape{
		Layers: 27, Hidden: 2048, Heads: 16, HeadDim: 128, FFN: 10944, Vocab: 102400, GatedMLP: true,
		Experts: Experts{Count: 64, PerToken: 6, FFN: 1408, SharedFFN: 2816, DenseLayers: 1},
		Latent:  Latent{KVRank: 512, RotaryDim: 64, ValueDim: 128},
	}},
	{"kimi-k2", Shape{
		Layers: 61, Hidden: 7168, Heads: 64, HeadDim: 128, FFN: 18432, Vocab: 163840, GatedMLP: true,
		Experts: Experts{Count: 384, PerToken: 8, FFN: 2048, SharedFFN: 2048, DenseLayers: 1},
		Latent:  Latent{KVRank: 512, QueryRank: 1536, RotaryDim: 64, ValueDim: 128},
	}},
	{"gpt-oss-20b", gptOSS(24, 32)},
	{"gpt-oss-120b", gptOSS(36, 128)},
	{"llama-4-scout", llama4(16, "")},
	{"llama-4-maverick", llama4(128, "de")},
	{"gemma-3-27b", Shape{
		Layers: 62, Hidden: 5376, Heads: 32, KVHeads: 16, HeadDim: 128, FFN: 21504, Vocab: 262208, GatedMLP: true, TiedEmbeddings: true,
		Extras: Extras{HeadNorms: true, PostNorms: true, Activation: "gelu"}, Mix: Mix{Attention: "sssssf", Window: 1024},
	}},
	{"glm-4.5-air", Shape{
		Layers: 46, Hidden: 4096, Heads: 96, KVHeads: 8, HeadDim: 128, FFN: 10944, Vocab: 151552, GatedMLP: true,
		Experts: Experts{Count: 128, PerToken: 8, FFN: 1408, SharedFFN: 1408, DenseLayers: 1}, Extras: Extras{QKVBias: true},
	}},
	{"gpt2", Shape{
		Layers: 12, Hidden: 768, Heads: 12, Vocab: 50257, TiedEmbeddings: true,
		Extras: Extras{Positions: 1024, QKVBias: true, OutputBias: true, MLPBias: true, NormBias: true},
	}},
}

func llama(layers, hidden, heads, kvHeads, ffn, vocab int) Shape {
	return Shape{Layers: layers, Hidden: hidden, Heads: heads, KVHeads: kvHeads, FFN: ffn, Vocab: vocab, GatedMLP: true}
}

func tied(s Shape) Shape {
	s.TiedEmbeddings = true
	return s
}

func sparse(s Shape, experts Experts) Shape {
	s.Experts = experts
	return s
}

func qwen2(s Shape) Shape {
	s.Extras.QKVBias = true
	return s
}

func qwen3(s Shape) Shape {
	s.HeadDim, s.Extras.HeadNorms = 128, true
	return s
}

func gptOSS(layers, experts int) Shape {
	s := sparse(llama(layers, 2880, 64, 8, 2880, 201088), Experts{Count: experts, PerToken: 4})
	s.HeadDim, s.Mix = 64, Mix{Attention: "sf", Window: 128}
	// Each head has a sink, and the router a bias.
	s.Extras = Extras{QKVBias: true, OutputBias: true, MLPBias: true, PerFull: 64, PerWindowed: 64, PerSparse: experts, Activation: "quick_gelu"}
	return s
}

func llama4(experts int, mlps string) Shape {
	s := sparse(llama(48, 5120, 40, 8, 16384, 202048), Experts{Count: experts, PerToken: 1, FFN: 8192, SharedFFN: 8192})
	s.Mix = Mix{Attention: "cccf", MLP: mlps, Window: 8192}
	return s
}

// ModelNames lists the built-in models.
func ModelNames() []string {
	names := make([]string, len(models))
	for i, model := range models {
		names[i] = model.name
	}
	return names
}

// ModelNamed gives the shape of a built-in model.
func ModelNamed(name string) (Shape, bool) {
	i := slices.IndexFunc(models, func(model namedShape) bool { return strings.EqualFold(model.name, name) })
	if i < 0 {
		return Shape{}, false
	}
	return models[i].shape, true
}
