package leaderboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// maxOptimizationTabs is how many optimizations get a tab each. More share one, as quantizations do.
const maxOptimizationTabs = 4

var medianColumns = []report.Column{
	{Name: "pairs", Label: "Pairs"},
	{Name: "prefill_median_pct", Label: "Median prefill speedup", Unit: units.Percent},
	{Name: "decode_median_pct", Label: "Median decode speedup", Unit: units.Percent},
}

var (
	hardwareColumn = report.Column{Name: "hardware", Label: "Hardware"}
	variantColumn  = report.Column{Name: "variant", Label: "Variant"}
	leftOutColumns = []report.Column{
		{Name: "candidates", Label: "Candidates", Help: "Configurations that use the variant."},
		{Name: "without_baseline", Label: "No baseline"},
		{Name: "outliers", Label: "Outliers", Help: fmt.Sprintf("Pairs with a speedup of %d%% or more.", model.OutlierPct)},
	}
)

func medianCells(pairs []model.Pair) []any {
	prefill, decode := model.Medians(pairs)
	return []any{len(pairs), report.Finite(prefill), report.Finite(decode)}
}

func comparisonCells(c model.Comparison) []any {
	return slices.Concat([]any{c.Variant}, medianCells(c.Pairs), []any{c.Candidates(), c.WithoutBaseline, c.Outliers})
}

func (t *tab) hardwareCell() any {
	if t.hardware == "" {
		return nil
	}
	return t.hardware
}

func pairArch(pair model.Pair) string { return pair.Candidate.Arch }

func (b *board) speedupsTable() *report.Table {
	table := &report.Table{Rows: [][]any{}, Columns: slices.Concat([]report.Column{hardwareColumn, variantColumn}, medianColumns, leftOutColumns)}
	for _, t := range b.tabs {
		for _, c := range t.speedups() {
			table.Add(append([]any{t.hardwareCell()}, comparisonCells(c)...)...)
		}
	}
	return table
}

func (b *board) speedupsByArchTable() *report.Table {
	table := &report.Table{Rows: [][]any{}, Columns: append([]report.Column{hardwareColumn, variantColumn, {Name: "arch", Label: "Architecture"}}, medianColumns...)}
	for _, t := range b.tabs {
		for _, c := range t.speedups() {
			for _, pairs := range largestFirst(groupBy(c.Pairs, pairArch)) {
				table.Add(append([]any{t.hardwareCell(), c.Variant, pairArch(pairs[0])}, medianCells(pairs)...)...)
			}
		}
	}
	return table
}

// A family is the comparisons that share an inner tab.
type family struct {
	tab         string
	subject     string // as a sentence names what its candidates use
	comparisons []model.Comparison
}

// families comes from all of a tab's runs, so that filtering never takes a tab away.
func (t *tab) families() []family {
	pick := func(keep func(model.Comparison) bool) []model.Comparison {
		return slices.DeleteFunc(slices.Clone(t.speedups()), func(c model.Comparison) bool { return !keep(c) })
	}
	var families []family
	if optimizations := t.optimizations.sortedWithout(model.None); len(optimizations) > maxOptimizationTabs {
		families = append(families, family{"Optimization", "an optimization", pick(func(c model.Comparison) bool { return !c.Quantization })})
	} else {
		for _, name := range optimizations {
			families = append(families, family{clip(name), clip(name), pick(func(c model.Comparison) bool { return !c.Quantization && c.Variant == name })})
		}
	}
	if len(t.quantizations.sortedWithout(model.None)) > 0 {
		families = append(families, family{"Quantization", "quantization", pick(func(c model.Comparison) bool { return c.Quantization })})
	}
	return families
}

