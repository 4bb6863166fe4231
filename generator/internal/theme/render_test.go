package theme

import (
	"bytes"
	"fmt"
	"html/template"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"golang.org/x/net/html"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/library"
)

// fullPage has every part of the layout, with the given text wherever an author's words go.
func fullPage(text string) *Page {
	link := Link{Title: text, URL: "../other%20page.html"}
	return &Page{
		Site: &Site{Title: text, Description: text, Language: "de", RepoURL: "https://example.com/repo"},
		Kind: KindSection, Root: "../",
		Title: text, TitleID: "title", Description: text, Date: "2025-03-14", Draft: true,
		Content:      `<h2 id="one">One</h2><p>Body</p><h3 id="größe">Größe</h3>`,
		Outline:      []Heading{{2, "one", text}, {3, "größe", text}},
		CanonicalURL: "https://example.com/wiki/a/index.html", EditURL: "https://example.com/repo/edit/a.md",
		Sidebar: []NavItem{{Link: link}, {Link: link, Folder: true, Children: []NavItem{
			{Link: link, Current: true}, {Link: link, More: true},
		}}},
		Breadcrumbs: []Link{link, link}, Previous: &link, Next: &link, Tags: []Link{link},
		Backlinks: []Link{link}, MoreBacklinks: 7,
		Entries: []Entry{{Link: link, Description: text, Date: "2025-01-02"}, {Link: link, Count: 3}},
		Pager:   &Pager{Number: 2, Total: 3, Previous: "index.html", Next: "page-3.html"},
	}
}

// loadWith loads a theme whose override has these files, as pairs of path and content.
func loadWith(files ...string) (*Theme, diag.List) {
	override := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		override[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return Load(override, "themes/team", library.NewStore(""))
}

func mustLoad(t testing.TB, files ...string) *Theme {
	t.Helper()
	theme, problems := loadWith(files...)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return theme
}

func render(t *testing.T, theme *Theme, page *Page) string {
	t.Helper()
	html, err := theme.Render(nil, page)
	if err != nil {
		t.Error(err)
	}
	return string(html)
}

// A built-in layout that the precompiled form does not support would make every build slower.
func TestTheBuiltInLayoutsArePrecompiled(t *testing.T) {
	theme, plain := mustLoad(t), mustLoad(t)
	plain.compiled = nil
	for _, kind := range []Kind{KindPage, KindHome, KindSection, KindTag, KindTags, KindNotFound} {
		for _, page := range []*Page{fullPage(`<a b='c'> & "d" + ü`), {Site: &Site{Logo: "logo.svg"}}} {
			page.Kind = kind
			if _, ok := theme.compiled.Append(nil, &view{Page: page}); !ok {
				t.Errorf("a page of kind %s needs html/template", kind)
			}
			if got, want := render(t, theme, page), render(t, plain, page); got != want {
				t.Errorf("got\n%s\nbut html/template gives\n%s", got, want)
			}
		}
	}
}

func wantAll(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			t.Errorf("%q is missing", piece)
		}
	}
}

func wantNone(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if strings.Contains(text, piece) {
			t.Errorf("%q should not be there", piece)
		}
	}
}

// eachAttribute calls visit with every attribute in a page, as a browser would read it.
func eachAttribute(t *testing.T, page string, visit func(tag, key, value string)) {
	t.Helper()
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range document.Descendants() {
		for _, attribute := range node.Attr {
			visit(node.Data, attribute.Key, attribute.Val)
		}
	}
}

func TestAPageShowsAllItIsGiven(t *testing.T) {
	wantAll(t, render(t, mustLoad(t), fullPage("Notes")),
		`<html lang="de">`, `<title>Notes</title>`, `<h1 id="title">Notes</h1>`, `<p>Body</p>`,
		`<meta name="description" content="Notes">`, `<meta property="og:title" content="Notes">`,
		`<link rel="canonical" href="https://example.com/wiki/a/index.html">`, `<link rel="icon" href="data:`,
		`href="../index.html"`, `href="../other%20page.html" aria-current="page"`, `href="#gr%c3%b6%c3%9fe"`,
		`>Draft<`, `content="noindex"`, `datetime="2025-03-14"`, `3 pages`, `Page 2 of 3`, `href="page-3.html"`,
		`and 7 more`, `href="https://example.com/repo/edit/a.md"`)
}

