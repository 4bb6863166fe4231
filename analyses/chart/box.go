package chart

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/quantile"
)

// Boxes summarises values as one box, with linearly interpolated quartiles and whiskers at the
// extremes. It leaves out NaN and the infinities; with nothing left, the box is a gap.
func Boxes(category int, values []float64) BoxStats {
	finite := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return !finite.Is(value) })
	at := func(share float64) float64 { return quantile.Of(finite, share) }
	return BoxStats{Category: category, Median: at(0.5), Q1: at(0.25), Q3: at(0.75), Min: at(0), Max: at(1)}
}
