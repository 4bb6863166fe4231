package benchmark_test

import (
	"fmt"
	"math"
	"math/rand"
	"testing"

	"github.com/shardbook/shardbook/analyses/benchmark"
)

func point(x float64, samples ...float64) benchmark.Point {
	return benchmark.NewPoint(x, samples, benchmark.Median)
}

func Example() {
	before := []benchmark.Point{point(1024, 14.6, 14.7, 14.7, 14.9), point(2048, 30)}
	after := []benchmark.Point{point(1024, 9.9, 10, 10, 10.2)}

	comparison := benchmark.Compare(before, after, benchmark.Lower)
	pair := comparison.Pairs[0]
	verdict, _ := pair.Test()
	fmt.Printf("%.2f× as fast, %.0f%% of the time saved\n", pair.Ratio, benchmark.TimeSaved(pair.Ratio))
	fmt.Println("significant:", verdict == benchmark.Significant)
	fmt.Println("not measured again:", comparison.OnlyBaseline[0].X)
	// Output:
	// 1.47× as fast, 32% of the time saved
	// significant: true
	// not measured again: 2048
}

func TestAggregatesSkipMissingSamplesButASumDoesNot(t *testing.T) {
	for aggregate, want := range map[benchmark.Aggregate]string{"median": "3", "mean": "4", "min": "1", "max": "9", "sum": "NaN"} {
		if got := fmt.Sprint(benchmark.NewPoint(0, []float64{9, math.NaN(), 2, 1, math.Inf(1), 4}, aggregate).Value); got != want {
			t.Errorf("%s = %s, want %s", aggregate, got, want)
		}
	}
}

func TestALargeDifferenceIsNeverCalledNoise(t *testing.T) {
	for _, c := range []struct {
		baseline, candidate benchmark.Point
		want                benchmark.Verdict
	}{
		{point(0, 1), point(0, 9), benchmark.TooFewRepeats},
		{point(0, 1, 2, 3), point(0, 91, 92, 93), benchmark.TooFewRepeats},
		{point(0, 1, 2, 3, 4), point(0, 91, 92, 93, 94), benchmark.Significant},
		{point(0, 1, 3, 5), point(0, 2, 4, 6), benchmark.WithinNoise},
		{point(0, 1, 1, 1, 1), point(0, 1, 1, 1, 1), benchmark.WithinNoise},
	} {
		if got, _ := (benchmark.Pair{Baseline: c.baseline, Candidate: c.candidate}).Test(); got != c.want {
			t.Errorf("%v against %v: verdict %d, want %d", c.candidate.Samples, c.baseline.Samples, got, c.want)
		}
	}
}

func TestSwappingSidesInvertsEveryRatio(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	series := func() (points []benchmark.Point) {
		for x := range 20 {
			if random.Intn(4) > 0 {
				points = append(points, point(float64(x), 1+random.Float64()))
			}
		}
		return points
	}
	for range 100 {
		a, b := series(), series()
		forth, back := benchmark.Compare(a, b, benchmark.Higher), benchmark.Compare(b, a, benchmark.Higher)
		if len(forth.Pairs)+len(forth.OnlyBaseline) != len(a) || len(forth.Pairs)+len(forth.OnlyCandidate) != len(b) {
			t.Fatalf("points were lost: %+v", forth)
		}
		for i, pair := range forth.Pairs {
			if mean := benchmark.GeoMean([]float64{pair.Ratio, back.Pairs[i].Ratio}); math.Abs(mean-1) > 1e-12 {
				t.Fatalf("%v and %v are not inverses", pair.Ratio, back.Pairs[i].Ratio)
			}
		}
	}
}

func BenchmarkTest(b *testing.B) {
	for _, n := range []int{10, 25, 50, 100} {
		for _, distinct := range []int{n, 1 << 30} {
			random, sides := rand.New(rand.NewSource(1)), [2][]float64{}
			for i := range 2 * n {
				sides[i%2] = append(sides[i%2], float64(random.Intn(distinct)))
			}
			pair := benchmark.Pair{Baseline: point(0, sides[0]...), Candidate: point(0, sides[1]...)}
			b.Run(fmt.Sprintf("n=%d/ties=%v", n, distinct == n), func(b *testing.B) {
				for b.Loop() {
					pair.Test()
				}
			})
		}
	}
}
