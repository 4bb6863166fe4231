package topology

import (
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

var axisNames = map[model.Axis]string{
	model.TP: "tensor", model.CP: "context", model.DP: "data", model.PP: "pipeline",
	model.EP: "expert", model.ETP: "expert tensor", model.EDP: "expert data",
}

func (s *scenario) crossings() *report.Table {
	table := &report.Table{Columns: []report.Column{
		{Name: "kind", Label: "Axis"},
		{Name: "size", Label: "Size"},
		{Name: "groups", Label: "Groups"},
		{Name: "cross_node_groups", Label: "Across nodes", Help: "Groups that touch more than one node."},
		{Name: "nodes_per_group", Label: "Nodes per group", Help: "The most nodes that one group touches."},
		{Name: "stride", Label: "Stride", Help: "The difference in rank between neighbours in a group."},
	}}
	if s.domain > 0 {
		table.Columns = append(table.Columns, report.Column{Name: "cross_domain_groups", Label: "Across domains", Help: "Groups that use the network."})
	}
	axes := s.sharedAxes()
	if axes == nil {
		axes = []model.Axis{model.DP}
	}
	for _, axis := range axes {
		name := report.Cell{Value: string(axis), Text: fmt.Sprintf("%s (%s)", axis, axisNames[axis])}
		row := []any{name, s.Size(axis), s.Working() / s.Size(axis), s.CrossNodeGroups(axis), s.NodesPerGroup(axis), s.Stride(axis)}
		if s.domain > 0 {
			row = append(row, s.InDomains(s.domain).CrossNodeGroups(axis))
		}
		table.Add(row...)
	}
	return table
}

// maxShownRanks is how much of the cluster a page lists GPU by GPU, or group by group.
const maxShownRanks = 1 << 14

// addList registers a table that grows with the cluster, and is built for the ranks below a bound.
func (s *scenario) addList(r *report.Report, name string, build func(ranks int) *report.Table) {
	r.AddTable(name, func() *report.Table { return build(s.GPUs()) })
	r.Offer(name, func() []report.Block {
		block := report.Block{Table: build(min(s.GPUs(), maxShownRanks))}
		if s.GPUs() > maxShownRanks {
			block.Caption = fmt.Sprintf(`This covers the first %s of %s; "shardbook run" gives them all.`, units.Format(maxShownRanks, ""), units.Count(s.GPUs(), "GPU"))
		}
		return []report.Block{block}
	})
}

func (s *scenario) gpus(ranks int) *report.Table {
	table := &report.Table{Rows: make([][]any, 0, ranks), Columns: []report.Column{
		{Name: "rank", Label: "Rank", Unit: units.Index},
		{Name: "node", Label: "Node", Unit: units.Index},
		{Name: "replica", Label: "Replica", Unit: units.Index},
		{Name: "stage", Label: "Stage", Unit: units.Index},
	}}
	if len(s.hosts) > 0 {
		table.Columns = append(table.Columns, report.Column{Name: "host", Label: "Host"})
	}
	for rank := range ranks {
		row, node := make([]any, len(table.Columns)), s.Node(rank)
		row[0], row[1] = rank, node
		if rank < s.Working() {
			row[2], row[3] = s.Coordinate(model.DP, rank), s.Coordinate(model.PP, rank)
		}
		if node < len(s.hosts) {
			row[4] = s.hosts[node]
		}
		table.Add(row...)
	}
	return table
}

// groups lists those that have a member among the first ranks.
func (s *scenario) groups(ranks int) *report.Table {
	rows := 0
	for _, axis := range s.Axes() {
		rows += min(ranks, s.Working()/s.Size(axis))
	}
	table := &report.Table{Rows: make([][]any, 0, rows), Columns: []report.Column{
		{Name: "kind", Label: "Axis"},
		{Name: "ranks", Label: "Ranks", Unit: units.Index},
		{Name: "nodes", Label: "Nodes", Unit: units.Index},
	}}
	for _, axis := range s.Axes() {
		var kind any = string(axis)
		for first := range s.Leaders(axis) {
			if first >= ranks {
				break
			}
			members := s.Group(axis, first)
			nodes := make([]int, len(members))
			for i, rank := range members {
				nodes[i] = s.Node(rank)
			}
			table.Add(kind, members, slices.Compact(nodes))
		}
	}
	return table
}
