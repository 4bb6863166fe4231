package plan

import (
	"math"

	"github.com/shardbook/shardbook/analyses/internal/factor"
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
	// UsesNetwork is CrossesNodes, unless each group stays inside one link domain.
	UsesNetwork bool
}

// A group is GPUs that exchange data.
type group struct {
	size, perDomain           float64
	crossesNodes, usesNetwork bool
}

// groups holds the slowest group of each kind.
type groups struct {
	tp, cp, ep, etp, pp, dp, edp group
	domain                       int
}

func groupsOf(ranks *topology.Layout, c *Cluster) *groups {
	g := &groups{domain: usedDomain(ranks, c)}
	domains := ranks.InDomains(g.domain)
	along := func(axis topology.Axis) group {
		return group{float64(ranks.Size(axis)), domains.MembersPerNode(axis), ranks.CrossesNodes(axis), domains.CrossesNodes(axis)}
	}
	g.tp, g.cp, g.pp, g.ep, g.etp = along(topology.TP), along(topology.CP), along(topology.PP), along(topology.EP), along(topology.ETP)
	// Context-parallel ranks hold the same weights, so they sum gradients too.
	dp := along(topology.DP)
	g.dp = group{dp.size * g.cp.size, dp.perDomain * g.cp.perDomain, dp.crossesNodes || g.cp.crossesNodes, dp.usesNetwork || g.cp.usesNetwork}
	if g.edp = g.dp; g.ep.size > 1 || g.etp.size != g.tp.size {
		g.edp = along(topology.EDP)
	}
	return g
}

// usedDomain is how many GPUs of each link domain the run takes. A scheduler leaves some GPUs unused rather than split
// a group that would fit. For example, groups of 32 take 64 GPUs of a rack of 72.
func usedDomain(ranks *topology.Layout, c *Cluster) int {
	if c.LinkDomain <= c.GPUsPerNode || c.LinkDomain >= c.GPUs() {
		return c.LinkDomain
	}
	unit := c.GPUsPerNode
	for _, axis := range [...]topology.Axis{topology.TP, topology.ETP, topology.EP, topology.CP, topology.DP, topology.EDP, topology.PP} {
		block := ranks.Size(axis) * ranks.Stride(axis)
		if both := unit / factor.GCD(unit, block) * block; ranks.Size(axis) > 1 && both <= c.LinkDomain {
			unit = both
		}
	}
	return c.LinkDomain / unit * unit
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
	return Traffic{axis, int(g.size), g.crossesNodes, t.bytes, t.seconds, t.exposed, g.usesNetwork}
}

// linkRate is the bytes per second that a GPU sends to the others of a group in its domain.
// AMD's GPUs have a link to each of seven neighbours and no switch, so a small group uses few of them.
func (s *stage) linkRate(members float64) float64 {
	rate := s.link[s.tuned()] * s.Cluster.GPU.LinkGBps * giga / s.pace[trafficPace]
	if s.Cluster.GPU.is(instinct) {
		return rate * min(max(members-1, 1), meshLinks) / meshLinks
	}
	return rate
}

func (s *stage) networkRate() float64 {
	return networkShare * s.Cluster.NetworkGbps * giga / 8 / s.pace[trafficPace]
}

func (s *stage) latency(g group) float64 {
	return s.pace[trafficPace] * s.round[s.tuned()] * math.Log2(g.size)
}

// ring is one all-gather or reduce-scatter of a tensor; an all-reduce is two.
// It runs inside each domain, and then each GPU's slice crosses the network through its own port.
func (s *stage) ring(g group, tensor float64) transfer {
	if g.size == 1 || tensor == 0 {
		return transfer{}
	}
	domains := g.size / g.perDomain
	inside, between := tensor*(g.perDomain-1)/g.perDomain, tensor/g.perDomain*(domains-1)/domains
	wait := s.latency(g) + when(g.usesNetwork, s.pace[trafficPace]*hopSeconds*(g.size-1))
	return transfer{bytes: tensor * (g.size - 1) / g.size, seconds: inside/s.linkRate(g.perDomain) + between/s.networkRate() + wait}
}

// dispatch sends each token to its experts, or brings it back. As in DeepEP, a token crosses the
// network once for each domain that it goes to, however many of its experts are there.
func (s *stage) dispatch() transfer {
	g, copies := s.groups.ep, float64(s.Model.Experts.PerToken)
	if g.size == 1 {
		return transfer{}
	}
	tokens := (valueBytes + max(1, s.operand)) / 2 * s.routedValues() / s.etp / copies
	bytes, leaving := tokens*copies*(g.size-1)/g.size, 0.0
	if domains := g.size / g.perDomain; domains > 1 {
		leaving = tokens * (domains - 1) * (1 - math.Pow(1-1/domains, copies))
	}
	return transfer{bytes: bytes, seconds: max(bytes/s.linkRate(g.perDomain), leaving/s.networkRate()) + s.latency(g)}
}

