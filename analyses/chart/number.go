package chart

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

const (
	usualDigits = 6  // significant digits: finer than any pixel or tooltip
	zoomDigits  = 3  // more, along an axis that the reader can magnify
	mostDigits  = 17 // all that a float64 holds
)

// noise is the share of their size by which values may differ from rounding alone.
const noise = 1e-13

// appendNumber writes a JSON number, or null for a gap. Whole numbers stay exact, so that a size in bytes still
// matches its tick.
func appendNumber(out []byte, value float64, digits int) []byte {
	switch {
	case !finite.Is(value):
		return append(out, "null"...)
	case value == math.Trunc(value) && math.Abs(value) < 1<<53:
		return strconv.AppendInt(out, int64(value), 10)
	case math.Abs(value) >= math.Pow10(digits) && math.Abs(value) < 1<<53:
		return strconv.AppendInt(out, int64(math.Round(value)), 10)
	}
	return strconv.AppendFloat(out, value, 'g', digits, 64)
}

// numbers is a list that JSON gets with the usual digits and with null for gaps.
type numbers []float64

// MarshalJSON implements json.Marshaler.
func (list numbers) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 8*len(list)+2), '[')
	for i, value := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendNumber(out, value, usualDigits)
	}
	return append(out, ']'), nil
}

// rows encodes n rows of JSON numbers, where column j has digits[j] significant digits.
func rows(n int, digits []int, at func(row, column int) float64) json.RawMessage {
	out := append(make([]byte, 0, n*(8*len(digits)+2)+2), '[')
	for row := range n {
		if row > 0 {
			out = append(out, ',')
		}
		out = append(out, '[')
		for column, wanted := range digits {
			if column > 0 {
				out = append(out, ',')
			}
			out = appendNumber(out, at(row, column), wanted)
		}
		out = append(out, ']')
	}
	return append(out, ']')
}

// digitsFor returns how many digits are needed to distinguish the coordinates of one axis. Values that are close
// together but far from zero, such as timestamps, need more than usual.
func digitsFor(series []Series, coordinates func(Series) []float64) int {
	low, high := math.Inf(1), math.Inf(-1)
	for _, one := range series {
		for _, value := range coordinates(one) {
			if finite.Is(value) {
				low, high = min(low, value), max(high, value)
			}
		}
	}
	size := max(math.Abs(low), math.Abs(high))
	if high-low <= size*noise {
		return usualDigits
	}
	shared := math.Log10(size / (high - low))
	return min(usualDigits+int(max(0, shared)), mostDigits)
}
