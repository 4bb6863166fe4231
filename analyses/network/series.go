package network

import (
	"iter"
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

func newSeries(trace *Trace, width time.Duration) Series {
	return Series{Width: width, Windows: (trace.length()-1)/int64(width) + 1}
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
