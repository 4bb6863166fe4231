package benchmark

import (
	"cmp"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// The choices that only a plain table leaves open.

func (pl *planner) fillForTable() {
	pl.guessed = pl.measures == nil
	choosesX := !pl.p.Has("x")
	if pl.guessed {
		pl.findRivals()
	}
	if pl.x == "" {
		pl.x = pl.chooseX()
	}
	if pl.guessed {
		pl.guessMeasures()
	}
	if pl.filesCanBeSeries() && (pl.baselineIsFile() || pl.guessed || pl.data.Distinct && !pl.wide) {
		// A baseline that is not a file is one of the measured columns, so those columns must stay the series.
		if !pl.wide || pl.baselineIsFile() || !pl.p.Has("baseline") {
			pl.seriesBy = dataset.FileColumn
		} else if !pl.p.Has("group_by") {
			pl.groupBy = dataset.FileColumn
		}
	}
	// If the author set x, only a well-known column such as the GPU or the kernel surely separates rows. Any other might
	// number the repeats.
	for _, name := range pl.data.Parameters {
		column := pl.frame.Describe(name)
		isSubject := column.Subject && (column.Role == vocabulary.Label || dataset.LooksDesigned(pl.frame.Cells(name)))
		isDrawn := slices.ContainsFunc(pl.measures, func(m dataset.Formula) bool { return m.Name() == name })
		if !isDrawn && !pl.frame.IsStamp(name) && name != pl.data.MetricColumn && (choosesX || isSubject || pl.guessed && column.Role == vocabulary.Label) {
			pl.suspects = append(pl.suspects, name)
		}
	}
	switch {
	case pl.p.Has("aggregate") && !pl.guessed: // the author says how rows merge
		if !choosesX {
			pl.suspects = nil
		}
	case pl.guessed || pl.data.Dropped:
		pl.divide(append(slices.Clone(pl.suspects), dataset.FileColumn))
	default:
		pl.divide(pl.suspects)
	}
	if pl.data.Distinct {
		pl.suspects = append(pl.suspects, dataset.FileColumn)
	}
}

// findRivals takes back the guess that columns of round numbers are settings, if one of them is the baseline.
func (pl *planner) findRivals() {
	isGuess := func(name string) bool {
		column := pl.frame.Describe(name)
		return column.Role == vocabulary.Setting && column.From == dataset.FromValues && !column.Counter && pl.free(name)
	}
	baseline := pl.frame.Cells(pl.p.Text("baseline"))
	if baseline == nil || !pl.p.Has("baseline") || !isGuess(baseline.Name) {
		return
	}
	for i, name := range pl.data.Parameters {
		if isGuess(name) && (i > 0 || name == baseline.Name) {
			pl.rivals = append(pl.rivals, name)
		}
	}
}

// chooseX prefers a setting that varies, then a time, then a label.
func (pl *planner) chooseX() string {
	f := pl.frame
	usable := func(name string) bool { return f.Varies(name) && name != pl.data.MetricColumn }
	label := pl.pick(func(name string) bool {
		return usable(name) && !f.IsNumeric(name) && !f.IsTime(name) && !f.Describe(name).ID
	})
	// Times that only identify each row cannot match a baseline, and add nothing to a label that also identifies each row.
	labelRepeats := label != "" && pl.pick(func(name string) bool { return f.IsTime(name) && f.Splits([]string{label}, name) }) != ""
	comparesStamps := func(name string) bool {
		return f.IsStamp(name) && (pl.seriesBy != "" && pl.p.Has("baseline") || pl.baselineIsFile())
	}
	x := cmp.Or(
		pl.pick(func(name string) bool {
			isSetting := usable(name) && f.IsNumeric(name) && !f.Describe(name).Counter
			return isSetting && !f.DescribesLabel(name, label, pl.seriesBy)
		}),
		pl.pick(func(name string) bool {
			return usable(name) && f.IsTime(name) && !comparesStamps(name) && (label == "" || labelRepeats)
		}),
		label,
		pl.pick(func(name string) bool {
			return usable(name) && !comparesStamps(name) && (f.Describe(name).From != dataset.FromValues || pl.seriesBy == "" || f.Splits([]string{pl.seriesBy}, name))
		}),
		pl.spareSetting(),
		pl.pick(func(name string) bool { return !f.Varies(name) }),
		dataset.FileColumn)
	f.Use(label)
	return x
}

// divide separates rows that would merge as repeats, but differ in one of these columns. The first such column makes
// the series, if no other column does. The others make the groups.
func (pl *planner) divide(columns []string) {
	f := pl.frame
	rank := func(name string) int { // labels make better series than numbers and dates do
		return map[vocabulary.Role]int{vocabulary.Setting: 1, vocabulary.Time: 2}[f.Describe(name).Role]
	}
	if !pl.history {
		columns = slices.SortedStableFunc(slices.Values(columns), func(a, b string) int { return rank(a) - rank(b) })
	}
	ownGroups := !pl.p.Has("group_by")
	for _, name := range columns {
		if !pl.free(name) || !f.Splits(append([]string{pl.x, pl.seriesBy, pl.groupBy}, pl.alsoBy...), name) {
			continue
		}
		switch _, labels := f.Cells(name).Keys(); {
		case len(labels) > maxSeries, pl.data.Kind().IsTable() && f.IsNumeric(name) && !dataset.LooksDesigned(f.Cells(name)):
		case pl.seriesBy == "" && !pl.p.Has("series_by") && !pl.comparesColumns():
			pl.seriesBy = name
		case pl.groupBy == "" && ownGroups:
			pl.groupBy = name
		case ownGroups:
			pl.alsoBy = append(pl.alsoBy, name)
		}
	}
}

// comparesColumns reports whether the columns are alternatives, such as Triton and cuBLAS, and so the series.
func (pl *planner) comparesColumns() bool {
	return pl.wide && (!pl.guessed || pl.p.Has("baseline") || len(families(pl.frame, pl.measures, true)) < len(pl.measures))
}

// spareSetting gives a column of whole numbers that was classified as a measure, but that the author does not draw.
func (pl *planner) spareSetting() string {
	f := pl.frame
	for _, name := range pl.data.Measures {
		drawn := slices.ContainsFunc(pl.measures, func(m dataset.Formula) bool { return slices.Contains(m.Columns(), name) })
		if !pl.guessed && !drawn && pl.free(name) && f.Describe(name).From == dataset.FromValues && f.Varies(name) && dataset.WholeNumbers(f.Cells(name), f.Len()) != nil {
			return name
		}
	}
	return ""
}

func (pl *planner) guessMeasures() {
	names := slices.Concat(pl.rivals, pl.data.Measures)
	pl.rivals = nil
	for _, name := range names {
		if pl.free(name) && len(pl.measures) < dataset.MaxFormulas {
			pl.frame.Use(name)
			pl.measures = append(pl.measures, dataset.Formula{Label: name, Formula: formula.Column(name)})
		}
	}
	pl.wide = len(pl.measures) > 1
	if pl.measures == nil && pl.data.Unreadable != "" {
		pl.problems = append(pl.problems, diag.Key("data", "found no column of measurements, so this is not a benchmark file as it stands. %s", pl.data.Unreadable))
	} else if pl.measures == nil {
		pl.problems = append(pl.problems, diag.Key("y", "found no column of measurements beside %s, so this is probably not a benchmark file; if it is one, name the column with y%s",
			pl.x, diag.SuggestOrList("", pl.frame.Names())))
	}
}
