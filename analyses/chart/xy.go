package chart

import (
	"encoding/json"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/types"

	"github.com/shardbook/shardbook/analyses/report"
)

// Heights in CSS pixels. The theme adapts them to narrow screens.
const (
	usualHeight   = 320
	scatterHeight = 420
	axisHeight    = 64 // tick labels, the axis name and margins
	rowGap        = 14 // between the categories of a vertical axis
	laneHeight    = 18 // one bar or box in such a category
)

// xyData is the input of the theme's "xy" drawing. Series matches Option.Series item by item.
type xyData struct {
	Option option          `json:"option"`
	X      axisMeaning     `json:"x"`
	Y      axisMeaning     `json:"y"`
	Size   measure         `json:"size,omitzero"`
	Series []seriesMeaning `json:"series"`
	Rules  []rule          `json:"rules,omitempty"`
}

type seriesMeaning struct {
	Mark     string   `json:"mark"`
	Role     string   `json:"role,omitempty"`
	Color    int      `json:"color,omitempty"`
	Low      numbers  `json:"low,omitempty"`
	High     numbers  `json:"high,omitempty"`
	Size     numbers  `json:"size,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Callouts []string `json:"callouts,omitempty"`
}

type rule struct {
	Label string  `json:"label,omitempty"`
	At    float64 `json:"at"`
	OnX   bool    `json:"onX,omitempty"`
}

var (
	markNames = [...]string{Line: "line", Step: "step", Area: "area", Bar: "bar", Points: "points", Box: "box"}
	roleNames = [...]string{Normal: "", Bold: "bold", Thin: "thin", Muted: "muted", Outline: "outline"}
	markTypes = [...]string{
		Line: types.ChartLine, Step: types.ChartLine, Area: types.ChartLine,
		Bar: types.ChartBar, Points: types.ChartScatter, Box: types.ChartBoxPlot,
	}
)

// Build makes the chart ready for the browser.
func (c XY) Build() *report.Chart {
	xDigits := digitsFor(c.Series, func(s Series) []float64 { return s.X })
	yDigits := digitsFor(c.Series, func(s Series) []float64 { return s.Y })
	if c.Zoom != "" {
		xDigits = min(xDigits+zoomDigits, mostDigits)
	}

	data := xyData{X: c.X.meaning(), Y: c.Y.meaning(), Size: c.Size.measure()}
	data.Series = make([]seriesMeaning, len(c.Series))
	series := make(charts.MultiSeries, len(c.Series))
	for i, s := range c.Series {
		series[i] = charts.SingleSeries{Name: s.Name, Type: markTypes[s.Mark], Data: s.encode(xDigits, yDigits)}
		if s.Mark == Step || s.Mark == Area {
			series[i].Step = "end"
		}
		if s.Stack {
			series[i].Stack = "total"
		}
		data.Series[i] = seriesMeaning{
			Mark: markNames[s.Mark], Role: roleNames[s.Role], Color: s.Color,
			Low: s.Low, High: s.High, Size: s.Size, Labels: s.Labels, Notes: s.Notes, Callouts: s.Callouts,
		}
	}
	data.Option = newOption(c.X, c.Y, series)
	for _, r := range c.Rules {
		if isFinite(r.At) {
			data.Rules = append(data.Rules, rule(r))
		}
	}

	built := Custom("xy", c.Alt, c.height(), data)
	built.Zoom = c.Zoom
	return built
}

// encode gives points as [x, y], and boxes as [category, min, q1, median, q3, max].
func (s Series) encode(xDigits, yDigits int) json.RawMessage {
	if s.Mark == Box {
		digits := []int{usualDigits, usualDigits, usualDigits, usualDigits, usualDigits, usualDigits}
		return rows(len(s.Boxes), digits, func(row, column int) float64 {
			box := s.Boxes[row]
			return [...]float64{float64(box.Category), box.Min, box.Q1, box.Median, box.Q3, box.Max}[column]
		})
	}
	return rows(min(len(s.X), len(s.Y)), []int{xDigits, yDigits}, func(row, column int) float64 {
		return [...]float64{s.X[row], s.Y[row]}[column]
	})
}

func (c XY) height() int {
	if c.Height > 0 {
		return c.Height
	}
	lanes, hasBubbles := 0, false
	for _, s := range c.Series {
		if s.Mark == Box || s.Mark == Bar && !s.Stack {
			lanes++
		}
		hasBubbles = hasBubbles || len(s.Size) > 0
	}
	switch {
	case c.Y.isCategory():
		return axisHeight + len(c.Y.Categories)*(rowGap+laneHeight*max(lanes, 1))
	case hasBubbles:
		return scatterHeight
	}
	return usualHeight
}
