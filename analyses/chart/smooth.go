package chart

import (
	"math"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// Smooth gives a moving average of values, which keeps their gaps. An amount of 1 or more is the
// number of points that each average looks back over. One below 1 is the weight of an
// exponential average, corrected so that its start is not pulled towards 0.
func Smooth(values []float64, amount float64) []float64 {
	smooth := make([]float64, len(values))
	var window []float64
	sum, weight := 0.0, 0.0
	for i, value := range values {
		switch {
		case !finite.Is(value):
			smooth[i] = math.NaN()
			continue
		case amount < 1:
			sum, weight = float64(sum*amount)+value, float64(weight*amount)+1
		default:
			window, sum = append(window, value), sum+value
			if len(window) > int(amount) {
				left := window[0]
				window, sum = window[1:], sum-left
				if math.Abs(left) > 1e6*math.Abs(sum) { // a very large value has destroyed the precision of the others
					sum = total(window)
				}
			}
			weight = float64(len(window))
		}
		smooth[i] = sum / weight
	}
	return smooth
}

func total(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}
