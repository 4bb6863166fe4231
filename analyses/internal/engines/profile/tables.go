package profile

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A page gets at most this many rows of a table. The results have them all.
const maxShownRows = 4000

// A sheet is a table that every profile has rows for.
type sheet struct {
	title, caption string
	folded         bool
	columns        []report.Column
	rows           func(a *analysis) [][]any
}

var (
	labelColumn = report.Column{Name: "label", Label: "Profile"}
	rankColumn  = report.Column{Name: "rank", Label: "Rank", Unit: units.Index}
	stepColumn  = report.Column{Name: "step", Label: "Step", Unit: units.Index}
	kindColumn  = report.Column{Name: "kind", Label: "Kind"}

	tallyColumns = []report.Column{
		{Name: "time_ms", Label: "Time", Unit: ms, Help: "The sum of the durations, as a mean over the ranks."},
		{Name: "share", Label: "Share", Unit: units.Fraction, Help: "The share of the time of all GPU events."},
		{Name: "count", Label: "Calls", Help: "On all ranks together."},
	}
	breakdownColumns = []report.Column{
		{Name: "span_ms", Label: "Span", Unit: ms}, {Name: "compute_ms", Label: "Computation", Unit: ms},
		{Name: "comm_ms", Label: "Communication", Unit: ms}, {Name: "exposed_comm_ms", Label: "Exposed", Unit: ms, Help: "Communication while nothing computes."},
		{Name: "exposed_memcpy_ms", Label: "Copies", Unit: ms, Help: "Copies while nothing else runs."}, {Name: "idle_ms", Label: "Idle", Unit: ms},
		{Name: "overlap", Label: "Overlap", Unit: units.Fraction, Help: "The share of communication that computation hides."},
	}
	stepTimeColumn = report.Column{Name: "step_ms", Label: "Step time", Unit: ms, Help: "On the CPU."}
	figureColumns  = slices.Concat(breakdownColumns, []report.Column{
		{Name: "kernels", Label: "Kernels", Hidden: true}, {Name: "top_kernel", Label: "Top kernel", Hidden: true},
		{Name: "top_kernel_ms", Label: "Top kernel's time", Unit: ms, Hidden: true}, {Name: "steps", Label: "Steps", Hidden: true}, stepTimeColumn,
	})
)

func (b breakdown) cells() []any {
	return []any{b.span, b.compute, b.comm, b.exposedComm, b.exposedCopy, b.idle, report.Finite(b.overlap())}
}

// figuresOf gives the cells of figureColumns.
func (a *analysis) figuresOf(s *summary) []any {
	kernels, count := s.groupBy(a.kernelName), 0
	for _, k := range kernels {
		count += k.count
	}
	var top, topMS any
	if kernels != nil {
		top, topMS = a.kernelCell(kernels[0].kernel), kernels[0].ms
	}
	return append(s.whole.cells(), count, top, topMS, len(s.stepNumbers), report.Finite(s.stepMS))
}

// kernelCell shows the short name, and exports the full one.
func (a *analysis) kernelCell(kernel int) report.Cell {
	return report.Cell{Value: a.Kernels[kernel].Name, Text: a.shortNames[kernel]}
}

// totalMS is the time of all GPU events.
func (a *analysis) totalMS() (total float64) {
	for _, t := range a.tallies {
		total += t.ms
	}
	return total
}

var ranksSheet = sheet{
	title: "Ranks in figures", folded: true, columns: append([]report.Column{rankColumn}, figureColumns...),
	rows: func(a *analysis) [][]any {
		return column(a.measured, func(m *measured) []any { return append([]any{m.Number}, a.figuresOf(&m.summary)...) })
	},
}

var stepsSheet = sheet{
	title: "Steps in figures", folded: true, columns: slices.Concat([]report.Column{rankColumn, stepColumn}, breakdownColumns, []report.Column{stepTimeColumn}),
	caption: "A step's span is the time in which the GPU ran what the step launched.",
	rows: func(a *analysis) (rows [][]any) {
		for _, m := range a.measured {
			for _, s := range m.steps {
				rows = append(rows, slices.Concat([]any{m.Number, s.Number}, s.cells(), []any{milliseconds(s.Duration)}))
			}
		}
		return rows
	},
}

