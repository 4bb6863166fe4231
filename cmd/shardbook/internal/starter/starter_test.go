package starter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/cmd/shardbook/internal/starter"
	"github.com/shardbook/shardbook/generator"
)

func TestEveryEngineHasAPageThatBuilds(t *testing.T) {
	dir := t.TempDir()
	if _, err := starter.Write(dir); err != nil {
		t.Fatal(err)
	}
	if summary, err := generator.Build(t.Context(), generator.Options{Root: dir, Strict: true, NoCache: true}); err != nil || summary.Failed {
		t.Fatal(err, summary.Problems)
	}
	for _, name := range analyses.Names() {
		page, err := os.ReadFile(filepath.Join(dir, "public", name+".html"))
		if err != nil || !strings.Contains(string(page), `data-engine="`+name+`"`) {
			t.Errorf("no page with a %s analysis: %v", name, err)
		}
	}
}
