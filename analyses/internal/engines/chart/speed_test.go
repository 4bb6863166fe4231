package chart

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// BenchmarkMillionRows reads a table from memory and builds its usual blocks.
func BenchmarkMillionRows(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	one, four := []byte("step,loss,grad_norm,tokens_per_s\n"), []byte("step,run,loss,ms\n")
	for i := range 1_000_000 {
		one = fmt.Appendf(one, "%d,%.5f,%.4f,%.1f\n", i, 2+random.Float64(), random.ExpFloat64(), 52000+500*random.NormFloat64())
		four = fmt.Appendf(four, "%d,%c,%v,%v\n", i%250_000, 'a'+i/250_000, random.NormFloat64(), random.ExpFloat64())
	}
	for name, table := range map[string][]byte{"one run": one, "four runs": four} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(table)))
			b.ReportAllocs()
			for b.Loop() {
				r, err := enginetest.Try(Engine, `data = "t"`, engine.Memory{"t": table})
				if err != nil {
					b.Fatal(err)
				}
				r.View(nil)
			}
		})
	}
}
