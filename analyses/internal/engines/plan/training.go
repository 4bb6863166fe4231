package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
)

// forTraining gives a training directive the estimate, and the scenario that it is for.
func (a *analysis) forTraining(p param.Set, file *config) param.Table {
	const tera = 1e12
	s := &a.Scenario
	gpus, peak := s.Cluster.GPUs(), s.Cluster.GPU.Peak(s.Precision)
	scenario := slices.DeleteFunc(p.Table().Without("measured", "hold"), func(e param.Entry) bool { return e.Value == nil || e.Key == "job" && file == nil })
	if a.ranking != nil {
		scenario = scenario.With(layoutKeys(a.Estimate)...)
	}
	low, high := a.StepRange()
	return param.Table{
		{Key: "gpus", Value: gpus}, {Key: "seq_len", Value: s.SeqLen}, {Key: "global_batch", Value: s.GlobalBatch},
		{Key: "gpu_tflops", Value: peak}, {Key: "flops_per_token", Value: a.MFU() * float64(gpus) * peak * tera / a.TokensPerSecond()},
		{Key: "planned_step_time_s", Value: a.Time.Total()}, {Key: "planned_range_s", Value: []any{low, high}},
		{Key: "planned_job", Value: param.Table{
			{Key: "gpus", Value: gpus}, {Key: "seq_len", Value: s.SeqLen}, {Key: "global_batch", Value: s.GlobalBatch},
			{Key: "micro_batch", Value: s.Layout.MicroBatch}, {Key: "tp", Value: s.Layout.TP}, {Key: "pp", Value: s.Layout.PP},
			{Key: "cp", Value: s.Layout.CP}, {Key: "ep", Value: s.Layout.EP},
			{Key: "layers", Value: s.Model.Layers}, {Key: "hidden", Value: s.Model.Hidden}, {Key: "heads", Value: s.Model.Heads},
			{Key: param.BaseKey, Value: scenario},
		}},
	}
}

// measureLogged reads a measured run that a training directive passed on. Its log states only some
// keys, which must fit the others.
func measureLogged(keys, logged param.Table, data engine.Dataset) (m measurement, err error) {
	assumed, _, err := describeRun(keys, data)
	if err != nil {
		return m, err
	}
	for key, size := range sizesInLogs(assumed) {
		if stated, ok := logged.Get(key).(int); ok && stated != size {
			return m, errors.New("its log is of a different model than the plan")
		}
	}
	if gpus, ok := logged.Get("gpus").(int); ok && gpus > 0 {
		perNode := min(gpus, assumed.Cluster.GPUsPerNode)
		if gpus%perNode != 0 {
			return m, fmt.Errorf("its %d GPUs are not a whole number of nodes of %d; set gpus_per_node", gpus, perNode)
		}
		keys = keys.With(param.Entry{Key: "nodes", Value: gpus / perNode}, param.Entry{Key: "gpus_per_node", Value: perNode})
	}
	return measure(keys.With(logged.Without("gpus")...), data)
}

func sizesInLogs(s *subject) map[string]int {
	return map[string]int{"layers": s.Model.Layers, "hidden": s.Model.Hidden, "heads": s.Model.Heads}
}
