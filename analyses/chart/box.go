package chart

import (
	"math"
	"slices"
)

// Boxes summarises values as one box, with linearly interpolated quartiles and whiskers at the
// extremes. It leaves out NaN and the infinities; with nothing left, the box is a gap.
func Boxes(category int, values []float64) BoxStats {
	sorted := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return !isFinite(value) })
	slices.Sort(sorted)
	quantile := func(share float64) float64 {
		if len(sorted) == 0 {
			return math.NaN()
		}
		whole, fraction := math.Modf(share * float64(len(sorted)-1))
		below := sorted[int(whole)]
		if fraction == 0 {
			return below
		}
		return below + fraction*(sorted[int(whole)+1]-below)
	}
	return BoxStats{
		Category: category,
		Min:      quantile(0), Q1: quantile(0.25), Median: quantile(0.5), Q3: quantile(0.75), Max: quantile(1),
	}
}
