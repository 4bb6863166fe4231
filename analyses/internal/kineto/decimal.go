package kineto

import (
	"bytes"
	"math"
	"strconv"
)

// parseDecimal reads a number times 10 to the power of shift, rounded half to even. It works on
// the digits, because a float64 cannot hold a wall clock to the nanosecond.
func parseDecimal(text []byte, shift int) (value int64, ok bool) {
	if value, ok := parseShort(text, shift); ok {
		return value, true
	}
	if len(text) == 0 || numberLength(text) != len(text) {
		return 0, false
	}
	text, negative := bytes.CutPrefix(text, []byte("-"))
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(string(text[at+1:]), 10, 8)
		if err != nil {
			return 0, false
		}
		text, shift = text[:at], shift+int(exponent)
	}
	var space [32]byte
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	digits, point := append(append(space[:0], whole...), fraction...), len(whole)+shift
	for i := range point {
		if value > math.MaxInt64/10-1 {
			return 0, false
		}
		if value *= 10; i < len(digits) {
			value += int64(digits[i] - '0')
		}
	}
	if point >= 0 && point < len(digits) {
		dropped := bytes.TrimRight(digits[point:], "0")
		if half := bytes.Compare(dropped, []byte("5")); half > 0 || half == 0 && value%2 == 1 {
			value++
		}
	}
	if negative {
		value = -value
	}
	return value, true
}

// parseShort is the quick way for what Kineto writes: digits, of which at most shift follow a point.
func parseShort(text []byte, shift int) (value int64, ok bool) {
	const safeDigits = 18
	whole := len(text)
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			value = value*10 + int64(c-'0')
		case c == '.' && whole == len(text) && i+1 < len(text):
			whole = i
		default:
			return 0, false
		}
	}
	decimals := max(0, len(text)-whole-1)
	// A wall clock in nanoseconds has one digit more, and still fits.
	if whole == 0 || decimals > shift || whole+shift > safeDigits && (whole+shift > safeDigits+1 || text[0] > '8') {
		return 0, false
	}
	for range shift - decimals {
		value *= 10
	}
	return value, true
}
