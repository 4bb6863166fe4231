package plan

import (
	"slices"
	"strings"
)

// A GPU is one accelerator. Rates are for dense 16-bit work, and links are one way.
type GPU struct {
	TFLOPS    float64
	MemoryGiB float64
	// MemoryGBps is the bandwidth of its memory, and LinkGBps of its link to the rest of its node.
	MemoryGBps, LinkGBps float64
	// The shares of TFLOPS that large matrix products, and causal flash attention, sustain.
	MatmulEfficiency, AttentionEfficiency float64
}

// The generations whose kernels were measured apart.
const (
	ampere = iota
	hopper
	blackwell
	generations
)

type namedGPU struct {
	name       string
	generation int
	datasheet  GPU
}

var gpus = []namedGPU{
	{"a100-40gb", ampere, GPU{TFLOPS: 312, MemoryGiB: 40, MemoryGBps: 1555, LinkGBps: 300}},
	{"a100-80gb", ampere, GPU{TFLOPS: 312, MemoryGiB: 80, MemoryGBps: 2039, LinkGBps: 300}},
	{"h100-sxm", hopper, GPU{TFLOPS: 989, MemoryGiB: 80, MemoryGBps: 3350, LinkGBps: 450}},
	{"h200", hopper, GPU{TFLOPS: 989, MemoryGiB: 141, MemoryGBps: 4800, LinkGBps: 450}},
	{"b200", blackwell, GPU{TFLOPS: 2250, MemoryGiB: 180, MemoryGBps: 7700, LinkGBps: 900}},
}

// GPUNames lists the built-in GPUs.
func GPUNames() []string {
	names := make([]string, len(gpus))
	for i, gpu := range gpus {
		names[i] = gpu.name
	}
	return names
}

// GPUNamed gives a built-in GPU.
func GPUNamed(name string) (GPU, bool) { return calibrated.gpu(name) }

func (c *calibration) gpu(name string) (GPU, bool) {
	i := slices.IndexFunc(gpus, func(gpu namedGPU) bool { return strings.EqualFold(gpu.name, name) })
	if i < 0 {
		return GPU{}, false
	}
	gpu, generation := gpus[i].datasheet, gpus[i].generation
	gpu.MatmulEfficiency, gpu.AttentionEfficiency = c.matmul[generation], c.attention[generation]
	return gpu, true
}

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
