package detect

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func curve(step int) float64 { return 2 + 9/math.Pow(1+float64(step)/30, 0.6) }

// noises are factors round 1.
var noises = map[string]func(*rand.Rand) float64{
	"none":   func(*rand.Rand) float64 { return 1 },
	"slight": func(r *rand.Rand) float64 { return 1 + 0.01*r.NormFloat64() },
	"strong": func(r *rand.Rand) float64 { return 1 + 0.08*r.NormFloat64() },
	"skewed": func(r *rand.Rand) float64 { return math.Exp(0.4 * r.NormFloat64()) },
	"even":   func(r *rand.Rand) float64 { return 0.5 + r.Float64() },
}

func TestHealthyRunsStayQuiet(t *testing.T) {
	const runs, steps = 40, 2000
	for name, noise := range noises {
		alarmed := 0
		for seed := range uint64(runs) {
			random := rand.New(rand.NewPCG(seed, 1))
			var spikes Spikes
			var stalls Stalls
			for step := range steps {
				spikes.Add(step, curve(step)*noise(random))
				stalls.Add(step, float64(2+4*(step/1000))*noise(random), 1) // the batch grows
			}
			spikes.Break()
			if stalls.End(); len(spikes.Found)+len(stalls.Found) > 0 {
				alarmed++
			}
		}
		if most := map[string]int{"skewed": runs / 10}[name]; alarmed > most {
			t.Errorf("with %s noise, %d of %d healthy runs raised an alarm", name, alarmed, runs)
		}
	}
}

func TestPlantedEventsAreFoundWhereTheyAre(t *testing.T) {
	planted := []int{4, 150, 700, 730, 1999}
	for name, rise := range map[string]float64{"none": 0.3, "slight": 0.3, "strong": 1.6} {
		for seed := range uint64(10) {
			random := rand.New(rand.NewPCG(seed, 2))
			var spikes Spikes
			var stalls Stalls
			excess := 0.0
			for step := range 2000 {
				seconds := 2 * noises[name](random)
				if excess /= 2; slices.Contains(planted, step) {
					excess, seconds = rise, seconds+6
				}
				spikes.Add(step, curve(step)*(noises[name](random)+excess))
				stalls.Add(step, seconds, 1)
			}
			spikes.Break()
			stalls.End()
			var spiked, stalled []int
			for _, s := range spikes.Found {
				spiked = append(spiked, s.First)
			}
			for _, s := range stalls.Found {
				if stalled = append(stalled, s.First); math.Abs(s.Cost-6) > 0.8 {
					t.Errorf("%s, seed %d: a stall of 6 s cost %v", name, seed, s.Cost)
				}
			}
			if slices.Sort(spiked); !slices.Equal(spiked, planted) || !slices.Equal(stalled, planted) {
				t.Errorf("%s, seed %d: spikes at %v and stalls at %v, want %v", name, seed, spiked, stalled, planted)
			}
		}
	}
}
