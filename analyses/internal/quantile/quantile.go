// Package quantile finds medians and quartiles without sorting.
package quantile

import (
	"math"
	"slices"
)

// Of gives the value below which a share of the values lie, interpolated linearly, or NaN if
// there are none. It reorders the values, which must not hold NaN.
func Of(values []float64, share float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	whole, fraction := math.Modf(share * float64(len(values)-1))
	at := int(whole)
	partition(values, at)
	if fraction == 0 {
		return values[at]
	}
	below, above := values[at], slices.Min(values[at+1:])
	if fraction == 0.5 {
		return (below + above) / 2
	}
	return below + fraction*(above-below)
}

// partition puts at a position the value that sorting would, with no greater one before it and no smaller one after.
func partition(values []float64, at int) {
	const few, mostRounds = 12, 64 // after so many rounds the pivots are unlucky, and sorting is quicker
	for round := 0; len(values) > few && round < mostRounds; round++ {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot, low, high := max(min(a, b), min(max(a, b), c)), 0, len(values)-1
		for low <= high {
			for values[low] < pivot {
				low++
			}
			for values[high] > pivot {
				high--
			}
			if low <= high {
				values[low], values[high] = values[high], values[low]
				low, high = low+1, high-1
			}
		}
		switch {
		case at <= high:
			values = values[:high+1]
		case at >= low:
			values, at = values[low:], at-low
		default:
			return
		}
	}
	slices.Sort(values)
}
