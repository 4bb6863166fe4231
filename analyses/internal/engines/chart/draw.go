package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	mostSideBySide    = 6  // more facets or measures get tabs
	mostCallouts      = 40 // a scatter of more points names them only in tooltips
	mostDatesLabelled = 12 // so few rows have their own dates as ticks
	longestName       = 60
)

// A panel is the measures that share an axis, in the unit of the first.
type panel []column

// panels keeps measures of different kinds apart.
func (a *analysis) panels() (panels []panel) {
	for _, c := range a.drawn.columns[yAt : yAt+a.measures] {
		at := slices.IndexFunc(panels, func(p panel) bool { return a.seriesBy == "" && a.shareAxis(p[0], c) })
		if at < 0 {
			panels = append(panels, panel{c})
			continue
		}
		c.values, c.Unit = dataset.Converted(c.values, c.Unit, panels[at][0].Unit), panels[at][0].Unit
		panels[at] = append(panels[at], c)
	}
	return panels
}

// shareAxis trusts the author's choice for columns without a unit. Columns that were chosen automatically must also
// name one measure, like the losses of two runs, or none, like two kernels.
func (a *analysis) shareAxis(first, other column) bool {
	if _, converts := vocabulary.Conversion(other.Unit, first.Unit); !converts && first.Unit != other.Unit {
		return false
	}
	one, two := vocabulary.Read(first.Name), vocabulary.Read(other.Name)
	return a.p.Has("y") || a.p.Has("unit") || a.p.Bool("stack") || one.Better*two.Better >= 0 && (first.Unit != "" || one.Aspect() == two.Aspect())
}

// name says what the columns measure. The legend distinguishes them.
func (p panel) name() string {
	aspect := vocabulary.Read(p[0].Name).Aspect()
	switch {
	case len(p) == 1:
		return prose.Shorten(p[0].Label, longestName)
	case aspect == "" || slices.ContainsFunc(p, func(c column) bool { return vocabulary.Read(c.Name).Aspect() != aspect }):
		return "value"
	}
	return aspect
}

func (p panel) title() string {
	var names []string
	for _, c := range p {
		names = append(names, prose.Shorten(c.Label, longestName))
	}
	return prose.Some(names)
}

// charts draws in parallel, and so must not use the frame.
func (a *analysis) charts() []report.Block {
	panels, facets := a.panels(), a.drawn.columns[facetAt].split(a.drawn.allRows())
	blocks := make([]report.Block, len(facets)*len(panels))
	panics := make([]any, len(blocks)) // the caller reports a bug, but can catch it only in its own goroutine
	var group sync.WaitGroup
	for f, rows := range facets {
		facet := a.drawn.columns[facetAt].text(rows[0])
		if a.drawn.columns[facetAt].keys.Numbers != nil {
			facet = a.facetBy + " = " + facet
		}
		for i, p := range panels {
			block := &blocks[f*len(panels)+i]
			block.Half = len(blocks) > 1
			if len(facets) > mostSideBySide || len(facets) > 1 && len(panels) > 1 {
				block.Tabs, block.Half = []string{prose.Shorten(facet, longestName)}, len(panels) > 1
			} else {
				block.Title = facet
			}
			if len(panels) > mostSideBySide {
				block.Tabs, block.Half = append(block.Tabs, p.title()), false
			} else if len(panels) > 1 {
				block.Title = p.title()
			}
			if unit, ok := a.facetUnits[facet]; ok && !a.p.Has("unit") {
				p = slices.Clone(p)
				p[0].Unit = unit
			}
			group.Go(func() {
				defer func() { panics[f*len(panels)+i] = recover() }()
				if a.is(heatmap) {
					block.Chart = a.heatmap(p, rows)
				} else {
					block.Chart, block.Caption = a.xy(p, slices.Clone(rows), i == 0)
				}
			})
		}
	}
	group.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
	return blocks
}

