package tabular

import (
	"fmt"
	"math/rand/v2"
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
	}
	for _, cell := range cells {
		want, _ := strconv.ParseFloat(cell, 64)
		if got, _ := parseFloat([]byte(cell), point); got != want {
			t.Fatalf("%s is read as %v, want %v", cell, got, want)
		}
	}
}
