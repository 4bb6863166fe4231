package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/units"
)

// Limits on the size of one directive's charts. Above them, a chart shows part of a schedule and says so.
const (
	ganttBytes, memoryBytes = 560_000, 140_000 // in the page, shared by all schedules
	ganttRows, memoryRows   = 128, 16
	drawnSlots              = 1 << 20 // in the browser's memory, for each chart
	fewestRows              = 4
)

// An excerpt is the part of a schedule that a chart draws.
type excerpt struct {
	result    *result
	devices   []int
	slotLimit int
}

// draw charts as much of a result as fits in the given rows and bytes: fewer devices first,
// then only the start of the step.
func draw(x *result, rows, bytes int, build func(excerpt) *report.Chart) (*report.Chart, excerpt) {
	longest := 0
	for _, spans := range x.Spans {
		longest = max(longest, len(spans))
	}
	rows = min(rows, len(x.Spans), max(drawnSlots/longest, fewestRows))
	e := excerpt{result: x, slotLimit: min(longest, drawnSlots/rows)}
	for {
		e.devices = x.sampleDevices(rows)
		drawn := build(e)
		excess := (len(drawn.Data) + bytes - 1) / bytes
		switch {
		case excess <= 1 || e.slotLimit == 1:
			return drawn, e
		case rows > fewestRows:
			rows = max(rows/excess, fewestRows)
		default:
			e.slotLimit = max(e.slotLimit/excess, 1)
		}
	}
}

// sampleDevices spreads rows evenly from the first device to the last, and includes the device with the most
// activations.
func (x *result) sampleDevices(rows int) []int {
	devices := make([]int, rows)
	for i := 1; i < rows; i++ {
		devices[i] = i * (len(x.Spans) - 1) / (rows - 1)
	}
	fullest := slices.Index(x.peaks, slices.Max(x.peaks))
	if at, found := slices.BinarySearch(devices, fullest); !found {
		devices[min(at, rows-2)] = fullest
	}
	return devices
}

// omissions says what the excerpt leaves out, or gives "".
func (e excerpt) omissions() string {
	var parts []string
	if all := len(e.result.Spans); len(e.devices) < all {
		parts = append(parts, fmt.Sprintf("%d of the %s", len(e.devices), units.Count(all, "device")))
	}
	if slices.ContainsFunc(e.devices, func(device int) bool { return len(e.result.Spans[device]) > e.slotLimit }) {
		parts = append(parts, fmt.Sprintf("each device's first %s", units.Count(e.slotLimit, "op")))
	}
	if parts == nil {
		return ""
	}
	return "Only " + strings.Join(parts, ", and ") + " are drawn; the figures cover all."
}

func (e excerpt) chart(alt string, rowHeight int, data ganttData, results []*result) *report.Chart {
	const margins = 52
	for _, x := range results {
		data.AxisEnd = max(data.AxisEnd, x.Total)
	}
	drawn := chart.Custom("gantt", alt, rowHeight*len(e.devices)+margins, data)
	drawn.Zoom = "time"
	return drawn
}

// rowHeight makes rows tall when there are few, and fits many on one screen.
func rowHeight(rows, roomy int) int {
	const wanted, legible, tallest = 320, 12, 768
	return min(max(wanted/rows, legible), roomy, tallest/rows)
}

func ganttBlocks(results []*result) []report.Block {
	var blocks []report.Block
	for _, x := range results {
		critical := criticalSlots(x.Timeline)
		alt := fmt.Sprintf("Gantt chart of %s: %s on %s take %s, with devices idle for %s of it.", x.name, microbatches(x.Schedule.Microbatches),
			units.Count(len(x.Spans), "device"), duration(x.Total), units.Format(x.IdleFraction(), units.Fraction))
		drawn, e := draw(x, ganttRows, ganttBytes/len(results), func(e excerpt) *report.Chart {
			return e.chart(alt, rowHeight(len(e.devices), 32), encodeGantt(x.Timeline, critical, e.devices, e.slotLimit), results)
		})
		title := x.name + " · " + duration(x.Total)
		if x.fastest {
			title += " · fastest"
		}
		blocks = append(blocks, report.Block{Title: title, Caption: e.omissions(), Chart: drawn})
	}
	last := &blocks[len(blocks)-1]
	last.Caption = strings.TrimSpace("Numbers are microbatches: point at one to follow it, and click to keep it. Gaps are bubbles. " + last.Caption)
	return blocks
}

func memoryBlocks(results []*result) []report.Block {
	top := 0.0
	for _, x := range results {
		top = max(top, x.memory())
	}
	var blocks []report.Block
	for _, x := range results {
		alt := fmt.Sprintf("Activation memory of each device over time under %s. The highest peak is %s microbatches.", x.name, units.Format(x.memory(), ""))
		drawn, e := draw(x, memoryRows, memoryBytes/len(results), func(e excerpt) *report.Chart {
			data := encodeGantt(x.Timeline, nil, e.devices, e.slotLimit)
			data.MemoryTop = top
			return e.chart(alt, rowHeight(len(e.devices), 44)+4, data, results)
		})
		blocks = append(blocks, report.Block{
			Title: "Activation memory", Tabs: []string{x.name}, Chart: drawn,
			Caption: strings.TrimSpace("One unit is the activations of one microbatch in all of a device's stages. All rows have the same scale. " + e.omissions()),
		})
	}
	return blocks
}

// tradeoffBlock plots time against memory. Schedules that land on one spot share a point.
func tradeoffBlock(ranked []*result) report.Block {
	front := chart.Series{Name: "Best for its memory", Mark: chart.Points, Color: 1}
	beaten := chart.Series{Name: "Another is better", Mark: chart.Points, Role: chart.Muted}
	for i, x := range ranked {
		ties := func(y *result) bool { return same(x.Total, y.Total) && same(x.memory(), y.memory()) }
		if slices.ContainsFunc(ranked[:i], ties) {
			continue
		}
		series := &front
		if slices.ContainsFunc(ranked, func(y *result) bool {
			return !ties(y) && (y.Total < x.Total || same(y.Total, x.Total)) && y.memory() <= x.memory()
		}) {
			series = &beaten
		}
		names := namesOf(ranked, ties)
		series.X, series.Y = append(series.X, x.memory()), append(series.Y, x.Total)
		series.Labels, series.Callouts = append(series.Labels, names), append(series.Callouts, names)
	}
	plot := chart.XY{
		Alt:    "Step time against peak activation memory. Best for their memory: " + strings.Join(front.Labels, "; ") + ".",
		X:      chart.Axis{Name: "Peak activation memory", Unit: "microbatches", Min: new(0.0)},
		Y:      chart.Axis{Name: "Step time", Unit: timeUnit},
		Series: []chart.Series{front},
		Height: 260,
	}
	if beaten.X != nil {
		plot.Series = append(plot.Series, beaten)
	}
	caption := "Lower and further left is better."
	if slices.ContainsFunc(ranked, func(x *result) bool { return x.strategy == model.DualPipe }) {
		caption += " dualpipe also keeps two copies of the weights, which this leaves out."
	}
	return report.Block{Title: "Time against memory", Caption: caption, Chart: plot.Build()}
}