func (b *board) speedupBlocks(t *tab) []report.Block {
	if t.ranking != nil {
		return nil
	}
	pairs := 0
	for _, c := range t.speedups() {
		pairs += len(c.Pairs)
	}
	plotter := boxPlotter{
		share:   float64(b.share(maxSpeedupPairs)) / float64(max(pairs, 1)),
		maxRows: min(maxArchitectures, max(1, maxBoxes/len(b.tabs)/max(len(t.speedups()), 1))),
		colors:  b.variantColors(),
		tip:     t.tip,
	}
	var blocks []report.Block
	for _, f := range t.families() {
		for _, block := range f.blocks(plotter) {
			block.Tabs = []string{f.tab}
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// colorVariants numbers the variants of each kind over all hardware, so that each keeps its colour.
func (b *board) colorVariants() map[string]int {
	colors := map[string]int{}
	for _, variants := range []valueList{b.optimizations, b.quantizations} {
		for i, name := range variants.sortedWithout(model.None) {
			colors[name] = i + 1
		}
	}
	return colors
}

func (f family) blocks(plotter boxPlotter) []report.Block {
	blocks := []report.Block{{Text: f.verdict()}}
	drawn := slices.DeleteFunc(slices.Clone(f.comparisons), func(c model.Comparison) bool { return len(c.Pairs) == 0 })
	if len(drawn) > maxColors {
		slices.SortStableFunc(drawn, func(a, b model.Comparison) int { return len(b.Pairs) - len(a.Pairs) })
		blocks[0].Text += fmt.Sprintf(" The charts show the %d variants with the most pairs.", maxColors)
		drawn = drawn[:maxColors]
	}
	if len(drawn) > 1 {
		blocks = append(blocks, forEachPhase(drawn, func(ph phase) report.Block { return byVariant(ph, drawn) })...)
	}
	if len(f.comparisons) > 1 {
		table := &report.Table{Columns: slices.Concat([]report.Column{variantColumn}, medianColumns, leftOutColumns)}
		for _, c := range f.comparisons {
			table.Add(comparisonCells(c)...)
		}
		blocks = append(blocks, report.Block{Title: "Speedups by variant", Table: table})
	}
	rows := plotter.rows(drawn)
	return append(blocks, forEachPhase(drawn, func(ph phase) report.Block { return plotter.byArchitecture(ph, drawn, rows) })...)
}

// verdict says what the comparisons found, and how many candidates they had to leave out.
func (f family) verdict() string {
	var total model.Comparison
	candidates, pairs := 0, 0
	for _, c := range f.comparisons {
		candidates, pairs = candidates+c.Candidates(), pairs+len(c.Pairs)
		total.WithoutBaseline += c.WithoutBaseline
		total.Outliers += c.Outliers
		total.Incomplete += c.Incomplete
	}
	if candidates == 0 {
		return fmt.Sprintf("No run with %s passes the filters.", f.subject)
	}
	var leftOut []string
	for _, reason := range []struct {
		count int
		why   string
	}{
		{total.WithoutBaseline, "with no baseline"},
		{total.Outliers, fmt.Sprintf("with a speedup of %s or more", units.Format(model.OutlierPct, units.Percent))},
		{total.Incomplete, "with a measurement missing"},
	} {
		if reason.count > 0 {
			leftOut = append(leftOut, units.Format(float64(reason.count), "")+" "+reason.why)
		}
	}
	accounting := ""
	if leftOut != nil {
		accounting = fmt.Sprintf(" This leaves out %s, of %s.", prose.List(leftOut, "and"), units.Count(candidates, "candidate"))
	}
	if pairs == 0 {
		return fmt.Sprintf("There is nothing to compare: a run with %s needs a baseline, the same model and settings without it.%s", f.subject, accounting)
	}

	// The table beside this sentence has every variant, so it names the one that decodes fastest.
	var lead model.Comparison
	prefill, decode := math.NaN(), math.NaN() // which cmp.Compare puts below any number
	for _, c := range f.comparisons {
		if p, d := model.Medians(c.Pairs); cmp.Or(cmp.Compare(d, decode), cmp.Compare(p, prefill)) > 0 {
			lead, prefill, decode = c, p, d
		}
	}
	opening := clip(lead.Variant)
	if len(f.comparisons) > 1 {
		opening = fmt.Sprintf("Of %d variants, %s comes first. It", len(f.comparisons), opening)
	}
	var changes []string
	for i, change := range []float64{prefill, decode} {
		if !math.IsNaN(change) {
			changes = append(changes, fmt.Sprintf("%s speed by %s", strings.ToLower(phases[i].name), signedPercent(change)))
		}
	}
	return fmt.Sprintf("%s changes %s, at the median of %s.%s", opening, prose.List(changes, "and"), units.Count(len(lead.Pairs), "pair"), accounting)
}

func signedPercent(value float64) string {
	text := units.Fixed(value, units.Percent, 1)
	if size, negative := strings.CutPrefix(text, "-"); negative {
		return "−" + size
	}
	return "+" + text
}