func (a *analysis) axes(p panel, rows []int) (x, y chart.Axis) {
	c := a.drawn.columns[xAt]
	x = chart.Axis{Name: cmp.Or(a.p.Text("x_label"), c.Label), Unit: c.Unit, Log: a.isLog("x_scale")}
	y = chart.Axis{Name: cmp.Or(a.p.Text("y_label"), p.name()), Unit: p[0].Unit, Log: a.isLog("y_scale"), Integer: a.aggregate == count}
	if a.onCategories {
		x.Categories = c.keys.Labels
	} else if c.Unit == units.Time && len(rows) <= mostDatesLabelled {
		x.Ticks = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(gather(c.values, rows), math.IsNaN))))
	} else if c.keys == nil {
		x.Integer = !slices.ContainsFunc(rows, func(row int) bool { return c.values[row] != math.Trunc(c.values[row]) })
	}
	return x, y
}

func (a *analysis) xy(p panel, rows []int, isFirst bool) (built *report.Chart, caption string) {
	xy := chart.XY{Alt: a.sentence(p, rows)}
	xy.X, xy.Y = a.axes(p, rows)
	var edges []float64
	switch {
	case a.is(histogram):
		var all []float64
		for _, c := range p {
			all = append(all, gather(c.values, rows)...)
		}
		edges = chart.Edges(all, a.p.Int("bins"), xy.X.Log)
		xy.X.Name, xy.X.Unit, xy.X.Integer = cmp.Or(a.p.Text("x_label"), p.name()), p[0].Unit, false
		xy.Y = chart.Axis{Name: cmp.Or(a.p.Text("y_label"), "Rows"), Log: xy.Y.Log, Integer: true}
	case !a.onCategories:
		xy.Zoom = "x"
	case a.is(box):
		caption = "A box spans the middle half of the values, with a line at their median. Whiskers reach the extremes."
	}
	by, x := a.drawn.columns[seriesAt], a.drawn.columns[xAt]
	for _, own := range by.split(rows) {
		if !a.is(histogram, box) {
			own = slices.DeleteFunc(own, func(row int) bool { return !finite.Is(x.values[row]) || xy.X.Log && x.values[row] <= 0 })
		}
		if ascending := func(r, s int) int { return cmp.Compare(x.values[r], x.values[s]) }; a.is(line, area) && !slices.IsSortedFunc(own, ascending) {
			slices.SortFunc(own, ascending)
		}
		for i := 0; i < len(p) && len(own) > 0; i++ {
			s := a.series(p[i], own, edges, xy.Y.Log)
			s.Name, s.Color, s.Stack = prose.Shorten(p[i].Label, longestName), i+1, a.p.Bool("stack") && a.is(bar, area, line, histogram)
			if a.seriesBy != "" {
				s.Name, s.Color = by.text(own[0]), int(by.values[own[0]])+1
				if by.keys.Numbers != nil && !by.keys.IsTime {
					s.Name = by.Label + " = " + s.Name
				}
			} else if len(p) == 1 {
				s.Name = ""
			}
			if a.is(line, area) && joinSparse(&s) {
				caption = "A series that has a value only in some rows is joined across the others."
			}
			xy.Series = append(xy.Series, a.smoothed(s)...)
		}
	}
	if a.smoothing() != "" {
		caption = strings.TrimSpace(caption + " " + a.smoothing())
	}
	a.addMarks(&xy, isFirst)
	return xy.Build(), caption
}

