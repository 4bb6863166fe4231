package chart

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
)

// Limits on the automatic choices. An author may ask for more.
const (
	mostChosenMeasures = 12
	mostChosenSeries   = 16
	mostChosenBars     = 60
	leastRowsInABox    = 5
)

// choices say what to draw, with columns spelled as in the data.
type choices struct {
	p     param.Set
	frame *dataset.Frame

	kind                 string
	x, seriesBy, facetBy string
	y                    []*formula.Formula
	aggregate            string // "" leaves the rows as they are, unless they share a point
	sortBy               *formula.Formula
	descending           bool
	facetUnits           map[string]string // by label, where each facet is a measure
	problems             diag.List
}

func choose(p param.Set, f *dataset.Frame) (*choices, error) {
	c := &choices{p: p, frame: f, kind: p.Text("type"), aggregate: p.Text("aggregate")}
	c.x, c.seriesBy, c.facetBy = f.ColumnOf(p, "x", &c.problems), f.ColumnOf(p, "series_by", &c.problems), f.ColumnOf(p, "facet_by", &c.problems)
	for _, text := range p.Texts("y") {
		c.y = append(c.y, f.FormulaOf("y", text, &c.problems))
	}
	if text := strings.TrimSuffix(p.Text("sort"), " asc"); text != "" {
		name := strings.TrimSuffix(strings.TrimPrefix(text, "-"), " desc")
		if c.descending = name != text; name == count && f.Cells(count) == nil {
			c.sortBy = formula.Column(count)
		} else {
			c.sortBy = f.FormulaOf("sort", name, &c.problems)
		}
	}
	if c.problems != nil {
		return nil, c.problems
	}
	if c.kind == "" && c.x+c.seriesBy+c.facetBy+c.aggregate == "" && c.y == nil && c.readsAsTable() {
		c.kind = table
	}
	if c.kind != table || c.aggregate != "" {
		c.fill()
	}
	f.Use(c.x, c.seriesBy, c.facetBy)
	return c, c.problems.Err()
}

// readsAsTable recognises data that no single chart can summarise, such as a list of models with many facts about
// each.
func (c *choices) readsAsTable() bool {
	f, measures := c.frame, len(c.measures())
	if measures == 0 || c.p.Has("columns") && !f.Data.Dropped {
		return true
	}
	x := c.pickX()
	if x == "" && f.Data.MetricColumn != "" && f.Varies(f.Data.MetricColumn) {
		return true
	}
	isWide := measures > mostSideBySide || len(f.Data.Parameters) > mostSideBySide
	return f.Data.Kind().IsTable() && x != "" && c.isText(x) && (isWide || len(c.keys(x).Labels) > mostChosenBars && !c.p.Has("limit"))
}

func (c *choices) is(kinds ...string) bool { return slices.Contains(kinds, c.kind) }

// free reports whether no key has taken a column yet.
func (c *choices) free(name string) bool {
	return name != "" && name != c.x && name != c.seriesBy && name != c.facetBy &&
		!slices.ContainsFunc(c.y, func(y *formula.Formula) bool { return y.Name() == name })
}

// pick gives the first free column that passes a test, or "".
func (c *choices) pick(names []string, test func(name string) bool) string {
	if i := slices.IndexFunc(names, func(name string) bool { return c.free(name) && test(name) }); i >= 0 {
		return names[i]
	}
	return ""
}

func (c *choices) isMeasure(name string) bool { return c.frame.Describe(name).IsResult() }

func (c *choices) isText(name string) bool { return !c.frame.IsTime(name) && !c.frame.IsNumeric(name) }

// measures lists the free columns to draw: those that the author derived, or else those measured.
func (c *choices) measures() []string {
	f := c.frame
	names := f.Data.Measures
	if derived := c.p.Map("derive").Keys(); slices.ContainsFunc(derived, c.free) {
		names = derived
	} else if usual := f.Data.Kind().Y; usual != "" && f.Cells(usual) != nil && c.free(usual) && !c.is(scatter) {
		names = []string{usual}
	} else if len(names) == 0 && f.Data.Rows > 0 { // a single column of numbers may have been classified as a setting
		names = slices.DeleteFunc(slices.Clone(f.Data.Parameters), func(name string) bool { return !f.IsNumeric(name) || len(f.Data.Parameters) > 1 })
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.free(name) })
}

