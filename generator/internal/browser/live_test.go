package browser_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestEveryEngineFollowsItsControls(t *testing.T) {
	var markdown string
	changed := map[string]string{}
	for _, e := range analyses.Engines {
		keys, _ := param.ParseTOML(e.Examples[0].Directive, 1) // the build reports a fault
		keys = keys.Without("expect").With(param.Entry{Key: "id", Value: e.Name}, param.Entry{Key: "live", Value: true})
		markdown += fence(e.Name, keys.TOML())
		changed[e.Name] = keys.With(e.Examples[0].Changed(e)...).TOML()
	}
	site := buildLive(t, markdown)
	site.EachWay(t, func(t *testing.T, root string) {
		page := browser.Open(t, root+livePage)
		page.WaitForChart(".sb-chart")
		if page.Requested("assets/engine") {
			t.Error("the engine loaded before anyone reached for a control")
		}
		for _, e := range analyses.Engines {
			for _, key := range e.Examples[0].Changed(e).Keys() {
				setControl(page, e.Name, key, e.Examples[0].Change[key])
			}
			site.checkShown(t, page, of(e.Name, ""), e.Name, changed[e.Name])
		}
		linked := browser.Open(t, copied(page, analyses.Engines[0].Name, "Copy link"))
		for _, e := range analyses.Engines {
			site.checkShown(t, linked, of(e.Name, ""), e.Name, changed[e.Name])
		}
	})
}

func TestAFaultKeepsTheLastGoodResultUntilReset(t *testing.T) {
	site := buildLive(t, fence("topology", "id = 't'\ntp = 2")+"There are {{ t.dp | 1 }} replicas.\n\n## Later\n")
	page := browser.Open(t, site.OnDisk()+livePage)
	entries := browser.Eval[int](page, `history.length`)
	page.Fill(field("t", "tp"), "8")
	page.Fill(field("t", "pp"), "0")
	waitForFragment(page, "#t.pp=0&t.tp=8")
	want(t, page.Texts(".sb-error"), "pp must be at least 1, not 0")
	want(t, browser.Eval[[]string](page, `[document.activeElement.name, ...$$("[aria-invalid=true]").map(e => e.name)]`), "pp", "pp")
	page.CheckAccessibility()

	page.Fill(field("t", "pp"), "")
	waitForFragment(page, "#t.tp=8")
	want(t, page.Texts(".sb-error, .sb-value"), "8.0")
	page.Fill(field("t", "pp"), "0")
	waitForFragment(page, "#t.pp=0&t.tp=8")
	site.checkShown(t, page, of("t", ""), "topology", "tp = 8")
	page.Fill(field("t", "pp"), "2")
	want(t, []string{copied(page, "t", "Copy as directive")}, "```topology\nid = \"t\"\ntp = 8\npp = 2\n```\n")
	if browser.Eval[int](page, `history.length`) != entries {
		t.Error("changes added to the history")
	}

	page.Do(`location.hash = "later"`)
	waitForFragment(page, "#later&t.pp=2&t.tp=8")
	press(page, "t", "Reset")
	waitForFragment(page, "#later")
	want(t, browser.Eval[[]string](page, `[$("[name=tp]").value, $("[name=pp]").value, $(".sb-value").textContent]`), "2", "1", "32.0")
}

func TestALinkTellsTwinsApartAndIsNotTrusted(t *testing.T) {
	twin := fence("topology", "live = ['tp', 'order']")
	site := buildLive(t, twin+twin)
	page := browser.Open(t, site.Served(t)+livePage+"#~2.tp=4&~1.order=%22%3E%3Cimg%20src=x%3E%E0&~2.nodes=1&~9.tp=2&__proto__.tp=2&~2.__proto__=1&=&.=")
	page.Wait(isSettled + ` && $$("[name=tp]")[1].value === "4"`)
	site.checkShown(t, page, `[id="analysis.1"]`, "topology", "")
	want(t, browser.Eval[[]string](page, `$$("[name=order], [name=tp], figure img").map(e => e.value)`), "1", `%22%3E%3Cimg%20src=x%3E%E0`, "4", "tp-cp-pp-dp")
	want(t, page.Texts(`[id="analysis.2"] .sb-warning span`), "Ignored 2 settings in the link that readers cannot change here.")

	page.Do(`location.hash = "~1.tp=2"`)
	page.Wait(`$$("[name=tp]").map(e => e.value).join() === "2,1"`)
	site.checkShown(t, page, `[id="analysis.1"]`, "topology", "tp = 2")
	site.checkShown(t, page, `[id="analysis.2"]`, "topology", "")
}

func TestDirectivesFollowThePlanThatTheyUse(t *testing.T) {
	site := buildLive(t, fence("plan", "id = 'p'\npp = 2\nglobal_batch = 128")+fence("topology", "id = 't'\nuse = 'p'\nlive = false")+
		fence("schedule", "id = 's'\nuse = 'p'")+fence("topology", "id = 'u'\nuse = 't'")+"{{ t.dp }} and {{ s.devices }}")
	page := browser.Open(t, site.OnDisk()+livePage)
	page.Fill(field("p", "pp"), "4")
	waitForFragment(page, "#p.pp=4")
	want(t, page.Texts(".sb-value"), "16", "4")
	want(t, browser.Eval[[]string](page, `[$(%s).value, $(%s).value]`, field("s", "devices"), field("u", "pp")), "4", "4")
	for _, id := range []string{"t", "u"} {
		site.checkShown(t, page, of(id, ""), "topology", "pp = 4\norder = 'megatron'")
	}
	page.WaitForChart(of("t", ".sb-chart")) // which moves what is below it when first drawn
	page.Click(of("s", ".sb-bar summary"))
	if name, csv := page.Download(of("s", ".sb-bar .sb-menu button")); name != "1f1b.csv" || strings.Count(string(csv), "\n") != 4 {
		t.Errorf("downloaded %s: %s", name, csv)
	}
}

