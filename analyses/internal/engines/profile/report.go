package profile

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// workPerEvent is about the microseconds that it takes to measure a GPU event.
const workPerEvent = 0.1

func run(p param.Set, data engine.Dataset) (*report.Report, error) {
	steps, err := parseChoice(p, "steps")
	if err != nil {
		return nil, err
	}
	ranks, err := parseChoice(p, "ranks")
	if err != nil {
		return nil, err
	}
	kinds, err := newKindList(p.Map("kinds"))
	if err != nil {
		return nil, err
	}
	planned, err := parsePlan(p.Map("planned_ms"))
	if err != nil {
		return nil, err
	}
	var all []*analysis
	for _, each := range data.(profiles) {
		a, err := analyse(each, steps, ranks, kinds, p.Int("top"))
		if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	r := &report.Report{}
	comparisons, err := compare(r, p, all)
	if err != nil {
		return nil, err
	}
	for _, name := range p.Map("kinds").Keys() {
		if !kinds.hasMatch[name] {
			r.Warn("No kernel is of the kind %q. Its patterns match no name, or an earlier kind takes those kernels.", name)
		}
	}
	fill(r, all, comparisons, planned)
	return r, nil
}

func fill(r *report.Report, all []*analysis, comparisons []*comparison, planned plan) {
	several := len(all) > 1
	lead(r, all, comparisons, planned)
	all[0].setValues(r, "", planned)
	for _, a := range all {
		if a.Label != "" {
			a.setValues(r, a.Label+".", planned)
		}
		a.explain(r, prose.When(several, "%s: ", a.label()), planned)
		for _, each := range a.Ranks {
			r.Work += workPerEvent * float64(each.Events)
		}
	}
	addTables(r, all, planned)
	addComparisons(r, comparisons)
	for _, a := range all {
		a.show(r, len(all), planned)
	}
	reading(all).AddTo(r)
}

func (a *analysis) setValues(r *report.Report, prefix string, planned plan) {
	r.Set(prefix+"label", a.label(), "")
	for i, value := range a.figuresOf(&a.summary) {
		if len(a.measured) == 0 {
			value = nil
		}
		r.Set(prefix+figureColumns[i].Name, report.Plain(value), figureColumns[i].Unit)
	}
	r.Set(prefix+"ranks", a.files, "")
	a.verdict.SetValues(&r.Answer, prefix, len(a.Ranks))
	var wait, cost, ratio any
	if len(a.verdict.Late) > 0 && a.workedSteps > 0 {
		wait, cost = a.wait/float64(a.workedSteps), a.cost/float64(a.workedSteps)
	}
	r.Set(prefix+"straggler_wait_ms", wait, ms)
	r.Set(prefix+"straggler_cost_ms", cost, ms)
	if planned != nil {
		if a.workedSteps > 0 {
			ratio = a.perStep.span / planned.total()
		}
		r.Set(prefix+"plan_ratio", ratio, units.Ratio)
	}
}

// explain adds the notices of one profile, each after a prefix that names it.
func (a *analysis) explain(r *report.Report, prefix string, planned plan) {
	var empty []int
	var categories []string
	var skipped, unlisted, devices, world int
	for _, each := range a.Ranks {
		if each.Events == 0 {
			empty, categories = append(empty, each.Number), append(categories, each.Categories...)
		}
		skipped, unlisted, devices, world = skipped+each.Skipped, unlisted+each.Unlisted, max(devices, each.Devices), max(world, each.WorldSize)
	}
	const cure = "Record with ProfilerActivity.CUDA among the activities."
	if len(empty) == len(a.Ranks) {
		r.Dropped("%sThe trace has no GPU events, so there is nothing to measure. %s%s", prefix, cure,
			prose.When(categories != nil, " Its events are of the categories %s.", prose.List(slices.Compact(slices.Sorted(slices.Values(categories))), "and")))
	} else if empty != nil {
		r.Dropped("%sThe trace of rank %s has no GPU events, and is left out of the means. %s", prefix, numberList(empty), cure)
	}
	if skipped > 0 {
		r.Dropped("%sLeft out %s with a time or a duration that is missing or negative.", prefix, units.Count(skipped, "GPU event"))
	}
	if a.Repeated {
		r.Warn("%sSeveral files have the same rank. Each counts as a rank, and the straggler test was skipped. To compare runs, give each its own label in data.", prefix)
	}
	if devices > 1 {
		r.Warn("%sOne trace has the events of %d GPUs. They are measured as one GPU, which is idle only when all of them are.", prefix, devices)
	}
	if planned != nil && a.workedSteps == 0 && len(a.measured) > 0 {
		r.Warn("%sThe trace marks no steps, so it cannot be compared with the plan. Record with a schedule, and call prof.step().", prefix)
	}
	if a.Unranked > 0 && len(a.Ranks) > 1 {
		r.Info("%sNo rank is given in %s or in their names, so they are numbered in the order of their names.", prefix, units.Count(a.Unranked, "trace"))
	}
	if world > len(a.Ranks) && len(a.measured) > 0 {
		r.Info("%sThe job has %s, and this profile has %d of them. %s", prefix, units.Count(world, "rank"), len(a.Ranks),
			map[bool]string{true: "Add the others to look for a straggler.", false: "A straggler can be found only among those."}[len(a.Ranks) == 1])
	}
	if unlisted > 0 {
		r.Info("%sCounted as computation, since only known communication kernels count as communication: %s that a collective launched.", prefix, units.Count(unlisted, "kernel"))
	}
	if a.OtherFiles > 0 {
		r.Info("%sSkipped %s that held no trace.", prefix, units.Count(a.OtherFiles, "file"))
	}
	if a.workedSteps > 0 && a.perStep.span > 1.2*a.stepMS {
		r.Info("%sThe GPU takes %s for a step, and the CPU only %s to launch it. So the GPU falls behind, and step_ms, which is the CPU's time, is too short.",
			prefix, formatMS(a.perStep.span), formatMS(a.stepMS))
	}
}

// show registers the profile's blocks, under a tab of its own if there are other profiles.
func (a *analysis) show(r *report.Report, profiles int, planned plan) {
	add := func(name string, builders ...func() report.Block) {
		r.Show(name, func() []report.Block {
			return column(builders, func(build func() report.Block) report.Block {
				block := build()
				if profiles > 1 {
					block.Tabs = []string{a.label()}
				}
				return block
			})
		})
	}
	table := func(s sheet) func() report.Block { return func() report.Block { return a.tableBlock(s, profiles) } }
	if len(a.measured) == 0 {
		if profiles > 1 {
			add("breakdown", func() report.Block { return report.Block{Text: "This profile has no GPU events."} })
		}
		return
	}
	if planned != nil && a.workedSteps > 0 {
		add("plan", func() report.Block { return a.planBlock(planned) })
	}
	add("breakdown", a.breakdownBlock)
	add("timeline", func() report.Block { return a.timelineBlock(profiles) })
	add("kinds", a.kindsBlock)
	add("kernels", table(kernelsSheet))
	add("gaps", table(gapsSheet))
	add("ranks", table(ranksSheet))
	if a.workedSteps > 0 {
		add("steps", table(stepsSheet))
	}
}

func reading(all []*analysis) dataset.Reading {
	r := dataset.Reading{Format: "PyTorch trace", Noun: "GPU event"}
	var devices []string
	events, skipped := 0, 0
	for _, a := range all {
		for _, each := range a.Ranks {
			r.Files, events, skipped = r.Files+1, events+each.Events, skipped+each.Skipped
			if each.Device != "" && !slices.Contains(devices, each.Device) {
				devices = append(devices, each.Device)
			}
		}
		for _, t := range a.tallies {
			r.Kept += t.count
		}
	}
	r.Format += prose.When(devices != nil, " (%s)", prose.Some(devices))
	r.LeftOut = []dataset.LeftOut{{Count: events - r.Kept, Why: "by steps or ranks"}, {Count: skipped, Why: "as incomplete"}}
	return r
}
