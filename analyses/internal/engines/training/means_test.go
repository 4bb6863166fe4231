package training

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// meansLog has a loss for each of 200 steps of 2 s, and their mean time for every ten. One step waits for 400 s.
func meansLog(waitsAt int, meanIncludesWait bool) string {
	log, now, busy := "step,loss,elapsed_s,step_time_s\n", 0, 0
	for step := 1; step <= 200; step++ {
		if now, busy = now+2, busy+2; step == waitsAt {
			if now += 400; meanIncludesWait {
				busy += 400
			}
		}
		if log += fmt.Sprintf("%d,3,%d,", step, now); step%10 == 0 {
			log, busy = log+fmt.Sprint(busy/10), 0
		}
		log += "\n"
	}
	return log
}

func TestAWaitCountsOnceWhereStepTimesAreMeans(t *testing.T) {
	for _, waitsAt := range []int{151, 155, 160} {
		for kind, values := range map[string]want{
			pause: {"goodput": 0.5, "stalls": 0},
			stall: {"goodput": 1, "stall_cost_s": 400},
		} {
			r := analyse(t, meansLog(waitsAt, kind == stall), "")
			values.check(t, r, 1e-9)
			events := enginetest.Rows(t, r, "events")
			if len(events) != 1 || events[0]["kind"] != kind || kind == stall && !strings.HasPrefix(fmt.Sprint(events[0]["detail"]), "For 10 steps") {
				t.Errorf("a %s at step %d gives %v", kind, waitsAt, events)
			}
		}
	}
}
