package schedule

// A lane is one of the two stages that a device serves in the DualPipe and V strategies.
// It hands out its microbatches in order.
type lane struct {
	stage                     int32
	forward, backward, weight int32 // the next microbatch of each
}

func newLane(stage, firstMicrobatch int) *lane {
	first := int32(firstMicrobatch)
	return &lane{int32(stage), first, first, first}
}

func (l *lane) next(kind Kind) Op {
	counter := &l.backward
	switch kind {
	case Forward:
		counter = &l.forward
	case WeightGradient:
		counter = &l.weight
	}
	*counter++
	return Op{l.stage, *counter - 1, kind}
}

// dualPipe follows the eight steps of DeepSeek's DualPipe. DualPipeV is its first half, folded.
func (s Strategy) dualPipe(shape Shape, device int, slots []Slot) []Slot {
	p, m := shape.Devices, shape.Microbatches
	half, rank, perLane := p, device, m
	x, y := newLane(device, 0), newLane(2*p-1-device, 0)
	if s == DualPipe {
		half, rank, perLane = p/2, min(device, p-1-device), m/2
		y = newLane(p-1-device, m/2)
		if device >= half {
			x, y = y, x
		}
	}
	inner := half - rank - 1 // devices between this one and the middle

	var owed []Op // weight gradients, oldest first
	run := func(l *lane, kind Kind) {
		op := l.next(kind)
		slots = append(slots, Slot{op})
		if kind == InputGradient {
			owed = append(owed, Op{op.Stage, op.Microbatch, WeightGradient})
		}
	}
	pair := func(forward, backward *lane) {
		slots = append(slots, Slot{forward.next(Forward), backward.next(Backward)})
	}
	weight := func() { slots, owed = append(slots, Slot{owed[0]}), owed[1:] }

	for range 2 * inner {
		run(x, Forward)
	}
	for range rank + 1 {
		run(x, Forward)
		run(y, Forward)
	}
	for range inner {
		run(y, InputGradient)
		weight()
		run(y, Forward)
	}
	for i := range perLane - 2*half + rank + 1 {
		if i == 0 && inner == 0 { // when they run separately, the forward does not wait for the backward's input
			run(x, Forward)
			run(y, Backward)
		} else {
			pair(x, y)
		}
		pair(y, x)
	}
	for range inner {
		run(y, Backward)
		pair(y, x)
	}
	for i := range 2 * (rank + 1) {
		kind := Backward
		if i > rank {
			kind = InputGradient
		}
		run([...]*lane{y, x}[i%2], kind)
	}
	for range inner {
		weight()
		run(x, InputGradient)
	}
	for range rank + 1 {
		weight()
	}
	return slots
}

// zeroBubbleV is PyTorch's order for ZB-V, which is laid out for at least 2p−1 microbatches
// and leaves out those that do not exist.
func zeroBubbleV(shape Shape, device int, slots []Slot) []Slot {
	p, m := shape.Devices, shape.Microbatches
	x, y := newLane(device, 0), newLane(2*p-1-device, 0)
	type step struct {
		lane *lane
		kind Kind
	}
	repeat := func(times int, steps ...step) {
		for range min(times, m) { // after m rounds, these steps have no microbatch left
			for _, step := range steps {
				if op := step.lane.next(step.kind); int(op.Microbatch) < m {
					slots = append(slots, Slot{op})
				}
			}
		}
	}
	fx, ix, wx := step{x, Forward}, step{x, InputGradient}, step{x, WeightGradient}
	fy, iy, wy := step{y, Forward}, step{y, InputGradient}, step{y, WeightGradient}

	repeat(2*(p-device)-1, fx)
	repeat(device, fy, fx)
	repeat(p-device, fy, iy, wy)
	repeat(max(m, 2*p-1)-p, fx, ix, wx, fy, iy, wy)
	repeat(device, ix, iy)
	repeat(p-device, ix, wx)
	repeat(m, wy)
	repeat(m, wx)
	return slots
}
