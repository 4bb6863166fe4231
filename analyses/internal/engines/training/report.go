package training

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// An analysis is the runs of a directive, and the choices of what to show.
type analysis struct {
	p       param.Set
	set     *runSet
	runs    []*outcome
	offered []metric // all that may be drawn
	drawn   []metric // beside the loss and the step time
	planned float64
}

func run(p param.Set, data engine.Dataset) (*report.Report, error) {
	a := &analysis{p: p, set: data.(*runSet), planned: optional(p, "planned_step_time_s")}
	if p.Has("planned_range_s") && len(p.Floats("planned_range_s")) != 2 {
		return nil, diag.Key("planned_range_s", "planned_range_s takes two numbers, as in [2.0, 2.6]")
	}
	var scratch []float64
	for _, each := range a.set.Runs {
		loss, err := a.lossOf(each)
		if err != nil {
			return nil, err
		}
		a.runs = append(a.runs, conclude(p, each, loss, &scratch))
	}
	r := &report.Report{}
	r.Notices = slices.Clone(a.set.Notices)
	if err := cmp.Or(a.chooseMetrics(r), a.checkAxis(r)); err != nil {
		return nil, err
	}
	a.setValues(r)
	a.lead(r)
	a.notice(r)
	r.Derived = map[string]param.Table{"plan": a.forPlan()}

	show := r.Offer
	if len(a.runs) > 1 {
		show = r.Show
	}
	r.AddTable("runs", a.runsTable)
	show("runs", func() []report.Block { return []report.Block{{Title: "Runs", Table: a.runsTable()}} })
	r.Show("loss", a.lossBlocks)
	r.Show("step_time", a.stepTimeBlocks)
	r.AddTable("events", func() *report.Table { return a.eventsTable(math.MaxInt) })
	r.Show("events", a.eventBlocks)
	r.Show("metrics", a.metricBlocks)
	r.AddTable("steps", a.stepsTable)
	a.reading().AddTo(r)
	return r, nil
}

// lossOf gives a run's training loss. A framework's own log may have none, and still tell its speed.
func (a *analysis) lossOf(run *logs.Run) (*logs.Column, error) {
	var names []string
	for _, c := range run.Columns {
		if c.Values.Held() > 0 {
			names = append(names, c.Name)
		}
	}
	if name := a.p.Text("loss"); name != "" {
		if c := cmp.Or(columnNamed(run, name), run.Find(logs.Metric(name))); c != nil {
			return c, nil
		}
		return nil, diag.Key("loss", "%s has no %q%s", cmp.Or(run.Name, "the log"), name, diag.SuggestOrList(name, names))
	}
	loss := run.Find(logs.Loss)
	if loss != nil || run.Placeholders > 0 || run.Find(logs.NaNSteps) != nil || run.Find(logs.Skipped) != nil {
		return loss, nil
	}
	if loss = run.Find(logs.EvalLoss); loss != nil {
		return loss, nil
	}
	return nil, diag.Key("loss", "%s has steps, but nothing that is named like a loss; set loss to the column that holds it%s. training reads %s",
		cmp.Or(run.Name, "the data"), diag.SuggestOrList("", names), logs.Formats)
}

func columnNamed(run *logs.Run, name string) *logs.Column {
	if c := run.Named(name); c != nil && c.Values.Held() > 0 {
		return c
	}
	for _, c := range run.Columns {
		if c.Values.Held() > 0 && tabular.Fold(c.Name) == tabular.Fold(name) {
			return c
		}
	}
	return nil
}

// A value is one conclusion about a run.
type value struct {
	name, label, unit string
	of                func(o *outcome) any
}

func counted(number float64) any {
	if !finite.Is(number) {
		return nil
	}
	return int64(number)
}

func steadyOf(metric logs.Metric) func(*outcome) any {
	return func(o *outcome) any { return o.medians[metric] }
}

func (o *outcome) numbered(step float64) any {
	if o.Unnumbered {
		return nil
	}
	return counted(step)
}

func (a *analysis) values() []value {
	values := []value{
		{"steps", "Steps logged", "", func(o *outcome) any { return o.steps }},
		{"first_step", "First step", "", func(o *outcome) any { return o.numbered(o.firstStep) }},
		{"last_step", "Last step", "", func(o *outcome) any { return o.numbered(o.lastStep) }},
		{"final_loss", "Final loss", "", func(o *outcome) any { return o.finalLoss }},
		{"min_loss", "Lowest loss", "", func(o *outcome) any { return o.minLoss }},
		{"eval_loss", "Evaluation loss", "", func(o *outcome) any { return o.evalLoss }},
		{"median_step_time_s", "Step time", "s", steadyOf(logs.StepTime)},
		{"tokens_per_s", "Throughput", "tokens/s", steadyOf(logs.TokenRate)},
		{"tokens_per_s_per_gpu", "For each GPU", "tokens/s", steadyOf(logs.GPUTokenRate)},
		{"tflops_per_gpu", "Arithmetic for each GPU", "TFLOP/s", steadyOf(logs.TFLOPS)},
		{"mfu", "MFU", units.Fraction, steadyOf(logs.MFU)},
		{"peak_memory_gib", "Peak memory", "GiB", func(o *outcome) any { return o.peakMemory() }},
		{"reserved_memory_gib", "Reserved memory", "GiB", func(o *outcome) any { return o.reserved }},
		{"restarts", "Restarts", "", func(o *outcome) any { return counted(o.restarts) }},
		{"spikes", "Spikes", "", func(o *outcome) any { return counted(o.spikes) }},
		{"nonfinite", "Not finite", "", func(o *outcome) any { return counted(o.nonfinite) }},
		{"stalls", "Stalls", "", func(o *outcome) any { return counted(o.stalls) }},
		{"skipped_steps", "Skipped steps", "", func(o *outcome) any { return counted(o.skipped) }},
		{"restart_cost_s", "Cost of restarts", "s", func(o *outcome) any { return o.costOf(restart, o.restarts) }},
		{"stall_cost_s", "Cost of stalls", "s", func(o *outcome) any { return o.costOf(stall, o.stalls) }},
		{"wall_time_s", "Wall time", "s", func(o *outcome) any { return o.wallTime() }},
		{"goodput", "Goodput", units.Fraction, func(o *outcome) any { return o.goodput() }},
	}
	return append(values,
		value{"planned_step_time_s", "Planned", "s", func(*outcome) any { return a.planned }},
		value{"plan_error", "Error of the plan", units.Fraction, func(o *outcome) any { return a.planned/o.medians[logs.StepTime] - 1 }})
}

func (o *outcome) costOf(kind string, count float64) float64 {
	if math.IsNaN(count) {
		return count
	}
	_, seconds := o.cost(kind)
	return seconds
}

func (a *analysis) setValues(r *report.Report) {
	values := a.values()
	for _, v := range values {
		r.Set(v.name, v.of(a.runs[0]), v.unit)
	}
	r.Set("runs", len(a.runs), "")
	for _, o := range a.runs {
		for i := 0; i < len(values) && o.Name != ""; i++ {
			r.Set(o.Name+"."+values[i].name, values[i].of(o), values[i].unit)
		}
	}
}
