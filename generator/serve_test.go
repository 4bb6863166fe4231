package generator_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator"
)

const (
	ok      = http.StatusOK
	missing = http.StatusNotFound
	overlay = `class="sb-overlay"`
)

func trace(bytes int) string {
	return fmt.Sprintf("start_ns,latency_us,bytes,src,dst\n0,5,%d,a,b\n", bytes)
}

func TestEverySaveShows(t *testing.T) {
	for _, poll := range []bool{false, true} {
		t.Run(fmt.Sprint("poll=", poll), func(t *testing.T) {
			t.Parallel()
			p := newSite(t, map[string]string{"content/a.md": "first", "content/🚀 50%.md": "first"}).serve(generator.Options{Poll: poll})
			for i := range 3 {
				p.saveAtomically("content/a.md", fmt.Sprint("save-", i))
				p.saveAtomically("site.toml", fmt.Sprintf(`title = "title-%d"`, i))
				p.await("a.html", ok, fmt.Sprint("save-", i))
				p.await("a.html", ok, fmt.Sprint("title-", i))
			}
			p.write("content/🚀 50%.md", "second")
			p.await(url.PathEscape("🚀 50%.html"), ok, "second")

			p.write("content/n/m/p.md", "born")
			p.await("n/m/p.html", ok, "born")
			p.move("content/n", "content/k")
			p.await("k/m/p.html", ok, "born")
			p.await("n/m/p.html", missing, "")
			p.write("content/k/m/p.md", "edited")
			p.await("k/m/p.html", ok, "edited")

			p.must(os.RemoveAll(p.path("content")))
			p.write("content/k/m/p.md", "reborn")
			p.await("k/m/p.html", ok, "reborn")
			p.write("content/k/m/p.md", "again")
			p.await("k/m/p.html", ok, "again")

			p.write("themes/default/layouts/footer.html", "our-footer")
			p.await("", ok, "our-footer")
			p.write("static/late.txt", "static")
			p.await("late.txt", ok, "static")
		})
	}
}

func TestDataOutsideContentIsFollowed(t *testing.T) {
	outside := newSite(t, nil)
	p := newSite(t, map[string]string{
		"site.toml":    fmt.Sprintf("title = 'W'\ndata_dirs = ['%s']", outside.root),
		"content/a.md": "```network\nid = 't'\ndata = '/runs/deep/*.csv'\n```\n\nsum {{ t.total_bytes }}",
		"content/b.md": fmt.Sprintf("```network\nid = 't'\ndata = '%s'\n```\n\nsum {{ t.total_bytes }}", outside.path("x/t.csv")),
	}).serve(generator.Options{})
	p.await("a.html", ok, "no data file matches")
	p.write("runs/deep/1.csv", trace(100))
	p.await("a.html", ok, ">100 B</span>")
	p.write("runs/deep/2.csv", trace(11))
	p.await("a.html", ok, ">111 B</span>")
	p.write("runs/deep/2.csv", trace(22))
	p.await("a.html", ok, ">122 B</span>")
	p.move("runs", "gone")
	p.await("a.html", ok, "no data file matches")

	outside.write("x/t.csv", trace(7))
	p.await("b.html", ok, ">7 B</span>")
}

func TestAPageServedEarlyIsAsItWillBe(t *testing.T) {
	files := map[string]string{"content/index.md": "[a](f/a.md)", "content/f/a.md": "+++\ntags = ['t']\n+++\n[home](../index.md)"}
	for i := range 500 { // so that joining takes a while
		files[fmt.Sprintf("content/f/%d.md", i)] = "[a](a.md) [home](../index.md)"
	}
	p := newSite(t, files).serve(generator.Options{})
	for i := range 10 {
		name, text := []string{"index", "f/a"}[i%2], fmt.Sprint("edit-", i)
		p.saveAtomically("content/"+name+".md", files["content/"+name+".md"]+"\n## "+text)
		var first string
		eventually(t, func() string {
			if _, first = p.get(name + ".html"); !strings.Contains(first, text) {
				return "the edit never showed"
			}
			return ""
		})
		p.get("results.json") // waits for the whole site
		if _, final := p.get(name + ".html"); final != first {
			t.Fatalf("first served as\n%s\nand then as\n%s", first, final)
		}
	}
}

