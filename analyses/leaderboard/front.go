package leaderboard

import (
	"math"
	"slices"
)

// Front says for each run whether it is on the Pareto front of up to three objectives: whether no
// other run is at least as good on all of them and better on one. Exact ties stay together,
// and a run that lacks an objective neither enters the front nor keeps another from it.
func Front(runs []*Run, objectives ...Measure) []bool {
	points := contenders(runs, objectives)
	sortPoints(points)
	// In sorted order only an earlier point can beat a later one, and it is no worse on the first
	// objective, so it remains to find one that is no worse on the other two.
	seen := newStaircase(points)
	onFront := make([]bool, len(runs))
	for i, p := range points {
		switch {
		case i > 0 && p.losses == points[i-1].losses:
			onFront[p.index] = onFront[points[i-1].index]
		case seen.least(p.losses[1]) > p.losses[2]:
			onFront[p.index] = true
			seen.add(p.losses[1], p.losses[2])
		}
	}
	return onFront
}

// contenders gives the points of the runs that have every objective, without each that is beaten by the most recently
// kept point. On real data that is most of them, which then need no sorting.
func contenders(runs []*Run, objectives []Measure) (kept []point) {
	for i, run := range runs {
		p := pointOf(run, i, objectives)
		if !slices.Contains(p.losses[:], math.Inf(1)) && (len(kept) == 0 || !kept[len(kept)-1].beats(p)) {
			kept = append(kept, p)
		}
	}
	return kept
}

func (p point) beats(other point) bool {
	for i, loss := range p.losses {
		if loss > other.losses[i] {
			return false
		}
	}
	return p.losses != other.losses
}

// A staircase gives the least third loss among points whose second is at most some value.
// It is a Fenwick tree, so that a front costs n log n even when every run is on it.
type staircase struct {
	seconds []float64 // distinct and ascending
	thirds  []float64
}

func newStaircase(points []point) staircase {
	seconds := make([]float64, len(points))
	for i, p := range points {
		seconds[i] = p.losses[1]
	}
	slices.Sort(seconds)
	seconds = slices.Compact(seconds)
	return staircase{seconds, slices.Repeat([]float64{math.Inf(1)}, len(seconds))}
}

func (s staircase) add(second, third float64) {
	for i, _ := slices.BinarySearch(s.seconds, second); i < len(s.thirds); i |= i + 1 {
		s.thirds[i] = min(s.thirds[i], third)
	}
}

func (s staircase) least(second float64) float64 {
	least := math.Inf(1)
	for i, _ := slices.BinarySearch(s.seconds, second); i >= 0; i = i&(i+1) - 1 {
		least = min(least, s.thirds[i])
	}
	return least
}
