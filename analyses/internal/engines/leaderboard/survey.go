package leaderboard

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

// A survey says which measures and labels some runs have. One pass finds them all, since each pass over many runs
// must wait for memory.
type survey struct {
	measured measureSet

	backends, dtypes, optimizations, quantizations, workloads, setups valueList
}

func surveyOf(runs []*model.Run) *survey {
	s := &survey{}
	var lacking []model.Measure
	for _, m := range results.Measures {
		lacking = append(lacking, m.ID)
	}
	for _, run := range runs {
		for _, m := range lacking {
			if run.Has(m) {
				lacking = slices.DeleteFunc(lacking, run.Has)
				break
			}
		}
		s.backends.add(run.Backend)
		s.dtypes.add(run.DType)
		s.optimizations.add(run.Optimization)
		s.quantizations.add(run.Quantization)
		s.workloads.add(run.Workload)
		s.setups.add(run.Setup)
	}
	s.measured = slices.DeleteFunc(slices.Clone(results.Measures), func(m results.Measure) bool { return slices.Contains(lacking, m.ID) })
	return s
}

// A valueList holds the distinct values of a label, in the order first met.
type valueList struct {
	values []string
	seen   map[string]bool
	last   string
}

func (l *valueList) add(value string) {
	if l.seen == nil {
		l.seen = map[string]bool{}
	} else if value == l.last {
		return
	}
	if l.last = value; !l.seen[value] {
		l.seen[value], l.values = true, append(l.values, value)
	}
}

func (l *valueList) varies() bool { return len(l.values) > 1 }

// sortedWithout lists the values in order of name, without one of them.
func (l *valueList) sortedWithout(unwanted string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(l.values)), func(value string) bool { return value == unwanted })
}
