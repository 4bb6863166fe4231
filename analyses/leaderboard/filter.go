package leaderboard

import "strings"

// A Filter keeps the runs that meet all of its conditions. The zero value keeps every run.
type Filter struct {
	// ModelContains is literal text, matched whatever its case.
	ModelContains string
	// A bound includes its own value, and drops runs that lack the measure.
	MinScore, MaxMemoryMB *float64
	// A nil list allows any value, and an empty one none.
	Backends, DTypes, Optimizations, Quantizations, Workloads, Setups []string
}

// Apply returns the runs that the filter keeps, in their order.
func (f Filter) Apply(runs []*Run) []*Run {
	search := strings.ToLower(f.ModelContains)
	backends, dtypes := allow(f.Backends), allow(f.DTypes)
	optimizations, quantizations := allow(f.Optimizations), allow(f.Quantizations)
	workloads, setups := allow(f.Workloads), allow(f.Setups)

	kept := make([]*Run, 0, len(runs))
	for _, run := range runs {
		if (f.MinScore == nil || run.Get(Score) >= *f.MinScore) &&
			(f.MaxMemoryMB == nil || run.Get(MemoryMB) <= *f.MaxMemoryMB) &&
			backends.has(run.Backend) && dtypes.has(run.DType) &&
			optimizations.has(run.Optimization) && quantizations.has(run.Quantization) &&
			workloads.has(run.Workload) && setups.has(run.Setup) &&
			(search == "" || strings.Contains(strings.ToLower(run.Model), search)) {
			kept = append(kept, run)
		}
	}
	return kept
}

// allowed is a set of values; nil holds them all.
type allowed map[string]bool

func allow(values []string) allowed {
	if values == nil {
		return nil
	}
	set := make(allowed, len(values))
	for _, value := range values {
		set[value] = true
	}
	return set
}

func (a allowed) has(value string) bool { return a == nil || a[value] }
