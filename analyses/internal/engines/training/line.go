package training

import (
	"math"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// A line gathers the points of a series for package chart, which thins them. Millions of points
// would take too much memory as a list, so of such a run it gathers only the lowest and the
// highest of every few rows, which is still far more than a chart draws.
type line struct {
	x     reader
	group int // rows that give two points

	xs, ys    []float64
	keep      []int
	low, high point
	held      int
	leftOut   int
}

type point struct {
	row int
	y   float64
}

func newLine(rows int, x reader) *line {
	const mostGroups = 20_000
	return &line{x: x, group: max(1, rows/mostGroups)}
}

// add takes the next point, which may follow a gap, and may be one that thinning must keep.
func (l *line) add(row int, y float64, afterGap, stays bool) {
	if afterGap || stays || l.held == l.group {
		l.flush()
	}
	if afterGap && len(l.xs) > 0 {
		l.xs, l.ys = append(l.xs, l.xs[len(l.xs)-1]), append(l.ys, math.NaN())
	}
	switch p := (point{row, y}); {
	case stays:
		l.keep = append(l.keep, len(l.xs))
		l.put(p)
		return
	case l.held == 0:
		l.low, l.high = p, p
	case y < l.low.y:
		l.low = p
	case y >= l.high.y:
		l.high = p
	}
	l.held++
}

func (l *line) flush() {
	if l.held == 0 {
		return
	}
	first, second := l.low, l.high
	if second.row < first.row {
		first, second = second, first
	}
	l.put(first)
	if l.leftOut += l.held - 1; second.row != first.row {
		l.put(second)
		l.leftOut--
	}
	l.held = 0
}

func (l *line) put(p point) {
	if x := l.x(p.row); finite.Is(x) {
		l.xs, l.ys = append(l.xs, x), append(l.ys, p.y)
	}
}

func (l *line) done() (x, y []float64, keep []int) {
	l.flush()
	return l.xs, l.ys, l.keep
}
