package browser_test

import (
	"html/template"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/browser"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// themedSite builds a small wiki that has every kind of page, and all that tends to be too wide.
func themedSite(t *testing.T) browser.Site {
	t.Helper()
	browser.Require(t)
	long, filler := strings.Repeat("wide_", 30), strings.Repeat("A paragraph.\n\n", 40)
	sources := browser.Write(t, map[string]string{
		"site.toml":         "title = \"A wiki with a name too long for a phone\"\nrepo_url = \"https://example.com/wiki\"",
		"content/_index.md": "# Welcome\n\nRead the [prose](notes/prose.md).",
		"content/notes/prose.md": "+++\ndescription = \"Words.\"\ndate = 2025-03-14\ntags = [\"a\"]\ndraft = true\n+++\n# Prose\n\n" +
			"```go\n// <b> & c\nfunc f() int { return len(\"a\") + 1 }\n```\n\n" +
			"> [!NOTE]\n> A [link](math.md) and `code`.[^1]\n\n> [!TIP]\n> A\n\n> [!IMPORTANT]\n> A\n\n> [!WARNING]\n> A\n\n> [!CAUTION]\n> A\n\n" +
			"- [x] done\n\n## Search\n\n" + filler + "## Größe\n\n" + filler + "## Last\n\n[^1]: A note.\n",
		"content/notes/math.md": "# Math\n\nGood $a^2$, bad $\\frac{<b>$ and $\\href{javascript:x}{link}$.\n\n$$\n" + strings.Repeat("x+", 90) + "x\n$$\n",
		"content/notes/wide.md": "+++\ntitle = \"" + long + "\"\ndescription = \"" + long + "\"\ntags = [\"" + long + "\"]\n+++\n" +
			"## " + long + "\n\n`" + long + "` [prose](prose.md)\n\n```\n" + long + "\n```\n\n| " + long + " |\n|---|\n\n" +
			"<table><tr><td>" + long + "</td></tr></table>\n\n## " + strings.Repeat("i", 200) + "\n",
		"content/notes/figure.md": "# Figure\n\n## One\n\n```topology\nnodes = 2\n```\n\n## Two\n",
	})
	summary, err := generator.Build(t.Context(), generator.Options{Root: sources.Dir, Drafts: true, NoCache: true})
	if err != nil || len(summary.Problems) > 0 {
		t.Fatal(err, summary.Problems)
	}
	return browser.Site{Dir: filepath.Join(sources.Dir, "public")}
}

const pageIsDark = `getComputedStyle(document.body).backgroundColor !== "rgb(255, 255, 255)"`

func TestTheSchemeFollowsTheSystemUntilTheReaderChooses(t *testing.T) {
	root := themedSite(t).Served(t)
	page := browser.Open(t, root+"index.html")
	page.Do(`(window.changes = [], document.addEventListener("shardbook:theme", () => changes.push(document.documentElement.dataset.theme)))`)
	page.SetScheme("dark")
	page.Wait(`changes.length === 1 && ` + pageIsDark)
	page.Print()
	page.Click("[data-toggle-theme]")
	want(t, browser.Eval[[]string](page, `changes`), "dark", "light", "dark", "light")

	page.Visit(root + "notes/prose.html")
	if browser.Eval[bool](page, pageIsDark) {
		t.Error("the next page forgot the choice")
	}
	page.Click("[data-toggle-theme]") // back to the system's, which it then follows again
	page.Wait(pageIsDark)
	page.SetScheme("light")
	page.Wait(`!(` + pageIsDark + `)`)
}

func TestTheSchemeSwitchesWithoutStorage(t *testing.T) {
	site := themedSite(t)
	blocked := `<script>Object.defineProperty(window, "localStorage", {get() { throw new Error("blocked") }})</script>`
	page := browser.Open(t, site.OnDisk()+"index.html")
	page.Do(`new Promise(loaded => {
		const frame = document.createElement("iframe");
		frame.srcdoc = %s + document.documentElement.outerHTML;
		frame.onload = loaded;
		document.body.append(frame);
	})`, blocked)
	page.Do(`frames[0].document.querySelector("[data-toggle-theme]").click()`)
	page.Wait(`frames[0].document.documentElement.dataset.theme === "dark"`)
}

func TestAPageWorksWithoutScripts(t *testing.T) {
	page := browser.NewPage(t)
	page.DisableScripts()
	page.SetScheme("dark")
	page.Resize(390, 800)
	page.Visit(themedSite(t).OnDisk() + "notes/prose.html")
	if !browser.Eval[bool](page, pageIsDark) {
		t.Error("the page ignores the system's scheme")
	}
	want(t, page.Texts("[data-toggle-theme], [data-open-search]"))
	page.Click(".tool-menu")
	want(t, page.Texts(".sidebar [aria-current]"), "Prose")
}

func TestCodeIsCopied(t *testing.T) {
	address := themedSite(t).OnDisk() + "notes/prose.html"
	for name, watch := range map[string]string{
		"through the clipboard API": `navigator.clipboard.writeText = async text => { window.copied = text }`,
		"where there is none": `(Object.defineProperty(navigator, "clipboard", {}),
			document.addEventListener("copy", () => window.copied = getSelection().toString().trimEnd()))`,
	} {
		t.Run(name, func(t *testing.T) {
			page := browser.Open(t, address)
			page.Do(watch)
			page.Click("[data-copy]")
			page.Wait(`window.copied`)
			want(t, browser.Eval[[]string](page, `[copied]`), "// <b> & c\nfunc f() int { return len(\"a\") + 1 }")
		})
	}
}

func TestMathIsSetAndItsMistakesAreText(t *testing.T) {
	themedSite(t).EachWay(t, func(t *testing.T, root string) {
		page := browser.Open(t, root+"notes/math.html")
		page.Wait(`$$(".math .katex").length === 3 && [...document.fonts].some(font => font.status === "loaded")`)
		if text := page.Texts(".math-error"); len(text) != 1 || !strings.HasPrefix(text[0], `\frac{<b> Unexpected end`) {
			t.Errorf("the mistake shows as %q", text)
		}
		want(t, page.Texts(".math a, .math b"))
	})
}

func TestProseLoadsOnlyWhatItNeeds(t *testing.T) {
	themedSite(t).EachWay(t, func(t *testing.T, root string) {
		page := browser.Open(t, root+"notes/prose.html")
		for _, asset := range []string{"echarts", "katex", "assets/figure", "assets/search"} {
			if page.Requested(asset) {
				t.Errorf("the page loads %s", asset)
			}
		}
		page.Type("/")
		page.Wait(`document.activeElement.matches("dialog input")`)
		page.Type("a/b")
		want(t, browser.Eval[[]string](page, `[document.activeElement.value]`), "a/b")
	})
}

func TestTheSidebarIsADrawerOnAPhone(t *testing.T) {
	page := browser.Open(t, themedSite(t).OnDisk()+"notes/prose.html")
	const current = ".sidebar [aria-current]"
	page.Resize(390, 800)
	want(t, page.Texts(current))
	page.Click(".tool-menu")
	want(t, page.Texts(current), "Prose")
	page.Type(kb.Escape)
	want(t, page.Texts(current))

	page.Click(".tool-menu")
	page.Resize(1440, 900)
	page.Wait(`!$(":popover-open")`)
	want(t, page.Texts(current), "Prose")
}

func TestTheOutlineFollowsTheReader(t *testing.T) {
	page := browser.Open(t, themedSite(t).OnDisk()+"notes/prose.html")
	const marked = `$(".outline [aria-current]")?.textContent === %s`
	page.Click(".outline li:nth-child(2) a")
	page.Wait(marked, "Größe")
	page.Do(`scrollBy(0, -300)`)
	page.Wait(marked, "Search")

	page.Resize(390, 800)
	page.Click(".tool-outline")
	page.Click(".outline li:last-child a")
	page.Wait(marked+` && !$(".outline").checkVisibility()`, "Last")
}

func TestNoPageScrollsSideways(t *testing.T) {
	root, page := themedSite(t).OnDisk(), browser.NewPage(t)
	for _, path := range []string{"notes/wide.html", "notes/math.html", "notes/index.html", "notes/prose.html", "tags/index.html"} {
		page.Visit(root + path)
		for _, width := range []int64{320, 390, 768, 992, 1216, 1440} {
			page.Resize(width, 800)
			if extra := browser.Eval[int](page, `(root => root.scrollWidth - root.clientWidth)(document.documentElement)`); extra > 0 {
				t.Errorf("%s is %d px too wide at %d px", path, extra, width)
			}
		}
	}
}

func TestAFigureIsWiderThanTheTextAndClearOfTheColumns(t *testing.T) {
	page := browser.Open(t, themedSite(t).OnDisk()+"notes/figure.html")
	for window, least := range map[int64]float64{1280: 950, 1400: 900, 1440: 950, 1920: 1200} {
		page.Resize(window, 900)
		box := func(selector string) (edges struct{ Left, Right float64 }) {
			sides := browser.Eval[[]float64](page, `(box => [box.left, box.right])($(%s).getBoundingClientRect())`, selector)
			edges.Left, edges.Right = sides[0], sides[1]
			return edges
		}
		drawn, sidebar, outline := box(".sb-figure"), box(".sidebar"), box(".outline")
		if drawn.Right-drawn.Left < least || drawn.Left < sidebar.Right || outline.Left > 0 && drawn.Right > outline.Left {
			t.Errorf("at %d px the figure spans %v, between %v and %v", window, drawn, sidebar, outline)
		}
	}
}

func TestPagesAreAccessible(t *testing.T) {
	root, page := themedSite(t).OnDisk(), browser.NewPage(t)
	for _, path := range []string{"index.html", "notes/index.html", "notes/math.html", "tags/index.html", "notes/prose.html"} {
		page.Visit(root + path)
		page.CheckAccessibility()
	}
	page.SetScheme("dark")
	page.Resize(390, 800)
	page.Wait(pageIsDark)
	page.CheckAccessibility()
}

func TestAStandalonePageDrawsChartsAndMath(t *testing.T) {
	browser.Require(t)
	rendered := figure.Render(viewOf(lines("a", "", 20)), figureOptions)
	var file strings.Builder
	err := builtInTheme().Standalone(&file, &theme.Page{
		Site: &theme.Site{Title: "Test"}, Kind: theme.KindPage, Title: "Test",
		Content: template.HTML(`<p><span class="math">a^2</span></p>` + rendered.HTML),
		Needs:   theme.Needs{Figures: true, Charts: true, Math: true},
	}, [][]byte{[]byte(`window.given = "<!--<script></script>"`)})
	if err != nil {
		t.Fatal(err)
	}
	page := browser.Open(t, browser.Write(t, map[string]string{"one.html": file.String()}).OnDisk()+"one.html")
	if page.CheckCharts() != 1 {
		t.Error("the chart is missing")
	}
	page.Wait(`$(".katex") && [...document.fonts].some(font => font.status === "loaded")`)
	want(t, browser.Eval[[]string](page, `[given]`), "<!--<script></script>")
	for _, license := range []string{"Apache License", "The MIT License"} {
		if !strings.Contains(file.String(), license) {
			t.Errorf("the page lacks %s", license)
		}
	}
}

func TestAnEmptiedPanelHasNoButton(t *testing.T) {
	site := browser.Build(t, map[string]string{
		"site.toml":                       "title = 'T'\ntheme = 'own'",
		"themes/own/layouts/sidebar.html": "",
		"content/a.md":                    "# A\n\n## One\n\n## Two\n\n## Three\n",
	})
	page := browser.Open(t, site.OnDisk()+"a.html")
	page.Resize(390, 800)
	want(t, browser.Eval[[]string](page, `$$("[popovertarget]").filter(button => button.checkVisibility()).map(button => button.ariaLabel)`), "On this page")
}
