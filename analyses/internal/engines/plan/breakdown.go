package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

func (a *analysis) addBreakdowns(r *report.Report) {
	r.AddTable("memory", a.memoryTable)
	r.AddTable("time", a.timeTable)
	r.AddTable("traffic", a.trafficTable)
	r.Show("memory", func() []report.Block {
		return []report.Block{{
			Title: "Memory per GPU", Chart: a.memoryChart(),
			Caption: fmt.Sprintf("Tensors peak at %s. The reserve is for fragmentation and buffers.", rough(a.Allocated()/gib, "GiB")),
		}}
	})
	r.Show("time", func() []report.Block {
		return []report.Block{{
			Title: "Step time by cause", Chart: a.timeChart(),
			Caption: fmt.Sprintf("With %s. Traffic counts only where computation does not hide it.", kernelNames[a.asked.kernels]),
		}}
	})
	r.Show("traffic", func() []report.Block {
		if len(a.Traffic) == 0 {
			return []report.Block{{Title: "Traffic", Text: "One GPU sends nothing."}}
		}
		return []report.Block{{Title: "Traffic per GPU and step", Table: a.trafficTable()}}
	})
	r.Show("memory", func() []report.Block {
		return []report.Block{{Title: "Memory in numbers", Table: a.memoryTable(), Folded: true}}
	})
	r.Show("time", func() []report.Block {
		return []report.Block{{Title: "Step time in numbers", Table: a.timeTable(), Folded: true}}
	})
}

var memoryParts = []struct {
	name, label string
	bytes       func(model.Memory) float64
}{
	{"weights", "Weights", func(m model.Memory) float64 { return m.Weights }},
	{"gradients", "Gradients", func(m model.Memory) float64 { return m.Gradients }},
	{"optimizer", "Optimizer", func(m model.Memory) float64 { return m.Optimizer }},
	{"activations", "Activations", func(m model.Memory) float64 { return m.Activations + m.Temporaries }},
	{"logits", "Logits", func(m model.Memory) float64 { return m.Logits }},
	{"reserve", "Reserve", func(m model.Memory) float64 { return m.Reserve }},
}

// fullest is the GPU of the pipeline that holds most in tensors.
func (a *analysis) fullest() model.Memory {
	return slices.MaxFunc([]model.Memory{a.FirstStage, a.InnerStage, a.LastStage}, func(a, b model.Memory) int { return cmp.Compare(a.Allocated(), b.Allocated()) })
}

func (a *analysis) memoryTable() *report.Table {
	alike := a.Scenario.Layout.PP == 1
	table := &report.Table{Columns: []report.Column{
		{Name: "part", Label: "Part"},
		{Name: "gib", Label: "Fullest GPU", Unit: "GiB"},
		{Name: "first_stage_gib", Label: "First stage", Unit: "GiB", Hidden: alike},
		{Name: "last_stage_gib", Label: "Last stage", Unit: "GiB", Hidden: alike},
	}}
	for _, part := range memoryParts {
		table.Add(report.Cell{Value: part.name, Text: part.label}, part.bytes(a.fullest())/gib, part.bytes(a.FirstStage)/gib, part.bytes(a.LastStage)/gib)
	}
	return table
}

func (a *analysis) memoryChart() *report.Chart {
	names, stages := []string{"First stage", "Last stage"}, []model.Memory{a.FirstStage, a.LastStage}
	if a.Scenario.Layout.PP == 1 {
		names, stages = []string{"Each GPU"}, stages[:1]
	} else if a.InnerStage.Required() > a.FirstStage.Required() {
		names, stages = slices.Insert(names, 1, "Fullest between"), slices.Insert(stages, 1, a.InnerStage)
	}
	capacity := a.Scenario.Cluster.GPU.MemoryGiB
	xy := chart.XY{
		Alt: fmt.Sprintf("Memory on one GPU by part: %s needed, of %s.", rough(a.Required()/gib, "GiB"), units.Format(capacity, "GiB")),
		X:   chart.Axis{Name: "Memory", Unit: "GiB"},
		Y:   chart.Axis{Categories: names},
	}
	if a.Required()/gib >= capacity/10 { // a line further away would make the parts too small to see
		xy.Rules = []chart.Rule{{Label: "Capacity", At: capacity, OnX: true}}
	}
	for _, part := range memoryParts {
		series := chart.Series{Name: part.label, Mark: chart.Bar, Stack: true}
		if part.name == "reserve" {
			series.Role = chart.Muted
		}
		for i, stage := range stages {
			series.X, series.Y = append(series.X, part.bytes(stage)/gib), append(series.Y, float64(i))
		}
		xy.Series = append(xy.Series, series)
	}
	return xy.Build()
}

