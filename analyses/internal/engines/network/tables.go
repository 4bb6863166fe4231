package network

import (
	"math"
	"slices"
	"time"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	// A page gets at most this many rows of a table. The results have them all.
	maxShownRows = 10_000
	foldAbove    = 10
)

// A sheet is a table that every profile has rows for.
type sheet struct {
	columns []report.Column
	count   func(a *analysis) int
	row     func(a *analysis, i int) []any
}

var (
	labelColumn = report.Column{Name: "label", Label: "Profile"}
	fromColumn  = report.Column{Name: "src", Label: "Source"}
	toColumn    = report.Column{Name: "dst", Label: "Destination"}
	countColumn = report.Column{Name: "count", Label: "Transfers"}
	p50Column   = report.Column{Name: "p50_us", Label: "p50", Unit: micros}
	p99Column   = report.Column{Name: "p99_us", Label: "p99", Unit: micros}
	maxColumn   = report.Column{Name: "max_us", Label: "Worst", Unit: micros}
	peakColumn  = report.Column{Name: "peak_in_flight", Label: "Peak in flight"}
	totalColumn = report.Column{Name: "bytes", Label: "Payload", Unit: units.Bytes}
)

var summaryColumns = []report.Column{
	{Name: "transfers", Label: "Transfers"}, {Name: "total_bytes", Label: "Payload", Unit: units.Bytes}, p50Column, p99Column, peakColumn,
	{Name: "peak_gbps", Label: "Peak", Unit: gbps}, {Name: "mean_gbps", Label: "Mean", Unit: gbps},
}

func (a *analysis) summaryRow() []any {
	latency, throughput := []any{nil, nil, nil}, []any{nil, nil}
	if a.Transfers > 0 {
		latency = []any{a.Latency.P50, a.Latency.P99, int(a.InFlight.Peak)}
	}
	if a.Throughput != nil {
		throughput = []any{a.Throughput.Peak, a.Throughput.Mean}
	}
	return slices.Concat([]any{a.Transfers, a.TotalBytes}, latency, throughput)
}

var summarySheet = sheet{
	columns: summaryColumns,
	count:   func(*analysis) int { return 1 },
	row:     func(a *analysis, _ int) []any { return a.summaryRow() },
}

var sizesSheet = sheet{
	columns: []report.Column{
		{Name: "bytes", Label: "Size", Unit: units.Bytes}, countColumn, {Name: "percent", Label: "Share", Unit: units.Percent},
		p50Column, {Name: "p90_us", Label: "p90", Unit: micros}, p99Column, maxColumn, peakColumn,
	},
	count: func(a *analysis) int { return len(a.Sizes) },
	row: func(a *analysis, i int) []any {
		size := a.Sizes[i]
		var bytes any = size.Bytes
		if size.Bytes == model.UnknownSize {
			bytes = report.Cell{Text: sizeName(size.Bytes)}
		}
		return []any{bytes, size.Count, a.percent(size.Count), size.Latency.P50, size.Latency.P90, size.Latency.P99, size.Latency.Max, size.PeakInFlight}
	},
}

func (a *analysis) percent(transfers int) float64 {
	return 100 * float64(transfers) / float64(a.Transfers)
}

var longTailSheet = sheet{
	columns: []report.Column{fromColumn, toColumn, {Name: "count", Label: "Slow transfers"}, {Name: "of", Label: "Out of"}, maxColumn},
	count:   func(a *analysis) int { return len(a.LongTail) },
	row: func(a *analysis, i int) []any {
		tail := a.LongTail[i]
		return []any{tail.Src, tail.Dst, tail.Count, tail.Of, tail.MaxUS}
	},
}

var collectivesSheet = sheet{
	columns: []report.Column{
		{Name: "op", Label: "Operation"}, {Name: "group_size", Label: "Ranks"}, {Name: "count", Label: "Kernels"}, totalColumn,
		{Name: "time_us", Label: "Time", Unit: micros},
		{Name: "algbw_GBps", Label: "Algorithm bandwidth", Unit: "GB/s", Help: "Payload over time."},
		{Name: "busbw_GBps", Label: "Bus bandwidth", Unit: "GB/s", Help: "Scaled to what each link carries, as nccl-tests does."},
	},
	count: func(a *analysis) int { return len(a.Collectives) },
	row: func(a *analysis, i int) []any {
		c := a.Collectives[i]
		return []any{c.Op, c.GroupSize, c.Count, c.Bytes, c.TimeUS, c.AlgorithmBandwidth(), c.BusBandwidth()}
	},
}

