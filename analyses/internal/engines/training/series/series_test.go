package series

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestValuesComeBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []func(i int) float64{
		func(i int) float64 { return float64(10 * i) },
		func(int) float64 { return math.Round(random.NormFloat64()*1e6) / 1e5 },
		func(int) float64 { return random.NormFloat64() * math.Pow10(random.IntN(60)-30) },
		func(i int) float64 { return 1.77e9 + float64(i*2173)/1000 },
		func(int) float64 { return []float64{math.NaN(), math.Inf(1), 0, 2.5}[random.IntN(4)] },
		func(int) float64 { return []float64{math.Inf(-1), math.MaxFloat64, -1e15}[random.IntN(3)] },
	}
	for kind, next := range kinds {
		for _, length := range []int{1, 2, 3, BlockSize, 2*BlockSize + 7} {
			want := make([]float64, length)
			for i := range want {
				want[i] = next(i)
			}
			var s Series
			s.PadTo(5)
			s.Extend(Of(want))
			reader := s.Reader()
			for _, i := range random.Perm(length)[:min(length, 200)] {
				if got := reader.At(5 + i); got != want[i] && !(math.IsNaN(got) && math.IsNaN(want[i])) {
					t.Fatalf("kind %d, value %d of %d: got %v, want %v", kind, i, length, got, want[i])
				}
			}
			if !math.IsNaN(reader.At(-1)) || !math.IsNaN(reader.At(4)) || !math.IsNaN(reader.At(s.Len())) {
				t.Errorf("kind %d has values outside its own", kind)
			}
		}
	}
}
