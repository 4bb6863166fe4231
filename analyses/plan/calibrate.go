package plan

import (
	"math"
	"slices"
)

// A Run is a scenario that was measured.
type Run struct {
	Scenario Scenario
	// Seconds is the time of a step, and Allocated the most bytes in tensors on any GPU. 0 means not measured.
	Seconds, Allocated float64
}

// A Calibration is what a team's own runs say about its cluster and software.
type Calibration struct {
	// LeftOut holds each run as it is estimated from the other runs alone.
	LeftOut []*Estimate

	pace       pace
	timed      []*stage
	covariance [][]float64 // of the logarithms of the factors of time, the common one first
	misses     []float64   // the log errors of LeftOut, where there were other timed runs
}

// A pace holds a factor for each kind of time and of memory.
type pace [paces]float64

const (
	matmulPace = iota
	attentionPace
	memoryPace
	trafficPace
	hostPace
	stateSize
	activationSize
	paces
)

var usualPace = pace{1, 1, 1, 1, 1, 1, 1}

// How far each factor is expected to lie from 1, as the standard deviation of its logarithm.
// A factor common to all kinds of time comes first, so that a single run mostly scales the whole step.
var (
	timePriors   = []float64{0.25, 0.1, 0.3, 0.3, 0.5, 0.5}
	memoryPriors = []float64{0.1, 0.3}
)

// The errors that remain among similar runs of one team, however good the factors are.
const (
	timeNoise   = 0.03
	memoryNoise = 0.01
)

// Calibrate fits a factor to each kind of time and memory. Factors that the runs cannot distinguish move together, and
// those that they say nothing about stay near 1. The error is a *RuleError.
func Calibrate(runs []Run) (*Calibration, error) {
	stages := make([]*stage, len(runs))
	for i, run := range runs {
		if sum := run.Seconds + run.Allocated; !(run.Seconds >= 0 && run.Allocated >= 0 && sum > 0) || math.IsInf(sum, 0) {
			return nil, broken("measured", "a size is out of range", "run %d needs a step time or a memory above 0", i+1)
		}
		var err error
		if stages[i], err = run.Scenario.prepare(); err != nil {
			return nil, err
		}
	}
	return crossValidated(runs, stages), nil
}

func crossValidated(runs []Run, stages []*stage) *Calibration {
	c := calibrate(runs, stages, -1)
	for i, run := range runs {
		estimate := stages[i].at(calibrate(runs, stages, i).pace).estimate()
		c.LeftOut = append(c.LeftOut, estimate)
		if run.Seconds > 0 && len(c.timed) > 1 {
			c.misses = append(c.misses, math.Log(estimate.Time.Total()/run.Seconds))
		}
	}
	return c
}

func (s stage) at(p pace) *stage {
	s.pace = p
	return &s
}

// calibrate fits to all runs but the one at the index leftOut.
func calibrate(runs []Run, stages []*stage, leftOut int) *Calibration {
	c := &Calibration{pace: usualPace}
	// solve gives the factors to set, and the stages of the runs that it could use.
	solve := func(priors []float64, noise float64, set func(x []float64), measured func(Run) float64, estimated func(*Estimate) float64) (used []*stage, covariance [][]float64) {
		var targets []float64
		for i, run := range runs {
			if i != leftOut && measured(run) > 0 {
				used, targets = append(used, stages[i]), append(targets, measured(run))
			}
		}
		f := fitting{priors: priors, noise: noise, weights: slices.Repeat([]float64{1 / noise}, len(used)), errors: func(x []float64) []float64 {
			set(x)
			errors := make([]float64, len(used))
			for i, s := range used {
				errors[i] = math.Log(estimated(s.at(c.pace).estimate()) / targets[i])
			}
			return errors
		}}
		x, covariance := f.solve()
		set(x)
		return used, covariance
	}
	c.timed, c.covariance = solve(timePriors, timeNoise, func(x []float64) {
		for k := range stateSize {
			c.pace[k] = math.Exp(x[0] + x[1+k])
		}
	}, func(r Run) float64 { return r.Seconds }, func(e *Estimate) float64 { return e.Time.Total() })
	solve(memoryPriors, memoryNoise, func(x []float64) {
		c.pace[stateSize], c.pace[activationSize] = math.Exp(x[0]), math.Exp(x[1])
	}, func(r Run) float64 { return r.Allocated }, (*Estimate).Allocated)
	return c
}

func (c *Calibration) paceOrUsual() pace {
	if c == nil || c.pace == (pace{}) {
		return usualPace
	}
	return c.pace
}

// Factors yields by how much each kind of time, and then of memory, is multiplied.
func (c *Calibration) Factors(yield func(kind string, factor float64) bool) {
	kinds := [paces]string{"matrix products", "attention", "element-wise work", "traffic", "kernel launches", "weights and their state", "activations"}
	for k, factor := range c.paceOrUsual() {
		if !yield(kinds[k], factor) {
			return
		}
	}
}
