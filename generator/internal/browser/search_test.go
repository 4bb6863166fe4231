package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/shardbook/shardbook/generator/internal/browser"
	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/internal/search"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

// searchable makes a page whose address is its title.
func searchable(title, source string, terms ...string) search.Page {
	document := markdown.Parse([]byte(source), markdown.Options{})
	body := document.Render(nil)
	return search.Page{URL: title + ".html", Title: title, Sections: body.Sections, Definitions: document.Definitions(body), Analyses: []search.Analysis{{Terms: terms}}}
}

// searchSite has an index of the pages, and deep/start.html to search from.
func searchSite(t *testing.T, pages ...search.Page) browser.Site {
	t.Helper()
	browser.Require(t)
	assets, problems := builtInTheme().Assets(theme.Needs{})
	start, err := builtInTheme().Render(nil, &theme.Page{Site: &theme.Site{Title: "Test", Language: "en"}, Kind: theme.KindPage, Title: "Start", Root: "../"})
	if err != nil || len(problems) > 0 {
		t.Fatal(err, problems)
	}
	files := map[string]string{"deep/start.html": string(start)}
	for _, asset := range assets {
		files[asset.Path] = string(asset.Content)
	}
	for _, file := range search.Index(pages) {
		files[file.Path] = string(file.Content)
	}
	return browser.Write(t, files)
}

func openSearch(t *testing.T, root string) *browser.Page {
	t.Helper()
	page := browser.Open(t, root+"deep/start.html")
	if page.Requested("assets/search") {
		t.Error("search was loaded before anyone wanted it")
	}
	page.Type("/")
	page.Wait(`document.activeElement.matches("dialog.search input")`)
	return page
}

const searchIsDone = `$("dialog.search:not([aria-busy])")`

// searchFor gives the titles found, each with its section.
func searchFor(page *browser.Page, query string) []string {
	page.Do(`Object.assign($("dialog.search input"), {value: %s}).dispatchEvent(new Event("input"))`, query)
	page.Wait(searchIsDone)
	return page.Texts(".search-title")
}

func TestSearchKeepsWhatIsTypedWhileItLoads(t *testing.T) {
	page := browser.Open(t, searchSite(t, searchable("Bubble", "Zero"), searchable("Other", "One")).Served(t)+"deep/start.html")
	// All in one task, so that no script can load in between.
	page.Do(`["/", "b", "u", "x", "Backspace", "Shift", "b"].forEach((key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))`)
	page.Wait(`document.activeElement.matches("dialog.search input")`)
	page.Type("ble")
	page.Wait(`$("dialog.search input").value === "bubble" && ` + searchIsDone)
	if found := page.Texts(".search-title"); len(found) != 1 || found[0] != "Bubble" {
		t.Errorf("found %q", found)
	}
}

func TestSearchFindsAndRanks(t *testing.T) {
	tagged := searchable("Tagged", "Nothing")
	tagged.Tags = []string{"bubble"}
	filler := strings.Repeat("Filler text. ", 3000)
	page := openSearch(t, searchSite(t,
		searchable("Text", strings.Repeat("A bubble. ", 20)),
		searchable("Heading", "Intro\n\n## The bubble\n\nZero"),
		tagged,
		searchable("Bubbles", "Nothing"),
		searchable("Bubble", "Nothing"),
		searchable("Eighty", "8", "topology", "tp=80", "pp=8"),
		searchable("Prose", "We set `tp = 8` and `global_batch_size=4`."),
		searchable("Eight", "Nothing", "schedule", "dualpipe", "tp=8", "micro_batch_size=4"),
		searchable("Scripts", "Größe cafe\u0301 Ёж ΟΔΟΣ ＧＰＵ مُحَمَّد हिन्दी v2.6.0 𐐀𐐁 \ufa0e 用NCCL测量通信带宽。パイプライン 통신을 ไปสื่อสาร"),
		searchable("Long", "Aardvark "+filler+"\n\n## End\n\n"+filler+"Zebra zebra"),
	).OnDisk())

	want(t, searchFor(page, "bubble"), "Bubble", "Bubbles", "Tagged", "Heading › The bubble", "Text")
	want(t, searchFor(page, "zero BUB"), "Heading › The bubble")
	want(t, searchFor(page, "dualp"), "Eight")
	for _, query := range []string{"tp=8", "tp = 8", `tp="8"`} {
		want(t, searchFor(page, query), "Eight", "Prose")
	}
	want(t, searchFor(page, "micro_batch_size=4"), "Eight")
	want(t, page.Texts(".search-text mark"), "micro_batch_size=4")
	want(t, searchFor(page, "zebra aardvark"), "Long › End")
	want(t, page.Texts(".search-text mark"), "Zebra", "zebra")
	want(t, searchFor(page, "信通"))
	want(t, searchFor(page, "bubble absent"))
	want(t, page.Texts("dialog.search [role=status]"), "No page has all of these words.")

	// The index is written in Go and the query is read in TypeScript; these hold the two to one set of rules.
	for query, marked := range map[string]string{
		"grosse": "Größe", "CAFÉ": "café", "еж": "Ёж", "οδος": "ΟΔΟΣ", "gpu": "ＧＰＵ", "محمد": "مُحَمَّد", "हिन्दी": "हिन्दी", "v2.6": "v2.6.0",
		"𐐨𐐩": "𐐀𐐁", "\ufa0e": "\ufa0e", "nccl": "NCCL", "通信带宽": "通信带宽", "宽": "宽", "ライン": "ライン", "통신": "통신", "สื่อสาร": "สื่อสาร",
	} {
		want(t, searchFor(page, query), "Scripts")
		want(t, page.Texts(".search-text mark"), marked)
	}
}

