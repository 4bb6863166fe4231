package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// The finest grid of a sieve. Both are powers of two, and are halved until the points fit.
const gridColumns, gridRows = 512, 128

// A Sieve thins scattered points. It keeps one point of each series from every cell of a grid
// over the chart, so an outlier, which is alone in its cell, stays. It also keeps the highest
// and lowest point of each interval of x, and the points at both ends of x.
//
// XY.Build uses one by itself. An engine needs its own only if its points are too many to list.
// What is kept does not depend on the order in which points are offered.
type Sieve[T any] struct {
	x, y    span
	compare func(a, b T) int

	cells  [][]int32 // by series: for each cell, the index of its point plus one
	points []Point[T]
	// The extremes of each column of the grid, and of the whole.
	lowest, highest [gridColumns]Point[T]
	first, last     Point[T]
}

// A Point is one that a Sieve kept, with the caller's item.
type Point[T any] struct {
	Series int
	X, Y   float64
	Item   T

	shuffle     uint64 // orders the points of a cell
	column, row int16
	held        bool
}

// NewSieve makes a sieve for points between the Min and Max of two axes, which must be set.
// Compare orders the items of points that are in the same place.
func NewSieve[T any](x, y Axis, compare func(a, b T) int) *Sieve[T] {
	across, up := newSpan(x.Log), newSpan(y.Log)
	across.include([]float64{*x.Min, *x.Max})
	up.include([]float64{*y.Min, *y.Max})
	return newSieve(across, up, compare)
}

func newSieve[T any](x, y span, compare func(a, b T) int) *Sieve[T] {
	return &Sieve[T]{x: x, y: y, compare: compare}
}

// Offer shows the sieve a point of a series. Series are numbered from 0.
func (s *Sieve[T]) Offer(series int, x, y float64, item T) {
	if !finite.Is(x) || !finite.Is(y) {
		return
	}
	var p Point[T] // Go would build a literal elsewhere and copy it
	p.Series, p.X, p.Y, p.Item, p.shuffle, p.held = series, x, y, item, shuffle(x, y), true
	p.column, p.row = int16(s.x.cell(x, gridColumns)), int16(s.y.cell(y, gridRows))
	// Few points are extremes, so these tests save most calls.
	if low := &s.lowest[p.column]; y <= low.Y || !low.held {
		s.keepLeast(low, &p, y-low.Y)
	}
	if high := &s.highest[p.column]; y >= high.Y || !high.held {
		s.keepLeast(high, &p, high.Y-y)
	}
	if x <= s.first.X || x >= s.last.X || !s.first.held {
		s.keepLeast(&s.first, &p, x-s.first.X)
		s.keepLeast(&s.last, &p, s.last.X-x)
	}

	for len(s.cells) <= series {
		s.cells = append(s.cells, nil)
	}
	if s.cells[series] == nil {
		s.cells[series] = make([]int32, gridColumns*gridRows)
	}
	if cell := &s.cells[series][int(p.column)*gridRows+int(p.row)]; *cell == 0 {
		if len(s.points) == cap(s.points) {
			s.points = slices.Grow(s.points, len(s.points)) // append would grow it in many small steps
		}
		s.points = append(s.points, p)
		*cell = int32(len(s.points))
	} else if held := &s.points[*cell-1]; p.shuffle <= held.shuffle {
		s.keepLeast(held, &p, 0)
	}
}

// keepLeast puts p in place of the point held if the difference is below 0, or p wins a tie.
func (s *Sieve[T]) keepLeast(held, p *Point[T], difference float64) {
	if !held.held || difference < 0 || difference == 0 && s.shuffled(p, held) < 0 {
		*held = *p
	}
}

// shuffle gives an order that looks random. Keeping the highest point of each cell would make the grid visible.
func shuffle(x, y float64) uint64 {
	const scramble = 0x9e3779b97f4a7c15
	mixed := math.Float64bits(x)*scramble ^ math.Float64bits(y)
	return (mixed ^ mixed>>32) * scramble
}

func (s *Sieve[T]) shuffled(p, q *Point[T]) int {
	if p.shuffle != q.shuffle {
		return cmp.Compare(p.shuffle, q.shuffle)
	}
	return s.ordered(p, q)
}

func (s *Sieve[T]) ordered(p, q *Point[T]) int {
	if order := cmp.Or(cmp.Compare(p.Series, q.Series), cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)); order != 0 {
		return order
	}
	return s.compare(p.Item, q.Item)
}

// Kept gives at most about this many points, by series and then by x. The sieve cannot be used afterwards.
func (s *Sieve[T]) Kept(most int) []Point[T] {
	kept := s.extremes(most / 4)
	points := s.points
	for coarseX, coarseY := 0, 0; len(kept)+len(points) > most && gridColumns>>coarseX > 1; {
		if coarseX > coarseY+1 {
			coarseY++
		} else {
			coarseX++
		}
		for _, cells := range s.cells {
			clear(cells[:min(len(cells), gridColumns>>coarseX*gridRows)])
		}
		coarser := points[:0]
		for i := range points {
			p := &points[i]
			if cell := &s.cells[p.Series][int(p.column>>coarseX)*gridRows+int(p.row>>coarseY)]; *cell == 0 {
				coarser = append(coarser, *p)
				*cell = int32(len(coarser))
			} else {
				s.keepLeast(&coarser[*cell-1], p, 0)
			}
		}
		points = coarser
	}
	kept = append(kept, points...)
	slices.SortFunc(kept, func(p, q Point[T]) int { return s.ordered(&p, &q) })
	return slices.CompactFunc(kept, func(p, q Point[T]) bool { return s.ordered(&p, &q) == 0 })
}

func (s *Sieve[T]) extremes(most int) []Point[T] {
	kept, width := []Point[T]{s.first, s.last}, 1
	for width < gridColumns && 2*gridColumns/width > most {
		width *= 2
	}
	for start := 0; start < gridColumns; start += width {
		var low, high Point[T]
		for column := start; column < start+width; column++ {
			if s.lowest[column].held {
				s.keepLeast(&low, &s.lowest[column], s.lowest[column].Y-low.Y)
				s.keepLeast(&high, &s.highest[column], high.Y-s.highest[column].Y)
			}
		}
		kept = append(kept, low, high)
	}
	return slices.DeleteFunc(kept, func(p Point[T]) bool { return !p.held })
}
