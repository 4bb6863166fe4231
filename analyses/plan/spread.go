package plan

import (
	"math"
	"strings"
)

// A spread is the multiples of an estimate between which nine in ten measured steps fell,
// each being estimated from constants fitted without its source.
type spread struct {
	low, high float64
	runs      string // of which kind they were
}

// The kinds of run, from the best known to the least.
const (
	fusedDense = iota
	otherDense
	withExperts
	untested
	kinds
)

var spreads = [kinds]spread{
	fusedDense:  {0.87, 1.16, "dense models with fused kernels"},
	otherDense:  {0.90, 1.33, "dense models with FSDP, or without fused kernels"},
	withExperts: {0.81, 1.39, "mixture-of-experts models"},
	untested:    {0.6, 2, "untested hardware or layers"}, // chosen, not measured,
}

func (s *Scenario) kind() int {
	switch gpu := &s.Cluster.GPU; {
	case gpu.product == nil || !gpu.product.tested || strings.ContainsAny(s.Model.Mix.Attention, "lm"):
		return untested
	case s.Model.Experts.Count > 0:
		return withExperts
	case gpu.kernels == fused && s.Layout.ZeRO < 3 && !gpu.is(ampere): // FSDP runs in software of every kind
		return fusedDense
	}
	return otherDense
}

// StepRange gives the seconds between which nine in ten steps should fall. It is wider for kinds of
// run that are less well known, and narrower near the runs of a [Calibration].
func (e *Estimate) StepRange() (low, high float64) {
	seconds, usual, c := e.Time.Total(), spreads[e.Scenario.kind()], e.Scenario.Calibration
	if c == nil || c.timed == nil {
		return usual.low * seconds, usual.high * seconds
	}
	factor := math.Exp(c.margin(e, math.Log(usual.high/usual.low)/2))
	return seconds / factor, seconds * factor
}

// RangeBasis says in a sentence what [Estimate.StepRange] is based on.
func (e *Estimate) RangeBasis() string {
	switch kind, c := e.Scenario.kind(), e.Scenario.Calibration; {
	case c != nil && c.timed != nil:
		return "The likely range is based on your measured runs, and is narrowest near them."
	case kind == untested:
		return "The likely range is wide, because there are few or no reliable measurements of this GPU or kind of layer."
	default:
		return "Nine in ten published runs of " + spreads[kind].runs + " fell in the likely range."
	}
}

// margin is half the width of a calibrated range, as a logarithm, given that of the usual range.
func (c *Calibration) margin(e *Estimate, usual float64) float64 {
	const (
		nineInTen = 1.645 // standard deviations
		// The shares of the usual error that no factor explains: between repeats of a run, between
		// layouts of one model, GPU and format, and between different ones.
		sameShare, alikeShare, unlikeShare = 0.2, 0.55, 0.85
		priorRuns                          = 2 // how many runs' worth of trust those shares get
	)
	t, s := e.Time, &e.Scenario
	shares := []float64{t.Total() - t.Bubble, t.Matmul + t.Head + t.Recompute, t.Attention, t.Elementwise + t.Optimizer, t.TP + t.CP + t.EP + t.PP + t.DP, t.Launch}
	var unknown float64 // the variance that comes from what the runs leave open about the factors
	for k, row := range c.covariance {
		unknown += shares[k] * dot(row, shares) / (shares[0] * shares[0])
	}
	share := unlikeShare
	for _, run := range c.timed {
		if run.Model == s.Model && run.Cluster.GPU == s.Cluster.GPU && run.Precision == s.Precision {
			if share = min(share, alikeShare); run.Layout == s.Layout && run.Cluster == s.Cluster && run.SeqLen == s.SeqLen && run.GlobalBatch == s.GlobalBatch {
				share = sameShare
			}
		}
	}
	deviation := share * usual / nineInTen
	expected := deviation * deviation
	seen := (priorRuns*expected + dot(c.misses, c.misses)) / float64(priorRuns+len(c.misses))
	switch share {
	case sameShare:
		seen = expected // the accuracy for other layouts no longer matters
	case unlikeShare:
		seen = max(seen, expected) // runs that agree with each other say little about another model or GPU
	}
	// Only runs that disagree with each other make the range wider than usual.
	return max(min(nineInTen*math.Sqrt(unknown+seen), usual), nineInTen*math.Sqrt(seen))
}
