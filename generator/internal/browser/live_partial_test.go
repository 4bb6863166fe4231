package browser_test

import (
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestBlocksOutOfViewAreMarkedUntilTheyFollow(t *testing.T) {
	const directive = "id = 's'\nstrategies = ['1f1b', 'zb1p', 'zbv']\n"
	site := buildLive(t, fence("schedule", directive))
	page := browser.Open(t, site.OnDisk()+livePage)
	page.WaitForChart(".sb-chart")
	page.Do(`scrollTo(0, 0)`)

	// An error comes before the rest is asked for. The whole figure must still end up showing the last good result.
	behind := browser.Eval[[]string](page, `await new Promise(done => {
		const set = (field, value) => Object.assign($(field), {value}).dispatchEvent(new Event("input", {bubbles: true}));
		const watch = new MutationObserver(() => {
			watch.disconnect();
			done($$(".sb-block[data-behind]").map(block => block.dataset.name));
			set(%s, "0");
		});
		watch.observe($(".sb-figure"), {attributeFilter: ["data-partial"]});
		set(%s, "3");
	})`, field("s", "microbatches"), field("s", "forward"))
	if len(behind) == 0 || behind[0] == "gantt" {
		t.Errorf("marked as out of date: %q", behind)
	}
	page.Wait(`$("[aria-invalid=true]")`)
	site.checkShown(t, page, of("s", ""), "schedule", directive+"forward = 3")
	want(t, page.Texts("[data-behind]"))

	// Another strategy adds a chart, which a patch of the blocks in view cannot place.
	setControl(page, "s", "microbatches", "")
	setControl(page, "s", "strategies", "1f1b,zb1p,zbv,gpipe")
	if charts := page.Texts(`[data-name=gantt] > .sb-block-title`); len(charts) != 4 {
		t.Errorf("the charts are %q", charts)
	}
}

// A field that leaves the page, even for a moment, loses the focus and a click in progress.
func TestAChangeKeepsEveryFieldInThePage(t *testing.T) {
	site := buildLive(t, fence("schedule", "id = 's'"))
	page := browser.Open(t, site.OnDisk()+livePage)
	page.Do(`(window.removed = [], new MutationObserver(changes => removed.push(
		...changes.flatMap(change => [...change.removedNodes]).flatMap(node => node.dataset?.field ?? []),
	)).observe($(".sb-controls"), {subtree: true, childList: true}))`)
	for _, text := range []string{"0", "8", "9"} {
		setControl(page, "s", "microbatches", text)
	}
	want(t, browser.Eval[[]string](page, `removed`))
	site.checkShown(t, page, of("s", ""), "schedule", "microbatches = 9")
}