type cause struct {
	name, label, kind string
	seconds           float64
}

var causeKinds = []string{"Computation", "Traffic", "Waiting"}

// causes lists where the time goes, the largest first.
func (a *analysis) causes() []cause {
	t, computation, traffic, waiting := a.Time, causeKinds[0], causeKinds[1], causeKinds[2]
	causes := slices.DeleteFunc([]cause{
		{"matmul", "Matrix products", computation, t.Matmul},
		{"attention", "Attention", computation, t.Attention},
		{"elementwise", "Element-wise", computation, t.Elementwise},
		{"recompute", "Recomputation", computation, t.Recompute},
		{"head", "Output layer", computation, t.Head},
		{"optimizer", "Optimizer", computation, t.Optimizer},
		{"tp", "tp traffic", traffic, t.TP},
		{"cp", "cp traffic", traffic, t.CP},
		{"ep", "ep traffic", traffic, t.EP},
		{"pp", "pp traffic", traffic, t.PP},
		{"dp", "dp traffic", traffic, t.DP},
		{"launch", "Kernel launches", waiting, t.Launch},
		{"bubble", "Pipeline bubble", waiting, t.Bubble},
	}, func(c cause) bool { return math.Abs(c.seconds) < 1e-12*t.Total() })
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(float32(b.seconds), float32(a.seconds)) })
	return causes
}

func (a *analysis) timeTable() *report.Table {
	table := &report.Table{Columns: []report.Column{
		{Name: "cause", Label: "Cause"}, {Name: "seconds", Label: "Time", Unit: "s"}, {Name: "share", Label: "Share", Unit: units.Fraction},
	}}
	for _, c := range a.causes() {
		table.Add(report.Cell{Value: c.name, Text: c.label}, c.seconds, c.seconds/a.Time.Total())
	}
	return table
}

func (a *analysis) timeChart() *report.Chart {
	causes := a.causes()
	xy := chart.XY{
		Alt: fmt.Sprintf("The time of one step by cause. The largest is %s, at %s.", causes[0].label, rough(causes[0].seconds, "s")),
		X:   chart.Axis{Name: "Time per step", Unit: "s"},
	}
	for _, c := range causes {
		xy.Y.Categories = append(xy.Y.Categories, c.label)
	}
	for color, kind := range causeKinds {
		series := chart.Series{Name: kind, Mark: chart.Bar, Stack: true, Color: color + 1}
		for i, c := range causes {
			if c.kind == kind {
				series.X, series.Y = append(series.X, c.seconds), append(series.Y, float64(i))
				series.Callouts = append(series.Callouts, units.Fixed(c.seconds/a.Time.Total(), units.Fraction, 1))
			}
		}
		if series.X != nil {
			xy.Series = append(xy.Series, series)
		}
	}
	return xy.Build()
}

var cargo = map[topology.Axis]string{
	topology.TP: "activations", topology.CP: "keys and values", topology.EP: "routed tokens", topology.ETP: "routed tokens",
	topology.PP: "stage outputs", topology.DP: "gradients, weights",
}

func (a *analysis) trafficTable() *report.Table {
	table := &report.Table{Columns: []report.Column{
		{Name: "axis", Label: "Axis"},
		{Name: "carries", Label: "Carries"},
		{Name: "group_size", Label: "GPUs", Help: "The GPUs in one group. Gradients are summed over dp × cp."},
		{Name: "link", Label: "Link", Help: "The slowest link that a group crosses."},
		{Name: "bytes", Label: "Sent", Unit: units.Bytes},
		{Name: "seconds", Label: "On the wire", Unit: "s"},
		{Name: "exposed_s", Label: "Not hidden", Unit: "s"},
	}}
	for _, t := range a.Traffic {
		link := report.Cell{Value: "intra-node", Text: "inside a node"}
		if t.UsesNetwork {
			link = report.Cell{Value: "inter-node", Text: "between nodes"}
		} else if t.CrossesNodes {
			link = report.Cell{Value: "link-domain", Text: "inside a link domain"}
		}
		table.Add(string(t.Axis), cargo[t.Axis], t.GroupSize, link, t.Bytes, t.Seconds, t.Exposed)
	}
	return table
}
