package browser_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

func wave(name string, mark chart.Mark, points int) chart.Series {
	series := chart.Series{Name: name, Mark: mark}
	for i := range points {
		series.X, series.Y = append(series.X, float64(i)), append(series.Y, 2+math.Sin(float64(i+len(name))))
	}
	return series
}

func lines(name, zoom string, points int) report.Block {
	return report.Block{Name: name, Title: name, Chart: chart.XY{
		Alt: "Two waves.", Zoom: zoom, X: chart.Axis{Name: "Time", Unit: "ms"}, Y: chart.Axis{Name: "Load"},
		Series: []chart.Series{wave("up", chart.Line, points), wave("down", chart.Line, points)},
	}.Build()}
}

// instance is JavaScript for the ECharts instance of the named block.
func instance(name string) string {
	return fmt.Sprintf(`echarts.getInstanceByDom($(%q))`, in(name, ".sb-canvas"))
}

// written lists the texts on a chart's canvas.
func written(page *browser.Page, name string) []string {
	return browser.Eval[[]string](page, instance(name)+`.getZr().storage.getDisplayList().filter(e => e.type === "tspan").map(e => e.style.text)`)
}

// pointAt moves the mouse to coordinates of a chart, and gives the tooltip's text.
func pointAt(page *browser.Page, name string, x, y float64) string {
	page.WaitForChart(in(name, ".sb-chart"))
	corner := page.Within(in(name, ".sb-canvas"), 0, 0)
	pixel := browser.Eval[[]float64](page, instance(name)+`.convertToPixel("grid", [%s, %s])`, x, y)
	page.Hover(browser.Point{X: corner.X + pixel[0], Y: corner.Y + pixel[1]})
	page.Wait(`$(%s)`, in(name, ".sb-tooltip"))
	return strings.Join(browser.Eval[[]string](page, `[...$(%s).children].map(line => line.textContent)`, in(name, ".sb-tooltip")), "|")
}

func everyKindOfChart() []report.Block {
	zero, nan := 0.0, math.NaN()
	long := chart.Axis{Name: "Model"}
	for i := range 6 {
		long.Categories = append(long.Categories, fmt.Sprintf("an-organisation/a-model-with-a-very-long-name-%d", i))
	}
	stacked := func(series chart.Series) chart.Series { series.Stack = true; return series }
	bubbles := wave("bubbles", chart.Points, 6)
	bubbles.Size, bubbles.Callouts = bubbles.Y, long.Categories
	spread := wave("spread", chart.Bar, 6)
	spread.Low, spread.High = slices.Repeat([]float64{0.5}, 6), slices.Repeat([]float64{3.5}, 6)
	boxes := chart.Series{Name: "a", Mark: chart.Box, Boxes: []chart.BoxStats{chart.Boxes(0, []float64{-3, 1, 2, 8}), chart.Boxes(1, nil)}}
	limit := []chart.Rule{{Label: "A limit", At: 9}}

	var blocks []report.Block
	for i, xy := range []chart.XY{
		{Series: []chart.Series{{X: []float64{0}, Y: []float64{0}, Mark: chart.Points, Role: chart.Bold}}},
		{Series: []chart.Series{stacked(wave("a", chart.Area, 9)), stacked(wave("bb", chart.Area, 5)), wave("c", chart.Step, 99)}, Rules: limit},
		{X: chart.Axis{Log: true, Unit: "B"}, Y: chart.Axis{Log: true}, Series: []chart.Series{{X: []float64{4, 1 << 20, 1 << 34}, Y: []float64{1e-4, 3, 2e9}}}},
		{Series: []chart.Series{{X: []float64{1.7e9, 1.7e9 + 1}, Y: []float64{1000.01, 1000.02}}}},
		{Series: []chart.Series{bubbles}, Size: chart.Axis{Name: "Memory"}},
		{X: long, Series: []chart.Series{spread, wave("b", chart.Bar, 6)}, Rules: limit},
		{X: long, Y: chart.Axis{Log: true}, Series: []chart.Series{stacked(wave("a", chart.Bar, 6)), stacked(wave("b", chart.Bar, 6))}},
		{X: long, Series: []chart.Series{boxes, wave("a", chart.Points, 1)}},
		{X: long, Series: []chart.Series{wave("a", chart.Line, 6)}},
		history(),
		{Series: []chart.Series{stacked(wave("a", chart.Fill, 9)), stacked(wave("bb", chart.Fill, 9))}, Bands: []chart.Band{{Label: "Warm-up", To: 1, OnX: true}}},
		{Series: []chart.Series{chart.Histogram(chart.Edges(bubbles.Y, 0, false), bubbles.Y)}},
	} {
		xy.Alt = "A chart."
		blocks = append(blocks, report.Block{Name: fmt.Sprint("xy", i), Chart: xy.Build()})
	}
	return append(blocks, report.Block{Name: "heat", Chart: chart.Heatmap{
		Alt: "A heat map.", X: long, Y: long, Value: chart.Axis{Name: "Time", Unit: "ms", Min: &zero},
		Cells: []chart.HeatCell{{}, {X: 1, Value: 4}, {X: 2, Value: nan, Note: "refused"}},
	}.Build()})
}

