package plan

import (
	"cmp"
	"math"
	"slices"
)

// A Ranking is the result of a search.
type Ranking struct {
	// Fitting holds every valid layout that fits in memory, fastest first.
	Fitting []*Estimate
	// NearestMiss needs least memory of the layouts that do not fit. It is nil if there are none.
	NearestMiss *Estimate
	// RuledOut counts the rest by cause, the commonest first.
	RuledOut []Exclusion
}

// An Exclusion is the candidates that one rule removed. A split of the GPUs that breaks a rule
// counts once, whatever batch sizes and other choices could have gone with it.
type Exclusion struct {
	Rule    string
	Count   int
	Example Layout // the first met; for memory, the nearest miss
}

// sortByTime breaks ties by memory, and then keeps the order.
func sortByTime(estimates []*Estimate) {
	type keyed struct {
		seconds, bytes float64
		index          int
		estimate       *Estimate
	}
	keys := make([]keyed, len(estimates))
	for i, e := range estimates {
		keys[i] = keyed{roughly(e.Time.Total()), roughly(e.Required()), i, e}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		return cmp.Or(cmp.Compare(a.seconds, b.seconds), cmp.Compare(a.bytes, b.bytes), a.index-b.index)
	})
	for i, key := range keys {
		estimates[i] = key.estimate
	}
}

// Front says of each fitting layout whether every faster one needs more memory.
func (r *Ranking) Front() []bool {
	front, least := make([]bool, len(r.Fitting)), math.Inf(1)
	for i, estimate := range r.Fitting {
		if required := roughly(estimate.Required()); required < least {
			front[i], least = true, required
		}
	}
	return front
}

// roughly drops the last digits, which differ between processors, so that ties break alike on all.
func roughly(x float64) float64 { return float64(float32(x)) }
