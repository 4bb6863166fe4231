package network

import (
	"cmp"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	maxPoints     = 4000
	maxLabelBytes = 64 << 10 // the slowest points are the first to get the name of their pair
	// The finest grid of thinning. Both are powers of two, and are halved until the points fit.
	gridColumns, gridRows = 256, 128
)

// A point is one transfer on the latency chart.
type point struct {
	end, latency int64 // in nanoseconds, since the first start
	band         int
	src, dst     string
}

// slowestFirst is a total order, so that the order of a file's rows cannot change the chart.
func slowestFirst(p, q *point) int {
	if p.latency != q.latency {
		return cmp.Compare(q.latency, p.latency)
	}
	return cmp.Or(cmp.Compare(p.end, q.end), cmp.Compare(p.band, q.band), cmp.Compare(p.src, q.src), cmp.Compare(p.dst, q.dst))
}

// arbitraryFirst shuffles points. Keeping the slowest of each cell would draw the grid itself.
func arbitraryFirst(p, q *point) int {
	const scramble = 0x9e3779b97f4a7c15
	if p.end != q.end {
		return cmp.Compare(uint64(p.end)*scramble, uint64(q.end)*scramble)
	}
	return slowestFirst(p, q)
}

// A sieve keeps, for each of its cells, the point that comes first in some order.
type sieve struct {
	order  func(p, q *point) int
	cells  []int32 // the index of the cell's point, plus one
	points []point
}

func (s *sieve) offer(cell int, p *point) {
	if held := s.cells[cell]; held == 0 {
		s.points = append(s.points, *p)
		s.cells[cell] = int32(len(s.points))
	} else if s.order(p, &s.points[held-1]) < 0 {
		s.points[held-1] = *p
	}
}

// logLatency reports whether the chart has a logarithmic axis, on which zero has no place.
func (a *analysis) logLatency() bool { return a.ZeroLatency < a.Transfers }

// eachPoint visits the transfers that can be drawn. The point is reused.
func (a *analysis) eachPoint(visit func(*point)) {
	log, p := a.logLatency(), new(point)
	for t := range a.trace.All() {
		if t.Latency > 0 || !log {
			p.end, p.latency = t.Start-a.Start+int64(t.Latency), int64(t.Latency)
			p.band, p.src, p.dst = a.bands.of(t.Bytes), t.Src, t.Dst
			visit(p)
		}
	}
}

// thinPoints keeps the slowest transfer of each stretch of time, and one of each size from every
// cell of a grid over the chart. An outlier is alone in its cell, so it stays.
func (a *analysis) thinPoints(most int) []point {
	low, high := magnitude(1), magnitude(int64(a.Latency.Max*1000)+1)
	columnsPerNanosecond, rowsPerMagnitude := gridColumns/float64(a.Span+1), gridRows/float64(high-low+1)
	coarseX, coarseY := 0, 0
	cell := func(p *point) int {
		column := min(int(float64(p.end)*columnsPerNanosecond), gridColumns-1)
		row := min(int(float64(magnitude(max(p.latency, 1))-low)*rowsPerMagnitude), gridRows-1)
		return (column>>coarseX*gridRows+row>>coarseY)*maxBands + p.band
	}

	stretches := most / 8
	perStretch := int64(a.Span)/int64(stretches) + 1
	peaks := sieve{order: slowestFirst, cells: make([]int32, stretches)}
	grid := sieve{order: arbitraryFirst, cells: make([]int32, gridColumns*gridRows*maxBands)}
	a.eachPoint(func(p *point) {
		peaks.offer(int(p.end/perStretch), p)
		grid.offer(cell(p), p)
	})
	for len(grid.points)+len(peaks.points) > most {
		if coarseX > coarseY {
			coarseY++
		} else {
			coarseX++
		}
		finer := grid.points
		clear(grid.cells)
		grid.points = nil
		for i := range finer {
			grid.offer(cell(&finer[i]), &finer[i])
		}
	}
	return slices.Compact(sortPoints(append(grid.points, peaks.points...)))
}

func sortPoints(points []point) []point {
	slices.SortFunc(points, func(p, q point) int { return slowestFirst(&p, &q) })
	return points
}

func (a *analysis) latencyBlock() report.Block {
	drawable, most := a.Transfers, maxPoints/a.crowd
	if a.logLatency() {
		drawable -= a.ZeroLatency
	}
	var points []point
	if drawable > most {
		points = a.thinPoints(most)
	} else {
		a.eachPoint(func(p *point) { points = append(points, *p) })
		sortPoints(points)
	}

	clock, series, labelRoom := a.clock(), a.bandSeries(chart.Points), maxLabelBytes/a.crowd
	for _, p := range points {
		s, label := &series[p.band], shortPairName(p.src, p.dst)
		if labelRoom -= weight(label); labelRoom < 0 {
			label = ""
		}
		s.X, s.Y, s.Labels = append(s.X, clock.at(p.end)), append(s.Y, float64(p.latency)/1e6), append(s.Labels, label)
	}
	return report.Block{
		Title: "Latency over time",
		Caption: sentences("Each point is a transfer, at the time when it ended.",
			when(len(points) < drawable, "Thinned to %s of %s points, keeping outliers and the slowest of each moment, so it shows range rather than density. Every figure uses all of them.",
				formatCount(len(points)), formatCount(drawable)),
			when(drawable < a.Transfers, "Not drawn: %s with no latency, a sign that clocks disagree.", units.Count(a.ZeroLatency, "transfer")),
			when(a.bands.merged, "Similar sizes share a colour.")),
		Chart: chart.XY{
			Alt: "Latency of each transfer over time, by size. The median is " + formatTime(a.Latency.P50) + " and the highest " + formatTime(a.Latency.Max) + ".",
			X:   clock.axis, Y: chart.Axis{Name: "Latency", Unit: "ms", Log: a.logLatency()},
			Series: withPoints(series), Zoom: clock.zoom,
		}.Build(),
	}
}

// bandSeries starts a series for each band, in the band's colour.
func (a *analysis) bandSeries(mark chart.Mark) []chart.Series {
	series := make([]chart.Series, len(a.bands.names))
	for i, name := range a.bands.names {
		series[i] = chart.Series{Name: name, Mark: mark, Color: i + 1}
		if a.bands.largest[i] == model.UnknownSize {
			series[i].Name = "unknown size"
		}
	}
	return series
}

func withPoints(series []chart.Series) []chart.Series {
	return slices.DeleteFunc(series, func(s chart.Series) bool { return len(s.X) == 0 })
}
