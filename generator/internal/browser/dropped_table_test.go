package browser_test

import (
	"fmt"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestADroppedTableIsDrawnAndKeepsItsZoomOverAChange(t *testing.T) {
	page := browser.Open(t, buildLive(t, fence("chart", "id = 'c'\nupload = true")).OnDisk()+livePage)
	table := "date,run,loss\n"
	for day := 1; day <= 28; day++ {
		table += fmt.Sprintf("2025-02-%02d,a,%d\n2025-02-%02d,b,%d\n", day, 100-day, day, 90-2*day)
	}
	drop(page, "runs.csv", table)
	page.WaitForChart(".sb-chart")
	want(t, page.Texts(".sb-legend button"), "a", "b")
	page.Click(`[aria-label^="Zoom in"]`)
	page.Click(".sb-legend button")
	page.Click("[data-name=rows] summary")
	page.Fill("[data-name=rows] .sb-filter input", "loss>97")

	page.Choose("[data-field=type] select", "area")
	page.WaitForChart(".sb-chart")
	page.Wait(`(series => series.length === 1 && series[0].areaStyle && series[0].data.length === 16)(` +
		instance("chart") + `.getOption().series.filter(s => s.type === "line"))`)
	want(t, page.Texts(in("rows", firstCells)), "a", "a")
}
