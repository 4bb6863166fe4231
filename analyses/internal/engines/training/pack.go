package training

import (
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// isPublic reports whether a page may show a column's values: a known metric, or one that the author named.
func (s *runSet) isPublic(p param.Set, c *logs.Column) bool {
	isNamed := func(name string) bool { return tabular.Fold(name) == tabular.Fold(c.Name) }
	return c.Values.Held() > 0 && (s.Open || c.Metric != "" || isNamed(p.Text("loss")) || slices.ContainsFunc(p.Texts("metrics"), isNamed))
}

// isPlainName recognises a name that cannot be a path or a host's.
func isPlainName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && r != '_' && r != '-' && (r|0x20 < 'a' || r|0x20 > 'z') })
}

// Pack implements engine.Dataset. Of a column that is not public, at most the name stays.
func (s *runSet) Pack(p param.Set) (packed []byte, names []string, err error) {
	public := *s
	public.Open, public.Runs = true, nil
	var columns []*series.Series
	names = []string{"step"}
	for _, run := range s.Runs {
		shown := *run
		shown.Columns, columns = nil, append(columns, &run.Steps, &run.Times, &run.Kinds)
		if run.Times.Held() > 0 && !slices.Contains(names, "time") {
			names = append(names, "time")
		}
		for _, c := range run.Columns {
			switch {
			case s.isPublic(p, c):
				if !slices.Contains(names, c.Name) {
					names = append(names, c.Name)
				}
			case isPlainName(c.Name):
				c = c.WithoutValues()
			default:
				c = &logs.Column{}
			}
			shown.Columns, columns = append(shown.Columns, c), append(columns, &c.Values)
		}
		public.Runs = append(public.Runs, &shown)
	}
	packer := dataset.NewPacker(public)
	for _, column := range columns {
		packer.Floats(column.Values())
	}
	packed, err = packer.Bytes()
	return packed, names, err
}

func unpack(packed []byte) (engine.Dataset, error) {
	s := &runSet{}
	u := dataset.NewUnpacker(packed, s)
	for _, run := range s.Runs {
		if !u.Require(run != nil && !slices.Contains(run.Columns, nil)) {
			break
		}
		steps := u.Floats()
		run.Steps, run.Times, run.Kinds = series.Of(steps), series.Of(u.Floats()), series.Of(u.Floats())
		u.Require(len(steps) > 0 && !slices.ContainsFunc(steps, math.IsNaN))
		for _, c := range run.Columns {
			c.Values = series.Of(u.Floats())
		}
	}
	u.Require(len(s.Runs) > 0)
	return s, u.Err()
}
