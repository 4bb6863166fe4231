package network

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A pair is a suspect from this slowdown on. With few transfers the limit is higher, because chance has a larger
	// effect.
	suspectSlowdown       = 1.5
	suspectSlowdownOfFew  = 2.0
	fewTransfers          = 20
	pairsForMedian        = 5   // among fewer, the slow ones could be the majority
	samplesForFit         = 512 // more would change the fitted line little
	largestOverheadOctave = 40
)

// A sample is the median latency of one pair at one size.
type sample struct {
	bytes             int64
	pair, count       uint32
	latency, expected float64
}

func (s sample) slowdown() float64 { return s.latency / s.expected }

// weight is the time that the transfers should have taken. Weighing by it finds a link that has
// lost bandwidth even if most of its messages are too small to show that.
func (s sample) weight() float64 { return float64(s.count) * s.expected }

// rankSuspects gives each pair its slowdown. The samples are in order of size.
// Medians at every step keep a few stalls from making a healthy pair look slow.
func (result *Result) rankSuspects(samples []sample) {
	if !slices.ContainsFunc(samples, func(s sample) bool { return s.pair != samples[0].pair }) {
		return // nobody to compare with
	}
	setExpected(samples)
	slices.SortFunc(samples, func(a, b sample) int {
		if a.pair != b.pair {
			return cmp.Compare(a.pair, b.pair)
		}
		return cmp.Or(cmp.Compare(a.slowdown(), b.slowdown()), cmp.Compare(a.bytes, b.bytes))
	})
	eachGroup(samples, func(s sample) int64 { return int64(s.pair) }, func(own []sample) {
		pair, total, squares := &result.Pairs[own[0].pair], 0.0, 0.0
		for _, s := range own {
			pair.Compared += int(s.count)
			total += s.weight()
			squares += s.weight() * s.expected
		}
		// Where a few large transfers carry the weight, the small ones add little evidence.
		half, effectiveCount := total/2, math.Round(total*total/squares)
		for _, s := range own {
			pair.Slowdown = s.slowdown()
			if half -= s.weight(); half <= 0 {
				break
			}
		}
		if pair.Slowdown >= suspectSlowdownOfFew || pair.Slowdown >= suspectSlowdown && effectiveCount >= fewTransfers {
			result.Suspects = append(result.Suspects, *pair)
		}
	})
	slices.SortStableFunc(result.Suspects, func(a, b Pair) int { return cmp.Compare(b.Slowdown, a.Slowdown) })
}

// setExpected works out what each size should take. Every pair has the same weight, so a slow pair that carries most
// of the traffic does not set the standard.
func setExpected(samples []sample) {
	var fitted func(bytes int64) float64
	var votes []float64
	eachGroup(samples, func(s sample) int64 { return s.bytes }, func(peers []sample) {
		votes = votes[:0]
		for _, s := range peers {
			votes = append(votes, s.latency)
		}
		slices.Sort(votes)
		expected := votes[0]
		switch {
		case len(votes) >= pairsForMedian:
			expected = lowerMedian(votes)
		case len(votes) == 1:
			if fitted == nil {
				fitted = fitLatency(samples)
			}
			expected = fitted(peers[0].bytes)
		}
		for i := range peers {
			peers[i].expected = expected
		}
	})
}

// fitLatency fits latency = (overhead + bytes) × time per byte, for sizes that only one pair
// sends. It minimises the absolute error of the logarithm, which outliers barely move.
func fitLatency(samples []sample) func(bytes int64) float64 {
	const tolerance = 1e-9 // ties must fall the same way on every processor
	rates := make([]float64, min(len(samples), samplesForFit))
	leastError, bestOverhead, bestRate := math.Inf(1), 0.0, 0.0
	for octave := range largestOverheadOctave + 1 {
		overhead := math.Ldexp(1, octave)
		for i := range rates {
			s := samples[int64(i)*int64(len(samples))/int64(len(rates))]
			rates[i] = s.latency / (overhead + float64(s.bytes))
		}
		slices.Sort(rates)
		rate, total := lowerMedian(rates), 0.0
		for _, each := range rates {
			total += math.Abs(math.Log(each / rate))
		}
		if total < leastError-tolerance {
			leastError, bestOverhead, bestRate = total, overhead, rate
		}
	}
	return func(bytes int64) float64 { return (bestOverhead + float64(bytes)) * bestRate }
}

// eachGroup visits each stretch of neighbouring samples that share a key.
func eachGroup(samples []sample, key func(sample) int64, visit func([]sample)) {
	for len(samples) > 0 {
		n := 1
		for n < len(samples) && key(samples[n]) == key(samples[0]) {
			n++
		}
		visit(samples[:n])
		samples = samples[n:]
	}
}
