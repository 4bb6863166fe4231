package network

import (
	"cmp"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	maxPoints     = chart.UsualLimit
	maxLabelBytes = 64 << 10 // the slowest points are the first to get the name of their pair
	zoomedPoints  = 4        // times as many are kept for zooming
)

// A point is one transfer on the latency chart, with its pair.
type (
	point = chart.Point[ends]
	ends  struct{ src, dst string }
)

func compareEnds(a, b ends) int { return cmp.Or(cmp.Compare(a.src, b.src), cmp.Compare(a.dst, b.dst)) }

// slowestFirst is a total order, so that the order of a file's rows cannot change the chart.
func slowestFirst(p, q point) int {
	if p.Y != q.Y {
		return cmp.Compare(q.Y, p.Y)
	}
	return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Series, q.Series), compareEnds(p.Item, q.Item))
}

// logLatency reports whether the chart has a logarithmic axis, which cannot show zero.
func (a *analysis) logLatency() bool { return a.ZeroLatency < a.Transfers }

// sift gives the transfers to draw, slowest first. A trace may have too many to list for the chart, so they pass
// through a sieve first. It does not use the Result, and so can run while that is computed.
func (a *analysis) sift() (points []point) {
	first, span, slowest := a.trace.Extent()
	clock, most := a.clockFor(span), zoomedPoints*(maxPoints/a.crowd)
	eachPoint := func(visit func(band int, end, latency float64, pair ends)) {
		for t := range a.trace.All() {
			if t.Latency > 0 || slowest == 0 {
				visit(a.bands.of(t.Bytes), clock.at(t.Start-first+int64(t.Latency)), float64(t.Latency)/1e6, ends{t.Src, t.Dst})
			}
		}
	}
	if a.trace.Len() <= most {
		eachPoint(func(band int, end, latency float64, pair ends) {
			points = append(points, point{Series: band, X: end, Y: latency, Item: pair})
		})
	} else {
		sieve := chart.NewSieve(clock.axis, chart.Axis{Log: true, Min: new(1e-6), Max: new(float64(slowest) / 1e6)}, compareEnds)
		eachPoint(sieve.Offer)
		points = sieve.Kept(most)
	}
	slices.SortFunc(points, slowestFirst)
	return points
}

func (a *analysis) latencyBlock() report.Block {
	drawable, most := a.Transfers, maxPoints/a.crowd
	if a.logLatency() {
		drawable -= a.ZeroLatency
	}
	points := a.points()
	clock, series, labelRoom := a.clock(), a.bandSeries(chart.Points), maxLabelBytes/a.crowd
	for _, p := range points {
		s, label := &series[p.Series], ""
		if labelRoom > 0 {
			label = shortPairName(p.Item.src, p.Item.dst)
			labelRoom -= weight(label)
		}
		s.X, s.Y, s.Labels = append(s.X, p.X), append(s.Y, p.Y), append(s.Labels, label)
	}
	return report.Block{
		Title: "Latency over time",
		Caption: prose.Sentences("Each point is a transfer, at the time when it ended.",
			prose.When(drawable > most, "Values and tables use all of them."),
			prose.When(drawable < a.Transfers, "Not drawn: %s with no latency, a sign that clocks disagree.", units.Count(a.ZeroLatency, "transfer")),
			prose.When(a.bands.merged, "Similar sizes share a colour.")),
		Chart: chart.XY{
			Alt: "Latency of each transfer over time, by size. The median is " + formatTime(a.Latency.P50) + " and the highest " + formatTime(a.Latency.Max) + ".",
			X:   clock.axis, Y: chart.Axis{Name: "Latency", Unit: "ms", Log: a.logLatency()},
			Series: withPoints(series), Zoom: clock.zoom, Limit: most, Sifted: drawable - len(points),
		}.Build(),
	}
}

// bandSeries starts a series for each band, in the band's colour.
func (a *analysis) bandSeries(mark chart.Mark) []chart.Series {
	series := make([]chart.Series, len(a.bands.names))
	for i, name := range a.bands.names {
		series[i] = chart.Series{Name: name, Mark: mark, Color: i + 1}
		if a.bands.largest[i] == model.UnknownSize {
			series[i].Name = "unknown size"
		}
	}
	return series
}

func withPoints(series []chart.Series) []chart.Series {
	return slices.DeleteFunc(series, func(s chart.Series) bool { return len(s.X) == 0 })
}