var kindsSheet = sheet{
	columns: append([]report.Column{kindColumn}, tallyColumns...),
	rows: func(a *analysis) [][]any {
		total := a.totalMS()
		return column(a.groupBy(a.kindName), func(g group) []any { return []any{a.kindName(g.kernel), g.ms, report.Finite(g.ms / total), g.count} })
	},
}

var kernelsSheet = sheet{
	title: "Top kernels",
	columns: slices.Concat([]report.Column{{Name: "kernel", Label: "Kernel"}, kindColumn}, tallyColumns,
		[]report.Column{{Name: "mean_us", Label: "Mean", Unit: "µs"}, {Name: "name", Label: "Full name", Hidden: true}}),
	rows: func(a *analysis) [][]any {
		total, kernels, distinct := a.totalMS(), a.groupBy(a.kernelName), variants{}
		return column(kernels[:min(len(kernels), a.top)], func(g group) []any {
			mean := 1000 * g.ms * float64(len(a.measured)) / float64(g.count)
			return []any{distinct.name(a.shortNames[g.kernel]), a.kindsOfName(g.kernel), g.ms, report.Finite(g.ms / total), g.count, mean, a.Kernels[g.kernel].Name}
		})
	},
}

// kindsOfName allows for NCCL, which runs several operations under one name.
func (a *analysis) kindsOfName(kernel int) string {
	for i, other := range a.Kernels {
		if other.Name == a.Kernels[kernel].Name && a.tallies[i].count > 0 && a.kindOf[i] != a.kindOf[kernel] && other.IsKernel {
			return "several collectives"
		}
	}
	return a.kindName(kernel)
}

var gapsSheet = sheet{
	title:   "Longest idle gaps",
	caption: "The CPU op is the innermost one that ran for half of the gap, or else the longest in it. With no op, the time went to code that the trace does not record.",
	columns: []report.Column{
		rankColumn, stepColumn, {Name: "start_ms", Label: "Start", Unit: ms, Help: "On the timeline's axis."}, {Name: "duration_ms", Label: "Duration", Unit: ms},
		{Name: "cpu_op", Label: "CPU op"}, {Name: "cpu_share", Label: "Covers", Unit: units.Fraction, Help: "The share of the gap in which that op ran."},
		{Name: "outer_op", Label: "Outermost op", Hidden: true}, {Name: "runtime_call", Label: "Runtime call", Hidden: true},
	},
	rows: func(a *analysis) [][]any {
		shifts := a.shifts()
		orNil := func(text string) any { return map[bool]any{true: text}[text != ""] }
		return column(a.longestGaps, func(g placedGap) []any {
			var share any
			if g.op != "" {
				share = float64(g.overlap) / float64(g.Length())
			}
			return []any{g.Number, numberOrNil(g.step), milliseconds(g.From + shifts[g.index]), milliseconds(g.Length()), orNil(g.op), share, orNil(g.around), orNil(g.call)}
		})
	},
}

func addTables(r *report.Report, all []*analysis, planned plan) {
	add := func(name string, s sheet) {
		r.AddTable(name, func() *report.Table {
			table := &report.Table{Columns: append([]report.Column{labelColumn}, s.columns...)}
			for _, a := range all {
				for _, row := range s.rows(a) {
					table.Add(append([]any{a.label()}, row...)...)
				}
			}
			return table
		})
	}
	add("ranks", ranksSheet)
	add("steps", stepsSheet)
	add("kinds", kindsSheet)
	add("kernels", kernelsSheet)
	add("gaps", gapsSheet)
	if planned != nil {
		add("plan", planned.sheet())
	}
}

func (a *analysis) tableBlock(s sheet, profiles int) report.Block {
	rows := s.rows(a)
	if len(rows) == 0 {
		return report.Block{Title: s.title, Text: "There are none."}
	}
	shown := rows[:min(len(rows), maxShownRows/profiles)]
	return report.Block{
		Title: s.title, Folded: s.folded, Table: &report.Table{Columns: s.columns, Rows: shown},
		Caption: prose.Sentences(s.caption, prose.When(len(shown) < len(rows), `These are the first %s; "shardbook run" gives them all.`, units.Count(len(shown), "row"))),
	}
}
