package network

import "slices"

// Latencies describes a set of latencies, in microseconds. Percentile p lies at index
// p × (n - 1) of the sorted values, interpolated linearly, as in NumPy.
type Latencies struct {
	Min, P50, P75, P90, P99, Max, Mean float64
}

// A Size summarises the transfers of one exact size.
type Size struct {
	Bytes        int64
	Count        int
	Latency      Latencies
	PeakInFlight int
}

// A Band summarises the transfers of a range of sizes.
type Band struct {
	Count    int
	Latency  Latencies
	InFlight Series
}

func microseconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1000 }

func describe(sorted []int64) Latencies {
	percentile := func(p int64) float64 {
		scaled := p * int64(len(sorted)-1)
		low, high := sorted[scaled/100], sorted[(scaled+99)/100]
		return (float64(low) + float64(high-low)*float64(scaled%100)/100) / 1000
	}
	sum := 0.0
	for _, latency := range sorted {
		sum += float64(latency)
	}
	return Latencies{
		Min: percentile(0), P50: percentile(50), P75: percentile(75),
		P90: percentile(90), P99: percentile(99), Max: percentile(100), Mean: sum / float64(len(sorted)) / 1000,
	}
}

// measureLatency describes the latencies of each size, each band and the whole trace. On the way
// it takes a sample for each size and pair that can be compared with others.
func (result *Result) measureLatency(line *timeline, bands []int64) (samples []sample) {
	latencies, pairs, spare := result.groupLatencies(line)
	from := 0
	for i := range result.Sizes {
		size := &result.Sizes[i]
		sizeFrom, sizeTo := from, from+size.Count
		for from < sizeTo {
			to := from + 1
			for to < sizeTo && pairs[to] == pairs[from] {
				to++
			}
			if pair := &result.Pairs[pairs[from]]; size.Bytes != UnknownSize && pair.Src != pair.Dst {
				radixSort(latencies[from:to], spare)
				zeros, _ := slices.BinarySearch(latencies[from:to], 1) // clock skew, not speed
				if timed := latencies[from+zeros : to]; len(timed) > 0 {
					samples = append(samples, sample{bytes: size.Bytes, pair: pairs[from], count: uint32(len(timed)), latency: float64(lowerMedian(timed))})
				}
			}
			from = to
		}
		radixSort(latencies[sizeFrom:sizeTo], spare)
		size.Latency = describe(latencies[sizeFrom:sizeTo])
	}
	result.describeBands(bands, latencies, spare)
	radixSort(latencies, spare)
	result.Latency = describe(latencies)
	return samples
}

// describeBands takes the latencies in order of size.
func (result *Result) describeBands(largest, latencies, spare []int64) {
	sizes := result.Sizes
	for i := range largest {
		band := &result.Bands[i]
		for ; len(sizes) > 0 && sizes[0].Bytes <= largest[i]; sizes = sizes[1:] {
			band.Count += sizes[0].Count
		}
		if band.Count > 0 {
			radixSort(latencies[:band.Count], spare)
			band.Latency, latencies = describe(latencies[:band.Count]), latencies[band.Count:]
		}
	}
}

// groupLatencies lists every latency with its pair, by size and then by pair, through two
// counting sorts. It also hands back the room that it worked in.
func (result *Result) groupLatencies(line *timeline) (latencies []int64, pairs []uint32, spare []int64) {
	n := len(line.records)
	next := make([]uint32, len(result.Pairs))
	for i := range next {
		next[i] = uint32(result.Pairs[i].Count)
	}
	countsToOffsets(next)
	byPair, sizes := make([]int64, n), make([]uint32, n)
	for _, r := range line.records {
		slot := &next[line.pairOf[r.route]]
		byPair[*slot], sizes[*slot] = r.latency, r.size
		*slot++
	}

	pairEnds := next
	next = make([]uint32, len(result.Sizes))
	for i := range next {
		next[i] = uint32(result.Sizes[i].Count)
	}
	countsToOffsets(next)
	latencies, pairs = make([]int64, n), make([]uint32, n)
	i := uint32(0)
	for pair, end := range pairEnds {
		for ; i < end; i++ {
			slot := &next[sizes[i]]
			latencies[*slot], pairs[*slot] = byPair[i], uint32(pair)
			*slot++
		}
	}
	return latencies, pairs, byPair
}

// lowerMedian never averages, so with two values one stall does not affect it.
func lowerMedian[T any](sorted []T) T { return sorted[(len(sorted)-1)/2] }
