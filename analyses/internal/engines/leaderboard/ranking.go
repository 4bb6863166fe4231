package leaderboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// What a tab of MLPerf results draws. The table holds the rest.
const (
	maxRankingCharts = 8
	maxBars          = 12
)

var rankingFirstColumns = []string{"model", "scenario", "rank", "result", "units", "platform"}

// A ranking orders MLPerf results, which compare only within one model, scenario and unit.
type ranking struct {
	groups [][]*model.Run // each best first
	places map[int]int    // by run ID, from 1; equal results share one
}

// rank orders the shown runs group by group, and counts the best of each as the front.
func (t *tab) rank(data *results.Set) {
	type benchmark struct{ model, workload string }
	t.ranking = &ranking{
		groups: groupBy(t.shown, func(r *model.Run) benchmark { return benchmark{r.Model, r.Workload} }),
		places: map[int]int{},
	}
	t.shown = nil
	for _, group := range t.ranking.groups {
		direction := -1
		if lowerIsBetter(data.Setting("units", group[0])) {
			direction = 1
		}
		slices.SortStableFunc(group, func(a, b *model.Run) int {
			return direction * cmp.Compare(data.Results[a.ID], data.Results[b.ID])
		})
		place := 1
		for i, run := range group {
			if i > 0 && data.Results[run.ID] != data.Results[group[i-1].ID] {
				place = i + 1
			}
			t.ranking.places[run.ID] = place
			t.shown, t.onFront = append(t.shown, run), append(t.onFront, place == 1)
		}
	}
}

// lowerIsBetter distinguishes latencies and energies, such as "Latency (ms)", from rates such as "Tokens/s".
func lowerIsBetter(unit string) bool {
	unit = strings.ToLower(unit)
	numerator, _, isRate := strings.Cut(unit, "/")
	return !isRate && slices.ContainsFunc([]string{"latency", "(ms)", "watt", "joule"}, func(word string) bool { return strings.Contains(unit, word) }) ||
		slices.Contains([]string{"ms", "s", "j", "mj", "millijoules", "joules"}, strings.TrimSpace(numerator))
}

func (b *board) rankingColumns() []column {
	if b.data.Results == nil {
		return nil
	}
	return []column{
		{Column: report.Column{Name: "result", Label: "Result"}, cell: func(run *model.Run) any {
			if !b.data.IsSubmission(run) {
				return nil
			}
			// Results can differ only in the fourth digit, and rows can have different units, so each keeps its own digits.
			result := b.data.Results[run.ID]
			return report.Cell{Value: result, Text: units.Fixed(result, "", max(0, 5-int(math.Floor(math.Log10(result)))))}
		}},
		{Column: report.Column{Name: "rank", Label: "Rank", Help: "Within one model, scenario and unit."}, core: true, cell: func(run *model.Run) any {
			for _, t := range b.tabs {
				if t.ranking != nil && t.ranking.places[run.ID] > 0 {
					return t.ranking.places[run.ID]
				}
			}
			return nil
		}},
	}
}

func (b *board) benchmarkName(run *model.Run) string {
	return clip(run.Model) + ", " + clip(b.data.Setting("scenario", run))
}

func (b *board) platform(run *model.Run) string {
	return clip(cmp.Or(b.data.Setting("platform", run), results.Unknown))
}

func (b *board) leadWithRanking(r *report.Report, t *tab) {
	groups := largestFirst(slices.Clone(t.ranking.groups))
	for _, group := range groups[:min(len(groups), maxRecords)] {
		r.Lead(report.Figure{
			Label: b.benchmarkName(group[0]), Value: b.data.Results[group[0].ID],
			Unit: clip(b.data.Setting("units", group[0])), Detail: "best of " + units.Count(len(group), "result"),
		})
	}
	winner := groups[0][0]
	r.Summary = fmt.Sprintf("%s has the best result for %s: %s.", b.platform(winner), b.benchmarkName(winner),
		units.Format(b.data.Results[winner.ID], clip(b.data.Setting("units", winner))))
}

func (b *board) rankingBlocks(t *tab) []report.Block {
	groups := largestFirst(slices.Clone(t.ranking.groups))
	var blocks []report.Block
	for _, group := range groups[:min(len(groups), maxRankingCharts)] {
		if len(group) == 1 && blocks != nil {
			break // one bar says nothing that the table does not
		}
		unit := clip(b.data.Setting("units", group[0]))
		block := barBlock(group, chart.Axis{Name: "Result", Unit: unit}, b.platform, func(run *model.Run) float64 { return b.data.Results[run.ID] })
		block.Title = b.benchmarkName(group[0])
		if lowerIsBetter(unit) {
			block.Caption = strings.TrimSpace("Lower is better. " + block.Caption)
		}
		blocks = append(blocks, block)
	}
	if last := &blocks[len(blocks)-1]; len(blocks) < len(groups) {
		last.Caption = strings.TrimSpace(fmt.Sprintf("%s The table has %s.", last.Caption, units.Count(len(groups)-len(blocks), "more benchmark")))
	}
	return blocks
}

// barBlock draws the first of some runs, which are in order, as bars.
func barBlock(runs []*model.Run, axis chart.Axis, name func(*model.Run) string, value func(*model.Run) float64) report.Block {
	bars, names := chart.Series{Name: axis.Name, Mark: chart.Bar}, chart.Axis{}
	for i, run := range runs[:min(len(runs), maxBars)] {
		names.Categories = append(names.Categories, fmt.Sprintf("%d. %s", i+1, name(run)))
		bars.X, bars.Y = append(bars.X, value(run)), append(bars.Y, float64(i))
	}
	alt := fmt.Sprintf("%s of %s, led by %s with %s.", axis.Name, units.Count(len(bars.X), "run"), name(runs[0]), units.Format(bars.X[0], axis.Unit))
	block := report.Block{Chart: chart.XY{Alt: alt, X: axis, Y: names, Series: []chart.Series{bars}}.Build()}
	if len(runs) > maxBars {
		block.Caption = fmt.Sprintf("The best %d of %s.", maxBars, units.Count(len(runs), "run"))
	}
	return block
}
