package steps

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type noisy struct {
	runs            int
	noise, outliers float64
	heavyTails      bool
}

func (n noisy) series(random *rand.Rand, level func(run int) float64) []float64 {
	values := make([]float64, n.runs)
	for i := range values {
		deviate := random.NormFloat64()
		if n.heavyTails { // Student's t with three degrees of freedom
			deviate /= math.Sqrt((math.Pow(random.NormFloat64(), 2) + math.Pow(random.NormFloat64(), 2) + math.Pow(random.NormFloat64(), 2)) / 3)
		}
		if values[i] = level(i) * math.Exp(n.noise*deviate); random.Float64() < n.outliers {
			values[i] *= 1.3 + 2*random.Float64()
		}
	}
	return values
}

func TestFlatSeriesStayQuiet(t *testing.T) {
	for _, n := range []noisy{
		{12, 0.02, 0, false}, {30, 0.02, 0.03, false}, {100, 0.02, 0.05, true}, {300, 0.02, 0.03, true},
		{20, 0.1, 0, false}, {60, 0.05, 0.03, true}, {300, 0.1, 0.03, true},
	} {
		const tries = 200
		random, raised := rand.New(rand.NewPCG(1, 2)), 0
		for range tries {
			if len(Find(n.series(random, func(int) float64 { return 100 }), 0.05)) > 1 {
				raised++
			}
		}
		if t.Logf("%+v: %d of %d", n, raised, tries); raised > tries/20 {
			t.Errorf("%+v: %d of %d flat series have a step", n, raised, tries)
		}
	}
}

func TestAStepOfTenPercentIsPlacedWithinOneRun(t *testing.T) {
	for _, n := range []noisy{{16, 0.02, 0, false}, {60, 0.02, 0, false}, {60, 0.02, 0.03, false}, {300, 0.02, 0.02, false}} {
		const tries = 200
		random, placed := rand.New(rand.NewPCG(3, 4)), 0
		for range tries {
			at, factor := 5+random.IntN(n.runs-10), []float64{0.9, 1.1}[random.IntN(2)]
			levels := Find(n.series(random, func(run int) float64 { return map[bool]float64{false: 1, true: factor}[run >= at] }), 0.05)
			if len(levels) == 2 && levels[1].Start >= at-1 && levels[1].Start <= at+1 {
				placed++
			}
		}
		if t.Logf("%+v: %d of %d", n, placed, tries); placed < tries*95/100 {
			t.Errorf("%+v: only %d of %d steps were placed", n, placed, tries)
		}
	}
}

func TestWhatCountsAsAStep(t *testing.T) {
	runs := func(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }
	for name, c := range map[string]struct {
		values []float64
		starts []int
	}{
		"three runs at the end": {slices.Concat(runs(50, 10), runs(3, 12)), []int{0, 50}},
		"two runs at the end":   {slices.Concat(runs(50, 10), runs(2, 12)), []int{0}},
		"two bad nights":        {slices.Concat(runs(20, 10), runs(2, 50), runs(20, 10)), []int{0}},
		"a regression, mended":  {slices.Concat(runs(40, 10), runs(4, 13), runs(40, 10)), []int{0, 40, 44}},
		"too small":             {slices.Concat(runs(20, 100), runs(20, 104)), []int{0}},
		"through zero":          {slices.Concat(runs(9, 0), runs(9, -2)), []int{0, 9}},
		"one value":             {runs(1, 1), []int{0}},
	} {
		var starts []int
		for _, level := range Find(c.values, 0.05) {
			starts = append(starts, level.Start)
		}
		if !slices.Equal(starts, c.starts) {
			t.Errorf("%s: levels start at %v, want %v", name, starts, c.starts)
		}
	}
}

func BenchmarkHundredThousandRuns(b *testing.B) {
	values := noisy{100_000, 0.02, 0.02, true}.series(rand.New(rand.NewPCG(5, 6)), func(run int) float64 { return float64(10 + run/5000) })
	for b.Loop() {
		Find(values, 0.05)
	}
}
