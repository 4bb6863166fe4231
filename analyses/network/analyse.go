package network

import (
	"errors"
	"fmt"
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
	result.Start, result.Span, _ = trace.Extent()
	if least := time.Duration((trace.length()-1)/maxWindows + 1); min(options.ThroughputWindow, options.InFlightWindow) < least {
		return nil, &WindowError{InFlight: options.ThroughputWindow >= least, Span: result.Span, Least: least}
	}

	places := result.list(trace)
	result.Bands = make([]Band, len(options.Bands))
	var latency sync.WaitGroup // these views need no order in time, so another core can take them
	latency.Go(func() {
		result.tally(trace, places, options)
		result.rankSuspects(result.measureLatency(trace, places, options.Bands))
	})
	inFlight, throughput := newLevels(trace, options), newMeter(trace, options.ThroughputWindow)
	for block := range trace.timeline() {
		inFlight.add(block)
		throughput.add(block)
	}
	latency.Wait()
	inFlight.finish(result, places)
	if result.UnknownSize < result.Transfers {
		result.Throughput = throughput.finish()
	}
	return result, nil
}
