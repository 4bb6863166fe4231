package benchmark

import (
	"fmt"
	"math"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// answer sets the values, the figures and the sentence. Without a baseline the values of a
// comparison are missing rather than 0, so that a gate which compares nothing cannot pass.
func (a *analysis) answer(r *report.Report) {
	first, covered := a.studies[0], a.covered()
	setValues(r, "", covered)
	if first.versus != nil && len(first.versus.candidates) > 1 {
		for _, candidate := range first.versus.candidates {
			label := first.curves.series[candidate]
			setRatios(r, label+".", tallyOf(matchesOf(label, covered...)))
		}
	}
	for _, s := range a.studies {
		if _, taken := r.Value(s.measureName + ".geomean_ratio"); s.measureName != "" && !taken {
			setValues(r, s.measureName+".", []*study{s})
		}
		if s.versus != nil {
			s.noteComparison(r, tallyOf(matchesOf("", s)))
		}
	}
	switch {
	case first.history:
		a.leadWithHistory(r)
	case first.versus != nil:
		a.leadWithComparison(r)
	default:
		first.leadWithValues(r)
	}
	failed := a.frame.Data.Failed
	if r.Set("failed_checks", failed, ""); failed > 0 {
		r.Lead(report.Figure{Label: "Failed checks", Value: failed, Detail: "reported by the tool", Alert: true})
	}
}

func setValues(r *report.Report, prefix string, studies []*study) {
	var curves []curve
	for _, s := range studies {
		if s.unit == studies[0].unit {
			curves = append(curves, s.shown.curves...)
		}
	}
	lowest, highest, _ := extremes(curves)
	r.Set(prefix+"peak", highest.Value, studies[0].unit)
	r.Set(prefix+"lowest", lowest.Value, studies[0].unit)
	if studies[0].versus != nil {
		setRatios(r, prefix, tallyOf(matchesOf("", studies...)))
		return
	}
	for _, name := range []string{"geomean_ratio", "worst_ratio", "best_ratio", "unmatched_points"} {
		r.Set(prefix+name, nil, "")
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

func (s *study) leadWithValues(r *report.Report) {
	lowest, highest, count := extremes(s.shown.curves)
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
	case count == 1 && s.measureName != "":
		r.Summary = fmt.Sprintf("%s measures %s in %s%s.", s.locate(highest), s.formatValue(highest.Value), shorten(s.measureName), statistic)
	case count == 1:
		r.Summary = fmt.Sprintf("%s measures %s%s.", s.locate(highest), s.formatValue(highest.Value), statistic)
	case s.frame.Data.Format == formats.Hyperfine && s.x == "command" && len(s.shown.curves) == 1 && s.better == model.Lower:
		r.Summary = s.raceSummary(lowest)
	case s.better == model.Higher:
		r.Summary = fmt.Sprintf("%s peaks at %s (%s)%s.", s.title, s.formatValue(highest.Value), s.locate(highest), statistic)
	default:
		r.Summary = fmt.Sprintf("%s runs from %s for %s to %s for %s%s.", s.title,
			s.formatValue(lowest.Value), s.locate(lowest), s.formatValue(highest.Value), s.locate(highest), statistic)
	}
}

// leadWithHalfPeak gives a standard figure for a network link: how large a message must be to get half of its
// bandwidth.
func (s *study) leadWithHalfPeak(r *report.Report, peak found) {
	half := slices.IndexFunc(peak.points, func(point model.Point) bool { return point.Value >= peak.Value/2 })
	if s.frame.Data.Format == formats.NCCL && s.x == "size" && half > 0 {
		r.Lead(report.Figure{Label: "Half of the peak from", Value: s.shown.xs.Value(int(peak.points[half].X)), Unit: units.Bytes, Detail: "message size"})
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
