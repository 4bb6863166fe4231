package generator_test

import (
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/internal/compare"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/printout"
)

var update = flag.Bool("update", false, "rewrite the manual's parameter tables")

func TestManualListsTheDeclaredParameters(t *testing.T) {
	schemas := map[string]param.Schema{"directive": directive.Keys, "compare": compare.Keys, "site": config.Keys}
	for _, e := range analyses.Engines {
		schemas[e.Name] = e.Params
	}
	table := regexp.MustCompile(`(?s)<!-- parameters: (\w+) -->.*?<!-- end -->`)
	for name, page := range tree("../content/docs") {
		want := table.ReplaceAllStringFunc(page, func(old string) string {
			owner := table.FindStringSubmatch(old)[1]
			defer delete(schemas, owner)
			return "<!-- parameters: " + owner + " -->\n\n" + printout.Manual(schemas[owner]) + "\n<!-- end -->"
		})
		if want != page && *update {
			if err := os.WriteFile("../content/docs/"+name, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if want != page {
			t.Errorf("%s is out of date; run: go test ./generator -run Manual -update", name)
		}
	}
	for owner := range schemas {
		t.Errorf("the manual has no table of the parameters of %s", owner)
	}
}

func TestDeclarationsAreSound(t *testing.T) {
	for _, e := range analyses.Engines {
		for _, spec := range e.Params {
			if directive.Keys.Find(spec.Name) != nil {
				t.Errorf("%s.%s shadows a key of every directive", e.Name, spec.Name)
			}
			if _, err := spec.Check(spec.Default); spec.Help == "" || spec.Default != nil && err != nil {
				t.Errorf("%s.%s needs help, and a default that it accepts (%v)", e.Name, spec.Name, err)
			}
		}
	}
}
