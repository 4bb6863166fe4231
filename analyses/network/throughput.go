package network

import "time"

// A meter shares out the bytes of transfers among windows. A transfer gives a part to its first
// window, a part to its last, and the same amount to each one between.
type meter struct {
	Series
	sizes    []int64
	window   int64
	crossing agenda[record] // transfers that outlast the window they began in, by last window
	parts    float64        // bytes of the transfers that begin or end in this window
	steady   float64        // bytes of those that run right through it
	joining  float64        // what steady gains in the next window
}

func newMeter(trace *Trace, width time.Duration) *meter {
	return &meter{Series: newSeries(trace, width), sizes: trace.sizes, crossing: newAgenda[record]()}
}

// add takes the next block of the timeline.
func (m *meter) add(block []record) {
	width := int64(m.Width)
	for _, r := range block {
		if m.sizes[r.size] <= 0 {
			continue
		}
		if r.start >= (m.window+1)*width {
			m.advance(r.start / width)
		}
		edge := (m.window + 1) * width
		if r.lastInstant() < edge {
			m.parts += float64(m.sizes[r.size])
			continue
		}
		m.parts += m.share(r, edge-r.start)
		last := r.lastInstant() / width
		if last > m.window+1 {
			m.joining += m.share(r, width)
		}
		m.crossing.push(last, r)
	}
}

func (m *meter) finish() *Series {
	m.advance(m.Windows)
	m.summarise()
	return &m.Series
}

// share gives the bytes that a transfer moves in part of its life.
func (m *meter) share(r record, nanoseconds int64) float64 {
	return float64(m.sizes[r.size]) * float64(nanoseconds) / float64(r.latency)
}

func (m *meter) advance(to int64) {
	width := int64(m.Width)
	for m.window < to {
		for edge := m.window * width; m.crossing.earliest == m.window; {
			r := m.crossing.pop()
			m.parts += m.share(r, r.start+r.latency-edge)
			if r.start < edge-width {
				m.steady = max(0, m.steady-m.share(r, width))
			}
		}
		next := min(to, m.crossing.earliest)
		if m.crossing.earliest == never {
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
