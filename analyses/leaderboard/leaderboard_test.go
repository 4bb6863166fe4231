package leaderboard

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var missing = math.NaN()

func with(run Run, values map[Measure]float64) *Run {
	for m, value := range values {
		run.Set(m, value)
	}
	return &run
}

func timed(optimization, dtype string, prefillS, decodeTPS float64) *Run {
	return with(Run{Model: "m", DType: dtype, Optimization: optimization, Quantization: None},
		map[Measure]float64{PrefillS: prefillS, DecodeTPS: decodeTPS})
}

func models(runs []*Run) string {
	var names []string
	for _, run := range runs {
		names = append(names, run.Model)
	}
	return strings.Join(names, " ")
}

func TestSortPutsMissingLastAndKeepsTies(t *testing.T) {
	runs := []*Run{
		with(Run{Model: "unscored"}, map[Measure]float64{PrefillS: 0.1}),
		with(Run{Model: "untimed"}, map[Measure]float64{Score: 50}),
		with(Run{Model: "tie1"}, map[Measure]float64{Score: 50, PrefillS: 1, DecodeTPS: 10}),
		with(Run{Model: "tie2"}, map[Measure]float64{Score: 50, PrefillS: 1, DecodeTPS: 10}),
		with(Run{Model: "fast"}, map[Measure]float64{Score: 50, PrefillS: 1, DecodeTPS: 20}),
		with(Run{Model: "top"}, map[Measure]float64{Score: 60, PrefillS: 9}),
	}
	Sort(runs)
	if got, want := models(runs), "top fast tie1 tie2 untimed unscored"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilter(t *testing.T) {
	runs := []*Run{
		with(Run{Model: "Llama-7B", DType: "float16"}, map[Measure]float64{Score: 50, MemoryMB: 100}),
		with(Run{Model: "a.b", DType: "float32"}, map[Measure]float64{Score: 10, MemoryMB: 200}),
		{Model: "axb"},
	}
	for want, filter := range map[string]Filter{
		"Llama-7B a.b axb": {},
		"Llama-7B a.b":     {MinScore: new(0.0)},
		"Llama-7B":         {ModelContains: "lLAMA", MinScore: new(50.0), MaxMemoryMB: new(100.0)},
		"a.b":              {ModelContains: "a.b"},
		"a.b axb":          {DTypes: []string{"float32", ""}},
		"":                 {DTypes: []string{}},
	} {
		if got := models(filter.Apply(runs)); got != want {
			t.Errorf("%+v keeps %q, want %q", filter, got, want)
		}
	}
}

func TestFrontMatchesItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	measures := []Measure{E2ES, Score, MemoryMB}
	for range 500 {
		runs := make([]*Run, random.IntN(40))
		for i := range runs {
			runs[i] = &Run{}
			for _, m := range measures {
				if random.IntN(10) > 0 {
					runs[i].Set(m, float64(random.IntN(6))) // few values, so many ties
				}
			}
		}
		random.Shuffle(len(measures), func(i, j int) { measures[i], measures[j] = measures[j], measures[i] })
		objectives := measures[:1+random.IntN(MaxMeasures)]
		for i, got := range Front(runs, objectives...) {
			complete := !slices.ContainsFunc(objectives, func(m Measure) bool { return !runs[i].Has(m) })
			beaten := slices.ContainsFunc(runs, func(other *Run) bool { return beats(other, runs[i], objectives) })
			if got != (complete && !beaten) {
				t.Fatalf("run %d of %d on %v: on the front is %v", i, len(runs), objectives, got)
			}
		}
	}
}

func beats(a, b *Run, objectives []Measure) bool {
	better := false
	for _, m := range objectives {
		gain := b.Get(m) - a.Get(m)
		if m == Score {
			gain = -gain
		}
		if math.IsNaN(gain) || gain < 0 {
			return false
		}
		better = better || gain > 0
	}
	return better
}

func TestSpeedupsPairLikeWithLike(t *testing.T) {
	runs := []*Run{
		timed(None, "float16", 2, 10), timed(None, "float16", 4, missing), timed(None, "float16", 90, 30),
		timed("Flash", "float16", 1, 30),
		timed("Flash", "bfloat16", 1, 30),
		timed(None, "float32", 11, 10), timed("Flash", "float32", 1, 10),
		timed(None, "int8", 1, 10), timed("Flash", "int8", 1, missing),
	}
	candidates := Filter{Optimizations: []string{"Flash"}}.Apply(runs)
	got := Speedups(candidates, runs)
	if len(got) != 1 || got[0].Candidates() != 4 || got[0].WithoutBaseline != 1 || got[0].Outliers != 1 || got[0].Incomplete != 1 {
		t.Fatalf("got %+v", got)
	}
	if want := (Pair{Candidate: runs[3], PrefillPct: 300, DecodePct: 50}); got[0].Pairs[0] != want {
		t.Errorf("got %+v, want %+v", got[0].Pairs[0], want)
	}
}

func TestSpeedupsOfRunsThatNeverDecode(t *testing.T) {
	runs := []*Run{timed(None, "", 3, missing), timed("SDPA", "", 2, missing)}
	if prefill, decode := Medians(Speedups(runs, runs)[0].Pairs); prefill != 50 || !math.IsNaN(decode) {
		t.Errorf("got %v and %v, want 50 and NaN", prefill, decode)
	}
}

func TestPriceChargesTheWholeServer(t *testing.T) {
	run := &Run{}
	if run.Price(3.6); run.Has(Cost) {
		t.Errorf("a run with no throughput costs %v", run.Get(Cost))
	}
	for _, step := range []struct {
		measure          Measure
		throughput, want float64
	}{{DecodeTPS, 50, 20}, {TotalTPS, 2000, 0.5}} {
		run.Set(step.measure, step.throughput)
		if run.Price(3.6); math.Abs(run.Get(Cost)-step.want) > 1e-12 {
			t.Errorf("got %v, want %v", run.Get(Cost), step.want)
		}
	}
}
