package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A comparison compares one profile with the baseline: per step if both have steps, and otherwise as whole traces.
type comparison struct {
	before, after  *analysis
	perStep        bool
	kinds, kernels []change // the largest first
}

type change struct {
	name, short   string
	before, after float64
}

func (c change) by() float64 { return c.after - c.before }

// compare settles `baseline`. It leaves out profiles that have nothing to measure.
func compare(r *report.Report, p param.Set, all []*analysis) (comparisons []*comparison, err error) {
	labels, at := column(all, (*analysis).label), 0
	r.Hint("baseline", report.Hint{Choices: labels, Hidden: len(all) == 1})
	if p.Has("baseline") {
		if at = slices.Index(labels, p.Text("baseline")); at < 0 {
			return nil, diag.Key("baseline", "data has no label %q%s", p.Text("baseline"), diag.SuggestOrList(p.Text("baseline"), labels))
		}
	} else if len(all) > 1 {
		r.Settle("baseline", labels[0])
	}
	for i, a := range all {
		if i == at || len(a.measured) == 0 || len(all[at].measured) == 0 {
			continue
		}
		c := &comparison{before: all[at], after: a, perStep: a.workedSteps > 0 && all[at].workedSteps > 0}
		c.kinds = c.changes((*analysis).kindName, (*analysis).kindName)
		c.kernels = c.changes((*analysis).kernelName, func(a *analysis, kernel int) string { return a.shortNames[kernel] })
		comparisons = append(comparisons, c)
	}
	return comparisons, nil
}

func (c *comparison) changes(key, short func(*analysis, int) string) (changes []change) {
	places := map[string]int{}
	for _, a := range []*analysis{c.before, c.after} {
		for _, g := range a.groupBy(func(kernel int) string { return key(a, kernel) }) {
			name, time := key(a, g.kernel), g.ms
			if _, seen := places[name]; !seen {
				places[name], changes = len(changes), append(changes, change{name: name, short: short(a, g.kernel)})
			}
			if c.perStep {
				time = g.perStepMS
			}
			if a == c.before {
				changes[places[name]].before = time
			} else {
				changes[places[name]].after = time
			}
		}
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.before == 0 && c.after == 0 })
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(math.Abs(b.by()), math.Abs(a.by())) })
	return changes
}

func (a *analysis) times(perStep bool) breakdown {
	if perStep {
		return a.perStep
	}
	return a.whole
}

func (a *analysis) length(perStep bool) float64 { return a.times(perStep).span }

func (c *comparison) total() change {
	return change{before: c.before.length(c.perStep), after: c.after.length(c.perStep)}
}

// causes add up to the total, unlike kinds, which overlap.
func (c *comparison) causes() []change {
	before, after := c.before.times(c.perStep), c.after.times(c.perStep)
	return []change{
		{short: "computation", before: before.compute, after: after.compute}, {short: "exposed communication", before: before.exposedComm, after: after.exposedComm},
		{short: "copies", before: before.exposedCopy, after: after.exposedCopy}, {short: "idle time", before: before.idle, after: after.idle},
	}
}

func signedMS(time float64) string { return prose.When(time > 0, "+") + formatMS(time) }

func (c *comparison) sentence() string {
	const tooSmall = 0.005
	total, subject, caveat := c.total(), "A step", ""
	if !c.perStep {
		subject, caveat = "The trace", ", assuming that both traces cover the same work"
	}
	if !(math.Abs(total.by()) > tooSmall*total.before) {
		return fmt.Sprintf("%s takes about as long on the GPU in %s as in %s%s.", subject, c.after.label(), c.before.label(), caveat)
	}
	sameWay := func(a, b change) int { return cmp.Compare(a.by()*total.by(), b.by()*total.by()) }
	cause, kind := slices.MaxFunc(c.causes(), sameWay), change{}
	if len(c.kinds) > 0 {
		kind = c.kinds[0]
	}
	return prose.Sentences(
		fmt.Sprintf("%s takes %s (%s) %s on the GPU in %s than in %s%s.", subject, formatMS(math.Abs(total.by())), percent(math.Abs(total.by())/total.before),
			map[bool]string{true: "more", false: "less"}[total.by() > 0], c.after.label(), c.before.label(), caveat),
		fmt.Sprintf("The main cause is %s (%s).", cause.short, signedMS(cause.by())),
		prose.When(math.Abs(kind.by()) > tooSmall*total.before, "The kind of kernel that changed most is %s (%s).", kind.short, signedMS(kind.by())))
}

