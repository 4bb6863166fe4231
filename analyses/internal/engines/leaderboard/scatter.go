package leaderboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	// maxColors is how many groups get a colour of their own. The smaller ones share grey.
	maxColors = 8
	// logSpan is the ratio of largest to smallest value from which an axis is logarithmic.
	logSpan = 20
)

func (b *board) chartBlocks(t *tab) []report.Block {
	if len(t.shown) == 0 {
		return []report.Block{{Title: t.chartTitle(), Text: noRuns}}
	}
	if t.ranking != nil {
		return b.rankingBlocks(t)
	}
	if len(t.all) == 1 { // a single point gives nothing to compare
		return nil
	}
	x, y := results.Describe(t.axes.x), results.Describe(t.axes.y)
	lacksValue := func(run *model.Run) bool { return !run.Has(x.ID) || !run.Has(y.ID) }
	var front []*model.Run
	for _, at := range t.marked() {
		if !lacksValue(t.shown[at]) {
			front = append(front, t.shown[at])
		}
	}
	var block report.Block
	switch plotted := slices.DeleteFunc(slices.Clone(t.kept), lacksValue); {
	case len(plotted) == 0:
		block.Text = fmt.Sprintf("None of these runs has a value for %s.", prose.List(slices.Compact([]string{x.Noun, y.Noun}), "and"))
	case x.ID == y.ID:
		model.Sort(plotted, x.ID)
		block = barBlock(plotted, axisFor(x), b.namer(t.all), func(run *model.Run) float64 { return run.Get(x.ID) })
	default:
		block = b.scatterBlock(t, plotted, front)
	}
	block.Title = t.chartTitle()
	return []report.Block{block}
}

func (t *tab) chartTitle() string {
	switch x, y := results.Describe(t.axes.x), results.Describe(t.axes.y); {
	case t.ranking != nil:
		return "Results"
	case x.ID == y.ID:
		return capitalise(x.Noun)
	default:
		return capitalise(y.Noun) + " against " + x.Noun
	}
}

func axisFor(m results.Measure) chart.Axis { return chart.Axis{Name: capitalise(m.Noun), Unit: m.Unit} }

// scaledAxis decides from all of a tab's runs, so that filtering never changes the scale.
func (t *tab) scaledAxis(id model.Measure) chart.Axis {
	axis := axisFor(results.Describe(id))
	low, high := span(t.all, id)
	axis.Log = !results.IsQuality(id) && low > 0 && (high >= logSpan*low || id == model.E2ES && high >= 2*low)
	return axis
}

func (b *board) scatterBlock(t *tab, plotted, front []*model.Run) report.Block {
	x, y := t.axes.x, t.axes.y
	xy := chart.XY{X: t.scaledAxis(x), Y: t.scaledAxis(y), Height: 440}
	xy.Alt = fmt.Sprintf("%s for %s, of which %d are on the Pareto front.", t.chartTitle(), units.Count(len(plotted), "run"), len(front))
	sized := x != model.MemoryMB && y != model.MemoryMB && t.measured.has(model.MemoryMB)
	colors := b.coloring(t)
	caption := []string{fmt.Sprintf("Better is towards the %s.", betterCorner(x, y))}
	if sized {
		xy.Size = axisFor(results.Describe(model.MemoryMB))
	}
	if lacking := len(t.shown) - len(plotted); lacking > 0 {
		caption = append(caption, fmt.Sprintf("Not drawn because a value is missing: %s.", units.Count(lacking, "run")))
	}

	slices.SortStableFunc(front, func(a, b *model.Run) int { return cmp.Compare(a.Get(x), b.Get(x)) })
	xy.Limit = b.share(maxScatterPoints) - min(len(front), b.share(maxScatterPoints)/2)
	for _, runs := range colors.split(plotted) {
		series := colors.series(runs[0])
		series.X, series.Y, series.Describe = valuesOf(runs, x), valuesOf(runs, y), t.tips(runs)
		if sized {
			series.Size = valuesOf(runs, model.MemoryMB)
		}
		xy.Series = append(xy.Series, series)
	}
	// Thinning may remove a point from its colour's series, but it stays in the front's series.
	byWorkload := groupBy(front, workloadOf)
	if len(byWorkload) > maxColors {
		xy.Series = append(xy.Series, t.frontSeries(front, false))
	} else {
		for _, runs := range byWorkload {
			xy.Series = append(xy.Series, t.frontSeries(runs, true))
		}
	}
	return report.Block{Chart: xy.Build(), Caption: strings.Join(caption, " ")}
}

