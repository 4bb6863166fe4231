// Package steps finds the levels of a noisy series, by the method of airspeed velocity (asv): it fits a piecewise
// constant that minimises the sum of absolute deviations plus a penalty for each step. Medians and absolute deviations
// make it robust to heavy tails and single outliers.
package steps

import (
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/quantile"
)

// MinRuns is how many values a level must have.
const MinRuns = 3

const (
	// window bounds the pieces of the exact fit, which keeps it linear. Longer levels come from merging.
	window = 24
	// A step must lower the deviations by this many times the noise, multiplied by the natural logarithm of the length.
	// With it, fewer than one flat series in twenty has a step, even under heavy tails.
	penaltyFactor = 2.6
)

// A Level is the values from Start up to End, and their median.
type Level struct {
	Start, End int
	Value      float64
}

// Find gives the levels of finite values. Neighbours differ by at least minChange, a fraction of the earlier one.
func Find(values []float64, minChange float64) []Level {
	if len(values) == 0 {
		return nil
	}
	f := fit{values: values, scaled: values}
	if slices.Min(values) > 0 { // noise mostly grows with the level
		f.scaled = make([]float64, len(values))
		for i, value := range values {
			f.scaled[i] = math.Log(value)
		}
	}
	f.penalty = penaltyFactor * math.Log(float64(len(values))+5) * noise(f.scaled)
	f.cuts = f.exactCuts()
	for changed := true; changed; {
		changed = f.mergeWeak(minChange) || f.settleCuts()
	}
	levels := make([]Level, len(f.cuts)-1)
	for i := range levels {
		levels[i] = Level{f.cuts[i], f.cuts[i+1], median(values[f.cuts[i]:f.cuts[i+1]])}
	}
	return levels
}

// noise estimates the mean absolute deviation from the differences of neighbours, which steps hardly affect. It leaves
// out the largest fifth, and corrects for that as if the noise were normal.
func noise(values []float64) float64 {
	const keptShare, ofNormal = 0.8, 0.791 / 0.798
	if len(values) < 2 {
		return 0
	}
	differences := make([]float64, len(values)-1)
	for i := range differences {
		differences[i] = math.Abs(values[i+1] - values[i])
	}
	slices.Sort(differences)
	kept, sum := differences[:max(1, int(keptShare*float64(len(differences))))], 0.0
	for _, difference := range kept {
		sum += difference
	}
	const rounding = 1e-9
	return max(sum/float64(len(kept))/ofNormal, rounding*max(math.Abs(slices.Max(values)), math.Abs(slices.Min(values))))
}

type fit struct {
	values, scaled []float64
	penalty        float64
	cuts           []int // where each level starts, and then the end
	settled        int
}

// exactCuts is the best fit in pieces of MinRuns to window values, by dynamic programming.
func (f *fit) exactCuts() []int {
	n := len(f.scaled)
	if n < 2*MinRuns {
		return []int{0, n}
	}
	cost, from := slices.Repeat([]float64{math.Inf(1)}, n+1), make([]int, n+1)
	cost[0] = 0
	piece := make([]float64, 0, window)
	for end := MinRuns; end <= n; end++ {
		piece = piece[:0]
		for start := end - 1; start >= max(0, end-window); start-- {
			at, _ := slices.BinarySearch(piece, f.scaled[start])
			if piece = slices.Insert(piece, at, f.scaled[start]); len(piece) < MinRuns {
				continue
			}
			// Half the penalty, since a piece sees only part of the levels on either side.
			if total := cost[start] + deviations(piece, piece[len(piece)/2]) + f.penalty/2; total < cost[end] {
				cost[end], from[end] = total, start
			}
		}
	}
	cuts := []int{n}
	for at := n; at > 0; at = from[at] {
		cuts = append(cuts, from[at])
	}
	slices.Reverse(cuts)
	return cuts
}

// mergeWeak removes the cuts that gain too little, the weakest first, and reports whether there were any. It removes
// only one of two neighbouring cuts at a time, since that changes the gain of the other.
func (f *fit) mergeWeak(minChange float64) bool {
	margins := make([]float64, len(f.cuts))
	for i := 1; i < len(f.cuts)-1; i++ {
		margins[i] = f.margin(f.cuts[i-1], f.cuts[i], f.cuts[i+1], minChange)
	}
	var kept []int
	for i, cut := range f.cuts {
		isWeakest := i > 0 && i < len(f.cuts)-1 && margins[i] < 0 && margins[i] <= margins[i-1]+f.slack() && margins[i] <= margins[i+1]+f.slack()
		if !isWeakest || kept[len(kept)-1] != f.cuts[i-1] {
			kept = append(kept, cut)
		}
	}
	merged := len(kept) < len(f.cuts)
	f.cuts = kept
	return merged
}

// slack lets cuts that are about equally weak be removed in one round, which reduces the number of rounds.
func (f *fit) slack() float64 { return f.penalty / 20 }

// margin is what a cut gains beyond its penalty. It is below 0 for a cut that should go.
func (f *fit) margin(start, cut, end int, minChange float64) float64 {
	left, right := f.scaled[start:cut], f.scaled[cut:end]
	before, after := median(left), median(right)
	gain := deviations(f.scaled[start:end], median(f.scaled[start:end])) - deviations(left, before) - deviations(right, after)
	level := median(f.values[start:cut])
	isLarge := math.Abs(median(f.values[cut:end])-level) >= minChange*math.Abs(level) && before != after
	if !isLarge || closer(left, before, after) < MinRuns || closer(right, after, before) < MinRuns {
		return min(gain, f.penalty)/2 - f.penalty
	}
	return gain - f.penalty
}

// settleCuts moves each cut to its best place between its neighbours, and reports whether any moved.
func (f *fit) settleCuts() (moved bool) {
	const mostRounds = 8
	if f.settled++; f.settled > mostRounds {
		return false
	}
	for i := 1; i < len(f.cuts)-1; i++ {
		start, end := f.cuts[i-1], f.cuts[i+1]
		before, after := median(f.scaled[start:f.cuts[i]]), median(f.scaled[f.cuts[i]:end])
		costs := make([]float64, end-start+1) // of a cut at each place, against one at the start
		for at, value := range f.scaled[start:end] {
			costs[at+1] = costs[at] + math.Abs(value-before) - math.Abs(value-after)
		}
		for at := start + MinRuns; at <= end-MinRuns; at++ {
			if costs[at-start] < costs[f.cuts[i]-start]-f.slack()/1e3 {
				f.cuts[i], moved = at, true
			}
		}
	}
	return moved
}

// closer counts the values that are nearer to their own level than to the other.
func closer(values []float64, own, other float64) (count int) {
	for _, value := range values {
		if math.Abs(value-own) < math.Abs(value-other) {
			count++
		}
	}
	return count
}

func deviations(values []float64, level float64) (sum float64) {
	for _, value := range values {
		sum += math.Abs(value - level)
	}
	return sum
}

// median leaves the values in their order, which is that of the runs.
func median(values []float64) float64 { return quantile.Of(slices.Clone(values), 0.5) }
