package leaderboard

import (
	"cmp"
	"math"
	"slices"
)

// OutlierPct is the speedup from which a pair is taken for a faulty measurement.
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
	for _, candidate := range candidates.list {
		wanted := candidate.configuration
		varied, variant := &wanted.optimization, &candidate.run.Optimization
		if quantization {
			varied, variant = &wanted.quantization, &candidate.run.Quantization
		}
		if *varied == noVariant {
			continue
		}
		i, ok := position[*varied]
		if !ok {
			i, position[*varied] = len(comparisons), len(comparisons)
			comparisons = append(comparisons, Comparison{Variant: *variant, Quantization: quantization})
		}
		*varied = noVariant
		comparisons[i].add(candidate, baselines, wanted)
	}
	slices.SortFunc(comparisons, func(a, b Comparison) int { return cmp.Compare(a.Variant, b.Variant) })
	return comparisons
}

func (c *Comparison) add(candidate speed, baselines *speeds, wanted configuration) {
	i, found := baselines.position[wanted]
	if !found {
		c.WithoutBaseline++
		return
	}
	pair := Pair{
		Candidate:  candidate.run,
		PrefillPct: (baselines.list[i].prefillS/candidate.prefillS - 1) * 100,
		DecodePct:  (candidate.decodeTPS/baselines.list[i].decodeTPS - 1) * 100,
	}
	noPrefill, noDecode := math.IsNaN(pair.PrefillPct), math.IsNaN(pair.DecodePct)
	switch {
	case noPrefill && noDecode, noPrefill && baselines.anyPrefill, noDecode && baselines.anyDecode:
		c.Incomplete++
	case pair.PrefillPct >= OutlierPct, pair.DecodePct >= OutlierPct:
		c.Outliers++
	default:
		c.Pairs = append(c.Pairs, pair)
	}
}

// A configuration is all that two runs share when one repeats the other. Its labels are numbered,
// which makes it several times quicker to look up.
type configuration struct{ subject, dtype, optimization, quantization int32 }

// noVariant is the number of None.
const noVariant = -1

type labels struct {
	subjects                             numbering[[5]string]
	dtypes, optimizations, quantizations numbering[string]
}

func (l *labels) configuration(r *Run) configuration {
	c := configuration{l.subjects.of([5]string{r.Model, r.Hardware, r.Workload, r.Setup, r.Backend}), l.dtypes.of(r.DType), noVariant, noVariant}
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

type speed struct {
	configuration
	run                 *Run
	prefillS, decodeTPS float64
}

// speeds holds one speed for each configuration, in the order first met.
type speeds struct {
	list                  []speed
	position              map[configuration]int
	anyPrefill, anyDecode bool
}

func mergeRepeats(runs []*Run, names *labels) *speeds {
	s := &speeds{list: make([]speed, 0, len(runs)), position: make(map[configuration]int, len(runs))}
	repeats := map[int][]*Run{}
	for _, run := range runs {
		s.anyPrefill = s.anyPrefill || run.Has(PrefillS)
		s.anyDecode = s.anyDecode || run.Has(DecodeTPS)
		key := names.configuration(run)
		if i, ok := s.position[key]; ok {
			repeats[i] = append(repeats[i], run)
			continue
		}
		s.position[key] = len(s.list)
		s.list = append(s.list, speed{key, run, run.Get(PrefillS), run.Get(DecodeTPS)})
	}
	for i, later := range repeats {
		group := append(later, s.list[i].run)
		s.list[i].prefillS = median(group, func(r *Run) float64 { return r.Get(PrefillS) })
		s.list[i].decodeTPS = median(group, func(r *Run) float64 { return r.Get(DecodeTPS) })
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
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
