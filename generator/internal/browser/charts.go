package browser

import (
	"os"
	"path/filepath"
)

// leastMarked is how many pixels a chart's series must paint for it not to count as blank.
const leastMarked = 30

// markedPixels is JavaScript that counts the pixels of a chart that have a hue, which axes and their
// text lack. For a chart all in grey, it counts those that go when its series are taken away.
const markedPixels = `(host => {
	const pixels = chart => (canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data)(chart.renderToCanvas());
	const count = (data, test) => {
		let found = 0;
		for (let at = 0; at < data.length; at += 4) if (test(at)) found++;
		return found;
	};
	const colored = [...host.querySelectorAll("canvas")].reduce((sum, canvas) => {
		const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		const chroma = at => Math.max(data[at], data[at + 1], data[at + 2]) - Math.min(data[at], data[at + 1], data[at + 2]);
		return sum + count(data, at => data[at + 3] > 128 && chroma(at) > 40);
	}, 0);
	if (colored > 0) return colored;

	const chart = echarts.getInstanceByDom(host);
	const bare = echarts.init(document.createElement("div"), null, {width: chart.getWidth(), height: chart.getHeight()});
	bare.setOption({...chart.getOption(), series: []});
	const [full, empty] = [pixels(chart), pixels(bare)];
	bare.dispose();
	return count(full, at => full[at + 3] - empty[at + 3] > 32);
})`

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
			Key    string `json:"key"`
			Alt    string `json:"alt"`
			Marked int    `json:"marked"`
		}](p, `(host => ({key: host.closest("[data-key]").dataset.key, alt: host.ariaLabel, marked: `+markedPixels+`(host)}))($$(".sb-canvas")[%s])`, i)
		if chart.Marked < leastMarked {
			p.t.Errorf("chart %s is blank: its series paint %d pixels", chart.Key, chart.Marked)
		}
		if chart.Alt == "" || chart.Alt == "Chart" {
			p.t.Errorf("chart %s has no text alternative", chart.Key)
		}
	}
	return count
}

// axePath is found before any test changes the working folder. If that fails, reading it does too.
var axePath, _ = filepath.Abs(filepath.Join("..", "..", "..", "themes", "node_modules", "axe-core", "axe.min.js"))

// CheckAccessibility fails the test for each rule of axe-core that the page breaks as it stands.
func (p *Page) CheckAccessibility() {
	p.t.Helper()
	axe, err := os.ReadFile(axePath)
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
