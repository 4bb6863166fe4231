package network

import (
	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// sizeChartHeight is shared by the two charts that stand side by side.
const sizeChartHeight = 290

func (a *analysis) sharesBlock() report.Block {
	bars, sizes := chart.Series{Mark: chart.Bar, Role: chart.Muted}, chart.Axis{Name: "Size"}
	for i, band := range a.Bands {
		if band.Count > 0 {
			bars.X, bars.Y = append(bars.X, a.percent(band.Count)), append(bars.Y, float64(len(sizes.Categories)))
			bars.Notes = append(bars.Notes, units.Count(band.Count, "transfer"))
			sizes.Categories = append(sizes.Categories, a.bands.names[i])
		}
	}
	return report.Block{
		Title: "Size distribution", Half: true,
		Chart: chart.XY{
			Alt: "The share of the transfers that has each size.",
			X:   chart.Axis{Name: "Share of transfers", Unit: units.Percent}, Y: sizes,
			Series: []chart.Series{bars}, Height: sizeChartHeight,
		}.Build(),
	}
}

func (a *analysis) percentilesBlock() report.Block {
	series := a.bandSeries(chart.Line)
	for i, band := range a.Bands {
		for x, us := range []float64{band.Latency.P50, band.Latency.P75, band.Latency.P90, band.Latency.P99, band.Latency.Max} {
			if s := &series[i]; us > 0 || band.Count > 0 && !a.logLatency() {
				s.X, s.Y = append(s.X, float64(x)), append(s.Y, us/1000)
			}
		}
	}
	return report.Block{
		Title: "Latency percentiles", Half: true,
		Chart: chart.XY{
			Alt:    "Latency from the median to the slowest transfer, for each size.",
			X:      chart.Axis{Name: "Percentile", Categories: []string{"p50", "p75", "p90", "p99", "max"}},
			Y:      chart.Axis{Name: "Latency", Unit: "ms", Log: a.logLatency()},
			Series: withPoints(series), Height: sizeChartHeight,
		}.Build(),
	}
}
