package benchmark

import (
	"cmp"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/diag"
)

// A curve is one series within one group. The X of a point is an id among the set's xs.
type curve struct {
	group, series int
	measure       measure
	points        []model.Point
}

// A curveSet is the aggregated data: its curves in order of group, then series.
type curveSet struct {
	*plan
	frame      *frame
	xs, groups keySet
	series     []string
	curves     []curve

	// runs holds the rows of each point, and is the same for every measure.
	runs           [][]int
	withoutX, gaps int
	gapsIn         []string // the measures that have them
}

func gather(f *frame, pl *plan) (*curveSet, error) {
	c := &curveSet{plan: pl, frame: f}
	by, err := c.readKeys()
	if err != nil {
		return nil, err
	}
	c.findRuns(by)
	if len(c.runs)*len(pl.measures) > maxPoints {
		return nil, diag.Key("x", "this makes %d points; the limit is %d, so keep fewer with where", len(c.runs)*len(pl.measures), maxPoints)
	}
	// Each measure is a series, unless a column makes the series: then each is a group.
	measuresAreGroups := pl.seriesBy != "" && len(pl.measures) > 1
	for i, m := range pl.measures {
		values, err := f.eval(m.formula)
		if err != nil {
			return nil, err
		}
		c.addCurves(m, values, func(row int) (group, series int) {
			switch {
			case measuresAreGroups:
				return c.groups.ids[row]*len(pl.measures) + i, by.ids[row]
			case pl.seriesBy != "":
				return c.groups.ids[row], by.ids[row]
			}
			return c.groups.ids[row], i
		})
	}
	c.name(by, measuresAreGroups)
	slices.SortStableFunc(c.curves, func(a, b curve) int { return cmp.Or(a.group-b.group, a.series-b.series) })
	if c.gaps == (f.table.Len()-c.withoutX)*len(pl.measures) {
		return nil, diag.Key("data", "no row has a number for both %s and %s", pl.x, pl.measures[0].formula.Text)
	}
	return c, nil
}

func (c *curveSet) readKeys() (by keySet, err error) {
	if c.xs, err = c.frame.axisKeys(c.x); err != nil {
		return by, err
	}
	if c.groups, err = c.limitedCategories("group_by", c.groupBy); err != nil {
		return by, err
	}
	// A file of which where left nothing is still a series, so that a comparison misses its points.
	if by, err = c.limitedCategories("series_by", c.seriesBy); err == nil && c.seriesBy == fileColumn {
		by = by.withLabels(c.frame.labels)
	}
	return by, err
}

func (c *curveSet) limitedCategories(key, column string) (keySet, error) {
	k, err := c.frame.categories(column)
	if err == nil && len(k.labels) > maxSeries {
		err = diag.Key(key, "%s: %s has %d different values; the limit is %d, so choose another column or keep fewer with where",
			key, column, len(k.labels), maxSeries)
	}
	return k, err
}

func (c *curveSet) findRuns(by keySet) {
	rows := slices.DeleteFunc(c.frame.table.AllRows(), func(row int) bool { return c.xs.ids[row] < 0 })
	c.withoutX = c.frame.table.Len() - len(rows)
	point := func(row int) int {
		return (c.groups.ids[row]*len(by.labels)+by.ids[row])*len(c.xs.labels) + c.xs.ids[row]
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(point(a)-point(b), a-b) })
	c.runs = runsOf(rows, point)
}

func (c *curveSet) addCurves(m measure, values []float64, place func(row int) (group, series int)) {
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
		c.gapsIn = append(c.gapsIn, m.label)
	}
}

func (c *curveSet) point(rows []int, values []float64) model.Point {
	measurements := make([]float64, 0, 16) // on the stack, for the usual few
	for _, row := range rows {
		measurements = append(measurements, values[row])
	}
	return model.NewPoint(float64(c.xs.ids[rows[0]]), measurements, c.aggregate)
}

func (c *curveSet) name(by keySet, measuresAreGroups bool) {
	if c.series = by.labels; c.seriesBy == "" {
		c.series = nil
		for _, m := range c.measures {
			c.series = append(c.series, m.label)
		}
	}
	if !measuresAreGroups {
		return
	}
	var labels []string
	for _, group := range c.groups.labels {
		if group != "" {
			group += ", "
		}
		for _, m := range c.measures {
			labels = append(labels, group+m.label)
		}
	}
	c.groups.labels, c.groups.numbers = labels, nil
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
	return c.xLog && c.xs.numbers != nil && c.xs.numbers[int(point.X)] <= 0
}

// needsLogAxis reports whether one line would press another flat against a linear axis.
func (c *curveSet) needsLogAxis() bool {
	const flatBelow = 0.01
	lowest, highest, _ := extremes(c.curves)
	return c.xs.numbers != nil && lowest.Value > 0 && c.lowestPeak().Value < flatBelow*highest.Value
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
		column := c.frame.table.Column(name)
		isName := name == "name" || name == "command" // says nothing new after any other
		if column == nil || name == c.x || name == c.seriesBy || name == c.groupBy || slices.Contains(mixed, name) || isName && mixed != nil {
			continue
		}
		differs := func(rows []int) bool {
			return slices.ContainsFunc(rows[1:], func(row int) bool { return column.Text(row) != column.Text(rows[0]) })
		}
		if slices.ContainsFunc(c.runs, differs) {
			c.frame.used[name], mixed = true, append(mixed, name)
		}
	}
	return mixed
}
