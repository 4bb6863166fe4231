package chart

import (
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/types"

	"github.com/shardbook/shardbook/analyses/report"
)

const (
	cellHeight    = 36  // CSS pixels, while the cells fit in
	tallestHeight = 560 // this many
)

// heatmapData is the input of the theme's "heatmap" drawing. Notes has one item for each cell.
// The colour scale is not an opts.VisualMap, which would drop a bound of 0 and round to float32.
type heatmapData struct {
	Option option      `json:"option"`
	X      axisMeaning `json:"x"`
	Y      axisMeaning `json:"y"`
	Value  measure     `json:"value"`
	Notes  []string    `json:"notes,omitempty"`
}

// Build makes the chart ready for the browser.
func (h Heatmap) Build() *report.Chart {
	cells := rows(len(h.Cells), []int{usualDigits, usualDigits, usualDigits}, func(row, column int) float64 {
		cell := h.Cells[row]
		return [...]float64{float64(cell.X), float64(cell.Y), cell.Value}[column]
	})
	data := heatmapData{
		Option: newOption(h.X, h.Y, charts.MultiSeries{{Type: types.ChartHeatMap, Data: cells}}),
		X:      h.X.meaning(), Y: h.Y.meaning(), Value: h.Value.measure(),
	}
	if slices.ContainsFunc(h.Cells, func(cell HeatCell) bool { return cell.Note != "" }) {
		for _, cell := range h.Cells {
			data.Notes = append(data.Notes, cell.Note)
		}
	}
	return Custom("heatmap", h.Alt, axisHeight+min(cellHeight*len(h.Y.Categories), tallestHeight), data)
}