func TestASliderAtRestIsNoFilter(t *testing.T) {
	site := buildLive(t, fence("leaderboard", "id = 'b'\ndata = 'small.csv'\nupload = true"))
	page := browser.Open(t, site.OnDisk()+livePage)
	if packed := regexp.MustCompile(`"data":"(assets/.*?)"`).FindStringSubmatch(readFile(t, site.Dir, livePage)); page.Requested(packed[1]) {
		t.Error("the packed data loaded with the page")
	}
	slider := of("b", "[data-field=min_score] [type=range]")
	page.Drag(page.Within(slider, 0.03, 0.5), page.Within(slider, 0.5, 0.5))
	page.Wait(isSettled + ` && location.hash`)
	score := browser.Eval[string](page, `$(%s).value`, slider)
	waitForFragment(page, "#b.min_score="+score)
	site.checkShown(t, page, of("b", ""), "leaderboard", "data = 'small.csv'\nmin_score = "+score)
	page.Click(of("b", ".sb-advanced summary"))
	for _, scheme := range []string{"light", "dark"} {
		page.SetScheme(scheme)
		page.CheckAccessibility()
	}
	page.Do(`$(%s).focus()`, slider)
	page.Type(kb.Home)
	waitForFragment(page, "")
}

func TestAReadersFileIsAnalysedInThePage(t *testing.T) {
	site := buildLive(t, fence("network", "id = 'n'\ndata = 'trace.csv'\nupload = true")+fence("network", "id = 'm'\nuse = 'n'\nshow = ['headline']")+"{{ n.transfers }}")
	tiny := readFile(t, site.data, "tiny.csv")
	site.EachWay(t, func(t *testing.T, root string) {
		page := browser.Open(t, root+livePage)
		want(t, page.Texts(".sb-fields, .sb-value"), "2,000")
		drop(page, "tiny.csv", tiny)
		page.Fill(field("n", "min_latency_us"), "9")
		waitForFragment(page, "")
		drop(page, "notes.txt", "hello")
		if problem := strings.Join(page.Texts(".sb-error"), ""); !strings.HasPrefix(problem, "notes.txt could not be analysed") {
			t.Errorf("a wrong file gives %q", problem)
		}
		page.Fill(field("n", "skip_ms"), "1")
		changed := "data = 'tiny.csv'\nmin_latency_us = 9\nskip_ms = 1\n"
		site.checkShown(t, page, of("n", ""), "network", changed)
		site.checkShown(t, page, of("m", ""), "network", changed+"show = ['headline']")

		press(page, "n", "Reset")
		site.checkShown(t, page, of("n", ""), "network", "data = 'trace.csv'")
		site.checkShown(t, page, of("m", ""), "network", "data = 'trace.csv'\nshow = ['headline']")
		want(t, page.Texts(".sb-fields, .sb-error, .sb-value"), "2,000")
		page.WaitForChart(".sb-chart")
	})
}

func TestAWorkerThatHangsOrCrashesIsReplaced(t *testing.T) {
	site := buildLive(t, fence("network", "id = 'n'\ndata = 'tiny.csv'\nlive = true"))
	page := browser.Open(t, site.OnDisk()+livePage)
	page.Do(`(post => Worker.prototype.postMessage = function (message) {
		const skip = message.request?.changes.skip_ms;
		if (skip === "7") window.hung = true;
		else if (skip === "8") this.dispatchEvent(new MessageEvent("message", {data: {crash: "out of memory"}}));
		else post.call(this, message);
	})(Worker.prototype.postMessage)`)
	page.Fill(field("n", "skip_ms"), "7")
	page.Wait(`window.hung`)
	page.Fill(field("n", "skip_ms"), "1")
	site.checkShown(t, page, of("n", ""), "network", "data = 'tiny.csv'\nskip_ms = 1")

	page.Fill(field("n", "skip_ms"), "8")
	page.Wait(isSettled)
	want(t, page.Texts(".sb-error"), "This could not be computed: the engine stopped (out of memory).")
	page.Fill(field("n", "skip_ms"), "2")
	site.checkShown(t, page, of("n", ""), "network", "data = 'tiny.csv'\nskip_ms = 2")
	want(t, page.Texts(".sb-error"))
}

func TestOneFileHasWorkingControls(t *testing.T) {
	const body = "id = 'b'\ndata = 'small.csv'\n"
	site := buildLive(t, fence("leaderboard", body))
	exported, _, err := generator.Export(t.Context(), filepath.Join(site.data, "page.md"), generator.Options{NoCache: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, html := range []string{string(exported), site.run(t, "leaderboard", body)} {
		page := browser.Open(t, browser.Write(t, map[string]string{"one.html": html}).OnDisk()+"one.html")
		page.Fill(field("b", "min_score"), "50")
		site.checkShown(t, page, of("b", ""), "leaderboard", body+"min_score = 50")
	}
}

func TestOnlyALiveSiteShipsTheEngineAndOnlyScriptsShowControls(t *testing.T) {
	for body, files := range map[string]int{"live = false": 0, "": 3} { // the core, one part and the licences
		site := buildLive(t, fence("topology", body))
		if shipped, _ := filepath.Glob(filepath.Join(site.Dir, "assets", "engine*")); len(shipped) != files {
			t.Errorf("with %q the site ships %v", body, shipped)
		}
		page := browser.NewPage(t)
		page.DisableScripts()
		page.Visit(site.OnDisk() + livePage)
		want(t, page.Texts(".sb-controls"))
	}
}
