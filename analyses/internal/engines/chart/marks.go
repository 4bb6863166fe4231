package chart

import (
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// mostRulesOnX is how many marks on x get a row each for their label. More become events.
const mostRulesOnX = 3

// A mark is a line at one value, or a band between two.
type mark struct {
	label string
	at    []float64
	onX   bool
}

func (a *analysis) readMarks() error {
	for _, entry := range a.p.Map("marks") {
		read, ok := a.readMark(entry.Key, entry.Value)
		if !ok {
			return diag.Entry("marks", entry.Key, "marks: %q must be a number, [from, to], or { x = … } with a number, a date or a category that x can have", entry.Key)
		}
		a.marks = append(a.marks, read)
	}
	if a.marks != nil && a.is(heatmap) {
		a.said.Warn("A heat map cannot show marks, so they are not drawn.")
	}
	return nil
}

func (a *analysis) readMark(label string, value any) (m mark, ok bool) {
	m.label, m.onX = label, a.is(histogram)
	if axis, isTable := value.(param.Table); isTable {
		if len(axis) != 1 || axis[0].Key != "x" && axis[0].Key != "y" {
			return m, false
		}
		m.onX, value = axis[0].Key == "x", axis[0].Value
	}
	x := a.drawn.columns[xAt]
	for _, end := range param.List(value) {
		at, isNumber := param.Number(end)
		text, _ := param.Scalar(end)
		switch isOnX := m.onX || !isNumber; {
		case isOnX && a.onCategories:
			at, m.onX = float64(slices.Index(x.keys.Labels, text)), true
			isNumber = at >= 0
		case isOnX && a.frame.IsTime(a.x):
			at, m.onX = tabular.ParseTime(text), true
			isNumber = !math.IsNaN(at)
		}
		if m.at = append(m.at, at); !isNumber {
			return m, false
		}
	}
	return m, len(m.at) == 1 || len(m.at) == 2
}

// addMarks omits the marks on the value axis unless asked, since they have the unit of the first measure.
func (a *analysis) addMarks(xy *chart.XY, onValues bool) {
	marks := slices.DeleteFunc(slices.Clone(a.marks), func(m mark) bool { return !onValues && m.onX == a.is(histogram) })
	onX := len(slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return !m.onX || len(m.at) > 1 }))
	for _, m := range marks {
		switch {
		case len(m.at) == 2:
			xy.Bands = append(xy.Bands, chart.Band{Label: m.label, From: m.at[0], To: m.at[1], OnX: m.onX})
		case m.onX && onX > mostRulesOnX:
			xy.Events = append(xy.Events, chart.Event{Label: m.label, At: m.at[0]})
		default:
			xy.Rules = append(xy.Rules, chart.Rule{Label: m.label, At: m.at[0], OnX: m.onX})
		}
	}
}
