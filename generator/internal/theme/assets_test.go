package theme

import (
	"bytes"
	"compress/gzip"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/library"
)

func shipped(t *testing.T, theme *Theme, needs Needs) map[string]string {
	t.Helper()
	assets, problems := theme.Assets(needs)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	files := map[string]string{}
	for _, asset := range assets {
		files[asset.Path] = string(asset.Content)
	}
	return files
}

func namesOf(files map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(files)), " ")
}

func TestAssetsAreNamedByTheirContent(t *testing.T) {
	needs := Needs{Figures: true}
	first := shipped(t, mustLoad(t), needs)
	if !maps.Equal(first, shipped(t, mustLoad(t), needs)) {
		t.Error("two builds differ")
	}
	var renamed []string
	for name := range shipped(t, mustLoad(t, "styles/page/print.css", "a { color: red }"), needs) {
		if _, ok := first[name]; !ok {
			renamed = append(renamed, name)
		}
	}
	if len(renamed) != 1 || !strings.HasPrefix(renamed[0], "assets/site.") || path.Ext(renamed[0]) != ".css" {
		t.Errorf("changing a stylesheet renames %v", renamed)
	}
}

func TestAProsePageIsLightAndNeedsNoLibrary(t *testing.T) {
	const budget = 40_000
	t.Setenv("PATH", "") // asking for a library would now give a warning
	theme := mustLoad(t)
	files, page := shipped(t, theme, Needs{}), render(t, theme, fullPage("Notes"))
	wantNone(t, namesOf(files), "echarts", "katex", "figure", "math", "custom")

	var weight bytes.Buffer
	for name, content := range files {
		if strings.Contains(page, name) {
			deflated := gzip.NewWriter(&weight)
			if _, err := deflated.Write([]byte(content)); err != nil || deflated.Close() != nil {
				t.Fatal("cannot compress ", name)
			}
		}
	}
	t.Logf("styles and scripts, with search: %d bytes gzipped", weight.Len())
	if weight.Len() == 0 || weight.Len() > budget {
		t.Errorf("the budget is %d", budget)
	}
}

func TestWithoutNpmLibrariesComeFromTheCDN(t *testing.T) {
	t.Setenv("PATH", "")
	theme, page := mustLoad(t), fullPage("Notes")
	page.Needs = Needs{Figures: true, Charts: true, Math: true}
	if _, err := library.NewStore("").Get(library.ECharts); err == nil {
		t.Skip("this build has the libraries embedded")
	}
	_, problems := theme.Assets(page.Needs)
	if len(problems) != 1 || !problems[0].Warning {
		t.Fatalf("got %q, want one warning", problems)
	}
	wantAll(t, problems[0].Message, "echarts@", "katex@", "because npm is not installed; ", "release package")

	var alone strings.Builder
	if err := theme.Standalone(&alone, page, nil); err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{render(t, theme, page), alone.String()} {
		for _, l := range []*library.Library{library.ECharts, library.KaTeX} {
			wantAll(t, out, `="`+l.CDN(l.Script)+`"`, `integrity="`+l.Script.Integrity+`"`)
		}
		wantAll(t, out, `integrity="`+library.KaTeX.Style.Integrity+`" crossorigin="anonymous"`)
	}
}
