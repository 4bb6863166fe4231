// Package leaderboard ranks inference benchmark runs.
//
// A [Run] is one model measured in one configuration. [Filter] chooses runs, [Sort] puts them
// in order, [Front] finds those that no other beats, and [Speedups] compares each optimization
// and quantization with the same configuration without it. Runs on different hardware are not
// comparable, so give Front the runs of one machine at a time.
package leaderboard

import (
	"cmp"
	"math"
	"slices"
)

// None is the Optimization or Quantization of a run that has none. It marks baselines.
const None = "None"

// A Run is one model measured in one configuration. Its zero value has no measurements.
type Run struct {
	ID           int // the caller's own, to find whatever else it knows of the run
	Hardware     string
	Model        string
	Arch         string
	Backend      string
	DType        string
	Optimization string // None, or a name such as "FlashAttentionV2"
	Quantization string // None, or a name such as "GPTQ.4bit+ExllamaV2"
	Workload     string // what was asked of the model, such as the batch size
	Setup        string // any other settings that tell runs apart

	known  uint32 // a bit for each measure
	values [measureCount]float64
}

// Has reports whether the run has a value for a measure.
func (r *Run) Has(m Measure) bool { return r.known&(1<<m) != 0 }

// Get returns the value of a measure, or NaN when it is missing.
func (r *Run) Get(m Measure) float64 {
	if !r.Has(m) {
		return math.NaN()
	}
	return r.values[m]
}

// Set records the value of a measure. NaN and the infinities make it missing.
func (r *Run) Set(m Measure, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		r.known &^= 1 << m
		return
	}
	r.values[m] = value
	r.known |= 1 << m
}

// Price sets [Cost] from the hourly price of the run's hardware. It charges generated tokens
// at the whole server's throughput where that is known, and at the decode throughput otherwise.
func (r *Run) Price(perHour float64) {
	const secondsPerHour, million = 3600, 1e6
	throughput := r.Get(DecodeTPS)
	if r.Has(TotalTPS) {
		throughput = r.Get(TotalTPS)
	}
	r.Set(Cost, perHour*million/(secondsPerHour*throughput))
}

// loss is the value of a measure turned so that less is better, with missing worst of all.
func (r *Run) loss(m Measure) float64 {
	switch {
	case !r.Has(m):
		return math.Inf(1)
	case m.HigherIsBetter():
		return -r.values[m]
	}
	return r.values[m]
}

// Sort puts runs in order, best first, by up to three measures: by default score, then prefill
// latency, then decode throughput. Missing values go last and ties keep their order.
func Sort(runs []*Run, by ...Measure) {
	if len(by) == 0 {
		by = []Measure{Score, PrefillS, DecodeTPS}
	}
	unsorted, points := slices.Clone(runs), make([]point, len(runs))
	for i, run := range runs {
		points[i] = pointOf(run, i, by)
	}
	sortPoints(points)
	for i, p := range points {
		runs[i] = unsorted[p.index]
	}
}

// MaxMeasures is how many measures Sort and Front can weigh at once. More is a panic.
const MaxMeasures = 3

// A point is a run reduced to its losses, which sorts far faster than the run itself.
type point struct {
	losses [MaxMeasures]float64
	index  int
}

func pointOf(run *Run, index int, by []Measure) point {
	p := point{index: index}
	for j, m := range by {
		p.losses[j] = run.loss(m)
	}
	return p
}

func sortPoints(points []point) {
	slices.SortFunc(points, func(a, b point) int {
		for j := range a.losses {
			if a.losses[j] != b.losses[j] {
				return cmp.Compare(a.losses[j], b.losses[j])
			}
		}
		return a.index - b.index
	})
}
