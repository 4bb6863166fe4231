package network

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var usual = Options{ThroughputWindow: time.Millisecond, InFlightWindow: time.Millisecond}

func traceOf(t *testing.T, transfers []Transfer) *Trace {
	t.Helper()
	trace := new(Trace)
	for _, transfer := range transfers {
		if err := trace.Add(transfer); err != nil {
			t.Fatal(err)
		}
	}
	return trace
}

func analysed(t *testing.T, transfers []Transfer, options Options) *Result {
	t.Helper()
	result, err := Analyse(traceOf(t, transfers), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func windows(s *Series) (values []float64) {
	for run := range s.Runs() {
		values = append(values, slices.Repeat([]float64{run.Value}, int(run.To-run.From))...)
	}
	return values
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

// byNanosecond works out both series the slow way, for the transfers of the sizes kept.
func byNanosecond(transfers []Transfer, width int64, keep func(size int64) bool) (inFlight, gbps []float64) {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, t := range transfers {
		first, last = min(first, t.Start), max(last, t.Start+max(int64(t.Latency), 1)-1)
	}
	inFlight, gbps = make([]float64, (last-first)/width+1), make([]float64, (last-first)/width+1)
	for at := first; at <= last; at++ {
		window, level := (at-first)/width, 0.0
		for _, t := range transfers {
			open := t.Start <= at && at < t.Start+int64(t.Latency)
			if open && keep(t.Bytes) {
				level++
			}
			if open || t.Start == at {
				gbps[window] += float64(max(t.Bytes, 0)) / float64(max(t.Latency, 1)) * 8 / float64(width)
			}
		}
		inFlight[window] = max(inFlight[window], level)
	}
	return inFlight, gbps
}

// Times of a few nanoseconds make transfers meet each other and the edges of windows.
func TestSeriesMatchCountingEveryNanosecond(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes := []int64{UnknownSize, 0, 7, 1000}
	for range 1000 {
		transfers := make([]Transfer, 1+random.IntN(25))
		for i := range transfers {
			transfers[i] = Transfer{
				Start: random.Int64N(80) - 40, Latency: time.Duration(random.Int64N(1 + random.Int64N(40))),
				Bytes: sizes[random.IntN(len(sizes))], Src: fmt.Sprint(random.IntN(3)), Dst: fmt.Sprint(random.IntN(3)),
			}
		}
		width := 1 + random.Int64N(12)
		options := Options{ThroughputWindow: time.Duration(width), InFlightWindow: time.Duration(width), Bands: sizes}
		result := analysed(t, transfers, options)

		inFlight, gbps := byNanosecond(transfers, width, func(int64) bool { return true })
		if got := windows(&result.InFlight); !slices.Equal(got, inFlight) {
			t.Fatalf("%v by %d: in flight %v, want %v", transfers, width, got, inFlight)
		}
		if result.Throughput != nil && !slices.EqualFunc(windows(result.Throughput), gbps, near) {
			t.Fatalf("%v by %d: throughput %v, want %v", transfers, width, windows(result.Throughput), gbps)
		}
		for _, size := range result.Sizes {
			want, _ := byNanosecond(transfers, width, func(bytes int64) bool { return bytes == size.Bytes })
			got := windows(&result.Bands[slices.Index(sizes, size.Bytes)].InFlight)
			if !slices.Equal(got, want) || float64(size.PeakInFlight) != slices.Max(want) {
				t.Fatalf("%v by %d: size %d in flight %v with peak %d, want %v", transfers, width, size.Bytes, got, size.PeakInFlight, want)
			}
		}

		random.Shuffle(len(transfers), reflect.Swapper(transfers))
		if !reflect.DeepEqual(analysed(t, transfers, options), result) {
			t.Fatalf("%v: the order of the transfers changes the result", transfers)
		}
	}
}

func TestBandsGatherSizes(t *testing.T) {
	options := usual
	options.Bands = []int64{5, 20, 30}
	bands := analysed(t, []Transfer{{Bytes: 10, Latency: 9000}, {Bytes: 20, Latency: 1000}, {Bytes: 20, Latency: 2000}, {Bytes: 30, Latency: 7000}, {Bytes: 31, Latency: 1}}, options).Bands
	for i, want := range [][3]float64{{0, 0, 0}, {3, 2, 3}, {1, 7, 1}} {
		if got := [3]float64{float64(bands[i].Count), bands[i].Latency.P50, bands[i].InFlight.Peak}; got != want {
			t.Errorf("band %d has a count, median and peak of %v, want %v", i, got, want)
		}
	}
}

func TestPlaceRanksAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, limit := range []int64{1, 2, 50, 2000, 1 << 33, maxLatency} {
		for range 100 {
			values := make([]int64, 1+random.IntN(1000))
			for i := range values {
				values[i] = random.Int64N(limit)
			}
			ranks := make([]int, 1+random.IntN(8))
			for i := range ranks {
				ranks[i] = random.IntN(len(values))
			}
			slices.Sort(ranks)
			want := slices.Sorted(slices.Values(values))
			placeRanks(values, slices.Clone(ranks))
			for _, rank := range ranks {
				if values[rank] != want[rank] {
					t.Fatalf("of %d values below %d, number %d is %d, want %d", len(values), limit, rank, values[rank], want[rank])
				}
			}
			if slices.Sort(values); !slices.Equal(values, want) {
				t.Fatalf("of %d values below %d, some were lost", len(values), limit)
			}
		}
	}
}

func TestLongTraceCostsOnlyItsTransfers(t *testing.T) {
	const week = 7 * 24 * time.Hour
	transfers := []Transfer{{Latency: time.Millisecond, Bytes: 1e6}, {Start: int64(week), Latency: time.Millisecond, Bytes: 2e6}}
	got := slices.Collect(analysed(t, transfers, usual).Throughput.Runs())
	last := int64(week / time.Millisecond)
	if want := []Run{{0, 1, 8}, {1, last, 0}, {last, last + 1, 16}}; !slices.Equal(got, want) {
		t.Errorf("runs are %v, want %v", got, want)
	}

	_, err := Analyse(traceOf(t, transfers), Options{ThroughputWindow: time.Millisecond, InFlightWindow: time.Microsecond})
	narrow, ok := errors.AsType[*WindowError](err)
	if !ok || !narrow.InFlight {
		t.Fatalf("got %v, want the in-flight window refused", err)
	}
	analysed(t, transfers, Options{ThroughputWindow: narrow.Least, InFlightWindow: narrow.Least})
}

func TestExtremeTimesDoNotOverflow(t *testing.T) {
	transfers := []Transfer{{Start: -maxStart, Latency: 1, Bytes: 1}, {Start: maxStart, Latency: maxLatency, Bytes: 1}}
	result := analysed(t, transfers, Options{ThroughputWindow: maxWindow, InFlightWindow: maxWindow})
	if result.Span != 9e18 || result.InFlight.Windows != 90 || result.InFlight.Peak != 1 {
		t.Errorf("span %d in %d windows with a peak of %v", result.Span, result.InFlight.Windows, result.InFlight.Peak)
	}
}

func TestAddRefuses(t *testing.T) {
	for want, transfer := range map[string]Transfer{
		"latency is negative": {Latency: -1},
		"size is negative":    {Bytes: -2},
		"nanoseconds":         {Start: math.MaxInt64},
		"30 years":            {Latency: math.MaxInt64},
		"8 EiB":               {Bytes: math.MaxInt64},
		"256 bytes":           {Bytes: 5, Src: strings.Repeat("x", 257)},
	} {
		trace := traceOf(t, []Transfer{{Bytes: 1}})
		if err := trace.Add(transfer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if trace.Len() != 1 || len(trace.Sizes()) != 1 {
			t.Errorf("%s: the refused transfer left a mark", want)
		}
	}
}

// sending gives transfers that take 50 µs plus a nanosecond for each byte, times a slowdown.
func sending(src string, count int, bytes int64, slowdown float64) []Transfer {
	return slices.Repeat([]Transfer{{Src: src, Dst: "hub", Bytes: bytes, Latency: time.Duration(float64(50_000+bytes) * slowdown)}}, count)
}

func TestSuspects(t *testing.T) {
	var healthy, unique []Transfer
	for i, src := range []string{"a", "b", "c", "d", "e", "f"} {
		healthy = slices.Concat(healthy, sending(src, 10, 100, 1), sending(src, 10, 1e6, 1))
		for j := range int64(20) {
			unique = append(unique, sending(src, 1, 1<<j*100+int64(i), 1)...)
		}
	}
	for name, c := range map[string]struct {
		transfers []Transfer
		want      []string
	}{
		"large is not slow":        {slices.Concat(healthy, sending("big", 50, 1e9, 1)), nil},
		"small can be slow":        {slices.Concat(healthy, sending("x", 10, 100, 3)), []string{"x"}},
		"a stall is not slowness":  {slices.Concat(healthy, sending("a", 2, 1e6, 1000)), nil},
		"the slowest comes first":  {slices.Concat(healthy, sending("x", 10, 1e6, 2), sending("y", 10, 100, 5)), []string{"y", "x"}},
		"most of the traffic":      {slices.Concat(healthy, sending("x", 1000, 1e6, 4)), []string{"x"}},
		"slow only in bandwidth":   {slices.Concat(healthy, sending("x", 50, 100, 1), sending("x", 10, 1e6, 4)), []string{"x"}},
		"sizes that never repeat":  {slices.Concat(unique, sending("x", 1, 777, 4), sending("x", 1, 7e6, 4)), []string{"x"}},
		"two pairs":                {slices.Concat(sending("a", 5, 100, 1), sending("x", 5, 100, 2)), []string{"x"}},
		"one pair has no peers":    {slices.Concat(sending("a", 5, 100, 1), sending("a", 5, 200, 1), sending("a", 5, 300, 90)), nil},
		"too few to be sure":       {slices.Concat(healthy, sending("x", 2, 100, 1.7)), nil},
		"enough to be sure":        {slices.Concat(healthy, sending("x", 20, 100, 1.7)), []string{"x"}},
		"loopback is no standard":  {slices.Concat(sending("a", 5, 100, 1), sending("b", 5, 100, 1), sending("hub", 50, 100, 0.1)), nil},
		"clock skew hides nothing": {slices.Concat(healthy, sending("x", 20, 100, 0), sending("x", 10, 100, 3)), []string{"x"}},
	} {
		var got []string
		for _, pair := range analysed(t, c.transfers, usual).Suspects {
			got = append(got, pair.Src)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: suspects are %v, want %v", name, got, c.want)
		}
	}
}

func TestBusBandwidth(t *testing.T) {
	for op, want := range map[string]float64{"allreduce": 3, "allgather": 1.5, "reducescatter": 1.5, "alltoall": 1.5, "broadcast": 2, "send": 2} {
		if got := (Collective{Op: op, GroupSize: 4, Bytes: 2000, TimeUS: 1}).BusBandwidth(); !near(got, want) {
			t.Errorf("%s has %v GB/s, want %v", op, got, want)
		}
	}
}
