package leaderboard

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

func modelOf(r *model.Run) string        { return r.Model }
func archOf(r *model.Run) string         { return r.Arch }
func quantizationOf(r *model.Run) string { return r.Quantization }
func workloadOf(r *model.Run) string     { return r.Workload }
func setupOf(r *model.Run) string        { return r.Setup }

// groupBy splits items by a key, keeping the order in which keys and items come. A single group shares the memory of items.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var sizes []int
	position := results.Memoized(func(K) int32 {
		sizes = append(sizes, 0)
		return int32(len(sizes) - 1)
	})
	positions := make([]int32, len(items))
	for i, item := range items {
		positions[i] = position(key(item))
		sizes[positions[i]]++
	}
	if len(sizes) == 1 {
		return [][]T{slices.Clip(items)}
	}
	groups := make([][]T, len(sizes))
	for i, size := range sizes {
		groups[i] = make([]T, 0, size)
	}
	for i, at := range positions {
		groups[at] = append(groups[at], items[i])
	}
	return groups
}

// largestFirst sorts groups by size. Equal ones keep their order.
func largestFirst[T any](groups [][]T) [][]T {
	slices.SortStableFunc(groups, func(a, b []T) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// commonestFirst lists counted labels, equal ones by name.
func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

func varies(runs []*model.Run, of func(*model.Run) string) bool {
	return slices.ContainsFunc(runs, func(run *model.Run) bool { return of(run) != of(runs[0]) })
}

// span gives the least and the greatest value of a measure; with none, low is above high.
func span(runs []*model.Run, m model.Measure) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, run := range runs {
		if run.Has(m) {
			low, high = min(low, run.Get(m)), max(high, run.Get(m))
		}
	}
	return low, high
}

// A measureSet is some of results.Measures, in their order.
type measureSet []results.Measure

func (s measureSet) has(id model.Measure) bool {
	return slices.ContainsFunc(s, func(m results.Measure) bool { return m.ID == id })
}

// quality gives the score or, if there is only that, the loss.
func (s measureSet) quality() model.Measure {
	if s.has(model.Loss) && !s.has(model.Score) {
		return model.Loss
	}
	return model.Score
}

// order gives the measures that rank runs: quality, prefill and decode or, with none of those, the first that there is.
func (s measureSet) order() []model.Measure {
	usual := []model.Measure{s.quality(), model.PrefillS, model.DecodeTPS}
	if len(s) == 0 || slices.ContainsFunc(usual, s.has) {
		return usual
	}
	return []model.Measure{s[0].ID}
}

func (s measureSet) names() []string {
	names := make([]string, len(s))
	for i, m := range s {
		names[i] = m.Name
	}
	return names
}
