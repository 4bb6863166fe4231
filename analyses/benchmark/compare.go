package benchmark

import (
	"math"

	"golang.org/x/perf/benchmath"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// Better is the direction in which a measure improves.
type Better string

// The directions. Any other value means Lower.
const (
	Lower  Better = "lower"
	Higher Better = "higher"
)

// Ratio is above 1 when the candidate is the better of the two. It is 0 when the candidate is
// infinitely worse, and missing when it would divide by zero or a value is negative.
func (b Better) Ratio(baseline, candidate float64) float64 {
	ratio := baseline / candidate
	if b == Higher {
		ratio = candidate / baseline
	}
	if baseline < 0 || candidate < 0 || !finite.Is(ratio) {
		return math.NaN()
	}
	return ratio
}

// TimeSaved gives a ratio as the percentage of time saved on the same work: 2 saves 50.
func TimeSaved(ratio float64) float64 { return (1 - 1/ratio) * 100 }

// A Pair is the baseline and the candidate at one x.
type Pair struct {
	Baseline, Candidate Point
	Ratio               float64
}

// A Comparison matches two series by x.
type Comparison struct {
	Pairs []Pair
	// The points at which only one side has a value.
	OnlyBaseline, OnlyCandidate []Point
}

// Compare matches two series, each in ascending order of x.
func Compare(baseline, candidate []Point, better Better) Comparison {
	var c Comparison
	for len(baseline) > 0 || len(candidate) > 0 {
		switch {
		case len(baseline) > 0 && math.IsNaN(baseline[0].Value):
			baseline = baseline[1:]
		case len(candidate) > 0 && math.IsNaN(candidate[0].Value):
			candidate = candidate[1:]
		case len(candidate) == 0 || len(baseline) > 0 && baseline[0].X < candidate[0].X:
			c.OnlyBaseline, baseline = append(c.OnlyBaseline, baseline[0]), baseline[1:]
		case len(baseline) == 0 || candidate[0].X < baseline[0].X:
			c.OnlyCandidate, candidate = append(c.OnlyCandidate, candidate[0]), candidate[1:]
		default:
			c.Pairs = append(c.Pairs, Pair{baseline[0], candidate[0], better.Ratio(baseline[0].Value, candidate[0].Value)})
			baseline, candidate = baseline[1:], candidate[1:]
		}
	}
	return c
}

// GeoMean is the geometric mean of the ratios that are above 0, or missing if none is.
func GeoMean(ratios []float64) float64 {
	logs, n := 0.0, 0.0
	for _, ratio := range ratios {
		if ratio > 0 {
			logs, n = logs+math.Log(ratio), n+1
		}
	}
	return math.Exp(logs / n)
}

// A Verdict says whether the repeats of a pair show a real difference between its two sides.
type Verdict int

// The verdicts.
const (
	TooFewRepeats Verdict = iota
	WithinNoise
	Significant
)

// Test runs the Mann-Whitney U test at the level 0.05, as benchstat does, and gives its p-value.
//
// With three repeats on each side, no difference can reach that level, however large. Calling such a difference noise
// would hide a regression, so it counts as noise only if the two ranges overlap. With fewer than three on a side there
// is no test.
func (p Pair) Test() (Verdict, float64) {
	n, m := len(p.Baseline.Samples), len(p.Candidate.Samples)
	if min(n, m) < 3 {
		return TooFewRepeats, math.NaN()
	}
	sample := func(point Point) *benchmath.Sample {
		return &benchmath.Sample{Values: point.Samples, Thresholds: &benchmath.DefaultThresholds}
	}
	result := benchmath.AssumeNothing.Compare(sample(p.Baseline), sample(p.Candidate))
	apart := p.Baseline.Samples[n-1] < p.Candidate.Samples[0] || p.Candidate.Samples[m-1] < p.Baseline.Samples[0]
	switch {
	case result.P <= result.Alpha:
		return Significant, result.P
	case apart:
		return TooFewRepeats, result.P
	}
	return WithinNoise, min(result.P, 1)
}
