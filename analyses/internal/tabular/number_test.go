package tabular

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestFractionsRoundAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := []string{"9007199254740993.0", "9007199254740993.001", "4503599627370497.5", "0.9999999999999999999", "99.999999999999999999", "-0.0", ".5"}
	for range 100_000 {
		digits := fmt.Sprintf("%020d", random.Uint64()>>random.IntN(20))[random.IntN(5):]
		point := 1 + random.IntN(len(digits)-1)
		cells = append(cells, []string{"", "-"}[random.IntN(2)]+digits[:point]+"."+digits[point:])
		cells = append(cells, digits, fmt.Sprintf("%.*e", random.IntN(18), random.NormFloat64()*math.Pow10(random.IntN(60)-30)))
	}
	for _, cell := range cells {
		want, _ := strconv.ParseFloat(cell, 64)
		if got, _ := parseFloat([]byte(cell), point); got != want {
			t.Fatalf("%s is read as %v, want %v", cell, got, want)
		}
	}
}

func TestLongIntegersAreExactAndHaveOnlyDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		want := random.Int64() >> random.IntN(63)
		cell := strconv.AppendInt(nil, want, 10)
		if random.IntN(2) == 0 {
			cell = slices.Clip(cell)
		} else {
			cell = append(cell, "9,1234567"...)[:len(cell)] // as in a row, where other bytes follow
		}
		if got, ok := plainInteger(cell); got != want || !ok {
			t.Fatalf("%s is read as %d", cell, got)
		}
		if other := byte(random.IntN(256)); other < '0' || other > '9' {
			cell[random.IntN(len(cell))] = other
			if got, ok := plainInteger(cell); ok {
				t.Fatalf("%q is read as %d", cell, got)
			}
		}
	}
}
