package browser_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

// scenarios holds directives that between them bring out every chart of each engine.
var scenarios = map[string][]string{
	"topology": {"nodes = 3\ntp = 4\npp = 4", "nodes = 512\ntp = 8\npp = 16"},
	"schedule": {
		"devices = 4\nmicrobatches = 8\nstrategies = ['1f1b', 'zb1p', 'dualpipe']\noverlapped = 2.5",
		"strategies = 'dualpipe'\nsweep = { microbatches = [4, 8, 16] }\nsweep_values = 'best_time'\nshow = 'sweep'",
		"strategies = 'dualpipe'\nsweep = { microbatches = [8, 16], devices = [2, 3, 4] }\nsweep_values = 'best_time'\nshow = 'sweep'",
	},
	"plan": {
		"model = 'llama-3.1-70b'\nnodes = 32\nglobal_batch = 128\ntp = 8\npp = 4",
		"model = 'llama-3.1-8b'\nnodes = 2\nglobal_batch = 64\nsearch = true",
	},
	"benchmark": {
		"data = 'benchmark/synthetic-attention.csv'\nx = 'tokens'\ny = 'ms'\nseries_by = 'kernel'\nbaseline = 'eager'\ny_scale = 'log'",
		"data = 'benchmark/synthetic-step.csv'\nx = 'gpus'\nseries = { step = 'forward + backward + all_reduce' }",
	},
	"network":     {"data = 'network/synthetic.csv'\nmax_bandwidth_gbps = 100"},
	"leaderboard": {"data = { big = 'leaderboard/synthetic-80gb.csv', small = 'leaderboard/synthetic-24gb.csv' }"},
}

// manualData gives the data files of the manual as sources under content/.
func manualData(t *testing.T) map[string]string {
	t.Helper()
	sources, data := map[string]string{}, os.DirFS("../../../content/docs/engines/data")
	err := fs.WalkDir(data, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(data, path)
		sources["content/"+path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func TestEveryChartOfEveryEngineDraws(t *testing.T) {
	t.Parallel()
	sources := manualData(t)
	for _, engine := range analyses.Engines {
		page := "# " + engine.Name + "\n"
		for _, scenario := range scenarios[engine.Name] {
			if !strings.Contains(scenario, "show =") {
				scenario += "\nshow = ['" + strings.Join(engine.BlockNames(), "', '") + "']"
			}
			page += fmt.Sprintf("```%s\n%s\n```\n", engine.Name, scenario)
		}
		sources["content/"+engine.Name+".md"] = page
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