func TestAFolderWithTwoNamesIsFollowedUnderBoth(t *testing.T) {
	site := newSite(t, map[string]string{"content/real/a.md": "first"})
	if err := os.Symlink("real", site.path("content/alias")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	p := site.serve(generator.Options{})
	p.write("content/real/a.md", "second")
	p.await("real/a.html", ok, "second")
	p.await("alias/a.html", ok, "second")
}

func TestOnlyWhatDependsOnAChangeRunsAgain(t *testing.T) {
	p := newSite(t, map[string]string{
		"site.toml":        "title = 'W'\n[presets.c]\ntp = 2",
		"content/uses.md":  "```topology\nid = 't'\nuse = 'c'\n```\n\n{{ t.dp }}",
		"content/plain.md": "```topology\n```",
		"content/all.md":   "```compare\ncolumns = ['gpus_per_instance', 'dp']\n```",
	}).serve(generator.Options{})
	p.saveAtomically("site.toml", "title = 'W'\n[presets.c]\ntp = 5")
	p.await("uses.html", ok, ">12</span>")
	p.await("all.html", ok, ">12<")
	// A page that is compiled again takes its unchanged directive from the cache.
	p.saveAtomically("content/plain.md", "```topology\n```\nmore")
	eventually(t, func() string {
		if history := p.history(); len(history) < 3 || history[len(history)-1].CacheHits != 1 {
			return fmt.Sprint("want a last rebuild with just the one directive, got ", history)
		}
		return ""
	})
}

func TestLitterAroundASaveIsNeverSeen(t *testing.T) {
	p := newSite(t, map[string]string{"content/a.md": "version-0 end"}).serve(generator.Options{})
	for i := 1; i <= 5; i++ {
		litter := []string{".a.md.swp", ".#a.md", "#a.md#", "4913"}
		for _, name := range litter {
			p.write("content/"+name, "x")
		}
		p.move("content/a.md", "content/a.md~")
		if status, body := p.get("a.html"); status != ok || !strings.Contains(body, " end") {
			t.Fatalf("in the middle of a save: status %d\n%s", status, body)
		}
		p.write("content/a.md", fmt.Sprintf("version-%d end", i))
		for _, name := range append(litter, "a.md~") {
			p.must(os.Remove(p.path("content/" + name)))
		}
		p.await("a.html", ok, fmt.Sprintf("version-%d end", i))
	}
	for _, rebuild := range p.history() {
		if rebuild.Pages > 1 {
			t.Errorf("litter became a page: %+v", rebuild)
		}
	}
	if rebuilds := len(p.history()) - 1; rebuilds > 2*5 {
		t.Errorf("5 saves made %d rebuilds", rebuilds)
	}
}

func TestErrorsShowWhereTheyAreAndClear(t *testing.T) {
	p := newSite(t, map[string]string{
		"site.toml":       `titel = "W"`,
		"content/bad.md":  "intro\n\n```topology\ntpp = '<b>'\n```",
		"content/meta.md": "+++\nweight = 'heavy'\n+++\n",
		"content/good.md": "fine",
	}).serve(generator.Options{})
	p.await("good.html", ok, "site.toml:1")
	p.write("site.toml", `title = "W"`)
	p.await("good.html", ok, "!"+overlay)
	p.await("bad.html", ok, "content/bad.md:4")
	p.await("bad.html", ok, "<mark><i>4</i>tpp = &#39;&lt;b&gt;&#39;</mark>")
	p.await("meta.html", ok, "content/meta.md:2")

	p.write("content/bad.md", "```topology\ntp = 2\n```")
	p.write("content/meta.md", "+++\nweight = 1\n+++\n")
	p.await("bad.html", ok, "!"+overlay)
	p.await("meta.html", ok, "!"+overlay)

	p.write("themes/default/layouts/footer.html", "{{ index .Tags 3 }}")
	p.await("good.html", http.StatusInternalServerError, "footer.html:1")
	p.must(os.RemoveAll(p.path("themes")))
	p.await("good.html", ok, "!"+overlay)
}

func TestThePreviewShowsWhatAPageWithholdsOfAnError(t *testing.T) {
	p := newSite(t, map[string]string{
		"content/a.md":  "```network\ndata = 't.csv'\n```",
		"content/t.csv": "private_column,other\n1,2\n",
	}).serve(generator.Options{})
	p.await("a.html", ok, "private_column")
}

func TestServesOnlyTheSiteAsItsHostWould(t *testing.T) {
	p := newSite(t, map[string]string{
		"site.toml":          "title = 'W'\nbase_url = 'https://o.github.io/repo'",
		"content/g/a.md":     "page",
		"content/g/data.csv": "secret",
		"content/draft.md":   "+++\ndraft = true\n+++\nunfinished",
	}).serve(generator.Options{})
	if !strings.HasSuffix(p.url, "/repo/") {
		t.Fatalf("the preview is at %s", p.url)
	}
	p.await("draft.html", ok, "unfinished")
	p.await("g", ok, `href="a.html"`)
	p.await("g/a", ok, "page")
	p.await("no/such/page", missing, `href="/repo/assets/site.`)
	for _, path := range []string{"g/data.csv", "g/a.md", "G/a.html", "site.toml", "../site.toml", "%2e%2e/site.toml", "../g/a.html"} {
		p.await(path, missing, "Page not found")
	}
	for host, want := range map[string]int{"localhost:1": ok, "[::1]:1": ok, "rebound.example": http.StatusForbidden, "localhost.example": http.StatusForbidden} {
		request, err := http.NewRequest(http.MethodGet, p.url, nil)
		p.must(err)
		request.Host = host
		if status, _ := p.send(request); status != want {
			t.Errorf("Host %s: status %d, want %d", host, status, want)
		}
	}
	if _, err := os.Stat(p.path("public")); err == nil {
		t.Error("the preview wrote public/")
	}
	address, _ := url.Parse(p.url)
	if err := generator.Serve(t.Context(), generator.Options{Root: p.root}, address.Host, generator.Listener{}); err == nil || !strings.Contains(err.Error(), "already in use") {
		t.Errorf("a second preview on the same port: %v", err)
	}
}
