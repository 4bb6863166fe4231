package benchmark

import (
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

func (s *study) noteData(r *report.Report) {
	c := s.curves
	if s.wide && s.keys.Text("y") != "" {
		r.Warn("y has no effect, because series is set.")
	}
	if s.guessed && !s.keys.Has("x") && c.xs.numbers != nil && looksMeasured(s.frame.table.Column(s.x), s.frame.table.Len()) {
		r.Info("No column stands out as the setting that was varied, so %s is used; choose another with x.", s.x)
	}
	if c.withoutX > 0 {
		r.Dropped("Left out %s with no %s.", units.Count(c.withoutX, "row"), s.x)
	}
	if c.gaps > 0 {
		r.Dropped("Left out %s of %s: missing, not finite or divided by zero. A point with none left is a gap.",
			units.Count(c.gaps, "value"), formats.Some(c.gapsIn, len(c.gapsIn)))
	}
	s.noteLabels(r)
	s.noteContradictions(r)
	if s.mixed != nil {
		r.Warn("Rows merged as repeats differ in %s. Set them apart with series_by, group_by or where.", formats.Some(s.mixed, len(s.mixed)))
	}
	// pytest-benchmark and hyperfine choose the number of runs to suit each benchmark.
	if fewest, most := c.repeats(); fewest != most {
		note := r.Warn
		if s.data.Format == formats.Pytest || s.data.Format == formats.Hyperfine {
			note = r.Info
		}
		note("The number of repeats differs between points: n is %d to %d.", fewest, most)
	}
	s.noteLogAxes(r)
}

// noteContradictions catches a unit or a direction left over from another y, as use passes them on.
func (s *study) noteContradictions(r *report.Report) {
	y := s.measures[0].formula
	known := s.frame.meaning(y)
	if len(s.measures) > 1 || known.Unit == "" || s.frame.values[y.Name()] != nil {
		return
	}
	if sense := y.Sense(s.frame.sense); sense != 0 && (sense > 0) != (s.better == model.Higher) {
		r.Warn("better is %q, which is unusual for %s, in %s.", s.better, y.Text, known.Unit)
	}
	plain := strings.NewReplacer("µ", "u", "/op", "")
	if plain.Replace(known.Unit) != plain.Replace(s.unit) {
		r.Warn("unit is %q, but %s is in %s. To convert it, scale it in the formula.", s.unit, y.Text, known.Unit)
	}
}

// noteLabels points out what is likelier a slip of the hand than meant.
func (s *study) noteLabels(r *report.Report) {
	c := s.curves
	if column := s.frame.table.Column(s.x); c.xs.numbers == nil && column != nil {
		if numbers, words := countCells(column, s.frame.table.Len()); numbers > words && words > 0 {
			first := slices.IndexFunc(s.frame.table.AllRows(), func(row int) bool { return !column.IsNumber(row) && !column.Missing(row) })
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
			if examples = append(examples, example); len(examples) == 2 {
				break
			}
		}
		if t.unmatched > len(examples) {
			examples = append(examples, "…")
		}
		r.Warn("Not compared, as only one side has a value: %s (%s).", units.Count(t.unmatched, "point"), strings.Join(examples, "; "))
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
	if !s.directed && (formats.Meaning{Unit: s.unit}).IsRate() {
		r.Warn(`The comparison takes lower %s to be better. If it is not, set better = "higher".`, s.unit)
	}
}
