package results

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// A header is what a packed Set holds beside its columns.
type header struct {
	Failed      int
	Notices     []report.Notice
	Assumptions []string
	Reading     dataset.Reading
	Measures    []string
	Settings    []string
}

// Rows implements engine.Counted.
func (s *Set) Rows() int { return len(s.Runs) }

// Pack implements engine.Dataset. It holds every run, since readers may undo the author's filters.
func (s *Set) Pack(param.Set) (packed []byte, columns []string, err error) {
	head := header{Failed: s.Failed, Notices: s.Notices, Assumptions: s.Assumptions, Reading: s.Reading}
	for _, m := range Measures {
		if slices.ContainsFunc(s.All(), func(run *model.Run) bool { return run.Has(m.ID) }) {
			head.Measures = append(head.Measures, m.Name)
		}
	}
	for _, setting := range s.Settings {
		head.Settings = append(head.Settings, setting.Name)
	}
	p := dataset.NewPacker(head)
	texts := func(name string, values []string) {
		if p.Texts(values); slices.ContainsFunc(values, func(value string) bool { return value != "" }) {
			columns = append(columns, name)
		}
	}
	texts("experiment", s.Experiments)
	for _, label := range Labels {
		texts(label.Name, each(s, func(run *model.Run) string { return *label.Of(run) }))
	}
	for _, name := range head.Measures {
		id := MeasureNamed(name).ID
		p.Floats(each(s, func(run *model.Run) float64 { return run.Get(id) }))
	}
	p.Ints(each(s, func(run *model.Run) int64 { return map[bool]int64{true: 1}[s.Starred[run.ID]] }))
	if p.Floats(s.Results); s.Results != nil {
		columns = append(columns, "result")
	}
	columns = append(columns, head.Measures...)
	for _, setting := range s.Settings {
		texts(setting.Name, setting.all(len(s.Runs)))
	}
	packed, err = p.Bytes()
	return packed, columns, err
}

func each[T any](s *Set, of func(*model.Run) T) []T {
	values := make([]T, len(s.Runs))
	for id := range values {
		values[id] = of(&s.Runs[id])
	}
	return values
}

// Unpack reverses Set.Pack.
func Unpack(packed []byte) (engine.Dataset, error) {
	var head header
	u := dataset.NewUnpacker(packed, &head)
	experiments := u.Texts()
	n := len(experiments)
	if !u.Require(n > 0 && n <= MaxRuns) {
		return nil, u.Err()
	}
	s := newSet(n)
	s.Failed, s.Notices, s.Assumptions, s.Reading, s.Experiments = head.Failed, head.Notices, head.Assumptions, head.Reading, experiments
	for _, label := range Labels {
		for id, value := range whole(u, u.Texts(), n) {
			*label.Of(&s.Runs[id]) = value
		}
	}
	for _, name := range head.Measures {
		if u.Require(slices.Contains(MeasureNames(), name)) {
			measure := MeasureNamed(name).ID
			for id, value := range whole(u, u.Floats(), n) {
				s.Runs[id].Set(measure, value)
			}
		}
	}
	for id, star := range whole(u, u.Ints(), n) {
		s.Starred[id] = star != 0
	}
	if results := u.Floats(); len(results) > 0 {
		s.Results = whole(u, results, n)
	}
	for _, name := range head.Settings {
		s.Settings = append(s.Settings, Setting{Name: name, values: whole(u, u.Texts(), n)})
	}
	return s, u.Err()
}

// whole gives a column if it has a value for each of n runs.
func whole[T any](u *dataset.Unpacker, values []T, n int) []T {
	if !u.Require(len(values) == n) {
		return nil
	}
	return values
}
