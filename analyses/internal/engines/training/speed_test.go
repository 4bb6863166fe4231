package training

import (
	"bytes"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/synthetic/joblog"
)

func BenchmarkLongLog(b *testing.B) {
	var log bytes.Buffer
	if err := (joblog.Options{Steps: 500_000, Spikes: []int{1000, 300_000}}).Write(&log); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		r, err := enginetest.Try(Engine, `data = "run.log"`, engine.Memory{"run.log": log.Bytes()})
		if err != nil {
			b.Fatal(err)
		}
		r.View(nil)
	}
}