func TestSearchByKeyboard(t *testing.T) {
	site := searchSite(t, searchable("First", "Rail rail rail"), searchable("Second", "Intro\n\n## Größe\n\nA rail"))
	site.EachWay(t, func(t *testing.T, root string) {
		page := openSearch(t, root)
		page.Type(kb.Escape)
		page.Wait(`!$("dialog.search").open`)
		page.Type("/")
		page.Wait(`$("dialog.search").open`)
		page.Type("rail")
		page.Wait(searchIsDone)
		page.Type(kb.ArrowDown)
		chosen := browser.Eval[string](page, `document.getElementById(document.activeElement.getAttribute("aria-activedescendant")).href`)
		want(t, []string{chosen}, root+"Second.html#gr%C3%B6%C3%9Fe")
		// A page that is going away cannot be asked where it went.
		page.Do(`addEventListener("click", event => { event.preventDefault(); window.followed = event.target.href })`)
		page.Type(kb.Enter)
		page.Wait(`window.followed === %s && !$("dialog.search").open`, chosen)
	})
}

func TestSearchShowsHostileTextAsText(t *testing.T) {
	const hostile = `evil </script><img src=x onerror="alert(1)"> {b} __f__`
	page := openSearch(t, searchSite(t, search.Page{
		URL: "javascript:alert(1).html", Title: hostile, Folder: hostile, Tags: []string{hostile}, Sections: []markdown.Section{{Text: hostile}},
	}).OnDisk())
	searchFor(page, "evil <img onerror=")
	want(t, page.Texts(".search-result > *"), hostile, hostile, hostile, "Tags: "+hostile)
	if browser.Eval[bool](page, `$("dialog.search img") !== null || $(".search-result").protocol !== "file:"`) {
		t.Error("text became markup or a script link")
	}
}

func TestSearchLoadsLittleOfALargeIndex(t *testing.T) {
	var pages []search.Page
	for i := range 2000 {
		var text strings.Builder
		for j := range 100 {
			fmt.Fprintf(&text, "%c%dx%d ", 'a'+j%4, j, i)
		}
		pages = append(pages, search.Page{URL: "Second.html", Title: fmt.Sprint("Page ", i), Sections: []markdown.Section{{Text: text.String()}}})
	}
	page := openSearch(t, searchSite(t, pages...).Served(t))
	if found := searchFor(page, "a b c d"); len(found) != 8 {
		t.Errorf("found %q", found)
	}
	loaded := browser.Eval[int](page, `performance.getEntriesByType("resource").filter(r => r.name.includes("assets/search")).reduce((sum, r) => sum + r.decodedBodySize, 0)`)
	if loaded == 0 || loaded > 1e6 {
		t.Errorf("one query loaded %d bytes", loaded)
	}
	page.Click(".search-more")
	page.Wait(`$$(".search-result").length === 16`)
	want(t, searchFor(page, "d99x1999"), "Page 1999")
}

func TestSearchFollowsARebuild(t *testing.T) {
	site := searchSite(t, searchable("Old", "rail"))
	page := openSearch(t, site.Served(t))
	page.Wait(searchIsDone)
	folder := filepath.Join("assets", "search")
	rebuilt := searchSite(t, searchable("New", "rail"))
	if err := os.RemoveAll(filepath.Join(site.Dir, folder)); err != nil {
		t.Fatal(err)
	}
	want(t, searchFor(page, "rail"))
	want(t, page.Texts("dialog.search [role=status]"), "The search index could not be loaded. Check the connection and try again.")
	if err := os.Rename(filepath.Join(rebuilt.Dir, folder), filepath.Join(site.Dir, folder)); err != nil {
		t.Fatal(err)
	}
	want(t, searchFor(page, "rail"), "New")
	page.TakeProblems() // the requests for the files that had gone
}
