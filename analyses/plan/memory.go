package plan

import "github.com/shardbook/shardbook/analyses/schedule"

// Memory is the bytes on one GPU at its peak.
type Memory struct {
	Weights, Gradients, Optimizer float64
	Activations, Logits           float64
	// Reserve is memory that holds no tensor but must be available, for fragmentation and buffers.
	Reserve float64
	// Temporaries are the tensors that live only during one layer's backward pass.
	Temporaries float64
}

// Allocated is the bytes in tensors, which PyTorch reports as max_memory_allocated.
func (m Memory) Allocated() float64 {
	return m.Weights + m.Gradients + m.Optimizer + m.Activations + m.Logits + m.Temporaries
}

// Required is the memory that the GPU must have.
func (m Memory) Required() float64 { return m.Allocated() + m.Reserve }

// memories gives the peaks of the pipeline's first GPU, its last, and the fullest between them.
func (s *stage) memories() (first, inner, last Memory) {
	var all, dropped census
	for p := range s.occurring.all {
		all[p], dropped[p] = s.activations(p)
	}
	for i := range s.loads {
		switch last = s.memory(&s.loads[i], &all, &dropped); {
		case i == 0:
			first = last
		case i < len(s.loads)-1 && last.Required() > inner.Required():
			inner = last
		}
	}
	return first, inner, last
}

// memory is the peak of one GPU, given the bytes of each part's activations, and those that are dropped.
func (s *stage) memory(l *load, all, dropped *census) Memory {
	// The largest attention part and the largest MLP are recomputed, and hold a 16-bit weight gradient.
	var kept float64
	var working, matrices [2]float64
	for p, n := range l.parts.all {
		half, gone := when(p >= plainMLP, 1), dropped[p]
		if s.repeats > 0 {
			gone = all[p]
		}
		kept += n * (all[p] - gone)
		working[half], matrices[half] = max(working[half], gone), max(matrices[half], s.weights[p].common)
	}
	layers, inFlight := l.layers, s.inFlight(l.device)
	kept += s.repeats * layers * valueBytes * s.streamValues() / s.streamSplit

	m := s.states(l)
	m.Activations = s.pace[activationSize] * (inFlight*kept + working[0] + working[1])
	m.Temporaries = valueBytes * (matrices[0] + matrices[1])
	if l.parts[sparseMLP] > 0 {
		m.Temporaries += routingCopies * valueBytes * s.routedValues()
	}
	logits := when(l.head, s.logits())
	m.Logits = s.pace[activationSize] * logits * [...]float64{logitBytes, fusedLogitBytes}[s.tuned()]
	if s.Strategy == schedule.GPipe {
		m.Logits *= inFlight
	}
	// What is computed again needs as much room once more, for its gradients.
	m.Reserve = s.reserve(&m, logits, layers*inFlight) + working[0] + working[1]
	return m
}

// tuned is 0 for plain kernels and 1 for the others, to index the constants that differ between them.
func (s *stage) tuned() int { return when(s.Cluster.GPU.kernels != plain, 1) }

// inFlight is the most micro-batches whose activations a GPU holds.
func (s *stage) inFlight(device int) float64 {
	switch {
	case device == s.Layout.PP-1:
		return s.lastKept
	case s.firstKept >= float64(s.microbatches()):
		return s.firstKept
	}
	return s.firstKept + (s.lastKept-s.firstKept)*float64(device)/float64(s.Layout.PP-1)
}

func (s *stage) reserve(m *Memory, logits, layersInFlight float64) float64 {
	allocated := m.Allocated()
	// The loss's copies of the logits first take the blocks that the allocator has cached for activations.
	reserve := s.fragmentation[s.tuned()]*allocated + max(0, lossScratch*logits-s.cached*m.Activations)
	// Tuned software, and overlapped collectives, use buffers that are allocated once and pin nothing.
	if s.tp > 1 && s.tuned() == 0 && !s.overlapsTP() {
		pinned := min(s.gatheredTensors, tpCollectives*layersInFlight) * valueBytes * s.streamValues()
		reserve += min(pinned, s.mostPinned*allocated)
	}
	return reserve
}

func (s *stage) states(l *load) Memory {
	held, size := s.gpuShare(l), s.pace[stateSize]
	all, shard := size*held.total(), size*s.shard(held)
	// Below 16 bits a weight is kept twice, once transposed, which comes to the same 2 bytes or a little less.
	gradient, optimizer := float64(s.GradientBytes), masterBytes+2*float64(s.MomentBytes)
	switch s.Layout.ZeRO {
	case 0:
		return Memory{Weights: valueBytes * all, Gradients: gradient * all, Optimizer: optimizer * all}
	case 1:
		return Memory{Weights: valueBytes * all, Gradients: gradient * all, Optimizer: optimizer * shard}
	case 2:
		return Memory{Weights: valueBytes * all, Gradients: gradient * shard, Optimizer: optimizer * shard}
	}
	// Weights and gradients take 4 bytes together, because with 32-bit gradients there are no separate 16-bit weights. The
	// layer in use and the one being fetched are whole, unless no other GPU shares them.
	layer := s.layerShare(l).times(1 / max(1, l.layers))
	gathered := 2 * (layer.common + when(s.groups.edp.size > 1, layer.experts))
	return Memory{Weights: valueBytes * (shard + gathered), Gradients: valueBytes * shard, Optimizer: optimizer * shard}
}
