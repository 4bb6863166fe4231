package benchmark

import (
	"cmp"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
)

// A curve is one series within one group. The X of a point is an id among the set's xs.
type curve struct {
	group, series int
	measure       dataset.Formula
	points        []model.Point
}

// A curveSet is the aggregated data: its curves in order of group, then series.
type curveSet struct {
	*plan
	frame      *dataset.Frame
	xs, groups dataset.Keys
	series     []string
	curves     []curve

	// runs holds the rows of each point, and is the same for every measure.
	runs           [][]int
	withoutX, gaps int
	gapsIn         []string // the measures that have them
}

// noNumbers is the error of a measure that has no value at all.
type noNumbers struct{ diag.Diagnostic }

func gather(f *dataset.Frame, pl *plan) (*curveSet, error) {
	c := &curveSet{plan: pl, frame: f}
	by, err := c.readKeys()
	if err != nil {
		return nil, err
	}
	c.findRuns(by)
	if len(c.runs)*len(pl.measures) > maxPoints {
		return nil, diag.Key("x", "this makes %d points; the limit is %d, so keep fewer with where", len(c.runs)*len(pl.measures), maxPoints)
	}
	// Each formula is a series, unless a column makes the series: then each is a group.
	measuresAreGroups := pl.seriesBy != "" && len(pl.measures) > 1
	for i, m := range pl.measures {
		values, err := f.Eval(m.Formula)
		if err != nil {
			return nil, err
		}
		c.addCurves(m, pl.inOneUnit(f, m, values), func(row int) (group, series int) {
			switch {
			case measuresAreGroups:
				return c.groups.IDs[row]*len(pl.measures) + i, by.IDs[row]
			case pl.seriesBy != "":
				return c.groups.IDs[row], by.IDs[row]
			}
			return c.groups.IDs[row], i
		})
	}
	c.name(by, measuresAreGroups)
	slices.SortStableFunc(c.curves, func(a, b curve) int { return cmp.Or(a.group-b.group, a.series-b.series) })
	if c.gaps == (f.Len()-c.withoutX)*len(pl.measures) {
		return nil, noNumbers{diag.Key("data", "no row has a number for both %s and %s", pl.x, pl.measures[0].Text)}
	}
	return c, nil
}

func (c *curveSet) readKeys() (by dataset.Keys, err error) {
	if c.xs, err = c.frame.AxisKeys(c.x); err != nil {
		return by, err
	}
	if c.groups, err = c.limitedCategories("group_by", c.groupBy); err != nil {
		return by, err
	}
	if c.alsoBy != nil {
		if c.groups, err = c.combinedGroups(); err != nil {
			return by, err
		}
	}
	if c.history && c.x == dataset.FileColumn {
		c.xs = c.xs.WithLabels(inNumberOrder(c.frame.Labels))
	}
	// A file is still a series if `where` removed all its rows, so that a comparison reports its points as missing.
	if by, err = c.limitedCategories("series_by", c.seriesBy); err == nil && c.seriesBy == dataset.FileColumn {
		by = by.WithLabels(c.frame.Labels)
	}
	return by, err
}

// combinedGroups makes a group of each combination of the columns that set rows apart.
func (c *curveSet) combinedGroups() (dataset.Keys, error) {
	labels := make([]string, c.frame.Len())
	for i, name := range append([]string{c.groupBy}, c.alsoBy...) {
		k, err := c.frame.Categories(name)
		if err != nil {
			return k, err
		}
		for row, id := range k.IDs {
			if i > 0 {
				labels[row] += ", "
			}
			labels[row] += standalone(name, k, id)
		}
	}
	groups, ids := dataset.Keys{IDs: make([]int, len(labels))}, map[string]int{}
	for row, label := range labels {
		if _, seen := ids[label]; !seen {
			ids[label], groups.Labels = len(ids), append(groups.Labels, label)
		}
		groups.IDs[row] = ids[label]
	}
	return groups, nil
}

func (c *curveSet) limitedCategories(key, column string) (dataset.Keys, error) {
	k, err := c.frame.Categories(column)
	if err == nil && len(k.Labels) > maxSeries {
		err = diag.Key(key, "%s: %s has %d different values; the limit is %d, so choose another column or keep fewer with where",
			key, column, len(k.Labels), maxSeries)
	}
	return k, err
}

func (c *curveSet) findRuns(by dataset.Keys) {
	rows := slices.DeleteFunc(c.frame.AllRows(), func(row int) bool { return c.xs.IDs[row] < 0 })
	c.withoutX = c.frame.Len() - len(rows)
	point := func(row int) int {
		return (c.groups.IDs[row]*len(by.Labels)+by.IDs[row])*len(c.xs.Labels) + c.xs.IDs[row]
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(point(a)-point(b), a-b) })
	c.runs = runsOf(rows, point)
}

