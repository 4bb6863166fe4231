package network

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"time"
)

// Bounds on the windows of one series.
const (
	maxWindows = 1_000_000_000
	maxWindow  = 1e17
)

// Options tunes an analysis. Both windows must be set.
type Options struct {
	ThroughputWindow time.Duration
	InFlightWindow   time.Duration
	// Bands groups sizes for Result.Bands. Each is the largest size of one band, and they ascend.
	Bands []int64

	// A transfer is in the long tail if its latency is strictly above MinLatency
	// and it starts at least Skip after the first.
	MinLatency time.Duration
	Skip       time.Duration
}

// A Result holds every view of a trace. That of an empty trace is all zero.
type Result struct {
	Transfers   int
	TotalBytes  int64
	UnknownSize int // counts transfers, as do the next two
	ZeroLatency int
	Loopback    int // from an endpoint to itself

	Start   int64         // the earliest; windows and Skip count from it
	Span    time.Duration // up to the latest end
	Latency Latencies
	Sizes   []Size // ascending, with UnknownSize first
	Bands   []Band // one for each of Options.Bands

	// InFlight is the most transfers that are open at any one instant of each window.
	// It is not the sum of the bands, which peak at different instants.
	InFlight Series
	// Throughput is in Gbit/s, with the bytes of each transfer spread evenly over its duration.
	// It is nil when no size is known.
	Throughput *Series

	Pairs       []Pair // by source, then destination
	LongTail    []Tail // the most transfers first
	Suspects    []Pair // those of Pairs that are slow for their sizes, the slowest first
	Collectives []Collective
}

// A WindowError reports a window that would cut a trace into more than a billion parts.
type WindowError struct {
	InFlight bool          // which of the two windows it is
	Span     time.Duration // of the trace
	Least    time.Duration // the narrowest window allowed
}

func (e *WindowError) Error() string {
	return fmt.Sprintf("a trace of %v needs windows of at least %v", e.Span, e.Least)
}

// Analyse computes every view of a trace. The order of its transfers makes no difference.
func Analyse(trace *Trace, options Options) (*Result, error) {
	for _, window := range []time.Duration{options.ThroughputWindow, options.InFlightWindow} {
		if window <= 0 || window > maxWindow {
			return nil, errors.New("a window must be above zero and at most three years")
		}
	}
	result := &Result{Transfers: trace.count, TotalBytes: trace.totalBytes}
	if trace.count == 0 {
		return result, nil
	}
	first, end, lastInstant := trace.extent()
	result.Start, result.Span = first, time.Duration(end-first)
	length := lastInstant - first + 1
	if least := time.Duration((length-1)/maxWindows + 1); min(options.ThroughputWindow, options.InFlightWindow) < least {
		return nil, &WindowError{InFlight: options.ThroughputWindow >= least, Span: result.Span, Least: least}
	}

	line := newTimeline(trace, first, length)
	result.Bands = make([]Band, len(options.Bands))
	result.tally(line, options)
	var views sync.WaitGroup // each fills in its own fields
	views.Go(func() { result.rankSuspects(result.measureLatency(line, options.Bands)) })
	if result.UnknownSize < result.Transfers {
		views.Go(func() { result.Throughput = line.throughput(options.ThroughputWindow) })
	}
	result.measureInFlight(line, options)
	views.Wait()
	return result, nil
}

// extent gives the earliest start, the latest end and the last instant that a transfer touches.
func (t *Trace) extent() (first, end, lastInstant int64) {
	first, end, lastInstant = math.MaxInt64, math.MinInt64, math.MinInt64
	for _, chunk := range t.chunks {
		for _, r := range chunk {
			first, end, lastInstant = min(first, r.start), max(end, r.start+r.latency), max(lastInstant, r.lastInstant())
		}
	}
	return first, end, lastInstant
}

// lastInstant is the last nanosecond that a transfer touches: with no latency, its start.
func (r record) lastInstant() int64 { return r.start + max(r.latency, 1) - 1 }
