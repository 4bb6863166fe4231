package network

import (
	"iter"
	"math"
	"slices"
	"time"
)

// A Series is a value for each window of a trace. Window k starts k × Width after the first
// transfer, and the last window is the last that any transfer touches.
type Series struct {
	Width      time.Duration
	Windows    int64
	Peak, Mean float64

	// Only changes are kept, so an idle hour costs nothing.
	changes []change
}

type change struct {
	window int64
	value  float64
}

// A Run is the windows from From up to, but not including, To, which share a value.
type Run struct {
	From, To int64
	Value    float64
}

// Runs yields every window once, in order.
func (s *Series) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for i, c := range s.changes {
			run := Run{c.window, s.Windows, c.value}
			if i+1 < len(s.changes) {
				run.To = s.changes[i+1].window
			}
			if !yield(run) {
				return
			}
		}
	}
}

func (line *timeline) newSeries(width time.Duration) Series {
	return Series{Width: width, Windows: (line.length-1)/int64(width) + 1}
}

// hold sets the value from a window on.
func (s *Series) hold(window int64, value float64) {
	if n := len(s.changes); n == 0 || s.changes[n-1].value != value {
		s.changes = append(s.changes, change{window, value})
	}
}

func (s *Series) summarise() {
	for run := range s.Runs() {
		s.Peak = max(s.Peak, run.Value)
		s.Mean += run.Value * float64(run.To-run.From)
	}
	s.Mean /= float64(s.Windows)
}

// A gauge records the highest level that a count reaches in each window.
type gauge struct {
	Series
	window      int64
	level, peak int
}

func (g *gauge) add(at int64, delta int) {
	if at >= (g.window+1)*int64(g.Width) {
		g.advance(at / int64(g.Width))
	}
	g.level += delta
	g.peak = max(g.peak, g.level)
}

func (g *gauge) advance(to int64) {
	g.hold(g.window, float64(g.peak))
	if to > g.window+1 {
		g.hold(g.window+1, float64(g.level))
	}
	g.window, g.peak = to, g.level
}

func (g *gauge) finish() Series {
	g.advance(g.Windows)
	g.summarise()
	return g.Series
}

func (result *Result) measureInFlight(line *timeline, options Options) {
	total := gauge{Series: line.newSeries(options.InFlightWindow)}
	bands := slices.Repeat([]gauge{total}, len(options.Bands)+1) // the last takes sizes above every band
	bandOf, levels := make([]*gauge, len(line.sizes)), make([]int, len(line.sizes))
	for i, size := range line.sizes {
		band, _ := slices.BinarySearch(options.Bands, size)
		bandOf[i] = &bands[band]
	}
	count := func(at int64, size uint32, delta int) {
		total.add(at, delta)
		bandOf[size].add(at, delta)
		levels[size] += delta
	}
	// A transfer leaves after its last instant, so one that ends on the edge of a window
	// is not carried into it.
	var open agenda
	closeBefore := func(at int64) {
		for len(open) > 0 && open[0].at < at {
			closed := open.pop()
			count(closed.at, closed.record.size, -1)
		}
	}
	for i := range line.records {
		if r := &line.records[i]; r.latency > 0 {
			closeBefore(r.start)
			count(r.start, r.size, 1)
			open.push(due{r.lastInstant(), r})
			peak := &result.Sizes[r.size].PeakInFlight
			*peak = max(*peak, levels[r.size])
		}
	}
	closeBefore(math.MaxInt64)

	result.InFlight = total.finish()
	for i := range options.Bands {
		result.Bands[i].InFlight = bands[i].finish()
	}
}

// A meter shares out the bytes of transfers among windows. A transfer gives a part to its first
// window, a part to its last, and the same amount to each one between.
type meter struct {
	Series
	sizes    []int64
	window   int64
	crossing agenda  // transfers that outlast the window they began in, by last window
	parts    float64 // bytes of the transfers that begin or end in this window
	steady   float64 // bytes of those that run right through it
	joining  float64 // what steady gains in the next window
}

func (line *timeline) throughput(width time.Duration) *Series {
	m := meter{Series: line.newSeries(width), sizes: line.sizes}
	for i := range line.records {
		if r := &line.records[i]; line.sizes[r.size] > 0 {
			m.add(r)
		}
	}
	m.advance(m.Windows)
	m.summarise()
	return &m.Series
}

func (m *meter) add(r *record) {
	width := int64(m.Width)
	if r.start >= (m.window+1)*width {
		m.advance(r.start / width)
	}
	edge := (m.window + 1) * width
	if r.lastInstant() < edge {
		m.parts += float64(m.sizes[r.size])
		return
	}
	m.parts += m.share(r, edge-r.start)
	last := r.lastInstant() / width
	if last > m.window+1 {
		m.joining += m.share(r, width)
	}
	m.crossing.push(due{last, r})
}

// share gives the bytes that a transfer moves in part of its life.
func (m *meter) share(r *record, nanoseconds int64) float64 {
	return float64(m.sizes[r.size]) * float64(nanoseconds) / float64(r.latency)
}

func (m *meter) advance(to int64) {
	width := int64(m.Width)
	for m.window < to {
		for edge := m.window * width; len(m.crossing) > 0 && m.crossing[0].at == m.window; {
			r := m.crossing.pop().record
			m.parts += m.share(r, r.start+r.latency-edge)
			if r.start < edge-width {
				m.steady = max(0, m.steady-m.share(r, width))
			}
		}
		next := to
		if len(m.crossing) > 0 {
			next = min(to, m.crossing[0].at)
		} else {
			m.steady = 0 // discards rounding errors, so that idle is exactly zero
		}
		m.hold(m.window, (m.parts+m.steady)*8/float64(width))
		m.steady += m.joining
		if next > m.window+1 {
			m.hold(m.window+1, m.steady*8/float64(width))
		}
		m.window, m.parts, m.joining = next, 0, 0
	}
}
