package browser_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

func under(block report.Block, tabs ...string) report.Block {
	block.Tabs = tabs
	return block
}

func folded(block report.Block) report.Block {
	block.Folded = true
	return block
}

func nestedTabs() []report.Block {
	return []report.Block{
		{Text: "a1", Tabs: []string{"A", "one"}}, {Text: "a2", Tabs: []string{"A", "two"}},
		{Text: "b1", Tabs: []string{"B", "one"}}, {Text: "b2", Tabs: []string{"B", "two"}, Table: runs(2), Code: "code"},
	}
}

func TestTabsWorkByKeyboard(t *testing.T) {
	t.Parallel()
	page := openFigure(t, nestedTabs()...)
	page.Click("[role=tab]")
	page.Type(kb.Tab + kb.End)
	want(t, page.Texts(".sb-text"), "a2")
	page.Do(`$("[role=tab]").focus()`)
	page.Type(kb.ArrowLeft)
	want(t, page.Texts(".sb-text"), "b2")
	want(t, page.Texts("[aria-selected=true]"), "B", "two")
	page.CheckAccessibility()
}

func TestAFigureReadsWithoutScripts(t *testing.T) {
	t.Parallel()
	site := figureSite(t, nestedTabs()...)
	page := browser.NewPage(t)
	page.DisableScripts()
	page.Visit(site.OnDisk() + "index.html")
	want(t, page.Texts(".sb-panel-title, .sb-text"), "A", "one", "a1", "two", "a2", "B", "one", "b1", "two", "b2")
	want(t, page.Texts(firstCells), "run 0", "run 1 last")
	want(t, page.Texts("[role=tab]"))
}

func TestHiddenChartsFillTheirContainerOnceShown(t *testing.T) {
	t.Parallel()
	page := openFigure(t, under(lines("first", "", 9), "A"), under(lines("tabbed", "", 9), "B"), folded(lines("folded", "", 9)))
	page.WaitForChart(in("first", ".sb-chart"))
	if drawn := browser.Eval[int](page, `$$("canvas").length`); drawn != 1 {
		t.Errorf("%d charts were drawn while one could be seen", drawn)
	}
	page.CheckCharts()
	page.Do(`$(".sb-figure").style.width = "500px"`)
	page.CheckCharts()
}

func TestEveryChartIsPrintedInLight(t *testing.T) {
	t.Parallel()
	site := figureSite(t, under(lines("first", "", 9), "A"), under(lines("heavy", "", 5000), "B"), folded(lines("folded", "", 9)))
	page := browser.NewPage(t)
	page.SetScheme("dark")
	page.Visit(site.OnDisk() + "index.html")
	page.Do(`addEventListener("beforeprint", () => window.printed = $$(".sb-still").map(
		picture => picture.closest("details:not([open])") ? "folded" : picture.innerHTML))`)
	page.Print()

	pictures := browser.Eval[[]string](page, `printed`)
	for _, picture := range pictures {
		if !strings.Contains(picture, "#2672c4") || !strings.Contains(picture, ">down<") {
			t.Errorf("a printed chart lacks the light colours or its legend: %.300s", picture)
		}
	}
	if len(pictures) != 3 {
		t.Errorf("%d charts were printed, want 3", len(pictures))
	}
	page.Wait(`!$(".sb-still, details.sb-block[open]")`)
}

func TestBlocksPastThePagesLimitStillArrive(t *testing.T) {
	t.Parallel()
	page := openFigure(t, folded(report.Block{Code: strings.Repeat("line\n", 150_000)}), lines("late", "", 9))
	page.WaitForChart(".sb-chart")
	if !page.Requested("assets/data/") || page.CheckCharts() != 1 {
		t.Error("the chart did not come from a part")
	}
}

func TestANewBodyKeepsTheReadersChoices(t *testing.T) {
	t.Parallel()
	result := func(size int) []report.Block {
		return []report.Block{
			{Text: "first", Tabs: []string{"A"}}, under(lines("chart", "", size), "B"),
			folded(report.Block{Name: "runs", Table: runs(size), Tabs: []string{"B"}}),
		}
	}
	page := openFigure(t, result(5)...)
	page.Click("[role=tab]:nth-child(2)")
	page.WaitForChart(".sb-chart")
	for _, control := range []string{".sb-legend button", "summary.sb-block-title", "th button", "th button", ".sb-table summary", ".sb-table label:last-child"} {
		page.Click(control)
	}
	page.Within(".sb-chart", 0, 0)

	// All is read in the task that replaces the body, so no frame can have shown anything else.
	got := browser.Eval[[]string](page, `(canvas => {
		shardbookFigure.replaceBody($(".sb-figure"), %s);
		const series = `+instance("chart")+`.getOption().series.filter(s => s?.type === "line");
		return [
			String(canvas === $("canvas")), ...series.map(s => s.name + s.data.length), $("[aria-selected=true]").textContent,
			...$$("details[open] tbody tr:first-child td").map(cell => cell.textContent),
		];
	})($("canvas"))`, figure.Body(viewOf(result(8)...), figureOptions))
	want(t, got, "true", "down8", "B", "run 7 last", "3.5", "7")
}
