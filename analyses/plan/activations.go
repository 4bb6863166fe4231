package plan

import "github.com/shardbook/shardbook/analyses/schedule"

// activations gives the bytes that one part would keep for the backward pass, and how many of them
// selective recomputation drops. It adapts Korthikanti et al. (2022) to grouped queries, latent
// attention, gated MLPs, experts and narrow formats, without dropout masks.
func (s *stage) activations(p part) (all, dropped float64) {
	modules, stream := s.Layout.Modules, s.streamValues()/s.streamSplit
	var essential float64 // what per_op keeps
	switch {
	case p.attends():
		all, dropped, essential = s.attentionActivations(p)
	case p.recurs():
		// The projection's output, the convolution's, and the output before and after its gated norm.
		projected, values := s.Model.matrices(p)[0].out, s.Model.Mix.ValueHeads*s.Model.Mix.ValueDim
		all = s.tokens / s.tp * (valueBytes*float64(projected+s.Model.convolved()+values) + s.operand*float64(values))
		essential = all / 2
	case p == mtpJoin:
		all = (valueBytes + s.operand) * stream // it has two inputs
	default:
		all, dropped, essential = s.mlpActivations(p)
	}
	// The norm keeps its input, and the first product keeps the norm's output.
	normed := s.operand * stream
	all += valueBytes*stream + normed
	if modules.has(perOp) {
		return all, all - essential - valueBytes*stream
	}
	return all, dropped + when(modules.has(norms), normed)
}

func (s *stage) attentionActivations(p part) (all, dropped, essential float64) {
	model, modules := &s.Model, s.Layout.Modules
	_, keyDim, valueDim := model.heads(p)
	heads := s.tokens * float64(model.Heads) / s.tp
	inputs, outputs := valueBytes*(heads*float64(keyDim)+s.keyValues(p)), heads*float64(valueDim)
	scores := keptScoreBytes * s.scores()
	// Below 16 bits, the last product keeps a copy of attention's output in its own format.
	all = inputs + scores + outputs*(valueBytes+when(s.operand < valueBytes, s.operand)+when(model.Mix.OutputGate, 2.0*valueBytes))
	all += s.tokens / s.streamSplit * float64(model.Latent.QueryRank+model.Latent.KVRank) * (valueBytes + s.operand)
	return all, when(modules.has(coreAttention), scores) + when(modules.has(latentUp), inputs), inputs/2 + valueBytes*outputs
}

func (s *stage) mlpActivations(p part) (all, dropped, essential float64) {
	modules := s.Layout.Modules
	shared, routed := s.innerValues(p)
	// The activation function keeps its input, and the second product keeps its output.
	inputs := valueBytes * float64(s.Model.upWidth(1)) * (shared + routed)
	all = inputs + s.operand*(shared+routed)
	if p == plainMLP {
		return all, when(modules.has(denseMLP), all), inputs / 2
	}
	// The router's weights are applied inside the expert, so a token is kept only on its way in.
	all += s.operand * s.routedValues()
	if modules.has(wholeMoE) {
		return all, all, inputs / 2
	}
	// DualPipe is DeepSeek's own software, which keeps the input of a recomputed activation in FP8 too.
	if modules.has(expertActivation) && s.operand < valueBytes && s.Strategy == schedule.DualPipe {
		all -= inputs / 2
		inputs /= 2
	}
	return all, when(modules.has(expertActivation), s.operand*routed), inputs / 2
}
