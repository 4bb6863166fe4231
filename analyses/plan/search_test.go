package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/factor"
	"github.com/shardbook/shardbook/analyses/schedule"
)

func mustSearch(t testing.TB, s Scenario, hold ...string) *Ranking {
	t.Helper()
	ranking, err := s.Search(hold...)
	if err != nil {
		t.Fatal(err)
	}
	return ranking
}

func TestSearchFindsWhatTryingEverythingFinds(t *testing.T) {
	for _, strategy := range []schedule.Strategy{"", schedule.ZBV} {
		s := scenarioOf("llama-3.2-3b", 3, Layout{ZeRO: 1})
		s.GlobalBatch, s.Strategy = 24, strategy
		want := map[Layout]*Estimate{}
		l := &s.Layout
		for _, l.TP = range factor.Divisors(24) {
			for _, l.PP = range factor.Divisors(24) {
				for _, l.CP = range factor.Divisors(24) {
					for _, l.MicroBatch = range factor.Divisors(24) {
						for _, l.VirtualStages = range factor.Divisors(s.stageLayers()) {
							if e, err := s.Estimate(); err == nil && e.Fits() && e.Scenario.checkMegatron() == nil {
								want[e.Scenario.Layout] = e
							}
						}
					}
				}
			}
		}
		got := mustSearch(t, s, "zero", "recompute").Fitting
		if len(got) != len(want) || len(got) < 30 {
			t.Errorf("%q: the search has %d layouts, and trying everything %d", strategy, len(got), len(want))
		}
		for i, e := range got {
			alone := want[e.Scenario.Layout]
			if alone == nil || !near(alone.Time.Total(), e.Time.Total(), 1e-9) || !near(alone.Required(), e.Required(), 1e-9) {
				t.Fatalf("%+v is estimated differently on its own", e.Scenario.Layout)
			}
			if i > 0 && e.Time.Total() < got[i-1].Time.Total()*(1-1e-6) {
				t.Fatalf("layout %d is faster than the one before", i)
			}
		}
	}
}

func TestFrontHoldsJustTheUndominated(t *testing.T) {
	ranking := mustSearch(t, scenarioOf("llama-3.1-70b", 16, Layout{}))
	for i, onFront := range ranking.Front() {
		dominated := slices.ContainsFunc(ranking.Fitting[:i], func(faster *Estimate) bool {
			return faster.Required() <= ranking.Fitting[i].Required()*(1+1e-7)
		})
		if onFront == dominated {
			t.Errorf("layout %d: on the front %v, dominated %v", i, onFront, dominated)
		}
	}
}

func TestSearchSaysWhyLayoutsAreOut(t *testing.T) {
	var rules []string
	for _, excluded := range mustSearch(t, scenarioOf("qwen2.5-7b", 8, Layout{})).RuledOut {
		rules = append(rules, excluded.Rule)
	}
	for _, want := range []string{"does not fit in memory", "tp does not divide the heads", "more stages than layers"} {
		if !slices.Contains(rules, want) {
			t.Errorf("%q is not among %q", want, rules)
		}
	}
	if ranking := mustSearch(t, scenarioOf("llama-3.1-405b", 1, Layout{})); len(ranking.Fitting) > 0 || ranking.NearestMiss.Fits() {
		t.Error("405B parameters fit on one node")
	}
	if _, err := scenarioOf("qwen2.5-7b", 8, Layout{TP: 8}).Search("tp"); err == nil || !strings.Contains(err.Error(), "28 heads") {
		t.Errorf("holding an impossible tp gives %v", err)
	}
}

func TestHeldVirtualStagesAreInEveryLayout(t *testing.T) {
	for _, e := range mustSearch(t, scenarioOf("llama-3.1-8b", 2, Layout{VirtualStages: 2}), "virtual_stages").Fitting {
		if e.Scenario.Layout.VirtualStages != 2 {
			t.Fatalf("the search offers %+v", e.Scenario.Layout)
		}
	}
}

func BenchmarkSearchDeepSeekOn2048GPUs(b *testing.B) {
	for _, gpu := range []string{"h100-sxm", "gb300"} {
		b.Run(gpu, func(b *testing.B) {
			s := scenarioOf("deepseek-v3", 256, Layout{})
			s.Cluster, _ = ClusterOf(gpu, 0)
			s.Cluster.Nodes, s.Cluster.GPU = 2048/s.Cluster.GPUsPerNode, s.Cluster.GPU.WithKernels(FusedKernels)
			s.GlobalBatch, s.Precision, s.Overlap = 15360, FP8, UsualOverlap
			for b.Loop() {
				b.ReportMetric(float64(len(mustSearch(b, s).Fitting)), "layouts")
			}
		})
	}
}

func BenchmarkSearch16384GPUs(b *testing.B) {
	for _, c := range []struct {
		model    string
		strategy schedule.Strategy
	}{{"llama-3.1-405b", ""}, {"llama-3.1-8b", ""}, {"deepseek-v3", ""}, {"deepseek-v3", schedule.DualPipe}, {"llama-3.1-405b", schedule.InterleavedOverlap}} {
		b.Run(c.model+"/"+string(c.strategy), func(b *testing.B) {
			s := scenarioOf(c.model, 2048, Layout{})
			s.GlobalBatch, s.Strategy = 16384, c.strategy
			for b.Loop() {
				b.ReportMetric(float64(len(mustSearch(b, s).Fitting)), "layouts")
			}
		})
	}
}
