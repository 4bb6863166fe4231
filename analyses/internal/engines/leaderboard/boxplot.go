package leaderboard

import (
	"fmt"
	"math"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	// maxArchitectures is how many rows a box plot has at most.
	maxArchitectures = 24
	// maxOpenBoxes is about a screenful. A taller plot starts folded.
	maxOpenBoxes = 48
)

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
	share   float64 // of the pairs, how many may be drawn as points
	maxRows int
	colors  map[string]int
	tip     func(*model.Run) chart.Tip
}

// forEachPhase builds a block for each phase that was measured, side by side.
// Every comparison must have pairs.
func forEachPhase(comparisons []model.Comparison, build func(phase) report.Block) []report.Block {
	var blocks []report.Block
	for _, phase := range phases {
		if len(comparisons) > 0 && !math.IsNaN(phase.speedup(comparisons[0].Pairs[0])) {
			blocks = append(blocks, build(phase))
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
	pairs [][][]model.Pair // by comparison and row
}

func (p boxPlotter) rows(comparisons []model.Comparison) boxRows {
	counts, byArch := map[string]int{}, make([][][]model.Pair, len(comparisons))
	for i, c := range comparisons {
		byArch[i] = groupBy(c.Pairs, pairArch)
		for _, pairs := range byArch[i] {
			counts[pairArch(pairs[0])] += len(pairs)
		}
	}
	archs := commonestFirst(counts)
	var rows boxRows
	rowOf := map[string]int{}
	for i, arch := range archs {
		rowOf[arch] = min(i, p.maxRows-1)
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
	for _, groups := range byArch {
		byRow := make([][]model.Pair, len(rows.names))
		for _, pairs := range groups {
			if row := rowOf[pairArch(pairs[0])]; byRow[row] == nil {
				byRow[row] = pairs
			} else {
				byRow[row] = append(byRow[row], pairs...)
			}
		}
		rows.pairs = append(rows.pairs, byRow)
	}
	return rows
}

func (ph phase) chart(rows []string) chart.XY {
	return chart.XY{
		X:     chart.Axis{Name: ph.name + " speedup", Unit: units.Percent},
		Y:     chart.Axis{Categories: rows},
		Rules: []chart.Rule{{Label: "no change", OnX: true}},
	}
}

func (ph phase) box(row int, pairs []model.Pair) chart.BoxStats {
	values := make([]float64, len(pairs))
	for i, pair := range pairs {
		values[i] = ph.speedup(pair)
	}
	return chart.Boxes(row, values)
}

// byVariant sets several variants against each other, over all architectures.
func byVariant(phase phase, comparisons []model.Comparison) report.Block {
	xy, boxes := phase.chart(nil), chart.Series{Name: "All architectures", Mark: chart.Box}
	for row, c := range comparisons {
		xy.Y.Categories = append(xy.Y.Categories, clip(c.Variant))
		boxes.Boxes = append(boxes.Boxes, phase.box(row, c.Pairs))
	}
	xy.Series, xy.Alt = []chart.Series{boxes}, fmt.Sprintf("%s over the baseline, as a box plot of %d variants.", xy.X.Name, len(comparisons))
	return report.Block{Title: xy.X.Name, Chart: xy.Build(), Caption: "Boxes span the quartiles. Right of the line is faster."}
}

func (p boxPlotter) byArchitecture(phase phase, comparisons []model.Comparison, rows boxRows) report.Block {
	xy := phase.chart(rows.names)
	title := xy.X.Name + " by architecture"
	total := 0
	for i, c := range comparisons {
		boxes := chart.Series{Name: clip(c.Variant), Mark: chart.Box, Color: p.colors[c.Variant]}
		n := len(c.Pairs)
		points := chart.Series{Name: boxes.Name, Mark: chart.Points, Color: boxes.Color, X: make([]float64, 0, n), Y: make([]float64, 0, n)}
		for row, pairs := range rows.pairs[i] {
			start := len(points.X)
			for _, pair := range pairs {
				points.X, points.Y = append(points.X, phase.speedup(pair)), append(points.Y, float64(row))
			}
			if pairs != nil {
				boxes.Boxes = append(boxes.Boxes, chart.Boxes(row, points.X[start:]))
			}
		}
		points.Describe = func(point int) chart.Tip { return p.tip(pairAt(rows.pairs[i], point).Candidate) }
		total, xy.Series = total+len(c.Pairs), append(xy.Series, boxes, points)
	}
	xy.Limit = max(int(p.share*float64(total)), 1)
	xy.Alt = fmt.Sprintf("%s over the baseline for %s, as a box plot by architecture.", xy.X.Name, units.Count(total, "pair"))
	caption := "A point is one configuration, and a box covers all of its row. Right of the line is faster."
	return report.Block{Title: title, Chart: xy.Build(), Caption: caption, Folded: len(rows.names)*len(comparisons) > maxOpenBoxes}
}

// pairAt counts through the rows in order.
func pairAt(rows [][]model.Pair, position int) model.Pair {
	for ; position >= len(rows[0]); rows = rows[1:] {
		position -= len(rows[0])
	}
	return rows[0][position]
}