func (a *analysis) series(c column, rows []int, edges []float64, log bool) chart.Series {
	x, values := a.drawn.columns[xAt], gather(c.values, rows)
	if a.is(histogram) {
		return chart.Histogram(edges, values)
	}
	for i := 0; log && i < len(values); i++ {
		if values[i] <= 0 {
			values[i] = math.NaN()
		}
	}
	s := chart.Series{Mark: map[string]chart.Mark{line: chart.Line, area: chart.Fill, bar: chart.Bar, scatter: chart.Points, box: chart.Box}[a.kind]}
	if a.is(box) {
		within := column{Column: x.Column, values: gather(x.values, rows), keys: x.keys}
		for _, own := range within.split(sheet{rows: len(rows)}.allRows()) {
			s.Boxes = append(s.Boxes, chart.Boxes(int(within.values[own[0]]), gather(values, own)))
		}
		return s
	}
	s.X, s.Y = gather(x.values, rows), values
	if more := a.drawn.columns[yAt+a.measures:]; a.is(scatter) && len(more) > 0 {
		s.Describe = func(i int) chart.Tip { return describe(more, rows[i]) }
		for i := 0; i < len(rows) && a.drawn.rows <= mostCallouts; i++ {
			s.Callouts = append(s.Callouts, s.Describe(i).Label)
		}
	}
	return s
}

// describe names a point by its first text, and lists the rest.
func describe(columns []column, row int) (tip chart.Tip) {
	for _, c := range columns {
		if text := prose.Shorten(c.text(row), longestName); tip.Label == "" && c.keys != nil {
			tip.Label = text
		} else {
			tip.Notes = strings.TrimPrefix(tip.Notes+"\n"+c.Label+": "+text, "\n")
		}
	}
	return tip
}

// joinSparse closes the gaps of a series that is nearly all gaps, such as a loss that is
// evaluated every 100 steps. It would otherwise have no line at all.
func joinSparse(s *chart.Series) bool {
	const leastPoints = 4
	points, neighbours := 0, 0
	for i, value := range s.Y {
		if !math.IsNaN(value) {
			if points++; i > 0 && !math.IsNaN(s.Y[i-1]) {
				neighbours++
			}
		}
	}
	if points < leastPoints || neighbours*4 > points {
		return false
	}
	rows := slices.DeleteFunc(sheet{rows: len(s.Y)}.allRows(), func(i int) bool { return math.IsNaN(s.Y[i]) })
	s.X, s.Y = gather(s.X, rows), gather(s.Y, rows)
	return true
}

// smoothing says how lines are smoothed, if they are.
func (a *analysis) smoothing() string {
	switch amount := a.p.Float("smooth"); {
	case !a.is(line, area) || amount == 0 || int(amount) == 1:
		return ""
	case amount < 1:
		return fmt.Sprintf("Smoothed by an exponential moving average of weight %v. Values and the table are not smoothed.", amount)
	default:
		return "Smoothed by a moving average of the last " + units.Count(int(amount), "point") + ". Values and the table are not smoothed."
	}
}

// smoothed gives the series to draw: with smoothing, a line keeps its data behind it in grey.
func (a *analysis) smoothed(raw chart.Series) []chart.Series {
	if a.smoothing() == "" {
		return []chart.Series{raw}
	}
	smooth := raw
	if smooth.Y = chart.Smooth(raw.Y, a.p.Float("smooth")); a.is(area) || raw.Stack {
		return []chart.Series{smooth}
	}
	raw.Role = chart.Muted
	return []chart.Series{smooth, raw}
}

// heatmap has a row for each series or, without any, for each measure.
func (a *analysis) heatmap(p panel, rows []int) *report.Chart {
	by, h := a.drawn.columns[seriesAt], chart.Heatmap{Alt: a.sentence(p, rows)}
	h.X, h.Value = a.axes(p, rows)
	h.Value.Name, h.Y = p.name(), chart.Axis{Name: cmp.Or(a.p.Text("y_label"), by.Label)}
	for i, c := range p {
		for _, row := range rows {
			h.Cells = append(h.Cells, chart.HeatCell{X: int(a.drawn.columns[xAt].values[row]), Y: i + int(by.values[row]), Value: c.values[row]})
		}
		h.Y.Categories = append(h.Y.Categories, c.Label)
	}
	if a.seriesBy != "" {
		h.Y.Categories = by.keys.Labels
	}
	return h.Build()
}
