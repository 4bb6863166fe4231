package network

import (
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/units"
)

// maxBands is the number of hues that a reader can distinguish.
const maxBands = 8

// bands groups the sizes of all profiles for the charts, so that a size has one name and one
// colour throughout. While there are few sizes, each is a band.
type bands struct {
	largest []int64 // ascending
	names   []string
	merged  bool // some band has several sizes
}

// newBands takes distinct sizes, ascending.
func newBands(sizes []int64) bands {
	groups := slices.Collect(slices.Chunk(sizes, 1))
	// Gaps between sizes leave some stretches empty, so start with more than would fit.
	for stretches := int64(4 * maxBands); len(groups) > maxBands; stretches-- {
		groups = groupByMagnitude(sizes, stretches)
	}
	b := bands{merged: len(groups) < len(sizes)}
	uses := map[string]int{}
	for _, group := range groups {
		uses[rangeName(group, sizeName)]++
	}
	for _, group := range groups {
		name := rangeName(group, sizeName)
		if uses[name] > 1 { // they round alike
			name = rangeName(group, func(size int64) string { return formatCount(size) + " B" })
		}
		b.largest, b.names = append(b.largest, group[len(group)-1]), append(b.names, name)
	}
	return b
}

// groupByMagnitude cuts sizes into stretches of equal ratio, and leaves out the empty ones.
// An unknown size stays alone.
func groupByMagnitude(sizes []int64, stretches int64) (groups [][]int64) {
	if sizes[0] == model.UnknownSize {
		groups, sizes = [][]int64{sizes[:1]}, sizes[1:]
	}
	low, high := magnitude(max(sizes[0], 1)), magnitude(sizes[len(sizes)-1])
	stretch := func(size int64) int64 { return (magnitude(max(size, 1)) - low) / ((high-low)/stretches + 1) }
	for from, to := 0, 1; to <= len(sizes); to++ {
		if to == len(sizes) || stretch(sizes[to]) != stretch(sizes[from]) {
			groups, from = append(groups, sizes[from:to]), to
		}
	}
	return groups
}

// magnitude grows nearly as the logarithm does, and is the same on every processor.
func magnitude(n int64) int64 { return int64(math.Float64bits(float64(n))) }

// of gives the index of a size's band.
func (b *bands) of(size int64) (band int) {
	for _, largest := range b.largest { // sizes come at random, so a search would mispredict
		if size > largest {
			band++
		}
	}
	return band
}

func sizeName(size int64) string {
	if size == model.UnknownSize {
		return "unknown"
	}
	return units.Format(float64(size), units.Bytes)
}

func rangeName(sizes []int64, name func(size int64) string) string {
	low, high := name(sizes[0]), name(sizes[len(sizes)-1])
	return low + prose.When(low != high, " to %s", high)
}
