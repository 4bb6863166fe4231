package benchmark

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/steps"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// leadWithHistory sets `changes` and `regressed`. With too few runs to judge they are missing, so
// that a gate cannot pass on no evidence.
func (a *analysis) leadWithHistory(r *report.Report) {
	tracks := a.tracks()
	var all []change
	runs, judged, regressed := 0, 0, 0
	for _, t := range tracks {
		all, runs = append(all, t.changes()...), max(runs, len(t.points))
		if t.canBeJudged() {
			judged++
		}
		if t.hasRegressed() {
			regressed++
		}
	}
	a.noteHistory(r, tracks, len(tracks)-judged)
	if judged == 0 {
		r.Set("changes", nil, "")
		r.Set("regressed", nil, "")
		r.Lead(report.Figure{Label: "Runs", Value: runs})
		r.Summary = fmt.Sprintf("It takes %d runs to find a step, and the data has only %d.", 2*steps.MinRuns, runs)
		return
	}
	r.Set("changes", len(all), "")
	r.Set("regressed", regressed > 0, "")
	r.Lead(report.Figure{Label: "Steps", Value: len(all), Detail: "of " + units.Format(minChange(a.studies[0].keys), units.Fraction) + " or more"})
	r.Lead(report.Figure{Label: "Series that regressed", Value: regressed, Detail: "of " + units.Format(float64(len(tracks)), ""), Alert: regressed > 0})
	r.Summary = fmt.Sprintf("No step was found in %s of %s series.", units.Count(runs, "run"), units.Format(float64(len(tracks)), ""))
	if all != nil {
		latest := latestChange(tracks)
		r.Lead(report.Figure{Label: map[bool]string{false: "Latest step", true: "Latest regression"}[latest.isWorse()], Value: latest.ratio(), Unit: units.Ratio,
			Detail: latest.xLabel(latest.curves, int(latest.first().X)), Alert: latest.isWorse()})
		r.Summary = latest.sentence()
	}
	r.Lead(report.Figure{Label: "Runs", Value: runs})
}

// latestChange returns the newest step. If some series ends with a regression, it considers only regressions. Among
// steps at the same run it returns the largest.
func latestChange(tracks []*track) change {
	best, _ := tracks[0].latest()
	size := func(c change) float64 { return math.Abs(math.Log(c.ratio())) }
	for _, t := range tracks[1:] {
		c, ok := t.latest()
		if ok && c.isWorse() == best.isWorse() && cmp.Or(cmp.Compare(c.at(c.first()), best.at(best.first())), cmp.Compare(size(c), size(best))) > 0 {
			best = c
		}
	}
	return best
}

func (c change) sentence() string {
	verb := map[bool]string{false: "improved", true: "regressed"}[c.isWorse()]
	text := fmt.Sprintf("%s %s at %s", c.label(), verb, shorten(c.xLabel(c.curves, int(c.first().X))))
	if id, _ := c.commit(c.first()); id != "" && !strings.Contains(text, id) {
		text += " (commit " + id + ")"
	}
	text += fmt.Sprintf(", from %s to %s (%s), and has stayed there for %s", c.formatValue(c.before.Value), c.formatValue(c.after.Value),
		c.percent(), units.Count(c.after.End-c.after.Start, "run"))
	if !c.directed {
		text += ", assuming lower is better"
	}
	return text + "."
}

func (a *analysis) noteHistory(r *report.Report, tracks []*track, tooShort int) {
	p := a.studies[0].keys
	if p.Float("min_change") >= 1 {
		r.Info("min_change = %s is read as a percentage.", param.Format(p.Float("min_change")))
	}
	if tooShort > 0 && tooShort < len(tracks) {
		r.Info("%s series had fewer than %d runs, too few to find a step.", units.Format(float64(tooShort), ""), 2*steps.MinRuns)
	}
	var unusual []string
	for _, t := range tracks {
		if t.noteAssumption(r); t.canBeJudged() && t.endsBadly() {
			unusual = append(unusual, t.label())
		}
	}
	if unusual != nil {
		r.Info("The newest run is the worst of its level in %s. It counts as a step once %d runs agree.", prose.Some(unusual), steps.MinRuns)
	}
}

// endsBadly reports whether the newest run is worse than all others of its level, and by more than min_change.
func (t *track) endsBadly() bool {
	level := t.levels[len(t.levels)-1]
	newest := t.points[level.End-1].Value
	return t.better.Ratio(level.Value, newest) < 1/(1+minChange(t.keys)) && !slices.ContainsFunc(t.points[level.Start:max(level.Start, level.End-steps.MinRuns+1)],
		func(point model.Point) bool { return t.better.Ratio(point.Value, newest) >= 1 })
}

// at gives a point's place on the x axis.
func (t *track) at(point model.Point) float64 {
	if numbers := t.curves.xs.Numbers; numbers != nil {
		return numbers[int(point.X)]
	}
	return point.X
}

