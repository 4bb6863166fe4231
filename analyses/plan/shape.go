package plan

import "cmp"

// A Shape is the architecture of a decoder-only model.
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
	Mix     Mix
}

// Experts describes mixture-of-experts layers. The zero value is a dense model.
type Experts struct {
	Count, PerToken int
	FFN             int // width of one routed expert; 0 means Shape.FFN
	SharedFFN       int // total width of the experts that every token visits
	DenseLayers     int // leading layers that have a plain MLP
	Hidden          int // the width to which tokens are projected before routing; 0 means that they are not
}

// Latent describes DeepSeek's multi-head latent attention. The zero value is ordinary attention.
// Shape.HeadDim is then the part of a query or key that has no rotary position.
type Latent struct {
	KVRank              int
	QueryRank           int // 0 when queries are not compressed
	RotaryDim, ValueDim int // per head; ValueDim applies to ordinary attention too
}

// Extras are the small tensors and the details. They make the parameter count exact, and cost no time.
type Extras struct {
	Positions                    int  // learned position embeddings
	QKVBias, OutputBias, MLPBias bool // on attention's inputs, its output, and the MLP
	NormBias                     bool // LayerNorm, and not RMSNorm
	HeadNorms                    bool // a norm on each head's query and key
	PostNorms                    bool // a norm after attention and the MLP, as well as before
	// Further parameters, such as attention sinks, in each layer with full attention, a window or experts.
	PerFull, PerWindowed, PerSparse int
	// Activation is "gelu", "quick_gelu" or "relu2". Empty means SiLU in a gated MLP, and else GELU.
	Activation string
}

// Mix describes a model whose layers differ. The zero value has full attention in every layer.
type Mix struct {
	// Attention and MLP have a letter for each layer, and repeat if they are shorter than the model.
	// Attention is f (full), s (sliding window), c (chunked), l (linear: gated DeltaNet) or m (Mamba-2).
	// An MLP is d (dense) or e (experts). A hyphen means that the layer has no such part.
	Attention, MLP string
	// Window is in tokens. The sizes after it are those of s and c layers; 0 means as in Shape.
	Window, WindowKVHeads, WindowHeadDim int
	// The state of l and m layers. Mamba calls the keys' sizes its groups and its state size.
	KeyHeads, KeyDim, ValueHeads, ValueDim, ConvWidth int

	OutputGate   bool // a gate as wide as the queries scales attention's output
	KeysAsValues bool // full attention has no matrix for values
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
	total := s.embedding() + when(!s.TiedEmbeddings, s.embedding()) + s.norm(s.Hidden) + int64(s.Extras.Positions)*int64(s.Hidden)
	for p, n := range s.census(0, s.Layers).all {
		total += int64(n) * (s.partWeights(p, experts) + s.smallTensors(p, experts))
	}
	return total
}

func (s *Shape) partWeights(p part, experts int) int64 {
	return s.matrices(p).weights() + when(p == sparseMLP, int64(experts)*s.expert().weights())
}

// smallTensors counts a part's norms, biases and convolutions.
func (s *Shape) smallTensors(p part, experts int) int64 {
	extras, mix := &s.Extras, &s.Mix
	total := s.norm(s.Hidden + when(extras.PostNorms, s.Hidden))
	mlpBiases := func(width int) int64 { return int64(when(extras.MLPBias && width > 0, s.upWidth(width)+s.Hidden)) }
	switch p {
	case fullAttention, windowedAttention:
		_, keyDim, _ := s.heads(p)
		total += int64(when(extras.QKVBias, s.matrices(p)[0].out) + when(extras.OutputBias, s.Hidden))
		total += s.norm(when(extras.HeadNorms, 2*keyDim) + s.Latent.QueryRank + s.Latent.KVRank)
		return total + int64(when(p == fullAttention, extras.PerFull)+when(p == windowedAttention, extras.PerWindowed))
	case linearAttention:
		return total + int64(s.convolved()*mix.ConvWidth+2*mix.ValueHeads+mix.ValueDim)
	case mamba:
		return total + int64(s.convolved()*(mix.ConvWidth+1)+(3+mix.ValueDim)*mix.ValueHeads)
	case sparseMLP:
		return total + mlpBiases(s.Experts.SharedFFN) + int64(experts)*mlpBiases(s.Experts.FFN) + int64(extras.PerSparse)
	}
	return total + mlpBiases(s.FFN)
}

// flopsPerToken follows the usual convention for MFU: attention unmasked, recomputation left out.
func (s *Scenario) flopsPerToken() float64 {
	model := &s.Model
	flops := 6 * float64(model.embedding()) * float64(1+s.MTPLayers)
	for p, n := range model.census(0, model.Layers+s.MTPLayers).all {
		keys := s.SeqLen
		if p == windowedAttention {
			keys = min(keys, model.Mix.Window)
		}
		flops += n * (6*float64(model.partWeights(p, model.Experts.PerToken)) + 3*model.mixingFLOPs(p, float64(keys)))
	}
	return flops
}

// mixingFLOPs is one token's forward pass through attention over some keys, or through a recurrence.
func (s *Shape) mixingFLOPs(p part, keys float64) float64 {
	const chunk = 64 // a recurrence runs as attention inside chunks, with a state between them
	switch mix := &s.Mix; {
	case p.attends():
		_, keyDim, valueDim := s.heads(p)
		return 2 * keys * float64(s.Heads*(keyDim+valueDim))
	case p.recurs():
		return 2 * float64(mix.ValueHeads) * float64(chunk*(mix.KeyDim+mix.ValueDim)+2*mix.KeyDim*mix.ValueDim)
	}
	return 0
}

func (s *Shape) embedding() int64 { return int64(s.Vocab) * int64(s.Hidden) }

func (s *Shape) norm(width int) int64 { return int64(width + when(s.Extras.NormBias, width)) }

// when is value if the condition holds, and otherwise 0.
func when[T int | int64 | float64 | Modules](condition bool, value T) T {
	if condition {
		return value
	}
	return 0
}