func TestABarePageHasNoEmptyFurniture(t *testing.T) {
	page := render(t, mustLoad(t), &Page{Site: &Site{Title: "Wiki"}, Kind: KindPage, Title: "A"})
	wantAll(t, page, `<html lang="en">`, `<title>A · Wiki</title>`, `<h1>A</h1>`)
	wantNone(t, page, "<nav", "<ul", "canonical", "description", "noindex", "Edit this page", "popovertarget")
}

func TestAuthorsWordsStayText(t *testing.T) {
	theme := mustLoad(t)
	for _, kind := range []Kind{KindPage, KindHome, KindSection, KindTag, KindTags, KindNotFound} {
		page := fullPage(`"></title></script><img src=x onerror=alert(1)>`)
		page.Kind, page.Site.RepoURL, page.Root = kind, "javascript:alert(1)", `/"onerror="x/`
		page.Sidebar[0].URL = `javascript:"onerror="x.html`
		eachAttribute(t, render(t, theme, page), func(tag, key, value string) {
			if tag == "img" || key == "onerror" || strings.HasPrefix(value, "javascript:") {
				t.Errorf("%s page has <%s %s=%q>", kind, tag, key, value)
			}
		})
	}
}

func TestTheThemesIDsCannotBeSlugs(t *testing.T) {
	page := fullPage("Notes")
	page.Content, page.TitleID = "", ""
	eachAttribute(t, render(t, mustLoad(t), page), func(_, key, id string) {
		if key == "id" && !strings.HasPrefix(id, "sb:") {
			t.Errorf("a heading could also have the id %q", id)
		}
	})
}

func TestTheNotFoundPageWorksAtAnyDepth(t *testing.T) {
	page := render(t, mustLoad(t), &Page{Site: &Site{Title: "Wiki", Logo: "logo.svg"}, Kind: KindNotFound, Root: "/repo/"})
	wantAll(t, page, "Page not found", `src="/repo/logo.svg"`, `name="shardbook:root" content="/repo/"`)
	eachAttribute(t, page, func(tag, key, url string) {
		if (key == "href" || key == "src") && !strings.HasPrefix(url, "/repo/") && !strings.HasPrefix(url, "#") {
			t.Errorf("<%s %s=%q> depends on the address", tag, key, url)
		}
	})
}

func TestLogoURL(t *testing.T) {
	for logo, want := range map[string]string{
		"": "", "a/logo.svg": "../a/logo.svg", "/logo.svg": "../logo.svg",
		"https://example.com/l.png": "https://example.com/l.png", "//example.com/l.png": "//example.com/l.png",
	} {
		if got := (&view{Page: &Page{Site: &Site{Logo: logo}, Root: "../"}}).LogoURL(); got != want {
			t.Errorf("%q gives %q, want %q", logo, got, want)
		}
	}
}

func TestConcurrentRendersAgree(t *testing.T) {
	want, theme := render(t, mustLoad(t), fullPage("Notes")), mustLoad(t)
	var renders sync.WaitGroup
	for range 8 {
		renders.Go(func() {
			if render(t, theme, fullPage("Notes")) != want {
				t.Error("the pages differ")
			}
		})
	}
	renders.Wait()
}

func TestAStandalonePageRefersToNoOtherFile(t *testing.T) {
	page := fullPage("Notes")
	page.Site.Logo, page.Needs.Figures = "logo.svg", true
	var out bytes.Buffer
	if err := mustLoad(t).Standalone(&out, page, [][]byte{[]byte(`say("</SCRIPT><!--<script>")`)}); err != nil {
		t.Fatal(err)
	}
	wantAll(t, out.String(), "<p>Body</p>", "<style>", `say("<\/SCRIPT><!\x2d-<script>")`)
	eachAttribute(t, out.String(), func(tag, key, url string) {
		if key == "src" || key == "data-open-search" || key == "href" && !strings.HasPrefix(url, "#") && !isAbsolute(url) {
			t.Errorf("the page has <%s %s=%q>", tag, key, url)
		}
	})
	if page.Sidebar == nil {
		t.Error("the caller's page was changed")
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		mustLoad(b)
	}
}

func BenchmarkBundles(b *testing.B) {
	for b.Loop() {
		if _, problems := mustLoad(b).Assets(Needs{Figures: true}); len(problems) > 0 {
			b.Fatal(problems)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	theme, page := mustLoad(b), fullPage("A scenario on 64 GPUs")
	page.Content = template.HTML(strings.Repeat("<p>Some words.</p>", 500))
	for i := range 40 {
		page.Sidebar = append(page.Sidebar, NavItem{Link: Link{"Another scenario", fmt.Sprintf("../section/page-%d.html", i)}})
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := theme.Render(nil, page); err != nil {
			b.Fatal(err)
		}
	}
}
