package network

import "slices"

// A sampler finds the median latency of each pair, one size after another.
type sampler struct {
	pairs   []Pair
	samples []sample

	next   []uint32 // by pair; all zero between sizes
	seen   []uint32
	byPair []int64
}

func newSampler(result *Result) sampler {
	most := 0
	for i := range result.Sizes {
		most = max(most, result.Sizes[i].Count)
	}
	return sampler{pairs: result.Pairs, next: make([]uint32, len(result.Pairs)), byPair: make([]int64, most)}
}

// take groups the latencies of one size by pair. Its cost depends on their number, and not on that of all pairs.
func (s *sampler) take(bytes int64, latencies []int64, pairs []uint32) {
	s.seen = s.seen[:0]
	for _, pair := range pairs {
		if s.next[pair]++; s.next[pair] == 1 {
			s.seen = append(s.seen, pair)
		}
	}
	slices.Sort(s.seen)
	from := uint32(0)
	for _, pair := range s.seen {
		s.next[pair], from = from, from+s.next[pair]
	}
	for i, pair := range pairs {
		s.byPair[s.next[pair]] = latencies[i]
		s.next[pair]++
	}
	from = 0
	for _, pair := range s.seen {
		own := s.byPair[from:s.next[pair]]
		from, s.next[pair] = s.next[pair], 0
		timed := own[partition(own, 1):] // a latency of zero is clock skew, not speed
		if len(timed) > 0 && s.pairs[pair].Src != s.pairs[pair].Dst {
			placeRanks(timed, []int{(len(timed) - 1) / 2})
			s.samples = append(s.samples, sample{bytes: bytes, pair: pair, count: uint32(len(timed)), latency: float64(lowerMedian(timed))})
		}
	}
}

// lowerMedian never averages, so with two values one stall does not affect it.
func lowerMedian[T any](sorted []T) T { return sorted[(len(sorted)-1)/2] }
