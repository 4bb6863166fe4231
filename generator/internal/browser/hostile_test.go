package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

// The other tests of hostile text each take one part. This one sends it down every road of a real site.
func TestHostileTextStaysTextFromSourceToExport(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no such file names")
	}
	const text = `javascript:evil</script><img src=x onerror=alert(1)>{b}__f__`
	const file = `<img src=x onerror=alert(1)>{b}__f__`
	filled := strings.NewReplacer("TEXT", text, "FILE", file).Replace
	sources := browser.Write(t, map[string]string{
		"site.toml":        filled("title = 'TEXT'\ndescription = 'TEXT'"),
		"content/index.md": "```compare\ncolumns = ['top_suspect', 'best_model', 'dp']\ny = 'dp'\n```",
		filled("content/FILE.md"): filled("+++\ntitle = 'TEXT'\ndescription = 'TEXT'\ntags = ['TEXT']\n+++\n{{ n.top_suspect }} {{ l.best_model }}\n\n" +
			fence("topology", "id = 't'\ntitle = 'TEXT'\nnodes = 1\nhosts = ['FILE']") +
			fence("benchmark", "id = 'b'\ndata = 'FILE.csv'\nx = 'TEXT'\ny = 'ms'\nseries_by = 'file'\nunit = 'TEXT'\nlive = true") +
			fence("network", "id = 'n'\ndata = { 'TEXT' = 'trace.csv', other = 'trace.csv' }\nlive = true") +
			fence("leaderboard", "id = 'l'\ndata = { 'TEXT' = 'board.csv', other = 'board.csv' }\nabout = 'TEXT'\ncitation = 'TEXT'")),
		filled("content/FILE.csv"): filled("TEXT,ms\nTEXT,1\nplain,2\n"),
		"content/trace.csv":        filled("start_ns,latency_us,bytes,src,dst\n0,9000,64,TEXT,a\n9,10,64,b,TEXT\n20,10,64,c,a\n"),
		"content/board.csv":        filled("model,arch,backend,score,prefill_s,decode_tps,e2e_s\nTEXT,TEXT,TEXT,70,1,9,3\nplain,a,b,60,0.5,20,2\n"),
	})
	browser.Require(t)
	site := build(t, sources)
	exported, _, err := generator.Export(t.Context(), filepath.Join(sources.Dir, "content", file+".md"), generator.Options{})
	if err != nil || os.WriteFile(filepath.Join(site.Dir, "exported.html"), exported, 0o666) != nil {
		t.Fatal(err)
	}

	page := browser.Open(t, site.OnDisk()+"index.html")
	inert := func(where string) {
		t.Helper()
		if found := browser.Eval[[]string](page, `$$("img, [onerror], [href^='javascript:']").map(e => e.outerHTML)`); len(found) > 0 {
			t.Errorf("%s: text became markup: %q", where, found)
		}
		if !browser.Eval[bool](page, `document.body.innerText.includes(%s)`, text) {
			t.Errorf("%s: the text is not shown as it was written", where)
		}
	}
	inert("the comparison")
	address := browser.Eval[string](page, `$(".sb-table a").href`)
	page.Type("/evil")
	page.Wait(`$(".search-result")?.textContent.includes(%s)`, text)
	inert("search")

	for _, address := range []string{address, site.OnDisk() + "exported.html"} {
		page.Visit(address)
		page.CheckCharts()
		inert(address)
		page.Fill(field("l", "model_contains"), text)
		page.Fill(field("n", "min_latency_us"), "5")
		page.Wait(isSettled + ` && location.hash.includes("n.min_latency_us=5")`)
		want(t, page.Texts(".sb-value"), fmt.Sprint(text, " → a"), text)
		inert(address + ", changed")
	}
}
