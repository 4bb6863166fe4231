package training

import (
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/early"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// The points that each chart draws at first. With their detail, the charts of the longest run stay under a megabyte.
const lossPoints, stepTimePoints, otherPoints = 1400, 700, 1200

// The events that are marked on the two large charts, and on the others.
const mostMarks, fewMarks = 200, 40

// along gives a run's x, or nil if the log does not tell it.
func (o *outcome) along(x string) source {
	switch x {
	case byTokens:
		return o.tokens
	case byTime:
		return o.elapsed()
	}
	return func() reader { return o.Steps.Reader().At }
}

func (a *analysis) checkAxis(r *report.Report) error {
	choices := slices.DeleteFunc([]string{byStep, byTokens, byTime}, func(x string) bool {
		return a.any(func(o *outcome) bool { return o.along(x) == nil })
	})
	r.Hint("x", report.Hint{Choices: choices})
	switch x := a.p.Text("x"); {
	case slices.Contains(choices, x):
		return nil
	case x == byTokens:
		return diag.Key("x", `the log does not count its tokens; set seq_len and global_batch, or write x = "step"`)
	}
	return diag.Key("x", `the log has neither timestamps nor step times; write x = "step"`)
}

// axis gives the x axis, and what turns a run's x into its unit.
func (a *analysis) axis() (axis chart.Axis, factor float64) {
	switch a.p.Text("x") {
	case byTokens:
		return chart.Axis{Name: "Tokens", Unit: units.Compact}, 1
	case byTime:
		longest := 0.0
		for _, o := range a.runs {
			longest = max(longest, o.saved)
			if wall := o.wallTime(); wall > longest {
				longest = wall
			}
		}
		axis, factor = chart.Axis{Name: "Time since the start", Unit: "s"}, 1
		if longest > 3*3600 {
			axis.Unit, factor = "h", 1.0/3600
		} else if longest > 600 {
			axis.Unit, factor = "min", 1.0/60
		}
		return axis, factor
	}
	if a.any(func(o *outcome) bool { return o.Unnumbered }) {
		return chart.Axis{Name: "Log line", Integer: true}, 1
	}
	return chart.Axis{Name: "Step", Integer: true}, 1
}

// A drawing is a chart under way.
type drawing struct {
	chart.XY
	*analysis
	factor float64
}

// draw gives the chart of a metric, with a line for each run that has it.
func (a *analysis) draw(m metric, points, marks int) *drawing {
	d := &drawing{analysis: a, XY: chart.XY{Y: chart.Axis{Name: m.title, Unit: m.unit}, Zoom: "run", Limit: points}}
	d.X, d.factor = a.axis()
	d.Alt = m.title + " by " + strings.ToLower(d.X.Name)
	d.Y.Log = m.known == logs.Loss && a.p.Text("y_scale") == "log" || m.known == logs.LossScale
	for i, o := range a.runs {
		if of := m.of(o); of != nil {
			d.addRun(o, of, chart.Series{Name: m.title, Color: i + 1}, !isSchedule(m.known))
			if o.restarts > 0 {
				d.add(o, of, chart.Series{Name: "Lost in a restart", Role: chart.Muted}, undone)
			}
			d.mark(o, max(1, marks/len(a.runs)), marks == mostMarks)
		}
	}
	return d
}

func (d *drawing) addRun(o *outcome, of source, style chart.Series, isNoisy bool) {
	if len(d.runs) > 1 {
		style.Name = prose.Shorten(o.Name, longestName)
	}
	amount := d.p.Float("smooth")
	if !isNoisy || amount == 0 || int(amount) == 1 {
		d.add(o, of, style, 0)
		return
	}
	// One run keeps its raw line, so that smoothing hides no spike.
	if len(d.runs) == 1 {
		d.add(o, of, chart.Series{Name: "As logged", Role: chart.Muted}, 0)
	}
	values, at := make([]float64, o.Len()), of()
	for row := range values {
		if values[row] = at(row); o.is(row, undone) {
			values[row] = math.NaN()
		}
	}
	values = chart.Smooth(values, amount)
	d.add(o, func() reader { return func(row int) float64 { return values[row] } }, style, 0)
}

// add draws the rows that were undone, or with 0 the others.
func (d *drawing) add(o *outcome, of source, s chart.Series, which uint8) {
	x, y := o.along(d.p.Text("x"))(), of()
	line, isBroken := newLine(o.Len(), func(row int) float64 { return x(row) * d.factor }), false
	// After a restart, the kept line continues from the step that was restored, unless time has passed in between.
	breaks := which == undone || d.p.Text("x") == byTime
	for row, flags := range o.flags {
		if flags&undone != which {
			isBroken = breaks
			continue
		}
		value := y(row)
		isBroken = isBroken || which == undone && flags&launches != 0
		switch {
		case math.IsInf(value, 0) || d.Y.Log && value <= 0:
			isBroken = true
		case !math.IsNaN(value):
			line.add(row, value, isBroken, flags&stays != 0)
			isBroken = false
		}
	}
	if s.X, s.Y, s.Keep = line.done(); len(s.X) > 0 {
		d.Series, d.Sifted = append(d.Series, s), d.Sifted+line.leftOut
	}
}

var markLabels = map[string]string{spike: "Spike", nonfinite: "NaN", stall: "Stall", restart: "Restart", pause: "Pause", skipped: "Skipped"}

func (d *drawing) mark(o *outcome, most int, withNotes bool) {
	x := o.along(d.p.Text("x"))()
	for _, e := range o.chiefEvents(most) {
		mark := chart.Event{Label: markLabels[e.kind], At: x(e.row) * d.factor, Alert: e.kind != skipped && e.kind != pause}
		if withNotes {
			mark.Notes = e.detail
		}
		if len(d.runs) > 1 {
			mark.Notes = strings.TrimSpace(o.Name + "\n" + mark.Notes)
		}
		d.Events = append(d.Events, mark)
	}
}

func (d *drawing) block(title, caption string) []report.Block {
	if d.Series == nil {
		return nil
	}
	return []report.Block{{Title: title, Caption: caption, Chart: d.Build()}}
}

func (a *analysis) lossBlocks() []report.Block {
	d := a.draw(knownMetrics[0], lossPoints, mostMarks)
	if o := a.runs[0]; len(a.runs) == 1 && o.Find(logs.EvalLoss) != nil && o.Find(logs.EvalLoss) != o.loss {
		column := o.Find(logs.EvalLoss)
		d.add(o, sourceOf(column), chart.Series{Name: column.Name, Color: 2}, 0)
	}
	caption := ""
	if amount := a.p.Float("smooth"); amount > 0 && int(amount) != 1 {
		caption = "The lines are smoothed. Values and events come from the numbers as logged."
	}
	return d.block("Loss", caption)
}

func (a *analysis) stepTimeBlocks() []report.Block {
	d := a.draw(knownMetrics[1], stepTimePoints, mostMarks)
	if finite.Is(a.planned) {
		d.Rules = []chart.Rule{{Label: "Planned", At: a.planned}}
	}
	if ends := a.p.Floats("planned_range_s"); ends != nil {
		d.Bands = []chart.Band{{Label: "The plan's range", From: ends[0], To: ends[1]}}
	}
	// One long stall would flatten everything else.
	const tall = 8
	usual, highest, lowest := a.runs[0].medians[logs.StepTime], 0.0, math.Inf(1)
	for _, s := range d.Series {
		for _, seconds := range s.Y {
			if finite.Is(seconds) {
				highest, lowest = max(highest, seconds), min(lowest, seconds)
			}
		}
	}
	d.Y.Log = highest > tall*usual && lowest > 0
	caption := ""
	if a.any(func(o *outcome) bool { return o.timed && o.stepTimes.Held() > 0 }) {
		caption = "The log prints no step time, so it comes from the timestamps."
	}
	return d.block("Step time", caption)
}

func (a *analysis) metricBlocks() (blocks []report.Block) {
	const halfHeight, fewestPoints = 240, 200
	draw := func(metrics []metric) (blocks []report.Block) {
		for _, m := range metrics {
			d := a.draw(m, max(fewestPoints, otherPoints/len(a.drawn)), fewMarks)
			d.Height = halfHeight
			blocks = append(blocks, d.block(m.title, "")...)
		}
		return blocks
	}
	var later []report.Block
	half := len(a.drawn) / 2
	early.Together(func() { blocks = draw(a.drawn[:half]) }, func() { later = draw(a.drawn[half:]) })
	blocks = append(blocks, later...)
	for i := range blocks {
		blocks[i].Half = len(blocks) > 1
	}
	return blocks
}
