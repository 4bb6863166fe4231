package browser_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestWhatEarlierReleasesStoredStillOpens(t *testing.T) {
	versions, err := filepath.Glob("../../../testdata/stored/*")
	if err != nil || versions == nil {
		t.Fatal("no stored site", err)
	}
	for _, stored := range versions {
		site := browser.Site{Dir: t.TempDir()}
		if _, err := generator.Build(t.Context(), generator.Options{Root: stored, Out: site.Dir, Strict: true}); err != nil {
			t.Fatal(err)
		}
		if table, failures, err := generator.Diff(filepath.Join(stored, "results.json"), site.Dir, new(0.0)); failures > 0 || err != nil {
			t.Errorf("%s: %v\n%s", stored, err, table)
		}
		page := browser.Open(t, site.OnDisk()+"index.html")
		frozenCharts := strings.Count(readFile(t, stored, "content", "index.frozen.json"), `"drawing":`)
		if drawn := page.CheckCharts(); drawn != frozenCharts+1 { // and the topology
			t.Errorf("%s: %d charts drew, of %d frozen ones", stored, drawn, frozenCharts)
		}
		want(t, page.Texts("footer"), "Ask the network team about Frozen reports of synthetic data of Stored")
	}
}
