package leaderboard

import (
	"math"

	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

// What the charts of one directive may hold between them, shared among its hardware.
// A point with its tooltip weighs about 100 bytes.
const (
	maxScatterPoints = 3600
	maxSpeedupPairs  = 2400
	maxBoxes         = 640
)

// share gives one hardware its part of a budget of points, less what its axes and legends weigh.
func (b *board) share(points int) int {
	const overhead = 50
	return points/len(b.tabs) - overhead
}

// evenly keeps at most n items at even steps, the first and the last among them.
func evenly[T any](items []T, n int) []T {
	if n = max(n, 2); len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(n-1)]
	}
	return kept
}

// A scale is a measure as an axis draws it.
type scale struct {
	measure model.Measure
	log     bool
}

// positions places runs along the scale from 0 to 1.
func (s scale) positions(runs []*model.Run) []float64 {
	transform := func(value float64) float64 { return value }
	if s.log {
		transform = math.Log
	}
	low, high := span(runs, s.measure)
	low, high = transform(low), transform(high)
	positions := make([]float64, len(runs))
	for i, run := range runs {
		if high > low {
			positions[i] = (transform(run.Get(s.measure)) - low) / (high - low)
		}
	}
	return positions
}

// spreadOut keeps at most about n runs: one in each cell of the finest grid that allows it.
// Crowds thin out, while a run that stands alone or at an end of either axis stays.
func spreadOut(runs []*model.Run, n int, x, y scale) []*model.Run {
	if len(runs) <= n {
		return runs
	}
	xs, ys := x.positions(runs), y.positions(runs)
	for side := 256; ; side = side * 3 / 4 {
		// The ends of each axis get cells of their own.
		cell := func(position float64) int { return int(math.Ceil(position*float64(side-2))) + int(position) }
		taken := make([]bool, side*side)
		var kept []*model.Run
		for i := 0; i < len(runs) && (len(kept) <= n || side <= 4); i++ {
			if at := cell(xs[i])*side + cell(ys[i]); !taken[at] {
				taken[at], kept = true, append(kept, runs[i])
			}
		}
		if len(kept) <= n || side <= 4 {
			return kept
		}
	}
}
