package browser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/internal/markdown/soup"
)

const wikiPage = `# Install

See [the flags](#flags).

=== "CUDA"
    Wheels for CUDA.

=== "ROCm"
    Wheels for ROCm.

    ~~~topology
    nodes = 2
    ~~~

=== "A third name that is long"
    ??? tip "Folded"
        ## Flags

        Use them.

!!! example "Launch"
    === "CUDA"
        ~~~sh title="run.sh" linenums="9" hl_lines="2"
        export NCCL_DEBUG=INFO # (1)!
        torchrun --nproc-per-node 8 --rdzv-backend c10d --rdzv-endpoint head:29500 train.py
        ~~~

        1. On every rank.

    === "ROCm"
        The same.

<div class="grid cards" markdown>
- :material-check: [Start](#flags){ .md-button .md-button--primary }
- Second
</div>
`

func TestTabsAndBoxes(t *testing.T) {
	page := browser.Open(t, browser.Build(t, map[string]string{"content/index.md": wikiPage}).Served(t))
	shows := func(want ...string) {
		t.Helper()
		if got := page.Texts(".tabs > :checked + label"); !slices.Equal(got, want) {
			t.Errorf("the chosen tabs are %q, not %q", got, want)
		}
	}
	shows("CUDA", "CUDA")
	page.Do(`navigator.clipboard.writeText = async text => window.copied = text`)
	page.Click(".code [data-copy]")
	page.Wait(`window.copied?.startsWith("export NCCL_DEBUG=INFO\ntorchrun") && window.copied.endsWith("train.py")`)
	for _, scheme := range []string{"dark", "light"} {
		page.SetScheme(scheme)
		page.CheckAccessibility()
	}

	page.Click(`label[for="sb:tabs:1:2"]`)
	shows("ROCm", "ROCm")
	page.Wait(`$(".tab .sb-figure canvas")?.getBoundingClientRect().width > 300`)
	page.Do(`(window.old = true, location.reload())`)
	page.Wait(`!window.old && document.readyState === "complete"`)
	shows("ROCm", "ROCm")

	page.Click(`article > p a`)
	page.Wait(`$("#flags").checkVisibility() && $("#flags").getBoundingClientRect().bottom < innerHeight`)

	page.Resize(360, 700)
	page.Click(`label[for="sb:tabs:1:1"]`)
	page.Wait(`document.documentElement.scrollWidth <= innerWidth`)
}

func TestTabsWorkWithoutScripts(t *testing.T) {
	site, page := browser.Build(t, map[string]string{"content/index.md": "=== \"A\"\n    One\n=== \"B\"\n    Two\n"}), browser.NewPage(t)
	page.DisableScripts()
	page.Visit(site.OnDisk() + "index.html")
	page.Click(`label[for="sb:tabs:1:2"]`)
	if got := page.Texts(".tab p"); !slices.Equal(got, []string{"Two"}) {
		t.Errorf("got %q", got)
	}
}

func TestDiagrams(t *testing.T) {
	hostile := `%%{init: {"securityLevel": "loose"}}%%
graph LR
  A["<img src=x onerror='window.ran=1'>Label"] --> B
  click A "javascript:window.ran=1"
  click B call alert()`
	site := browser.Build(t, map[string]string{
		"content/plain.md": "No diagram.",
		"content/index.md": fence("mermaid", "graph LR\nA[Prefill] --> B[Decode]\nstyle B fill:#fdd") + fence("mermaid", hostile) + fence("mermaid", "graph LR\nA --> -->"),
	})
	page := browser.Open(t, site.OnDisk()+"plain.html")
	if page.Requested("mermaid") || page.Requested("diagrams") || page.Requested("extended") {
		t.Error("a plain page loads what only others need")
	}
	page.SetScheme("light")
	page.Visit(site.OnDisk() + "index.html")
	page.Wait(`$$(".diagram-drawing svg").length === 2 && $(".diagram-error")`)
	if got := page.Texts(".diagram pre"); len(got) != 1 || !strings.Contains(got[0], "A --> -->") {
		t.Errorf("only the text of the wrong diagram should show, not %q", got)
	}
	if browser.Eval[bool](page, `Boolean(window.ran || $(".diagram img") || $$(".diagram svg *").some(e => [...e.attributes].some(a => /javascript:/.test(a.value))))`) {
		t.Error("a diagram got around the strict setting")
	}
	// In the dark, a label turns light, but not on the author's own light fill.
	const isLight = `Number(getComputedStyle($$(".node .nodeLabel p")[%s]).color.match(/\d+/)[0]) > 128`
	page.Wait("!("+isLight+")", 0)
	page.SetScheme("dark")
	page.Wait(isLight+" && !("+isLight+")", 0, 1)
}

// The sanitiser's tests in Go read its output with a parser like a browser's. This gives it to a real one.
func TestTagSoupIsHarmlessInABrowser(t *testing.T) {
	var pages []string
	for _, source := range soup.Pages(1200) {
		var html strings.Builder
		body := markdown.Parse([]byte(source), markdown.Options{}).Render(nil)
		body.Assemble(&html, func(link int) string { return body.Links[link].Destination }, nil)
		pages = append(pages, html.String())
	}
	attacks := []string{`<img src="data:image/png," onerror="ran()">`, `<a href="java&#9;script:ran()">a</a>`, `</div>`, `<form>`}
	page := browser.Open(t, browser.Write(t, map[string]string{"index.html": "<!doctype html><title>Soup</title><body>"}).OnDisk()+"index.html")
	harmful := browser.Eval[[]string](page, `%s.filter(html => {
		const main = document.body.appendChild(document.createElement("main"));
		window.ran = () => (window.runs = (window.runs ?? 0) + 1);
		main.append(document.createRange().createContextualFragment("<div>" + html + "<hr id='sb:after'></div>"));
		const isActive = e => !(e instanceof HTMLElement) || e.matches("script, style, iframe, object, embed, base, meta, link, form, template, textarea, input[autofocus]") ||
			e.protocol === "javascript:" || e.getAttributeNames().some(name => name.startsWith("on")) || e.style.position !== "";
		return main.children.length !== 1 || main.firstChild.lastChild?.id !== "sb:after" || [...main.querySelectorAll("*")].some(isActive);
	})`, slices.Concat(pages, attacks))
	if !slices.Equal(harmful, attacks) {
		t.Errorf("only the last four, which were not sanitised, should be found harmful, but got %q", harmful)
	}
	page.Wait(`window.runs > 0 && $$("img").every(image => image.complete || image.loading === "lazy")`)
	if runs := browser.Eval[int](page, `window.runs`); runs != 1 {
		t.Errorf("code ran %d times, and only the image that was not sanitised should run it", runs)
	}
	page.TakeProblems() // the images are not real
}