var changeColumns = []report.Column{
	{Name: "before_ms", Label: "Before", Unit: ms}, {Name: "after_ms", Label: "After", Unit: ms}, {Name: "change_ms", Label: "Change", Unit: ms},
	{Name: "change", Label: "Change", Unit: units.Fraction},
}

func (c change) cells() []any {
	return []any{c.before, c.after, c.by(), report.Finite(c.by() / c.before)}
}

func (c *comparison) topKernels() []change {
	distinct := variants{}
	return column(c.kernels[:min(len(c.kernels), c.after.top)], func(each change) change {
		each.short = distinct.name(each.short)
		return each
	})
}

func addComparisons(r *report.Report, comparisons []*comparison) {
	for i, c := range comparisons {
		for _, prefix := range []string{c.after.label() + ".", ""}[:2-min(i, 1)] {
			r.Set(prefix+"change_ms", c.total().by(), ms)
			r.Set(prefix+"change", c.total().by()/c.total().before, units.Fraction)
		}
		if !c.perStep {
			r.Info("%s and %s are compared as whole traces, since they do not both mark steps.", c.after.label(), c.before.label())
		}
		r.Show("changes", func() []report.Block { return c.blocks(len(comparisons) > 1) })
	}
	if comparisons == nil {
		return
	}
	r.AddTable("changes", func() *report.Table {
		table := &report.Table{Columns: slices.Concat([]report.Column{labelColumn, {Name: "by", Label: "By"}, {Name: "name", Label: "Name"}}, changeColumns)}
		for _, c := range comparisons {
			for _, each := range c.kinds {
				table.Add(append([]any{c.after.label(), "kind", each.name}, each.cells()...)...)
			}
			for _, each := range c.topKernels() {
				table.Add(append([]any{c.after.label(), "kernel", report.Cell{Value: each.name, Text: each.short}}, each.cells()...)...)
			}
		}
		return table
	})
}

// pairedBars draws two times side by side for each item.
func pairedBars(alt, axis, before, after string, changes []change) *report.Chart {
	series := []chart.Series{
		bars(before, 0, column(changes, func(c change) float64 { return c.before })), bars(after, 1, column(changes, func(c change) float64 { return c.after })),
	}
	return chart.XY{
		Alt: alt, Series: series, X: chart.Axis{Name: axis, Unit: ms}, Y: chart.Axis{Categories: column(changes, func(c change) string { return capital(c.short) })},
	}.Build()
}

func (c *comparison) blocks(tabbed bool) []report.Block {
	axis, title := "Time"+prose.When(c.perStep, " in a step"), fmt.Sprintf("From %s to %s, by ", c.before.label(), c.after.label())
	kernels := &report.Table{Columns: append([]report.Column{{Name: "name", Label: "Kernel"}}, changeColumns...)}
	for _, each := range c.topKernels() {
		kernels.Add(append([]any{report.Cell{Value: each.name, Text: each.short}}, each.cells()...)...)
	}
	caption := axis + ", as a mean over the ranks. The largest change is first."
	blocks := []report.Block{
		{Title: title + "kind", Caption: caption, Chart: pairedBars(c.sentence(), axis, c.before.label(), c.after.label(), c.kinds)},
		{Title: title + "kernel", Caption: caption, Table: kernels},
	}
	for i := range blocks {
		if tabbed {
			blocks[i].Tabs = []string{c.after.label()}
		}
	}
	return blocks
}
