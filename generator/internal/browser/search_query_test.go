package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/shardbook/shardbook/generator/internal/browser"
	"github.com/shardbook/shardbook/generator/internal/search"
)

const searchStatus = "dialog.search [role=status]"

func TestSearchForgivesSpelling(t *testing.T) {
	page := openSearch(t, searchSite(t,
		searchable("One", "The schedule is DualPipe on an H100, with one batch and a policy."),
		searchable("Hyphen", "An all-reduce and an all-to-all."),
		searchable("Joined", "An AllReduce of latencies."),
		searchable("Plain", "The plane flew."),
	).OnDisk())
	for query, marked := range map[string]string{
		"shedule": "schedule", "dualpype": "DualPipe", "cshedule": "schedule", "schdeulle": "schedule",
		"schedules": "schedule", "batches": "batch", "policies": "policy", "h100s": "H100",
	} {
		want(t, searchFor(page, query), "One")
		want(t, page.Texts(".search-text mark"), marked)
	}
	want(t, searchFor(page, "latency"), "Joined")
	searchFor(page, "shedule")
	want(t, page.Texts(searchStatus), "1 page with “schedule”")
	want(t, searchFor(page, "allreduce"), "Joined", "Hyphen")
	want(t, page.Texts(".search-text mark"), "AllReduce", "all-reduce")
	want(t, searchFor(page, "all-reduce"), "Hyphen", "Joined")
	want(t, searchFor(page, "alltoall"), "Hyphen")
	want(t, searchFor(page, "alreduce"), "Joined", "Hyphen")

	// A word that some page has, a name with digits and a word in quotes mean what they say.
	want(t, searchFor(page, "flew plane"), "Plain")
	want(t, page.Texts(searchStatus), "1 page")
	want(t, searchFor(page, "h200"))
	want(t, searchFor(page, `"shedule"`))
}

func TestSearchFindsPhrases(t *testing.T) {
	pages := []search.Page{
		searchable("Exact", "Bubble and zero.\n\n## Later\n\nA Zero-Bubble schedule. 测量通信带宽"),
		searchable("Longer", "Zero bubbles, bubble. 带宽通信 信带"),
	}
	for i := range 70 {
		pages = append(pages, searchable(fmt.Sprint("Apart ", i), "A rail, a spine, a rail, a spine."))
	}
	page := openSearch(t, searchSite(t, append(pages, searchable("Last", "The spine rail."))...).OnDisk())
	for _, query := range []string{`"zero bubble"`, `“Zero Bubble”`} {
		want(t, searchFor(page, query), "Exact › Later")
		want(t, page.Texts(".search-text mark"), "Zero-Bubble")
	}
	want(t, searchFor(page, `"通信带宽"`), "Exact › Later")
	want(t, page.Texts(".search-text mark"), "通信带宽")
	want(t, searchFor(page, `"zero bubble" absent`))
	want(t, searchFor(page, `"bubble zero"`))

	// Search reads only so many pages at a time, and says that it has not read all.
	want(t, searchFor(page, `"spine rail"`))
	want(t, page.Texts(searchStatus), "The best pages with these words lack the phrase. Show more to look further.")
	page.Click(".search-more")
	page.Wait(`$(".search-title")?.textContent === "Last"`)
}

func TestSearchOpensAParameterAtItsDefinition(t *testing.T) {
	site := browser.Build(t, map[string]string{
		"content/index.md": "# Home\n\n```schedule\nmicrobatches = 8\nbackward = 80.51219085765631\n```\n",
		"content/keys.md": "# Keys\n\nSet p2p_latency first.\n\n## Parameters\n\n| Key | Meaning |\n|---|---|\n" +
			strings.Repeat("| `other` | Not p2p_latency at all. |\n", 80) + "| `p2p_latency` | Time to send. |\n| `z` | Last. |\n",
	})
	page := browser.Open(t, site.Served(t)+"index.html")
	page.Type("/")
	page.Wait(`document.activeElement.matches("dialog.search input")`)
	want(t, searchFor(page, "backward"), "Home")
	if snippet := page.Texts(".search-text")[0]; !strings.Contains(snippet, "backward=80.51 ") || strings.Contains(snippet, "· ·") {
		t.Errorf("snippet %q", snippet)
	}
	if !browser.Eval[bool](page, `document.getElementById($(".search-result").hash.slice(1)) !== null`) {
		t.Error("a directive's parameter does not lead to its figure")
	}
	want(t, searchFor(page, "p2p_latency")[:1], "Keys › Parameters")
	want(t, page.Texts(".search-text")[:1], "p2p_latency Time to send.")
	page.Type(kb.Enter)
	page.Wait(`location.hash === "#parameters" && $$("tr").at(-2)?.getBoundingClientRect().bottom < innerHeight`)
}

func TestSearchKeepsEnterWhileItLoads(t *testing.T) {
	page := browser.Open(t, searchSite(t, searchable("Bubble", "Zero"), searchable("Other", "One")).Served(t)+"deep/start.html")
	page.Do(`addEventListener("click", event => { event.preventDefault(); window.followed = event.target.href })`)
	page.Do(`["/", "o", "n", "e", "Enter"].forEach((key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))`)
	page.Wait(`window.followed?.endsWith("/Other.html")`)
}
