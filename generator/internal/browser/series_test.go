package browser_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

const (
	firstOfMarch = 1709251200
	oneDay       = 86400
)

// history has a point a day for 60 days, and events that crowd at the end.
func history() chart.XY {
	runs := wave("runs", chart.Line, 60)
	for i := range runs.X {
		runs.X[i], runs.Links = firstOfMarch+oneDay*runs.X[i], append(runs.Links, fmt.Sprint("https://example.org/commit/", i))
	}
	events := []chart.Event{{Label: "New kernel", At: runs.X[5], Notes: "12% faster"}, {Label: "Out of memory", At: runs.X[24], Alert: true}}
	for hour := range 200 {
		events = append(events, chart.Event{Label: "Restart", At: runs.X[45] + 3600*float64(hour)})
	}
	return chart.XY{
		Alt: "A history.", X: chart.Axis{Time: true}, Y: chart.Axis{Name: "Time", Unit: "s"}, Zoom: "time",
		Series: []chart.Series{runs}, Events: events, Bands: []chart.Band{{Label: "Planned", From: 3.2, To: 4}},
	}
}

func wantWritten(t *testing.T, page *browser.Page, name string, texts ...string) {
	t.Helper()
	got := written(page, name)
	for _, text := range texts {
		if !slices.Contains(got, text) {
			t.Errorf("no %q in %q", text, got)
		}
	}
}

func TestAHistoryHasDatesEventsAndLinks(t *testing.T) {
	t.Parallel()
	xy := history()
	page := openFigure(t, report.Block{Name: "a", Chart: xy.Build()})
	x, y := xy.Series[0].X[10], xy.Series[0].Y[10]
	if got := pointAt(page, "a", x, y); !strings.HasPrefix(got, "2024-03-11|") || !strings.Contains(got, "example.org") {
		t.Errorf("the tooltip reads %q", got)
	}
	wantWritten(t, page, "a", "Mar 11", "Date (2024)", "Planned", "New kernel", "Out of memory")

	corner := page.Within(in("a", ".sb-canvas"), 0, 0)
	pixel := browser.Eval[[]float64](page, instance("a")+`.convertToPixel("grid", [%s, %s])`, x, y)
	at := browser.Point{X: corner.X + pixel[0], Y: corner.Y + pixel[1]}
	page.Do(`window.open = (address) => (window.opened = address)`)
	page.Drag(at, at)
	page.Wait(`window.opened === "https://example.org/commit/10"`)

	marker := browser.Eval[[]float64](page, `(chart => [chart.convertToPixel({xAxisIndex: 0}, %s), chart.getOption().grid[0].top - 10])(`+instance("a")+`)`, xy.Events[0].At)
	page.Hover(browser.Point{X: corner.X + marker[0], Y: corner.Y + marker[1]})
	page.Wait(`$(".sb-tooltip").textContent === "New kernel2024-03-0612% faster"`)

	page.Drag(at, browser.Point{X: at.X + 12, Y: at.Y})
	page.Wait(instance("a") + `.getOption().xAxis[0].name.includes("2024-03-11, UTC")`)
	wantWritten(t, page, "a", "12:00")
}

func TestZoomingBringsBackThinnedPoints(t *testing.T) {
	t.Parallel()
	long := wave("load", chart.Line, 30_000)
	long.Y[12_345] = 100
	page := openFigure(t, report.Block{Name: "a", Chart: chart.XY{Alt: "A long line.", Series: []chart.Series{long}, Zoom: "x"}.Build()})
	page.WaitForChart(".sb-chart")
	points := instance("a") + `.getOption().series[0].data`
	if got := page.Texts(".sb-caption")[0]; !strings.HasSuffix(got, "Zoom in to see all of them.") || page.Requested("assets/data/") {
		t.Errorf("the caption is %q, or the detail was fetched before it was wanted", got)
	}
	page.Wait(points + `.some(([x, y]) => x === 12345 && y === 100)`)
	for range 4 {
		page.Click(`[aria-label^="Zoom in"]`)
	}
	page.Wait(`(points => points.length > 1800 && points.length < 1900 && points.every(([x], i) => x === points[0][0] + i))(` + points + `)`)
	if top := browser.Eval[float64](page, instance("a")+`.getOption().yAxis[0].max`); top > 4 {
		t.Errorf("the y axis still reaches %v, for a spike that is out of view", top)
	}
}

func TestAHistogramNamesItsBins(t *testing.T) {
	t.Parallel()
	bins := chart.Histogram([]float64{0, 10, 20, 30}, []float64{1, 11, 12, 19, 25, math.NaN()})
	page := openFigure(t, report.Block{Name: "a", Chart: chart.XY{Y: chart.Axis{Name: "Rows"}, Series: []chart.Series{bins}}.Build()})
	if got := pointAt(page, "a", 19, 1); got != "10 to 20|Rows3" {
		t.Errorf("the tooltip reads %q", got)
	}
}

func TestNoRuleRunsThroughTheValueOfABar(t *testing.T) {
	t.Parallel()
	page := openFigure(t, report.Block{Name: "a", Chart: chart.XY{
		Y: chart.Axis{Categories: []string{"Memory"}}, Rules: []chart.Rule{{Label: "Capacity", At: 80, OnX: true}},
		Series: []chart.Series{{Mark: chart.Bar, X: []float64{78.5}, Y: []float64{0}}},
	}.Build()})
	page.WaitForChart(".sb-chart")
	gap := browser.Eval[float64](page, `(chart => chart.getZr().storage.getDisplayList().find(e => e.style.text === "78.5").getBoundingRect().x -
		chart.convertToPixel({xAxisIndex: 0}, 80))(`+instance("a")+`)`)
	if gap < 0 {
		t.Errorf("the value starts %v pixels before the rule", -gap)
	}
}

func TestAClickOnTheLegendLeavesNoSeriesFaded(t *testing.T) {
	t.Parallel()
	page := openFigure(t, lines("a", "", 9))
	page.WaitForChart(".sb-chart")
	faded := instance("a") + `.getZr().storage.getDisplayList(true).filter(e => e.currentStates.includes("blur")).length`
	entry := page.Within(".sb-legend button", 0.5, 0.5)
	for _, pressed := range []string{"false", "true"} {
		page.Hover(entry)
		page.Click(".sb-legend button")
		page.Wait(`$(".sb-legend button").ariaPressed === %s`, pressed)
		page.Hover(browser.Point{X: entry.X + 1, Y: entry.Y})
		page.Hover(browser.Point{X: 5, Y: 5})
		page.Do(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
		page.Wait(faded + ` === 0`)
	}
	page.Hover(entry)
	page.Wait(faded + ` > 0`)
}
