package leaderboard

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/early"
	"github.com/shardbook/shardbook/analyses/internal/engines/leaderboard/results"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// What the page of one directive may hold, shared among its hardware. A point with its tooltip
// weighs about 100 bytes.
const (
	maxScatterPoints = 3600
	maxSpeedupPairs  = 2400
	maxBoxes         = 640
	maxTableRows     = 100_000
)

// A board is the data as one set of parameters sees it.
type board struct {
	p    param.Set
	data *results.Set
	runs []*model.Run // all of them, priced, in file order
	*survey
	tabs []*tab

	variantColors func() map[string]int
}

// A tab is the runs of one hardware.
type tab struct {
	hardware string
	all      []*model.Run // in file order
	kept     []*model.Run // those that pass the filters, in file order, which is the quick one to scan
	shown    []*model.Run // the same, best first
	onFront  []bool       // for each of shown

	mixesWorkloads bool // among those kept

	*survey  // of all
	describe func(*model.Run) string
	axes     axes
	ranking  *ranking // in place of axes, for MLPerf results
	speedups func() []model.Comparison
}

func run(p param.Set, dataset engine.Dataset) (*report.Report, error) {
	b := &board{p: p, data: dataset.(*results.Set)}
	r := &report.Report{}
	r.Notices = slices.Clone(b.data.Notices)

	var priceErr error
	b.runs, priceErr = priced(r, p, b.data)
	b.survey = surveyOf(b.runs)
	if err := errors.Join(priceErr, b.checkMeasures(), b.checkColumns()); err != nil {
		return nil, err
	}
	filter := b.filter(r)
	for _, runs := range groupBy(b.runs, func(r *model.Run) string { return r.Hardware }) {
		b.tabs = append(b.tabs, b.newTab(runs, filter))
	}
	b.variantColors = sync.OnceValue(b.colorVariants)
	speedupBlocks, tableBlocks := early.Of(b.eachTab(b.speedupBlocks)), early.Of(b.eachTab(b.tableBlocks))
	speedupBlocks.Start(len(b.runs))
	for _, t := range b.tabs {
		t.order(p)
	}
	b.hintAxes(r)
	b.answer(r)

	r.AddTable("rows", b.rowsTable)
	r.AddTable("speedups", b.speedupsTable)
	r.AddTable("speedups_by_arch", b.speedupsByArchTable)
	r.Show("scatter", func() []report.Block {
		tableBlocks.Start(len(b.runs))
		return b.eachTab(b.chartBlocks)()
	})
	r.Show("rows", tableBlocks)
	r.Show("speedups", speedupBlocks)
	b.showTexts(r)
	b.data.Reading.AddTo(r)
	return r, nil
}

func (b *board) newTab(runs []*model.Run, filter model.Filter) *tab {
	kept := filter.Apply(runs)
	if len(kept) == len(runs) {
		kept = runs // one list less to hold
	}
	t := &tab{hardware: runs[0].Hardware, all: runs, kept: kept, shown: slices.Clone(kept)}
	t.speedups = sync.OnceValue(func() []model.Comparison { return model.Speedups(kept, runs) })
	if t.survey = b.survey; len(runs) < len(b.runs) {
		t.survey = surveyOf(runs)
	}
	t.describe, t.mixesWorkloads = b.describer(t), t.workloads.varies() && varies(kept, workloadOf)
	if b.data.IsSubmission(runs[0]) {
		t.rank(b.data)
	}
	return t
}

// order sorts the runs and finds their front, unless they are MLPerf results.
func (t *tab) order(p param.Set) {
	if t.ranking == nil {
		t.axes = chooseAxes(p, t.measured)
		model.Sort(t.shown, t.measured.order()...)
		t.onFront = t.fronts()
	}
}

// fronts finds a Pareto front within each workload, since the runs of a lighter workload would beat all others.
func (t *tab) fronts() []bool {
	runs, objectives := t.shown, t.axes.objectives
	if !t.mixesWorkloads {
		return model.Front(runs, objectives...)
	}
	positions := make([]int, len(runs))
	for i := range positions {
		positions[i] = i
	}
	onFront := make([]bool, len(runs))
	for _, group := range groupBy(positions, func(i int) string { return runs[i].Workload }) {
		alike := make([]*model.Run, len(group))
		for i, position := range group {
			alike[i] = runs[position]
		}
		for i, isOn := range model.Front(alike, objectives...) {
			onFront[group[i]] = isOn
		}
	}
	return onFront
}

// share gives one hardware its part of a budget of points, minus the size of its axes and legends.
func (b *board) share(points int) int {
	const overhead = 50
	return points/len(b.tabs) - overhead
}

// mainTab labels the inner tab that holds the scatter and the table.
const mainTab = "Leaderboard"

// eachTab builds blocks for every hardware, and files them under its tab.
func (b *board) eachTab(build func(*tab) []report.Block) func() []report.Block {
	return func() []report.Block {
		var blocks []report.Block
		for _, t := range b.tabs {
			for _, block := range build(t) {
				if block.Tabs == nil {
					block.Tabs = []string{mainTab}
				}
				if len(b.tabs) > 1 {
					block.Tabs = append([]string{t.hardware}, block.Tabs...)
				}
				blocks = append(blocks, block)
			}
		}
		return blocks
	}
}

func (b *board) showTexts(r *report.Report) {
	if about := strings.TrimSpace(b.p.Text("about")); about != "" {
		r.Show("about", func() []report.Block { return []report.Block{{Tabs: []string{"About"}, Text: about}} })
	}
	if citation := strings.TrimSpace(b.p.Text("citation")); citation != "" {
		r.Show("citation", func() []report.Block { return []report.Block{{Title: "Citation", Folded: true, Code: citation}} })
	}
}
