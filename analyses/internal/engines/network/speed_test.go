package network

import (
	"io"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/synthetic/trace"
)

// BenchmarkAllViews reads a trace from memory and builds every block.
func BenchmarkAllViews(b *testing.B) {
	million := trace.Options{Seed: 1, Transfers: 1_000_000}
	for _, input := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{"million/csv", million.WriteCSV},
		{"million/xspace", million.WriteXSpace},
		{"filler/xspace", trace.Options{Seed: 1, Transfers: 3000, Filler: 1000}.WriteXSpace},
		{"filler/kineto", trace.Options{Seed: 1, Transfers: 400, Filler: 1000}.WriteKineto},
	} {
		b.Run(input.name, func(b *testing.B) {
			content := written(b, input.write)
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				r, err := enginetest.Try(Engine, `data = "a"`, engine.Memory{"a": content})
				if err != nil {
					b.Fatal(err)
				}
				r.View(nil)
			}
		})
	}
}
