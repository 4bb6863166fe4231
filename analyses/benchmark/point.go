// Package benchmark summarises repeated measurements and compares a candidate with a baseline.
//
// Repeats are aggregated first, into a [Point], and compared second, by [Compare]: the ratio of
// two medians is not the median of the ratios. NaN stands for a missing number throughout.
package benchmark

import (
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// An Aggregate is the statistic that combines repeated measurements.
type Aggregate string

// The aggregates. Any other value means Median.
const (
	Median Aggregate = "median"
	Mean   Aggregate = "mean"
	Min    Aggregate = "min"
	Max    Aggregate = "max"
	Sum    Aggregate = "sum"
)

// A Point is the measurements of one series at one x.
type Point struct {
	X       float64
	Value   float64   // the aggregate of Samples
	Samples []float64 // finite and ascending
}

// NewPoint aggregates measurements, leaving out those that are not finite. The value is missing if none are left, or
// if a Sum lacks any of its terms.
func NewPoint(x float64, measurements []float64, aggregate Aggregate) Point {
	samples := slices.DeleteFunc(slices.Clone(measurements), func(value float64) bool { return !finite.Is(value) })
	slices.Sort(samples)
	point := Point{X: x, Value: math.NaN(), Samples: samples}
	if len(samples) == 0 || aggregate == Sum && len(samples) < len(measurements) {
		return point
	}
	if value := aggregate.of(samples); finite.Is(value) {
		point.Value = value
	}
	return point
}

func (a Aggregate) of(sorted []float64) float64 {
	n := len(sorted)
	switch a {
	case Min:
		return sorted[0]
	case Max:
		return sorted[n-1]
	case Mean:
		return Sum.of(sorted) / float64(n)
	case Sum:
		total := 0.0
		for _, value := range sorted {
			total += value
		}
		return total
	}
	return sorted[(n-1)/2]/2 + sorted[n/2]/2
}

// Range gives the smallest and the largest sample.
func (p Point) Range() (low, high float64) {
	if len(p.Samples) == 0 {
		return math.NaN(), math.NaN()
	}
	return p.Samples[0], p.Samples[len(p.Samples)-1]
}
