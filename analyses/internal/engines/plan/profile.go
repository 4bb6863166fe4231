package plan

import "github.com/shardbook/shardbook/analyses/param"

// forProfile gives the step's time by the causes that a trace can show. There, recomputed kernels
// look like any others, and a stage waits for its neighbours inside a receive.
func (a *analysis) forProfile() param.Table {
	t := a.Time
	again := 1 + t.Recompute/(t.Matmul+t.Attention+t.Elementwise)
	var planned param.Table
	add := func(cause string, seconds float64) {
		planned = append(planned, param.Entry{Key: cause, Value: 1000 * seconds})
	}
	add("matmul", again*t.Matmul+t.Head)
	add("attention", again*t.Attention)
	add("other", again*t.Elementwise)
	add("optimizer", t.Optimizer)
	add("communication", t.TP+t.CP+t.EP+t.PP+t.DP+t.Bubble)
	add("idle", t.Launch)
	return param.Table{{Key: "planned_ms", Value: planned}}
}
