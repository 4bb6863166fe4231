package chart

import (
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

const fewestBins, mostBins = 5, 60

// Edges chooses round, evenly spaced edges of about this many bins that hold all the values;
// with 0, a number that suits their count. On a logarithmic axis the bins are even on that axis,
// and values of 0 or less are left out. With no value there are no edges.
func Edges(values []float64, bins int, log bool) []float64 {
	low, high, count, whole := math.Inf(1), math.Inf(-1), 0, true
	for _, value := range values {
		if finite.Is(value) && (!log || value > 0) {
			low, high, count, whole = min(low, value), max(high, value), count+1, whole && value == math.Trunc(value)
		}
	}
	if count == 0 {
		return nil
	}
	if bins <= 0 { // the Rice rule
		bins = min(max(int(2*math.Cbrt(float64(count))), fewestBins), mostBins)
	}
	from, to := low, high
	if log {
		from, to, whole = math.Log10(low), math.Log10(high), false
	}
	size := max(math.Abs(from), math.Abs(to))
	rough := to/float64(bins) - from/float64(bins)
	if rough <= size*1e-13 {
		rough = max(size/10, 1e-300)
		if size == 0 {
			rough = 1
		}
	}
	if whole {
		rough = max(rough, 1)
	}
	power := int(math.Floor(math.Log10(rough) + 1e-9))
	factor := 10.0
	for _, round := range []float64{5, 2, 1} {
		if round*math.Pow10(power)*1.4 >= rough {
			factor = round
		}
	}
	// Dividing by a whole power of ten gives 0.3 exactly as a file's "0.3" is read, where 3*0.1 does not.
	edge := func(step float64) float64 {
		at := step * factor * math.Pow10(power)
		if power < 0 {
			at = step * factor / math.Pow10(-power)
		}
		if log {
			return math.Pow(10, at)
		}
		return at
	}
	step := math.Floor(from/(factor*math.Pow10(power))) - 1
	for tries := 0; tries < 3 && edge(step+1) <= low; tries++ {
		step++
	}
	edges := []float64{edge(step)}
	for edges[len(edges)-1] <= high && len(edges) <= 2*bins+2 {
		edges = append(edges, edge(step+float64(len(edges))))
	}
	return edges
}

// Histogram counts values between ascending edges, as a series of Bins. A bin holds its lower
// edge, and the last one its upper edge too. Values outside them all are left out.
func Histogram(edges, values []float64) Series {
	counts := make([]float64, max(len(edges)-1, 0))
	for _, value := range values {
		above, isEdge := slices.BinarySearch(edges, value)
		if isEdge && above < len(counts) {
			above++
		}
		if above > 0 && above <= len(counts) {
			counts[above-1]++
		}
	}
	return Series{Mark: Bins, X: edges, Y: counts}
}
