package leaderboard

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A column of the table of runs.
type column struct {
	report.Column
	cell func(*model.Run) any // nil when missing
	// core marks a column of the results even when it is empty, and main one that a page shows at first.
	core, main bool
}

var mainMeasures = []model.Measure{
	model.PrefillS, model.PrefillTPS, model.DecodeTPS, model.TotalTPS, model.MemoryMB, model.TokensPerKWh, model.Cost, model.Score, model.Loss,
}

// columns lists the core columns and those that these runs have, in the order of the results.
func (b *board) columns(runs []*model.Run, measured measureSet) []column {
	// If workloads or setups distinguish the runs, a model or experiment column that never varies is hidden to save space.
	main := map[string]bool{"workload": varies(runs, workloadOf), "setup": varies(runs, setupOf)}
	crowded := main["workload"] || main["setup"]
	main["model"] = !crowded || varies(runs, modelOf)
	var columns []column
	for _, label := range results.Labels {
		of := func(run *model.Run) string { return *label.Of(run) }
		columns = append(columns, column{Column: label.Column, cell: textCells(of), core: label.Name != "setup", main: main[label.Name]})
		if label.Name == "model" {
			columns = append(columns, column{
				Column: report.Column{Name: "experiment", Label: "Experiment", Help: "The configuration of the run."},
				cell:   textCells(b.data.Experiment), core: true, main: !crowded || varies(runs, b.data.Experiment),
			})
		}
	}
	for _, m := range results.Measures {
		if m.Core || measured.has(m.ID) {
			columns = append(columns, column{Column: m.Column, cell: b.measureCells(m.ID), core: m.Core, main: slices.Contains(mainMeasures, m.ID)})
		}
	}
	for _, setting := range b.data.Settings {
		columns = append(columns, column{
			Column: report.Column{Name: setting.Name, Label: capitalise(strings.ReplaceAll(setting.Name, "_", " "))},
			cell:   settingCells(setting),
		})
	}
	return append(columns, b.rankingColumns()...)
}

// repeating makes one cell of each different text, which saves most allocations.
func repeating(of func(*model.Run) string, convert func(string) any) func(*model.Run) any {
	cell := results.Memoized(convert)
	return func(run *model.Run) any {
		if text := of(run); text != "" {
			return cell(text)
		}
		return nil
	}
}

func textCells(of func(*model.Run) string) func(*model.Run) any {
	return repeating(of, func(text string) any { return text })
}

// settingCells gives numbers as numbers, so that they sort as such.
func settingCells(setting results.Setting) func(*model.Run) any {
	return repeating(func(run *model.Run) string { return setting.Of(run.ID) }, func(text string) any {
		if number, err := strconv.ParseFloat(text, 64); err == nil && report.Finite(number) != nil && strconv.FormatFloat(number, 'f', -1, 64) == text {
			return number
		}
		return text
	})
}

func (b *board) measureCells(m model.Measure) func(*model.Run) any {
	cell := func(_ *model.Run, value float64) any { return value }
	switch m {
	case model.Score:
		plain := results.Memoized(func(value float64) any { return report.Cell{Value: value, Text: scoreText(value, false)} })
		starred := results.Memoized(func(value float64) any {
			return report.Cell{Value: value, Text: scoreText(value, true), Flag: "score_borrowed"}
		})
		cell = func(run *model.Run, value float64) any {
			if b.data.Starred[run.ID] {
				return starred(value)
			}
			return plain(value)
		}
	case model.TokensPerKWh:
		truncated := results.Memoized(truncatedCell)
		cell = func(_ *model.Run, value float64) any { return truncated(value) }
	}
	return func(run *model.Run) any {
		if !run.Has(m) {
			return nil
		}
		return cell(run, run.Get(m))
	}
}

func truncatedCell(value float64) any {
	if whole := math.Trunc(value); whole != value && whole > 0 {
		return report.Cell{Value: value, Text: units.Fixed(whole, "", 0)}
	}
	return value
}

// scoreText pads a score without a star with a figure space, so that the digits line up.
func scoreText(score float64, starred bool) string {
	decimals := 2
	if math.Abs(score) < 1 { // an accuracy given as a fraction
		decimals = 4
	}
	if starred {
		return units.Fixed(score, "", decimals) + "*"
	}
	return units.Fixed(score, "", decimals) + "\u2007"
}

func (c column) isEmpty(runs []*model.Run) bool {
	return !slices.ContainsFunc(runs, func(run *model.Run) bool {
		cell := c.cell(run)
		return cell != nil && cell != results.Unknown
	})
}

func tabulate(columns []column, runs []*model.Run) *report.Table {
	table := &report.Table{Rows: make([][]any, len(runs))}
	for _, c := range columns {
		table.Columns = append(table.Columns, c.Column)
	}
	cells := make([]any, 0, len(runs)*len(columns))
	for i, run := range runs {
		for j := range columns {
			cells = append(cells, columns[j].cell(run))
		}
		table.Rows[i] = slices.Clip(cells[i*len(columns):])
	}
	return table
}

