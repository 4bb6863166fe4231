package plan

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
)

var refit = flag.Bool("refit", false, "fit the constants again, and measure them on runs that were left out")

// neutral is where a fit starts, and what it keeps for a constant that its runs say nothing about.
// It knows no difference between architectures.
var neutral = constants{
	matmul: [architectures]float64{0.7, 0.7, 0.7, 0.7, 0.7}, attention: [architectures]float64{0.4, 0.4, 0.4, 0.4, 0.4},
	portedAttention: 0.2, genericAttention: 0.15, untunedMatmul: 0.85, speedup: [formats]float64{1, 1.8, 1.8, 3},
	castBytes: [2]float64{4, 2}, streamBytes: [kernelKinds]float64{64, 36, 24}, scoreBytes: 10,
	link: [2]float64{0.7, 0.7}, round: [2]float64{30e-6, 10e-6}, tensorOverlap: 0.8, expertOverlap: 0.5,
	grouped: 0.8, routingBytes: 8, routingSeconds: 1e-3, expertLaunch: 7e-3,
	fragmentation: [2]float64{0.1, 0.04},
}

// A knob is a constant to fit, with the most that it can physically be, or 0 for no limit.
type knob struct {
	value *float64
	most  float64
}

func (c *constants) timeKnobs() []knob {
	knobs := []knob{
		{&c.portedAttention, 1}, {&c.genericAttention, 1}, {&c.untunedMatmul, 1}, {&c.speedup[1], 2}, {&c.speedup[2], 2}, {&c.speedup[3], 4},
		{&c.castBytes[0], 0}, {&c.castBytes[1], 0}, {&c.streamBytes[plain], 0}, {&c.streamBytes[compiled], 0}, {&c.streamBytes[fused], 0},
		{&c.scoreBytes, 0}, {&c.link[0], 1}, {&c.link[1], 1}, {&c.round[0], 0}, {&c.round[1], 0}, {&c.tensorOverlap, 1}, {&c.expertOverlap, 1},
		{&c.grouped, 1}, {&c.routingBytes, 0}, {&c.routingSeconds, 0}, {&c.expertLaunch, 0},
	}
	for architecture := range architectures {
		knobs = append(knobs, knob{&c.matmul[architecture], 1}, knob{&c.attention[architecture], 1})
	}
	return knobs
}

// usable leaves out the runs whose times are known to be unsound or untuned, or were beaten by later software.
func (r *run) usable() bool {
	return r.sound() || !r.older() && r.Quality != "noisy" && r.Details.NewerRelease == "" && !strings.Contains(r.Details.Note, "untuned")
}

// fitTime minimises the absolute log error. A source weighs as the square root of its runs, so that
// the largest does not decide alone, and a run with guessed settings weighs less than a sound one.
func fitTime(runs []*run) *constants {
	const noise, prior, scale, guessed = 0.05, 0.7, 20, 0.25
	runs = only(runs, (*run).usable)
	c := new(constants)
	set := func(x []float64) {
		*c = neutral
		for k, knob := range c.timeKnobs() {
			if odds := *knob.value / (knob.most - *knob.value) * math.Exp(x[k]); knob.most > 0 {
				*knob.value = knob.most * odds / (1 + odds)
			} else {
				*knob.value *= math.Exp(x[k])
			}
		}
	}
	f := fitting{priors: slices.Repeat([]float64{prior}, len(c.timeKnobs())), noise: noise, errors: func(x []float64) []float64 {
		set(x)
		errors := make([]float64, len(runs))
		for i, r := range runs {
			errors[i] = math.Log(r.asRun(c).estimate().Time.Total() / r.Measured.Seconds)
		}
		return errors
	}}
	for _, r := range runs {
		alike := only(runs, func(o *run) bool { return o.Source == r.Source && o.sound() == r.sound() && o.sparse() == r.sparse() })
		f.weights = append(f.weights, scale*max(guessed, when(r.sound(), 0.5), when(r.sound() && r.Quality == "clean", 1.0))/math.Sqrt(float64(len(alike))))
	}
	x, _ := f.solve()
	set(x)
	return c
}

// fitReserve takes the point of a coarse grid that is least often wrong about fitting.
// Only the older runs include some that ran out of memory, and nearly all of those had plain kernels.
func (c *constants) fitReserve(runs []*run) {
	runs = only(runs, (*run).older)
	best, least := *c, math.Inf(1)
	for _, c.fragmentation[0] = range []float64{0.06, 0.08, 0.1, 0.12} {
		for _, c.gatheredTensors = range []float64{48, 64, 80, 96} {
			for _, c.mostPinned = range []float64{0.75, 1} {
				for _, c.cached = range []float64{1, 1.5, 2} {
					if wrong := float64(len(only(runs, judge(func(*run) *constants { return c }).wrongFit))); wrong < least {
						best, least = *c, wrong
					}
				}
			}
		}
	}
	*c = best
}

func refitted(t *testing.T) []*run {
	if !*refit {
		t.Skip("takes a while; ask for it with -refit")
	}
	return measuredRuns(t)
}

func TestRefit(t *testing.T) {
	runs := refitted(t)
	again := fitTime(runs)
	again.fitReserve(runs)
	t.Logf("fitted to every source: %+.3v", *again)
	all := func(c *constants) []knob {
		return append(c.timeKnobs(), knob{value: &c.fragmentation[0]}, knob{value: &c.gatheredTensors}, knob{value: &c.mostPinned}, knob{value: &c.cached})
	}
	ours := all(&fitted)
	for i, knob := range all(again) {
		if math.Abs(*ours[i].value / *knob.value - 1) > 0.02 {
			t.Errorf("constants.go has %.3g where the fit gives %.3g", *ours[i].value, *knob.value)
		}
	}
}
