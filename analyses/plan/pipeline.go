package plan

import "github.com/shardbook/shardbook/analyses/schedule"

// A pipelineShape is all that a pipeline's bubble and activations depend on.
type pipelineShape struct {
	strategy                      schedule.Strategy
	devices, chunks, microbatches int
	recomputes                    bool
}

// A pipeline is measured in micro-batches, each through all of one GPU's layers.
type pipeline struct {
	bubble              float64 // time that the step takes beyond the work of one GPU
	firstKept, lastKept float64 // most activations held at once, on the first and the last GPU
}

func (s *Scenario) pipelineShape() pipelineShape {
	l := s.Layout
	return pipelineShape{s.Strategy, l.PP, l.VirtualStages, s.microbatches(), l.Recompute == RecomputeFull}
}

// passTimes divides a micro-batch's time among its passes. Recomputation precedes the input gradient.
func passTimes(seconds float64, recomputes bool) schedule.Times {
	again := when(recomputes, 1.0)
	pass := seconds / (3 + again)
	return schedule.Times{Forward: pass, Backward: (2 + again) * pass, InputGradient: (1 + again) * pass, WeightGradient: pass}
}

// closedForm gives the pipeline without simulating it, for the strategies that allow that exactly.
func (p pipelineShape) closedForm() (pipeline, bool) {
	devices, chunks, all := float64(p.devices), float64(p.chunks), float64(p.microbatches)
	// A forward that is paired with a backward starts before that backward has freed anything.
	paired := when(p.strategy.Overlaps(), 1.0)
	switch {
	case p.strategy == schedule.GPipe:
		return pipeline{devices - 1, all, all}, true
	case p.strategy == schedule.OneFOneB || p.strategy == schedule.OneFOneBOverlap:
		return pipeline{devices - 1, min(all, devices*(1+paired)), min(all, 1+paired)}, true
	case p.strategy.Interleaves() && p.microbatches%p.devices == 0:
		first, last := devices+(devices-1+paired)/chunks, devices-(devices-1-paired)/chunks
		return pipeline{(devices - 1) / chunks, min(all, first), min(all, last)}, true
	}
	return pipeline{}, false
}

// settled is the shape with few enough micro-batches to simulate at once, and enough to reach the
// steady state. From there on, every further period adds the same.
func (p pipelineShape) settled() (short pipelineShape, period int) {
	period = 2 * p.devices
	p.microbatches = min(p.microbatches, 2*period+p.microbatches%period)
	return p, period
}

// simulate gives the pipeline at a cost that does not grow with the number of micro-batches.
func (p pipelineShape) simulate() (pipeline, error) {
	short, period := p.settled()
	base, err := short.simulateWhole()
	if err != nil || short == p {
		return base, err
	}
	periods := float64((p.microbatches - short.microbatches) / period)
	short.microbatches += period
	next, err := short.simulateWhole()
	extend := func(base, next float64) float64 { return base + periods*(next-base) }
	return pipeline{extend(base.bubble, next.bubble), extend(base.firstKept, next.firstKept), extend(base.lastKept, next.lastKept)}, err
}

func (p pipelineShape) shape() schedule.Shape {
	return schedule.Shape{Devices: p.devices, Stages: p.devices * p.chunks, Microbatches: p.microbatches}
}

func (p pipelineShape) simulateWhole() (pipeline, error) {
	refuse := func(err error) (pipeline, error) {
		return pipeline{}, broken("strategy", "the strategy does not suit the pipeline",
			"%s cannot run on pp = %d with this batch: %v", p.strategy, p.devices, err)
	}
	order, err := p.strategy.Schedule(p.shape())
	if err != nil {
		return refuse(err)
	}
	// Passes of a whole unit in each stage keep the sums exact, so that extending them adds no error.
	unit := float64(p.chunks * (3 + when(p.recomputes, 1)))
	timeline, err := order.Simulate(passTimes(unit, p.recomputes))
	if err != nil {
		return refuse(err)
	}
	peaks := order.PeakActivations()
	return pipeline{
		bubble:    (timeline.Total - timeline.Ideal) / unit,
		firstKept: float64(peaks[0]) / float64(p.chunks),
		lastKept:  float64(peaks[p.devices-1]) / float64(p.chunks),
	}, nil
}
