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

// describe changes the order of the latencies.
func describe(latencies []int64) Latencies {
	var sum totalTime
	least, most := latencies[0], latencies[0]
	for _, latency := range latencies {
		sum.add(latency)
		least, most = min(least, latency), max(most, latency)
	}
	percents, last := [...]int64{50, 75, 90, 99}, int64(len(latencies)-1)
	ranks := make([]int, 0, 2*len(percents))
	for _, p := range percents {
		ranks = append(ranks, int(p*last/100), int((p*last+99)/100))
	}
	slices.Sort(ranks)
	placeRanks(latencies, ranks)
	var percentiles [len(percents)]float64
	for i, p := range percents {
		low, high := latencies[p*last/100], latencies[(p*last+99)/100]
		percentiles[i] = (float64(low) + float64(high-low)*float64(p*last%100)/100) / 1000
	}
	return Latencies{
		Min: microseconds(least), P50: percentiles[0], P75: percentiles[1], P90: percentiles[2], P99: percentiles[3],
		Max: microseconds(most), Mean: sum.meanUS(len(latencies)),
	}
}

// measureLatency describes the latencies of each size, each band and the whole trace. On the way
// it takes a sample for each size and pair that can be compared with others.
func (result *Result) measureLatency(trace *Trace, places index, bands []int64) []sample {
	latencies, pairs := result.latenciesBySize(trace, places)
	sampler, from := newSampler(result), 0
	for i := range result.Sizes {
		size := &result.Sizes[i]
		to := from + size.Count
		if size.Bytes != UnknownSize {
			sampler.take(size.Bytes, latencies[from:to], pairs[from:to])
		}
		size.Latency, from = describe(latencies[from:to]), to
	}
	result.describeBands(bands, latencies)
	result.Latency = describe(latencies)
	return sampler.samples
}

// describeBands takes the latencies in order of size.
func (result *Result) describeBands(largest, latencies []int64) {
	sizes := result.Sizes
	for i := range largest {
		band, merged := &result.Bands[i], false
		for ; len(sizes) > 0 && sizes[0].Bytes <= largest[i]; sizes = sizes[1:] {
			merged = band.Count > 0
			band.Count, band.Latency = band.Count+sizes[0].Count, sizes[0].Latency
		}
		if merged {
			band.Latency = describe(latencies[:band.Count])
		}
		latencies = latencies[band.Count:]
	}
}

// latenciesBySize lists every latency with its pair.
func (result *Result) latenciesBySize(trace *Trace, places index) (latencies []int64, pairs []uint32) {
	next := make([]uint32, len(result.Sizes))
	for i := range next {
		next[i] = uint32(result.Sizes[i].Count)
	}
	countsToOffsets(next)
	latencies, pairs = make([]int64, trace.count), make([]uint32, trace.count)
	for _, chunk := range trace.chunks {
		for _, r := range chunk {
			slot := &next[places.sizes[r.size]]
			latencies[*slot], pairs[*slot] = r.latency, places.routes[r.route].pair
			*slot++
		}
	}
	return latencies, pairs
}
