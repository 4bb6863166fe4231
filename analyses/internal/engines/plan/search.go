package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// How much of a search a page shows. The table of the results has all of it.
const (
	shownLayouts  = 10
	listedLayouts = 100
	// sampledLayouts are drawn beside the listed ones and the front.
	sampledLayouts = 250
	// drawnSlowdown keeps very slow layouts from squeezing the rest into a corner of the chart.
	drawnSlowdown = 2
)

// About the microseconds that a search spends on a layout that fits, and on one that it rules out.
const workPerLayout, workPerExclusion = 3, 1

var layoutColumns = []report.Column{
	{Name: "tp", Label: "tp"}, {Name: "pp", Label: "pp"}, {Name: "cp", Label: "cp"}, {Name: "ep", Label: "ep"}, {Name: "etp", Label: "etp"}, {Name: "dp", Label: "dp"},
	{Name: "virtual_stages", Label: "Virtual", Help: "Pipeline stages on each GPU."},
	{Name: "micro_batch", Label: "Micro-batch"}, {Name: "recompute", Label: "Recompute"},
	{Name: "recompute_modules", Label: "Modules", Hidden: true}, {Name: "zero", Label: "ZeRO"},
}

func layoutCells(e *model.Estimate) []any {
	l := e.Scenario.Layout
	return []any{l.TP, l.PP, l.CP, l.EP, cmp.Or(l.ETP, l.TP), e.DP, l.VirtualStages, l.MicroBatch, string(l.Recompute), strings.Join(l.Modules.Names(), ","), l.ZeRO}
}

func layoutName(e *model.Estimate) string {
	return fmt.Sprintf("%s, ZeRO %d", choicesName(e.Scenario.Layout, e.DP), e.Scenario.Layout.ZeRO)
}

// choicesName names the choices that differ from their neutral values. A dp of 0 is unknown.
func choicesName(l model.Layout, dp int) string {
	above1 := func(format string, size int) string {
		if size <= 1 {
			return ""
		}
		return fmt.Sprintf(format, size)
	}
	join := func(separator string, parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
	}
	split := join(" × ", above1("tp %d", l.TP), above1("cp %d", l.CP), above1("pp %d", l.PP), above1("dp %d", dp))
	if split == "" {
		split = "tp 1 × pp 1"
	}
	recompute := ""
	if l.Recompute != model.RecomputeNone {
		recompute = string(l.Recompute) + " recomputation"
	}
	if modules := l.Modules.Names(); modules != nil && !slices.Equal(modules, []string{"core_attn"}) {
		recompute += " of " + strings.Join(modules, " + ")
	}
	etp := ""
	if l.ETP != 0 {
		etp = fmt.Sprint("etp ", l.ETP)
	}
	return join(", ", split, above1("ep %d", l.EP), etp, above1("%d virtual stages", l.VirtualStages), above1("micro-batch %d", l.MicroBatch), recompute)
}

// held lists the choices that a search leaves alone: those of `hold`, and those that a sweep sets.
func held(p param.Set) []string {
	names := slices.Concat(p.Texts("hold"), p.Swept())
	if slices.Contains(names, "recompute_modules") {
		names = append(names, "recompute")
	}
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(model.Searched(), name) })
}

// layoutKeys gives the parameters that describe a search's layout without the search.
func layoutKeys(e *model.Estimate) param.Table {
	keys := param.Table{{Key: "search", Value: false}}
	for i, value := range layoutCells(e) {
		if name := layoutColumns[i].Name; slices.Contains(model.Searched(), name) {
			keys = append(keys, param.Entry{Key: name, Value: value})
		}
	}
	if e.Scenario.Model.Experts.Count == 0 {
		keys = keys.Without("etp")
	}
	if modules := e.Scenario.Layout.Modules.Names(); modules != nil {
		keys = append(keys, param.Entry{Key: "recompute_modules", Value: param.ListOf(modules)})
	}
	return keys
}

func (a *analysis) addSearch(r *report.Report) {
	r.Work += workPerLayout * float64(len(a.ranking.Fitting))
	for _, excluded := range a.ranking.RuledOut {
		r.Work += workPerExclusion * float64(excluded.Count)
	}
	r.Proposal = &report.Proposal{Label: "Use this layout", Changes: layoutKeys(a.Estimate)}
	r.AddTable("layouts", func() *report.Table { return a.layoutsTable(len(a.ranking.Fitting)) })
	r.AddTable("ruled_out", a.ruledOutTable)
	r.Show("layouts", a.layoutsBlocks)
	r.Show("ruled_out", func() []report.Block {
		if len(a.ranking.RuledOut) == 0 {
			return nil
		}
		return []report.Block{{
			Title: "Why others were ruled out", Table: a.ruledOutTable(),
			Caption: "A split of the GPUs that breaks a rule counts once. The example for memory is the layout that is closest to fitting.",
		}}
	})
}

