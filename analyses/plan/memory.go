package plan

import "github.com/shardbook/shardbook/analyses/schedule"

// Memory is the bytes on one GPU at its peak.
type Memory struct {
	Weights, Gradients, Optimizer float64
	Activations, Logits           float64
	// Reserve is what no tensor holds, yet must be free: fragmentation and buffers.
	Reserve float64
}

// Allocated is the bytes in tensors, which PyTorch reports as max_memory_allocated.
func (m Memory) Allocated() float64 {
	return m.Weights + m.Gradients + m.Optimizer + m.Activations + m.Logits
}

// Required is the memory that the GPU must have.
func (m Memory) Required() float64 { return m.Allocated() + m.Reserve }

// memory gives the peak of the pipeline's first GPU, or its last.
func (s *stage) memory(first bool) Memory {
	m := s.states(s.gpuShare(first))
	inFlight := s.lastKept
	if first {
		inFlight = s.firstKept
	}
	kept, working := s.layerActivations()
	m.Activations = inFlight*s.layers*kept + working

	_, head := s.ends(first)
	logits := when(head, s.logits())
	m.Logits = logitBytes * logits
	if s.Strategy == schedule.GPipe {
		m.Logits *= inFlight
	}

	m.Reserve = s.fragmentation * m.Allocated()
	if s.tp > 1 {
		m.Reserve += s.lossScratch * logits
		// Overlapped collectives go through buffers that are allocated once, and pin nothing.
		if !s.overlapsTP() {
			m.Reserve += min(s.gatheredTensors, tpCollectives*s.layers*inFlight) * s.streamTensor()
		}
	}
	return m
}

func (s *stage) states(held share) Memory {
	all, shard, gradient := held.total(), s.shard(held), float64(s.GradientBytes)
	switch s.Layout.ZeRO {
	case 0:
		return Memory{Weights: valueBytes * all, Gradients: gradient * all, Optimizer: optimizerBytes * all}
	case 1:
		return Memory{Weights: valueBytes * all, Gradients: gradient * all, Optimizer: optimizerBytes * shard}
	case 2:
		return Memory{Weights: valueBytes * all, Gradients: gradient * shard, Optimizer: optimizerBytes * shard}
	}
	// Weights and gradients come to 4 bytes together, as 32-bit gradients go with no 16-bit weights.
	// The layer in use and the one being fetched are whole.
	gathered := 2 * s.layerShare.total()
	return Memory{Weights: valueBytes * (shard + gathered), Gradients: valueBytes * shard, Optimizer: optimizerBytes * shard}
}

// layerActivations gives the bytes that each layer keeps for the backward pass, and the bytes
// that recomputing one layer needs on top. It adapts Korthikanti et al. (2022) to grouped queries,
// gated MLPs and experts, without dropout masks.
func (s *stage) layerActivations() (kept, working float64) {
	model, stream := &s.Model, s.streamTensor()/s.streamSplit
	queriesAndOutputs := valueBytes * float64(model.Heads*(model.keyDim()+model.valueDim())) / s.tp
	// Two norms and two blocks keep their input; a routed token is kept on its way out and back.
	all := (4+2*s.routedCopies())*stream + s.tokens*(queriesAndOutputs+s.keyValueBytes()+s.mlpBytes())
	scores := keptScoreBytes * s.scores()
	switch s.Layout.Recompute {
	case RecomputeFull:
		return stream, all + scores
	case RecomputeSelective:
		return all, scores
	}
	return all + scores, 0
}