// tpCollectives counts a layer's ring passes: two around attention and two around the MLP, each way.
const tpCollectives = 8

// overlapsTP needs sequence parallelism, whose gathers can be cut up along with the matrix products,
// and GPUs that can write into each other's memory.
func (s *stage) overlapsTP() bool {
	return s.Overlap > 0 && s.SequenceParallel && !s.groups.tp.usesNetwork
}

// exchanges is the traffic that a GPU's layers cause for one micro-batch.
type exchanges struct{ tp, cp, ep, etp, dp transfer }

// layerTraffic hides cp's traffic behind attention, and tp's and then the experts' behind the rest.
func (s *stage) layerTraffic(l *load, compute Time) (x exchanges) {
	directions, sparse := 2+s.repeats, l.parts[sparseMLP]
	gathered := 0.0
	for p, n := range l.parts.all {
		gathered += when(p != sparseMLP || s.Model.Experts.SharedFFN > 0, n)
		if p.attends() {
			// The backward pass sends the keys and values again, and their gradients.
			x.cp = x.cp.plus(s.ring(s.groups.cp, valueBytes*s.keyValues(p)*s.groups.cp.size).times(n * s.passes))
		}
	}
	rest := compute.Total() - compute.Attention
	x.cp = x.cp.behind(compute.Attention, s.Overlap)
	x.tp = s.ring(s.groups.tp, valueBytes*s.streamValues()).times(2*directions*gathered).behind(rest, when(s.overlapsTP(), s.Overlap*s.tensorOverlap))
	if sparse == 0 {
		return x
	}
	trips := 2 * sparse * (directions + when(s.Layout.Modules.has(wholeMoE), 1.0))
	// A layer cannot continue without its tokens, so only another micro-batch can hide their transfer well.
	hidden := s.Overlap * s.expertOverlap
	if s.Strategy.Overlaps() {
		hidden = s.Overlap
	}
	rest -= x.tp.seconds - x.tp.exposed
	x.ep = s.dispatch().times(trips).behind(rest, hidden)
	x.etp = s.ring(s.groups.etp, valueBytes*s.routedValues()).times(trips).behind(rest-(x.ep.seconds-x.ep.exposed), hidden)
	return x
}

// amongCopies is one ring pass of parameters or their gradients, among the GPUs that hold the same ones.
func (s *stage) amongCopies(held share, bytesEach float64) transfer {
	return s.ring(s.groups.dp, bytesEach*held.common).plus(s.ring(s.groups.edp, bytesEach*held.experts))
}

// layerSharding is what ZeRO adds to each micro-batch, layer by layer: stage 2 scatters the gradients,
// and stage 3 also gathers the weights for each direction.
func (s *stage) layerSharding(l *load, window float64) transfer {
	if s.Layout.ZeRO < 2 || l.layers == 0 {
		return transfer{}
	}
	layer := s.layerShare(l).times(1 / l.layers)
	each := s.amongCopies(layer, valueBytes)
	if s.Layout.ZeRO == 3 {
		each = each.plus(s.amongCopies(layer, max(1, s.operand)).times(2))
	}
	return each.times(l.layers).behind(window, max(s.Overlap, UsualOverlap))
}

// gradientSync is the data-parallel exchange that comes once a step.
func (s *stage) gradientSync(held share, microbatchSeconds float64) transfer {
	scatter, gather := s.amongCopies(held, float64(s.GradientBytes)), s.amongCopies(held, valueBytes)
	sync := [...]transfer{0: scatter.times(2), 1: scatter.plus(gather), 2: gather, 3: {}}[s.Layout.ZeRO]
	// Gradients are final only in the last micro-batch. Those of each earlier chunk are ready pp micro-batches sooner.
	chunks := float64(s.Layout.VirtualStages)
	return sync.behind(microbatchSeconds*(1+s.groups.pp.size*(chunks-1))/chunks, s.Overlap)
}

// stageSends is one micro-batch's activations forward and gradients back, split over the tp ranks.
// With one stage on a GPU, it has nothing else to do while it waits.
func (s *stage) stageSends(window float64) transfer {
	chunks, rate := float64(s.Layout.VirtualStages), s.linkRate(2)
	if s.groups.pp.usesNetwork {
		rate = s.networkRate()
	}
	bytes := valueBytes * s.streamValues() / s.tp
	sends := transfer{bytes: bytes, seconds: bytes/rate + s.latency(group{size: 2})}.times(when(s.Layout.PP > 1, 2*chunks))
	return sends.behind(window, when(chunks > 1 || s.Strategy.Overlaps(), s.Overlap))
}
