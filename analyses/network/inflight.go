package network

import "slices"

// A gauge records the highest level that a count reaches in each window.
type gauge struct {
	Series
	window, edge int64 // the current window, and where it ends
	level, peak  int
}

func (g *gauge) add(at int64, delta int) {
	if at >= g.edge {
		g.advance(at)
	}
	g.level += delta
	g.peak = max(g.peak, g.level)
}

// advance moves on to the window that holds an instant.
func (g *gauge) advance(at int64) {
	to := at / int64(g.Width)
	g.hold(g.window, float64(g.peak))
	if to > g.window+1 {
		g.hold(g.window+1, float64(g.level))
	}
	g.window, g.edge, g.peak = to, (to+1)*int64(g.Width), g.level
}

func (g *gauge) finish() Series {
	g.advance(g.Windows * int64(g.Width))
	g.summarise()
	return g.Series
}

// levels counts the transfers that are open: in total, in each band and of each size.
type levels struct {
	total gauge
	bands []gauge // the last takes sizes above every band
	sizes []sizeLevel
	open  agenda[uint32] // the size of each open transfer, by its last instant
}

type sizeLevel struct {
	band        *gauge
	level, peak int32
}

func newLevels(trace *Trace, options Options) *levels {
	total := gauge{Series: newSeries(trace, options.InFlightWindow), edge: int64(options.InFlightWindow)}
	l := &levels{total, slices.Repeat([]gauge{total}, len(options.Bands)+1), make([]sizeLevel, len(trace.sizes)), newAgenda[uint32]()}
	for i, size := range trace.sizes {
		band, _ := slices.BinarySearch(options.Bands, size)
		l.sizes[i].band = &l.bands[band]
	}
	return l
}

// add takes the next block of the timeline.
func (l *levels) add(block []record) {
	for _, r := range block {
		if r.latency == 0 {
			continue
		}
		l.closeBefore(r.start)
		size := &l.sizes[r.size]
		l.total.add(r.start, 1)
		size.band.add(r.start, 1)
		size.level++
		size.peak = max(size.peak, size.level)
		l.open.push(r.lastInstant(), r.size)
	}
}

// closeBefore lets a transfer leave after its last instant, so one that ends on the edge of a window
// is not carried into it.
func (l *levels) closeBefore(limit int64) {
	for at := l.open.earliest; at < limit; at = l.open.earliest {
		size := &l.sizes[l.open.pop()]
		l.total.add(at, -1)
		size.band.add(at, -1)
		size.level--
	}
}

func (l *levels) finish(result *Result, places index) {
	l.closeBefore(never)
	result.InFlight = l.total.finish()
	for i := range result.Bands {
		result.Bands[i].InFlight = l.bands[i].finish()
	}
	for i, size := range l.sizes {
		result.Sizes[places.sizes[i]].PeakInFlight = int(size.peak)
	}
}
