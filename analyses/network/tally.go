package network

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// A Pair summarises the transfers from one endpoint to another.
type Pair struct {
	Src, Dst      string
	Count         int
	Bytes         int64
	MeanUS, MaxUS float64 // latency in microseconds

	// Slowdown is how many times as long the pair typically takes as others do for the same sizes. It is based on Compared
	// transfers, and is zero when there are none.
	Slowdown float64
	Compared int
}

// A Tail is the long tail of one pair.
type Tail struct {
	Src, Dst string
	Count    int // transfers above Options.MinLatency
	Of       int // transfers from Options.Skip on
	MaxUS    float64
}

// A Collective summarises one operation at one group size, over the transfers that have a size and a latency.
type Collective struct {
	Op        string
	GroupSize int
	Count     int
	Bytes     int64
	TimeUS    float64
}

// AlgorithmBandwidth is payload over time, in GB/s.
func (c Collective) AlgorithmBandwidth() float64 { return float64(c.Bytes) / c.TimeUS / 1000 }

// BusBandwidth scales AlgorithmBandwidth to what each link carries, as nccl-tests does, so that it can be compared
// with the hardware's peak at any group size.
func (c Collective) BusBandwidth() float64 {
	others := float64(c.GroupSize-1) / float64(c.GroupSize)
	switch c.Op {
	case "allreduce":
		return c.AlgorithmBandwidth() * 2 * others
	case "allgather", "reducescatter", "alltoall":
		return c.AlgorithmBandwidth() * others
	}
	return c.AlgorithmBandwidth()
}

// A totalTime is an exact sum of nanoseconds, so that the order of adding cannot change it.
type totalTime struct{ high, low uint64 }

func (t *totalTime) add(nanoseconds int64) {
	low, carry := bits.Add64(t.low, uint64(nanoseconds), 0)
	t.high, t.low = t.high+carry, low
}

func (t totalTime) nanoseconds() float64 { return float64(t.high)*(1<<64) + float64(t.low) }

func (t totalTime) meanUS(count int) float64 { return t.nanoseconds() / float64(count) / 1000 }

// sums counts a set of transfers.
type sums struct {
	count          int
	bytes, slowest int64
	time           totalTime
}

func (s *sums) add(bytes, latency int64) {
	s.count, s.bytes, s.slowest = s.count+1, s.bytes+bytes, max(s.slowest, latency)
	s.time.add(latency)
}

// tally fills in all that is a count or a sum.
func (result *Result) tally(trace *Trace, places index, options Options) {
	pairs := make([]struct {
		all, tail sums
		afterSkip int
	}, len(result.Pairs))
	collectives := make([]sums, len(places.collectives))
	for _, chunk := range trace.chunks {
		for _, r := range chunk {
			bytes, route := trace.sizes[r.size], places.routes[r.route]
			result.Sizes[places.sizes[r.size]].Count++
			pair := &pairs[route.pair]
			pair.all.add(max(bytes, 0), r.latency)
			if time.Duration(r.start-trace.first) >= options.Skip {
				if pair.afterSkip++; time.Duration(r.latency) > options.MinLatency {
					pair.tail.add(0, r.latency)
				}
			}
			if r.latency == 0 {
				result.ZeroLatency++
			} else if bytes != UnknownSize {
				collectives[route.collective].add(bytes, r.latency)
			}
		}
	}

	if result.Sizes[0].Bytes == UnknownSize {
		result.UnknownSize = result.Sizes[0].Count
	}
	for i, counted := range pairs {
		pair, all := &result.Pairs[i], counted.all
		pair.Count, pair.Bytes, pair.MeanUS, pair.MaxUS = all.count, all.bytes, all.time.meanUS(all.count), microseconds(all.slowest)
		if pair.Src == pair.Dst {
			result.Loopback += pair.Count
		}
		if tail := counted.tail; tail.count > 0 {
			result.LongTail = append(result.LongTail, Tail{pair.Src, pair.Dst, tail.count, counted.afterSkip, microseconds(tail.slowest)})
		}
	}
	slices.SortStableFunc(result.LongTail, func(a, b Tail) int { return cmp.Compare(b.Count, a.Count) })
	for i, counted := range collectives {
		if kind := places.collectives[i]; counted.count > 0 && kind.groupSize > 0 {
			result.Collectives = append(result.Collectives, Collective{kind.op, kind.groupSize, counted.count, counted.bytes, counted.time.nanoseconds() / 1000})
		}
	}
}
