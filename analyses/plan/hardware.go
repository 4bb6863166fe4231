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

	product *product // nil for a GPU that is not built in
	kernels int
}

// The architectures whose kernels were measured separately.
const (
	ampere = iota
	hopper
	blackwell
	blackwellUltra
	instinct
	architectures
)

// A product is a GPU as it is sold.
type product struct {
	name         string
	architecture int
	// peaks is the dense TFLOP/s in each format, or 0 for one that the GPU lacks.
	peaks                           [formats]float64
	memoryGiB, memoryGBps, linkGBps float64
	perNode, linkDomain             int
	networkGbps                     float64
	// tested says that reliable measurements exist for it.
	tested bool
}

// The figures are from NVIDIA/dgxc-benchmarking, ai-dynamo/aiconfigurator, AMD-AGI/Primus and stas00/ml-engineering.
var products = []product{
	{"a100-40gb", ampere, [formats]float64{312}, 40, 1555, 300, 8, 0, 400, true},
	{"a100-80gb", ampere, [formats]float64{312}, 80, 2039, 300, 8, 0, 400, true},
	{"h100-sxm", hopper, [formats]float64{989, 1979}, 80, 3350, 450, 8, 0, 400, true},
	{"h200", hopper, [formats]float64{989, 1979}, 139.8, 4800, 450, 8, 0, 400, true},
	{"b200", blackwell, [formats]float64{2250, 4500, 4500, 9000}, 178.35, 7700, 900, 8, 0, 400, true},
	{"b300", blackwellUltra, [formats]float64{2250, 4500, 4500, 13500}, 268.6, 7700, 900, 8, 0, 800, true},
	{"gb200", blackwell, [formats]float64{2450, 4900, 4900, 9800}, 185, 8000, 900, 4, 72, 400, true},
	{"gb300", blackwellUltra, [formats]float64{2450, 4900, 4900, 14700}, 277.5, 8000, 900, 4, 72, 800, true},
	{"mi300x", instinct, [formats]float64{1307, 2615}, 192, 5300, 448, 8, 0, 400, false},
	{"mi325x", instinct, [formats]float64{1307, 2615}, 256, 6000, 448, 8, 0, 400, false},
	{"mi355x", instinct, [formats]float64{2500, 5000, 5000, 10100}, 288, 8000, 538, 8, 0, 400, false},
	// No run on an L40S was measured. It runs Ampere's kernels.
	{"l40s", ampere, [formats]float64{362, 733}, 45, 864, 32, 8, 0, 400, false},
}

// GPUNames lists the built-in GPUs.
func GPUNames() []string {
	names := make([]string, len(products))
	for i, product := range products {
		names[i] = product.name
	}
	return names
}

// GPUNamed gives a built-in GPU, with plain kernels: see [GPU.WithKernels].
func GPUNamed(name string) (GPU, bool) {
	cluster, ok := ClusterOf(name, 1)
	return cluster.GPU, ok
}

// ClusterOf gives nodes of a built-in GPU, with the node, link domain and network that it usually has.
func ClusterOf(gpu string, nodes int) (Cluster, bool) {
	i := slices.IndexFunc(products, func(p product) bool { return strings.EqualFold(p.name, gpu) })
	if i < 0 {
		return Cluster{}, false
	}
	p := &products[i]
	datasheet := GPU{TFLOPS: p.peaks[0], MemoryGiB: p.memoryGiB, MemoryGBps: p.memoryGBps, LinkGBps: p.linkGBps, product: p}
	return Cluster{GPU: fitted.withEfficiencies(datasheet), Nodes: nodes, GPUsPerNode: p.perNode, LinkDomain: p.linkDomain, NetworkGbps: p.networkGbps}, true
}

// Kernels names the software that runs a model on the GPU.
type Kernels string

// The choices. Empty means PlainKernels.
const (
	PlainKernels    Kernels = "plain"    // eager PyTorch with FlashAttention
	CompiledKernels Kernels = "compiled" // torch.compile with PyTorch's own attention and FP8, as in torchtitan
	FusedKernels    Kernels = "fused"    // Transformer Engine with the vendor's attention, as in a tuned Megatron-LM
)

// WithKernels gives the GPU as it runs with that software. It resets the efficiencies of a built-in GPU.
func (g GPU) WithKernels(k Kernels) GPU {
	g.kernels = max(0, slices.Index([]Kernels{plain: PlainKernels, compiled: CompiledKernels, fused: FusedKernels}, k))
	return fitted.withEfficiencies(g)
}

// The places of the kinds of kernels in tables.
const (
	plain = iota
	compiled
	fused
	kernelKinds
)

func (c *constants) withEfficiencies(g GPU) GPU {
	if g.product == nil {
		return g
	}
	architecture := g.product.architecture
	g.MatmulEfficiency, g.AttentionEfficiency = c.matmul[architecture], c.attention[architecture]
	if g.kernels != fused && g.isBlackwell() {
		g.MatmulEfficiency *= c.untunedMatmul
	}
	switch {
	case g.kernels != fused && architecture == hopper:
		g.AttentionEfficiency = c.portedAttention
	case g.kernels == compiled && architecture != ampere:
		g.AttentionEfficiency = c.genericAttention
	}
	return g
}

// Peak is the dense TFLOP/s in a format, or 0 if the GPU lacks it. One that is not built in has every format.
func (g GPU) Peak(p Precision) float64 {
	switch {
	case p.index() < 0:
		return 0
	case g.product == nil:
		return g.TFLOPS * [formats]float64{1, 2, 2, 4}[p.index()]
	}
	return g.TFLOPS / g.product.peaks[0] * g.product.peaks[p.index()]
}

func (g GPU) is(architecture int) bool {
	return g.product != nil && g.product.architecture == architecture
}

func (g GPU) isBlackwell() bool { return g.is(blackwell) || g.is(blackwellUltra) }
