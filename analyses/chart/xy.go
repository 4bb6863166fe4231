package chart

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/types"

	"github.com/shardbook/shardbook/analyses/internal/finite"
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
	Bands  []band          `json:"bands,omitempty"`
	Events []event         `json:"events,omitempty"`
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
	Links    []string `json:"links,omitempty"`
}

type rule struct {
	Label string  `json:"label,omitempty"`
	At    float64 `json:"at"`
	OnX   bool    `json:"onX,omitempty"`
}

type band struct {
	Label string  `json:"label,omitempty"`
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	OnX   bool    `json:"onX,omitempty"`
}

type event struct {
	Label string  `json:"label,omitempty"`
	At    float64 `json:"at"`
	Notes string  `json:"notes,omitempty"`
	Link  string  `json:"link,omitempty"`
	Alert bool    `json:"alert,omitempty"`
}

var (
	markNames = [...]string{Line: "line", Step: "step", Area: "area", Bar: "bar", Points: "points", Box: "box", Fill: "fill", Bins: "bins"}
	roleNames = [...]string{Normal: "", Bold: "bold", Thin: "thin", Muted: "muted", Outline: "outline"}
	markTypes = [...]string{
		Line: types.ChartLine, Step: types.ChartLine, Area: types.ChartLine, Fill: types.ChartLine, Bins: types.ChartLine,
		Bar: types.ChartBar, Points: types.ChartScatter, Box: types.ChartBoxPlot,
	}
)

// Build makes the chart ready for the browser.
func (c XY) Build() *report.Chart {
	limit := cmp.Or(c.Limit, UsualLimit)
	total, detail := c.points(), c
	canZoom := total > limit && c.Zoom != "" && !c.X.Log && !c.X.isCategory()
	if canZoom { // so that the long series are read only once
		detail = c.thinned(lineDetail*limit, pointDetail*limit)
	}
	overview := detail.thinned(limit, limit)
	built := Custom("xy", c.Alt, c.height(), overview.data())
	if built.Zoom = c.Zoom; canZoom && overview.points() < total {
		detail, built.Detail = detail.within(limit)
	}
	built.Note = c.note(total+c.Sifted, overview, detail, built.Detail != nil)
	if c.Finer != nil {
		c.Series = c.Finer
		_, built.Detail = c.thinned(lineDetail*limit, pointDetail*limit).within(limit)
	}
	return built
}

func (c XY) data() xyData {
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
		if s.Mark == Step || s.Mark == Area || s.Mark == Bins {
			series[i].Step = "end"
		}
		if s.Stack {
			series[i].Stack = "total"
		}
		data.Series[i] = seriesMeaning{
			Mark: markNames[s.Mark], Role: roleNames[s.Role], Color: s.Color,
			Low: s.Low, High: s.High, Size: s.Size, Labels: s.Labels, Notes: s.Notes, Callouts: s.Callouts,
		}
		for _, link := range s.Links {
			data.Series[i].Links = append(data.Series[i].Links, WebLink(link))
		}
	}
	data.Option = newOption(c.X, c.Y, series)
	for _, r := range c.Rules {
		if finite.Is(r.At) {
			data.Rules = append(data.Rules, rule(r))
		}
	}
	for _, b := range c.Bands {
		if finite.Is(b.From) && finite.Is(b.To) {
			b.From, b.To = min(b.From, b.To), max(b.From, b.To)
			data.Bands = append(data.Bands, band(b))
		}
	}
	for _, e := range c.Events {
		if e.Link = WebLink(e.Link); finite.Is(e.At) {
			data.Events = append(data.Events, event(e))
		}
	}
	slices.SortStableFunc(data.Events, func(a, b event) int { return cmp.Compare(a.At, b.At) })
	return data
}

// WebLink gives back an http or https URL, and "" for anything else.
func WebLink(link string) string {
	scheme, rest, _ := strings.Cut(link, "://")
	isOdd := func(letter rune) bool { return letter <= ' ' || letter == '\\' }
	if !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") || rest == "" || strings.ContainsFunc(rest, isOdd) {
		return ""
	}
	return link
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
	if s.Mark == Bins { // the last edge has no count
		s.Y = append(slices.Clip(s.Y), math.NaN())
	}
	return rows(s.len(), []int{xDigits, yDigits}, func(row, column int) float64 {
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
