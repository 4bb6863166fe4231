// Package detect finds loss spikes and stalls. Each is judged against its neighbours by order
// statistics, so that neither a noisy run nor an earlier outlier moves the limit much.
package detect

import (
	"math"

	"github.com/shardbook/shardbook/analyses/internal/quantile"
)

// memory is how many ordinary values a detector looks back on, and fewest how many it needs.
const memory, fewest = 48, 8

// A history holds the latest ordinary values.
type history struct{ values []float64 }

func (h *history) add(value float64) {
	if len(h.values) == 16*memory {
		h.values = append(h.values[:0], h.last(memory)...)
	}
	h.values = append(h.values, value)
}

func (h *history) last(n int) []float64 { return h.values[max(0, len(h.values)-n):] }

// level is the median of the last few values, which follows a falling loss closely.
func (h *history) level() float64 {
	var room [fewest + 1]float64
	return quantile.Of(append(room[:0], h.last(len(room))...), 0.5)
}

// jitter is the change between neighbours that nine in ten stay under, as a difference and as a
// ratio. For normal noise the first is 2.3 standard deviations.
func (h *history) jitter() (difference, ratio float64) {
	var differences, ratios [memory]float64
	values := h.last(memory + 1)
	n := len(values) - 1
	for i := range n {
		low, high := min(values[i], values[i+1]), max(values[i], values[i+1])
		if differences[i], ratios[i] = high-low, 1; low > 0 {
			ratios[i] = high / low
		}
	}
	return quantile.Of(differences[:n], 0.9), quantile.Of(ratios[:n], 0.9)
}

// standsOut reports whether a value is far above a level for the noise of this history. The test of the ratio avoids
// false alarms from skewed noise, such as that of small batches.
func (h *history) standsOut(value, level float64) bool {
	const differences, ratios = 3.2, 2.5
	difference, ratio := h.jitter()
	return value-level > differences*difference && (level <= 0 || value > level*math.Pow(ratio, ratios))
}

// exceeds is a quick first test: whether a value is above all recent ones, and above one by a share.
func (h *history) exceeds(value, share float64) bool {
	isFar := false
	for _, earlier := range h.last(fewest) {
		if earlier >= value {
			return false
		}
		isFar = isFar || value-earlier > share*math.Abs(earlier)
	}
	return isFar
}
