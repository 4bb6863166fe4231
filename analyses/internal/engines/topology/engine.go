// Package topology is the topology engine: its parameters and its report.
package topology

import (
	"errors"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/topology"
)

// maxGPUsPerNode leaves room to treat a whole NVLink domain as one node.
const maxGPUsPerNode = 4096

var anySize = param.Between(1, model.MaxGPUs)

// Engine is the topology engine.
var Engine = &engine.Engine{
	Name:     "topology",
	Summary:  "Shows which GPU does what in a parallel layout, and which groups cross nodes.",
	Reserved: true,
	Live:     true,
	Params: param.Schema{
		{Name: "nodes", Label: "Nodes", Group: "Cluster", Kind: param.Int, Default: 8, Range: anySize, Help: "Nodes in the cluster."},
		{Name: "gpus_per_node", Label: "GPUs per node", Group: "Cluster", Kind: param.Int, Default: 8, Range: param.Between(1, maxGPUsPerNode), Help: "GPUs in each node."},
		{Name: "tp", Label: "Tensor parallel", Group: "Layout", Kind: param.Int, Default: 1, Range: anySize, Help: "The GPUs that share each layer."},
		{Name: "pp", Label: "Pipeline parallel", Group: "Layout", Kind: param.Int, Default: 1, Range: anySize, Help: "The stages that the layers are cut into."},
		{Name: "cp", Label: "Context parallel", Group: "Layout", Kind: param.Int, Default: 1, Range: anySize, Help: "The GPUs that share each sequence."},
		{Name: "ep", Label: "Expert parallel", Group: "Layout", Kind: param.Int, Default: 1, Range: anySize, Help: "The GPUs that a layer's experts are spread over."},
		{
			Name: "etp", Label: "Expert tensor parallel", Group: "Layout", Kind: param.Int, Range: anySize, Auto: "tp", Level: param.Advanced,
			Help: "The GPUs that share each expert.",
		},
		{
			Name: "order", Label: "Rank order", Group: "Layout", Kind: param.Text, Default: model.DefaultOrder,
			Examples: append([]string{model.DefaultOrder}, model.Presets()...), Help: "The axes joined by hyphens, with the fastest-varying first, or the name of a framework.",
		},
		{
			Name: "link_domain", Label: "GPUs per link domain", Group: "Cluster", Kind: param.Int, Range: anySize, Auto: "a node", Level: param.Advanced,
			Help: "GPUs that share the fast link, such as 72 in a GB200 rack.",
		},
		{
			Name: "nodes_per_row", Label: "Nodes per row", Group: "Drawing", Kind: param.Int, Range: anySize, Auto: "8, or as fits best", Level: param.Advanced,
			Help: "Nodes in each row of the drawing.",
		},
		{
			Name: "color_by", Label: "Colour by", Group: "Drawing", Kind: param.Text, Default: "dp", Choices: []string{"dp", "tp", "cp", "pp", "ep", "etp"},
			Level: param.AuthorOnly, Help: "The axis that sets the colours, until the reader chooses another.",
		},
		{
			Name: "hosts", Label: "Host names", Group: "Drawing", Kind: param.TextList, Level: param.AuthorOnly,
			Help: `Names of the nodes, such as "gpu[01-08]". They are published.`,
		},
	},
	Blocks: []engine.BlockInfo{
		{Name: "cluster", Help: "The cluster, node by node."},
		{Name: "crossings", Help: "For each axis, how its groups lie across nodes."},
		{Name: "advice", Help: "The nearest layouts with no idle GPU and tp inside nodes. Shown only when named."},
		{Name: "gpus", Help: "Every GPU's node, replica and stage. Shown only when named."},
		{Name: "groups", Help: "Every group's ranks and nodes. Shown only when named."},
	},
	Run: run,
}

// A scenario is a layout with what the author said of it.
type scenario struct {
	*model.Layout
	config model.Config
	hosts  []string // of the first nodes; may be empty
	// domain is the GPUs that share the fast link, or 0 if that is a node.
	domain int
}

// usesNetwork reports whether some group of an axis leaves its link domain.
func (s *scenario) usesNetwork(axis model.Axis) bool { return s.InDomains(s.domain).CrossesNodes(axis) }

// unit names what shares the fast link.
func (s *scenario) unit() string {
	if s.domain == 0 {
		return "node"
	}
	return "link domain"
}

func run(p param.Set, _ engine.Dataset) (*report.Report, error) {
	config := model.Config{
		Nodes: p.Int("nodes"), GPUsPerNode: p.Int("gpus_per_node"), Order: p.Text("order"),
		TP: p.Int("tp"), CP: p.Int("cp"), PP: p.Int("pp"), EP: p.Int("ep"), ETP: p.Int("etp"),
	}
	var problems diag.List
	layout, err := model.New(config)
	if refusal, ok := errors.AsType[*model.ConfigError](err); ok {
		problems = append(problems, diag.Key(refusal.Field, "%s", refusal.Reason))
	}
	hosts, err := expandHosts(p.Texts("hosts"))
	if err != nil {
		problems = append(problems, diag.Key("hosts", "hosts %v", err))
	}
	if problems != nil {
		return nil, problems
	}

	const workPerGPU = 0.02
	r := &report.Report{Work: workPerGPU * float64(config.Nodes*config.GPUsPerNode)}
	s := &scenario{Layout: layout, config: config, hosts: hosts[:min(len(hosts), config.Nodes)]}
	if p.Int("link_domain") != config.GPUsPerNode {
		s.domain = p.Int("link_domain")
	}
	advice := s.advise()
	s.answer(r)
	s.warn(r, advice)
	if len(hosts) > 0 && len(hosts) != config.Nodes {
		r.Info("hosts names %d nodes and the cluster has %d; names go to nodes in order.", len(hosts), config.Nodes)
	}

	perRow := p.Int("nodes_per_row")
	if !p.Has("nodes_per_row") && config.Nodes <= usualPerRow*usualPerRow && s.domain%(usualPerRow*config.GPUsPerNode) == 0 {
		perRow = usualPerRow
		r.Settle("nodes_per_row", perRow)
	}
	r.Show("cluster", func() []report.Block { return []report.Block{s.cluster(perRow, model.Axis(p.Text("color_by")))} })
	r.Show("crossings", func() []report.Block {
		return []report.Block{{Title: "Which groups cross nodes", Table: s.crossings()}}
	})
	s.addList(r, "gpus", s.gpus)
	s.addList(r, "groups", s.groups)
	r.AddTable("crossings", s.crossings)
	r.AddTable("advice", func() *report.Table { return adviceTable(advice) })
	return r, nil
}
