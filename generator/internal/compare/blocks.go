package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	maxBars     = 40
	maxCallouts = 12
)

// labels names each row by its title, else by its page, and adds more detail only if two labels would be equal.
func (r rows) labels() []string {
	uses := map[string]int{}
	for _, row := range r {
		uses[cmp.Or(row.Title, row.PageTitle)]++
	}
	labels := make([]string, len(r))
	for i, row := range r {
		if labels[i] = cmp.Or(row.Title, row.PageTitle); uses[labels[i]] > 1 {
			labels[i] = row.PageTitle + ": " + cmp.Or(row.Title, row.ID)
		}
	}
	return labels
}

func (r rows) table(columns []string, href func(string) string) *report.Table {
	table := &report.Table{Columns: []report.Column{{Name: "scenario", Label: "Scenario"}}}
	titled := slices.ContainsFunc(r, func(row *Candidate) bool { return row.Title != "" && row.PageTitle != r[0].PageTitle })
	if titled {
		table.Columns = append(table.Columns, report.Column{Name: "page", Label: "Page", Hidden: true})
	}
	for _, name := range columns {
		sample, _ := r.sample(name)
		table.Columns = append(table.Columns, report.Column{Name: name, Label: units.Words(name, sample.Unit), Unit: sample.Unit})
	}
	for i, label := range r.labels() {
		cells := []any{report.Cell{Value: label, Link: href(r[i].URL)}}
		if titled {
			cells = append(cells, r[i].PageTitle)
		}
		for _, name := range columns {
			cells = append(cells, r[i].get(name))
		}
		table.Add(cells...)
	}
	return table
}

func (r rows) axis(name string) chart.Axis {
	sample, _ := r.sample(name)
	return chart.Axis{Name: units.Words(name, sample.Unit), Unit: sample.Unit}
}

func (r rows) chart(x, y string) report.Block {
	drawn := slices.DeleteFunc(slices.Clone(r), func(row *Candidate) bool { return !isNumber(row.get(y)) || x != "" && row.get(x) == nil })
	block := report.Block{Title: r.axis(y).Name + " by scenario"}
	if left := len(r) - len(drawn); left > 0 {
		block.Caption = fmt.Sprintf("Not drawn because a value is missing: %s. ", units.Count(left, "row"))
	}
	switch {
	case len(drawn) == 0:
		block.Text = "No row has a number to draw."
	case x != "":
		block.Title = r.axis(y).Name + " against " + r.axis(x).Name
		block.Chart = drawn.scatter(x, y, block.Title)
	default:
		if len(drawn) > maxBars {
			drawn, block.Caption = drawn[:maxBars], block.Caption+fmt.Sprintf("The first %d rows are drawn.", maxBars)
		}
		block.Chart = drawn.bars(y, block.Title)
	}
	return block
}

func (r rows) bars(y, alt string) *report.Chart {
	series := chart.Series{Name: r.axis(y).Name, Mark: chart.Bar}
	for i, row := range r {
		value, _ := units.Number(row.get(y))
		series.X, series.Y = append(series.X, value), append(series.Y, float64(i))
	}
	return chart.XY{Alt: alt, X: r.axis(y), Y: chart.Axis{Categories: r.labels()}, Series: []chart.Series{series}}.Build()
}

func (r rows) scatter(x, y, alt string) *report.Chart {
	xy := chart.XY{Alt: alt, X: r.axis(x), Y: r.axis(y)}
	series := chart.Series{Name: r.axis(y).Name, Mark: chart.Points, Labels: r.labels()}
	categorical := slices.ContainsFunc(r, func(row *Candidate) bool { return !isNumber(row.get(x)) })
	for _, row := range r {
		across, _ := units.Number(row.get(x))
		if categorical {
			category := units.Any(row.get(x), "", units.Auto)
			if !slices.Contains(xy.X.Categories, category) {
				xy.X.Categories = append(xy.X.Categories, category)
			}
			across = float64(slices.Index(xy.X.Categories, category))
		}
		up, _ := units.Number(row.get(y))
		series.X, series.Y = append(series.X, across), append(series.Y, up)
	}
	if len(r) <= maxCallouts {
		series.Callouts = series.Labels
	}
	xy.Series = []chart.Series{series}
	return xy.Build()
}
