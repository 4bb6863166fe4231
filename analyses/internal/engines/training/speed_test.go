package training

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/synthetic/joblog"
)

const benchmarkBytes = 50 << 20

// chatter writes lines that are not steps.
func chatter(to io.Writer, n int) {
	fmt.Fprintf(to, "node-%03d:4121:4388 [3] NCCL INFO Channel %02d/0 : 3[3] -> 4[4] via P2P/CUMEM/read\n"+
		"[rank%d]:W0302 09:00:01.123000 4121 torch/distributed/run.py:793] UserWarning: this function is deprecated, and will be removed in a later release.\n"+
		"[2026-03-02 09:00:02,431] [INFO] [checkpointing.py:229:save] wrote shard %d of the optimizer state to /scratch/checkpoints/run\n", n%512, n%32, n%64, n)
}

func BenchmarkLongLog(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	date := func(step int) string { return time.Unix(int64(1.8e9+2*step), 0).UTC().Format(time.DateTime) }
	titanStep := func(to io.Writer, step int) {
		fmt.Fprintf(to, "[rank0]:[titan] %s,%03d - root - INFO - \x1b[31mstep: %2d  \x1b[32mloss: %8.5f  \x1b[38;2;180;60;0mgrad_norm: %7.4f  "+
			"\x1b[38;2;54;234;195mmemory: 63.38GiB(80.12%%)  \x1b[34mtps: 7,%03d  \x1b[36mtflops: %.2f  \x1b[35mmfu: %.2f%%\x1b[39m\n",
			date(step), random.IntN(50), step, 2+random.Float64()/50, random.Float64(), random.IntN(99), 410+random.Float64(), 41+random.Float64())
	}
	dict := func(to io.Writer, step int) {
		fmt.Fprintf(to, "{'loss': %.4f, 'grad_norm': %v, 'learning_rate': %v, 'epoch': %.2f}\n", 2+random.Float64()/50, float64(random.Float32()), 2e-5-float64(step)/7e10, float64(step)/1e5)
	}
	for _, c := range []struct {
		name  string
		write func(to io.Writer, step int)
	}{
		{"Megatron", func(to io.Writer, _ int) {
			_ = joblog.Options{Steps: 150_000, Spikes: []int{1000, 100_000}}.Write(to) // a buffer takes everything
		}},
		{"torchtitan", titanStep},
		{"HuggingFace", dict},
		{"HuggingFaceWithBar", func(to io.Writer, step int) {
			fmt.Fprintf(to, "\r 42%%|████▏     | %d/900000 [%d:%02d:%02d<3:52:06,  2.00s/it]", step, step/1800, step/30%60, 2*step%60)
			if step%10 == 0 {
				dict(to, step)
			}
		}},
		{"ChatterBetweenSteps", func(to io.Writer, step int) {
			fmt.Fprintf(to, " [%s] iteration %8d/ 9000000 | elapsed time per iteration (ms): 2000.0 | lm loss: 2.0E+00 |\n", date(step), step)
			for n := range 20 {
				chatter(to, step+n)
			}
		}},
		{"ChatterBeforeSteps", func(to io.Writer, step int) {
			for n := range 150_000 {
				chatter(to, n)
			}
			titanStep(to, step)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var log bytes.Buffer
			for step := 1; log.Len() < benchmarkBytes; step++ {
				c.write(&log, step)
			}
			b.SetBytes(int64(log.Len()))
			for b.Loop() {
				r, err := enginetest.Try(Engine, `data = "run.log"`, engine.Memory{"run.log": log.Bytes()})
				if err != nil {
					b.Fatal(err)
				}
				r.View(nil)
			}
		})
	}
}
