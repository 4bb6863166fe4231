package browser_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

func fence(engine, body string) string { return "```" + engine + "\n" + body + "\n```\n\n" }

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// A liveSite has one page, deep/page.html, beside some data.
type liveSite struct {
	browser.Site
	data string // the folder of the page's source
}

const livePage = "deep/page.html"

func buildLive(t testing.TB, markdown string) liveSite {
	t.Helper()
	browser.Require(t)
	files := exampleFiles(t, "content/deep/")
	maps.Copy(files, map[string]string{
		"site.toml":              `title = "Live"`,
		"content/deep/page.md":   "# Live\n\n" + markdown,
		"content/deep/trace.csv": readFile(t, "../../../testdata/network/synthetic_2k.csv"),
		"content/deep/tiny.csv":  readFile(t, "../../../testdata/network/tiny.csv"),
		"content/deep/small.csv": readFile(t, "../../../content/docs/engines/data/leaderboard/synthetic-24gb.csv"),
	})
	sources := browser.Write(t, files)
	return liveSite{build(t, sources), filepath.Join(sources.Dir, "content", "deep")}
}

func build(t testing.TB, sources browser.Site) browser.Site {
	t.Helper()
	summary, err := generator.Build(t.Context(), generator.Options{Root: sources.Dir, NoCache: true})
	if err != nil || summary.Failed {
		t.Fatal(err, summary.Problems)
	}
	return browser.Site{Dir: filepath.Join(sources.Dir, "public")}
}

// run gives the page that "shardbook run --format html" writes.
func (s liveSite) run(t *testing.T, engine, body string) string {
	t.Helper()
	t.Chdir(s.data)
	written, problems := param.ParseTOML(body, 1)
	analysed, err := generator.Analyse(analyses.Find(engine), written, nil)
	var html strings.Builder
	if err == nil {
		err = analysed.Write(&html, "html", "")
	}
	if err != nil || problems != nil {
		t.Fatal(err, problems)
	}
	return html.String()
}

const isSettled = `!$("[data-computing], [data-partial]")`

// checkShown holds the text of a figure, in every tab, to what a native run gives for a directive.
func (s liveSite) checkShown(t *testing.T, page *browser.Page, figure, engine, body string) {
	t.Helper()
	_, native, _ := strings.Cut(s.run(t, engine, body), `<figure class="sb-figure"`)
	native, _, _ = strings.Cut(native, "</figure>")
	const texts = `[...%s.querySelectorAll(".sb-body :is(.sb-headline > div, .sb-summary, .sb-notices li, .sb-block-title, .sb-caption, .sb-table td)")].map(e => e.textContent)`
	page.Wait(isSettled)
	expected := browser.Eval[[]string](page, strings.Replace(texts, "%s", `new DOMParser().parseFromString(%s, "text/html")`, 1), "<figure"+native)
	if len(expected) == 0 {
		t.Fatal("the native run shows nothing")
	}
	want(t, browser.Eval[[]string](page, strings.Replace(texts, "%s", "$(%s)", 1), figure), expected...)
}

func of(id, selector string) string { return `.sb-figure[data-id="` + id + `"] ` + selector }

func field(id, name string) string { return of(id, `[name="`+name+`"]`) }

// setControl changes a parameter as a reader would, whichever kind of control it has.
func setControl(page *browser.Page, id, name, text string) {
	control := field(id, name)
	page.Do(`$(%s).closest("details")?.setAttribute("open", "")`, control)
	switch browser.Eval[string](page, `$(%s).role ?? $(%s).type`, control, control) {
	case "select-one":
		page.Choose(control, text)
	case "switch":
		page.Click(control)
	case "checkbox": // ticks come first, so that the list is never empty
		const differing = `$$(%s).filter(box => box.checked !== %s.split(",").includes(box.value)).sort((a, b) => a.checked - b.checked).map(box => box.value)`
		for _, value := range browser.Eval[[]string](page, differing, control, text) {
			page.Click(control + `[value="` + value + `"]`)
			page.Wait(isSettled)
		}
	default:
		page.Fill(control, text)
	}
	page.Wait(isSettled)
}

func waitForFragment(page *browser.Page, fragment string) {
	page.Wait(isSettled+` && location.hash === %s`, fragment)
}

// copied clicks a figure's button, and gives what that put on the clipboard. The page calls write
// if the engine has not answered yet, and writeText if it has.
func copied(page *browser.Page, id, label string) string {
	page.Do(`(window.copied = undefined,
		navigator.clipboard.writeText = async text => window.copied = text,
		navigator.clipboard.write = async ([item]) => window.copied = await (await item.getType("text/plain")).text())`)
	press(page, id, label)
	page.Wait(`window.copied`)
	return browser.Eval[string](page, `window.copied`)
}

func press(page *browser.Page, id, label string) {
	page.Do(`$$(%s).find(button => button.textContent === %s).focus()`, of(id, ".sb-bar button"), label)
	page.Type(" ")
}