func (c *choices) fill() {
	c.acceptOtherSpellings()
	// An author who names both axes has chosen what to publish, so no column of labels is added for them.
	f, isOpen := c.frame, (c.x == "" && !c.is(histogram) || c.y == nil) && c.aggregate == "" && !c.is(table)
	if c.x == "" && !c.is(histogram) && (!c.is(table) || c.seriesBy+c.facetBy == "") {
		c.x = c.pickX()
	}
	if c.y == nil && c.aggregate != count {
		names := c.measures()
		if slices.ContainsFunc(names, f.Varies) {
			names = slices.DeleteFunc(names, func(name string) bool { return !f.Varies(name) && !f.IsDerived(name) && f.Describe(name).Unit == "" })
		}
		for _, name := range names[:min(len(names), mostChosenMeasures)] {
			if f.Use(name); c.y == nil || !c.is(scatter, heatmap) {
				c.y = append(c.y, formula.Column(name))
			}
		}
	}
	if c.y == nil && c.x != "" && !c.is(scatter, histogram, box) {
		c.aggregate = count
	} else if c.y == nil {
		c.problems = append(c.problems, diag.Key("type", `the data has no column of numbers to draw; name one with y, or set type = "table"`))
		return
	}
	if !c.is(table) && slices.ContainsFunc(c.y, func(y *formula.Formula) bool { return c.holdsSeveralMeasures(y.Name()) }) {
		c.facetByMeasure()
	}
	if !c.p.Has("series_by") && c.seriesBy == "" && len(f.Labels) > 1 && c.free(dataset.FileColumn) {
		c.seriesBy = dataset.FileColumn
	}
	if isOpen || c.is(heatmap) && len(c.y) < 2 {
		c.keepApart("series_by", &c.seriesBy)
	}
	if isOpen && c.seriesBy != "" {
		c.keepApart("facet_by", &c.facetBy)
	}
	if c.kind == "" {
		c.kind = c.suitable()
	}
	if c.x == "" && c.is(line, area, scatter) {
		c.x = rowNumber
	} else if c.x == "" && c.is(heatmap) {
		c.problems = append(c.problems, diag.Key("type", "a heat map needs x for its columns, series_by for its rows and y for its values"))
	}
}

// holdsSeveralMeasures recognises the values of a table such as "metric, value, unit".
func (c *choices) holdsSeveralMeasures(name string) bool {
	return len(c.frame.ByMeasure(name, true)) != 1
}

// facetByMeasure gives each measure a chart in its own unit.
func (c *choices) facetByMeasure() {
	f := c.frame
	names, unit := cmp.Or(f.Data.MetricColumn, f.Data.UnitColumn), f.Data.UnitColumn
	if !c.p.Has("facet_by") && c.free(names) {
		c.facetBy = names
	}
	switch {
	case unit == "" || c.facetBy != names:
	case f.Splits([]string{names}, unit):
		c.problems = append(c.problems, diag.Key("y", "the values are of several measures, and one comes in several units; keep one %s with where, and its units are converted", names))
	default:
		c.facetUnits = map[string]string{}
		for row := range f.Len() {
			c.facetUnits[f.Cells(names).Text(row)] = f.Cells(unit).Text(row)
		}
	}
}

// acceptOtherSpellings takes keys as other plotting tools mean them.
func (c *choices) acceptOtherSpellings() {
	named := ""
	if len(c.y) == 1 {
		named = c.y[0].Name()
	}
	switch {
	case c.is(histogram) && c.y == nil && c.x != "": // the values are along x
		c.y, c.x = []*formula.Formula{formula.Column(c.x)}, ""
	case c.is(histogram):
		c.x = ""
	case named == "" || c.isMeasure(named):
	case c.is(heatmap) && c.seriesBy == "": // y is the rows
		c.y, c.seriesBy = nil, named
	case c.is(heatmap) && c.isMeasure(c.seriesBy):
		c.y, c.seriesBy = []*formula.Formula{formula.Column(c.seriesBy)}, named
	case c.is("", bar, box) && c.x != "" && c.isText(named) && c.isMeasure(c.x): // horizontal bars
		c.y, c.x = []*formula.Formula{formula.Column(c.x)}, named
	}
}

