package network

import (
	"cmp"
	"slices"
	"strings"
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

// tally fills in all that is a count or a sum.
func (result *Result) tally(line *timeline, options Options) {
	result.Sizes = make([]Size, len(line.sizes))
	result.Pairs = make([]Pair, line.pairOf[len(line.pairOf)-1]+1)
	tails, byRoute := make([]Tail, len(result.Pairs)), make([]Collective, len(line.routes))
	for _, r := range line.records {
		bytes, us := line.sizes[r.size], microseconds(r.latency)
		result.Sizes[r.size].Count++
		pair := &result.Pairs[line.pairOf[r.route]]
		pair.Count++
		pair.Bytes += max(bytes, 0)
		pair.MeanUS += us
		if us > pair.MaxUS {
			pair.MaxUS = us
		}
		if tail := &tails[line.pairOf[r.route]]; time.Duration(r.start) >= options.Skip {
			tail.Of++
			if time.Duration(r.latency) > options.MinLatency {
				tail.Count, tail.MaxUS = tail.Count+1, max(tail.MaxUS, us)
			}
		}
		if r.latency == 0 {
			result.ZeroLatency++
		} else if bytes != UnknownSize {
			byRoute[r.route].add(Collective{Count: 1, Bytes: bytes, TimeUS: us})
		}
	}

	for i, size := range line.sizes {
		result.Sizes[i].Bytes = size
		if size == UnknownSize {
			result.UnknownSize = result.Sizes[i].Count
		}
	}
	for i, route := range line.routes {
		pair := &result.Pairs[line.pairOf[i]]
		pair.Src, pair.Dst = route.src, route.dst
		byRoute[i].Op, byRoute[i].GroupSize = route.op, route.groupSize
	}
	for i, tail := range tails {
		pair := &result.Pairs[i]
		pair.MeanUS /= float64(pair.Count)
		if pair.Src == pair.Dst {
			result.Loopback += pair.Count
		}
		if tail.Count > 0 {
			tail.Src, tail.Dst = pair.Src, pair.Dst
			result.LongTail = append(result.LongTail, tail)
		}
	}
	slices.SortStableFunc(result.LongTail, func(a, b Tail) int { return cmp.Compare(b.Count, a.Count) })
	result.Collectives = mergeCollectives(byRoute)
}

func (c *Collective) add(other Collective) {
	c.Count += other.Count
	c.Bytes += other.Bytes
	c.TimeUS += other.TimeUS
}

func mergeCollectives(parts []Collective) (merged []Collective) {
	order := func(a, b Collective) int {
		return cmp.Or(strings.Compare(a.Op, b.Op), cmp.Compare(a.GroupSize, b.GroupSize))
	}
	parts = slices.DeleteFunc(parts, func(c Collective) bool { return c.Count == 0 || c.GroupSize <= 0 })
	slices.SortStableFunc(parts, order)
	for _, part := range parts {
		if n := len(merged); n > 0 && order(merged[n-1], part) == 0 {
			merged[n-1].add(part)
		} else {
			merged = append(merged, part)
		}
	}
	return merged
}
