package plan

import (
	"slices"
	"testing"

	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/topology"
)

func along(e *Estimate, axis topology.Axis) Traffic {
	return e.Traffic[slices.IndexFunc(e.Traffic, func(t Traffic) bool { return t.Axis == axis })]
}

func TestETPCutsExpertsApartFromTP(t *testing.T) {
	const experts = 32 * 8 * 3 * 4096 * 14336
	cut := mustEstimate(t, scenarioOf("mixtral-8x7b", 8, Layout{TP: 4, EP: 2}))
	whole := mustEstimate(t, scenarioOf("mixtral-8x7b", 8, Layout{TP: 4, EP: 2, ETP: 1}))
	if got := whole.FirstStage.Weights - cut.FirstStage.Weights; got != 2*experts/2*3/4 {
		t.Errorf("whole experts take %g more bytes, want three quarters of half of them", got)
	}
	// Each of 128 micro-batches makes 4 trips in each of 32 layers. A GPU sends half of its 2 copies of 1,024 tokens.
	if got := along(whole, topology.EP).Bytes; got != 128*4*32*(2*1024*4096*2)/2 {
		t.Errorf("the all-to-all sends %g bytes", got)
	}
}

func TestALinkDomainKeepsExpertsOffTheNetwork(t *testing.T) {
	s := scenarioOf("qwen3-235b-a22b", 0, Layout{PP: 8, EP: 32, ZeRO: 1})
	s.Cluster, _ = ClusterOf("gb200", 64)
	rack := mustEstimate(t, s)
	s.Cluster.LinkDomain = 0
	nodes := mustEstimate(t, s)
	if a, b := along(rack, topology.EP), along(nodes, topology.EP); rack.LinkDomain != 64 || a.UsesNetwork || !a.CrossesNodes || !b.UsesNetwork || b.Seconds < 3*a.Seconds {
		t.Errorf("in racks, of which %d GPUs are used: %+v; in nodes: %+v", rack.LinkDomain, a, b)
	}
}

func TestAMeshGivesASmallGroupFewLinks(t *testing.T) {
	rate := func(tp int) float64 {
		s := scenarioOf("llama-3.1-70b", 8, Layout{TP: tp, MicroBatch: 32})
		s.Cluster.GPU, _ = GPUNamed("mi300x")
		sent := along(mustEstimate(t, s), topology.TP)
		return sent.Bytes / sent.Seconds
	}
	if ratio := rate(8) / rate(2); !near(ratio, 7, 0.05) {
		t.Errorf("a group of 8 sends %.2f times as fast as one of 2", ratio)
	}
}

func TestOnePredictionLayerAddsAboutFourPercentToDeepSeekV3(t *testing.T) {
	s := scenarioOf("deepseek-v3", 8, Layout{}).filled()
	without := s.flopsPerToken()
	if s.MTPLayers = 1; !near(s.flopsPerToken()/without, 1.04, 0.005) {
		t.Errorf("it multiplies the work by %.3f", s.flopsPerToken()/without)
	}
}

func TestEveryModuleTradesTimeForMemory(t *testing.T) {
	s := scenarioOf("deepseek-v3", 8, Layout{EP: 8, MicroBatch: 2})
	s.FlashAttention = false
	none := mustEstimate(t, s)
	s.Layout.Recompute = RecomputeFull
	full := mustEstimate(t, s)
	for _, name := range ModuleNames() {
		s.Layout.Recompute = RecomputeSelective
		s.Layout.Modules, _ = ModulesNamed(name)
		e := mustEstimate(t, s)
		if !(full.Allocated() < e.Allocated() && e.Allocated() < none.Allocated() && none.Time.Total() < e.Time.Total() && e.Time.Total() < full.Time.Total()) {
			t.Errorf("%s takes %g s and %g bytes", name, e.Time.Total(), e.Allocated())
		}
	}
}

func TestEveryLayerIsOnExactlyOneGPU(t *testing.T) {
	for _, strategy := range []schedule.Strategy{schedule.Interleaved, schedule.ZBV, schedule.DualPipe} {
		// On two GPUs, loads gives both.
		s := scenarioOf("llama-4-maverick", 8, Layout{PP: 2, VirtualStages: 5})
		s.Strategy, s.MTPLayers = strategy, 1
		var sum census
		for _, l := range new(s.filled()).loads() {
			for p, n := range l.parts {
				sum[p] += n
			}
		}
		if want := (census{fullAttention: 13, windowedAttention: 36, plainMLP: 24, sparseMLP: 25, mtpJoin: 1}); sum != want {
			t.Errorf("%s deals out %v, want %v", strategy, sum, want)
		}
	}
}
