package browser_test

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/figure"
	"github.com/shardbook/shardbook/generator/internal/browser"
	"github.com/shardbook/shardbook/generator/internal/cache"
	"github.com/shardbook/shardbook/generator/internal/library"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

func TestMain(m *testing.M) { browser.Main(m) }

var builtInTheme = sync.OnceValue(func() *theme.Theme {
	loaded, _ := theme.Load(nil, "", library.NewStore(cache.Dir()))
	return loaded
})

var figureOptions = figure.Options{DOMID: "f", Engine: "test", Title: "A figure"}

// figureSite makes a site whose index.html shows the blocks, for cases that no engine need produce.
func figureSite(t *testing.T, blocks ...report.Block) browser.Site {
	t.Helper()
	browser.Require(t)
	rendered := figure.Render(viewOf(blocks...), figureOptions)
	needs := theme.Needs{Figures: true, Charts: rendered.HasCharts}
	assets, problems := builtInTheme().Assets(needs)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	page, err := builtInTheme().Render(nil, &theme.Page{
		Site: &theme.Site{Title: "Test", Language: "en"}, Kind: theme.KindPage,
		Title: "Test", Content: template.HTML(rendered.HTML), Needs: needs,
	})
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"index.html": string(page)}
	for _, asset := range assets {
		files[asset.Path] = string(asset.Content)
	}
	for _, part := range rendered.Parts {
		files[part.Path] = string(part.Content)
	}
	return browser.Write(t, files)
}

func viewOf(blocks ...report.Block) *report.View {
	view := &report.View{Blocks: blocks}
	view.Lead(report.Figure{Label: "Time", Value: 1.5, Unit: "ms", Detail: "at most", Alert: true})
	view.Warn("A warning.")
	view.Info("A note.")
	return view
}

func openFigure(t *testing.T, blocks ...report.Block) *browser.Page {
	t.Helper()
	return browser.Open(t, figureSite(t, blocks...).OnDisk()+"index.html")
}

func want(t testing.TB, got []string, expected ...string) {
	t.Helper()
	if !slices.Equal(got, expected) {
		t.Errorf("got %q, want %q", got, expected)
	}
}

func in(name, selector string) string { return fmt.Sprintf("[data-name=%s] %s", name, selector) }

func TestAPageNoticesErrorsAndOtherOrigins(t *testing.T) {
	t.Parallel()
	other := browser.Write(t, map[string]string{"a.js": `throw new Error("thrown")`}).Served(t)
	site := browser.Write(t, map[string]string{
		"index.html": `<link rel="icon" href="data:,"><script src="` + other + `a.js"></script><img src="lost.png"><script>console.error("logged")</script>`,
	})
	problems := strings.Join(browser.Open(t, site.Served(t)).TakeProblems(), "\n")
	for _, expected := range []string{"another origin: " + other, "thrown", "logged", "lost.png"} {
		if !strings.Contains(problems, expected) {
			t.Errorf("no %q in:\n%s", expected, problems)
		}
	}
}

// complaints stands in for a test that is meant to fail.
type complaints struct {
	testing.TB
	list []string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.list = append(c.list, fmt.Sprintf(format, args...))
}

func TestAChartWithOnlyAxesCountsAsBlank(t *testing.T) {
	t.Parallel()
	grey := wave("grey", chart.Line, 9)
	grey.Role = chart.Muted
	site := figureSite(t,
		report.Block{Name: "empty", Chart: chart.XY{Alt: "Nothing.", X: chart.Axis{Name: "Time"}}.Build()},
		report.Block{Name: "grey", Chart: chart.XY{Alt: "A wave.", Series: []chart.Series{grey}}.Build()},
	)
	failures := &complaints{TB: t}
	browser.Open(failures, site.OnDisk()+"index.html").CheckCharts()
	want(t, failures.list, "chart empty/1 is blank: its series paint 0 pixels")
}
