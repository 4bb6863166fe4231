package network

import (
	"github.com/shardbook/shardbook/analyses/chart"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// sizeChartHeight is shared by the two charts that stand side by side.
const sizeChartHeight = 290

func (a *analysis) sharesBlock() report.Block {
	counts := make([]int, len(a.bands.names))
	for _, size := range a.Sizes {
		counts[a.bands.of(size.Bytes)] += size.Count
	}
	series, sizes := a.bandSeries(chart.Bar), chart.Axis{Name: "Size"}
	for band, count := range counts {
		if s := &series[band]; count > 0 {
			s.Stack, s.X, s.Y = true, []float64{a.percent(count)}, []float64{float64(len(sizes.Categories))}
			s.Notes = []string{units.Count(count, "transfer")}
			sizes.Categories = append(sizes.Categories, a.bands.names[band])
		}
	}
	return report.Block{
		Title: "Size distribution", Half: true,
		Chart: chart.XY{
			Alt: "The share of the transfers that has each size.",
			X:   chart.Axis{Name: "Share of transfers", Unit: units.Percent}, Y: sizes,
			Series: withPoints(series), Height: sizeChartHeight,
		}.Build(),
	}
}

func (a *analysis) percentilesBlock() report.Block {
	commonest := make([]model.Size, len(a.bands.names))
	for _, size := range a.Sizes {
		if held := &commonest[a.bands.of(size.Bytes)]; size.Count > held.Count {
			*held = size
		}
	}
	series := a.bandSeries(chart.Line)
	for band, size := range commonest {
		s := &series[band]
		for i, us := range []float64{size.Latency.P50, size.Latency.P75, size.Latency.P90, size.Latency.P99, size.Latency.Max} {
			if us > 0 || size.Count > 0 && !a.logLatency() {
				s.X, s.Y = append(s.X, float64(i)), append(s.Y, us/1000)
				s.Notes = append(s.Notes, units.Count(size.Count, "transfer")+when(a.bands.merged, " of %s", sizeName(size.Bytes)))
			}
		}
	}
	return report.Block{
		Title: "Latency percentiles", Half: true,
		Caption: when(a.bands.merged, "Each line is the commonest size of its range."),
		Chart: chart.XY{
			Alt:    "Latency from the median to the slowest transfer, for each size.",
			X:      chart.Axis{Name: "Percentile", Categories: []string{"p50", "p75", "p90", "p99", "max"}},
			Y:      chart.Axis{Name: "Latency", Unit: "ms", Log: a.logLatency()},
			Series: withPoints(series), Height: sizeChartHeight,
		}.Build(),
	}
}