func (a *analysis) changesTable() *report.Table {
	first := a.studies[0]
	table := &report.Table{Columns: []report.Column{
		{Name: "series", Label: "Series"}, {Name: "x", Label: "First run"}, {Name: "before", Label: "Before"}, {Name: "after", Label: "After"},
		{Name: "ratio", Label: "Ratio", Unit: units.Ratio, Help: "Above 1, the new level is better."},
		{Name: "runs", Label: "Runs", Help: "How many runs the new level lasted."}, {Name: "commit", Label: "Commit"},
		first.curves.groupColumn(), {Name: "measure", Label: "Measure"},
	}}
	for _, s := range a.studies {
		for _, t := range s.tracks {
			for _, c := range t.changes() {
				table.Add(c.row()...)
			}
		}
	}
	return table
}

func (c change) row() []any {
	x, xs := int(c.first().X), c.curves.xs
	when := report.Cell{Value: xs.Value(x), Text: c.xLabel(c.curves, x)}
	if xs.IsTime {
		when.Value = dataset.ISOTime(xs.Numbers[x])
	}
	value := func(level steps.Level) any { return report.Cell{Value: level.Value, Text: c.formatValue(level.Value)} }
	var commit, measure any
	if id, link := c.commit(c.first()); id != "" {
		commit = report.Cell{Value: c.commits[x], Text: id, Link: link}
	}
	if c.measureName != "" {
		measure = c.measureName
	}
	return []any{c.curves.series[c.curve.series], when, value(c.before), value(c.after), c.ratio(),
		c.after.End - c.after.Start, commit, c.curves.groups.Value(c.curve.group), measure}
}

func (a *analysis) changesBlocks() []report.Block {
	blocks := tableBlock("Steps", a.changesTable())
	for i := range blocks {
		blocks[i].Folded = false
	}
	return blocks
}

// historyCharts draws each track in a tab of its own, since their levels may differ a thousandfold.
func (a *analysis) historyCharts() (blocks []report.Block) {
	tracks := a.tracks()
	drawn := tracks[:min(len(tracks), mostCharts)]
	for _, t := range drawn {
		xy := t.chart()
		xy.Limit = mostDrawn / len(drawn)
		block := report.Block{Title: t.title + " of " + t.label(), Chart: xy.Build(), Caption: "Each level is the median of its runs."}
		if t.label() == t.measures[0].Label {
			block.Title = t.title + " by " + t.xName()
		}
		if t.directed {
			block.Caption = betterCaptions[t.better] + " " + block.Caption
		}
		if len(drawn) < len(tracks) {
			block.Caption += fmt.Sprintf(" %d of %d series are drawn, those with steps first.", len(drawn), len(tracks))
		}
		if len(tracks) > 1 {
			block.Tabs = []string{t.label()}
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func (t *track) chart() chart.XY {
	axis, factor := t.valueAxis([]curve{t.curve})
	axis.Log = t.yLog && !slices.ContainsFunc(t.points, func(point model.Point) bool { return point.Value <= 0 })
	xy := chart.XY{X: t.xAxis(), Y: axis, Zoom: "history",
		Alt: fmt.Sprintf("%s over %s, with %s.", t.label(), units.Count(len(t.points), "run"), units.Count(len(t.levels)-1, "step"))}
	for x := 0; t.curves.xs.Numbers == nil && x < len(t.curves.xs.Labels); x++ {
		xy.X.Categories = append(xy.X.Categories, shorten(t.curves.xs.Labels[x]))
	}
	runs := chart.Series{Name: "Runs", Mark: chart.Line, Role: chart.Thin, Color: 1}
	for _, point := range t.points {
		runs.X, runs.Y = append(runs.X, t.at(point)), append(runs.Y, point.Value*factor)
	}
	if t.commits != nil {
		runs.Describe = func(i int) chart.Tip {
			id, link := t.commit(t.points[i])
			return chart.Tip{Notes: id, Link: link}
		}
	}
	levels := chart.Series{Name: "Level", Mark: chart.Step, Role: chart.Outline}
	for _, level := range t.levels {
		levels.X, levels.Y = append(levels.X, runs.X[level.Start]), append(levels.Y, level.Value*factor)
	}
	levels.X, levels.Y = append(levels.X, runs.X[len(runs.X)-1]), append(levels.Y, levels.Y[len(levels.Y)-1])
	xy.Series = []chart.Series{runs, levels}
	for _, c := range t.changes() {
		id, link := t.commit(c.first())
		notes := strings.TrimSpace(t.formatValue(c.before.Value) + " to " + t.formatValue(c.after.Value) + "\n" + id)
		xy.Events = append(xy.Events, chart.Event{Label: c.percent(), At: t.at(c.first()), Notes: notes, Link: link, Alert: c.isWorse()})
	}
	return xy
}
