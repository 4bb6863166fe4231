package network

import (
	"math/rand/v2"
	"slices"
)

// placeRanks moves values that are not negative until each of these indexes, which ascend, holds what it would after
// sorting. That takes a few passes, however many values there are. It modifies ranks.
func placeRanks(values []int64, ranks []int) {
	const fewValues = 16
	for len(ranks) > 0 && len(values) > fewValues {
		pivot := drawPivot(values)
		split := partition(values, pivot)
		if split == 0 { // the pivot is the least value, so its copies need no more work
			split = partition(values, pivot+1)
		} else if lower, _ := slices.BinarySearch(ranks, split); lower == len(ranks) {
			values = values[:split]
			continue
		} else {
			placeRanks(values[:split], ranks[:lower])
			ranks = ranks[lower:]
		}
		for len(ranks) > 0 && ranks[0] < split {
			ranks = ranks[1:]
		}
		for i := range ranks {
			ranks[i] -= split
		}
		values = values[split:]
	}
	if len(ranks) > 0 {
		slices.Sort(values)
	}
}

// drawPivot gives the median of three values at random, so that no order of values is slow. Results do not depend on it.
func drawPivot(values []int64) int64 {
	a, b, c := values[rand.IntN(len(values))], values[rand.IntN(len(values))], values[rand.IntN(len(values))]
	return max(min(a, b), min(max(a, b), c))
}

// partition moves the values below a limit to the front, and counts them. It has no branch for the processor to guess.
func partition(values []int64, limit int64) (below int) {
	for i, value := range values {
		values[i], values[below] = values[below], value
		below += int(uint64(value-limit) >> 63)
	}
	return below
}
