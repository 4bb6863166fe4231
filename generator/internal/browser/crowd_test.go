package browser_test

import (
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestEachPointOfACrowdIsDrawnAndHasItsTooltip(t *testing.T) {
	t.Parallel()
	lone := chart.Series{Name: "lone", Mark: chart.Points, X: []float64{100, 500}, Y: []float64{9, 7}, Labels: []string{"<b>first</b>", "second"}}
	page := openFigure(t, report.Block{Name: "a", Chart: chart.XY{
		Alt: "A crowd.", X: chart.Axis{Name: "Time"}, Y: chart.Axis{Name: "Load"},
		Series: []chart.Series{wave("many", chart.Points, 600), lone},
	}.Build()})
	page.CheckCharts()
	if elements := browser.Eval[int](page, instance("a")+`.getZr().storage.getDisplayList().length`); elements > 100 {
		t.Errorf("602 points take %d elements", elements)
	}
	const isPainted = `(chart => chart.getDom().querySelector("canvas").getContext("2d").getImageData(...chart.convertToPixel("grid", [%s, %s]), 1, 1).data[3] > 128)`
	for at, want := range map[[2]float64]bool{{100, 9}: true, {500, 7}: true, {130, 8.7}: false} {
		if got := browser.Eval[bool](page, isPainted+`(`+instance("a")+`)`, at[0], at[1]); got != want {
			t.Errorf("at %v, painted is %v", at, got)
		}
	}
	// The pointer need only be near.
	if got := pointAt(page, "a", 103, 9); got != "<b>first</b>|lone|Time100|Load9" {
		t.Errorf("the tooltip reads %q", got)
	}
	page.Hover(page.Within(in("a", ".sb-canvas"), 0.5, 0.1))
	page.Wait(`!$(".sb-ring") && !$(".sb-tooltip")?.checkVisibility({visibilityProperty: true, opacityProperty: true})`)

	page.Click(in("a", ".sb-menu summary"))
	_, picture := page.Download(in("a", ".sb-menu button:last-child"))
	if arcs := strings.Count(string(picture), "A"); arcs < 600 {
		t.Errorf("the SVG image has %d arcs", arcs)
	}
}