func (a *analysis) layoutsBlocks() []report.Block {
	fitting := len(a.ranking.Fitting)
	if fitting == 0 {
		return []report.Block{{Title: "Layouts", Text: "No layout fits. What follows describes the one that needs least memory."}}
	}
	drawing, drawn := a.layoutsChart()
	blocks := []report.Block{
		{
			Title: "Step time against memory", Chart: drawing,
			Caption: fmt.Sprintf("Shows %d of the %s that fit: the fastest, the Pareto front and a sample of the rest, up to %d times the best step time.",
				drawn, units.Format(float64(fitting), ""), drawnSlowdown),
		},
		{Title: "Fastest layouts", Table: a.layoutsTable(shownLayouts), Caption: "Differences of a few percent are within the estimate's error: try the first few."},
	}
	if fitting > shownLayouts {
		table := a.layoutsTable(listedLayouts)
		blocks = append(blocks, report.Block{Title: fmt.Sprintf("The fastest %d", len(table.Rows)), Table: table, Folded: true})
	}
	return blocks
}

func (a *analysis) layoutsTable(limit int) *report.Table {
	table := &report.Table{Columns: slices.Concat([]report.Column{
		{Name: "rank", Label: "#", Unit: units.Index},
		{Name: "step_time_s", Label: "Step", Unit: "s"},
		{Name: "required_memory_gib", Label: "Memory", Unit: "GiB", Help: "Needed on the fullest GPU, reserve included."},
		{Name: "tight", Label: "Fit", Help: "A tight fit has under a tenth of the memory to spare."},
	}, layoutColumns, []report.Column{
		{Name: "mfu", Label: "MFU", Unit: units.Fraction},
		{Name: "tokens_per_s", Label: "Tokens/s", Unit: units.Compact, Hidden: true},
		{Name: "peak_memory_gib", Label: "Tensors", Unit: "GiB", Hidden: true},
		{Name: "headroom_gib", Label: "Headroom", Unit: "GiB", Hidden: true},
		{Name: "pareto", Label: "Pareto", Help: "Every faster layout needs more memory."},
	})}
	for i := range table.Columns {
		if table.Columns[i].Name == "ep" || table.Columns[i].Name == "etp" {
			table.Columns[i].Hidden = a.Scenario.Model.Experts.Count == 0
		}
	}
	front := a.ranking.Front()
	for i, e := range a.ranking.Fitting[:min(limit, len(front))] {
		fit := report.Cell{Value: false, Text: "roomy"}
		if e.Tight() {
			fit = report.Cell{Value: true, Text: "⚠ tight"}
		}
		table.Add(slices.Concat([]any{i + 1, e.Time.Total(), e.Required() / gib, fit}, layoutCells(e),
			[]any{e.MFU(), e.TokensPerSecond(), e.Allocated() / gib, e.Headroom() / gib, front[i]})...)
		if i < listedLayouts {
			table.Changes = append(table.Changes, layoutKeys(e))
		}
	}
	return table
}

func (a *analysis) layoutsChart() (drawing *report.Chart, drawn int) {
	roomy := chart.Series{Name: "Fits", Mark: chart.Points, Color: 1}
	tight := chart.Series{Name: "Tight fit", Mark: chart.Points, Color: 2}
	line := chart.Series{Name: "Pareto front", Mark: chart.Line, Role: chart.Outline}
	add := func(series *chart.Series, e *model.Estimate) {
		series.X, series.Y = append(series.X, significantDigits(e.Required()/gib, 4)), append(series.Y, significantDigits(e.Time.Total(), 4))
		series.Labels = append(series.Labels, layoutName(e))
	}
	front := a.ranking.Front()
	inView := a.ranking.Fitting
	if end := slices.IndexFunc(inView, func(e *model.Estimate) bool { return e.Time.Total() > drawnSlowdown*a.Time.Total() }); end > 0 {
		inView = inView[:end]
	}
	stride := 1 + len(inView)/sampledLayouts
	for i, e := range inView {
		if i >= listedLayouts && !front[i] && i%stride != 0 {
			continue
		}
		if drawn++; e.Tight() {
			add(&tight, e)
		} else {
			add(&roomy, e)
		}
		if front[i] {
			add(&line, e)
		}
	}
	return chart.XY{
		Alt:    "Step time against memory for the layouts that fit. The fastest is " + layoutName(a.Estimate) + ".",
		X:      chart.Axis{Name: "Memory needed per GPU", Unit: "GiB"},
		Y:      chart.Axis{Name: "Step time", Unit: "s"},
		Series: slices.DeleteFunc([]chart.Series{roomy, tight, line}, func(s chart.Series) bool { return s.X == nil }),
		Rules:  []chart.Rule{{Label: "Capacity", At: a.Scenario.Cluster.GPU.MemoryGiB, OnX: true}},
	}.Build(), drawn
}

func (a *analysis) ruledOutTable() *report.Table {
	table := &report.Table{Columns: []report.Column{{Name: "reason", Label: "Reason"}, {Name: "count", Label: "Layouts"}, {Name: "example", Label: "Example"}}}
	for _, excluded := range a.ranking.RuledOut {
		example := choicesName(excluded.Example, 0)
		if miss := a.ranking.NearestMiss; miss != nil && miss.Scenario.Layout == excluded.Example {
			example = layoutName(miss)
		}
		table.Add(excluded.Rule, excluded.Count, example)
	}
	return table
}
