package plan

// Time is the seconds of one step, by cause, on the GPU that sets the pace.
type Time struct {
	Matmul      float64 // the layers' weight matrices
	Attention   float64
	Elementwise float64 // norms, activations and adding up gradients
	Recompute   float64
	Head        float64 // the output layer and the loss
	Optimizer   float64
	// Traffic that computation does not hide, by axis.
	TP, CP, EP, PP, DP float64
	Launch             float64 // waiting for the host to launch small kernels
	Bubble             float64 // waiting for other stages
}

// Total is the time of the step.
func (t Time) Total() float64 {
	return t.Matmul + t.Attention + t.Elementwise + t.Recompute + t.Head + t.Optimizer +
		t.TP + t.CP + t.EP + t.PP + t.DP + t.Launch + t.Bubble
}

func (s *stage) arithmeticSeconds(flops, efficiency float64) float64 {
	return flops / (s.Cluster.GPU.TFLOPS * tera * efficiency)
}

func (s *stage) memorySeconds(bytes float64) float64 {
	return bytes / (s.Cluster.GPU.MemoryGBps * giga)
}

// matmulSeconds is one pass of some tokens through matrices. Moving the operands is charged on top
// of the arithmetic, which is what makes thin products slow.
func (s *stage) matmulSeconds(tokens float64, matrices block) (seconds float64) {
	for _, m := range matrices {
		in, out := s.local(m)
		seconds += s.arithmeticSeconds(2*tokens*in*out, s.Cluster.GPU.MatmulEfficiency) +
			s.memorySeconds(valueBytes*(tokens*(in+out)+in*out))
	}
	return seconds
}

// layerCompute is the computation of one layer for one micro-batch, forward and backward.
func (s *stage) layerCompute() Time {
	model, gpu := &s.Model, s.Cluster.GPU
	var sparse float64
	if experts := s.localExperts(); experts > 0 {
		// Routing is taken to be even.
		routed := s.tokens * float64(model.Experts.PerToken) / experts
		sparse = s.matmulSeconds(s.tokens, model.sharedMLP()) + experts*s.matmulSeconds(routed, model.mlp(model.Experts.FFN))
	}
	matmul := s.matmulSeconds(s.tokens, model.attention()) + s.blend(s.matmulSeconds(s.tokens, model.mlp(model.FFN)), sparse)

	// Routing reads and writes each copy of a token, on its way out and back.
	stream := (s.streamBytes/valueBytes + 4*s.routedCopies()) * s.streamTensor() / s.streamSplit
	elementwise := s.memorySeconds(stream + s.tokens*s.mlpBytes())

	flops := s.tokens * model.attentionFLOPs(s.SeqLen) / s.tp
	// Flash attention skips the masked half, and computes the scores again in its backward pass.
	attention, attentionPasses := s.arithmeticSeconds(flops/2, gpu.AttentionEfficiency), 3.5
	if !s.FlashAttention {
		attention, attentionPasses = s.arithmeticSeconds(flops, gpu.MatmulEfficiency)+s.memorySeconds(s.scoreBytes*s.scores()), 3
	}
	return Time{
		Matmul:      3 * matmul,
		Attention:   attentionPasses * attention,
		Elementwise: 3*elementwise + s.memorySeconds(accumulateTraffic*s.layerShare.total()),
		Recompute: s.repeats*(matmul+attention+elementwise) +
			when(s.Layout.Recompute == RecomputeSelective && !s.FlashAttention, attention),
	}
}

// headSeconds is the output layer and the loss for one micro-batch.
func (s *stage) headSeconds() float64 {
	return 3*s.matmulSeconds(s.tokens, block{{s.Model.Hidden, s.Model.Vocab, byColumn}}) + s.memorySeconds(lossTraffic*s.logits())
}

func (s *stage) optimizerSeconds() float64 {
	held := s.gpuShare(true)
	if s.Layout.ZeRO > 0 {
		return s.memorySeconds(updateTraffic * s.shard(held))
	}
	return s.memorySeconds(updateTraffic * held.total())
}
