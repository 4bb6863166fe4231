package browser_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

// longPage has charts whose height only the browser can tell.
func longPage(opening string, nodes int) string {
	text := "# Long\n\n" + opening + "\n\n```plan\nlive = false\n```\n\n"
	for i := range 3 {
		text += fmt.Sprintf("## S%d\n\n```topology\nid = 't%d'\nnodes = %d\ntp = 8\npp = 2\nlive = false\n```\n\n", i, i, nodes)
		text += "```schedule\nstrategies = ['1f1b', 'zbv']\nlive = false\n```\n\n" + fmt.Sprintf("After section %d.\n\n", i)
	}
	return text + strings.Repeat("The end.\n\n", 30)
}

const allSettled = `document.readyState === "complete" && $$(".sb-chart").every(chart => {
	const {top, bottom, width} = chart.getBoundingClientRect();
	return chart.dataset.state || width === 0 || bottom < 0 || top > innerHeight || !chart.checkVisibility();
})`

func TestSavesAndReloadsKeepThePlaceAndTheChoices(t *testing.T) {
	url, save := startPreview(t, map[string]string{"site.toml": "title = 'W'", "content/a.md": longPage("First.", 32)})
	page := browser.Open(t, url+"a.html")
	top := func() float64 {
		page.Wait(allSettled)
		return browser.Eval[float64](page, `$("#s2").getBoundingClientRect().top`)
	}

	height := browser.Eval[float64](page, `document.documentElement.scrollHeight`)
	page.Click(`.outline a[href="#s2"]`)
	if got, line := top(), browser.Eval[float64](page, `parseFloat(getComputedStyle($("html")).scrollPaddingTop)`); math.Abs(got-line) > 1 {
		t.Errorf("a link puts its heading at %v, want %v", got, line)
	}
	for _, id := range []string{"t0", "t1", "t2"} {
		page.WaitForChart("[data-id=" + id + "] .sb-chart")
	}
	if got := browser.Eval[float64](page, `document.documentElement.scrollHeight`); got != height {
		t.Errorf("drawing the charts took the page from %v to %v pixels", height, got)
	}

	page.Choose("[data-id=t1] .sb-extras select", "pp")
	page.Fill("[data-id=t1] .sb-finder input", "rank 13")
	page.Click("[data-engine=schedule] th button")
	page.Click("[data-engine=schedule] [aria-label^='Zoom in']")
	page.Do(`$("[data-engine=plan] details[data-key]").open = true`)
	page.Do(`scrollBy(0, $("#s2").getBoundingClientRect().top - 300)`)
	place := top()
	check := func(step string) {
		t.Helper()
		if got := top(); math.Abs(got-place) > 1 {
			t.Errorf("%s moved the text by %v pixels", step, got-place)
		}
		want(t, browser.Eval[[]string](page, `[$("[data-id=t1] .sb-extras select").value, $("[data-id=t1] .sb-finder input").value,
			$("[data-id=t1] .sb-groups strong").textContent, $("[data-engine=schedule] th").ariaSort, $("[data-engine=plan] details[data-key]").open].map(String)`),
			"pp", "rank 13", "Rank 13", "ascending", "true")
		page.Wait(`!$("[data-engine=schedule] .sb-zoom button").hidden`)
	}

	page.Do(`window.untouched = true`)
	save("content/a.md", longPage("Second.\n\nAnd more.", 32))
	page.Wait(`$("article").textContent.includes("And more.")`)
	check("new text")
	save("content/a.md", longPage("Second.\n\nAnd more.", 16))
	page.Wait(`$("[data-id=t2] .sb-finder input").placeholder === "0 to 127"`)
	check("a new result")
	if !browser.Eval[bool](page, `window.untouched === true`) {
		t.Error("the page was reloaded")
	}

	save("content/a.md", longPage("## A new heading\n\nThird.", 16))
	page.Wait(`$("#a-new-heading")`)
	check("a new heading")
	page.Do(`(window.untouched = true, location.reload())`)
	page.Wait(`!window.untouched`)
	check("a reload")

	page.Fill("[data-id=t1] .sb-finder input", "130")
	want(t, page.Texts("[data-id=t1] .sb-groups strong"), "No rank matches “130”.")
}

func TestAReloadKeepsOpenTheFoldsThatWere(t *testing.T) {
	site := browser.Build(t, map[string]string{"content/a.md": strings.Repeat("```topology\nshow = 'headline'\n```\n\n", 2)})
	page := browser.Open(t, site.Served(t)+"a.html")
	page.Do(`($$(".sb-advanced")[1].open = window.untouched = true, location.reload())`)
	page.Wait(`!window.untouched && document.readyState === "complete"`)
	want(t, browser.Eval[[]string](page, `$$(".sb-advanced").map(fold => String(fold.open))`), "false", "true")
}
