package plan

import (
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
)

func TestCausesForAProfileAddUpToTheStep(t *testing.T) {
	for _, body := range []string{"", pipelined + "recompute = 'full'", "model = 'mixtral-8x7b'\nnodes = 16\nep = 8\npp = 2"} {
		r, total := enginetest.Run(t, Engine, body, nil), 0.0
		for _, cause := range r.Derived["profile"].Get("planned_ms").(param.Table) {
			total += cause.Value.(float64)
		}
		if want := 1000 * numberOf(t, r, "step_time_s"); !near(total, want) {
			t.Errorf("%q: the causes add up to %v ms, and the step takes %v", body, total, want)
		}
	}
}
