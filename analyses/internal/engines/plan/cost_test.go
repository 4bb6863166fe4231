package plan

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// simulatedGoodput trains through random failures, losing the work since the last save each time.
func simulatedGoodput(f failures) float64 {
	random, kept, passed := rand.New(rand.NewPCG(1, 2)), 0.0, 0.0
	for range 200_000 {
		uptime := random.ExpFloat64() * f.between
		kept += f.interval * math.Floor(max(0, uptime-f.restart)/(f.interval+f.save))
		passed += uptime
	}
	return kept / passed
}

func TestDaysWithFailuresAgreeWithASimulation(t *testing.T) {
	r := enginetest.Run(t, Engine, pipelined+"mtbf_hours = 100\ncheckpoint_s = 300\nrestart_s = 1200\nprice_per_hour = 2", nil)
	f := failures{between: 100 * 3600 / 32, save: 300, restart: 1200, interval: numberOf(t, r, "checkpoint_interval_s")}
	best, days := simulatedGoodput(f), numberOf(t, r, "days")
	if want := valueOf(t, pipelined, "days") / best; !within(days, want, 0.005) || !near(numberOf(t, r, "cost"), days*24*256*2) {
		t.Errorf("the simulation takes %g days, but: %v", want, r.Values)
	}
	for _, factor := range []float64{0.8, 1.25} {
		other := f
		if other.interval *= factor; simulatedGoodput(other) > best {
			t.Errorf("an interval %g times as long is better", factor)
		}
	}
}

func TestFailuresThatCannotBeCountedSaySo(t *testing.T) {
	if r := enginetest.Run(t, Engine, "mtbf_hours = 100", nil); !noticed(r, "needs both") {
		t.Errorf("notices: %v", r.Notices)
	}
	if _, err := enginetest.Try(Engine, "mtbf_hours = 0.01\ncheckpoint_s = 600", nil); err == nil || !strings.Contains(err.Error(), "for one node, in hours") {
		t.Errorf("a run that never ends gives %v", err)
	}
}
