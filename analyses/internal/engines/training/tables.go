package training

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// inView are the values that the table of runs shows at first.
var inView = []string{"last_step", "final_loss", "median_step_time_s", "tokens_per_s", "mfu", "restarts", "spikes", "goodput", "plan_error"}

func (a *analysis) runColumn() report.Column {
	return report.Column{Name: "run", Label: "Run", Hidden: len(a.runs) == 1}
}

func (a *analysis) runsTable() *report.Table {
	var columns []value
	for _, key := range settingOrder {
		if a.any(func(o *outcome) bool { return o.job[key] != a.runs[0].job[key] }) {
			columns = append(columns, value{key, key, "", func(o *outcome) any { return counted(o.setting(key)) }})
		}
	}
	if rate := a.runs[0].highest(logs.LearningRate, 0); a.any(func(o *outcome) bool { other := o.highest(logs.LearningRate, 0); return other > rate || other < rate }) {
		columns = append(columns, value{"peak_learning_rate", "Peak learning rate", "", func(o *outcome) any { return o.highest(logs.LearningRate, 0) }})
	}
	if step := a.commonStep(); finite.Is(step) && a.any(func(o *outcome) bool { return o.lastStep > step }) {
		columns = append(columns, value{"common_loss", "Loss at step " + whole(step), "", func(o *outcome) any { return o.lossAt(step) }})
	}
	compared := len(columns)
	columns = append(columns, a.values()...)

	table := &report.Table{Columns: []report.Column{{Name: "run", Label: "Run"}}}
	for _, o := range a.runs {
		row := []any{cmp.Or(o.Name, "the log")}
		for _, v := range columns {
			row = append(row, report.Finite(v.of(o)))
		}
		table.Add(row...)
	}
	for i, v := range columns {
		isKnown := slices.ContainsFunc(table.Rows, func(row []any) bool { return row[i+1] != nil })
		table.Columns = append(table.Columns, report.Column{
			Name: v.name, Label: v.label, Unit: v.unit, Hidden: !isKnown || i >= compared && !slices.Contains(inView, v.name),
		})
	}
	return table
}

// chiefEvents gives at most so many of a run's events, in order: the most serious kinds, and of those the costliest.
func (o *outcome) chiefEvents(most int) []event {
	if len(o.events) <= most {
		return o.events
	}
	kinds := []string{restart, nonfinite, spike, stall, pause, skipped}
	chief := slices.SortedStableFunc(slices.Values(o.events), func(a, b event) int {
		return cmp.Or(slices.Index(kinds, a.kind)-slices.Index(kinds, b.kind), cmp.Compare(b.seconds, a.seconds))
	})[:most]
	slices.SortStableFunc(chief, func(a, b event) int { return a.row - b.row })
	return chief
}

func (a *analysis) eventsTable(most int) *report.Table {
	table := &report.Table{Columns: []report.Column{
		{Name: "step", Label: "Step"}, {Name: "kind", Label: "Kind"}, {Name: "detail", Label: "What happened"},
		{Name: "steps", Label: "Steps", Help: "Steps that were lost or affected."},
		{Name: "cost_s", Label: "Cost", Unit: "s", Hidden: !a.any(func(o *outcome) bool { return o.durations.Held() > 0 })}, a.runColumn(),
	}}
	for _, o := range a.runs {
		for _, e := range o.chiefEvents(max(1, most/len(a.runs))) {
			table.Add(counted(e.step), e.kind, e.detail, counted(e.steps), report.Finite(e.seconds), o.Name)
		}
	}
	return table
}

func (a *analysis) eventBlocks() []report.Block {
	const mostShown = 300
	block, total := report.Block{Title: "Events", Table: a.eventsTable(mostShown)}, 0
	for _, o := range a.runs {
		total += len(o.events)
	}
	if total == 0 {
		return nil
	}
	if shown := len(block.Table.Rows); shown < total {
		block.Caption = fmt.Sprintf(`The %d most serious of %s. "shardbook run training --table events" lists all.`, shown, units.Count(total, "event"))
	}
	return []report.Block{block}
}

func (a *analysis) stepsTable() *report.Table {
	table := &report.Table{Columns: []report.Column{{Name: "step", Label: "Step"}}}
	for _, m := range a.offered {
		table.Columns = append(table.Columns, report.Column{Name: m.name(), Label: m.title, Unit: m.unit, Hidden: !m.hasOwnBlock() && !slices.Contains(a.drawn, m)})
	}
	table.Columns = append(table.Columns, report.Column{Name: "elapsed_s", Label: "Elapsed", Unit: "s"}, a.runColumn())
	for _, o := range a.runs {
		var readers []reader
		for _, m := range a.offered {
			readers = append(readers, m.of(o).start())
		}
		readers = append(readers, o.elapsed().start())
		steps, first := o.Steps.Reader(), len(table.Rows)
		for row := range o.flags {
			if o.is(row, counts) {
				cells := append(make([]any, 0, len(table.Columns)), counted(steps.At(row)))
				for _, at := range readers {
					cells = append(cells, report.Finite(at(row)))
				}
				table.Add(append(cells, o.Name)...)
			}
		}
		slices.SortStableFunc(table.Rows[first:], func(a, b []any) int { return cmp.Compare(a[0].(int64), b[0].(int64)) })
	}
	return table
}
