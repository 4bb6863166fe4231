package generator_test

import (
	"os"
	"testing"

	"github.com/shardbook/shardbook/generator"
)

// BenchmarkBuild is for profiling: SHARDBOOK_BENCH_SITE names any site. cmd/speed has the comparisons.
func BenchmarkBuild(b *testing.B) {
	root := os.Getenv("SHARDBOOK_BENCH_SITE")
	if root == "" {
		root = ".."
	}
	for b.Loop() {
		if _, err := generator.Build(b.Context(), generator.Options{Root: root, Out: b.TempDir(), NoCache: true}); err != nil {
			b.Fatal(err)
		}
	}
}
