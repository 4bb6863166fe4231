package training

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
)

// settingOrder lists the settings that logs state, as people name a job.
var settingOrder = []string{"gpus", "seq_len", "global_batch", "micro_batch", "tp", "pp", "cp", "ep", "layers", "hidden", "heads"}

// differsFromPlan lists those of some settings for which the log contradicts the directive or its plan.
func (o *outcome) differsFromPlan(p param.Set, keys ...string) (differences []string) {
	logged := o.logged()
	for _, key := range keys {
		planned := p.Map("planned_job").Get(key)
		if slices.Contains(jobKeys, key) {
			planned = cmp.Or(planned, p.Raw(key))
		}
		if number, ok := units.Number(planned); ok && logged[key] != 0 && logged[key] != number {
			differences = append(differences, fmt.Sprintf("%s is %s, not %s", key, whole(logged[key]), whole(number)))
		}
	}
	return differences
}

// forPlan gives the runs as entries of a plan's `measured`. What a log does not state is taken
// from the plan that this directive used or, without one, from the plan that takes the entry.
func (a *analysis) forPlan() param.Table {
	var entries []any
	for _, o := range a.runs {
		seconds := o.medians[logs.StepTime]
		if !(seconds >= 1e-6 && seconds <= 1e6) {
			continue
		}
		logged := param.Table{}
		for _, key := range settingOrder {
			if value, ok := o.job[key]; ok {
				logged = append(logged, param.Entry{Key: key, Value: int(value)})
			}
		}
		entry := param.Table{{Key: "label", Value: cmp.Or(o.Name, "logged")}, {Key: "step_time_s", Value: seconds}, {Key: param.LoggedKey, Value: logged}}
		if o.allocated >= 1e-3 && o.allocated <= 1e6 {
			entry = append(entry, param.Entry{Key: "peak_memory_gib", Value: o.allocated})
		}
		if base, ok := a.p.Map("planned_job").Get(param.BaseKey).(param.Table); ok {
			entry = append(entry, param.Entry{Key: param.BaseKey, Value: base})
		}
		entries = append(entries, entry)
	}
	// These describe the run, and must not change the plan that it calibrates.
	passed := param.Table{{Key: "seq_len"}, {Key: "global_batch"}, {Key: "gpu_tflops"}}
	if entries != nil {
		passed = append(passed, param.Entry{Key: "measured", Value: entries})
	}
	return passed
}
