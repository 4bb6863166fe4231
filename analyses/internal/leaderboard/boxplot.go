package leaderboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// maxArchitectures is how many rows a box plot has at most.
const maxArchitectures = 24

type phase struct {
	name    string
	speedup func(model.Pair) float64
}

var phases = []phase{
	{"Prefill", func(p model.Pair) float64 { return p.PrefillPct }},
	{"Decode", func(p model.Pair) float64 { return p.DecodePct }},
}

// A boxPlotter draws speedups as a box for each architecture and variant.
type boxPlotter struct {
	share    float64 // of the pairs, how many may be drawn as points
	maxRows  int
	colors   map[string]int
	describe func(*model.Run) string
}

// blocks gives a chart for each phase that was measured. Every comparison must have pairs.
func (p boxPlotter) blocks(comparisons []model.Comparison) []report.Block {
	if len(comparisons) == 0 {
		return nil
	}
	rows := p.rows(comparisons)
	var blocks []report.Block
	for _, phase := range phases {
		if !math.IsNaN(phase.speedup(comparisons[0].Pairs[0])) {
			blocks = append(blocks, p.block(phase, comparisons, rows))
		}
	}
	for i := range blocks {
		blocks[i].Half = len(blocks) > 1
	}
	return blocks
}

// boxRows gives each architecture its row. The rarest share the last one.
type boxRows struct {
	names []string
	row   map[string]int
}

func (p boxPlotter) rows(comparisons []model.Comparison) boxRows {
	counts := map[string]int{}
	for _, c := range comparisons {
		for _, pair := range c.Pairs {
			counts[pairArch(pair)]++
		}
	}
	archs := commonestFirst(counts)
	rows := boxRows{row: map[string]int{}}
	for i, arch := range archs {
		rows.row[arch] = min(i, p.maxRows-1)
		if i < p.maxRows {
			rows.names = append(rows.names, clip(arch))
		}
	}
	if len(archs) > p.maxRows {
		rows.names[p.maxRows-1] = "Others"
	}
	if len(rows.names) == 1 && (len(archs) > 1 || rows.names[0] == results.Unknown) {
		rows.names[0] = "All models"
	}
	return rows
}

func (p boxPlotter) block(phase phase, comparisons []model.Comparison, rows boxRows) report.Block {
	title := phase.name + " speedup"
	xy := chart.XY{
		X:     chart.Axis{Name: title, Unit: units.Percent},
		Y:     chart.Axis{Categories: rows.names},
		Rules: []chart.Rule{{Label: "no change", OnX: true}},
	}
	total, drawn := 0, 0
	for _, c := range comparisons {
		boxes := chart.Series{Name: clip(c.Variant), Mark: chart.Box, Color: p.colors[c.Variant]}
		points := chart.Series{Name: boxes.Name, Mark: chart.Points, Color: boxes.Color}
		for _, pairs := range groupBy(c.Pairs, func(pair model.Pair) int { return rows.row[pairArch(pair)] }) {
			row := rows.row[pairArch(pairs[0])]
			slices.SortFunc(pairs, func(a, b model.Pair) int { return cmp.Compare(phase.speedup(a), phase.speedup(b)) })
			values := make([]float64, len(pairs))
			for i, pair := range pairs {
				values[i] = phase.speedup(pair)
			}
			boxes.Boxes = append(boxes.Boxes, chart.Boxes(row, values))
			for _, pair := range evenly(pairs, int(p.share*float64(len(pairs)))) {
				points.X, points.Y = append(points.X, phase.speedup(pair)), append(points.Y, float64(row))
				points.Labels = append(points.Labels, clip(pair.Candidate.Model))
				points.Notes = append(points.Notes, p.describe(pair.Candidate))
			}
		}
		total, drawn = total+len(c.Pairs), drawn+len(points.X)
		xy.Series = append(xy.Series, boxes, points)
	}
	xy.Alt = fmt.Sprintf("%s over the baseline for %s, as a box plot by architecture.", title, units.Count(total, "pair"))
	caption := "Each point is a configuration; boxes span the quartiles. Right of the line is faster."
	if drawn < total {
		caption += fmt.Sprintf(" Points are thinned to %s of %s, keeping the extremes; boxes use them all.",
			units.Format(float64(drawn), ""), units.Format(float64(total), ""))
	}
	return report.Block{Title: title, Chart: xy.Build(), Caption: caption}
}
