package browser_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestAServedEngineShowsProgressAndSurvivesABrokenDownload(t *testing.T) {
	site := buildLive(t, fence("topology", "id = 't'"))
	page := browser.Open(t, site.Served(t)+livePage)
	// The download comes in pieces of an odd size, and stops half way until the test lets it go on or breaks it.
	page.Do(`(fetch => window.fetch = async address => {
		const bytes = new Uint8Array(await (await fetch(address)).arrayBuffer());
		const step = Math.ceil(bytes.length / 19) | 1;
		let at = 0;
		return new Response(new ReadableStream({async pull(stream) {
			if (at === 10 * step) await window.secondHalf;
			if (at < bytes.length) stream.enqueue(bytes.slice(at, at += step));
			else stream.close();
		}}, {highWaterMark: 0}));
	})(fetch)`)
	const isHalfWay = `$(".sb-busy:not([hidden])")?.textContent === "Loading the engine: 50%" && $(".sb-busy progress").value === 0.5`
	const hold = `void (window.secondHalf = new Promise((goOn, breakOff) => Object.assign(window, {goOn, breakOff})))`
	page.Do(hold)
	page.Fill(field("t", "tp"), "2")
	page.Wait(isHalfWay)
	page.Do(`breakOff(new TypeError("network error"))`)
	page.Wait(isSettled + ` && $(".sb-error")?.textContent.includes("could not load http")`)

	// A value that the reader replaced while the engine loaded is never shown.
	page.Do(`(window.shown = [], new MutationObserver(() => shown.push($(".sb-summary").textContent)).observe($(".sb-body"), {subtree: true, childList: true, characterData: true}))`)
	page.Do(hold)
	page.Fill(field("t", "tp"), "4")
	page.Wait(isHalfWay)
	page.Fill(field("t", "tp"), "16")
	page.Do(`goOn()`)
	site.checkShown(t, page, of("t", ""), "topology", "tp = 16")
	want(t, slices.Compact(browser.Eval[[]string](page, `shown`)), page.Texts(".sb-summary")...)
	want(t, page.Texts(".sb-error"))
}

func TestAnEngineThatTheHostRewroteRunsAsAScript(t *testing.T) {
	site := buildLive(t, fence("topology", "id = 't'"))
	scripts, _ := filepath.Glob(filepath.Join(site.Dir, "assets", "engine.*.js")) // the pattern is valid
	if err := os.WriteFile(scripts[0], []byte(strings.Replace(readFile(t, scripts[0]), "=", " = ", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	page := browser.Open(t, site.Served(t)+livePage)
	page.Fill(field("t", "tp"), "2")
	site.checkShown(t, page, of("t", ""), "topology", "tp = 2")
}

func TestAMissingPartOfTheEngineIsLoadedAtTheNextChange(t *testing.T) {
	site := buildLive(t, fence("topology", "id = 't'"))
	parts, _ := filepath.Glob(filepath.Join(site.Dir, "assets", "engine-*.js")) // the pattern is valid
	if len(parts) != 1 {
		t.Fatalf("a site with one engine has the parts %q", parts)
	}
	move := func(from, to string) {
		if err := os.Rename(from, to); err != nil {
			t.Fatal(err)
		}
	}
	move(parts[0], parts[0]+".away")
	page := browser.Open(t, site.Served(t)+livePage)
	page.Fill(field("t", "tp"), "2")
	page.Wait(isSettled + ` && $(".sb-error")?.textContent.includes("assets/engine-topology")`)
	page.TakeProblems() // the failed request
	move(parts[0]+".away", parts[0])
	page.Fill(field("t", "tp"), "4")
	site.checkShown(t, page, of("t", ""), "topology", "tp = 4")
}
