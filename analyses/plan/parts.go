package plan

import "cmp"

// A part is one half of a layer: a kind of token mixing, such as attention, or a kind of MLP.
type part int

const (
	fullAttention part = iota
	windowedAttention
	linearAttention
	mamba
	plainMLP
	sparseMLP
	// mtpJoin merges a hidden state with the next token's embedding, ahead of a prediction layer.
	mtpJoin
	parts
)

func (p part) attends() bool { return p == fullAttention || p == windowedAttention }
func (p part) recurs() bool  { return p == linearAttention || p == mamba }

// A census counts the parts in some layers.
type census [parts]float64

// all yields the parts that occur, each with its count.
func (c census) all(yield func(part, float64) bool) {
	for p, n := range c {
		if n > 0 && !yield(part(p), n) {
			return
		}
	}
}

// census counts the parts of the layers from first up to end. Those past the model's own
// predict further tokens, and have full attention, and experts if the model has any.
func (s *Shape) census(first, end int) (c census) {
	letter := func(pattern string, layer int, usual byte) byte {
		if pattern == "" || layer >= s.Layers {
			return usual
		}
		return pattern[layer%len(pattern)]
	}
	for layer := first; layer < end; layer++ {
		switch letter(s.Mix.Attention, layer, 'f') {
		case 'f':
			c[fullAttention]++
		case 's', 'c':
			c[windowedAttention]++
		case 'l':
			c[linearAttention]++
		case 'm':
			c[mamba]++
		}
		switch mlp := letter(s.Mix.MLP, layer, 'e'); {
		case mlp == 'e' && s.Experts.Count > 0 && layer >= s.Experts.DenseLayers:
			c[sparseMLP]++
		case mlp != '-':
			c[plainMLP]++
		}
		c[mtpJoin] += when(layer >= s.Layers, 1.0)
	}
	return c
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

// local gives the rows and columns that each of some GPUs holds.
func (m matrix) local(gpus float64) (in, out float64) {
	in, out = float64(m.in), float64(m.out)
	switch m.cut {
	case byColumn:
		out /= gpus
	case byRow:
		in /= gpus
	}
	return in, out
}

// A block is the matrices of one part. Those that it does not need are empty, so that a search does not allocate
// millions of slices.
type block [5]matrix

func (b block) weights() (total int64) {
	for _, m := range b {
		total += int64(m.in) * int64(m.out)
	}
	return total
}

func (b block) localWeights(gpus float64) (total float64) {
	for _, m := range b {
		in, out := m.local(gpus)
		total += in * out
	}
	return total
}

// matrices gives those of a part that every token passes through, so not its routed experts.
func (s *Shape) matrices(p part) block {
	switch p {
	case fullAttention, windowedAttention:
		return s.attention(p)
	case linearAttention, mamba:
		mix := &s.Mix
		values, gates := mix.ValueHeads*mix.ValueDim, mix.ValueHeads+when(p == linearAttention, mix.ValueHeads)
		return block{{s.Hidden, s.convolved() + values + gates, byColumn}, {values, s.Hidden, byRow}}
	case plainMLP:
		return s.mlp(s.Hidden, s.FFN)
	case sparseMLP:
		b, narrow := s.mlp(s.Hidden, s.Experts.SharedFFN), s.Experts.Hidden
		b[2], b[3], b[4] = matrix{s.Hidden, s.Experts.Count, whole}, matrix{s.Hidden, narrow, whole}, matrix{narrow, s.Hidden, whole}
		return b
	}
	return block{{2 * s.Hidden, s.Hidden, byColumn}}
}

// heads gives the key-value heads of an attention part, and the widths of a key and of a value.
func (s *Shape) heads(p part) (kvHeads, keyDim, valueDim int) {
	kvHeads, keyDim = s.KVHeads, s.HeadDim
	if p == windowedAttention {
		kvHeads, keyDim = cmp.Or(s.Mix.WindowKVHeads, kvHeads), cmp.Or(s.Mix.WindowHeadDim, keyDim)
	}
	return kvHeads, keyDim + s.Latent.RotaryDim, cmp.Or(s.Latent.ValueDim, keyDim)
}

func (s *Shape) attention(p part) block {
	kvHeads, keyDim, valueDim := s.heads(p)
	output := matrix{s.Heads * valueDim, s.Hidden, byRow}
	if s.Latent.KVRank == 0 {
		values := when(p != fullAttention || !s.Mix.KeysAsValues, kvHeads*valueDim)
		return block{{s.Hidden, (s.Heads+kvHeads)*keyDim + values + when(s.Mix.OutputGate, output.in), byColumn}, output}
	}
	return block{
		{s.Hidden, s.Latent.QueryRank + s.Latent.KVRank + s.Latent.RotaryDim, whole},
		output,
		{cmp.Or(s.Latent.QueryRank, s.Hidden), s.Heads * keyDim, byColumn},
		{s.Latent.KVRank, s.Heads * (s.HeadDim + valueDim), byColumn},
	}
}

// convolved is the width of a recurrent part's queries, keys and values together.
func (s *Shape) convolved() int {
	return 2*s.Mix.KeyHeads*s.Mix.KeyDim + s.Mix.ValueHeads*s.Mix.ValueDim
}

func (s *Shape) mlp(hidden, width int) block {
	if width == 0 {
		return block{}
	}
	return block{{hidden, s.upWidth(width), byColumn}, {width, hidden, byRow}}
}

// upWidth is the output of an MLP's first product.
func (s *Shape) upWidth(width int) int { return width + when(s.GatedMLP, width) }

func (s *Shape) expert() block { return s.mlp(s.routedWidth(), s.Experts.FFN) }

// routedWidth is that of a token on its way to an expert.
func (s *Shape) routedWidth() int { return cmp.Or(s.Experts.Hidden, s.Hidden) }
