package plan

import (
	"math"

	"github.com/shardbook/shardbook/analyses/topology"
)

// Traffic is what one GPU sends along one axis in a step.
type Traffic struct {
	Axis topology.Axis
	// GroupSize counts the GPUs that take part. Gradients are summed over dp × cp of them.
	GroupSize    int
	CrossesNodes bool
	Bytes        float64
	// Seconds is the time on the wire, and Exposed the part of it that lengthens the step.
	Seconds, Exposed float64
}

// A group is GPUs that exchange data.
type group struct {
	size, perNode float64
	crossesNodes  bool
}

// groups holds the slowest group of each kind.
type groups struct{ tp, cp, ep, pp, dp, edp group }

func groupsOf(ranks *topology.Layout) groups {
	along := func(axis topology.Axis) group {
		return group{float64(ranks.Size(axis)), ranks.MembersPerNode(axis), ranks.CrossesNodes(axis)}
	}
	g := groups{tp: along(topology.TP), cp: along(topology.CP), ep: along(topology.EP), pp: along(topology.PP)}
	// Context-parallel ranks hold the same weights, so they sum gradients too.
	dp := along(topology.DP)
	g.dp = group{dp.size * g.cp.size, dp.perNode * g.cp.perNode, dp.crossesNodes || g.cp.crossesNodes}
	if g.edp = g.dp; g.ep.size > 1 {
		g.edp = along(topology.EDP)
	}
	return g
}

// A transfer is bytes sent by one GPU, and how long they take.
type transfer struct{ bytes, seconds, exposed float64 }

func (t transfer) times(n float64) transfer {
	return transfer{n * t.bytes, n * t.seconds, n * t.exposed}
}

func (t transfer) plus(u transfer) transfer {
	return transfer{t.bytes + u.bytes, t.seconds + u.seconds, t.exposed + u.exposed}
}

// behind hides a share of the transfer, as far as a window of computation lasts.
func (t transfer) behind(window, share float64) transfer {
	t.exposed = t.seconds - share*min(t.seconds, window)
	return t
}

func (t transfer) along(axis topology.Axis, g group) Traffic {
	return Traffic{axis, int(g.size), g.crossesNodes, t.bytes, t.seconds, t.exposed}
}

func (s *stage) linkRate() float64    { return s.link * s.Cluster.GPU.LinkGBps * giga }
func (s *stage) networkRate() float64 { return networkShare * s.Cluster.NetworkGbps * giga / 8 }

// ring is one all-gather or reduce-scatter of a tensor; an all-reduce is two.
// It runs inside each node, and then each GPU's slice crosses the network through its own port.
func (s *stage) ring(g group, tensor float64) transfer {
	nodes := g.size / g.perNode
	inside, between := tensor*(g.perNode-1)/g.perNode, tensor/g.perNode*(nodes-1)/nodes
	wait := s.round*math.Log2(g.size) + when(g.crossesNodes, hopSeconds*(g.size-1))
	return transfer{bytes: tensor * (g.size - 1) / g.size, seconds: inside/s.linkRate() + between/s.networkRate() + wait}
}

// allToAll deals a tensor out evenly. What leaves the node goes through the sender's own port.
func (s *stage) allToAll(g group, tensor float64) transfer {
	bytes, leaving := tensor*(g.size-1)/g.size, tensor*(g.size-g.perNode)/g.size
	return transfer{bytes: bytes, seconds: max(bytes/s.linkRate(), leaving/s.networkRate()) + s.round*math.Log2(g.size)}
}

// tpCollectives counts a layer's ring passes: two around attention and two around the MLP, each way.
const tpCollectives = 8

// overlapsTP needs sequence parallelism, whose gathers can be cut up along with the matrix products,
// and GPUs that can write into each other's memory.
func (s *stage) overlapsTP() bool {
	return s.Overlap > 0 && s.SequenceParallel && !s.groups.tp.crossesNodes
}

// layerTraffic gives one layer's exchanges for one micro-batch, and what each can hide behind:
// cp behind attention, and tp and then ep behind the rest.
func (s *stage) layerTraffic(compute Time) (tp, cp, ep transfer) {
	directions := 2 + s.repeats
	mlpCopies := s.blend(1, float64(s.Model.Experts.PerToken+min(1, s.Model.Experts.SharedFFN)))
	tp = s.ring(s.groups.tp, s.streamTensor()*(1+mlpCopies)/2).times(tpCollectives / 2 * directions)
	// The backward pass sends the keys and values again, and their gradients.
	cp = s.ring(s.groups.cp, s.keyValueBytes()*s.tokens*s.groups.cp.size).times(s.passes)
	ep = s.allToAll(s.groups.ep, float64(s.Model.Experts.PerToken)*s.streamTensor()/s.streamSplit).times(2 * directions * s.sparseShare)
	rest := compute.Total() - compute.Attention
	tp = tp.behind(rest, when(s.overlapsTP(), s.Overlap))
	return tp, cp.behind(compute.Attention, s.Overlap), ep.behind(rest-(tp.seconds-tp.exposed), s.Overlap)
}

// amongCopies is one ring pass of parameters or their gradients, among the GPUs that hold the same ones.
func (s *stage) amongCopies(held share, bytesEach float64) transfer {
	common := s.ring(s.groups.dp, bytesEach*held.common)
	if held.experts == 0 {
		return common
	}
	return common.plus(s.ring(s.groups.edp, bytesEach*held.experts))
}

// layerSharding is what ZeRO adds to each layer and micro-batch: stage 2 scatters the gradients,
// and stage 3 also gathers the weights for each direction.
func (s *stage) layerSharding(window float64) transfer {
	passes := [...]float64{2: 1, 3: 3}[s.Layout.ZeRO]
	return s.amongCopies(s.layerShare, valueBytes).times(passes).behind(window, max(s.Overlap, UsualOverlap))
}

// gradientSync is the data-parallel exchange that comes once a step.
func (s *stage) gradientSync(microbatchSeconds float64) transfer {
	held := s.gpuShare(true)
	scatter, gather := s.amongCopies(held, float64(s.GradientBytes)), s.amongCopies(held, valueBytes)
	sync := [...]transfer{0: scatter.times(2), 1: scatter.plus(gather), 2: gather, 3: {}}[s.Layout.ZeRO]
	// Gradients are final only in the last micro-batch; each earlier chunk's are a round of pp sooner.
	chunks := float64(s.Layout.VirtualStages)
	return sync.behind(microbatchSeconds*(1+s.groups.pp.size*(chunks-1))/chunks, s.Overlap)
}

// stageSends is one micro-batch's activations forward and gradients back, split over the tp ranks.
// With one stage on a GPU, it has nothing else to do while it waits.
func (s *stage) stageSends(window float64) transfer {
	chunks, rate := float64(s.Layout.VirtualStages), s.linkRate()
	if s.groups.pp.crossesNodes {
		rate = s.networkRate()
	}
	bytes := s.streamTensor() / s.tp
	sends := transfer{bytes: bytes, seconds: bytes/rate + s.round}.times(when(s.Layout.PP > 1, 2*chunks))
	return sends.behind(window, when(chunks > 1 || s.Strategy.Overlaps(), s.Overlap))
}
