package benchmark

import (
	"fmt"
	"math"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// answer sets the values, the figures and the sentence. Without a baseline the values of a
// comparison are missing rather than 0, so that a gate which compares nothing cannot pass.
func (s *study) answer(r *report.Report) {
	lowest, highest, count := extremes(s.shown.curves)
	r.Set("peak", highest.Value, s.unit)
	r.Set("lowest", lowest.Value, s.unit)
	if s.versus == nil {
		for _, name := range []string{"geomean_ratio", "worst_ratio", "best_ratio", "unmatched_points"} {
			r.Set(name, nil, "")
		}
		s.leadWithValues(r, lowest, highest, count)
	} else {
		all := s.versus.tally(-1)
		setRatios(r, "", all)
		s.noteComparison(r, all)
		s.leadWithComparison(r, all)
	}
	r.Set("failed_checks", s.data.Failed, "")
	if s.data.Failed > 0 {
		r.Lead(report.Figure{Label: "Failed checks", Value: s.data.Failed, Detail: "reported by the tool", Alert: true})
	}
}

func setRatios(r *report.Report, prefix string, t tally) {
	r.Set(prefix+"geomean_ratio", t.geomean, units.Ratio)
	r.Set(prefix+"worst_ratio", t.worst.Ratio, units.Ratio)
	r.Set(prefix+"best_ratio", t.best.Ratio, units.Ratio)
	r.Set(prefix+"unmatched_points", t.unmatched, "")
}

func (s *study) locate(at found) string {
	where := shorten(s.place(s.shown, at.group, at.Point))
	if len(s.shown.series) > 1 {
		return shorten(s.shown.series[at.series]) + " at " + where
	}
	return where
}

func (s *study) leadWithValues(r *report.Report, lowest, highest found, count int) {
	if count == 0 {
		return
	}
	lead := func(label string, at found) {
		unit, factor := s.readable(at.Value)
		r.Lead(report.Figure{Label: label, Value: at.Value * factor, Unit: unit, Detail: s.locate(at)})
	}
	switch {
	case count == 1:
		lead(s.title, highest)
	case s.better == model.Higher:
		lead("Peak", highest)
		if len(s.shown.curves) > 1 {
			lead("Lowest peak", s.shown.lowestPeak())
		}
		s.leadWithHalfPeak(r, highest)
	default:
		lead("Lowest", lowest)
		lead("Highest", highest)
	}
	r.Lead(report.Figure{Label: "Points", Value: count, Detail: fmt.Sprintf("in %d series", len(s.shown.series))})
	statistic := ""
	if fewest, most := s.shown.repeats(); most > 1 {
		statistic = ", by the " + string(s.aggregate)
		figure := report.Figure{Label: "Repeats", Value: most, Detail: "at each point"}
		if fewest < most {
			figure.Value, figure.Detail = fewest, "to "+units.Format(float64(most), "")+" at a point"
		}
		r.Lead(figure)
	}
	switch {
	case count == 1:
		r.Summary = fmt.Sprintf("%s measures %s%s.", s.locate(highest), s.formatValue(highest.Value), statistic)
	case s.data.Format == formats.Hyperfine && s.x == "command" && len(s.shown.curves) == 1 && s.better == model.Lower:
		r.Summary = s.raceSummary(lowest)
	case s.better == model.Higher:
		r.Summary = fmt.Sprintf("%s peaks at %s (%s)%s.", s.title, s.formatValue(highest.Value), s.locate(highest), statistic)
	default:
		r.Summary = fmt.Sprintf("%s runs from %s for %s to %s for %s%s.", s.title,
			s.formatValue(lowest.Value), s.locate(lowest), s.formatValue(highest.Value), s.locate(highest), statistic)
	}
}

// leadWithHalfPeak gives the classic second figure of a link: how large a message must be to
// get half of its bandwidth.
func (s *study) leadWithHalfPeak(r *report.Report, peak found) {
	half := slices.IndexFunc(peak.points, func(point model.Point) bool { return point.Value >= peak.Value/2 })
	if s.data.Format == formats.NCCL && s.x == "size" && half > 0 {
		r.Lead(report.Figure{Label: "Half of the peak from", Value: s.shown.xs.value(int(peak.points[half].X)), Unit: units.Bytes, Detail: "message size"})
	}
}

// raceSummary is for commands that do the same job. It names the statistic, since the mean and
// the median can pick different winners.
func (s *study) raceSummary(winner found) string {
	second := model.Point{Value: math.Inf(1)}
	for _, point := range winner.points {
		if point.X != winner.X && exceeds(math.Min(second.Value, math.MaxFloat64), point.Value) {
			second = point
		}
	}
	text := fmt.Sprintf("By the %s, %s is fastest at %s, %s as fast as the next", s.aggregate, s.locate(winner),
		s.formatValue(winner.Value), formatRatio(s.better.Ratio(second.Value, winner.Value)))
	if verdict, _ := (model.Pair{Baseline: second, Candidate: winner.Point}).Test(); verdict == model.WithinNoise && s.hasRepeats() {
		text += ", which is within noise"
	}
	return text + "."
}

func (s *study) leadWithComparison(r *report.Report, all tally) {
	series := s.curves.series
	leader, leading := s.versus.candidates[0], all
	if len(s.versus.candidates) > 1 {
		for i, candidate := range s.versus.candidates {
			t := s.versus.tally(candidate)
			if setRatios(r, series[candidate]+".", t); i == 0 || math.IsNaN(leading.geomean) || exceeds(t.geomean, leading.geomean) {
				leader, leading = candidate, t
			}
		}
	}
	if all.compared == 0 {
		r.Summary = fmt.Sprintf("No point can be compared with %s.", series[s.versus.baseline])
	} else {
		s.leadWithGains(r, all, leading, leader)
		r.Summary = s.comparisonSummary(leading, leader)
	}
	figure := report.Figure{Label: "Points compared", Value: all.compared, Detail: "none unmatched"}
	if all.unmatched > 0 {
		figure = report.Figure{Label: "Unmatched points", Value: all.unmatched, Detail: fmt.Sprintf("%d compared", all.compared), Alert: true}
	} else if all.tested > 0 {
		figure.Detail = fmt.Sprintf("%d within noise", all.withinNoise)
	}
	r.Lead(figure)
}

// alertRatio is the loss at which the worst point is flagged as bad news.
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
	quality := "good"
	if _, isTime := timeStep(s.unit); isTime && s.better == model.Lower || s.better == model.Higher && (formats.Meaning{Unit: s.unit}).IsRate() {
		quality = "fast"
	}
	text := fmt.Sprintf("%s is %s as %s as %s", name, formatRatio(t.geomean), quality, baseline)
	if saved, unit := s.gain(t.geomean); unit == units.Percent {
		direction := map[bool]string{true: "less", false: "more"}[saved >= 0]
		text = fmt.Sprintf("%s takes %s %s time than %s (%s as %s)", name, units.Format(math.Abs(saved), unit), direction, baseline, formatRatio(t.geomean), quality)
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
	switch {
	case t.withinNoise == 1 && t.compared == 1:
		text += "; the difference is within noise"
	case t.withinNoise == t.compared:
		text += "; every difference is within noise"
	case t.withinNoise > 0:
		text += fmt.Sprintf("; the difference is within noise at %s", units.Count(t.withinNoise, "point"))
	case t.unproven > 0:
		text += "; it takes 4 repeats a side to rule out noise"
	}
	return text + "."
}