// rowsTable holds the runs of all hardware, each in its own order.
func (b *board) rowsTable() *report.Table {
	var shown []*model.Run
	onFront := make([]bool, len(b.runs))
	for _, t := range b.tabs {
		shown = append(shown, t.shown...)
		for i, run := range t.shown {
			onFront[run.ID] = t.onFront[i]
		}
	}
	columns := slices.DeleteFunc(b.columns(b.runs, b.measured), func(c column) bool { return !c.core && c.isEmpty(b.runs) })
	return tabulate(append(columns, column{
		Column: report.Column{Name: "pareto", Label: "On the Pareto front"},
		cell:   func(run *model.Run) any { return onFront[run.ID] },
	}), shown)
}

func (b *board) tableBlocks(t *tab) []report.Block {
	if len(t.shown) == 0 {
		return []report.Block{{Title: "Runs", Text: noRuns}}
	}
	columns := slices.DeleteFunc(b.columns(t.all, t.measured), func(c column) bool { return c.Name == "hardware" || c.isEmpty(t.all) })
	runs, marked := t.firstAndFront(maxTableRows / len(b.tabs))
	table := tabulate(arrange(columns, b.firstColumns(t, columns)), runs)
	table.Marked, table.Mark = marked, "Pareto"
	if t.hardware != "" {
		table.Common = []report.Value{{Name: "hardware", Value: t.hardware}}
	}

	var caption []string
	if len(runs) < len(t.shown) {
		caption = append(caption, fmt.Sprintf("The table holds %s of %s: the first in order, and the marked ones. shardbook run gives all of them.",
			units.Format(float64(len(runs)), ""), units.Count(len(t.shown), "run")))
	}
	switch {
	case t.ranking != nil:
		table.Mark = "best"
		caption = append(caption, "Results rank only within one model, scenario and unit.")
	case len(t.axes.objectives) == 1:
		table.Mark = "best"
	case len(table.Marked) > 0 && t.mixesWorkloads:
		caption = append(caption, "Pareto marks the runs that no other of their workload beats on "+t.axes.goals()+" together.")
	case len(table.Marked) > 0:
		caption = append(caption, "Pareto marks the runs that no other beats on "+t.axes.goals()+" together.")
	}
	if slices.ContainsFunc(t.kept, func(run *model.Run) bool { return b.data.Starred[run.ID] }) {
		caption = append(caption, "A score with * is the unquantized model's; it was not measured on that run.")
	}
	return []report.Block{{Title: "Runs", Table: table, Caption: strings.Join(caption, " ")}}
}

// firstAndFront gives the first of the shown runs and any later ones on the front, with the positions of the latter.
func (t *tab) firstAndFront(first int) (runs []*model.Run, marked []int) {
	for i, run := range t.shown {
		if t.onFront[i] {
			marked = append(marked, len(runs))
		}
		if i < first || t.onFront[i] {
			runs = append(runs, run)
		}
	}
	return runs, marked
}

// firstColumns names the columns that show until the reader chooses others.
func (b *board) firstColumns(t *tab, columns []column) []string {
	var names []string
	for _, name := range b.askedColumns() {
		if slices.ContainsFunc(columns, func(c column) bool { return c.Name == name }) {
			names = append(names, name)
		}
	}
	switch {
	case names != nil:
		return names
	case t.ranking != nil:
		return rankingFirstColumns
	}
	chosen := func(name string) bool { return name == b.p.Text("x") || name == b.p.Text("y") }
	noMainMeasure := !slices.ContainsFunc(mainMeasures, t.measured.has)
	for _, c := range columns {
		// The cost takes the place of the energy, since a laptop's screen has no room for both.
		isDisplaced := c.Name == results.Describe(model.TokensPerKWh).Name && t.measured.has(model.Cost)
		if c.main && !isDisplaced || chosen(c.Name) || noMainMeasure && c.Unit != "" {
			names = append(names, c.Name)
		}
	}
	// Quality decides the order, so its column comes early enough to be visible on a phone.
	quality := results.Describe(t.measured.quality()).Name
	if at := slices.Index(names, quality); at > 1 {
		names = slices.Insert(slices.Delete(names, at, at+1), 1, quality)
	}
	return names
}

// arrange puts the named columns first and hides the others.
func arrange(columns []column, first []string) []column {
	for i := range columns {
		columns[i].Hidden = !slices.Contains(first, columns[i].Name)
	}
	place := func(c column) int {
		if c.Hidden {
			return len(first)
		}
		return slices.Index(first, c.Name)
	}
	slices.SortStableFunc(columns, func(a, b column) int { return place(a) - place(b) })
	return columns
}

// askedColumns reads the columns key, in which "a,b" is a list too.
func (b *board) askedColumns() []string {
	return strings.FieldsFunc(strings.ToLower(strings.Join(b.p.Texts("columns"), ",")), func(r rune) bool { return r == ',' || r == ' ' })
}

func (b *board) checkColumns() error {
	if !b.p.Has("columns") {
		return nil
	}
	known := []string{"pareto"}
	for _, c := range b.columns(b.runs, results.Measures) {
		known = append(known, c.Name)
	}
	var problems []error
	for _, name := range b.askedColumns() {
		if !slices.Contains(known, name) {
			problems = append(problems, diag.Key("columns", "there is no column %q%s", name, diag.SuggestOrList(name, known)))
		}
	}
	return errors.Join(problems...)
}
