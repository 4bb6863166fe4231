package browser_test

import (
	"testing"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

// Each body is patched into the one before it, and must then read as it does when it replaces nothing.
func TestAPatchedBodyEqualsAFreshOne(t *testing.T) {
	t.Parallel()
	table := func(rows int) report.Block { return report.Block{Name: "runs", Title: "Runs", Table: runs(rows)} }
	half := func(block report.Block) report.Block {
		block.Half = true
		return block
	}
	renamed, whole := table(45), table(45)
	renamed.Table.Columns[1].Name = "wait"
	for i, row := range whole.Table.Rows {
		row[1] = float64(1000 - i) // which needs no decimals
	}
	var bodies []string
	for _, blocks := range [][]report.Block{
		{lines("a", "", 5), table(5)},
		{lines("a", "", 6), table(8), {Text: "<script>", Code: `<script type="application/json">`}},
		{table(3), lines("a", "", 7)},
		{half(lines("b", "", 4)), half(lines("a", "", 8)), table(1)},
		{under(table(40), "A"), under(lines("a", "", 9), "B")},
		{under(table(90), "A"), under(lines("a", "", 9), "C")},
		{},
		{renamed},
		{table(45)},
		{whole},
	} {
		bodies = append(bodies, figure.Body(viewOf(blocks...), figureOptions))
	}
	page := openFigure(t, lines("a", "", 4), table(4))
	page.WaitForChart(".sb-chart")
	const show = `(bodies => {
		for (const body of bodies) shardbookFigure.replaceBody($(".sb-figure"), body);
		const charts = $$(".sb-canvas").filter(e => e.checkVisibility()).map(e => echarts.getInstanceByDom(e));
		return [$(".sb-body").innerText, ...charts.map(chart => chart ? chart.getWidth() + " " + chart.getOption().series.map(s => s?.data?.length) : "not drawn")];
	})(%s)`
	page.Resize(1440, 3000)
	for i, body := range bodies[1:] {
		want(t, browser.Eval[[]string](page, show, []string{bodies[i], body}), browser.Eval[[]string](page, show, []string{"", body})...)
	}

	page.Do(show, bodies[len(bodies)-2:])
	page.Click("th[data-name=time] button")
	want(t, page.Texts("tbody tr:first-child td, .sb-pager > span"), "run 44 last", "956", "1–20 of 45 rows")
}
