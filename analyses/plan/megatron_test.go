package plan

import (
	"slices"
	"strings"
	"testing"
)

func TestMegatronFlagsAndNotesOfCurrentRuns(t *testing.T) {
	modules, _ := ModulesNamed("mla_up_proj", "moe_act")
	for _, c := range []struct {
		model      string
		layout     Layout
		change     func(*Scenario)
		has, lacks []string
	}{
		{
			"deepseek-v3", Layout{TP: 2, PP: 4, VirtualStages: 4, EP: 16, ETP: 1, ZeRO: 1, Recompute: RecomputeSelective, Modules: modules},
			func(s *Scenario) { s.Precision, s.MTPLayers, s.MomentBytes = FP8, 1, 2 },
			[]string{
				`layout "Ettt|(tttt|)*14,ttmL"`, `--moe-layer-freq "([0]*3+[1]*58)"`, "--expert-tensor-parallel-size 1", "--mtp-num-layers 1",
				"--recompute-modules mla_up_proj moe_act", "--fp8-format", "--exp-avg-dtype bf16", "CONNECTIONS=1",
			}, nil,
		},
		{"llama-4-maverick", Layout{EP: 8}, nil, []string{"--moe-router-pre-softmax", `--moe-layer-freq "([0,1]*24)"`, "in chunks"}, []string{"CONNECTIONS"}},
		{"gemma-3-27b", Layout{TP: 2, ZeRO: 3}, nil, []string{"GeGLU", `"([1,1,1,1,1,0]*10+[1,1])"`, "CONNECTIONS=32"}, []string{"--swiglu"}},
		{"llama-3.1-8b", Layout{CP: 2}, func(s *Scenario) { s.FlashAttention = false }, []string{"cp needs it"}, []string{"unfused"}},
		{"llama-3.1-8b", Layout{TP: 2}, func(s *Scenario) { s.Cluster.GPU, _ = GPUNamed("b200") }, nil, []string{"CONNECTIONS"}},
	} {
		s := scenarioOf(c.model, 16, c.layout)
		if c.change != nil {
			c.change(&s)
		}
		e := mustEstimate(t, s)
		environment, caveats := e.MegatronNotes()
		all := strings.Join(slices.Concat(environment, e.MegatronFlags(), caveats), " ")
		for _, text := range slices.Concat(c.has, c.lacks) {
			if strings.Contains(all, text) != slices.Contains(c.has, text) {
				t.Errorf("%s is wrong about %s: %s", c.model, text, all)
			}
		}
	}
}

func TestNoSearchOffersWhatMegatronCannotCut(t *testing.T) {
	s := scenarioOf("llama-3.2-3b", 3, Layout{TP: 3})
	s.Model.KVHeads, s.GlobalBatch = 24, 48
	if err := mustEstimate(t, s).MegatronRefusal(); err == nil || !strings.Contains(err.Error(), "MLP's width") {
		t.Errorf("tp = 3 with a width of 8,192 gives %v", err)
	}
	s.Model.FFN = 3 * 2048
	for _, e := range mustSearch(t, s).Fitting {
		if l := e.Scenario.Layout; s.SeqLen/l.CP%l.TP != 0 {
			t.Fatalf("the search offers %+v", l)
		}
	}
}
