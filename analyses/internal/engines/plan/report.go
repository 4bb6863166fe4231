package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/schedule"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	gib        = 1 << 30
	secondsDay = 24 * 60 * 60
)

// An analysis is the layout that the report describes: the one asked for, or the search's choice.
type analysis struct {
	*model.Estimate
	asked   *subject
	ranks   *topology.Layout
	ranking *model.Ranking // nil without a search
	tokens  float64
}

func run(p param.Set, data engine.Dataset) (*report.Report, error) {
	a, err := analyse(p, data)
	if refusal, ok := errors.AsType[*model.RuleError](err); ok {
		return nil, diag.Key(refusal.Field, "%s", refusal.Reason)
	} else if err != nil {
		return nil, err
	}
	r := &report.Report{}
	a.setValues(r)
	a.lead(r)
	a.notice(r)
	a.hint(r, p.Texts("hold"))
	r.Settled = a.workedOut(p)
	r.Derived = a.derived()
	if a.ranking != nil {
		a.addSearch(r)
	}
	a.addBreakdowns(r)
	r.AddTable("assumptions", a.assumptionsTable)
	r.Show("assumptions", a.assumptionsBlocks)
	r.Show("megatron", a.megatronBlocks)
	a.addTorchtitan(r)
	return r, nil
}

func analyse(p param.Set, data engine.Dataset) (*analysis, error) {
	file, _ := data.(*config)
	asked, err := describe(p, file)
	if err != nil {
		return nil, err
	}
	a := &analysis{asked: asked, tokens: p.Float("tokens")}
	if p.Bool("search") {
		if a.ranking, err = asked.Search(held(p)...); err != nil {
			return nil, err
		}
		if a.Estimate = a.ranking.NearestMiss; len(a.ranking.Fitting) > 0 {
			a.Estimate = a.ranking.Fitting[0]
		}
	} else if a.Estimate, err = asked.Estimate(); err != nil {
		return nil, err
	}
	a.ranks, err = a.Scenario.Ranks()
	return a, err
}

func (a *analysis) days() float64 { return a.tokens / a.TokensPerSecond() / secondsDay }

func (a *analysis) setValues(r *report.Report) {
	low, high := a.StepRange()
	r.Set("parameters", a.Scenario.Model.Parameters(), units.Compact)
	r.Set("active_parameters", a.Scenario.Model.ActiveParameters(), units.Compact)
	r.Set("step_time_s", a.Time.Total(), "s")
	r.Set("step_time_low_s", low, "s")
	r.Set("step_time_high_s", high, "s")
	r.Set("tokens_per_s", a.TokensPerSecond(), "tokens/s")
	r.Set("days", a.days(), "days")
	r.Set("mfu", a.MFU(), units.Fraction)
	r.Set("peak_memory_gib", a.Allocated()/gib, "GiB")
	r.Set("required_memory_gib", a.Required()/gib, "GiB")
	r.Set("headroom_gib", a.Headroom()/gib, "GiB")
	r.Set("fits", a.Fits(), "")
	r.Set("tight", a.Tight(), "")
	r.Set("gpus", a.Scenario.Cluster.GPUs(), "")
	r.Set("microbatches", a.Microbatches, "")
	for i, value := range layoutCells(a.Estimate) {
		r.Set(layoutColumns[i].Name, value, "")
	}
	if a.ranking != nil {
		r.Set("layouts", len(a.ranking.Fitting), "")
	}
}

// rough writes an estimate with no more digits than it deserves.
func rough(value float64, unit string) string {
	switch {
	case value >= 100:
		return units.Fixed(value, unit, 0)
	case value >= 1:
		return units.Fixed(value, unit, 1)
	case value >= 0.1 || value == 0:
		return units.Fixed(value, unit, 2)
	}
	return units.Format(value, unit)
}

func (a *analysis) lead(r *report.Report) {
	seconds := a.Time.Total()
	low, high := a.StepRange()
	capacity := units.Format(a.Scenario.Cluster.GPU.MemoryGiB, "GiB")
	room := fmt.Sprintf("of %s, reserve included", capacity)
	if !a.Fits() {
		room = fmt.Sprintf("does not fit in %s", capacity)
	}
	r.Lead(report.Figure{Label: "Memory needed", Value: significant(a.Required() / gib), Unit: "GiB", Detail: room, Alert: !a.Fits()})
	r.Lead(report.Figure{Label: "Step time", Value: significant(seconds), Unit: "s", Detail: fmt.Sprintf("likely %s to %s", rough(low, ""), rough(high, "s"))})
	r.Lead(report.Figure{
		Label: "Tokens per second", Value: significant(a.TokensPerSecond()), Unit: units.Compact,
		Detail: rough(a.TokensPerSecond()/float64(a.Scenario.Cluster.GPUs()), "") + " per GPU",
	})
	r.Lead(report.Figure{Label: "MFU", Value: significant(a.MFU()), Unit: units.Fraction, Detail: "attention counted unmasked"})
	r.Lead(report.Figure{
		Label: "Days for " + units.Format(a.tokens, units.Compact) + " tokens", Value: significant(a.days()),
		Detail: fmt.Sprintf("likely %s to %s", rough(a.days()*low/seconds, ""), rough(a.days()*high/seconds, "")),
	})
	r.Summary = a.summary()
}

// significant keeps the three digits that an estimate deserves.
func significant(value float64) float64 { return significantDigits(value, 3) }

