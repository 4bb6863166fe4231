package network

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// maxSide is the most sources, and likewise destinations, whose names fit along a heat map.
const maxSide = 32

// A side is the endpoints along one axis, each with its place.
type side map[string]int

func (s side) admits(name string, most int) bool {
	_, has := s[name]
	return has || len(s) < most
}

// axis puts the endpoints in order.
func (s side) axis(name string, isLate func(string) bool) chart.Axis {
	axis := chart.Axis{Name: name}
	for i, endpoint := range slices.SortedFunc(maps.Keys(s), prose.Compare) {
		s[endpoint], axis.Categories = i, append(axis.Categories, prose.Shorten(endpoint, longestName)+prose.When(isLate(endpoint), " (late)"))
	}
	return axis
}

func (a *analysis) heatmapBlock() report.Block {
	pairs, scale, value := a.comparedPairs(), chart.Axis{Name: "Slowdown", Unit: units.Ratio}, slowdown
	caption := prose.Sentences("How many times as long each pair takes as others do for the same sizes.",
		prose.When(len(pairs) < len(a.Pairs), "Loopback, and pairs with no size or latency, cannot be compared."))
	if len(a.Suspects) == 0 {
		scale.Max = new(2.0) // or noise would fill the whole range of colours
	}
	if len(pairs) == 0 {
		pairs = slices.Clone(a.Pairs)
		scale, value = chart.Axis{Name: "Mean latency", Unit: "ms", Min: new(0.0)}, func(pair model.Pair) float64 { return pair.MeanUS / 1000 }
		caption = "The mean latency of each pair, whatever sizes it sends."
	}

	// The slowest pairs choose the rows and columns.
	slices.SortStableFunc(pairs, func(p, q model.Pair) int { return cmp.Compare(value(q), value(p)) })
	sources, destinations, most := side{}, side{}, maxSide/int(math.Sqrt(float64(a.crowd)))
	var shown []model.Pair
	for _, pair := range pairs {
		if sources.admits(pair.Src, most) && destinations.admits(pair.Dst, most) {
			sources[pair.Src], destinations[pair.Dst], shown = 0, 0, append(shown, pair)
		}
	}

	heatmap := chart.Heatmap{
		Alt: scale.Name + " of each source and destination. The highest is that of " + shortPairName(shown[0].Src, shown[0].Dst) + ".",
		X:   sources.axis("Source", a.profile.isLate), Y: destinations.axis("Destination", a.profile.isLate), Value: scale,
	}
	// A page has more room across than down.
	turned := len(destinations) > len(sources)
	if turned {
		heatmap.X, heatmap.Y = heatmap.Y, heatmap.X
	}
	for _, pair := range shown {
		cell := chart.HeatCell{X: sources[pair.Src], Y: destinations[pair.Dst], Value: value(pair), Note: units.Count(pair.Count, "transfer")}
		if turned {
			cell.X, cell.Y = cell.Y, cell.X
		}
		heatmap.Cells = append(heatmap.Cells, cell)
	}
	return report.Block{
		Title: "Sources and destinations",
		Caption: prose.Sentences(caption, prose.When(len(a.profile.Straggler.Late) > 0, "A late rank has the shortest kernels here, because the others wait for it."), prose.When(len(shown) < len(pairs),
			"Thinned to the endpoints of the slowest pairs: %s of %s.", formatCount(len(shown)), units.Count(len(pairs), "pair"))),
		Chart: heatmap.Build(),
	}
}