func pairSheet(pairs func(a *analysis) []model.Pair) sheet {
	return sheet{
		columns: []report.Column{
			fromColumn, toColumn,
			{Name: "slowdown", Label: "Slowdown", Unit: units.Ratio, Help: "The typical latency divided by that of other pairs at the same size."},
			countColumn, totalColumn, {Name: "mean_us", Label: "Mean", Unit: micros}, maxColumn,
		},
		count: func(a *analysis) int { return len(pairs(a)) },
		row: func(a *analysis, i int) []any {
			pair := pairs(a)[i]
			return []any{pair.Src, pair.Dst, report.Finite(slowdown(pair)), pair.Count, pair.Bytes, pair.MeanUS, pair.MaxUS}
		},
	}
}

func slowdown(pair model.Pair) float64 {
	if pair.Compared == 0 {
		return math.NaN()
	}
	return pair.Slowdown
}

var (
	pairsSheet    = pairSheet(func(a *analysis) []model.Pair { return a.Pairs })
	suspectsSheet = pairSheet(func(a *analysis) []model.Pair { return a.Suspects })
)

func addTables(r *report.Report, all []*analysis) {
	add := func(name string, s sheet) {
		r.AddTable(name, func() *report.Table {
			table := &report.Table{Columns: append([]report.Column{labelColumn}, s.columns...)}
			for _, a := range all {
				for i := range s.count(a) {
					table.Add(append([]any{a.label()}, s.row(a, i)...)...)
				}
			}
			return table
		})
	}
	add("summary", summarySheet)
	add("sizes", sizesSheet)
	add("suspects", suspectsSheet)
	add("pairs", pairsSheet)
	add("long_tail", longTailSheet)
	add("collectives", collectivesSheet)
}

// tableBlock shows one profile's rows.
func (a *analysis) tableBlock(s sheet, title, caption string) report.Block {
	table, count := &report.Table{Columns: s.columns}, s.count(a)
	for i := range min(count, maxShownRows/a.crowd) {
		table.Add(s.row(a, i)...)
	}
	caption = prose.Sentences(caption, prose.When(count > len(table.Rows),
		`These are the first %s of %s rows; "shardbook run" gives them all.`, formatCount(len(table.Rows)), formatCount(count)))
	return report.Block{Title: title, Caption: caption, Table: table, Folded: count > foldAbove}
}

func (a *analysis) sizesBlock() report.Block {
	return a.tableBlock(sizesSheet, "Transfers by size", "")
}

func (a *analysis) suspectsBlock() report.Block {
	block := a.tableBlock(suspectsSheet, "Slow pairs", prose.Sentences(
		"Pairs that are slow for the sizes that they send. Slowdown compares medians, so a rare stall does not count.",
		prose.When(len(a.Collectives) > 0, waitingCaveat)))
	block.Folded = false
	return block
}

func (a *analysis) collectivesBlock() report.Block {
	return a.tableBlock(collectivesSheet, "Collectives", prose.Sentences(
		"Payload is the size of the tensors, not bytes on a wire, and time includes waiting for the slowest rank.",
		prose.When(a.profile.Files > 1, "A collective counts once for each rank whose file is here.")))
}

func (a *analysis) longTailBlock() report.Block {
	const title = "Long tail"
	limit := units.Format(float64(a.options.MinLatency)/float64(time.Microsecond), micros) +
		prose.When(a.options.Skip > 0, " after the first %s", formatDuration(a.options.Skip))
	if len(a.LongTail) == 0 {
		return report.Block{Title: title, Text: "No transfer took longer than " + limit + "."}
	}
	return a.tableBlock(longTailSheet, title, "Transfers that took longer than "+limit+", by pair. A fixed limit also catches every large transfer.")
}
