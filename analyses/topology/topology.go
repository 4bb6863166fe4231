// Package topology says which GPU does what when a cluster is divided by tensor, context,
// pipeline, data and expert parallelism.
//
// GPUs are numbered node by node, and a rank's digits in a mixed radix are its coordinates on the
// axes, as in Megatron-LM. A [Layout] holds only those radixes, so making one costs the same for
// any cluster, and a search can try thousands.
package topology

import (
	"cmp"
	"fmt"
	"slices"
)

// MaxGPUs bounds the cluster.
const MaxGPUs = 1 << 20

// An Axis is one kind of parallelism. Its groups are the ranks that differ only along it.
type Axis string

// The axes of the dense layers, then those of the expert layers. The expert axes divide the same
// ranks a second time, and share PP.
const (
	TP  Axis = "tp"
	CP  Axis = "cp"
	DP  Axis = "dp"
	PP  Axis = "pp"
	EP  Axis = "ep"
	ETP Axis = "etp"
	EDP Axis = "edp"
)

// A Config describes a cluster and how to divide it. Data parallelism takes what is left.
type Config struct {
	Nodes, GPUsPerNode int
	TP, CP, PP, EP     int // 0 means 1
	// Order lists axes fastest-varying first, or is one of [Presets]. Empty means [DefaultOrder].
	Order string
	ETP   int // 0 means TP
}

// A ConfigError says why a Config has no layout.
type ConfigError struct {
	Field  string // the one to change, as a directive spells it: "nodes", "tp", "order"
	Reason string
}

func (e *ConfigError) Error() string { return e.Reason }

func refuse(field, format string, args ...any) error {
	return &ConfigError{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// A Layout places ranks on the axes.
type Layout struct {
	gpus, gpusPerNode int
	order             []Axis
	dense, expert     grid
}

// New lays out a cluster. GPUs that cannot form a whole replica are left idle, at the end.
// The error is a *ConfigError.
func New(c Config) (*Layout, error) {
	tp, cp, pp, ep := cmp.Or(c.TP, 1), cmp.Or(c.CP, 1), cmp.Or(c.PP, 1), cmp.Or(c.EP, 1)
	etp := cmp.Or(c.ETP, tp)
	fields := [...]string{"nodes", "gpus_per_node", "tp", "cp", "pp", "ep", "etp"}
	sizes := [...]int{c.Nodes, c.GPUsPerNode, tp, cp, pp, ep, etp}
	for i, size := range sizes {
		if size < 1 || size > MaxGPUs {
			return nil, refuse(fields[i], "%s must be between 1 and %d, not %d", fields[i], MaxGPUs, size)
		}
	}
	if c.Nodes > MaxGPUs/c.GPUsPerNode {
		return nil, refuse("nodes", "%d nodes of %d GPUs are more than the limit of %d GPUs", c.Nodes, c.GPUsPerNode, MaxGPUs)
	}
	gpus := c.Nodes * c.GPUsPerNode
	dp := gpus / tp / cp / pp
	if dp == 0 {
		largest := slices.Index(sizes[2:], max(tp, cp, pp)) + 2
		return nil, refuse(fields[largest],
			"one replica needs tp × cp × pp = %d × %d × %d = %.0f GPUs, but the cluster has %d; add nodes or lower one of the three",
			tp, cp, pp, float64(tp)*float64(cp)*float64(pp), gpus)
	}
	if etp == tp && cp*dp%ep != 0 {
		return nil, refuse("ep", "ep = %d must divide cp × dp = %d × %d, the ranks that hold a layer's experts; the nearest that does is %d",
			ep, cp, dp, nearestDivisor(cp*dp, ep))
	}
	stage := tp * cp * dp
	if stage%etp != 0 {
		return nil, refuse("etp", "etp = %d must divide the %d GPUs of a pipeline stage; the nearest that does is %d", etp, stage, nearestDivisor(stage, etp))
	}
	if stage/etp%ep != 0 {
		return nil, refuse("ep", "etp × ep = %d × %d must divide the %d GPUs of a pipeline stage; try ep = %d", etp, ep, stage, nearestDivisor(stage/etp, ep))
	}
	order, err := parseOrder(c.Order)
	if err != nil {
		return nil, err
	}
	l := &Layout{gpus: gpus, gpusPerNode: c.GPUsPerNode, order: order}
	if l.dense, err = newGrid(order, [...]int{tp, cp, 1, dp, pp}); err != nil {
		return nil, err
	}
	l.expert = l.dense
	if ep > 1 || etp != tp {
		if l.expert, err = newGrid(order, [...]int{etp, 1, ep, stage / etp / ep, pp}); err != nil {
			return nil, err
		}
	}
	if pp > 1 && l.dense.along(PP).stride != l.expert.along(PP).stride {
		return nil, refuse("order", `order %q would put a GPU's dense and expert layers in different pipelines; end it in pp, as order = "megatron" does`, l.Order())
	}
	return l, nil
}

func nearestDivisor(of, near int) int {
	near = min(near, of)
	for step := 0; ; step++ {
		for _, n := range [...]int{near - step, near + step} {
			if of%n == 0 { // n reaches 1, which divides anything, before it reaches 0
				return n
			}
		}
	}
}

// GPUs counts the whole cluster.
func (l *Layout) GPUs() int { return l.gpus }

// InDomains gives the same layout with each run of size GPUs taken as one node. Its methods about
// nodes then answer for link domains, such as racks of 72. A size below 1 means a node.
func (l *Layout) InDomains(size int) *Layout {
	domains := *l
	if size > 0 {
		domains.gpusPerNode = size
	}
	return &domains
}

// GPUsPerInstance counts the GPUs of one replica of the model.
func (l *Layout) GPUsPerInstance() int { return l.Size(TP) * l.Size(CP) * l.Size(PP) }

// Working counts the GPUs that have a place. They are the ranks from 0 up.
func (l *Layout) Working() int { return l.GPUsPerInstance() * l.Size(DP) }

// Idle counts the GPUs left over.
func (l *Layout) Idle() int { return l.GPUs() - l.Working() }

// Node gives the node that a rank sits on.
func (l *Layout) Node(rank int) int { return rank / l.gpusPerNode }

// Axes lists the axes that have groups: the expert ones only when ep is above 1, or etp is not tp.
func (l *Layout) Axes() []Axis {
	if l.Size(EP) > 1 || l.Size(ETP) != l.Size(TP) {
		return []Axis{TP, CP, DP, PP, EP, ETP, EDP}
	}
	return []Axis{TP, CP, DP, PP}
}

// MegatronAccepts reports whether Megatron-LM takes this order. With a pipeline, it wants pp last
// unless etp × ep equals tp × cp, even for a model with no experts.
func (l *Layout) MegatronAccepts() bool {
	return l.Size(PP) == 1 || l.Size(ETP)*l.Size(EP) == l.Size(TP)*l.Size(CP) || l.order[len(l.order)-1] == PP
}
