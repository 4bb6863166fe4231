// Package plan estimates the memory, traffic and step time of training a transformer on a
// cluster, and searches for the best way to divide the work.
//
// Describe a [Scenario], then call [Scenario.Estimate] or [Scenario.Search]. The estimate adds up
// arithmetic, memory traffic and collectives for the busiest pipeline stage, in training with Adam.
// Package topology says which links the collectives cross, and package schedule how long the
// pipeline idles and how many activations it keeps.
//
// Its fitted constants come from published runs, and may be refitted in a later release.
// [Calibrate] adjusts them to your own runs.
package plan

import (
	"cmp"

	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/topology"
)

// A Scenario is one training run.
type Scenario struct {
	Model   Shape
	Cluster Cluster
	Layout  Layout
	// SeqLen is in tokens, and GlobalBatch in sequences per step.
	SeqLen, GlobalBatch int

	// Strategy is the pipeline schedule. Empty means 1F1B, interleaved if there are virtual stages.
	Strategy         schedule.Strategy
	SequenceParallel bool // has no effect without tensor parallelism
	FlashAttention   bool
	GradientBytes    int // 2 or 4; 0 means 4
	// Overlap is the share of traffic that is hidden where there is computation to hide it behind,
	// such as [UsualOverlap]. ZeRO 2 and 3 overlap their traffic by at least that much anyway.
	Overlap float64

	Precision   Precision
	MomentBytes int // of each of Adam's two moments: 2 or 4; 0 means 4
	// MTPLayers predict further tokens. Each is one more layer, and one more pass through the output layer.
	MTPLayers int
	// Calibration adjusts the estimate to measured runs. It may be nil.
	Calibration *Calibration
}

// A Cluster is identical nodes on one network.
type Cluster struct {
	GPU                GPU
	Nodes, GPUsPerNode int
	NetworkGbps        float64 // gigabits per second for each GPU, one way
	Order              string  // of ranks, as in [topology.Config]; empty means "megatron"
	LinkDomain         int     // GPUs that share the fast link; 0 means a node
}

// GPUs counts the whole cluster.
func (c Cluster) GPUs() int { return c.Nodes * c.GPUsPerNode }

// A Layout is the choices that a search makes. Data parallelism takes the GPUs that are left.
type Layout struct {
	TP, PP, CP, EP int // 0 means 1
	VirtualStages  int // per GPU; 0 means 1
	MicroBatch     int // sequences; 0 means 1
	Recompute      Recompute
	// ZeRO shards over the data-parallel ranks: 1 the optimizer, 2 also gradients, 3 also weights.
	ZeRO int
	// ETP is the tensor parallel size of the experts; 0 means TP.
	ETP int
	// Modules is what selective recomputation drops.
	Modules Modules
}

func (l *Layout) expertTP() int { return cmp.Or(l.ETP, l.TP) }

// filled works out every default, and drops the choices that have no effect.
func (s Scenario) filled() Scenario {
	s.Model = s.Model.Filled()
	s.Cluster.Order = cmp.Or(s.Cluster.Order, "megatron")
	s.Cluster.LinkDomain = cmp.Or(s.Cluster.LinkDomain, s.Cluster.GPUsPerNode)
	s.GradientBytes, s.MomentBytes, s.Precision = cmp.Or(s.GradientBytes, 4), cmp.Or(s.MomentBytes, 4), cmp.Or(s.Precision, BF16)
	l := &s.Layout
	for _, size := range []*int{&l.TP, &l.PP, &l.CP, &l.EP, &l.VirtualStages, &l.MicroBatch} {
		*size = cmp.Or(*size, 1)
	}
	l.Recompute = cmp.Or(l.Recompute, RecomputeNone)
	l.Modules = when(l.Recompute == RecomputeSelective, cmp.Or(l.Modules&s.Model.modules(), coreAttention))
	// ETP stays 0 where it equals TP, so that a caller who changes TP in a result changes both.
	l.ETP = when(s.Model.Experts.Count > 0 && l.ETP != l.TP, l.ETP)
	s.SequenceParallel = s.SequenceParallel && l.TP > 1
	switch {
	case l.PP == 1:
		s.Strategy = schedule.OneFOneB
	case s.Strategy == "" && l.VirtualStages > 1:
		s.Strategy = schedule.Interleaved
	}
	s.Strategy = cmp.Or(s.Strategy, schedule.OneFOneB)
	if l.PP > 0 {
		l.VirtualStages = s.Strategy.Stages(schedule.Shape{Devices: l.PP, Stages: l.PP * l.VirtualStages}) / l.PP
	}
	return s
}

// Ranks places the scenario's ranks on its nodes.
func (s Scenario) Ranks() (*topology.Layout, error) {
	s = s.filled()
	return topology.New(topology.Config{
		Nodes: s.Cluster.Nodes, GPUsPerNode: s.Cluster.GPUsPerNode, Order: s.Cluster.Order,
		TP: s.Layout.TP, CP: s.Layout.CP, PP: s.Layout.PP, EP: s.Layout.EP, ETP: s.Layout.ETP,
	})
}

func (s *Scenario) dp() int { return s.Cluster.GPUs() / (s.Layout.TP * s.Layout.CP * s.Layout.PP) }

func (s *Scenario) microbatches() int { return s.GlobalBatch / (s.dp() * s.Layout.MicroBatch) }

// stageLayers is the layers on the fullest GPU.
func (s *Scenario) stageLayers() int { return (s.depth() + s.Layout.PP - 1) / s.Layout.PP }
