package plan

import (
	"fmt"
	"strings"

	"github.com/shardbook/shardbook/analyses/schedule"
)

// needsOneConnection reports whether Megatron-LM wants kernels to start in the order of their launch,
// which before Blackwell is how it overlaps the traffic of tp and cp.
func (s *Scenario) needsOneConnection() bool {
	return s.Layout.TP*s.Layout.CP > 1 && !s.Cluster.GPU.isBlackwell()
}

// overlapsExperts reports whether Megatron-LM can hide the all-to-all behind another micro-batch.
func (s *Scenario) overlapsExperts() bool {
	l := &s.Layout
	return s.Overlap > 0 && l.EP > 1 && (l.PP == 1 || l.VirtualStages > 1) && l.ZeRO < 2 && s.MTPLayers < 2 &&
		l.Recompute != RecomputeFull && !l.Modules.has(wholeMoE) && !s.needsOneConnection()
}

// MegatronRefusal says, as a *RuleError, why Megatron-LM cannot start a layout that other frameworks
// may run. It is nil if it can.
func (e *Estimate) MegatronRefusal() error { return new(e.Scenario.filled()).checkMegatron() }

// MegatronNotes gives the shell commands that must precede [Estimate.MegatronFlags], and a sentence
// for each way in which the flags differ from the scenario.
func (e *Estimate) MegatronNotes() (environment, caveats []string) {
	s := &e.Scenario
	l, model := &s.Layout, &s.Model
	switch {
	case l.ZeRO > 1 || s.overlapsExperts():
		environment = []string{"export CUDA_DEVICE_MAX_CONNECTIONS=32"}
	case s.needsOneConnection():
		environment = []string{"export CUDA_DEVICE_MAX_CONNECTIONS=1"}
	}
	caveat := func(applies bool, text string) {
		if applies {
			caveats = append(caveats, text)
		}
	}
	ranks, err := s.Ranks()
	caveat(err == nil && !ranks.MegatronAccepts(), `Megatron-LM refuses this order of ranks; set order = "megatron".`)
	caveat(s.Strategy != schedule.OneFOneB && s.Strategy != schedule.Interleaved, fmt.Sprintf("These flags run 1F1B, not %s.", s.Strategy))
	caveat(l.ZeRO > 1 && l.PP > 1, "Check that your version runs FSDP in a pipeline.")
	caveat(l.ZeRO > 1 && s.needsOneConnection(), "FSDP needs more than one CUDA connection, so the traffic of tp and cp overlaps less well.")
	caveat(l.CP > 1 && !s.FlashAttention, "These flags keep flash attention on, since cp needs it.")
	caveat(l.Modules.has(perOp), "Megatron-LM has no per_op recomputation, so it will need more memory.")
	caveat(s.MomentBytes == 2 && l.ZeRO == 0, "Megatron-LM keeps 16-bit moments only with zero above 0.")
	caveat(model.GatedMLP && model.Extras.Activation == "gelu", "No flag gives this model's GeGLU; --quick-geglu has the same size and cost.")
	caveat(model.Extras.PostNorms, "No flag adds this model's norms after attention and the MLP.")
	caveat(strings.Contains(model.Mix.Attention, "c"), "No flag gives attention in chunks, so every layer attends to the whole sequence.")
	caveat(strings.ContainsAny(model.Mix.Attention+model.Mix.MLP, "lm-") || model.Mix.WindowKVHeads+model.Mix.WindowHeadDim > 0,
		"These flags make every layer an ordinary one, so they do not build this model. Take only the layout from them.")
	return environment, caveats
}
