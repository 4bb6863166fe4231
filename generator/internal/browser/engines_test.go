package browser_test

import (
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

// exampleFiles gives the data of every engine's examples as sources in a folder.
func exampleFiles(t testing.TB, folder string) map[string]string {
	t.Helper()
	files, err := engine.ExampleFiles(analyses.Examples()...)
	if err != nil {
		t.Fatal(err)
	}
	sources := map[string]string{}
	for name, content := range files {
		sources[folder+name] = string(content)
	}
	return sources
}

func TestEveryChartOfEveryEngineDraws(t *testing.T) {
	t.Parallel()
	sources := exampleFiles(t, "content/")
	for _, e := range analyses.Engines {
		page := "# " + e.Name + "\n"
		for _, example := range e.Examples {
			body := example.Directive
			if !strings.Contains(body, "show =") {
				body = "show = ['" + strings.Join(e.BlockNames(), "', '") + "']\n" + body
			}
			page += fence(e.Name, body)
		}
		sources["content/"+e.Name+".md"] = page
	}
	site := browser.Build(t, sources)

	for _, name := range analyses.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page := browser.NewPage(t)
			check := func(root string) {
				page.Visit(root + name + ".html")
				if page.CheckCharts() == 0 {
					t.Error("the page has no chart")
				}
				want(t, browser.Eval[[]string](page, misplaced))
				if browser.Eval[bool](page, `document.documentElement.scrollWidth > innerWidth`) {
					t.Error("the page scrolls sideways")
				}
			}
			check(site.Served(t))
			page.CheckAccessibility()

			page.Resize(390, 800)
			page.SetScheme("dark")
			check(site.OnDisk())
		})
	}
}

func TestOnlyPagesWithChartsLoadChartCode(t *testing.T) {
	t.Parallel()
	const twice = "```topology\nnodes = 2\n```\n\n```topology\nnodes = 2\n```\n"
	site := browser.Build(t, map[string]string{
		"content/prose.md":     "# Prose\n",
		"content/headline.md":  "# Headline\n```topology\nshow = 'headline'\n```\n",
		"content/a/b/twice.md": "# Twice\n" + twice,
	})
	site.EachWay(t, func(t *testing.T, root string) {
		page := browser.Open(t, root+"prose.html")
		if page.Requested("assets/figure") {
			t.Error("a page of prose loaded the figures' script or styles")
		}
		page.Visit(root + "headline.html")
		if page.Requested("echarts") {
			t.Error("a page without charts loaded ECharts")
		}
		page.Visit(root + "a/b/twice.html")
		if charts := page.CheckCharts(); charts != 2 {
			t.Errorf("two identical directives drew %d charts", charts)
		}
	})
}
