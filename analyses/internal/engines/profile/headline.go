package profile

import (
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const ms = "ms"

// scaleMS gives milliseconds in the unit that suits them.
func scaleMS(time float64) (value float64, unit string) {
	switch size := math.Abs(time); {
	case size >= 1000:
		return time / 1000, "s"
	case size < 0.1 && size > 0:
		return time * 1000, "µs"
	}
	return time, ms
}

func formatMS(time float64) string { return units.Format(scaleMS(time)) }

func percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "under 1%"
	}
	return units.Fixed(share, units.Fraction, 0)
}

// lead gives the figures of the first profile, or of the first that is compared with a baseline.
func lead(r *report.Report, all []*analysis, comparisons []*comparison, planned plan) {
	at := slices.IndexFunc(all, func(a *analysis) bool { return len(a.measured) > 0 })
	if at < 0 {
		r.Summary = "There are no GPU events to measure."
		return
	}
	a := all[at]
	if len(comparisons) == 0 {
		a.leadFigures(r, "")
		r.Summary = prose.Sentences(a.stragglerSentence(), a.timeSentence(), a.planSentence(planned), a.noStragglerSentence())
		return
	}
	c := comparisons[0]
	c.after.leadFigures(r, " in "+prose.Shorten(c.after.label(), 24))
	r.Figures[0].Detail = formatMS(c.before.length(c.perStep)) + " in " + prose.Shorten(c.before.label(), 24)
	r.Figures[0].Value, r.Figures[0].Unit = scaleMS(c.after.length(c.perStep))
	r.Figures[0].Label = map[bool]string{true: "GPU time of a step", false: "Span"}[c.perStep] + " in " + prose.Shorten(c.after.label(), 24)
	r.Summary = c.sentence()
	for _, each := range all {
		if len(each.verdict.Late) > 0 {
			r.Summary += fmt.Sprintf(" In %s: %s", each.label(), each.stragglerSentence())
		}
	}
}

func (a *analysis) leadFigures(r *report.Report, where string) {
	first := report.Figure{Label: "Span" + where, Detail: "no steps are marked"}
	first.Value, first.Unit = scaleMS(a.whole.span)
	if n := len(a.stepNumbers); n > 0 {
		first.Label, first.Detail = "Step time"+where, prose.When(n > 1, "median of ")+units.Count(n, "step")
		first.Value, first.Unit = scaleMS(a.stepMS)
	}
	r.Lead(first)
	b := a.whole
	share := func(time float64) float64 { return math.Round(1000*time/b.span) / 1000 }
	r.Lead(report.Figure{Label: "Computation", Value: share(b.compute), Unit: units.Fraction, Detail: "of a span of " + formatMS(b.span)})
	if b.comm > 0 {
		r.Lead(report.Figure{Label: "Exposed communication", Value: share(b.exposedComm), Unit: units.Fraction, Detail: "overlap " + percent(b.overlap())})
	}
	r.Lead(report.Figure{Label: "Idle", Value: share(b.idle), Unit: units.Fraction, Detail: formatMS(b.idle)})
	if late := a.verdict.Late; len(late) > 0 {
		r.Lead(report.Figure{Label: "Straggler", Value: fmt.Sprintf("Rank %d", late[0].Rank), Detail: "costs " + a.eachStep(a.cost), Alert: true})
	}
}

// eachStep writes a time of the whole trace for one step, if there are steps.
func (a *analysis) eachStep(time float64) string {
	return formatMS(time/float64(max(a.workedSteps, 1))) + map[bool]string{true: " a step", false: " in all"}[a.workedSteps > 0]
}

func (a *analysis) stragglerSentence() string {
	if len(a.verdict.Late) == 0 {
		return ""
	}
	if a.cost >= 0.9*a.wait {
		return fmt.Sprintf("%s, which costs %s.", a.verdict.Finding(), a.eachStep(a.cost))
	}
	return fmt.Sprintf("%s, which costs %s. The others wait %s for it, but compute for part of that time.", a.verdict.Finding(), a.eachStep(a.cost), a.eachStep(a.wait))
}

func (a *analysis) noStragglerSentence() string {
	switch {
	case len(a.verdict.Late) > 0 || len(a.Ranks) == 1 || a.Repeated:
		return ""
	case a.verdict.Compared == len(a.Ranks):
		return "No rank is consistently late by enough to matter."
	case a.verdict.Compared > 0:
		return fmt.Sprintf("Only %d of the %d ranks have enough matching collectives to be compared, and none of those is consistently late.", a.verdict.Compared, len(a.Ranks))
	}
	return "Too few collectives match across the ranks to tell whether one is late."
}

func (a *analysis) timeSentence() string {
	const worthNaming = 0.05
	b := a.whole
	if b.span == 0 {
		return "The GPU events take no time."
	}
	parts := []string{percent(b.compute/b.span) + " computation"}
	if b.comm > 0 {
		parts = append(parts, percent(b.exposedComm/b.span)+" exposed communication")
	}
	if b.exposedCopy >= 0.01*b.span {
		parts = append(parts, percent(b.exposedCopy/b.span)+" copies")
	}
	text := fmt.Sprintf("GPU time%s is %s.", prose.When(len(a.measured) > 1, " over %d ranks", len(a.measured)), prose.List(append(parts, percent(b.idle/b.span)+" idle"), "and"))
	if gaps := a.longestGaps; len(gaps) > 0 && gaps[0].op != "" && milliseconds(gaps[0].Length()) >= worthNaming*b.span/float64(max(a.workedSteps, 1)) {
		text += fmt.Sprintf(" The longest gap is %s%s, while the CPU ran %s.",
			formatMS(milliseconds(gaps[0].Length())), prose.When(len(a.measured) > 1, " on rank %d", gaps[0].Number), gaps[0].op)
	}
	return text
}
