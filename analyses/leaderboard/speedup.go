package leaderboard

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/quantile"
)

// OutlierPct is the speedup from which a pair is treated as a faulty measurement.
const OutlierPct = 1000

// A Comparison sets one optimization or quantization against the same configurations without it.
// Each of its candidates is either in Pairs or in one of the three counts.
type Comparison struct {
	Variant      string
	Quantization bool // the variant is a quantization, not an optimization
	Pairs        []Pair

	WithoutBaseline int
	Outliers        int // with a speedup of OutlierPct or more
	Incomplete      int // lacking a measurement that other runs have
}

// A Pair is a candidate's gain over its baseline: the ratio of their speeds minus one, in percent.
// One of the two is NaN when no run measured that phase.
type Pair struct {
	Candidate             *Run // the first run of that configuration
	PrefillPct, DecodePct float64
}

// Candidates counts the configurations that use the variant.
func (c Comparison) Candidates() int {
	return len(c.Pairs) + c.WithoutBaseline + c.Outliers + c.Incomplete
}

// Medians gives the median speedups of some pairs, or NaN where there are none.
func Medians(pairs []Pair) (prefillPct, decodePct float64) {
	return median(pairs, func(p Pair) float64 { return p.PrefillPct }),
		median(pairs, func(p Pair) float64 { return p.DecodePct })
}

// Speedups compares each candidate that has an optimization or a quantization with its baseline:
// the run among all that has None in its place and is otherwise configured the same. Repeats of a
// configuration count once, by their median. Optimizations come first, each kind in order of name.
func Speedups(candidates, all []*Run) []Comparison {
	var names labels
	baselines := mergeRepeats(all, &names)
	merged := baselines
	if !slices.Equal(candidates, all) {
		merged = mergeRepeats(candidates, &names)
	}
	return append(compare(merged, baselines, false), compare(merged, baselines, true)...)
}

func compare(candidates, baselines *speeds, quantization bool) []Comparison {
	var comparisons []Comparison
	position := map[int32]int{}
	counts := map[int32]int{}
	for _, candidate := range candidates.list {
		if quantization {
			counts[candidate.quantization]++
		} else {
			counts[candidate.optimization]++
		}
	}
	for at, candidate := range candidates.list {
		wanted := candidate.configuration
		run := candidates.run(at)
		varied, variant := &wanted.optimization, &run.Optimization
		if quantization {
			varied, variant = &wanted.quantization, &run.Quantization
		}
		if *varied == noVariant {
			continue
		}
		i, ok := position[*varied]
		if !ok {
			i, position[*varied] = len(comparisons), len(comparisons)
			comparisons = append(comparisons, Comparison{Variant: *variant, Quantization: quantization})
		}
		most := counts[*varied]
		*varied = noVariant
		comparisons[i].add(candidates, at, baselines, wanted, most)
	}
	slices.SortFunc(comparisons, func(a, b Comparison) int { return cmp.Compare(a.Variant, b.Variant) })
	return comparisons
}

func (c *Comparison) add(candidates *speeds, at int, baselines *speeds, wanted configuration, mostPairs int) {
	position := *baselines.slot(wanted)
	if position == 0 {
		c.WithoutBaseline++
		return
	}
	baseline, candidate := baselines.of(int(position-1)), candidates.of(at)
	pair := Pair{
		Candidate:  candidates.run(at),
		PrefillPct: (baseline.prefillS/candidate.prefillS - 1) * 100,
		DecodePct:  (candidate.decodeTPS/baseline.decodeTPS - 1) * 100,
	}
	noPrefill, noDecode := math.IsNaN(pair.PrefillPct), math.IsNaN(pair.DecodePct)
	switch {
	case noPrefill && noDecode, noPrefill && baselines.anyPrefill, noDecode && baselines.anyDecode:
		c.Incomplete++
	case pair.PrefillPct >= OutlierPct, pair.DecodePct >= OutlierPct:
		c.Outliers++
	default:
		c.Pairs = append(slices.Grow(c.Pairs, mostPairs-len(c.Pairs)), pair)
	}
}

// A configuration is all that two runs share when one repeats the other. Its labels are numbered,
// which makes it several times quicker to look up.
type configuration struct{ model, context, optimization, quantization int32 }

