package benchmark

import (
	"fmt"
	"math"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// leadWithComparison builds the headline from the first measure. The sentence then mentions the others.
func (a *analysis) leadWithComparison(r *report.Report) {
	s := a.studies[0]
	all := tallyOf(matchesOf("", s))
	if all.compared == 0 {
		r.Summary = fmt.Sprintf("No point can be compared with %s.", s.curves.series[s.versus.baseline])
	} else {
		leader, leading := s.leader()
		s.leadWithGains(r, all, leading, leader)
		r.Summary = s.comparisonSummary(leading, leader) + a.otherMeasures(s.curves.series[leader])
	}
	all = tallyOf(matchesOf("", a.covered()...))
	figure := report.Figure{Label: "Points compared", Value: all.compared, Detail: "none unmatched"}
	if all.unmatched > 0 {
		figure = report.Figure{Label: "Unmatched points", Value: all.unmatched, Detail: fmt.Sprintf("%d compared", all.compared), Alert: true}
	} else if all.tested > 0 {
		figure.Detail = fmt.Sprintf("%d within noise", all.withinNoise)
	}
	r.Lead(figure)
}

// leader gives the candidate with the best geometric mean.
func (s *study) leader() (leader int, leading tally) {
	for i, candidate := range s.versus.candidates {
		t := tallyOf(matchesOf(s.curves.series[candidate], s))
		if i == 0 || math.IsNaN(leading.geomean) || exceeds(t.geomean, leading.geomean) {
			leader, leading = candidate, t
		}
	}
	return leader, leading
}

// otherMeasures gives a candidate's ratio in each measure after the first, as a sentence of its own.
func (a *analysis) otherMeasures(candidate string) string {
	const most = 4
	var ratios []string
	for _, s := range a.studies[1:] {
		if s.versus == nil {
			continue
		}
		own, _ := s.findSeries("candidate", []string{candidate}) // with none, this measure says nothing of it
		if own == nil {
			continue
		}
		if t := tallyOf(matchesOf(s.curves.series[own[0]], s)); t.compared > 0 {
			text := formatRatio(t.geomean) + " in " + shorten(s.measureName)
			if !s.directed {
				text += " (assuming lower is better)"
			}
			ratios = append(ratios, text)
		}
	}
	if more := len(ratios) - most; more > 0 {
		ratios = append(ratios[:most], "has a ratio in "+units.Count(more, "more measure"))
	}
	if ratios == nil {
		return ""
	}
	return " It is " + prose.List(ratios, "and") + "; above 1 is better."
}

// alertRatio is the loss at which the worst point is highlighted as a problem.
const alertRatio = 0.95

func (s *study) leadWithGains(r *report.Report, all, leading tally, leader int) {
	several := len(s.versus.candidates) > 1
	value, unit := s.gain(leading.geomean)
	label, detail := "Ratio", "geometric mean; above 1 is better"
	if unit == units.Percent {
		label, detail = "Time saved", "from the geometric mean"
	}
	if several {
		label, detail = "Best candidate", shorten(s.curves.series[leader])+", geometric mean"
	}
	if s.measureName != "" {
		detail = shorten(s.measureName) + "; " + detail
	}
	r.Lead(report.Figure{Label: label, Value: value, Unit: unit, Detail: detail})
	if all.compared == 1 {
		return
	}
	for i, at := range []extreme{all.worst, all.best} {
		value, unit := s.gain(at.Ratio)
		detail := shorten(s.place(s.curves, at.match.group, at.Baseline))
		if several {
			detail = shorten(s.curves.series[at.match.candidate]) + " at " + detail
		}
		r.Lead(report.Figure{Label: []string{"Worst point", "Best point"}[i], Value: value, Unit: unit, Detail: detail, Alert: i == 0 && at.Ratio < alertRatio})
	}
}

func (s *study) comparisonSummary(t tally, candidate int) string {
	name, baseline := shorten(s.curves.series[candidate]), shorten(s.curves.series[s.versus.baseline])
	if len(s.versus.candidates) > 1 {
		name = fmt.Sprintf("Of %d candidates %s does best: it", len(s.versus.candidates), name)
	}
	quality := s.quality()
	text := fmt.Sprintf("%s is %s as %s as %s", name, formatRatio(t.geomean), quality, baseline)
	if saved, unit := s.gain(t.geomean); unit == units.Percent {
		direction := map[bool]string{true: "less", false: "more"}[saved >= 0]
		text = fmt.Sprintf("%s takes %s %s time than %s (%s as %s)", name, units.Format(math.Abs(saved), unit), direction, baseline, formatRatio(t.geomean), quality)
	}
	if s.measureName != "" {
		text += " in " + shorten(s.measureName)
	}
	if t.compared > 1 {
		text += " over " + units.Count(t.compared, "point")
	}
	if _, most := s.curves.repeats(); most > 1 {
		text += ", by the " + string(s.aggregate)
	}
	if t.compared > 1 && t.worst.Ratio < alertRatio {
		text += ", and " + formatRatio(t.worst.Ratio) + " at its worst"
	}
	if !s.directed {
		text += ", assuming lower is better"
	}
	if s.mixed != nil {
		text += ", taking rows that differ in " + prose.Some(s.mixed) + " as repeats"
	}
	switch {
	case t.withinNoise == 1 && t.compared == 1:
		text += "; the difference is within noise"
	case t.withinNoise == t.compared:
		text += "; every difference is within noise"
	case t.withinNoise > 0:
		text += fmt.Sprintf("; the difference is within noise at %s", units.Count(t.withinNoise, "point"))
	case t.unproven > 0:
		text += "; each side needs 4 repeats to rule out noise"
	}
	return text + "."
}
