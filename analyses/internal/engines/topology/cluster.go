package topology

import (
	"fmt"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/topology"
	"github.com/shardbook/shardbook/analyses/units"
)

const usualPerRow = 8

// clusterData feeds the theme's cluster drawing. A rank's coordinate on an axis is
// rank / stride % size, so the data is as small for 131,072 GPUs as for 8.
type clusterData struct {
	Nodes       int `json:"nodes"`
	GPUsPerNode int `json:"gpusPerNode"`
	// DomainNodes is the nodes in a link domain, if that is a whole number above 1.
	DomainNodes int           `json:"domainNodes,omitempty"`
	Working     int           `json:"working"`
	PerRow      int           `json:"perRow"` // 0 leaves it to the drawing
	ColorBy     model.Axis    `json:"colorBy"`
	Axes        []clusterAxis `json:"axes"`
	Hosts       []string      `json:"hosts,omitempty"`
}

type clusterAxis struct {
	Name   model.Axis `json:"name"`
	Size   int        `json:"size"`
	Stride int        `json:"stride"`
}

func (s *scenario) cluster(perRow int, colorBy model.Axis) report.Block {
	data := clusterData{
		Nodes: s.config.Nodes, GPUsPerNode: s.config.GPUsPerNode, Working: s.Working(),
		PerRow: perRow, ColorBy: colorBy, Hosts: s.hosts,
	}
	caption := "Point at a GPU to see its groups, and click to keep them. Ranks, replicas and stages count from 0."
	if s.domain > 0 && s.domain%s.config.GPUsPerNode == 0 {
		data.DomainNodes = s.domain / s.config.GPUsPerNode
		caption = fmt.Sprintf("Each outline is a link domain of %s. %s", units.Count(s.domain, "GPU"), caption)
	}
	for _, axis := range s.Axes() {
		data.Axes = append(data.Axes, clusterAxis{axis, s.Size(axis), s.Stride(axis)})
	}
	alt := fmt.Sprintf("%s of %s, divided into %s of %s in the order %s, with %s idle.",
		units.Count(s.config.Nodes, "node"), units.Count(s.config.GPUsPerNode, "GPU"),
		units.Count(s.Size(model.DP), "replica"), s.product(), s.Order(), units.Count(s.Idle(), "GPU"))

	// The drawing sets its own height once it knows its width; this holds its place, and that of its controls.
	const rowHeight, tallest, controls = 190, 640, 150
	height := tallest
	if perRow > 0 {
		height = min(rowHeight*((s.config.Nodes+perRow-1)/perRow), tallest)
	}
	return report.Block{
		Title:   "Placement",
		Caption: caption,
		Chart:   chart.Custom("cluster", alt, height+controls, data),
	}
}
