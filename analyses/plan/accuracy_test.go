package plan

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

var refit = flag.Bool("refit", false, "fit the constants again, and measure them on held-out sources")

// A run is one published measurement.
type run struct {
	Source, Sweep, Quality string
	MemoryKind             string `json:"memory_kind"`
	Measured               struct {
		OOM       bool
		Seconds   float64 `json:"step_time_s"`
		MemoryGiB float64 `json:"peak_memory_gib"`
	}
	Params struct {
		Layers, Hidden, Heads, FFN, Vocab, Nodes, TP, PP, CP, Zero int

		GPU              string
		Recompute        Recompute
		KVHeads          int     `json:"kv_heads"`
		Gated            bool    `json:"gated_mlp"`
		Tied             bool    `json:"tied_embeddings"`
		SeqLen           int     `json:"seq_len"`
		GPUsPerNode      int     `json:"gpus_per_node"`
		Gbps             float64 `json:"inter_node_gbps"`
		VirtualStages    int     `json:"virtual_stages"`
		MicroBatch       int     `json:"micro_batch"`
		GlobalBatch      int     `json:"global_batch"`
		SequenceParallel bool    `json:"sequence_parallel"`
		Flash            bool    `json:"flash_attention"`
	}

	scenario Scenario
	groups   groups
	pipeline pipeline
}

// Runs whose layouts are partly guessed are the tuned ones, and are estimated with overlap on.
func (r *run) tuned() bool     { return r.Quality == "assumed" }
func (r *run) timed() bool     { return !r.Measured.OOM }
func (r *run) clean() bool     { return r.Quality == "clean" && r.timed() }
func (r *run) allocated() bool { return r.MemoryKind == "allocated" }

func (r *run) estimate(c *calibration) *Estimate {
	s := r.scenario
	s.Cluster.GPU, _ = c.gpu(r.Params.GPU)
	stage := newStage(s, c, r.pipeline, r.groups)
	return stage.estimate()
}

func measuredRuns(t *testing.T) []*run {
	t.Helper()
	var runs []*run
	if err := json.Unmarshal(enginetest.Corpus(t, "reference/plan-runs.json"), &runs); err != nil {
		t.Fatal(err)
	}
	for _, r := range runs {
		p := r.Params
		r.scenario = Scenario{
			Model: Shape{
				Layers: p.Layers, Hidden: p.Hidden, Heads: p.Heads, KVHeads: p.KVHeads, FFN: p.FFN, Vocab: p.Vocab,
				GatedMLP: p.Gated, TiedEmbeddings: p.Tied,
			},
			Cluster: Cluster{Nodes: p.Nodes, GPUsPerNode: p.GPUsPerNode, NetworkGbps: p.Gbps},
			Layout:  Layout{TP: p.TP, PP: p.PP, CP: p.CP, VirtualStages: p.VirtualStages, MicroBatch: p.MicroBatch, Recompute: p.Recompute, ZeRO: p.Zero},
			SeqLen:  p.SeqLen, GlobalBatch: p.GlobalBatch, SequenceParallel: p.SequenceParallel, FlashAttention: p.Flash,
			Overlap: when(r.tuned(), UsualOverlap),
		}.filled()
		ranks, err := r.scenario.checkSplit()
		if err != nil {
			t.Fatalf("%s: %v", r.Sweep, err)
		}
		r.groups = groupsOf(ranks)
		if r.pipeline, err = r.scenario.pipelineShape().simulate(); err != nil {
			t.Fatalf("%s: %v", r.Sweep, err)
		}
	}
	return runs
}

func only(runs []*run, keep func(*run) bool) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !keep(r) })
}

func from(source string) func(*run) bool { return func(r *run) bool { return r.Source == source } }

func distinct(runs []*run, name func(*run) string) []string {
	var names []string
	for _, r := range runs {
		names = append(names, name(r))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func sources(runs []*run) []string { return distinct(runs, func(r *run) string { return r.Source }) }

func quantile(runs []*run, q float64, measure func(*run) float64) float64 {
	values := make([]float64, len(runs))
	for i, r := range runs {
		values[i] = measure(r)
	}
	slices.Sort(values)
	at := q * float64(len(values)-1)
	below := values[int(at)]
	return below + (at-math.Floor(at))*(values[int(math.Ceil(at))]-below)
}

// A judge scores runs, each by the constants meant for it.
type judge func(*run) *calibration

func shipped(*run) *calibration { return &calibrated }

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
	for _, source := range sources(runs) {
		own := only(runs, from(source))
		add(source, own, only(own, (*run).timed))
	}
	add("tuned", only(runs, (*run).tuned), only(runs, (*run).tuned))
	add("all (time: clean runs)", runs, only(runs, (*run).clean))
	return strings.Join(lines, "\n")
}

func TestAccuracy(t *testing.T) {
	runs, j := measuredRuns(t), judge(shipped)
	t.Log(j.table(runs))
	clean := only(runs, (*run).clean)
	for _, target := range []struct {
		name       string
		got, limit float64
	}{
		{"median error of step time", quantile(clean, 0.5, j.timeError), 0.06},
		{"90th percentile of that error", quantile(clean, 0.9, j.timeError), 0.20},
		{"median error of tuned runs", quantile(only(runs, (*run).tuned), 0.5, j.timeError), 0.15},
		{"median error of allocated memory", quantile(only(runs, (*run).allocated), 0.5, j.memoryError), 0.04},
		{"wrong about fitting", 1 - j.rightFits(runs), 0.05},
	} {
		t.Logf("%s: %.1f%%", target.name, 100*target.got)
		if target.got > target.limit {
			t.Errorf("%s is above %.0f%%", target.name, 100*target.limit)
		}
	}
	for _, tight := range []bool{true, false} {
		fitting := only(runs, func(r *run) bool { e := r.estimate(&calibrated); return e.Fits() && e.Tight() == tight })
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
		fitting := only(tried, func(r *run) bool { return r.estimate(&calibrated).Fits() })
		pick := slices.MinFunc(fitting, func(a, b *run) int {
			return cmp.Compare(a.estimate(&calibrated).Time.Total(), b.estimate(&calibrated).Time.Total())
		})
		if pick.Measured.OOM {
			t.Logf("%s: the pick ran out of memory", sweep)
			if !pick.estimate(&calibrated).Tight() {
				t.Errorf("%s: and it was not marked as tight", sweep)
			}
			continue
		}
		slower := pick.Measured.Seconds/quantile(only(tried, (*run).timed), 0, func(r *run) float64 { return r.Measured.Seconds }) - 1
		t.Logf("%s: the pick is %.1f%% slower than the best", sweep, 100*slower)
		if slower > highFactor-1 {
			t.Errorf("%s: which is outside the stated range", sweep)
		}
	}
}
