package schedule

import (
	"cmp"
	"fmt"
	"slices"
)

// A Strategy is a rule that orders the work of a pipeline.
type Strategy string

// The strategies.
const (
	GPipe              Strategy = "gpipe"
	OneFOneB           Strategy = "1f1b"
	OneFOneBOverlap    Strategy = "1f1b_overlap"
	Interleaved        Strategy = "1f1b_interleave"
	InterleavedOverlap Strategy = "1f1b_interleave_overlap"
	ZB1P               Strategy = "zb1p"
	ZB2P               Strategy = "zb2p"
	ZBV                Strategy = "zbv"
	DualPipe           Strategy = "dualpipe"
	DualPipeV          Strategy = "dualpipe_v"
)

// Strategies lists every strategy, the simplest first.
func Strategies() []Strategy {
	return []Strategy{GPipe, OneFOneB, OneFOneBOverlap, Interleaved, InterleavedOverlap, ZB1P, ZB2P, ZBV, DualPipe, DualPipeV}
}

// A Shape is the size of a pipeline.
type Shape struct {
	Devices, Microbatches int
	// Only the interleaved strategies read Stages and GroupSize, the number of microbatches that
	// pass through one stage of a device before it switches to its next stage. For both, 0 means Devices.
	Stages, GroupSize int
}

// Interleaves reports whether the strategy takes its number of stages and its group size from the shape.
func (s Strategy) Interleaves() bool { return s == Interleaved || s == InterleavedOverlap }

// Splits reports whether the strategy runs input and weight gradients apart.
func (s Strategy) Splits() bool {
	return s == ZB1P || s == ZB2P || s == ZBV || s == DualPipe || s == DualPipeV
}

// Overlaps reports whether the strategy pairs forwards with backwards.
func (s Strategy) Overlaps() bool {
	return s == OneFOneBOverlap || s == InterleavedOverlap || s == DualPipe || s == DualPipeV
}

// Stages is the number of stages that the strategy cuts the model into.
func (s Strategy) Stages(shape Shape) int {
	switch {
	case s.Interleaves():
		return cmp.Or(shape.Stages, shape.Devices)
	case s == ZBV || s == DualPipeV:
		return 2 * shape.Devices
	}
	return shape.Devices
}

// Schedule generates the strategy's order, or says why the shape does not suit it.
// An interleaved order may still deadlock, which Simulate finds.
func (s Strategy) Schedule(shape Shape) (*Schedule, error) {
	shape.Stages, shape.GroupSize = s.Stages(shape), cmp.Or(shape.GroupSize, shape.Devices)
	if err := s.check(shape); err != nil {
		return nil, err
	}
	order := s.alternate
	switch s {
	case DualPipe, DualPipeV:
		order = s.dualPipe
	case ZBV:
		order = zeroBubbleV
	}
	devices := make([][]Slot, shape.Devices)
	for d := range devices {
		devices[d] = order(shape, d, make([]Slot, 0, shape.Stages/shape.Devices*shape.Microbatches*s.opsPerPass()))
	}
	return &Schedule{Devices: devices, Stages: shape.Stages, Microbatches: shape.Microbatches, Split: s.Splits()}, nil
}

// opsPerPass is the most ops that one microbatch takes in one stage.
func (s Strategy) opsPerPass() int {
	if s.Splits() {
		return 3
	}
	return 2
}

// Ops is the most ops that the strategy's schedule holds, without generating it.
func (s Strategy) Ops(shape Shape) float64 {
	return float64(s.Stages(shape)) * float64(shape.Microbatches) * float64(s.opsPerPass())
}

func (s Strategy) check(shape Shape) error {
	p, m := shape.Devices, shape.Microbatches
	switch {
	case !slices.Contains(Strategies(), s):
		return fmt.Errorf("there is no strategy %q", string(s))
	case min(p, m, shape.Stages, shape.GroupSize) < 1:
		return fmt.Errorf("%s needs at least 1 device, stage, microbatch and microbatch per group", s)
	case p > MaxDevices || shape.Stages > MaxStages:
		return fmt.Errorf("%s has %d devices and %d stages; the limits are %d and %d", s, p, shape.Stages, MaxDevices, MaxStages)
	case s.Ops(shape) > MaxOps:
		return fmt.Errorf("%s would have %.0f ops; the limit is %d", s, s.Ops(shape), MaxOps)
	case shape.Stages%p != 0:
		return fmt.Errorf("%s needs stages to be a multiple of the %d devices, such as %d, not %d", s, p, (shape.Stages/p+1)*p, shape.Stages)
	case s == DualPipe && p%2 != 0:
		return fmt.Errorf("%s needs an even number of devices, not %d", s, p)
	case s == DualPipe && (m%2 != 0 || m < 2*p-2):
		return fmt.Errorf("%s needs an even number of microbatches, at least %d on %d devices, not %d", s, 2*p-2, p, m)
	case s == DualPipeV && m < 2*p-1:
		return fmt.Errorf("%s needs at least %d microbatches on %d devices, not %d", s, 2*p-1, p, m)
	}
	return nil
}

// alternate orders a device of the 1F1B family: some forwards to warm up, then a forward and a
// backward in turn, then the backwards left.
func (s Strategy) alternate(shape Shape, device int, slots []Slot) []Slot {
	p, m := shape.Devices, shape.Microbatches
	chunks, group := shape.Stages/p, min(shape.GroupSize, m)
	total, warmUp := m*chunks, min(s.warmUp(shape, device), m*chunks)

	// nth is the k-th forward or backward: each group of microbatches goes through every chunk in turn.
	nth := func(k int, kind Kind) Op {
		first := k / (group * chunks) * group
		size, within := min(group, m-first), k-first*chunks
		chunk := within / size
		if kind != Forward {
			chunk = chunks - 1 - chunk
		}
		return Op{int32(device + chunk*p), int32(first + within%size), kind}
	}
	// A zero-bubble strategy delays each weight gradient by lag backward passes, to fill the cool-down phase.
	lag := device
	if s == ZB2P {
		lag = 2 * device
	}

	for k := range warmUp {
		slots = append(slots, Slot{nth(k, Forward)})
	}
	for k := range total {
		if warmUp+k < total {
			slots = append(slots, Slot{nth(warmUp+k, Forward)})
			if s.Overlaps() {
				slots[len(slots)-1][1] = nth(k, Backward)
				continue
			}
		}
		if !s.Splits() {
			slots = append(slots, Slot{nth(k, Backward)})
			continue
		}
		slots = append(slots, Slot{nth(k, InputGradient)})
		if k >= lag {
			slots = append(slots, Slot{nth(k-lag, WeightGradient)})
		}
	}
	for k := max(total-lag, 0); s.Splits() && k < total; k++ {
		slots = append(slots, Slot{nth(k, WeightGradient)})
	}
	return slots
}

// warmUp counts the forwards that a device runs before it starts to alternate.
func (s Strategy) warmUp(shape Shape, device int) int {
	after := shape.Devices - 1 - device
	switch s {
	case GPipe:
		return shape.Microbatches
	case OneFOneB, ZB1P:
		return after
	}
	count := 2*after + (shape.Stages/shape.Devices-1)*min(shape.GroupSize, MaxOps)
	if s.Overlaps() {
		count++ // the forward of a pair cannot feed its own backward
	}
	return count
}