// misplaced is JavaScript that lists the texts of all charts that overlap or leave their canvas.
const misplaced = `$$(".sb-canvas").flatMap(host => {
	const chart = echarts.getInstanceByDom(host);
	const texts = chart.getZr().storage.getDisplayList().filter(e => e.type === "tspan" && e.style.text).map(e => {
		const box = e.getBoundingRect().clone();
		box.applyTransform(e.getComputedTransform());
		return {text: e.style.text, box, level: !e.getComputedTransform()?.[1]};
	});
	const inside = ({x, y, width, height}) => x > -2 && y > -2 && x + width < chart.getWidth() + 2 && y + height < chart.getHeight() + 2;
	const shared = (a, b, at, size) => Math.min(a[at] + a[size], b[at] + b[size]) - Math.max(a[at], b[at]);
	const collide = (a, b) => a.level && b.level && shared(a.box, b.box, "x", "width") > 2 && shared(a.box, b.box, "y", "height") > 3;
	return texts.flatMap((a, i) => [
		...(inside(a.box) ? [] : [a.text + " is cut off"]),
		...texts.slice(0, i).filter(b => collide(a, b)).map(b => a.text + " overlaps " + b.text),
	]).map(fault => host.closest("[data-key]").dataset.key + ": " + fault);
})`

func TestEveryKindOfChartFitsAtAnyWidth(t *testing.T) {
	t.Parallel()
	page := openFigure(t, everyKindOfChart()...)
	for _, width := range []int64{1440, 360} {
		page.Resize(width, 900)
		page.CheckCharts()
		want(t, browser.Eval[[]string](page, misplaced))
		if browser.Eval[int64](page, `document.documentElement.scrollWidth`) > width {
			t.Errorf("the page is wider than %d", width)
		}
	}
	for name, texts := range map[string][]string{"xy2": {"1 MiB"}, "xy3": {"1,000.01", "1,000.02"}, "heat": {"0", "4", "–"}} {
		for _, text := range texts {
			if got := written(page, name); !slices.Contains(got, text) {
				t.Errorf("%s: no %q in %q", name, text, got)
			}
		}
	}
	page.Resize(1440, 900)
	page.CheckCharts()
	if got := pointAt(page, "xy1", 2, 1); !strings.HasPrefix(got, "2|a2.14|bb1.24|c2.14|Total3.38") {
		t.Errorf("the stack's tooltip reads %q", got)
	}
	if got := pointAt(page, "heat", 2, 0); !strings.HasSuffix(got, "Time–|refused") {
		t.Errorf("the gap's tooltip reads %q", got)
	}
}

