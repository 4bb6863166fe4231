package browser_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

// startPreview serves sources, and gives the URL and a way to save a file.
func startPreview(t *testing.T, sources map[string]string) (url string, save func(name, content string)) {
	browser.Require(t)
	root := browser.Write(t, sources).Dir
	urls, stopped := make(chan string, 1), make(chan error)
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		stopped <- generator.Serve(ctx, generator.Options{Root: root}, "127.0.0.1:0", generator.Listener{
			Serving: func(url string) { urls <- url }, Rebuilt: func(generator.Summary) {}, Notice: func(string) {},
		})
	}()
	select {
	case url = <-urls:
	case err := <-stopped:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return url, func(name, content string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPreviewUpdatesOnlyTheChangedPageAndKeepsItsPlace(t *testing.T) {
	long := strings.Repeat("A paragraph.\n\n", 200)
	picture := `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="9"/>`
	url, save := startPreview(t, map[string]string{
		"site.toml":    "title = 'W'\nbase_url = 'https://example.org/repo'",
		"content/a.md": long + "first ![plot](p.svg)", "content/p.svg": fmt.Sprintf(picture, 10),
		"content/b.md": "other",
	})
	page, other := browser.Open(t, url+"a.html"), browser.Open(t, url+"b.html")
	other.Do(`window.untouched = true`)
	page.Do(`scrollTo({top: 1500, behavior: "instant"})`)

	save("content/a.md", long+"second ![plot](p.svg)")
	page.Wait(`document.readyState === "complete" && $("article").textContent.includes("second")`)
	if top := browser.Eval[float64](page, `scrollY`); top != 1500 {
		t.Errorf("the page is at %v after reloading", top)
	}

	save("content/a.md", long+"```topology\ntpp = 1\n```\n\n![plot](p.svg)")
	page.Wait(`document.readyState === "complete" && $(".sb-overlay mark")?.textContent === "402tpp = 1"`)
	save("content/a.md", "![plot](p.svg)")
	page.Wait(`document.readyState === "complete" && $("article img") && !$(".sb-overlay")`)
	save("content/p.svg", fmt.Sprintf(picture, 77))
	page.Wait(`$("article img")?.naturalWidth === 77`)

	save("content/b.md", "other\n\n[lost](lost.md)")
	other.Wait(`$(".sb-overlay summary")?.textContent === "1 warning" && $(".sb-overlay mark").textContent.includes("lost.md")`)
	if !browser.Eval[bool](other, `window.untouched === true`) || browser.Eval[bool](page, `Boolean($(".sb-overlay"))`) {
		t.Error("one page's image or warning reached the other page")
	}

	save("site.toml", "title = 'W'\nbase_url = 'https://example.org/moved'")
	page.Wait(`location.pathname === "/moved/a.html" && $("article img")?.naturalWidth === 77`)
}

// Frames share a tab's pool of six connections, as the tabs of one window do.
func TestManyOpenPreviewsAllReload(t *testing.T) {
	url, save := startPreview(t, map[string]string{
		"site.toml": "title = 'W'", "content/a.md": "first",
		"static/many.html": `<link rel="icon" href="data:,"><body>` + strings.Repeat(`<iframe src="a.html"></iframe>`, 12) + "</body>",
	})
	page := browser.Open(t, url+"many.html")
	for _, text := range []string{"second", "third"} {
		save("content/a.md", text)
		page.Wait(`[...$$("iframe")].filter((frame) => frame.contentDocument.querySelector("article")?.textContent.includes(%s)).length === 12`, text)
	}
}
