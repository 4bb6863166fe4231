package plan

import "strings"

// Time is the seconds of one step, by cause, on the slowest GPU.
type Time struct {
	Matmul      float64 // the layers' weight matrices
	Attention   float64
	Elementwise float64 // norms, activations and adding up gradients
	Recompute   float64
	Head        float64 // the output layer and the loss
	Optimizer   float64
	// Traffic that computation does not hide, by axis.
	TP, CP, EP, PP, DP float64
	Launch             float64 // waiting for the host to launch small kernels, or to route tokens
	Bubble             float64 // waiting for other stages
}

// Total is the time of the step.
func (t Time) Total() float64 {
	return t.Matmul + t.Attention + t.Elementwise + t.Recompute + t.Head + t.Optimizer +
		t.TP + t.CP + t.EP + t.PP + t.DP + t.Launch + t.Bubble
}

// addComputation adds n times the computation of u, which has no traffic.
func (t *Time) addComputation(n float64, u Time) {
	t.Matmul += n * u.Matmul
	t.Attention += n * u.Attention
	t.Elementwise += n * u.Elementwise
	t.Recompute += n * u.Recompute
	t.Launch += n * u.Launch
}

func (s *stage) arithmeticSeconds(flops, efficiency float64) float64 {
	return s.slowest * flops / (s.Cluster.GPU.TFLOPS * tera * efficiency)
}

func (s *stage) memorySeconds(bytes float64) float64 {
	return bytes / (s.Cluster.GPU.MemoryGBps * giga)
}

func (s *stage) elementwiseSeconds(bytes float64) float64 {
	return s.pace[memoryPace] * s.memorySeconds(bytes)
}

// matmulSeconds is one pass of some tokens through matrices that some GPUs share. Moving the
// operands, and casting them to a narrow format, is charged on top of the arithmetic. That is what
// makes thin products slow, and makes them gain little from FP8.
func (s *stage) matmulSeconds(tokens float64, matrices []matrix, gpus float64, format Precision) float64 {
	var weights, edges float64
	for _, m := range matrices {
		if in, out := m.local(gpus); in*out > 0 {
			weights, edges = weights+in*out, edges+in+out
		}
	}
	bytes := (valueBytes+when(format != BF16, s.castBytes[when(s.Cluster.GPU.kernels == fused, 1)]))*tokens*edges + format.bytes()*weights
	return s.pace[matmulPace] * (s.arithmeticSeconds(2*tokens*weights, s.Cluster.GPU.MatmulEfficiency*s.speedup[format.index()]) + s.memorySeconds(bytes))
}

// routesOnGPU reports whether the experts' products are launched by the GPU itself, with the
// activation function inside them. Transformer Engine does that for the formats that scale by block,
// unless the experts have biases.
func (s *stage) routesOnGPU() bool {
	return s.Cluster.GPU.kernels == fused && (s.Precision == MXFP8 || s.Precision == NVFP4) && !s.Model.Extras.MLPBias
}

// expertSeconds is one pass through a GPU's routed experts, as one grouped product.
func (s *stage) expertSeconds() float64 {
	expert, experts := s.Model.expert(), s.localExperts()
	return experts * s.matmulSeconds(s.routedTokens()/experts, expert[:2], s.etp, s.Precision) / s.grouped
}

// mixingSeconds is one forward pass of attention or a recurrence, and how many such passes
// the forward and the backward come to.
func (s *stage) mixingSeconds(p part) (seconds, passes float64) {
	gpu, length := &s.Cluster.GPU, float64(s.SeqLen)
	if p.attends() && !s.FlashAttention {
		flops := s.tokens * s.Model.mixingFLOPs(p, length) / s.tp
		return s.pace[attentionPace] * (s.arithmeticSeconds(flops, gpu.MatmulEfficiency) + s.memorySeconds(s.scoreBytes*s.scores())), 3
	}
	// Flash attention skips the masked keys, and computes the scores again in its backward pass.
	keys, window := length/2, min(length, float64(s.Model.Mix.Window))
	if p == windowedAttention {
		if keys = window * (1 - window/length/2); strings.Contains(s.Model.Mix.Attention, "c") {
			keys = window / 2
		}
	}
	flops := s.tokens * s.Model.mixingFLOPs(p, keys+startKeys) / s.tp
	if _, keyDim, valueDim := s.Model.heads(p); p.attends() && gpu.isBlackwell() {
		flops *= max(1, softmaxWidth/float64(keyDim+valueDim))
	}
	return s.pace[attentionPace] * s.arithmeticSeconds(flops, gpu.AttentionEfficiency), 3.5
}