func (c *choices) pickX() string {
	f, parameters := c.frame, c.frame.Data.Parameters
	if measures := c.measures(); c.is(scatter) && len(measures)+len(c.y) > 1 && len(measures) > 0 {
		return measures[0]
	}
	if usual := f.Data.Kind().X; c.free(usual) && f.Cells(usual) != nil {
		return usual
	}
	if len(f.Data.Measures)+len(c.y) == 0 && len(c.measures()) > 0 {
		return ""
	}
	isStep := func(name string) bool { return f.Varies(name) && !f.Describe(name).Subject && !c.isText(name) }
	// Rows that each name another measure have no common axis.
	parameters = slices.DeleteFunc(slices.Clone(parameters), func(name string) bool {
		return name == f.Data.MetricColumn && c.y == nil && c.aggregate != count && slices.ContainsFunc(c.measures(), c.holdsSeveralMeasures)
	})
	// In a sweep of a setting, the other columns tell all rows apart, and a time only says when each was measured.
	others := slices.DeleteFunc(slices.Clone(parameters), func(name string) bool { return f.IsTime(name) || f.Describe(name).ID || f.Describe(name).Counter })
	if slices.ContainsFunc(others, func(name string) bool { return f.Describe(name).Subject && f.IsNumeric(name) && f.Varies(name) }) {
		parameters = slices.DeleteFunc(parameters, func(name string) bool { return f.IsTime(name) && !f.Splits(others, name) })
	}
	first := c.pick(parameters, f.Varies)
	label := c.pick(parameters, func(name string) bool { return f.Varies(name) && c.isText(name) && !f.Describe(name).ID })
	switch {
	case c.is(box, heatmap, bar, table), c.is("") && first != "" && f.IsNumeric(first) && f.DescribesLabel(first, label, ""):
		first = cmp.Or(label, first)
	case first != "" && c.isText(first) && f.Len() > mostChosenBars: // the labels are then series
		first = cmp.Or(c.pick(parameters, isStep), first)
	}
	if c.is("", line, area) && first != "" && !isStep(first) {
		first = cmp.Or(c.pick(parameters, func(name string) bool { return f.IsTime(name) && f.Varies(name) }), first)
	}
	if first == "" && f.Len() == 1 {
		return c.pick(parameters, c.isText)
	}
	if c.is(box) && first != "" && len(c.keys(first).Labels)*2 > f.Len() {
		return ""
	}
	return first
}

func (c *choices) keys(name string) dataset.Keys {
	keys, _ := c.frame.Categories(name) // its error comes again when the column is read for good
	return keys
}

// keepApart chooses a column in which rows that would share a point differ.
func (c *choices) keepApart(key string, chosen *string) {
	f := c.frame
	if c.p.Has(key) || *chosen != "" || c.pick(f.Data.Parameters, f.Varies) == "" {
		return
	}
	splits := f.SplitsAt(c.x, c.seriesBy, c.facetBy)
	*chosen = c.pick(f.Data.Parameters, func(name string) bool {
		column := f.Describe(name)
		if column.Counter && !c.isText(name) && c.x != "" && c.isText(c.x) || column.Role == vocabulary.Time || !f.Varies(name) {
			return false
		}
		takesTurns := key == "series_by" && c.x != "" && f.IsTime(c.x) && (column.Subject || column.Counter) && f.Alternates(name)
		return (takesTurns || splits(name)) && (len(c.keys(name).Labels) <= mostChosenSeries || c.is(heatmap))
	})
}

// suitable gives the type for the columns.
func (c *choices) suitable() string {
	f := c.frame
	switch {
	case c.x == "" && f.Len() >= 2*leastRowsInABox:
		return histogram
	case c.x == "":
		return table
	case c.isText(c.x) || !f.Varies(c.x) && !f.IsDerived(c.x):
		categories := len(c.keys(c.x).Labels)
		if c.aggregate == "" && !c.p.Bool("stack") && f.Len() >= leastRowsInABox*categories*len(c.keys(c.seriesBy).Labels)*len(c.keys(c.facetBy).Labels) {
			return box
		}
		return bar
	case c.p.Bool("stack"):
		return area
	}
	if values, _ := f.Numbers(c.x); c.isMeasure(c.x) && c.aggregate == "" && !f.IsDerived(c.x) && !slices.IsSorted(values) {
		return scatter
	}
	return line
}