func TestHostileTextStaysTextInCharts(t *testing.T) {
	t.Parallel()
	const hostile = `</script><img src=x onerror=alert(1)>{b}{a|c}__f__`
	axis, texts := chart.Axis{Name: hostile, Categories: []string{hostile}}, []string{hostile}
	point := chart.Series{Name: hostile, Mark: chart.Points, X: []float64{0}, Y: []float64{1}, Labels: texts, Notes: texts, Callouts: []string{"{b}{a|c}"}}
	page := openFigure(t,
		report.Block{Name: "points", Title: hostile, Chart: chart.XY{
			X: axis, Y: chart.Axis{Unit: hostile}, Series: []chart.Series{point, {Name: "other"}}, Rules: []chart.Rule{{Label: "{c}", At: 2}},
		}.Build()},
		report.Block{Name: "line", Chart: chart.XY{Series: []chart.Series{wave(hostile, chart.Line, 3)}}.Build()},
		report.Block{Name: "heat", Chart: chart.Heatmap{X: axis, Y: axis, Cells: []chart.HeatCell{{Value: 1, Note: hostile}}}.Build()},
		report.Block{Name: "table", Table: &report.Table{
			Columns: []report.Column{{Name: hostile}, {Name: "link"}},
			Rows:    [][]any{{hostile, report.Cell{Value: "x", Link: "javascript:alert(1)"}}, {texts, nil}},
		}},
	)
	for name, y := range map[string]float64{"points": 1, "line": 2, "heat": 0} {
		if got := pointAt(page, name, 0, y); !strings.Contains(got, hostile) {
			t.Errorf("the tooltip of %s reads %q", name, got)
		}
	}
	for _, text := range []string{hostile, "{b}{a|c}", "{c}"} {
		if got := written(page, "points"); !slices.Contains(got, text) {
			t.Errorf("no %q in %q", text, got)
		}
	}
	want(t, page.Texts(in("points", ".sb-legend button")), hostile, "other")
	page.Click("th button")
	want(t, page.Texts(firstCells), hostile, hostile)
	if browser.Eval[bool](page, `Boolean($(".sb-figure :is(img, a)"))`) {
		t.Error("text became markup")
	}

	page.Click(in("points", ".sb-menu summary"))
	_, picture := page.Download(in("points", ".sb-menu button:last-child"))
	if err := xml.Unmarshal(picture, new(struct{})); err != nil || bytes.Contains(picture, []byte("<img")) {
		t.Errorf("the SVG is broken or holds markup: %v", err)
	}
}

func TestChartsOfAGroupZoomTogetherAndLeaveScrollingAlone(t *testing.T) {
	t.Parallel()
	page := openFigure(t, lines("a", "time", 101), lines("other", "apart", 101), lines("b", "time", 101))
	shows := func(name string, from, to float64) {
		t.Helper()
		page.WaitForChart(in(name, ".sb-chart"))
		page.Wait(`(({min, max}) => Math.abs(min - %s) < 0.5 && Math.abs(max - %s) < 0.5)(`+instance(name)+`.getOption().xAxis[0])`, from, to)
	}
	shows("a", 0, 100)
	page.Click(in("a", `[aria-label^="Zoom in"]`))
	shows("b", 25, 75)
	shows("other", 0, 100)
	page.Click(in("b", `[aria-label="Pan right"]`))
	shows("a", 50, 100)

	corner := page.Within(in("a", ".sb-canvas"), 0, 0.5)
	at := func(x float64) browser.Point {
		return browser.Point{X: corner.X + browser.Eval[float64](page, instance("a")+`.convertToPixel({xAxisIndex: 0}, %s)`, x), Y: corner.Y}
	}
	page.Drag(at(80), at(60))
	shows("a", 60, 80)

	before := browser.Eval[float64](page, `scrollY`)
	page.Wheel(at(70), 100)
	page.Wait(`scrollY > %s`, before)
	shows("b", 60, 80)
	page.Click(in("b", ".sb-zoom button:first-child"))
	shows("a", 0, 100)
}

func TestTheLegendHidesSeriesAndChartsFollowTheScheme(t *testing.T) {
	t.Parallel()
	page := openFigure(t, lines("a", "", 9))
	colors := instance("a") + `.getOption().series.filter(s => s.type === "line").map(s => s.color).join()`
	page.WaitForChart(".sb-chart")
	page.Click(".sb-legend button")
	page.Wait(colors + ` === getComputedStyle($("html")).getPropertyValue("--series-2").trim()`)
	page.CheckAccessibility()

	light := browser.Eval[string](page, colors)
	page.SetScheme("dark")
	page.Wait(colors+` !== %s`, light)
	want(t, page.Texts(".sb-legend [aria-pressed=false]"), "up")
	page.CheckAccessibility()
}

func TestChartsDownloadWithTheirLegend(t *testing.T) {
	t.Parallel()
	page := openFigure(t, lines("a", "", 9))
	page.WaitForChart(".sb-chart")
	page.Click(".sb-menu summary")
	name, content := page.Download(".sb-menu button:last-child")
	for _, text := range []string{">up<", ">down<", ">Time (ms)<"} {
		if name != "test-a.svg" || !bytes.Contains(content, []byte(text)) {
			t.Errorf("%s lacks %s", name, text)
		}
	}
	page.Click(".sb-menu summary")
	_, content = page.Download(".sb-menu button:first-child")
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	blue := 0
	for y := range picture.Bounds().Dy() {
		if r, _, b, _ := picture.At(picture.Bounds().Dx()/2, y).RGBA(); b > 2*r {
			blue++
		}
	}
	if blue == 0 {
		t.Error("no blue line crosses the middle of the PNG")
	}
}
