package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

// warn says what is wrong with the scenario, or doubtful about its estimate.
func (a *analysis) warn(r *report.Report) {
	s, layout := a.Scenario, a.Scenario.Layout
	for _, doubt := range a.asked.doubts {
		r.Warn("%s", doubt)
	}
	switch {
	case !a.Fits():
		r.Warn("This does not fit in memory. %s", a.memoryAdvice())
	case a.Tight():
		r.Warn("The fit is tight, and the run may still run out of memory.%s", a.roomierChoice())
	}
	if err := a.MegatronRefusal(); err != nil {
		r.Warn("Megatron-LM cannot start this layout: %v.", err)
	}
	if slices.ContainsFunc(a.Traffic, func(t model.Traffic) bool { return t.UsesNetwork && (t.Axis == topology.TP || t.Axis == topology.ETP) }) {
		r.Warn("Tensor-parallel groups span nodes, so every layer waits for the network; choose a size that divides %d.", a.LinkDomain)
	}
	if !a.EvenStages() {
		r.Info("%d layers do not divide evenly into %d stages, so stages at the ends get one layer fewer.", s.Model.Layers+s.MTPLayers, layout.PP*layout.VirtualStages)
	}
}

// explain says what was assumed, and which keys had no effect.
func (a *analysis) explain(r *report.Report, p param.Set) {
	s, layout := a.Scenario, a.Scenario.Layout
	if len(a.asked.defaults) > 0 {
		r.Info("The model's file leaves out some sizes, which take its family's defaults: %s.", strings.Join(a.asked.defaults, ", "))
	}
	if s.Model.Experts.Count > 0 && a.measured == nil {
		r.Info("Routing is assumed to be even, as in vendors' benchmarks. With natural routing, published runs took 4 to 24%% longer.")
	}
	if a.asked.mtpLayers > 0 && s.MTPLayers == 0 {
		r.Info("This model has %s for multi-token prediction, left out here; to train with that, set mtp_layers = %d.",
			units.Count(a.asked.mtpLayers, "layer"), a.asked.mtpLayers)
	}
	if !p.Has("kernels") {
		a.explainKernels(r, p)
	}
	if s.Precision == model.NVFP4 && strings.HasPrefix(p.Text("gpu"), "mi") {
		r.Info("This GPU has MXFP4, and not NVFP4. It is estimated in the same way.")
	}
	if a.asked.Layout.ETP > 1 && s.Model.Experts.Count == 0 {
		r.Info("etp has no effect: this model has no experts.")
	}
	if asked := a.asked.Layout.VirtualStages; a.ranking == nil && asked > 1 && asked != layout.VirtualStages {
		r.Info("virtual_stages = %d has no effect: it needs an interleaved strategy.", asked)
	}
	if asked := a.asked.Strategy; asked != "" && asked != s.Strategy {
		r.Info("The strategy %s has no effect with pp = 1.", asked)
	}
	if a.ranking != nil {
		return
	}
	switch unused := (a.asked.Layout.Modules &^ layout.Modules).Names(); {
	case unused != nil && layout.Recompute != model.RecomputeSelective:
		r.Info(`recompute_modules has no effect without recompute = "selective".`)
	case unused != nil:
		r.Info("This model has no %s to recompute.", prose.List(unused, "or"))
	case s.FlashAttention && slices.Equal(layout.Modules.Names(), []string{"core_attn"}):
		r.Info("Selective recomputation changes nothing here, since flash attention keeps no scores; name other recompute_modules.")
	}
}

// explainKernels says which software was inferred, where another is likely too.
func (a *analysis) explainKernels(r *report.Report, p param.Set) {
	isFused := a.asked.kernels == model.FusedKernels
	if isFused && !p.Bool("overlap") {
		r.Info(`With %s, fused kernels are assumed. To compare with bf16, set kernels = "fused" there too.`, a.Scenario.Precision)
	}
	switch {
	case isFused && a.framework == job.Titan:
		r.Warn(`This estimate is for fused kernels, which torchtitan does not have. Set kernels = "compiled".`)
	case isFused && a.Scenario.Layout.ZeRO == 3:
		r.Info(`Fused kernels are assumed, as in Transformer Engine. For torchtitan, which is slower, set kernels = "compiled".`)
	case a.asked.kernels == model.PlainKernels && (a.framework == job.Megatron || a.framework == job.NeMo):
		// Published runs on Transformer Engine without overlap were fitted as plain, so the job's flags cannot decide.
		r.Info(`Without overlap, plain kernels are assumed, as in an untuned run. For a tuned run on Transformer Engine, set kernels = "fused".`)
	}
}

func (a *analysis) memoryAdvice() string {
	if a.ranking != nil {
		return "Add nodes, shorten the sequence, or hold fewer choices."
	}
	s, layout, peak := a.Scenario, a.Scenario.Layout, a.fullest()
	var cures []string
	offer := func(helps bool, cure string) {
		if helps {
			cures = append(cures, cure)
		}
	}
	cause, states := "Weights and their state", peak.Weights+peak.Gradients+peak.Optimizer
	if states >= peak.Required()/2 {
		offer(true, "a higher tp or pp")
		offer(layout.EP < s.Model.Experts.Count, "a higher ep")
		offer(layout.ZeRO < 3 && a.DP*layout.CP > 1, "a higher zero")
		offer(s.GradientBytes > 2 && layout.ZeRO < 2, "gradient_bytes = 2")
	} else {
		cause = "Activations"
		if peak.Logits+peak.Reserve > peak.Activations {
			cause = "Logits, and the reserve for buffers that grow with the micro-batch,"
		}
		offer(layout.MicroBatch > 1, "a smaller micro_batch")
		offer(true, "a higher tp or cp")
		offer(layout.TP > 1 && !s.SequenceParallel, "sequence_parallel")
		offer(layout.Recompute != model.RecomputeFull, `recompute = "full"`)
	}
	return cause + " take most of it: try " + strings.Join(cures, ", ") + ", or search = true."
}

func (a *analysis) roomierChoice() string {
	if a.ranking == nil {
		return ""
	}
	i := slices.IndexFunc(a.ranking.Fitting, func(e *model.Estimate) bool { return !e.Tight() })
	if i < 0 {
		return " So is every other."
	}
	roomy := a.ranking.Fitting[i]
	return fmt.Sprintf(" The fastest with room to spare is %s, which takes %s longer.",
		layoutName(roomy), units.Fixed(roomy.Time.Total()/a.Time.Total()-1, units.Fraction, 1))
}

// hint hides the controls that have no effect.
func (a *analysis) hint(r *report.Report, p param.Set) {
	hold := p.Texts("hold")
	hide := func(hidden bool, names ...string) {
		for _, name := range names {
			if hidden {
				r.Hint(name, report.Hint{Hidden: true})
			}
		}
	}
	hide(a.ranking == nil, "hold")
	for _, name := range model.Searched() {
		hide(a.ranking != nil && !slices.Contains(hold, name), name)
	}
	hide(a.Scenario.Layout.Recompute != model.RecomputeSelective || a.ranking != nil && !slices.Contains(hold, "recompute"), "recompute_modules")
	hide(a.Scenario.Model.Experts.Count == 0, "ep", "etp", "experts_per_token", "expert_ffn", "shared_expert_ffn", "dense_layers")
}