func significantDigits(value float64, digits int) float64 {
	rounded, _ := param.Number(fmt.Sprintf("%.*g", digits, value)) // what was printed parses
	return rounded
}

func (a *analysis) summary() string {
	where := units.Count(a.Scenario.Cluster.GPUs(), a.asked.gpuName+" GPU")
	what := fmt.Sprintf("%s (%s parameters)", cmp.Or(a.asked.modelName, "this model"),
		units.Format(significant(float64(a.Scenario.Model.Parameters())), units.Compact))
	layout, spare, short := layoutName(a.Estimate), rough(a.Headroom()/gib, "GiB"), rough(-a.Headroom()/gib, "GiB")
	pace := "an estimated " + units.Format(significant(a.Time.Total()), "s") + " a step"
	switch {
	case a.ranking != nil && a.Fits():
		return fmt.Sprintf("On %s, %s fits in %s; the fastest takes %s, with %s to spare: %s.",
			where, what, units.Count(len(a.ranking.Fitting), "layout"), pace, spare, layout)
	case a.ranking != nil:
		return fmt.Sprintf("On %s, %s fits in no layout; the nearest is %s short: %s.", where, what, short, layout)
	case a.Fits():
		return fmt.Sprintf("On %s, %s fits with %s to spare and takes %s, as %s.", where, what, spare, pace, layout)
	}
	return fmt.Sprintf("On %s, %s is %s short of memory and would otherwise take %s, as %s.", where, what, short, pace, layout)
}

func (a *analysis) notice(r *report.Report) {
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
	if s.Model.Experts.Count > 0 {
		r.Warn("Estimates for mixture-of-experts models are not validated against measured runs, and assume even routing. The range is that of dense models.")
	}
	if a.ranks.CrossesNodes(topology.TP) {
		r.Warn("Tensor-parallel groups span nodes, so every layer waits for the network; choose a tp that divides %d.", s.Cluster.GPUsPerNode)
	}
	if !a.EvenStages() {
		r.Warn("%d layers do not divide evenly into %d stages; the fullest GPU sets the pace.", s.Model.Layers, layout.PP*layout.VirtualStages)
	}
	if asked := a.asked.Layout.VirtualStages; a.ranking == nil && asked > 1 && asked != layout.VirtualStages {
		r.Info("virtual_stages = %d has no effect: it needs an interleaved strategy.", asked)
	}
	if asked := a.asked.Strategy; asked != "" && asked != s.Strategy {
		r.Info("The strategy %s has no effect with pp = 1.", asked)
	}
	if layout.Recompute == model.RecomputeSelective && s.FlashAttention {
		r.Info("Selective recomputation changes nothing here: flash attention keeps no scores.")
	}
}

func (a *analysis) memoryAdvice() string {
	if a.ranking != nil {
		return "Add nodes, shorten the sequence, or hold fewer choices."
	}
	layout, peak := a.Scenario.Layout, a.fullest()
	cures := []string{"a higher tp or pp"}
	offer := func(helps bool, cure string) {
		if helps {
			cures = append(cures, cure)
		}
	}
	if peak.Activations+peak.Logits > peak.Allocated()/2 {
		cures[0] = "a higher tp or cp"
		offer(layout.MicroBatch > 1, "a smaller micro_batch")
		offer(layout.TP > 1 && !a.Scenario.SequenceParallel, "sequence_parallel")
		offer(layout.Recompute != model.RecomputeFull, `recompute = "full"`)
		return "Activations take most of it: try " + strings.Join(cures, ", ") + ", or search = true."
	}
	offer(layout.EP < a.Scenario.Model.Experts.Count, "a higher ep")
	offer(layout.ZeRO < 3 && a.DP*layout.CP > 1, "a higher zero")
	return "Weights and their state take most of it: try " + strings.Join(cures, ", ") + ", or search = true."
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
func (a *analysis) hint(r *report.Report, hold []string) {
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
	hide(a.Scenario.Model.Experts.Count == 0, "ep", "experts_per_token", "expert_ffn", "shared_expert_ffn", "dense_layers")
}

// derived makes a topology or a schedule that uses this plan show the layout described here,
// which under a search is not the one in the parameters.
func (a *analysis) derived() map[string]param.Table {
	const millisecond = 1e-3
	ms := func(seconds float64) float64 {
		return min(max(seconds/millisecond, schedule.ShortestTime), schedule.LongestTime)
	}
	layout, times := a.Scenario.Layout, a.StageTimes
	return map[string]param.Table{
		"topology": {{Key: "tp", Value: layout.TP}, {Key: "pp", Value: layout.PP}, {Key: "cp", Value: layout.CP}, {Key: "ep", Value: layout.EP}},
		"schedule": {
			{Key: "strategies", Value: []any{string(a.Scenario.Strategy)}},
			{Key: "devices", Value: layout.PP}, {Key: "stages", Value: layout.PP * layout.VirtualStages}, {Key: "microbatches", Value: a.Microbatches},
			{Key: "forward", Value: ms(times.Forward)}, {Key: "backward", Value: ms(times.Backward)},
			{Key: "backward_d", Value: ms(times.InputGradient)}, {Key: "backward_w", Value: ms(times.WeightGradient)},
			{Key: "last_stage_extra", Value: min(times.LastExtra/millisecond, schedule.LongestTime)},
		},
	}
}
