package browser_test

import (
	"bytes"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

// drawingsOf runs an engine, and gives the blocks that it shows under some names.
func drawingsOf(t *testing.T, engine, body string, show ...string) []report.Block {
	t.Helper()
	raw, unparsed := param.ParseTOML(body, 1)
	p, undecoded := analyses.Find(engine).Params.Decode(engine, raw)
	if problems := append(unparsed, undecoded...); problems != nil {
		t.Fatal(problems)
	}
	r, err := analyses.Find(engine).Analyse(p, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r.View(show).Blocks
}

func openDrawings(t *testing.T, engine, body string, show ...string) *browser.Page {
	t.Helper()
	page := openFigure(t, drawingsOf(t, engine, body, show...)...)
	page.WaitForChart(in(show[0], ".sb-chart"))
	return page
}

// textsAt is JavaScript for the text elements of one level of a chart: 0 for the drawing, 1 for its highlight.
func textsAt(name string, level int) string {
	return fmt.Sprintf(`%s.getZr().storage.getDisplayList(true).filter(e => e.type === "tspan" && e.zlevel === %d)`, instance(name), level)
}

func waitForHighlight(page *browser.Page, name, sortedTexts string) {
	page.Wait(textsAt(name, 1)+`.map(e => e.style.text).sort().join() === %s`, sortedTexts)
}

func waitForText(page *browser.Page, name, text string) {
	page.Wait(textsAt(name, 0)+`.some(e => e.style.text === %s)`, text)
}

// placeOfText finds where a chart writes a text.
func placeOfText(page *browser.Page, name, text string) browser.Point {
	corner := page.Within(in(name, ".sb-canvas"), 0, 0)
	page.Do(`new Promise(requestAnimationFrame)`) // on which the last zoom or drag is drawn
	at := browser.Eval[browser.Point](page, `(({x, y}) => ({x, y}))(`+textsAt(name, 0)+`.find(e => e.style.text === %s).parent.style)`, text)
	return browser.Point{X: corner.X + at.X, Y: corner.Y + at.Y}
}

func TestGanttDescribesOpsAndFollowsAMicrobatch(t *testing.T) {
	page := openDrawings(t, "schedule", "strategies = '1f1b'\ndevices = 3\nmicrobatches = 4", "gantt", "memory")
	tipAt := func(time, row float64, expected string) {
		t.Helper()
		page.Hover(browser.Point{})
		pointAt(page, "gantt", time, row)
		page.Wait(`$(%s).textContent === %s`, in("gantt", ".sb-tooltip"), expected)
	}
	tipAt(4, 0, "Device 0 waitsStart3 msDuration4 ms")
	tipAt(7, 2, "Device 2Backwardmicrobatch 1, stage 2Start6 msDuration2 msOn the critical path")
	waitForHighlight(page, "gantt", "1,1,1,1,1,1") // a forward and a backward on each device

	page.Hover(browser.Point{})
	waitForHighlight(page, "gantt", "")
	waitForText(page, "gantt", "Device 2")
	if ops := browser.Eval[int](page, textsAt("gantt", 0)+`.filter(e => e.style.text === "3").length`); ops < 6 {
		t.Errorf("%d ops of microbatch 3 are left after a highlight", ops)
	}

	op := browser.Eval[[]float64](page, instance("gantt")+`.convertToPixel("grid", [2.5, 0])`)
	corner := page.Within(in("gantt", ".sb-canvas"), 0, 0)
	click := browser.Point{X: corner.X + op[0], Y: corner.Y + op[1]}
	page.Drag(click, click)
	page.Hover(browser.Point{})
	waitForHighlight(page, "gantt", "2,2,2,2,2,2")

	if tip := pointAt(page, "memory", 5, 0); !strings.HasSuffix(tip, "Microbatches3|Activations3") {
		t.Errorf("memory: %q", tip)
	}
	waitForText(page, "memory", "peak 3")
}

func TestLargeGanttsShowOpsOnceZoomedTogether(t *testing.T) {
	page := openDrawings(t, "schedule", "devices = 16\nstages = 64\nmicrobatches = 256", "gantt", "memory")
	if slices.Contains(written(page, "gantt"), "127") {
		t.Error("32,768 ops are numbered")
	}
	page.Drag(page.Within(in("gantt", ".sb-canvas"), 0.53, 0.5), page.Within(in("gantt", ".sb-canvas"), 0.54, 0.5))
	waitForText(page, "gantt", "127")
	page.WaitForChart(in("memory", ".sb-chart"))
	page.Wait(instance("memory") + `.getOption().xAxis[0].min === ` + instance("gantt") + `.getOption().xAxis[0].min`)
}

func TestClusterLightsAndListsGroups(t *testing.T) {
	page := openDrawings(t, "topology", "nodes = 3\ntp = 2\npp = 5\norder = 'megatron'\nhosts = ['a{b}', '<img src=x>', 'c']", "cluster")

	page.Hover(placeOfText(page, "cluster", "13"))
	waitForHighlight(page, "cluster", "1,12,13,15,17,5,9,<img src=x>,a{b},c,dp,pp,pp,pp,pp,tp")
	want(t, page.Texts(".sb-groups :is(p, dt, dd)"), "Rank 13 GPU 5 of <img src=x> · tp rank 1 · replica 0 · stage 3",
		"tp", "12, 13 inside one node", "dp", "13, 15 inside one node", "pp", "1, 5, 9, 13, 17 across 3 nodes")

	page.Hover(browser.Point{})
	page.Click(".sb-finder input")
	page.Type("22")
	page.Wait(`$(".sb-groups p").textContent.endsWith("GPU 6 of c · idle")`)
	page.Type("2")
	page.Wait(`$(".sb-finder input").ariaInvalid === "true"`)

	page.Do(`Object.assign($(".sb-extras select"), {value: "tp"}).dispatchEvent(new Event("change"))`)
	page.Wait(`$(".sb-legend").textContent === "tp rank 01Idle (×)"`)
	page.CheckAccessibility()
}

func TestLargeClustersZoomToOneGPU(t *testing.T) {
	page := openDrawings(t, "topology", "nodes = 16384\ntp = 8\npp = 16", "cluster")
	page.Click(".sb-finder input")
	page.Type("100003")
	for range 5 {
		page.Click(".sb-zoomer button:nth-child(2)")
	}
	waitForText(page, "cluster", "node 12500")
	page.Wait(`$(".sb-groups").textContent.includes("35, 163, 291, 419, … 130979 (1,024 ranks, 128 apart)")`)

	before := placeOfText(page, "cluster", "node 12500")
	page.Drag(before, browser.Point{X: before.X + 100, Y: before.Y})
	page.Wait(textsAt("cluster", 0)+`.some(e => e.style.text === "node 12500" && Math.abs(e.parent.style.x + $(".sb-canvas").getBoundingClientRect().x - %s) < 2)`, before.X+100)

	page.Click(".sb-zoomer button:last-child")
	page.Wait(textsAt("cluster", 0) + `.length === 0`)
}

func TestAZoomedClusterIsSavedClearOfItsTitle(t *testing.T) {
	page := openDrawings(t, "topology", "nodes = 256\ntp = 8\npp = 16", "cluster")
	for range 2 {
		page.Click(".sb-zoomer button:nth-child(2)")
	}
	page.Click(".sb-chart .sb-menu summary")
	_, content := page.Download(".sb-chart .sb-menu button:first-child")
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	// The margin of the picture is 32 pixels, all in the colour of the page.
	for along := range picture.Bounds().Dy() {
		if picture.At(along, 30) != picture.At(0, 0) || picture.At(30, along) != picture.At(0, 0) {
			t.Fatalf("the drawing runs into the margin at %d", along)
		}
	}
}

func TestDrawingsFitAPhone(t *testing.T) {
	blocks := slices.Concat(
		drawingsOf(t, "topology", "tp = 4\npp = 4", "cluster"),
		drawingsOf(t, "topology", "nodes = 1\ngpus_per_node = 1", "cluster"),
		drawingsOf(t, "schedule", "strategies = 'zbv, dualpipe'", "gantt", "memory", "tradeoff"),
	)
	page := browser.NewPage(t)
	page.Resize(360, 800)
	page.SetScheme("dark")
	page.Visit(figureSite(t, blocks...).OnDisk() + "index.html")
	if charts := page.CheckCharts(); charts != 7 || browser.Eval[bool](page, `document.documentElement.scrollWidth > innerWidth`) {
		t.Errorf("%d charts, or a page wider than the window", charts)
	}
	if first, last := placeOfText(page, "cluster", "node 0"), placeOfText(page, "cluster", "node 7"); last.Y <= first.Y {
		t.Errorf("eight nodes stay in one row: %v, %v", first, last)
	}
}
