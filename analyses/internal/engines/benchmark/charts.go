package benchmark

import (
	"fmt"
	"math"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// mostOverlaid is how many lines the comparisons of all groups may have and still share a chart.
const mostOverlaid = 8

var betterCaptions = map[model.Better]string{model.Lower: "Lower is better.", model.Higher: "Higher is better."}

// sideBySide reports whether the series and the comparison are one chart of lines each.
func (s *study) sideBySide() bool {
	return s.versus != nil && s.shown.xs.Numbers != nil && len(s.shown.groups.Labels) == 1 && len(s.comparisonPanels()) == 1
}

func halves(blocks []report.Block, half bool) []report.Block {
	for i := range blocks {
		blocks[i].Half = half
	}
	return blocks
}

// valueAxis returns an axis whose unit suits the largest value of some curves. Multiply each value by the factor.
func (s *study) valueAxis(curves []curve) (axis chart.Axis, factor float64) {
	_, highest, _ := extremes(curves)
	unit, factor := s.readable(highest.Value)
	return chart.Axis{Name: s.title, Unit: unit}, factor
}

func (s *study) seriesCharts() []report.Block {
	c, groups := s.shown, s.shown.byGroup()
	_, repeats := c.repeats()
	return halves(s.blocks(c, len(groups), func(i int) drawing {
		axis, factor := s.valueAxis(groups[i])
		axis.Log = s.yLog
		d := drawing{title: s.title + " by " + s.xName(), value: axis}
		if s.panelTitle != "" {
			d.title += ", " + s.panelTitle
		}
		if d.alt = fmt.Sprintf("%s, for %d series.", d.title, len(groups[i])); len(groups) > 1 {
			d.tab = c.groupLabel(groups[i][0].group)
		}
		if s.directed {
			d.captions = append(d.captions, betterCaptions[s.better])
		}
		switch {
		case repeats > 1 && s.hasRepeats():
			d.captions = append(d.captions, fmt.Sprintf("Each value is the %s of its repeats; whiskers span the smallest to the largest.", s.aggregate))
		case repeats > 1:
			d.captions = append(d.captions, fmt.Sprintf("Each value is the %s of its rows.", s.aggregate))
		}
		for _, one := range groups[i] {
			d.traces = append(d.traces, s.seriesTrace(one, factor))
		}
		return d
	}), s.sideBySide())
}

func (s *study) seriesTrace(one curve, factor float64) trace {
	t := trace{name: s.shown.series[one.series], color: one.series + 1}
	if slices.Contains(s.bold, one.series) {
		t.role = chart.Bold
	} else if len(s.bold) > 0 {
		t.role = chart.Thin
	}
	for _, point := range one.points {
		m := mark{x: int(point.X), value: point.Value * factor, low: math.NaN(), high: math.NaN()}
		if s.shown.xs.Numbers == nil && len(t.marks) < mostBars {
			m.callout = s.formatValue(point.Value)
		}
		if low, high := point.Range(); len(point.Samples) > 1 && s.hasRepeats() {
			m.low, m.high, m.note = low*factor, high*factor, fmt.Sprintf("n = %d", len(point.Samples))
		}
		t.marks = append(t.marks, m)
	}
	return t
}

// comparisonPanels gives the matches of each chart: all in one while that stays legible.
func (s *study) comparisonPanels() [][]match {
	matches := s.versus.matches
	if len(matches) <= mostOverlaid && s.curves.xs.Numbers != nil {
		return [][]match{matches}
	}
	return runsOf(matches, func(m match) int { return m.group })
}

func (s *study) comparisonCharts() []report.Block {
	if s.versus == nil {
		return nil
	}
	c, panels := s.curves, s.comparisonPanels()
	noChange, unit := s.gain(1)
	baseline := shorten(c.series[s.versus.baseline])
	return halves(s.blocks(c, len(panels), func(i int) drawing {
		d := drawing{value: chart.Axis{Name: "Ratio", Unit: unit}, rule: &chart.Rule{Label: "no change", At: noChange}}
		d.captions = []string{fmt.Sprintf("Above 1 the candidate is better: its value is %s.", s.better)}
		if !s.directed {
			d.captions[0] = "Above 1 the candidate's value is lower, which is assumed to be better."
		}
		if unit == units.Percent {
			d.value.Name, d.captions[0] = "Time saved", "Time saved is (1 − 1/ratio) × 100, so twice as fast saves 50%."
		}
		if d.title = d.value.Name + " against " + baseline; len(s.versus.candidates) == 1 {
			d.title = d.value.Name + ": " + shorten(c.series[s.versus.candidates[0]]) + " against " + baseline
		}
		if d.alt = d.title + ", by " + s.x + "."; len(panels) > 1 {
			d.tab = c.groupLabel(panels[i][0].group)
		}
		overlaid := len(panels) == 1 && len(c.groups.Labels) > 1
		for j, m := range panels[i] {
			t := s.comparisonTrace(&m)
			if overlaid {
				// These lines are groups, so they avoid the colours of the series.
				if t.name, t.color = c.groupLabel(m.group), j+1+min(len(c.series), mostOverlaid-len(panels[i])); len(s.versus.candidates) > 1 {
					t.name = c.series[m.candidate] + ", " + t.name
				}
			}
			d.traces = append(d.traces, t)
		}
		return d
	}), s.sideBySide())
}

func (s *study) comparisonTrace(m *match) trace {
	t := trace{name: s.curves.series[m.candidate], color: m.candidate + 1}
	for i, pair := range m.Pairs {
		value, _ := s.gain(pair.Ratio)
		point := mark{x: int(pair.Baseline.X), value: value, low: math.NaN(), high: math.NaN(), note: m.test(i).String()}
		if s.curves.xs.Numbers == nil && i < mostBars {
			if point.callout = s.formatGain(pair.Ratio); m.test(i).verdict == model.WithinNoise {
				point.callout += ", within noise"
			}
		}
		t.marks = append(t.marks, point)
	}
	// What one side lacks is a gap, so that a run which died early does not fill the axis.
	for _, point := range slices.Concat(m.OnlyBaseline, m.OnlyCandidate) {
		t.marks = append(t.marks, mark{x: int(point.X), value: math.NaN(), low: math.NaN(), high: math.NaN()})
	}
	slices.SortFunc(t.marks, func(a, b mark) int { return a.x - b.x })
	return t
}
