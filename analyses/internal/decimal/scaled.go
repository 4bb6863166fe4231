package decimal

import (
	"math"
	"math/bits"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// powersOfFive are those that fit in 63 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// Scaled gives whole × 10^power, rounded as strconv would round it. It declines the rare numbers that only strconv can read.
func Scaled(whole uint64, power int) (value float64, ok bool) {
	isExact := whole < 1<<53
	switch {
	case power == 0 || whole == 0:
		return float64(whole), true
	case isExact && power < 0 && -power < len(exactPowers):
		return float64(whole) / exactPowers[-power], true
	case isExact && power > 0 && power < len(exactPowers):
		return float64(whole) * exactPowers[power], true
	case power > 0 || -power >= len(powersOfFive):
		return 0, false
	}
	// This is the case of the 17 digits that Python prints. A quotient of at least 63 bits, with its last bit set if
	// anything remains, rounds as the exact one does.
	divisor := powersOfFive[-power]
	up, down := bits.LeadingZeros64(whole), bits.LeadingZeros64(divisor)
	quotient, remainder := bits.Div64(whole<<up>>1, whole<<up<<63, divisor<<down)
	const bias, fractionBits = 1023, 52
	return float64(quotient|min(remainder, 1)) * math.Float64frombits(uint64(bias+down-up-63+power)<<fractionBits), true
}
