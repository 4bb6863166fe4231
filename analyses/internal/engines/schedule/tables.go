package schedule

import (
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	// maxPeaksListed is the most devices whose peaks a cell spells out.
	maxPeaksListed = 8
	// An op takes several times more memory as a row, or in a trace, than it does to simulate.
	maxListedOps = 1 << 21
	maxShownOps  = 1 << 16 // on a page
)

func summaryTable(ranked []*result) *report.Table {
	table := &report.Table{Mark: "fastest", Columns: []report.Column{
		{Name: "strategy", Label: "Schedule"},
		{Name: "total_time", Label: "Time", Unit: timeUnit},
		{Name: "bubble_rate", Label: "Bubble rate", Unit: units.Fraction, Help: "Time beyond the ideal, as a share of the ideal. Overlap can make it negative."},
		{Name: "idle_fraction", Label: "Idle", Unit: units.Fraction, Help: "The share of all devices' time spent waiting."},
		{Name: "span", Label: "Span", Unit: timeUnit, Help: "The longest time from a device's first op to its last."},
		{Name: "stages", Label: "Stages"},
		{Name: "peak_memory", Label: "Peak memory", Help: "The activations on the fullest device. One unit is one microbatch in all of that device's stages."},
		{Name: "peak_activations", Label: "Activations by device", Help: "The most activations that each device holds at once. One unit is one microbatch in one stage."},
	}}
	for i, x := range ranked {
		var peaks any = x.peaks
		if len(x.peaks) > maxPeaksListed {
			low, high := slices.Min(x.peaks), slices.Max(x.peaks)
			cell := report.Cell{Value: x.peaks, Text: fmt.Sprintf("%d to %d", low, high)}
			if low == high {
				cell.Text = fmt.Sprintf("%d on each", low)
			}
			peaks = cell
		}
		table.Add(x.name, x.Total, x.BubbleRate(), x.IdleFraction(), x.LongestSpan(), x.Schedule.Stages, x.memory(), peaks)
		if x.fastest {
			table.Marked = append(table.Marked, i)
		}
	}
	return table
}

func addOps(r *report.Report, results []*result) {
	ops := 0
	for _, x := range results {
		ops += x.ops
	}
	if ops > maxListedOps {
		r.Info("The ops table lists the first %s of %s, and a schedule with more than that has no trace to export. All other results cover every op.",
			units.Format(maxListedOps, ""), units.Count(ops, "op"))
	}
	r.AddTable("ops", func() *report.Table { return opsTable(results, min(ops, maxListedOps)) })
	r.Offer("ops", func() []report.Block {
		block := report.Block{Table: opsTable(results, min(ops, maxShownOps))}
		if ops > maxShownOps {
			block.Caption = fmt.Sprintf(`These are the first %s of %s; "shardbook run" gives more.`, units.Format(maxShownOps, ""), units.Count(ops, "op"))
		}
		return []report.Block{block}
	})
}

func opsTable(results []*result, rows int) *report.Table {
	table := &report.Table{Rows: make([][]any, 0, rows), Columns: []report.Column{
		{Name: "strategy", Label: "Schedule"},
		{Name: "device", Label: "Device", Unit: units.Index},
		{Name: "stage", Label: "Stage", Unit: units.Index},
		{Name: "microbatch", Label: "Microbatch", Unit: units.Index},
		{Name: "kind", Label: "Kind", Help: "F forward, B backward, I input gradient, W weight gradient."},
		{Name: "start", Label: "Start", Unit: timeUnit},
		{Name: "end", Label: "End", Unit: timeUnit},
	}}
	for _, x := range results {
		var name any = x.name
		for device, slots := range x.Schedule.Devices {
			for i, span := range x.Spans[device] {
				for _, op := range slots[i].Ops() {
					if len(table.Rows) == rows {
						return table
					}
					table.Add(name, device, int(op.Stage), int(op.Microbatch), op.Kind.String(), span.Start, span.End)
				}
			}
		}
	}
	return table
}
