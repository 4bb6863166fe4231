package plan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/schedule"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

const gib = 1 << 30

// An analysis is the layout that the report describes: the one asked for, or the search's choice.
type analysis struct {
	*model.Estimate
	asked     *subject
	ranks     *topology.Layout
	ranking   *model.Ranking // nil without a search
	tokens    float64
	measured  []measurement
	failures  *failures // nil if none are counted
	framework string    // of the job, if there is one
}

// run takes the parameters with any job filled in, and all that was loaded, which measured runs start from.
func run(p param.Set, file *config, data engine.Dataset) (*report.Report, error) {
	a, err := analyse(p, file, data)
	if refusal, ok := errors.AsType[*model.RuleError](err); ok {
		return nil, diag.Key(refusal.Field, "%s", refusal.Reason)
	} else if err != nil {
		return nil, err
	}
	r := &report.Report{}
	a.setValues(r)
	a.lead(r)
	a.addCost(r, p)
	a.warn(r)
	a.explain(r, p)
	a.hint(r, p)
	r.Settled = a.workedOut(p)
	r.Derived = a.derived()
	r.Derived["training"] = a.forTraining(p, file)
	r.Derived["profile"] = a.forProfile()
	if a.ranking != nil {
		a.addSearch(r)
	}
	if a.measured != nil {
		a.addMeasured(r)
	}
	a.addBreakdowns(r)
	r.AddTable("assumptions", a.assumptionsTable)
	r.Show("assumptions", a.assumptionsBlocks)
	r.Show("megatron", a.megatronBlocks)
	a.addTorchtitan(r)
	return r, nil
}

func analyse(p param.Set, file *config, data engine.Dataset) (*analysis, error) {
	asked, err := describe(p, file)
	if err != nil {
		return nil, err
	}
	a := &analysis{asked: asked, tokens: p.Float("tokens")}
	if loaded, ok := data.(*withJob); ok {
		a.framework = loaded.job.Framework
	}
	if err := a.calibrate(p, data); err != nil {
		return nil, err
	}
	if p.Bool("search") {
		progress := func(done, total int) { p.Progress("Searching layouts", done, total) }
		if a.ranking, err = asked.SearchWithProgress(progress, held(p)...); err != nil {
			return nil, err
		}
		if a.Estimate = a.ranking.NearestMiss; len(a.ranking.Fitting) > 0 {
			a.Estimate = a.ranking.Fitting[0]
		}
	} else if a.Estimate, err = asked.Estimate(); err != nil {
		return nil, err
	}
	if a.ranks, err = a.Scenario.Ranks(); err != nil {
		return nil, err
	}
	return a, a.readFailures(p)
}

func (a *analysis) setValues(r *report.Report) {
	low, high := a.StepRange()
	r.Set("parameters", a.Scenario.Model.Parameters(), units.Compact)
	r.Set("active_parameters", a.Scenario.Model.ActiveParameters(), units.Compact)
	r.Set("step_time_s", a.Time.Total(), "s")
	r.Set("step_time_low_s", low, "s")
	r.Set("step_time_high_s", high, "s")
	r.Set("tokens_per_s", a.TokensPerSecond(), "tokens/s")
	r.Set("tokens_per_s_per_gpu", a.TokensPerSecond()/float64(a.Scenario.Cluster.GPUs()), "tokens/s")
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

// rough writes an estimate with only as many digits as its accuracy justifies.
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
	r.Lead(report.Figure{Label: "MFU", Value: significant(a.MFU()), Unit: units.Fraction, Detail: "of the " + string(a.Scenario.Precision) + " peak"})
	r.Lead(report.Figure{
		Label: "Days for " + units.Format(a.tokens, units.Compact) + " tokens", Value: significant(a.days()),
		Detail: a.likely(a.days(), func(days float64) string { return rough(days, "") }),
	})
	r.Summary = a.summary()
}

// likely gives the range of a quantity that grows with the step time.
func (a *analysis) likely(quantity float64, write func(float64) string) string {
	low, high := a.StepRange()
	return fmt.Sprintf("likely %s to %s", write(quantity*low/a.Time.Total()), write(quantity*high/a.Time.Total()))
}

// significant rounds an estimate to three significant digits.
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

// derived makes a topology or a schedule that uses this plan show the layout described here,
// which under a search is not the one in the parameters.
func (a *analysis) derived() map[string]param.Table {
	const millisecond = 1e-3
	ms := func(seconds float64) float64 {
		return min(max(seconds/millisecond, schedule.ShortestTime), schedule.LongestTime)
	}
	layout, times := a.Scenario.Layout, a.StageTimes
	return map[string]param.Table{
		"topology": {
			{Key: "tp", Value: layout.TP}, {Key: "pp", Value: layout.PP}, {Key: "cp", Value: layout.CP}, {Key: "ep", Value: layout.EP},
			{Key: "etp", Value: unless(layout.ETP, 0)}, {Key: "link_domain", Value: unless(a.LinkDomain, a.Scenario.Cluster.GPUsPerNode)},
		},
		"schedule": {
			{Key: "strategies", Value: []any{string(a.Scenario.Strategy)}},
			{Key: "devices", Value: layout.PP}, {Key: "stages", Value: layout.PP * layout.VirtualStages}, {Key: "microbatches", Value: a.Microbatches},
			{Key: "forward", Value: ms(times.Forward)}, {Key: "backward", Value: ms(times.Backward)},
			{Key: "backward_d", Value: ms(times.InputGradient)}, {Key: "backward_w", Value: ms(times.WeightGradient)},
			{Key: "last_stage_extra", Value: min(times.LastExtra/millisecond, schedule.LongestTime)},
		},
	}
}

// unless leaves a key unset where it has its usual value, so that its default still depends on other keys.
func unless(value, usual int) any {
	if value == usual {
		return nil
	}
	return value
}
