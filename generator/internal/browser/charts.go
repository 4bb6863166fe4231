package browser

import (
	"os"
	"path/filepath"
	"runtime"
)

// leastColored is how many pixels of a chart must have a hue. Axes and their text are near grey,
// so a chart that has only those is blank.
const leastColored = 60

// WaitForChart brings the first chart that matches a selector into view, and waits until it is drawn.
func (p *Page) WaitForChart(selector string) {
	p.t.Helper()
	p.Within(selector, 0, 0)
	p.Wait(`$(%s).dataset.state`, selector)
}

// CheckCharts visits every chart of the page, through its tabs and folds, and fails the test for
// each one that is blank, lacks a text alternative or does not fill its width. It counts them.
func (p *Page) CheckCharts() int {
	p.t.Helper()
	count := Eval[int](p, `$$(".sb-chart").length`)
	for i := range count {
		p.Do(`(chart => {
			const around = [];
			for (let element = chart; element; element = element.parentElement) around.unshift(element);
			for (const element of around) {
				if (element.matches("details")) element.open = true;
				if (element.matches("[role=tabpanel]")) document.getElementById(element.getAttribute("aria-labelledby")).click();
			}
			chart.scrollIntoView({block: "center", behavior: "instant"});
		})($$(".sb-chart")[%s])`, i)
		p.Wait(`(chart => chart.dataset.state === "failed" || chart.querySelector("canvas")?.clientWidth === chart.clientWidth)($$(".sb-chart")[%s])`, i)

		chart := Eval[struct {
			Key     string `json:"key"`
			Alt     string `json:"alt"`
			Colored int    `json:"colored"`
		}](p, `(chart => {
			let colored = 0;
			for (const canvas of chart.querySelectorAll("canvas")) {
				const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
				for (let at = 0; at < data.length; at += 4) {
					const chroma = Math.max(data[at], data[at + 1], data[at + 2]) - Math.min(data[at], data[at + 1], data[at + 2]);
					if (data[at + 3] > 128 && chroma > 40) colored++;
				}
			}
			return {key: chart.closest("[data-key]").dataset.key, alt: chart.querySelector("[role=img]").ariaLabel, colored};
		})($$(".sb-chart")[%s])`, i)
		if chart.Colored < leastColored {
			p.t.Errorf("chart %s is blank: %d coloured pixels", chart.Key, chart.Colored)
		}
		if chart.Alt == "" || chart.Alt == "Chart" {
			p.t.Errorf("chart %s has no text alternative", chart.Key)
		}
	}
	return count
}

// CheckAccessibility fails the test for each rule of axe-core that the page breaks as it stands.
func (p *Page) CheckAccessibility() {
	p.t.Helper()
	_, here, _, _ := runtime.Caller(0)
	axe, err := os.ReadFile(filepath.Join(filepath.Dir(here), "..", "..", "..", "themes", "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		Missing(p.t, "axe-core is not installed; run npm ci in themes")
	}
	// Left to preload styles, axe-core would fetch them, which fails from disk.
	violations := Eval[[]string](p, `(window.axe || (0, eval)(%s), await axe.run({preload: false})).violations.flatMap(
		rule => rule.nodes.map(node => rule.id + ": " + node.target + ": " + node.failureSummary))`, string(axe))
	for _, violation := range violations {
		p.t.Error(violation)
	}
}
