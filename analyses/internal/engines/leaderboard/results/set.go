// Package results reads what inference benchmarks write into one set of runs.
//
// Each file is read as a table and then as a sheet, which finds our columns under any tool's headers. Its runs get
// their scores, pass `where`, and join the Set. Finally, the Set keeps the settings that distinguish its runs and
// drops the rest, so that nothing in it is private.
package results

import (
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
)

// Limits on one directive.
const (
	MaxRuns     = 1_000_000
	MaxHardware = 32
	MaxSettings = 100
)

// A Set is runs in file order. Each list has an item for every run, at the run's ID.
type Set struct {
	Runs        []model.Run
	Experiments []string
	Starred     []bool    // the score is the unquantized model's
	Results     []float64 // of MLPerf, and NaN for other runs; nil when there are none
	Settings    []Setting

	Failed  int // runs left out for having no measurement
	Notices []report.Notice
	// Assumptions are the guesses that can change the order, in words that follow "taking".
	Assumptions []string
	Reading     dataset.Reading
}

// A Setting is a column of text that only some formats have.
type Setting struct {
	Name string
	// values has one entry for each run. If it is shorter, the remaining runs have its last value.
	values []string
	// optional marks a setting that is kept only if it varies, and then becomes part of the setup.
	optional bool
}

// Of gives the value of the run with this ID.
func (s Setting) Of(id int) string { return s.values[min(id, len(s.values)-1)] }

// set gives a run and all after it a value. IDs must ascend.
func (s *Setting) set(id int, value string) {
	if last := s.values[len(s.values)-1]; value != last {
		s.values = append(padded(s.values[:min(id, len(s.values))], id, last), value)
	}
}

// all gives the value of each of n runs.
func (s Setting) all(n int) []string {
	return padded(slices.Clip(s.values), n, s.values[len(s.values)-1])
}

// All lists the runs, which the caller must not change.
func (s *Set) All() []*model.Run {
	runs := make([]*model.Run, len(s.Runs))
	for i := range runs {
		runs[i] = &s.Runs[i]
	}
	return runs
}

// Experiment names the configuration of a run.
func (s *Set) Experiment(run *model.Run) string { return s.Experiments[run.ID] }

// IsSubmission reports whether a run is an MLPerf result.
func (s *Set) IsSubmission(run *model.Run) bool {
	return s.Results != nil && !math.IsNaN(s.Results[run.ID])
}

// Setting gives a run's value of a setting, or "".
func (s *Set) Setting(name string, run *model.Run) string {
	if i := s.settingIndex(name); i >= 0 {
		return s.Settings[i].Of(run.ID)
	}
	return ""
}

func (s *Set) settingIndex(name string) int {
	return slices.IndexFunc(s.Settings, func(setting Setting) bool { return setting.Name == name })
}

func newSet(runs int) *Set { return (&Set{}).next(runs) }

// reserve makes room for more runs, since growing by steps would need twice the memory.
func (s *Set) reserve(runs int) {
	s.Runs, s.Experiments, s.Starred = slices.Grow(s.Runs, runs), slices.Grow(s.Experiments, runs), slices.Grow(s.Starred, runs)
}

// next returns a set of blank runs that are stored after those of s, so that extend does not move them far.
func (s *Set) next(runs int) *Set {
	s.reserve(runs)
	more := &Set{Runs: s.Runs[len(s.Runs):][:runs], Experiments: s.Experiments[len(s.Experiments):][:runs], Starred: make([]bool, runs)}
	clear(more.Experiments)
	for i := range more.Runs {
		more.Runs[i] = model.Run{ID: i}
	}
	return more
}

// extend appends the runs of more that have these ascending IDs. The caller must not use more afterwards.
func (s *Set) extend(more *Set, ids []int) {
	before := len(s.Runs)
	s.Runs = slices.Grow(s.Runs, len(ids))[:before+len(ids)]
	for i, id := range ids {
		if to, from := &s.Runs[before+i], &more.Runs[id]; to != from {
			*to = *from
		}
		s.Runs[before+i].ID = before + i
	}
	s.Experiments = appendAt(s.Experiments, more.Experiments, ids)
	s.Starred = appendAt(s.Starred, more.Starred, ids)
	if more.Results != nil {
		s.Results = appendAt(padded(s.Results, before, math.NaN()), more.Results, ids)
	} else if s.Results != nil {
		s.Results = padded(s.Results, len(s.Runs), math.NaN())
	}
	for _, setting := range more.Settings {
		if s.settingIndex(setting.Name) < 0 {
			s.Settings = append(s.Settings, Setting{Name: setting.Name, values: []string{""}, optional: setting.optional})
		}
	}
	for i := range s.Settings {
		at := more.settingIndex(s.Settings[i].Name)
		if at < 0 {
			s.Settings[i].set(before, "")
		}
		for j := 0; at >= 0 && j < len(ids); j++ {
			s.Settings[i].set(before+j, more.Settings[at].Of(ids[j]))
		}
	}
}

func appendAt[T any](list, from []T, indexes []int) []T {
	list = slices.Grow(list, len(indexes))
	for _, i := range indexes {
		list = append(list, from[i])
	}
	return list
}

func padded[T any](list []T, length int, filler T) []T {
	for len(list) < length {
		list = append(list, filler)
	}
	return list
}

// Memoized remembers the answers of a function, so that rows which repeat share them.
func Memoized[K comparable, V any](compute func(K) V) func(K) V {
	answers := map[K]V{}
	var lastKey K
	var answer V
	return func(key K) V {
		if key == lastKey && len(answers) > 0 { // neighbouring rows are often equal, which avoids a hash lookup
			return answer
		}
		var known bool
		if answer, known = answers[key]; !known {
			answer = compute(key)
			answers[key] = answer
		}
		lastKey = key
		return answer
	}
}
