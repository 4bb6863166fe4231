package quantile

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuantilesAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		values, kinds := make([]float64, 1+random.IntN(200)), 1+random.IntN(300)
		for i := range values {
			values[i] = float64(random.IntN(kinds))
		}
		sorted := slices.Sorted(slices.Values(values))
		for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
			place := share * float64(len(sorted)-1)
			below, above := sorted[int(place)], sorted[int(math.Ceil(place))]
			if got, want := Of(values, share), below+(place-math.Floor(place))*(above-below); got != want {
				t.Fatalf("quantile %v of %v is %v, want %v", share, sorted, got, want)
			}
		}
	}
}
