package training

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

func (a *analysis) lead(r *report.Report) {
	o := a.runs[0]
	add := func(figure report.Figure) {
		if report.Finite(figure.Value) != nil {
			if len(a.runs) > 1 && figure.Detail == "" {
				figure.Detail = prose.Shorten(o.Name, longestName)
			}
			r.Lead(figure)
		}
	}
	stepTime := report.Figure{Label: "Step time", Value: o.medians[logs.StepTime], Unit: "s"}
	if finite.Is(a.planned) {
		stepTime.Detail = "planned " + units.Format(a.planned, "s")
		if ends := a.p.Floats("planned_range_s"); ends != nil {
			stepTime.Alert = o.medians[logs.StepTime] > slices.Max(ends)
		}
	}
	add(stepTime)
	if rate := o.medians[logs.TokenRate]; finite.Is(rate) {
		add(report.Figure{Label: "Tokens per second", Value: rate, Unit: units.Compact})
	} else {
		add(report.Figure{Label: "Tokens per second per GPU", Value: o.medians[logs.GPUTokenRate], Unit: units.Compact})
	}
	add(report.Figure{Label: "MFU", Value: toTenthPercent(o.medians[logs.MFU]), Unit: units.Fraction})
	if math.IsInf(o.finalLoss, 0) {
		add(report.Figure{Label: "Final loss", Value: "NaN", Alert: true})
	}
	finalLoss := report.Figure{Label: "Final loss", Value: o.finalLoss}
	if o.finalLoss == 0 && o.hiddenNaNs > 0 {
		finalLoss.Detail, finalLoss.Alert = "stands for NaN", true
	}
	add(finalLoss)
	if goodput := o.goodput(); finite.Is(goodput) {
		const poor = 0.9
		add(report.Figure{Label: "Goodput", Value: toTenthPercent(goodput), Unit: units.Fraction, Detail: "of " + inWords(o.wallTime()), Alert: goodput < poor})
	}
	if len(r.Figures) < 3 {
		add(report.Figure{Label: "Lowest loss", Value: o.minLoss})
		add(report.Figure{Label: "Steps logged", Value: o.steps})
	}

	sentence := strings.Join(a.verdict(o), "; ")
	if len(a.runs) > 1 {
		sentence = a.comparison() + prose.Shorten(o.Name, longestName) + ": " + sentence
	}
	if assumed := a.assumptions(); assumed != nil {
		sentence += ", assuming " + prose.List(assumed, "and")
	}
	r.Summary = sentence + "." + a.otherEvents()
}

func toTenthPercent(share float64) float64 { return math.Round(share*1000) / 1000 }

// otherEvents mentions the events of the other runs, so that a first run without events does not hide them.
func (a *analysis) otherEvents() string {
	var found []string
	for _, each := range [][2]string{{restart, "restart"}, {stall, "stall"}, {spike, "loss spike"}, {nonfinite, "NaN event"}} {
		total := 0
		for _, o := range a.runs[1:] {
			count, _ := o.cost(each[0])
			total += count
		}
		if total > 0 {
			found = append(found, units.Count(total, each[1]))
		}
	}
	switch {
	case found == nil:
		return ""
	case len(a.runs) == 2:
		return " " + prose.Shorten(a.runs[1].Name, longestName) + " has " + prose.List(found, "and") + "."
	}
	return " The other runs have " + prose.List(found, "and") + "."
}

const longestName = 48

// verdict gives the parts of "2.17 s a step, 6% slower than planned; 3 restarts cost 41 minutes".
func (a *analysis) verdict(o *outcome) []string {
	parts := []string{units.Count(o.steps, "step") + " logged, without times"}
	if seconds := o.medians[logs.StepTime]; finite.Is(seconds) {
		parts[0] = units.Format(seconds, "s") + " a step" + a.againstPlan(o, seconds)
	}
	var absent []string
	for _, each := range []struct {
		count      float64
		kind, noun string
	}{{o.restarts, restart, "restart"}, {o.stalls, stall, "stall"}, {o.spikes, spike, "loss spike"}, {o.nonfinite, nonfinite, "NaN"}} {
		_, seconds := o.cost(each.kind)
		counted := units.Count(int(each.count), each.noun)
		switch {
		case each.count == 0:
			absent = append(absent, each.noun+"s")
		case !(each.count > 0):
		case each.kind == nonfinite:
			parts = append(parts, units.Count(int(each.count), "logged step")+" with a NaN or an infinity")
		case each.kind == spike || !finite.Is(seconds):
			parts = append(parts, counted)
		case each.kind == restart && math.IsNaN(o.start):
			parts = append(parts, counted+" cost at least "+inWords(seconds))
		default:
			parts = append(parts, counted+" cost "+inWords(seconds))
		}
	}
	if pauses, seconds := o.cost(pause); pauses > 0 {
		parts = append(parts, units.Count(pauses, "pause")+" took "+inWords(seconds))
	}
	if absent != nil {
		parts = append(parts, "no "+prose.List(absent, "or"))
	}
	return parts
}

