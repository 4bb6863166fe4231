package browser_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

func waitForTexts(page *browser.Page, selector string, texts ...string) {
	page.Wait(isSettled+` && $$(%s).map(e => e.textContent).join("|") === %s`, selector, strings.Join(texts, "|"))
}

func TestProseFollowsAndSaysWhenItCannot(t *testing.T) {
	site := browser.Build(t, map[string]string{
		"content/other.md": fence("topology", "id = 'a'\ntp = 4\nlive = false"),
		"content/page.md": "# {{ a.dp }} replicas\n\n" + fence("topology", "id = 'a'\ntp = 2\nexpect = { dp = { min = 20 } }") +
			fence("topology", "id = 'b'\nuse = 'a'\npp = 2\nlive = false\ntitle = '<{{ b.tp }}>'") +
			"{{ a.dp / b.dp + other.md#a.dp }} {{ a.dp > 20 ? 'many' : 'few' }} {{ other.md#a.tp }}\n\n## With {{ b.dp }}\n\n## Later\n",
	})
	page := browser.Open(t, site.OnDisk()+"page.html")
	want(t, page.Texts(".sb-value, .sb-banner"), "32", "2", "18", "many", "4", "16")
	page.Fill(field("a", "tp"), "8")
	waitForTexts(page, ".sb-value", "8", "8", "18", "few", "4", "4")
	want(t, browser.Eval[[]string](page, `[document.title, $(".outline a").textContent]`), "8 replicas · Test", "With 4")
	want(t, page.Texts(".sb-banner li"), "a: The author assumed that dp is at least 20, but it is now 8.")
	page.CheckAccessibility()

	page.Fill(field("a", "pp"), "0")
	waitForTexts(page, ".sb-value[data-stale]", "8", "8", "18", "few", "4")
	want(t, browser.Eval[[]string](page, `$$("figure[data-stale] > .sb-stale").map(e => e.parentElement.dataset.id)`), "a", "b")
	page.Fill(field("a", "pp"), "1")
	waitForTexts(page, "[data-stale]")

	page.Do(`location.hash = "later"`)
	waitForFragment(page, "#later&a.tp=8")
	page.Fill(field("a", "tp"), "4"+kb.ArrowUp+kb.ArrowDown+kb.ArrowDown)
	waitForFragment(page, "#later&a.tp=3")
	page.Do(`history.back()`)
	waitForFragment(page, "#a.tp=3")

	page.Click(".sb-banner button")
	waitForFragment(page, "")
	want(t, page.Texts(".sb-value, .sb-banner"), "32", "2", "18", "many", "4", "16")
}

func TestASearchsLayoutsCanBeTaken(t *testing.T) {
	site := buildLive(t, fence("plan", "id = 'p'\nnodes = 1\nglobal_batch = 8\nsearch = true")+"{{ p.seq_len | plain }} {{ p.step_time_s | 4 }}")
	page := browser.Open(t, site.OnDisk()+livePage)
	page.Fill(field("p", "seq_len"), "4k")
	waitForFragment(page, "#p.seq_len=4k")
	winner := page.Texts(".sb-value")
	page.Click(".sb-proposal")
	page.Wait(isSettled+` && !$(%s).checked`, field("p", "search"))
	want(t, page.Texts(".sb-value"), "4,096", winner[1])

	page.Click(field("p", "search"))
	const row = "[data-name=layouts] tbody tr:nth-child(9) "
	page.Wait(isSettled+` && $(%s)`, row)
	seconds := page.Texts(row + "td:nth-child(2)")[0]
	page.Click(row + "a")
	page.Wait(isSettled+` && !$(%s).checked`, field("p", "search"))
	taken := page.Texts(".sb-value")[1]
	if taken == winner[1] || !browser.Eval[bool](page, `Math.abs(parseFloat(%s) - parseFloat(%s)) < 0.006`, taken, seconds) {
		t.Errorf("the row takes %s and the winner %s, but the layout takes %s", seconds, winner[1], taken)
	}
}

func drop(page *browser.Page, name, content string) {
	page.Do(`(dataTransfer => {
		dataTransfer.items.add(new File([%s], %s));
		$(".sb-drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
	})(new DataTransfer())`, content, name)
	page.Wait(isSettled)
}

func TestADroppedFileGetsTheControlThatItsErrorNames(t *testing.T) {
	site := buildLive(t, fence("benchmark", "id = 'b'\nupload = true")+"{{ b.baseline }}")
	page := browser.Open(t, site.OnDisk()+livePage)
	if len(page.Texts(".sb-drop small")) != 1 {
		t.Error("the drop zone does not say what it takes")
	}
	drop(page, "after.csv", "n;time_ms\n1;1,250\n2;2,500\n")
	want(t, browser.Eval[[]string](page, `$$("form [name]").map(e => e.name)`), "decimal")
	page.Choose(field("b", "decimal"), "comma")
	waitForTexts(page, ".sb-error")
	page.WaitForChart(".sb-chart")

	drop(page, "before.csv", "n;time_ms\n1;2,500\n2;5,000\n")
	want(t, page.Texts(".sb-files span, .sb-value"), "after.csv", "before.csv", "before.csv")
	if summary := page.Texts(".sb-summary")[0]; !strings.Contains(summary, "2×") && !strings.Contains(summary, "2.00×") {
		t.Errorf("two files are not compared: %s", summary)
	}
	page.CheckAccessibility()
	page.Click(`[data-remove="0"]`)
	waitForTexts(page, ".sb-files span", "before.csv")
	page.Click(`[data-remove="0"]`)
	waitForTexts(page, ".sb-files span, .sb-summary, .sb-banner")
}

func TestThePageWorksWhileTheEngineIsLateOrLost(t *testing.T) {
	site := buildLive(t, fence("schedule", "id = 's'\nsweep = { devices = [1, 2, 4] }")+"{{ s.microbatches }}")
	page := browser.Open(t, site.OnDisk()+livePage)
	// The worker gets its module only when the test lets it, and fails to start at first.
	page.Do(`(post => Worker.prototype.postMessage = function (message) {
		this.onmessage = ({data}) => data.progress && (window.task = data.progress.task);
		if (!message.module) return post.call(this, message);
		window.start = () => post.call(this, message);
		window.fail = () => (window.start = undefined, this.dispatchEvent(new MessageEvent("message", {data: {crash: "lost"}})));
		if (window.isLost) fail();
	})(Worker.prototype.postMessage)`)
	page.Fill(field("s", "microbatches"), "8")
	page.Wait(`window.start && $(".sb-busy:not([hidden])")?.textContent === "Loading the engine…"`)
	page.Do(`(window.isLost = true, fail())`)
	waitForTexts(page, ".sb-value[data-stale]", "16")
	press(page, "s", "Reset")
	waitForTexts(page, ".sb-error, [data-stale], .sb-banner")
	want(t, browser.Eval[[]string](page, `[$("[name=microbatches]").value]`), "16")

	page.Do(`(window.isLost = false, navigator.clipboard.write = async ([item]) => {
		window.isPromised = true;
		window.copied = await (await item.getType("text/plain")).text();
	})`)
	press(page, "s", "Copy as directive")
	page.Wait(`window.start && window.isPromised && document.activeElement.textContent === "Copying…"`)
	page.Do(`start()`)
	page.Wait(`window.copied?.includes("sweep = ") && document.activeElement.textContent === "Copied"`)
	page.Do(`window.task = undefined`)
	page.Fill(field("s", "microbatches"), "8")
	page.Wait(isSettled + ` && window.task === "Sweeping"`)
}
