package benchmark

import (
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

func (s *study) noteData(r *report.Report) {
	c := s.curves
	if s.keys.Has("series") && s.keys.Text("y") != "" {
		r.Warn("y has no effect, because series is set.")
	}
	if s.guessed && !s.keys.Has("x") && c.xs.Numbers != nil && dataset.LooksMeasured(s.frame.Cells(s.x), s.frame.Len()) {
		r.Info("No column is clearly the setting that was varied, so %s is used; choose another with x.", s.x)
	}
	if c.withoutX > 0 {
		r.Dropped("Left out %s with no %s.", units.Count(c.withoutX, "row"), s.x)
	}
	if c.gaps > 0 {
		r.Dropped("Left out %s of %s: missing, not finite or divided by zero. A point without any value is a gap.",
			units.Count(c.gaps, "value"), prose.Some(c.gapsIn))
	}
	s.noteLabels(r)
	s.noteContradictions(r)
	if s.mixed != nil {
		r.Warn("Rows merged as repeats differ in %s. Separate them with series_by, group_by or where.", prose.Some(s.mixed))
	}
	if c.mergesFiles() && !s.keys.Has("aggregate") {
		r.Warn(`Rows from different files are merged as repeats. To keep them apart, set series_by or group_by to "file".`)
	}
	// pytest-benchmark and hyperfine choose the number of runs to suit each benchmark.
	if fewest, most := c.repeats(); fewest != most {
		note := r.Warn
		if s.frame.Data.Format == formats.Pytest || s.frame.Data.Format == formats.Hyperfine {
			note = r.Info
		}
		note("The number of repeats differs between points: n is %d to %d.", fewest, most)
	}
	s.noteLogAxes(r)
}

// noteContradictions warns about a unit or direction that `use` inherited from a directive with another y. It also
// warns about series that do not measure the same thing.
func (s *study) noteContradictions(r *report.Report) {
	y := s.measures[0]
	known := s.frame.Meaning(y.Formula)
	for _, m := range s.measures[1:] {
		other := s.frame.Meaning(m.Formula)
		if _, converts := vocabulary.Conversion(other.Unit, known.Unit); !converts && other.Unit != "" && known.Unit != "" && s.versus != nil {
			r.Warn("%s is in %s and %s in %s, so they cannot be compared. Use a separate directive for each measure.", y.Label, known.Unit, m.Label, other.Unit)
		} else if converts && other.Unit != known.Unit {
			r.Info("%s was converted from %s to %s.", m.Label, other.Unit, known.Unit)
		}
	}
	if len(s.measures) > 1 || known.Unit == "" || s.frame.IsDerived(y.Name()) {
		return
	}
	if known.Better != 0 && known.Better.String() != string(s.better) {
		r.Warn("better is %q, which is unusual for %s, in %s.", s.better, y.Text, known.Unit)
	}
	if convert, converts := vocabulary.Conversion(strings.TrimSuffix(known.Unit, "/op"), strings.TrimSuffix(s.unit, "/op")); !converts || convert(1) != 1 {
		r.Warn("unit is %q, but %s is in %s. To convert it, scale it in the formula.", s.unit, y.Text, known.Unit)
	}
}

// noteAssumption adds a notice that explains the assumed direction, if the data does not give one.
func (s *study) noteAssumption(r *report.Report) {
	if !s.directed {
		r.Warn(`The data does not say whether higher or lower is better for %s, so lower is assumed. Set better = "higher" or "lower", or put the unit in the heading.`,
			shorten(prose.Some(s.measureLabels())))
	}
}

// noteLabels points out labels that are probably typing mistakes.
func (s *study) noteLabels(r *report.Report) {
	c := s.curves
	if column := s.frame.Cells(s.x); c.xs.Numbers == nil && column != nil && !s.frame.Describe(s.x).ID {
		if numbers, words := dataset.CountCells(column, s.frame.Len()); numbers > words && words > 0 {
			first := slices.IndexFunc(s.frame.AllRows(), func(row int) bool { return !column.IsNumber(row) && !column.Missing(row) })
			r.Warn("%s is drawn as text, because %q is not a number.", s.x, shorten(column.Text(first)))
		}
	}
	seen := map[string]string{}
	for _, label := range c.series {
		if twin, ok := seen[tabular.FoldLabel(label)]; ok && s.seriesBy != "" {
			r.Warn("%q and %q differ only in case, spacing or a full stop, and are drawn as two series.", shorten(twin), shorten(label))
			break
		}
		seen[tabular.FoldLabel(label)] = label
	}
}

func (s *study) noteLogAxes(r *report.Report) {
	offX, offY := 0, 0
	for _, one := range s.shown.curves {
		for _, point := range one.points {
			if s.shown.offAxis(point) {
				offX++
			} else if s.yLog && point.Value <= 0 {
				offY++
			}
		}
	}
	if offX > 0 {
		r.Info("The log axis leaves out %s where %s is 0 or less; the table has all.", units.Count(offX, "point"), s.x)
	}
	if offY > 0 {
		r.Warn("The log axis leaves out %s of 0 or less; the table has all.", units.Count(offY, "value"))
	}
}

func (s *study) noteComparison(r *report.Report, t tally) {
	if t.unmatched > 0 {
		var examples []string
		for point := range s.unmatchedPoints() {
			example := s.curves.series[point.lacking] + " lacks " + shorten(s.place(s.curves, point.match.group, point.Point))
			if len(s.curves.xs.Labels) == 1 && len(s.curves.groups.Labels) <= 1 {
				example = s.curves.series[point.lacking] + " has none"
			}
			if examples = append(examples, example); len(examples) == 2 {
				break
			}
		}
		if t.unmatched > len(examples) {
			examples = append(examples, "…")
		}
		r.Warn("Not compared, because only one side has a value: %s (%s).", units.Count(t.unmatched, "point"), strings.Join(examples, "; "))
	}
	if t.undefined > 0 {
		r.Info("No ratio at %s, where it would divide by zero or a value is negative.", units.Count(t.undefined, "point"))
	}
	if t.worst.Ratio == 0 {
		r.Warn("The geometric mean leaves out ratios of 0; the worst ratio does not.")
	}
	if s.versus.untested {
		r.Info("There are too many points with repeats to test each against noise; keep fewer with where.")
	}
	s.noteAssumption(r)
}
