package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Times says how long work takes, in any one unit. A time is for one microbatch through all of a
// device's share of the model, so that strategies with different numbers of stages do the same work.
type Times struct {
	Forward float64
	// A split schedule takes InputGradient + WeightGradient for a backward, and ignores Backward.
	// Any other schedule ignores those two.
	Backward, InputGradient, WeightGradient float64
	// Overlapped is a forward and a backward run together. 0 means their sum.
	Overlapped float64
	// Latency delays every result that goes to another device.
	Latency float64

	// StageScale multiplies the times of each stage. Nil means that stages are alike.
	StageScale []float64
	// FirstExtra and LastExtra lengthen each forward of the first and last stage, as an embedding
	// and a loss do. The stage's other ops grow in proportion.
	FirstExtra, LastExtra float64
}

// costs is Times worked out for the ops of one schedule.
type costs struct {
	forward, backward, input, weight float64   // of one op in a stage of scale 1
	overlap                          float64   // a pair's time over that of its two ops apart
	scale                            []float64 // by stage
	latency                          float64
}

func (t Times) costs(s *Schedule) (*costs, error) {
	positive := []float64{t.Forward, t.Backward}
	if s.Split {
		t.Backward, positive = t.InputGradient+t.WeightGradient, []float64{t.Forward, t.InputGradient, t.WeightGradient}
	}
	invalid := func(x float64) bool { return x < 0 || math.IsNaN(x) || math.IsInf(x, 0) }
	positive = append(positive, t.StageScale...)
	switch {
	case slices.ContainsFunc(positive, invalid) || slices.Contains(positive, 0):
		return nil, errors.New("the times of ops and the scales of stages must be finite and above 0")
	case slices.ContainsFunc([]float64{t.Overlapped, t.Latency, t.FirstExtra, t.LastExtra}, invalid):
		return nil, errors.New("the overlapped time, the latency and the extra times must be finite and at least 0")
	case t.StageScale != nil && len(t.StageScale) != s.Stages:
		return nil, fmt.Errorf("%d scales do not fit %d stages", len(t.StageScale), s.Stages)
	}
	v, both := s.StagesPerDevice(), t.Forward+t.Backward
	c := &costs{
		forward: t.Forward / v, backward: t.Backward / v, input: t.InputGradient / v, weight: t.WeightGradient / v,
		overlap: cmp.Or(t.Overlapped, both) / both,
		scale:   slices.Clone(t.StageScale),
		latency: t.Latency,
	}
	if c.scale == nil {
		c.scale = slices.Repeat([]float64{1}, s.Stages)
	}
	c.scale[0] += t.FirstExtra / c.forward
	c.scale[s.Stages-1] += t.LastExtra / c.forward
	return c, nil
}

func (c *costs) of(slot *Slot) float64 {
	scale := c.scale[slot[0].Stage]
	switch {
	case slot.IsPair():
		return c.overlap * (c.forward*scale + c.backward*c.scale[slot[1].Stage])
	case slot[0].Kind == Forward:
		return c.forward * scale
	case slot[0].Kind == Backward:
		return c.backward * scale
	case slot[0].Kind == InputGradient:
		return c.input * scale
	}
	return c.weight * scale
}

// perMicrobatch is the work of one microbatch in all stages, with nothing overlapped.
func (c *costs) perMicrobatch() float64 {
	total := 0.0
	for _, scale := range c.scale {
		total += scale
	}
	return total * (c.forward + c.backward)
}
