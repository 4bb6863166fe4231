package browser_test

import (
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

// redraw is JavaScript that changes a field and gives the milliseconds until the frame that shows the result.
const redraw = `await new Promise(done => {
	const [field, figure] = [$(%s), $(".sb-figure")];
	const watch = new MutationObserver(() => {
		if ("computing" in figure.dataset) return;
		watch.disconnect();
		requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
	});
	watch.observe(figure, {attributes: true});
	const start = performance.now();
	field.value = %s;
	field.dispatchEvent(new Event("input", {bubbles: true}));
})`

// A speedCase is a figure, and a field of it that takes the values in turn.
type speedCase struct {
	name, engine, body, field string
	values                    []int
}

var speedCases = []speedCase{
	{"topology", "topology", "", "tp", []int{2, 4, 8}},
	{"six strategies", "schedule", "strategies = ['1f1b', '1f1b_interleave', 'zb1p', 'zbv', 'dualpipe', 'dualpipe_v']", "forward", []int{2, 3, 1}},
	{"plan", "plan", "", "tp", []int{2, 4, 8}},
	{"1,649 rows", "leaderboard", "data = 'board.json'", "min_score", []int{30, 31, 29}},
}

func (c speedCase) build(b *testing.B) browser.Site {
	browser.Require(b)
	files := map[string]string{"site.toml": `title = "Speed"`, "content/page.md": fence(c.engine, "id = 'a'\n"+c.body)}
	if c.engine == "leaderboard" {
		if os.Getenv("SHARDBOOK_CORPUS") == "" {
			b.Skip("needs the folder named by SHARDBOOK_CORPUS")
		}
		files["content/board.json"] = readFile(b, os.Getenv("SHARDBOOK_CORPUS"), "data/leaderboard/llmperf-2024-03-a100.json")
	}
	return build(b, browser.Write(b, files))
}

// openAtTop shows the figure's top in a desktop window, with an empty cache.
func openAtTop(b *testing.B, root string) *browser.Page {
	page := browser.Open(b, root+"page.html")
	page.WaitForChart(".sb-chart")
	page.Do(`scrollTo(0, 0)`)
	return page
}

func (c speedCase) change(page *browser.Page, turn int) (ms float64) {
	return browser.Eval[float64](page, redraw, field("a", c.field), strconv.Itoa(c.values[turn%len(c.values)]))
}

func reportTimes(b *testing.B, times []float64) {
	slices.Sort(times)
	b.ReportMetric(times[0], "best-ms")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)-1], "worst-ms")
}

// BenchmarkRedraw times a change from its event to its frame, once the engine has loaded.
func BenchmarkRedraw(b *testing.B) {
	for _, c := range speedCases {
		b.Run(c.name, func(b *testing.B) {
			page := openAtTop(b, c.build(b).Served(b))
			var times []float64
			for c.change(page, 0); b.Loop(); {
				times = append(times, c.change(page, len(times)+1))
			}
			want(b, page.Texts(".sb-error"))
			reportTimes(b, times)
		})
	}
}

// BenchmarkFirstChange times the change that loads the engine. No pointer or focus comes before it,
// so the download has no head start.
func BenchmarkFirstChange(b *testing.B) {
	link := browser.Link{BitsPerSecond: 20e6, RoundTrip: 40 * time.Millisecond}
	for _, c := range speedCases {
		b.Run(c.name, func(b *testing.B) {
			root := c.build(b).ServedOver(b, link)
			var times []float64
			for b.Loop() {
				page := openAtTop(b, root)
				if page.Requested("assets/engine") {
					b.Fatal("the engine loaded before the change")
				}
				times = append(times, c.change(page, 0))
				want(b, page.Texts(".sb-error"))
				page.Visit("about:blank") // which ends its worker
			}
			reportTimes(b, times)
		})
	}
}
