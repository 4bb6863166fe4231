package profile

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/network"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/synthetic/ranks"
)

// judged runs both engines, which must agree. The clocks of the made-up ranks are seconds apart.
func judged(t *testing.T, files engine.Memory) *report.Report {
	t.Helper()
	r, err := enginetest.Try(Engine, everyOne, files)
	if err != nil {
		t.Fatal(err)
	}
	other, err := enginetest.Try(network.Engine, everyOne, files)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, other, map[string]any{"straggler": value(r, "straggler"), "stragglers": value(r, "stragglers")})
	if late := value(r, "straggler"); late != nil && !strings.Contains(other.Summary, fmt.Sprint("Rank ", late)) {
		t.Errorf("network says %q", other.Summary)
	}
	return r
}

func TestStragglerIsNamedOnlyIfThereIsOne(t *testing.T) {
	for _, count := range []int{2, 8, 64} {
		for seed := range uint64(max(1, 24/count)) {
			job := ranks.Options{Seed: seed, Ranks: count, Steps: 8, Layers: 4, Noise: 0.05, Jitter: 300 * time.Microsecond, Terse: true}
			late := int(seed+1) % count
			t.Run(fmt.Sprint(count, " ranks, seed ", seed), func(t *testing.T) {
				r := judged(t, written(t, engine.Memory{}, "", job))
				expect(t, r, map[string]any{"straggler": nil, "stragglers": 0})
				healthy := numberOf(t, r, "step_ms")

				job.Late = []int{late}
				for _, fault := range []ranks.Options{{LateBy: 5 * time.Millisecond}, {SlowerBy: 0.2}} {
					job.LateBy, job.SlowerBy = fault.LateBy, fault.SlowerBy
					r = judged(t, written(t, engine.Memory{}, "", job))
					expect(t, r, map[string]any{"straggler": late, "stragglers": 1})
					if cost, lost := numberOf(t, r, "straggler_cost_ms"), numberOf(t, r, "step_ms")-healthy; cost < 0.8*lost || cost > 1.2*lost {
						t.Errorf("it is said to cost %v ms, but the step lost %v: %s", cost, lost, r.Summary)
					}
				}
			})
		}
	}
}

// In a short trace, a rank that falls behind by chance stays last for the rest of the step.
func TestFewStepsAccuseNobodyByChance(t *testing.T) {
	for seed := range uint64(24) {
		job := ranks.Options{Seed: seed, Ranks: 2 << (seed % 3), Steps: 1 + int(seed/3%2), Layers: 8, Noise: 0.05, Jitter: 300 * time.Microsecond, Terse: true}
		if r := judged(t, written(t, engine.Memory{}, "", job)); value(r, "straggler") != nil {
			t.Errorf("%+v: %s", job, r.Summary)
		}
		job.Late, job.SlowerBy = []int{1}, 0.05
		expect(t, judged(t, written(t, engine.Memory{}, "", job)), map[string]any{"straggler": 1})
	}
}

func TestPeerOfTheStragglerIsNotBlamed(t *testing.T) {
	job := ranks.Options{Ranks: 8, Steps: 3, Layers: 8, Noise: 0.02, Exchange: 200 * time.Microsecond, Terse: true}
	healthy := judged(t, written(t, engine.Memory{}, "", job))
	expect(t, healthy, map[string]any{"stragglers": 0})
	for _, fault := range []ranks.Options{{LateBy: 8 * time.Millisecond}, {SlowerBy: 0.15}} {
		job.Late, job.LateBy, job.SlowerBy = []int{5}, fault.LateBy, fault.SlowerBy
		r := judged(t, written(t, engine.Memory{}, "", job))
		expect(t, r, map[string]any{"straggler": 5, "stragglers": 1})
		if ratio := numberOf(t, r, "straggler_cost_ms") / (numberOf(t, r, "step_ms") - numberOf(t, healthy, "step_ms")); ratio < 0.8 || ratio > 1.2 {
			t.Errorf("the cost is %v of what the step lost", ratio)
		}
	}
}

func TestHarderStragglers(t *testing.T) {
	job := ranks.Options{Ranks: 16, Steps: 4, Layers: 6, Noise: 0.02, Late: []int{4, 5, 6, 7}, SlowerBy: 0.2, Terse: true}
	if r := judged(t, written(t, engine.Memory{}, "", job)); value(r, "stragglers") != 4 {
		t.Errorf("a slow host: %s", r.Summary)
	}

	job.Late, job.Noise, job.SlowerBy = []int{3}, 0, 0.001
	expect(t, judged(t, written(t, engine.Memory{}, "", job)), map[string]any{"stragglers": 0})

	// One rank has missed a collective, and no file says its rank.
	job.SlowerBy, job.Unranked = 0.2, true
	files := written(t, engine.Memory{}, "", job)
	files["rank3.json"] = bytes.Replace(files["rank3.json"], []byte(`"cat": "kernel", "name": "nccl`), []byte(`"cat": "lost", "name": "nccl`), 1)
	expect(t, judged(t, files), map[string]any{"straggler": 3})

	// The root of a broadcast waits for nobody.
	for name, content := range files {
		files[name] = []byte(strings.NewReplacer("_reduce_scatter_base", "broadcast", "_allgather_base", "broadcast").Replace(string(content)))
	}
	expect(t, judged(t, files), map[string]any{"straggler": nil, "stragglers": nil})
}