func (a *analysis) againstPlan(o *outcome, seconds float64) string {
	var text string
	switch ratio := seconds / a.planned; {
	case !finite.Is(ratio):
		return ""
	case math.Abs(ratio-1) < 0.005:
		text = ", as planned"
	case ratio >= 2:
		text = ", " + units.Fixed(ratio, "", 1) + " times as long as planned"
	case ratio > 1:
		text = ", " + units.Fixed(ratio-1, units.Fraction, 0) + " slower than planned"
	default:
		text = ", " + units.Fixed(1-ratio, units.Fraction, 0) + " less than planned"
	}
	if o.differsFromPlan(a.p, settingOrder...) != nil {
		text += " for a job with other settings"
	}
	return text
}

// comparison names the run with the lowest loss and the fastest one. The two are chosen independently.
func (a *analysis) comparison() (text string) {
	name := func(o *outcome) string { return prose.Shorten(o.Name, longestName) }
	if step := a.commonStep(); finite.Is(step) {
		losses := map[*outcome]float64{}
		for _, o := range a.runs {
			if losses[o] = o.lossAt(step); losses[o] == 0 && o.hiddenNaNs > 0 {
				losses[o] = math.Inf(1)
			}
		}
		ranked := slices.SortedStableFunc(slices.Values(a.runs), func(x, y *outcome) int { return cmp.Compare(losses[x], losses[y]) })
		if best, next := losses[ranked[0]], losses[ranked[1]]; finite.Is(best) && best < next {
			text = fmt.Sprintf("At step %s, the last that all runs reached, %s has the lowest loss, %s. ", whole(step), name(ranked[0]), units.Format(best, ""))
		}
	}
	speed, measure := func(o *outcome) float64 { return o.medians[logs.TokenRate] }, "tokens"
	if a.any(func(o *outcome) bool { return !(speed(o) > 0) }) {
		speed, measure = func(o *outcome) float64 { return 1 / o.medians[logs.StepTime] }, "steps"
	}
	if a.any(func(o *outcome) bool { return !(speed(o) > 0 && finite.Is(speed(o))) }) {
		return text
	}
	ranked := slices.SortedStableFunc(slices.Values(a.runs), func(x, y *outcome) int { return cmp.Compare(speed(y), speed(x)) })
	against := a.runs[0]
	if against == ranked[0] {
		against = ranked[1]
	}
	if ratio := speed(ranked[0]) / speed(against); ratio >= 1.005 {
		text += fmt.Sprintf("%s is fastest, with %s the %s a second of %s. ", name(ranked[0]), units.Fixed(ratio, units.Ratio, 2), measure, name(against))
	}
	return text
}

// commonStep is the last step that every run reached, or NaN.
func (a *analysis) commonStep() float64 {
	first, last := 0.0, math.Inf(1)
	for _, o := range a.runs {
		first, last = max(first, o.firstStep), min(last, o.lastStep)
	}
	if !(first <= last) || a.any(func(o *outcome) bool { return o.Unnumbered }) {
		return math.NaN()
	}
	return last
}

// lossAt gives the loss of the last logged step up to one.
func (o *outcome) lossAt(step float64) float64 {
	steps, found, best := o.Steps.Reader(), -1, -1.0
	for row := range o.flags {
		if here := steps.At(row); o.is(row, counts) && here <= step && here > best {
			found, best = row, here
		}
	}
	return o.loss.Reader().At(found)
}