// noVariant is the number of None.
const noVariant = -1

type labels struct {
	models, dtypes, optimizations, quantizations numbering[string]
	settings                                     numbering[[4]string]
	contexts                                     numbering[[2]int32] // of settings and data type
}

func (l *labels) configuration(r *Run) configuration {
	context := [2]int32{l.settings.of([4]string{r.Hardware, r.Workload, r.Setup, r.Backend}), l.dtypes.of(r.DType)}
	c := configuration{l.models.of(r.Model), l.contexts.of(context), noVariant, noVariant}
	if r.Optimization != None {
		c.optimization = l.optimizations.of(r.Optimization)
	}
	if r.Quantization != None {
		c.quantization = l.quantizations.of(r.Quantization)
	}
	return c
}

// A numbering counts keys from 1 as it meets them, and is quickest when one repeats the last.
type numbering[K comparable] struct {
	numbers map[K]int32
	lastKey K
	last    int32
}

func (n *numbering[K]) of(key K) int32 {
	if n.numbers == nil {
		n.numbers = map[K]int32{}
	} else if key == n.lastKey {
		return n.last
	}
	if n.lastKey, n.last = key, n.numbers[key]; n.last == 0 {
		n.last = int32(len(n.numbers) + 1)
		n.numbers[key] = n.last
	}
	return n.last
}

type speed struct{ prefillS, decodeTPS float64 }

// speeds holds the first run of each configuration, in the order first met.
type speeds struct {
	runs []*Run
	list []configured
	// slots is a hash table of positions in list, from 1. A map would take ten times the memory.
	slots                 []int32
	merged                map[int]speed // by position, of the configurations that were repeated
	anyPrefill, anyDecode bool
}

type configured struct {
	configuration
	first int32 // a position in runs; with no pointer, the garbage collector can skip the list
}

func (s *speeds) run(position int) *Run { return s.runs[s.list[position].first] }

// slot finds the place of a configuration in slots, which holds 0 if it is new. Those of one
// model start close together, which suits the processor's cache.
func (s *speeds) slot(c configuration) *int32 {
	const scramble, near = 0x9e3779b97f4a7c15, 1 << 8
	variant := (uint64(c.context)<<42 ^ uint64(uint32(c.optimization))<<21 ^ uint64(uint32(c.quantization))) * scramble
	at := uint64(c.model)*scramble>>32 + variant>>32%near
	for step := variant>>16 | 1; ; at += step {
		if slot := &s.slots[at%uint64(len(s.slots))]; *slot == 0 || s.list[*slot-1].configuration == c {
			return slot
		}
	}
}

func (s *speeds) of(position int) speed {
	if merged, ok := s.merged[position]; ok {
		return merged
	}
	run := s.run(position)
	return speed{run.Get(PrefillS), run.Get(DecodeTPS)}
}

func mergeRepeats(runs []*Run, names *labels) *speeds {
	// With a power of two, an odd step visits every slot.
	s := &speeds{runs: runs, list: make([]configured, 0, len(runs)), slots: make([]int32, 2<<bits.Len(uint(len(runs)))), merged: map[int]speed{}}
	repeats := map[int][]*Run{}
	for i, run := range runs {
		s.anyPrefill = s.anyPrefill || run.Has(PrefillS)
		s.anyDecode = s.anyDecode || run.Has(DecodeTPS)
		key := names.configuration(run)
		if slot := s.slot(key); *slot != 0 {
			repeats[int(*slot-1)] = append(repeats[int(*slot-1)], run)
		} else {
			s.list = append(s.list, configured{key, int32(i)})
			*slot = int32(len(s.list))
		}
	}
	for i, later := range repeats {
		group := append(later, s.run(i))
		s.merged[i] = speed{median(group, func(r *Run) float64 { return r.Get(PrefillS) }), median(group, func(r *Run) float64 { return r.Get(DecodeTPS) })}
	}
	return s
}

// median ignores NaN, and is NaN when nothing else is left.
func median[T any](items []T, value func(T) float64) float64 {
	values := make([]float64, 0, len(items))
	for _, item := range items {
		if v := value(item); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return quantile.Of(values, 0.5)
}
