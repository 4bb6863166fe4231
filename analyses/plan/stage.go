package plan

import "github.com/shardbook/shardbook/analyses/schedule"

// A stage is one GPU's share of one micro-batch: the sizes that memory and time are built from.
type stage struct {
	Scenario
	*calibration
	pipeline
	groups groups

	tokens float64
	tp     float64
	// streamSplit is how many GPUs share the residual stream: tp with sequence parallelism, else 1.
	streamSplit float64
	layers      float64
	// sparseShare is the share of those layers that have experts, on the stage that has most.
	sparseShare float64
	// repeats is 1 when the forward pass runs twice, and passes the forward passes' worth of work.
	repeats, passes float64
	layerShare      share
}

func newStage(s Scenario, c *calibration, p pipeline, g groups) stage {
	l, layers := s.Layout, s.stageLayers()
	repeats := when(l.Recompute == RecomputeFull, 1.0)
	built := stage{
		Scenario: s, calibration: c, pipeline: p, groups: g,
		tokens:      float64(l.MicroBatch) * float64(s.SeqLen) / float64(l.CP),
		tp:          float64(l.TP),
		streamSplit: float64(max(1, when(s.SequenceParallel, l.TP))),
		layers:      float64(layers),
		sparseShare: float64(min(layers, s.Model.sparseLayers())) / float64(layers),
		repeats:     repeats, passes: 3 + repeats,
	}
	built.layerShare = built.shareOfLayer()
	return built
}

// local gives the rows and columns of a matrix that one GPU holds.
func (s *stage) local(m matrix) (in, out float64) {
	in, out = float64(m.in), float64(m.out)
	switch m.cut {
	case byColumn:
		out /= s.tp
	case byRow:
		in /= s.tp
	}
	return in, out
}

func (s *stage) localWeights(matrices block) (total float64) {
	for _, m := range matrices {
		in, out := s.local(m)
		total += in * out
	}
	return total
}

// blend averages a quantity over the stage's dense and sparse layers.
func (s *stage) blend(dense, sparse float64) float64 {
	return (1-s.sparseShare)*dense + s.sparseShare*sparse
}

// A share is parameters on one GPU. Experts are counted apart, since fewer GPUs hold copies of them.
type share struct{ common, experts float64 }

func (p share) total() float64 { return p.common + p.experts }

func (s *stage) localExperts() float64 { return float64(s.Model.Experts.Count / s.Layout.EP) }

func (s *stage) shareOfLayer() share {
	model := &s.Model
	return share{
		common:  s.localWeights(model.attention()) + s.blend(s.localWeights(model.mlp(model.FFN)), s.localWeights(model.sharedMLP())),
		experts: s.sparseShare * s.localExperts() * s.localWeights(model.mlp(model.Experts.FFN)),
	}
}

// ends says which ends of the model the first GPU of the pipeline, or the last, holds.
func (s *stage) ends(first bool) (embedding, head bool) {
	switch {
	case s.Layout.PP == 1 || s.Strategy == schedule.DualPipe:
		return true, true
	case s.Strategy == schedule.ZBV || s.Strategy == schedule.DualPipeV:
		return first, first
	}
	return first, !first
}

func (s *stage) gpuShare(first bool) share {
	embedding, head := s.ends(first)
	tables := when(embedding, 1.0) + when(head, 1.0) - when(embedding && head && s.Model.TiedEmbeddings, 1.0)
	// DualPipe feeds the pipeline from both ends, so that each GPU holds two stages.
	layers := s.layers + when(s.Strategy == schedule.DualPipe, s.layers)
	layer := s.layerShare
	return share{layers*layer.common + tables*float64(s.Model.embedding())/s.tp, layers * layer.experts}
}

// shard is what is left of a share once it is spread over the GPUs that hold copies of it.
func (s *stage) shard(p share) float64 {
	return (p.common + p.experts*float64(s.Layout.EP)) / float64(s.dp()*s.Layout.CP)
}

// streamTensor is the bytes of the residual stream for the whole micro-batch.
func (s *stage) streamTensor() float64 { return valueBytes * s.tokens * float64(s.Model.Hidden) }

// routedCopies is how many experts a token goes to, averaged over the stage's layers.
func (s *stage) routedCopies() float64 { return s.sparseShare * float64(s.Model.Experts.PerToken) }

// mlpBytes is the size of an MLP's inner activations, for one token.
func (s *stage) mlpBytes() float64 {
	model := &s.Model
	width := s.blend(float64(model.FFN), float64(model.Experts.PerToken*model.Experts.FFN+model.Experts.SharedFFN))
	return valueBytes * (2 + when(model.GatedMLP, 1.0)) * width / s.tp
}

// keyValueBytes is the size of one token's keys and values. A GPU holds at least one whole head.
func (s *stage) keyValueBytes() float64 {
	return valueBytes * max(1, float64(s.Model.KVHeads)/s.tp) * float64(s.Model.keyDim()+s.Model.valueDim())
}

// scores counts the attention scores that one layer writes out.
func (s *stage) scores() float64 {
	return when(!s.FlashAttention, float64(s.Model.Heads)*float64(s.SeqLen)*s.tokens/s.tp)
}

func (s *stage) logits() float64 { return s.tokens * float64(s.Model.Vocab) / s.tp }