func valuesOf(runs []*model.Run, m model.Measure) []float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = run.Get(m)
	}
	return values
}

func (t *tab) tips(runs []*model.Run) func(int) chart.Tip {
	return func(i int) chart.Tip { return t.tip(runs[i]) }
}

func (t *tab) tip(run *model.Run) chart.Tip {
	return chart.Tip{Label: clip(run.Model), Notes: t.describe(run)}
}

func betterCorner(x, y model.Measure) string {
	vertical, horizontal := "bottom", "left"
	if y.HigherIsBetter() {
		vertical = "top"
	}
	if x.HigherIsBetter() {
		horizontal = "right"
	}
	return vertical + " " + horizontal
}

// frontSeries joins one workload's front with a line where the axes are its objectives, and else marks it.
func (t *tab) frontSeries(front []*model.Run, isOne bool) chart.Series {
	series := chart.Series{Name: "Pareto front", Mark: chart.Points, Role: chart.Outline}
	if goals := t.axes.objectives; isOne && len(front) > 1 && len(goals) == 2 && slices.Contains(goals, t.axes.x) && slices.Contains(goals, t.axes.y) {
		series.Mark = chart.Line
	}
	series.X, series.Y, series.Describe = valuesOf(front, t.axes.x), valuesOf(front, t.axes.y), t.tips(front)
	if varies(t.all, modelOf) { // otherwise the legend already names the points
		series.Callouts = callouts(front, series.Y)
	}
	return series
}

// callouts names the few models at which the front takes its largest steps, and its two ends.
func callouts(front []*model.Run, ys []float64) []string {
	const most, longest = 8, 28
	step := func(i int) float64 {
		if i == 0 || i == len(ys)-1 {
			return math.Inf(1)
		}
		return math.Abs(ys[i] - ys[i-1])
	}
	order := make([]int, len(front))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(step(b), step(a)) })
	names, named := make([]string, len(front)), map[string]bool{}
	for _, i := range order {
		if name := shortName(front[i].Model); len(named) < most && !named[name] {
			names[i], named[name] = clipTo(name, longest), true
		}
	}
	return names
}

// describer gives the lines of a tooltip that say which run of a model it is.
func (b *board) describer(t *tab) func(*model.Run) string {
	var labels []func(*model.Run) string
	if varies(t.all, b.data.Experiment) {
		labels = append(labels, b.data.Experiment)
	}
	if t.setups.varies() {
		labels = append(labels, setupOf)
	}
	if t.workloads.varies() {
		labels = append(labels, workloadOf)
	}
	return func(run *model.Run) string {
		lines := make([]string, 0, 3)
		for _, of := range labels {
			if line := of(run); line != "" {
				lines = append(lines, line)
			}
		}
		return clip(strings.Join(lines, "\n"))
	}
}

// A coloring gives each of the commonest values of a label its own colour.
type coloring struct {
	of     func(*model.Run) string
	colors map[string]int
}

// coloring picks architecture, or else the first label that differs. It counts the runs of
// all hardware, so that a colour means the same in every tab and under every filter.
func (b *board) coloring(t *tab) coloring {
	c := coloring{of: modelOf, colors: map[string]int{}}
	for _, of := range []func(*model.Run) string{archOf, modelOf, setupOf, b.data.Experiment} {
		if varies(t.all, of) {
			c.of = of
			break
		}
	}
	counts := map[string]int{}
	for _, run := range b.runs {
		counts[c.of(run)]++
	}
	values := commonestFirst(counts)
	for i, value := range values[:min(len(values), maxColors)] {
		c.colors[value] = i + 1
	}
	return c
}

// split groups runs in the order of their colours, grey last.
func (c coloring) split(runs []*model.Run) [][]*model.Run {
	ofLabel := results.Memoized(func(label string) int { return cmp.Or(c.colors[label], maxColors+1) })
	color := func(run *model.Run) int { return ofLabel(c.of(run)) }
	groups := groupBy(runs, color)
	slices.SortFunc(groups, func(a, b []*model.Run) int { return color(a[0]) - color(b[0]) })
	return groups
}

func (c coloring) series(run *model.Run) chart.Series {
	if color := c.colors[c.of(run)]; color > 0 {
		return chart.Series{Name: cmp.Or(clip(c.of(run)), results.Unknown), Mark: chart.Points, Color: color}
	}
	return chart.Series{Name: "Others", Mark: chart.Points, Role: chart.Muted}
}
