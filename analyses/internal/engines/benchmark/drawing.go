package benchmark

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// How much is drawn, to keep charts legible and pages light. The tables hold the rest.
const (
	mostCharts    = 12 // tabs of one block
	mostLines     = 24 // in one chart
	mostBars      = 60
	mostDrawn     = 4000 // points of all charts of one block
	mostTicks     = 12
	mostAnnotated = 40  // points of a line that get whiskers and notes
	crowdedHeight = 420 // CSS pixels, for many lines
)

// A trace is one line or set of bars, before it is fitted to a chart.
type trace struct {
	name  string
	color int
	role  chart.Role
	stack bool
	marks []mark // ascending in x
}

// A mark is one point or bar. Low and high are NaN without a spread.
type mark struct {
	x                int // an id among the xs
	value, low, high float64
	note, callout    string
}

// A drawing is one chart: lines over a numeric x, or else bars with the names down the side.
type drawing struct {
	title, tab, alt string
	captions        []string
	value           chart.Axis
	rule            *chart.Rule
	traces          []trace
	stacked         bool
}

// blocks draws the first charts of a list, each within its share of the page.
func (s *study) blocks(c *curveSet, count int, draw func(i int) drawing) []report.Block {
	var blocks []report.Block
	for i := range min(count, mostCharts) {
		d := draw(i)
		if count > mostCharts {
			d.captions = append(d.captions, fmt.Sprintf("The first %d of %d groups are drawn.", mostCharts, count))
		}
		if len(d.traces) > mostLines {
			d.captions = append(d.captions, fmt.Sprintf("The first %d of %d series are drawn.", mostLines, len(d.traces)))
			d.traces = d.traces[:mostLines]
		}
		var xy chart.XY
		if c.xs.Numbers == nil || d.stacked {
			xy = s.bars(c, &d)
		} else {
			xy = s.lines(c, &d, mostDrawn/min(count, mostCharts)/s.siblings)
		}
		block := report.Block{Title: d.title, Caption: strings.Join(d.captions, " ")}
		if d.tab != "" {
			block.Tabs = []string{shorten(d.tab)}
		}
		if xy.Alt = d.alt; slices.ContainsFunc(xy.Series, hasPoint) {
			block.Chart = xy.Build()
		} else {
			block.Text, block.Caption = "No point can be drawn here.", ""
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func hasPoint(series chart.Series) bool {
	return slices.ContainsFunc(series.X, finite.Is) && slices.ContainsFunc(series.Y, finite.Is)
}

func (s *study) lines(c *curveSet, d *drawing, budget int) chart.XY {
	xy := chart.XY{X: s.xAxis(), Y: d.value, Limit: budget}
	if xy.X.Log = s.xLog; len(s.shown.series) > mostOverlaid {
		xy.Height = crowdedHeight
	}
	if c.xs.IsTime {
		xy.Zoom = "x"
	}
	for _, t := range d.traces {
		t.marks = slices.DeleteFunc(t.marks, func(m mark) bool { return s.xLog && c.xs.Numbers[m.x] <= 0 })
		series := t.series(chart.Line, d.value.Log, len(t.marks) <= mostAnnotated || len(d.traces) <= 4 && len(t.marks) <= 4*mostAnnotated)
		for _, m := range t.marks {
			series.X = append(series.X, c.xs.Numbers[m.x])
		}
		xy.Series, xy.X.Ticks = append(xy.Series, series), append(xy.X.Ticks, series.X...)
	}
	slices.Sort(xy.X.Ticks)
	xy.X.Ticks = slices.Compact(xy.X.Ticks)
	xy.X.Integer = !slices.ContainsFunc(xy.X.Ticks, func(x float64) bool { return x != math.Trunc(x) })
	if len(xy.X.Ticks) > mostTicks || xy.X.Time {
		xy.X.Ticks = nil
	}
	if d.rule != nil {
		xy.Rules = []chart.Rule{*d.rule}
	}
	return xy
}

func (s *study) bars(c *curveSet, d *drawing) chart.XY {
	var xs []int
	for _, t := range d.traces {
		for _, m := range t.marks {
			xs = append(xs, m.x)
		}
	}
	slices.Sort(xs)
	xs = slices.Compact(xs)
	most := max(mostBars/len(d.traces), 4)
	if d.stacked {
		most = mostBars / 2
	}
	if len(xs) > most {
		d.captions = append(d.captions, fmt.Sprintf("The first %d of %s values of %s are drawn.", most, units.Format(float64(len(xs)), ""), s.x))
		xs = xs[:most]
	}
	xy := chart.XY{X: d.value, Y: chart.Axis{Name: s.xAxis().Name}}
	for _, x := range xs {
		xy.Y.Categories = append(xy.Y.Categories, shorten(s.xLabel(c, x)))
	}
	for _, t := range d.traces {
		t.marks = slices.DeleteFunc(t.marks, func(m mark) bool { return m.x > xs[len(xs)-1] })
		series := t.series(chart.Bar, d.value.Log, true)
		series.X, series.Y, series.Role = series.Y, nil, chart.Normal
		for _, m := range t.marks {
			row, _ := slices.BinarySearch(xs, m.x)
			series.Y, series.Callouts = append(series.Y, float64(row)), append(series.Callouts, m.callout)
		}
		xy.Series = append(xy.Series, series)
	}
	if d.rule != nil {
		xy.Rules = []chart.Rule{{Label: d.rule.Label, At: d.rule.At, OnX: true}}
	}
	return xy
}

// series gives a trace with its values in Y, and with annotate their spread and notes.
func (t trace) series(kind chart.Mark, log, annotate bool) chart.Series {
	drawable := func(value float64) float64 {
		if log && value <= 0 {
			return math.NaN()
		}
		return value
	}
	series := chart.Series{Name: shorten(t.name), Mark: kind, Role: t.role, Color: t.color, Stack: t.stack}
	spread := annotate && slices.ContainsFunc(t.marks, func(m mark) bool { return m.low < m.high })
	noted := annotate && slices.ContainsFunc(t.marks, func(m mark) bool { return m.note != "" })
	for _, m := range t.marks {
		series.Y = append(series.Y, drawable(m.value))
		if spread {
			series.Low, series.High = append(series.Low, drawable(m.low)), append(series.High, drawable(m.high))
		}
		if noted {
			series.Notes = append(series.Notes, m.note)
		}
	}
	return series
}
