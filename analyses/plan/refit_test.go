package plan

import (
	"math"
	"testing"
)

// neutral is where a fit starts, and what it keeps for a constant that its runs say nothing about.
// It knows no difference between generations.
var neutral = calibration{
	matmul:    [generations]float64{0.7, 0.7, 0.7},
	attention: [generations]float64{0.35, 0.35, 0.35},
	link:      0.75, round: 30e-6, streamBytes: 48, scoreBytes: 10,
}

func (c *calibration) timeConstants() []*float64 {
	constants := []*float64{&c.link, &c.round, &c.streamBytes, &c.scoreBytes}
	for generation := range generations {
		constants = append(constants, &c.matmul[generation], &c.attention[generation])
	}
	return constants
}

// fitTime minimises the absolute log error by pattern search. A source weighs as the square root
// of its runs, so that the largest does not decide alone.
func (c *calibration) fitTime(runs []*run) {
	const (
		noise = 0.03 // errors below this count as squares, which keeps the search from sticking at corners
		pull  = 0.03 // towards the neutral constants
	)
	counts := map[string]float64{}
	for _, r := range runs {
		counts[r.Source]++
	}
	constants, start := c.timeConstants(), neutral.timeConstants()
	loss := func() (sum float64) {
		for _, r := range runs {
			sum += math.Hypot(math.Log(r.estimate(c).Time.Total()/r.Measured.Seconds), noise) / math.Sqrt(counts[r.Source])
		}
		for i, constant := range constants {
			sum += pull * math.Pow(math.Log(*constant / *start[i]), 2)
		}
		return sum
	}
	best := loss()
	for step := 0.16; step > 0.001; {
		before := best
		for _, constant := range constants {
			for _, factor := range []float64{1 + step, 1 / (1 + step)} {
				old := *constant
				*constant *= factor
				if tried := loss(); tried < best {
					best = tried
					break
				}
				*constant = old
			}
		}
		if best > before-1e-5 {
			step /= 2
		}
	}
}

// fitReserve takes the point of a coarse grid that is least often wrong about fitting.
func (c *calibration) fitReserve(runs []*run) {
	best, least := *c, math.Inf(1)
	j := judge(func(*run) *calibration { return c })
	for _, c.fragmentation = range []float64{0.06, 0.08, 0.1, 0.12} {
		for _, c.gatheredTensors = range []float64{0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80} {
			for _, c.lossScratch = range []float64{0, 4, 8, 12, 16} {
				var wrong float64
				for _, source := range sources(runs) {
					own := only(runs, from(source))
					wrong += (1 - j.rightFits(own)) * math.Sqrt(float64(len(own)))
				}
				if wrong < least {
					best, least = *c, wrong
				}
			}
		}
	}
	*c = best
}

func fit(runs []*run) *calibration {
	c := neutral
	c.fitTime(only(runs, (*run).clean))
	c.fitReserve(runs)
	return &c
}

func TestRefit(t *testing.T) {
	if !*refit {
		t.Skip("takes a while; ask for it with -refit")
	}
	runs := measuredRuns(t)
	fitted := fit(runs)
	t.Logf("fitted to every source: %+.3v", *fitted)
	reserves := func(c *calibration) []*float64 {
		return []*float64{&c.fragmentation, &c.gatheredTensors, &c.lossScratch}
	}
	ours := append(calibrated.timeConstants(), reserves(&calibrated)...)
	for i, constant := range append(fitted.timeConstants(), reserves(fitted)...) {
		if math.Abs(*ours[i]-*constant) > 0.02**constant {
			t.Errorf("constants.go has %.3g where the fit gives %.3g", *ours[i], *constant)
		}
	}

	without := map[string]*calibration{}
	for _, source := range sources(runs) {
		without[source] = fit(only(runs, func(r *run) bool { return r.Source != source }))
	}
	heldOut := judge(func(r *run) *calibration { return without[r.Source] })
	t.Log("each source held out:", heldOut.table(runs))

	clean := only(runs, (*run).clean)
	low, high := quantile(clean, 0.05, heldOut.timeRatio), quantile(clean, 0.95, heldOut.timeRatio)
	t.Logf("nine in ten held-out runs took %.2f to %.2f times the estimate", low, high)
	if math.Abs(low-lowFactor) > 0.01 || math.Abs(high-highFactor) > 0.01 {
		t.Errorf("constants.go has the range %.2f to %.2f", lowFactor, highFactor)
	}
}
