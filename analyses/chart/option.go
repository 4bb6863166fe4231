package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/units"
)

// An option is the part of an ECharts option that holds no colour, pixel or function.
type option struct {
	XAxis  opts.XAxis `json:"xAxis"`
	YAxis  opts.YAxis `json:"yAxis"`
	Series any        `json:"series"`
}

// newOption puts axes and series together. It starts from a zero RectChart because every
// constructor of go-echarts attaches its renderer, which would link html/template into the
// WebAssembly engine and write a fixed palette into the option.
func newOption(x, y Axis, series charts.MultiSeries) option {
	var rect charts.RectChart
	rect.MultiSeries = series
	rect.ExtendXAxis(opts.XAxis{Type: x.scale(), Name: x.Name, Min: bound(x.Min), Max: bound(x.Max)})
	rect.ExtendYAxis(opts.YAxis{
		Type: y.scale(), Name: y.Name, Min: bound(y.Min), Max: bound(y.Max),
		AxisLabel: &opts.AxisLabel{}, // Validate writes to it
	})
	rect.Validate()

	built := option{XAxis: rect.XAxisList[0], YAxis: rect.YAxisList[0], Series: rect.JSON()["series"]}
	built.YAxis.AxisLabel = nil
	if x.isCategory() {
		built.XAxis.Data = x.Categories
	}
	if y.isCategory() {
		built.YAxis.Data = y.Categories
	}
	return built
}

func (a Axis) isCategory() bool { return len(a.Categories) > 0 }

func (a Axis) scale() string {
	switch {
	case a.isCategory():
		return "category"
	case a.Log:
		return "log"
	}
	return "value"
}

// bound gives an end of an axis as an interface, where omitempty keeps a zero.
func bound(value *float64) any {
	if value == nil || !finite.Is(*value) {
		return nil
	}
	return *value
}

// axisMeaning is what the theme needs of an axis and ECharts has no field for.
type axisMeaning struct {
	Unit    string  `json:"unit,omitempty"`
	Ticks   numbers `json:"ticks,omitempty"`
	Integer bool    `json:"integer,omitempty"`
}

func (a Axis) meaning() axisMeaning {
	return axisMeaning{Unit: a.unit(), Ticks: a.Ticks, Integer: a.Integer}
}

func (a Axis) unit() string {
	if a.Time {
		return units.Time
	}
	return a.Unit
}

// A measure is a quantity that has no axis: it is drawn as area or colour.
type measure struct {
	Name string `json:"name,omitempty"`
	Unit string `json:"unit,omitempty"`
	Log  bool   `json:"log,omitempty"`
	Min  any    `json:"min,omitempty"`
	Max  any    `json:"max,omitempty"`
}

func (a Axis) measure() measure {
	return measure{Name: a.Name, Unit: a.unit(), Log: a.Log, Min: bound(a.Min), Max: bound(a.Max)}
}
