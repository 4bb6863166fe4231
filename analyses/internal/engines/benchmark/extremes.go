package benchmark

import (
	"math"

	model "github.com/shardbook/shardbook/analyses/benchmark"
)

// A found point carries the curve that it is on.
type found struct {
	*curve
	model.Point
}

// extremes gives the smallest and the largest value, and how many there are.
func extremes(curves []curve) (lowest, highest found, count int) {
	lowest.Value, highest.Value = math.NaN(), math.NaN()
	for i := range curves {
		for _, point := range curves[i].points {
			if math.IsNaN(point.Value) {
				continue
			}
			if count++; count == 1 || exceeds(lowest.Value, point.Value) {
				lowest = found{&curves[i], point}
			}
			if count == 1 || exceeds(point.Value, highest.Value) {
				highest = found{&curves[i], point}
			}
		}
	}
	return lowest, highest, count
}

// lowestPeak gives the highest point of the curve whose maximum is smallest.
func (c *curveSet) lowestPeak() found {
	lowest := found{Point: model.Point{Value: math.NaN()}}
	for i := range c.curves {
		_, peak, count := extremes(c.curves[i : i+1])
		if count > 0 && (lowest.curve == nil || exceeds(lowest.Value, peak.Value)) {
			lowest = peak
		}
	}
	return lowest
}

// exceeds is a > b by more than rounding, so that a tie has the same result on every processor.
func exceeds(a, b float64) bool { return a-b > 1e-12*math.Abs(b) }
