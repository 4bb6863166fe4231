package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// sentence says where the values of a chart are lowest and highest.
func (a *analysis) sentence(p panel, rows []int) string {
	type place struct {
		c   *column
		row int
	}
	var lowest, highest place
	for i := range p {
		for _, row := range rows {
			value := p[i].values[row]
			if !finite.Is(value) || math.IsNaN(a.drawn.columns[xAt].values[row]) {
				continue
			}
			if lowest.c == nil || value < lowest.c.values[lowest.row] {
				lowest = place{&p[i], row}
			}
			if highest.c == nil || value > highest.c.values[highest.row] {
				highest = place{&p[i], row}
			}
		}
	}
	name := cmp.Or(a.p.Text("y_label"), p.name())
	if a.aggregate == count {
		name = count
	} else if a.is(histogram, heatmap) {
		name = p.name()
	}
	if lowest.c == nil {
		return "There is no " + name + " to draw."
	}
	write := func(at place) string {
		var where []string
		if len(p) > 1 {
			where = append(where, prose.Shorten(at.c.Label, longestName))
		}
		for _, c := range a.drawn.columns[:yAt] {
			if text := prose.Shorten(c.text(at.row), longestName); c.Name != "" && c.Unit != units.Time && (c.keys == nil || c.keys.Numbers != nil) {
				where = append(where, c.Label+" "+text)
			} else if c.Name != "" {
				where = append(where, text)
			}
		}
		if where == nil {
			return at.c.text(at.row)
		}
		return at.c.text(at.row) + " (" + strings.Join(where, ", ") + ")"
	}
	if lowest == highest {
		return "The " + name + " is " + lowest.c.text(lowest.row) + "."
	}
	if a.limitText() != "" {
		name += " shown"
	}
	return "The lowest " + name + " is " + write(lowest) + ", and the highest is " + write(highest) + "."
}

// summary is the first chart's sentence, and what was done to the rows.
func (a *analysis) summary() string {
	var sentences []string
	// Different measures have no common range.
	if !slices.ContainsFunc(a.y, func(y *formula.Formula) bool { return a.holdsSeveralMeasures(y.Name()) }) &&
		(a.facetBy == "" || a.facetBy != a.data.MetricColumn && a.facetBy != a.data.UnitColumn) {
		sentences = append(sentences, a.sentence(a.panels()[0], a.drawn.allRows()))
	}
	if a.mostMerged > 1 && a.aggregate != count {
		sentences = append(sentences, fmt.Sprintf("Each is the %s of up to %s.", cmp.Or(a.aggregate, "median"), units.Count(a.mostMerged, "row")))
	}
	return strings.TrimSpace(strings.Join(append(sentences, a.limitText()), " "))
}

// noteUndrawn counts the points that an axis cannot show.
func (a *analysis) noteUndrawn(r *report.Report) {
	count := func(columns []column, test func(float64) bool) (n int) {
		for _, c := range columns {
			for _, value := range c.values {
				if test(value) {
					n++
				}
			}
		}
		return n
	}
	x, y := a.drawn.columns[xAt:yAt], a.drawn.columns[yAt:yAt+a.measures]
	if n := count(a.listed.columns[xAt:yAt], math.IsNaN); n > 0 {
		r.Dropped("Not drawn: %s with no value for %s.", units.Count(n, "row"), a.x)
	}
	if n := count(y, func(value float64) bool { return math.IsInf(value, 0) }); n > 0 {
		r.Warn("Not drawn: %s.", units.Count(n, "infinite value"))
	}
	if a.is(histogram) {
		x, y = y, nil
	}
	if !a.isLog("x_scale") {
		x = nil
	}
	if !a.isLog("y_scale") || a.is(heatmap) {
		y = nil
	}
	if n := count(slices.Concat(x, y), func(value float64) bool { return value <= 0 }); n > 0 {
		r.Warn("Not drawn: %s of 0 or less, which a log scale cannot show.", units.Count(n, "value"))
	}
	if a.mostMerged > 1 && a.aggregate == "" {
		r.Info("Some rows belong to the same point, so it shows their median. Separate them with series_by, facet_by or where, or choose a statistic with aggregate.")
	}
}

func (a *analysis) limitText() string {
	if !a.p.Has("limit") || a.limitedFrom <= a.p.Int("limit") {
		return ""
	}
	return fmt.Sprintf("Only the first %s of %s are shown.", units.Format(float64(a.p.Int("limit")), ""), units.Format(float64(a.limitedFrom), ""))
}
