package browser_test

import (
	"os"
	"slices"
	"strconv"
	"testing"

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

// BenchmarkRedraw times a change from its event to its frame, with the figure's top in a desktop window.
// The first change, which loads the engine, is reported apart.
func BenchmarkRedraw(b *testing.B) {
	for _, c := range []struct {
		name, engine, body, field string
		values                    []int
	}{
		{"topology", "topology", "", "tp", []int{2, 4, 8}},
		{"six strategies", "schedule", "strategies = ['1f1b', '1f1b_interleave', 'zb1p', 'zbv', 'dualpipe', 'dualpipe_v']", "forward", []int{2, 3, 1}},
		{"plan", "plan", "", "tp", []int{2, 4, 8}},
		{"1,649 rows", "leaderboard", "data = 'board.json'", "min_score", []int{1, 2, 3}},
	} {
		b.Run(c.name, func(b *testing.B) {
			browser.Require(b)
			files := map[string]string{"site.toml": `title = "Speed"`, "content/page.md": fence(c.engine, "id = 'a'\n"+c.body)}
			if c.engine == "leaderboard" {
				if os.Getenv("SHARDBOOK_CORPUS") == "" {
					b.Skip("needs the folder named by SHARDBOOK_CORPUS")
				}
				files["content/board.json"] = readFile(b, os.Getenv("SHARDBOOK_CORPUS"), "data/leaderboard/llmperf-2024-03-a100.json")
			}
			page := browser.Open(b, build(b, browser.Write(b, files)).Served(b)+"page.html")
			page.WaitForChart(".sb-chart")
			page.Do(`scrollTo(0, 0)`)
			var times []float64
			change := func() {
				value := strconv.Itoa(c.values[len(times)%len(c.values)])
				times = append(times, browser.Eval[float64](page, redraw, field("a", c.field), value))
			}
			for change(); b.Loop(); {
				change()
			}
			want(b, page.Texts(".sb-error"))
			later := slices.Sorted(slices.Values(times[1:]))
			b.ReportMetric(times[0], "first-ms")
			b.ReportMetric(later[len(later)/2], "median-ms")
			b.ReportMetric(later[len(later)-1], "worst-ms")
		})
	}
}
