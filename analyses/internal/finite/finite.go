// Package finite tells the numbers that can be drawn and summed from NaN and infinity.
package finite

import "math"

// Is reports whether a value is neither NaN nor infinite.
func Is(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
