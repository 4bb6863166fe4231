package chart

import (
	"cmp"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// thinLines shares a limit among the lines. A short line keeps all its points, and leaves the
// rest of its share to the longer ones.
func (c XY) thinLines(kept [][]int, most int) {
	var lines, stacked []int
	present := make([]int, len(c.Series))
	for i, s := range c.Series {
		if s.isLine() {
			lines, present[i] = append(lines, i), s.present()
		}
	}
	slices.SortStableFunc(lines, func(a, b int) int { return cmp.Compare(present[a], present[b]) })
	for done, i := range lines {
		s, share := c.Series[i], max(most/(len(lines)-done), leastShare)
		if present[i] <= share {
			if most -= present[i]; s.len() > share {
				kept[i] = shortGaps(s.Y[:s.len()])
			}
			continue
		}
		most -= share
		kept[i] = lineExtremes(s.X[:s.len()], s.Y, c.X.Log, share)
		if s.Stack {
			stacked = append(stacked, i)
		}
	}
	c.alignStack(kept, stacked)
}

// shortGaps picks every point of a line, except those inside its gaps.
func shortGaps(y []float64) (kept []int) {
	for i := range y {
		if i == 0 || i == len(y)-1 || finite.Is(y[i]) || finite.Is(y[i-1]) {
			kept = append(kept, i)
		}
	}
	return kept
}

// alignStack makes layers that have the same x keep the same points, so that every sum drawn is
// a real one. They keep the extremes of the total, and of each layer.
func (c XY) alignStack(kept [][]int, layers []int) {
	if len(layers) < 2 {
		return
	}
	first := c.Series[layers[0]]
	x, total, share := first.X[:first.len()], make([]float64, first.len()), 0
	for _, i := range layers {
		s := c.Series[i]
		if !slices.Equal(s.X[:s.len()], x) {
			return
		}
		share = max(share, len(kept[i]))
		for point := range total {
			if finite.Is(s.Y[point]) {
				total[point] += s.Y[point]
			}
		}
	}
	common := lineExtremes(x, total, c.X.Log, share/2)
	for _, i := range layers {
		common = append(common, lineExtremes(x, c.Series[i].Y, c.X.Log, share/2/len(layers))...)
	}
	for _, i := range layers {
		kept[i] = common
	}
}

// lineExtremes picks about most points of a line, in no order and some twice: its ends, the
// lowest and highest of each interval of x, and both sides of each gap.
func lineExtremes(x, y []float64, log bool, most int) []int {
	along := newSpan(log)
	along.include(x)
	cell := func(i, count int) int { return along.cell(x[i], count) }
	if !slices.IsSorted(x) { // a path that turns back is cut by position instead
		cell = func(i, count int) int { return int(int64(i) * int64(count) / int64(len(x))) }
	}
	kept := gaps(x, y, cell, max(most/12, 1))
	intervals := max((most-len(kept))/2-1, 1)

	current, low, high, last := -2, -1, -1, -1
	for i := range x {
		if !finite.Is(x[i]) || !finite.Is(y[i]) {
			continue
		}
		if at := cell(i, intervals); at != current {
			if last >= 0 {
				kept = append(kept, low, high)
			}
			if at > current+1 { // the line crosses empty intervals, and must leave and arrive at the right height
				kept = append(kept, max(last, 0), i)
			}
			current, low, high = at, i, i
		}
		if y[i] < y[low] {
			low = i
		} else if y[i] > y[high] {
			high = i
		}
		last = i
	}
	if last >= 0 {
		kept = append(kept, low, high, last)
	}
	return append(kept, len(x)-1)
}

// gaps gives three points for each gap: the one before, a missing one, and the one after. If the number of gaps
// exceeds most, it keeps only the visible ones, so that the line does not become dots.
func gaps(x, y []float64, cell func(i, count int) int, most int) []int {
	var all, wide []int
	before := -1
	for i := range x {
		if !finite.Is(x[i]) || !finite.Is(y[i]) {
			continue
		}
		if before >= 0 && i > before+1 {
			if len(all) <= 3*most {
				all = append(all, before, before+1, i)
			}
			if cell(i, 2*most) > cell(before, 2*most)+1 {
				wide = append(wide, before, before+1, i)
			}
		}
		before = i
	}
	if len(all) > 3*most {
		return wide
	}
	return all
}
