package network

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

// bursty makes more transfers than one block or chunk holds. Many start together, and hundreds may be open at once.
func bursty(random *rand.Rand, gap, longest int64) []Transfer {
	transfers, now := make([]Transfer, chunkLength+3*blockLength), int64(-5000)
	for i := range transfers {
		if now += random.Int64N(gap); random.IntN(4000) == 0 {
			now += 100_000
		}
		transfers[i] = Transfer{
			Start: now, Latency: time.Duration(random.Int64N(longest)), Bytes: random.Int64N(6) - 1,
			Src: fmt.Sprint(random.IntN(3)), Dst: fmt.Sprint(random.IntN(3)),
		}
	}
	random.Shuffle(len(transfers), reflect.Swapper(transfers))
	return transfers
}

// bySweeping works out both series from the change at each nanosecond.
func bySweeping(transfers []Transfer, result *Result, width int64) (inFlight, gbps []float64) {
	levels, rates := make([]float64, result.Span+2), make([]float64, result.Span+2)
	for _, t := range transfers {
		start, touched := t.Start-result.Start, max(int64(t.Latency), 1)
		levels[start]++
		levels[start+int64(t.Latency)]--
		rates[start] += float64(max(t.Bytes, 0)) / float64(touched)
		rates[start+touched] -= float64(max(t.Bytes, 0)) / float64(touched)
	}
	inFlight, gbps = make([]float64, result.InFlight.Windows), make([]float64, result.InFlight.Windows)
	level, rate := 0.0, 0.0
	for at := range min(int64(len(levels)), result.InFlight.Windows*width) {
		level, rate = level+levels[at], rate+rates[at]
		inFlight[at/width] = max(inFlight[at/width], level)
		gbps[at/width] += rate * 8 / float64(width)
	}
	return inFlight, gbps
}

func bySorting(transfers []Transfer, keep func(size int64) bool) Latencies {
	var us []float64
	sum := 0.0
	for _, t := range transfers {
		if keep(t.Bytes) {
			us, sum = append(us, float64(t.Latency)/1000), sum+float64(t.Latency)/1000
		}
	}
	slices.Sort(us)
	at := func(share float64) float64 {
		place := share * float64(len(us)-1)
		low, high := us[int(place)], us[int(math.Ceil(place))]
		return low + (high-low)*(place-math.Floor(place))
	}
	return Latencies{at(0), at(0.5), at(0.75), at(0.9), at(0.99), at(1), sum / float64(len(us))}
}

func TestLargeTracesMatchPlainArithmetic(t *testing.T) {
	listed := func(l Latencies) []float64 { return []float64{l.Min, l.P50, l.P75, l.P90, l.P99, l.Max, l.Mean} }
	random := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct{ gap, longest, width int64 }{{1, 50, 7}, {2, 900, 100}, {30, 90, 50}, {30, 20_000, 1000}} {
		transfers := bursty(random, c.gap, c.longest)
		options := Options{ThroughputWindow: time.Duration(c.width), InFlightWindow: time.Duration(c.width), Bands: []int64{UnknownSize, 2}}
		result := analysed(t, transfers, options)

		inFlight, gbps := bySweeping(transfers, result, c.width)
		if !slices.Equal(windows(&result.InFlight), inFlight) || !slices.EqualFunc(windows(result.Throughput), gbps, near) {
			t.Errorf("%+v: a series differs", c)
		}
		check := func(what string, got Latencies, keep func(size int64) bool) {
			if want := bySorting(transfers, keep); !slices.EqualFunc(listed(got), listed(want), near) {
				t.Errorf("%+v: %s has %+v, want %+v", c, what, got, want)
			}
		}
		check("the trace", result.Latency, func(int64) bool { return true })
		check("the band of one size", result.Bands[0].Latency, func(size int64) bool { return size == UnknownSize })
		check("the band of three sizes", result.Bands[1].Latency, func(size int64) bool { return size >= 0 && size <= 2 })
		for _, each := range result.Sizes {
			check(fmt.Sprint("size ", each.Bytes), each.Latency, func(size int64) bool { return size == each.Bytes })
		}

		slices.Reverse(transfers)
		if !reflect.DeepEqual(analysed(t, transfers, options), result) {
			t.Errorf("%+v: the order of the transfers changes the result", c)
		}
	}
}

func TestLatenciesMayAddUpToMoreThanAnInt64Holds(t *testing.T) {
	transfers := slices.Repeat([]Transfer{{Latency: maxLatency, Bytes: 1, Op: "allreduce", GroupSize: 2}}, 100)
	result := analysed(t, transfers, Options{ThroughputWindow: maxWindow, InFlightWindow: maxWindow})
	if got := []float64{result.Latency.Mean, result.Pairs[0].MeanUS, result.Collectives[0].TimeUS / 100}; !slices.EqualFunc(got, []float64{1e15, 1e15, 1e15}, near) {
		t.Errorf("the means are %v µs, want 1e15", got)
	}
}