// partCompute is the computation of one part for one micro-batch, forward and backward.
func (s *stage) partCompute(p part) Time {
	model, modules, matrices := &s.Model, s.Layout.Modules, s.Model.matrices(p)
	matmul := s.matmulSeconds(s.tokens, matrices[:], s.tp, s.Precision)
	mixing, mixingPasses := s.mixingSeconds(p)

	stream := s.streamValues() / s.streamSplit
	shared, routed := s.innerValues(p)
	innerBytes := valueBytes * float64(model.upWidth(1)+1)
	bytes := s.streamBytes[s.Cluster.GPU.kernels]/2*stream + innerBytes*(shared+when(!s.routesOnGPU(), routed))
	var wait float64
	switch {
	case p == sparseMLP:
		matmul += s.expertSeconds()
		bytes += s.routingBytes * s.routedValues()
		// A grouped product cannot add biases, so further kernels go over both of its outputs.
		bytes += when(model.Extras.MLPBias, 2*valueBytes*float64(model.upWidth(1))*routed+scaledBiasTraffic*s.routedValues())
		wait = when(!s.routesOnGPU(), s.pace[hostPace]*s.routingSeconds)
	case p.recurs() || p.attends() && model.Latent.KVRank > 0:
		// These split, rotate or convolve what they have projected, which moves it once more.
		all, _ := s.activations(p)
		bytes += all
	}
	elementwise := s.elementwiseSeconds(bytes)

	var again float64
	switch {
	case s.repeats > 0, p == plainMLP && modules.has(denseMLP), p == sparseMLP && modules.has(wholeMoE):
		again = matmul + mixing + elementwise
	case modules.has(perOp):
		again = matmul/2 + elementwise
	default:
		again = when(p.attends() && modules.has(coreAttention) && !s.FlashAttention, mixing) +
			s.elementwiseSeconds(when(modules.has(norms), 2*valueBytes*stream)+when(modules.has(expertActivation), innerBytes*routed))
		if p.attends() && modules.has(latentUp) {
			again += s.matmulSeconds(s.tokens, matrices[2:], s.tp, s.Precision)
		}
	}
	accumulation := [...]float64{accumulateTraffic, float64(s.GradientBytes)}[s.tuned()] * s.weights[p].total()
	return Time{
		Matmul: 3 * matmul, Attention: mixingPasses * mixing, Elementwise: 3*elementwise + s.elementwiseSeconds(accumulation),
		Recompute: again, Launch: wait,
	}
}

// launchSeconds is how long the host takes to launch a GPU's kernels for one micro-batch.
func (s *stage) launchSeconds(l *load) float64 {
	return s.pace[hostPace] * (layerLaunch*l.layers + when(!s.routesOnGPU(), s.expertLaunch)*l.parts[sparseMLP]) * s.passes / 3
}

// headSeconds is the output layer and the loss for one micro-batch. Each prediction layer runs them again.
func (s *stage) headSeconds() float64 {
	product := s.matmulSeconds(s.tokens, []matrix{{s.Model.Hidden, s.Model.Vocab, byColumn}}, s.tp, BF16)
	return 3*product*float64(1+s.MTPLayers) + s.elementwiseSeconds([...]float64{lossTraffic, fusedLossTraffic}[s.tuned()]*s.logits())
}

func (s *stage) optimizerSeconds(held share) float64 {
	if s.Layout.ZeRO > 0 {
		return s.elementwiseSeconds(updateTraffic * s.shard(held))
	}
	return s.elementwiseSeconds(updateTraffic * held.total())
}
