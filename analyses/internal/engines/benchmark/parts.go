package benchmark

import (
	"fmt"
	"math"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/report"
)

// A breakdown is a curve that is a sum, with the same points for each of its terms.
type breakdown struct {
	curve
	parts []part
}

type part struct {
	label  string
	points []model.Point
}

// breakdowns aggregates each term over the rows that the sum itself has a value in.
func (s *study) breakdowns() []breakdown {
	c := s.shown
	var all []breakdown
	for _, m := range c.measures {
		terms := s.frame.Terms(m.Formula)
		if len(terms) < 2 {
			continue
		}
		first := len(all)
		for _, one := range c.curves {
			if one.measure == m {
				all = append(all, breakdown{curve: one})
			}
		}
		totals, _ := c.frame.Eval(m.Formula) // gather has read all of these columns
		for _, term := range terms {
			label := term.Text
			if i := s.seriesOf(term); i >= 0 {
				label = c.measures[i].Label
			}
			values, _ := c.frame.Eval(term)
			for row := range values {
				if math.IsNaN(totals[row]) {
					values[row] = math.NaN()
				}
			}
			runs := c.runs
			for i := range all[first:] {
				b, points := &all[first+i], []model.Point(nil)
				for _, rows := range runs[:len(b.points)] {
					points = append(points, c.point(rows, values))
				}
				b.parts, runs = append(b.parts, part{label, points}), runs[len(b.points):]
			}
		}
	}
	slices.SortStableFunc(all, func(a, b breakdown) int { return a.group - b.group })
	return all
}

func (s *study) partsTable() *report.Table {
	c := s.shown
	table := &report.Table{Columns: []report.Column{
		c.groupColumn(), {Name: "series", Label: "Series"}, {Name: "part", Label: "Part"}, s.xColumn(), s.valueColumn("value", s.title),
	}}
	for _, b := range s.breakdowns() {
		for _, p := range b.parts {
			for _, point := range p.points {
				table.Add(c.groupValue(b.group), c.series[b.series], p.label, c.xs.Value(int(point.X)), s.valueCell(point.Value))
			}
		}
	}
	return table
}

// partsCharts stacks the terms of each sum. The sums of a group share a scale, and a term that
// several have keeps its colour.
func (s *study) partsCharts() []report.Block {
	c, all := s.shown, s.breakdowns()
	var labels []string
	if s.seriesBy == "" {
		labels = slices.Clone(c.series)
	}
	blocks := s.blocks(c, len(all), func(i int) drawing {
		b := all[i]
		var sums []curve
		for _, other := range all {
			if other.group == b.group {
				sums = append(sums, other.curve)
			}
		}
		axis, factor := s.valueAxis(sums)
		if _, highest, _ := extremes(sums); len(sums) > 1 && highest.Value > 0 && s.partsAddUp() {
			axis.Max = new(roundUp(highest.Value * factor))
		}
		d := drawing{title: "Parts of " + shorten(c.series[b.series]), value: axis, stacked: true}
		if d.alt = d.title + ", stacked, by " + s.x + "."; len(c.groups.Labels) > 1 {
			d.tab = c.groupLabel(b.group)
		}
		if !s.partsAddUp() {
			d.captions = []string{fmt.Sprintf("The %s of each part is computed separately, so a bar can differ from the %[1]s of the sum.", s.aggregate)}
		}
		for _, p := range b.parts {
			if !slices.Contains(labels, p.label) {
				labels = append(labels, p.label)
			}
			t := trace{name: p.label, color: slices.Index(labels, p.label) + 1, stack: true}
			for _, point := range p.points {
				t.marks = append(t.marks, mark{x: int(point.X), value: point.Value * factor})
			}
			d.traces = append(d.traces, t)
		}
		return d
	})
	return halves(blocks, len(all) > len(c.groups.Labels))
}

func (s *study) partsAddUp() bool {
	return s.aggregate == model.Mean || s.aggregate == model.Sum || len(s.shown.runs) == s.shown.frame.Len()-s.shown.withoutX
}

// roundUp gives the next number with one significant digit.
func roundUp(value float64) float64 {
	step := math.Pow(10, math.Floor(math.Log10(value)))
	return math.Ceil(value/step) * step
}
