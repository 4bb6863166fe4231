package plan

import (
	"math"
	"math/rand/v2"
	"testing"
)

// leavingOut judges each run by constants that were fitted without the runs that share its name.
func leavingOut(runs []*run, name func(*run) string, reserve bool) judge {
	without := map[string]*constants{}
	for _, left := range distinct(runs, name) {
		others := only(runs, func(r *run) bool { return name(r) != left })
		if without[left] = new(fitted); len(only(others, (*run).usable)) < len(only(runs, (*run).usable)) {
			without[left] = fitTime(others)
			without[left].gatheredTensors, without[left].mostPinned, without[left].cached = fitted.gatheredTensors, fitted.mostPinned, fitted.cached
		}
		if reserve && len(only(others, (*run).older)) < len(only(runs, (*run).older)) {
			without[left].fitReserve(others)
		}
	}
	return func(r *run) *constants { return without[name(r)] }
}

func (j judge) log(t *testing.T, runs []*run) {
	t.Helper()
	for _, m := range j.measures(runs) {
		if !math.IsNaN(m.got) {
			t.Logf("%s: %.1f%%", m.name, 100*m.got)
		}
	}
}

func TestRefitWithoutEachModelAndGPU(t *testing.T) {
	runs := only(refitted(t), (*run).usable)
	for title, name := range map[string]func(*run) string{"model": (*run).model, "GPU": (*run).gpu} {
		t.Logf("each %s left out:", title)
		leavingOut(runs, name, false).log(t, runs)
	}
}

func TestRefitWithoutEachSource(t *testing.T) {
	runs := refitted(t)
	j := leavingOut(runs, (*run).source, true)
	t.Log(j.table(runs))
	j.log(t, runs)
	for kind, ours := range spreads {
		// Few runs on untested hardware are sound, so all of them count.
		own := only(runs, func(r *run) bool { return r.stage.kind() == kind && (r.sound() || r.tuned() || kind == untested) })
		low, high := quantile(own, 0.05, j.timeRatio), quantile(own, 0.95, j.timeRatio)
		t.Logf("nine in ten of %d runs of %s took %.2f to %.2f times the estimate", len(own), ours.runs, low, high)
		if kind != untested && (math.Abs(low-ours.low) > 0.01 || math.Abs(high-ours.high) > 0.01) {
			t.Errorf("spread.go has %.2f to %.2f", ours.low, ours.high)
		}
	}
	for _, known := range []int{0, 1, 3, 5} {
		j.logCalibrated(t, only(runs, (*run).sound), known)
	}
}

// logCalibrated takes some runs of each source at random as measured, and estimates its others.
func (j judge) logCalibrated(t *testing.T, runs []*run, known int) {
	const draws, fewestRuns = 20, 7
	random := rand.New(rand.NewPCG(7, 8))
	var medians, widths []float64
	var covered, sources float64
	for _, source := range distinct(runs, (*run).source) {
		own := only(runs, from(source))
		if len(own) < fewestRuns {
			continue
		}
		var errors []float64
		var inside float64
		for range draws {
			random.Shuffle(len(own), func(a, b int) { own[a], own[b] = own[b], own[a] })
			measured, stages := make([]Run, known), make([]*stage, known)
			for i, r := range own[:known] {
				measured[i].Seconds, stages[i] = r.Measured.Seconds, r.under(j(r))
			}
			c := crossValidated(measured, stages)
			for _, r := range own[known:] {
				s := r.under(j(r)).at(c.pace)
				s.Calibration = c
				e := s.estimate()
				low, high := e.StepRange()
				errors, widths = append(errors, math.Abs(e.Time.Total()/r.Measured.Seconds-1)), append(widths, high/low)
				inside += when(low <= r.Measured.Seconds && r.Measured.Seconds <= high, 1.0)
			}
		}
		median := quantile(errors, 0.5, itself)
		t.Logf("  %s with %d measured: %.1f%%, %.0f%% in range", source, known, 100*median, 100*inside/float64(len(errors)))
		medians, covered, sources = append(medians, median), covered+inside/float64(len(errors)), sources+1
	}
	t.Logf("with %d measured runs, the median source has an error of %.1f%%; %.0f%% of runs lie in a range whose ends differ by a median %.2f times",
		known, 100*quantile(medians, 0.5, itself), 100*covered/sources, quantile(widths, 0.5, itself))
}

func itself(x float64) float64 { return x }
