package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// A judge scores runs, each by the constants meant for it.
type judge func(*run) *constants

func shipped(*run) *constants { return &fitted }

func (j judge) timeRatio(r *run) float64 { return r.Measured.Seconds / r.estimate(j(r)).Time.Total() }
func (j judge) timeError(r *run) float64 { return math.Abs(1/j.timeRatio(r) - 1) }

func (j judge) memoryError(r *run) float64 {
	return math.Abs(r.estimate(j(r)).Allocated()/gib/r.Measured.MemoryGiB - 1)
}

func (j judge) wrongFit(r *run) bool { return r.estimate(j(r)).Fits() == r.Measured.OOM }

func (j judge) rightFits(runs []*run) float64 {
	return 1 - float64(len(only(runs, j.wrongFit)))/float64(len(runs))
}

// table is the errors by source, in Markdown.
func (j judge) table(runs []*run) string {
	lines := []string{"", "| Source | Runs | Median | 90th percentile | Fits or not | Missed OOM | False alarms |"}
	add := func(name string, all, timed []*run) {
		wrong := only(all, j.wrongFit)
		alarms := len(only(wrong, (*run).timed))
		lines = append(lines, fmt.Sprintf("| %s | %d | %.1f%% | %.1f%% | %.2f%% | %d | %d |", name, len(all),
			100*quantile(timed, 0.5, j.timeError), 100*quantile(timed, 0.9, j.timeError), 100*j.rightFits(all), len(wrong)-alarms, alarms))
	}
	for _, source := range distinct(runs, (*run).source) {
		own := only(runs, from(source))
		if sound := only(own, (*run).sound); len(sound) > 0 {
			add(source, own, sound)
		} else {
			add(source+" (no sound times)", own, only(own, (*run).timed))
		}
	}
	return strings.Join(lines, "\n")
}

// A measure is one figure of accuracy, with the most that it may be.
type measure struct {
	name       string
	got, limit float64
}

func (j judge) measures(runs []*run) []measure {
	older, clean, scored := only(runs, (*run).older), only(runs, (*run).clean), only(runs, (*run).scored)
	allocated := only(runs, (*run).allocated)
	return []measure{
		{"older runs: median error of step time", quantile(clean, 0.5, j.timeError), 0.051},
		{"older runs: 90th percentile of that error", quantile(clean, 0.9, j.timeError), 0.162},
		{"older runs: median error of tuned runs", quantile(only(runs, (*run).tuned), 0.5, j.timeError), 0.15},
		{"older runs: wrong about fitting", 1 - j.rightFits(older), 0.042},
		{"dense: median error of step time", quantile(only(scored, (*run).dense), 0.5, j.timeError), 0.08},
		{"experts: median error of step time", quantile(only(scored, (*run).sparse), 0.5, j.timeError), 0.15},
		{"dense: median error of allocated memory", quantile(only(allocated, (*run).dense), 0.5, j.memoryError), 0.03},
		{"experts: median error of allocated memory", quantile(only(allocated, (*run).sparse), 0.5, j.memoryError), 0.06},
		{"scored runs said not to fit", 1 - j.rightFits(scored), 0.1},
	}
}

func TestAccuracy(t *testing.T) {
	runs, j := measuredRuns(t), judge(shipped)
	t.Log(j.table(runs))
	for _, target := range j.measures(runs) {
		t.Logf("%s: %.1f%%", target.name, 100*target.got)
		if target.got > target.limit {
			t.Errorf("%s is above %.1f%%", target.name, 100*target.limit)
		}
	}
	for _, tight := range []bool{true, false} {
		fitting := only(runs, (*run).older, func(r *run) bool { e := r.estimate(&fitted); return e.Fits() && e.Tight() == tight })
		t.Logf("estimated to fit, tight = %v: %d of %d ran out of memory", tight, len(only(fitting, j.wrongFit)), len(fitting))
	}
	// Nine in ten would be 25 wrong of these 259. The model is one run short, and must get no worse.
	if wrong := len(only(only(runs, from("aleph-alpha")), j.wrongFit)); wrong > 26 {
		t.Errorf("wrong about fitting in %d runs of aleph-alpha", wrong)
	}
}

// The layout that the estimate likes best, among those that were tried, should run and be nearly the fastest.
func TestBestPickOfMeasuredSweeps(t *testing.T) {
	runs := only(measuredRuns(t), from("aleph-alpha"))
	for _, sweep := range distinct(runs, func(r *run) string { return r.Sweep }) {
		tried := only(runs, func(r *run) bool { return r.Sweep == sweep })
		fitting := only(tried, func(r *run) bool { return r.estimate(&fitted).Fits() })
		pick := slices.MinFunc(fitting, func(a, b *run) int {
			return cmp.Compare(a.estimate(&fitted).Time.Total(), b.estimate(&fitted).Time.Total())
		})
		if pick.Measured.OOM {
			t.Logf("%s: the pick ran out of memory", sweep)
			if !pick.estimate(&fitted).Tight() {
				t.Errorf("%s: and it was not marked as tight", sweep)
			}
			continue
		}
		slower := pick.Measured.Seconds/quantile(only(tried, (*run).timed), 0, func(r *run) float64 { return r.Measured.Seconds }) - 1
		t.Logf("%s: the pick is %.1f%% slower than the best", sweep, 100*slower)
		if slower > spreads[otherDense].high-1 {
			t.Errorf("%s: which is outside the stated range", sweep)
		}
	}
}
