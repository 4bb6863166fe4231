package generator_test

import (
	"cmp"
	"fmt"
	"os"
	"testing"

	"github.com/shardbook/shardbook/generator"
)

// These are for profiling, on the site that SHARDBOOK_BENCH_SITE names. cmd/speed has the comparisons.
var benchSite = cmp.Or(os.Getenv("SHARDBOOK_BENCH_SITE"), "..")

func BenchmarkBuild(b *testing.B) {
	for b.Loop() {
		if _, err := generator.Build(b.Context(), generator.Options{Root: benchSite, Out: b.TempDir(), NoCache: true}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkSaveToServed(b *testing.B) {
	site := folder{b, b.TempDir()}
	site.must(os.CopyFS(site.path("content"), os.DirFS(benchSite+"/content")))
	settings, err := os.ReadFile(benchSite + "/site.toml")
	site.must(err)
	site.write("site.toml", string(settings))
	site.write("content/saved.md", "first")
	p := site.serve(generator.Options{})
	for i := 0; b.Loop(); i++ {
		text := fmt.Sprintf("save-%d.", i)
		p.write("content/saved.md", text)
		p.await("saved.html", ok, text)
	}
}
