package training

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// A running job's file may end anywhere. It must give the steps before the cut, and never part of a number.
func TestALogMayBeCutAnywhere(t *testing.T) {
	for _, line := range []string{
		" iteration %d/ 9 | elapsed time per iteration (ms): 10.5 | lm loss: 1.250000E+01 |" + megatronTail,
		"step: %2d  loss: 12.50000  memory: 1.00GiB(1.00%%)  tps: 3,300  mfu: 30.00%%\n",
		"completed step: %d, seconds: 5.402, loss: 12.500\n",
		"Training epoch 0, iteration 1/9 | global_step: %d | reduced_train_loss: 12.5 | train_step_timing in s: 7.5\n",
		"iteration: %d / 15 | elapsed_time_per_iteration_ms: 4.71K | lm_loss: 12.5 | lr: 0.001\n",
		`DLLL {"timestamp": "1727486904.6", "step": %d, "data": {"lr": 0.1, "reduced_train_loss": 12.5}}` + "\n",
		"{'loss': 12.5, 'epoch': 0.%d}\n",
	} {
		start := fmt.Sprintf(line+line, 2, 3)
		for log := start + fmt.Sprintf(line, 4); len(log) >= len(start); log = log[:len(log)-1] {
			r, err := enginetest.Try(Engine, "data = 'log'", engine.Memory{"log": []byte(log)})
			if err != nil || says(r, "could not be read") {
				t.Fatalf("%q: %v", log, err)
			}
			if (want{"min_loss": 12.5, "final_loss": 12.5, "nonfinite": 0, "restarts": 0}).check(t, r, 0); t.Failed() {
				t.Fatalf("for %q", log)
			}
		}
	}
	events := eventFile()
	for end := len(events) / 2; end < len(events); end++ {
		if r, err := enginetest.Try(Engine, "data = 'log'", engine.Memory{"log": []byte(events[:end])}); err != nil || says(r, "could not be read") {
			t.Fatalf("events cut at byte %d: %v", end, err)
		}
	}
}

func TestATableWithoutALastLineEnd(t *testing.T) {
	const losses, rates = "step,loss\n1,12.513\n2,12.406\n3,12.317\n", "step,loss,lr\n1,3,1.5e-04\n2,3,1.5e-04\n3,3,1.5e-04\n"
	const dates = "step,loss,time\n1,3,2026-01-01 10:00:10\n2,3,2026-01-01 10:00:20\n3,3,2026-01-01 10:00:30\n4,3,2026-01-01 10:00"
	for table, isCut := range map[string]bool{
		losses + "4,1": true, losses + "4,12.": true, losses + "4,12.25": false, losses + "4,12.253": false, losses + "4,nan": false,
		"step,loss\n1,4.5\n2,3\n3,2.5\n4,2": false, "step,loss\n1,12\n2,11\n3,10\n4,9": false, "loss,step\n3,100\n3,200\n3,300\n3,40": true,
		"step,loss\n1,3.1e-03\n2,3.1e-03\n3,3.1e-03\n4,3.1": true,
		rates + "4,3": true, rates + "4,3,1.5e-0": true, rates + "4,3,1e-04": false, rates + "4,3,0.0": false,
		dates: true, dates + ":4": true, dates + ":40": false,
	} {
		r, steps := analyse(t, table, ""), 4
		if isCut {
			steps = 3
		}
		if (want{"steps": steps, "restarts": 0}).check(t, r, 0); says(r, "add a line break") != isCut || t.Failed() {
			t.Fatalf("for %q, the notices are %v", table, r.Notices)
		}
	}
}

func TestTheClockCrossesMidnightWhileARankLags(t *testing.T) {
	for _, layout := range []string{"15:04:05", "I0102 15:04:05.000", "Jan _2 15:04:05", "02/01/2006 15:04:05", "[01/02/06 15:04:05]", "02.01.2006 15:04:05", "01/02/2006 03:04:05 PM"} {
		for _, midnight := range []string{"2026-01-01", "2026-02-04", "2026-02-13", "2028-02-29", "2028-03-01"} {
			start, _ := time.Parse(time.DateOnly, midnight)
			var log strings.Builder
			for step := 10; step < 20; step++ {
				for rank := range min(2, step-9) {
					at := start.Add(time.Duration(step-rank-15) * 10 * time.Second)
					fmt.Fprintf(&log, "%d: %s completed step: %d, seconds: 10.0, loss: 2.0\n", rank, at.Format(layout), step-rank)
				}
			}
			r, err := enginetest.Try(Engine, "data = 'log'", engine.Memory{"log": []byte(log.String())})
			if err != nil {
				t.Fatal(err)
			}
			if (want{"steps": 10, "restarts": 0, "wall_time_s": 100}).check(t, r, 0); t.Failed() {
				t.Fatalf("for %q at %s", layout, midnight)
			}
		}
	}
}

func TestAnEvaluationIsNoStall(t *testing.T) {
	table, seconds := "step,loss,eval_loss,elapsed_s\n", 0
	for step := 1; step <= 200; step++ {
		if seconds += 2; step == 70 || step == 161 {
			seconds += 300
		}
		if table += fmt.Sprintf("%d,2,,%d.5\n", step, seconds); step%20 == 0 {
			table, seconds = table+fmt.Sprintf("%d,,3,\n", step), seconds+30
		}
	}
	want{"stalls": 2, "stall_cost_s": 600}.check(t, analyse(t, table, ""), 1e-6) // step times are kept to a microsecond
}

// Lines and colour codes lie across the blocks in which a log is read.
func TestALongColouredLogLosesNothing(t *testing.T) {
	var log strings.Builder
	for step := 1; step <= 6000; step++ {
		log.WriteString(titan(0, 10, step, "2.00000"))
	}
	r, err := enginetest.Try(Engine, "data = 'log'", engine.Memory{"log": []byte(log.String() + "step: 6001  loss: x\n")})
	if err != nil {
		t.Fatal(err)
	}
	if (want{"steps": 6000, "tflops_per_gpu": 1200.5}).check(t, r, 0); !says(r, "left out 1 line that could not be read as a step. The first is line 6001.") {
		t.Errorf("the notices are %v", r.Notices)
	}
}
