package plan

import (
	"math"

	"github.com/shardbook/shardbook/analyses/schedule"
)

// A stage is one GPU's share of one micro-batch: the sizes that memory and time are built from.
type stage struct {
	*Scenario
	*constants
	pipeline
	groups *groups
	loads  []load
	pace   pace

	tokens  float64
	tp, etp float64
	// streamSplit is how many GPUs share the residual stream: tp with sequence parallelism, else 1.
	streamSplit float64
	// repeats is 1 when the forward pass runs twice. passes is the total work, counted in forward passes.
	repeats, passes float64
	// operand is the bytes of a value that goes into a matrix product.
	operand float64
	// slowest is the time that the slowest GPU takes for its arithmetic, over that of a usual one.
	slowest float64

	// occurring counts the parts of all loads together, and weights is the size of one of each.
	occurring census
	weights   [parts]share
}

func newStage(s *Scenario, c *constants, p pipeline, g *groups, loads []load) stage {
	l := &s.Layout
	repeats := when(l.Recompute == RecomputeFull, 1.0)
	built := stage{
		Scenario: s, constants: c, pipeline: p, groups: g, loads: loads, pace: s.Calibration.paceOrUsual(),
		tokens: float64(l.MicroBatch) * float64(s.SeqLen) / float64(l.CP),
		tp:     float64(l.TP), etp: float64(l.expertTP()),
		streamSplit: float64(max(1, when(s.SequenceParallel, l.TP))),
		repeats:     repeats, passes: 3 + repeats,
		operand: s.Precision.bytes(),
		slowest: 1 + slowdownPerDoubling*max(0, math.Log2(float64(s.Cluster.GPUs())/largeJob)),
	}
	for i := range loads {
		for p, n := range loads[i].parts {
			built.occurring[p] += n
		}
	}
	for p := range built.occurring.all {
		built.weights[p].common = s.Model.matrices(p).localWeights(built.tp)
	}
	built.weights[sparseMLP].experts = built.localExperts() * s.Model.expert().localWeights(built.etp)
	return built
}

// A share is parameters on one GPU. Experts are counted separately, since other GPUs hold copies of them.
type share struct{ common, experts float64 }

func (p share) total() float64 { return p.common + p.experts }

func (p share) times(n float64) share { return share{n * p.common, n * p.experts} }

func (s *stage) localExperts() float64 { return float64(s.Model.Experts.Count / s.Layout.EP) }

// layerShare is the weights that a micro-batch passes through on one GPU.
func (s *stage) layerShare(l *load) (sum share) {
	for p, n := range l.parts.all {
		sum.common, sum.experts = sum.common+n*s.weights[p].common, sum.experts+n*s.weights[p].experts
	}
	return sum
}

func (s *stage) gpuShare(l *load) share {
	// DualPipe feeds the pipeline from both ends, so that each GPU holds two stages.
	held := s.layerShare(l).times(1 + when(s.Strategy == schedule.DualPipe, 1.0))
	tables := when(l.embedding, 1.0) + when(l.head, 1.0) - when(l.embedding && l.head && s.Model.TiedEmbeddings, 1.0)
	held.common += tables * float64(s.Model.embedding()) / s.tp
	return held
}

// shard is what is left of a share once it is spread over the GPUs that hold copies of it.
func (s *stage) shard(p share) float64 {
	return p.common/s.groups.dp.size + p.experts/s.groups.edp.size
}

// streamValues is the size of the residual stream for the whole micro-batch.
func (s *stage) streamValues() float64 { return s.tokens * float64(s.Model.Hidden) }

// routedTokens is how many tokens reach one GPU's experts, if routing is even.
func (s *stage) routedTokens() float64 {
	return s.tokens * float64(s.Model.Experts.PerToken) * s.etp / s.tp
}

func (s *stage) routedValues() float64 { return s.routedTokens() * float64(s.Model.routedWidth()) }

// innerValues counts the outputs of an MLP's activation function, for the shared and the routed matrices.
func (s *stage) innerValues(p part) (shared, routed float64) {
	experts := &s.Model.Experts
	switch p {
	case plainMLP:
		return s.tokens * float64(s.Model.FFN) / s.tp, 0
	case sparseMLP:
		return s.tokens * float64(experts.SharedFFN) / s.tp, s.routedTokens() * float64(experts.FFN) / s.etp
	}
	return 0, 0
}

// keyValues counts the keys' and values' numbers in an attention part. A GPU holds at least one whole head.
func (s *stage) keyValues(p part) float64 {
	kvHeads, keyDim, valueDim := s.Model.heads(p)
	return s.tokens * max(1, float64(kvHeads)/s.tp) * float64(keyDim+valueDim)
}

// scores counts the attention scores that one layer writes out.
func (s *stage) scores() float64 {
	return when(!s.FlashAttention, float64(s.Model.Heads)*float64(s.SeqLen)*s.tokens/s.tp)
}

func (s *stage) logits() float64 {
	return float64(1+s.MTPLayers) * s.tokens * float64(s.Model.Vocab) / s.tp
}
