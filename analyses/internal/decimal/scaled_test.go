package decimal

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestScaledRoundsAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		whole, power := random.Uint64()>>random.IntN(65), random.IntN(70)-35
		want, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", whole, power), 64)
		mustRead := power <= 0 && power >= -27 || whole < 1<<53 && power >= 0 && power <= 22
		if got, ok := Scaled(whole, power); ok && got != want || !ok && mustRead {
			t.Fatalf("%de%d: got %v, %t, want %v", whole, power, got, ok, want)
		}
	}
}
