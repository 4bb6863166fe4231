package plan

import "cmp"

// A Shape is the architecture of a decoder-only transformer.
type Shape struct {
	Layers, Hidden, Heads int
	KVHeads               int // 0 means Heads
	HeadDim               int // 0 means Hidden / Heads
	FFN                   int // width of a dense MLP; 0 means 4 × Hidden
	Vocab                 int
	GatedMLP              bool // three matrices, as in SwiGLU, and not two
	TiedEmbeddings        bool

	Experts Experts
	Latent  Latent
	Extras  Extras
}

// Experts describes mixture-of-experts layers. The zero value is a dense model.
type Experts struct {
	Count, PerToken int
	FFN             int // width of one routed expert; 0 means Shape.FFN
	SharedFFN       int // total width of the experts that every token visits
	DenseLayers     int // leading layers that have a plain MLP
}

// Latent describes DeepSeek's multi-head latent attention. The zero value is ordinary attention.
// Shape.HeadDim is then the part of a query or key that has no rotary position.
type Latent struct {
	KVRank              int
	QueryRank           int // 0 when queries are not compressed
	RotaryDim, ValueDim int // per head
}

// Extras are the small tensors. They make the parameter count exact, and cost no time.
type Extras struct {
	Positions                    int  // learned position embeddings
	QKVBias, OutputBias, MLPBias bool // on attention's inputs, its output, and the MLP
	NormBias                     bool // LayerNorm, and not RMSNorm
	HeadNorms                    bool // a norm on each head's query and key
	PostNorms                    bool // a norm after attention and the MLP, as well as before
}

// Filled returns the shape with every "0 means" worked out.
func (s Shape) Filled() Shape {
	s.KVHeads = cmp.Or(s.KVHeads, s.Heads)
	s.HeadDim = cmp.Or(s.HeadDim, s.Hidden/max(s.Heads, 1))
	s.FFN = cmp.Or(s.FFN, 4*s.Hidden)
	if s.Experts.Count == 0 {
		s.Experts = Experts{}
	} else {
		s.Experts.FFN = cmp.Or(s.Experts.FFN, s.FFN)
	}
	return s
}

// Parameters counts the weights as a checkpoint holds them.
func (s Shape) Parameters() int64 { return new(s.Filled()).count(s.Experts.Count) }

// ActiveParameters counts those that one token uses: all but the experts that it skips.
func (s Shape) ActiveParameters() int64 { return new(s.Filled()).count(s.Experts.PerToken) }

func (s *Shape) count(experts int) int64 {
	sparse := s.sparseLayers()
	return s.embedding() + s.untiedHead() + s.norm(s.Hidden) + int64(s.Extras.Positions)*int64(s.Hidden) +
		int64(s.Layers)*(weights(s.attention())+s.layerExtras()) +
		int64(s.Layers-sparse)*weights(s.mlp(s.FFN)) +
		int64(sparse)*(weights(s.sharedMLP())+int64(experts)*weights(s.mlp(s.Experts.FFN)))
}

// flopsPerToken follows the usual convention for MFU: attention unmasked, recomputation left out.
func (s *Shape) flopsPerToken(seqLen int) float64 {
	sparse := s.sparseLayers()
	multiplied := s.embedding() + int64(s.Layers)*weights(s.attention()) +
		int64(s.Layers-sparse)*weights(s.mlp(s.FFN)) +
		int64(sparse)*(weights(s.sharedMLP())+int64(s.Experts.PerToken)*weights(s.mlp(s.Experts.FFN)))
	return 6*float64(multiplied) + 3*float64(s.Layers)*s.attentionFLOPs(seqLen)
}

// attentionFLOPs is one token's forward pass through one layer's unmasked attention.
func (s *Shape) attentionFLOPs(seqLen int) float64 {
	return 2 * float64(seqLen) * float64(s.Heads*(s.keyDim()+s.valueDim()))
}

func (s *Shape) keyDim() int   { return s.HeadDim + s.Latent.RotaryDim }
func (s *Shape) valueDim() int { return cmp.Or(s.Latent.ValueDim, s.HeadDim) }

func (s *Shape) sparseLayers() int {
	if s.Experts.Count == 0 {
		return 0
	}
	return max(0, s.Layers-s.Experts.DenseLayers)
}

func (s *Shape) embedding() int64 { return int64(s.Vocab) * int64(s.Hidden) }

func (s *Shape) untiedHead() int64 { return when(!s.TiedEmbeddings, s.embedding()) }

func (s *Shape) norm(width int) int64 { return int64(width + when(s.Extras.NormBias, width)) }

func (s *Shape) layerExtras() int64 {
	extras := s.Extras
	biases := when(extras.QKVBias, (s.Heads+2*s.KVHeads)*s.HeadDim) + when(extras.OutputBias, s.Hidden) +
		when(extras.MLPBias, s.FFN+when(s.GatedMLP, s.FFN)+s.Hidden)
	return int64(biases) + s.norm(2*s.Hidden+when(extras.PostNorms, 2*s.Hidden)+when(extras.HeadNorms, 2*s.HeadDim)+
		s.Latent.QueryRank+s.Latent.KVRank)
}

// A matrix is one weight, and how tensor parallelism cuts it.
type matrix struct {
	in, out int
	cut     cut
}

type cut int

const (
	whole cut = iota
	byColumn
	byRow
)

// A block is the matrices of one part of a layer. Those that it does not need are empty,
// which spares a search the allocation of millions of slices.
type block [4]matrix

func weights(matrices block) (total int64) {
	for _, m := range matrices {
		total += int64(m.in) * int64(m.out)
	}
	return total
}

func (s *Shape) attention() block {
	output := matrix{s.Heads * s.valueDim(), s.Hidden, byRow}
	if s.Latent.KVRank == 0 {
		return block{{s.Hidden, (s.Heads + 2*s.KVHeads) * s.HeadDim, byColumn}, output}
	}
	return block{
		{s.Hidden, s.Latent.QueryRank + s.Latent.KVRank + s.Latent.RotaryDim, whole},
		{cmp.Or(s.Latent.QueryRank, s.Hidden), s.Heads * s.keyDim(), byColumn},
		{s.Latent.KVRank, s.Heads * (s.HeadDim + s.valueDim()), byColumn},
		output,
	}
}

func (s *Shape) mlp(width int) block {
	if width == 0 {
		return block{}
	}
	return block{{s.Hidden, width + when(s.GatedMLP, width), byColumn}, {width, s.Hidden, byRow}}
}

// sharedMLP is what every token passes through in a sparse layer: shared experts and the router.
func (s *Shape) sharedMLP() block {
	shared := s.mlp(s.Experts.SharedFFN)
	return block{shared[0], shared[1], {s.Hidden, s.Experts.Count, whole}}
}

// when is value if the condition holds, and otherwise 0.
func when[T int | int64 | float64](condition bool, value T) T {
	if condition {
		return value
	}
	return 0
}