func (c *curveSet) addCurves(m dataset.Formula, values []float64, place func(row int) (group, series int)) {
	first, gapsBefore := len(c.curves), c.gaps
	for _, rows := range c.runs {
		group, series := place(rows[0])
		if last := len(c.curves) - 1; last < first || c.curves[last].group != group || c.curves[last].series != series {
			c.curves = append(c.curves, curve{group: group, series: series, measure: m})
		}
		point := c.point(rows, values)
		c.gaps += len(rows) - len(point.Samples)
		current := &c.curves[len(c.curves)-1]
		current.points = append(current.points, point)
	}
	if c.gaps > gapsBefore {
		c.gapsIn = append(c.gapsIn, m.Label)
	}
}

func (c *curveSet) point(rows []int, values []float64) model.Point {
	measurements := make([]float64, 0, 16) // on the stack, for the usual few
	for _, row := range rows {
		measurements = append(measurements, values[row])
	}
	return model.NewPoint(float64(c.xs.IDs[rows[0]]), measurements, c.aggregate)
}

func (c *curveSet) name(by dataset.Keys, measuresAreGroups bool) {
	if c.series = by.Labels; c.seriesBy == "" {
		c.series = nil
		for _, m := range c.measures {
			c.series = append(c.series, m.Label)
		}
	}
	if !measuresAreGroups {
		return
	}
	var labels []string
	for _, group := range c.groups.Labels {
		if group != "" {
			group += ", "
		}
		for _, m := range c.measures {
			labels = append(labels, group+m.Label)
		}
	}
	c.groups.Labels, c.groups.Numbers = labels, nil
}

// groupValue names a group in the results. Where a column makes the series, that includes the measure.
func (c *curveSet) groupValue(group int) any {
	switch label := c.groups.Labels[group]; {
	case !c.groupsNameMeasure:
		return c.groups.Value(group)
	case label == "":
		return c.measureName
	default:
		return label + ", " + c.measureName
	}
}

// byGroup gives the curves of each group that has any.
func (c *curveSet) byGroup() [][]curve {
	return runsOf(c.curves, func(one curve) int { return one.group })
}

// runsOf cuts items wherever their key changes.
func runsOf[T any](items []T, key func(T) int) [][]T {
	var runs [][]T
	start := 0
	for i := range items {
		if i+1 == len(items) || key(items[i+1]) != key(items[i]) {
			runs, start = append(runs, items[start:i+1]), i+1
		}
	}
	return runs
}

// offAxis reports whether a point's x cannot go on a log axis.
func (c *curveSet) offAxis(point model.Point) bool {
	return c.xLog && c.xs.Numbers != nil && c.xs.Numbers[int(point.X)] <= 0
}

// needsLogAxis reports whether a linear axis would make one line look flat beside a much larger one.
func (c *curveSet) needsLogAxis() bool {
	const flatBelow = 0.01
	lowest, highest, _ := extremes(c.curves)
	return c.xs.Numbers != nil && lowest.Value > 0 && c.lowestPeak().Value < flatBelow*highest.Value
}

// repeats gives the fewest and the most samples of a point that is drawn.
func (c *curveSet) repeats() (fewest, most int) {
	for _, one := range c.curves {
		for _, point := range one.points {
			if n := len(point.Samples); n > 0 && !c.offAxis(point) {
				fewest, most = min(cmp.Or(fewest, n), n), max(most, n)
			}
		}
	}
	return fewest, most
}

// mixedParameters lists the suspects in which the rows of some point differ.
func (c *curveSet) mixedParameters() []string {
	var mixed []string
	for _, name := range c.suspects {
		column := c.frame.Cells(name)
		isName := name == "name" || name == "command" // it adds nothing if another column already differs
		if column == nil || name == c.x || name == c.seriesBy || name == c.groupBy || slices.Contains(mixed, name) || isName && mixed != nil {
			continue
		}
		differs := func(rows []int) bool {
			return slices.ContainsFunc(rows[1:], func(row int) bool { return !column.Same(row, rows[0]) })
		}
		if slices.ContainsFunc(c.runs, differs) {
			c.frame.Use(name)
			mixed = append(mixed, name)
		}
	}
	return mixed
}

// mergesFiles reports whether some point has rows from several files that nothing sets apart.
func (c *curveSet) mergesFiles() bool {
	return !c.frame.Data.Distinct && slices.ContainsFunc(c.runs, func(rows []int) bool { return !c.frame.SameFile(rows[0], rows[len(rows)-1]) })
}
