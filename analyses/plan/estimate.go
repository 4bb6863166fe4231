package plan

import (
	"cmp"
	"slices"

	"github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/topology"
)

// An Estimate is what a scenario should cost.
type Estimate struct {
	// Scenario has its defaults filled in, and the choices that had no effect dropped.
	Scenario         Scenario
	DP, Microbatches int
	// FirstStage and LastStage are the two ends of the pipeline.
	FirstStage, LastStage Memory
	Time                  Time
	// Traffic has an entry for each axis with more than one GPU.
	Traffic []Traffic
	// StageTimes is the seconds of one micro-batch through one GPU's layers, traffic included.
	StageTimes schedule.Times
	// InnerStage is the fullest GPU between the ends, where one has other layers than the first.
	InnerStage Memory
	// LinkDomain is how many GPUs of each link domain the run takes.
	LinkDomain int
}

// Estimate works out the scenario's memory, traffic and step time. A layout that runs out of memory is not an error:
// see [Estimate.Fits]. The error is a *RuleError.
func (s Scenario) Estimate() (*Estimate, error) {
	stage, err := s.prepare()
	if err != nil {
		return nil, err
	}
	return stage.estimate(), nil
}

func (s Scenario) prepare() (*stage, error) {
	if err := cmp.Or(s.checkSizes(), s.Layout.checkVirtualStages()); err != nil {
		return nil, err
	}
	s = s.filled()
	ranks, err := s.checkSplit()
	if err != nil {
		return nil, err
	}
	if err := s.checkBatch(); err != nil {
		return nil, err
	}
	pipeline, err := s.pipelineShape().simulate()
	if err != nil {
		return nil, err
	}
	return new(newStage(&s, &fitted, pipeline, groupsOf(ranks, &s.Cluster), s.loads())), nil
}

// microbatch is the time of one micro-batch through a GPU's layers, given that of each part.
func (s *stage) microbatch(l *load, each *[parts]Time) (t Time, x exchanges) {
	for p, n := range l.parts.all {
		t.addComputation(n, each[p])
	}
	x = s.layerTraffic(l, t)
	t.TP, t.CP, t.EP = x.tp.exposed, x.cp.exposed, x.ep.exposed+x.etp.exposed
	t.Launch += max(0, s.launchSeconds(l)-t.Total())
	// Weights cannot cross the network while routed tokens do.
	x.dp = s.layerSharding(l, t.Total()-when(s.groups.ep.usesNetwork, x.ep.seconds))
	t.DP = x.dp.exposed
	return t, x
}

func (s *stage) estimate() *Estimate { return s.estimateWith(s.memories()) }

func (s *stage) estimateWith(first, inner, last Memory) *Estimate {
	e := &Estimate{Scenario: *s.Scenario, DP: s.dp(), Microbatches: s.microbatches(), LinkDomain: s.groups.domain}
	e.FirstStage, e.InnerStage, e.LastStage = first, inner, last

	var each [parts]Time
	for p := range s.occurring.all {
		each[p] = s.partCompute(p)
	}
	// The GPU with the slowest layers limits the pipeline, unless the GPU with the output layer is even slower.
	var slowest Time
	var x exchanges
	var held share
	var withHead float64
	ends := 1 + when(s.Strategy == schedule.DualPipe, 1.0) // that share the output layer's work
	for i := range s.loads {
		l := &s.loads[i]
		t, traffic := s.microbatch(l, &each)
		if t.Total() > slowest.Total() {
			slowest, x = t, traffic
		}
		if own := s.gpuShare(l); own.total() > held.total() {
			held = own
		}
		if l.head {
			withHead = t.Total() + s.headSeconds()/ends
		}
	}
	layers, m := slowest.Total(), float64(e.Microbatches)
	head, sends := max(0, withHead-layers), s.stageSends(layers)
	dp := x.dp.times(m).plus(s.gradientSync(held, layers))

	e.Time = Time{
		Head: m * head, Optimizer: s.optimizerSeconds(held), Bubble: s.bubble * (layers + sends.exposed),
		TP: m * slowest.TP, CP: m * slowest.CP, EP: m * slowest.EP, PP: m * sends.exposed, DP: dp.exposed,
	}
	e.Time.addComputation(m, slowest)
	e.StageTimes = passTimes(layers+sends.exposed, s.repeats > 0)
	e.StageTimes.LastExtra = ends * head / s.passes

	g := s.groups
	all := [...]Traffic{
		x.tp.times(m).along(topology.TP, g.tp), x.cp.times(m).along(topology.CP, g.cp), x.ep.times(m).along(topology.EP, g.ep),
		x.etp.times(m).along(topology.ETP, g.etp), sends.times(m).along(topology.PP, g.pp), dp.along(topology.DP, g.dp),
	}
	if g.dp.size == 1 { // experts may still have copies
		all[len(all)-1] = dp.along(topology.DP, g.edp)
	}
	e.Traffic = slices.Clone(slices.DeleteFunc(all[:], func(t Traffic) bool {
		return t.GroupSize == 1 || t.Axis == topology.ETP && s.Model.Experts.Count == 0
	}))
	return e
}

// TokensPerSecond is the throughput of the whole cluster.
func (e *Estimate) TokensPerSecond() float64 {
	return float64(e.Scenario.GlobalBatch) * float64(e.Scenario.SeqLen) / e.Time.Total()
}

// MFU is the share of the cluster's peak, in the scenario's precision, that goes to the model's own
// arithmetic. It counts attention as if unmasked, and leaves recomputation out.
func (e *Estimate) MFU() float64 {
	s := &e.Scenario
	return e.TokensPerSecond() * s.flopsPerToken() / (float64(s.Cluster.GPUs()) * s.Cluster.GPU.Peak(s.Precision) * tera)
}

// Allocated is the most bytes that any GPU holds in tensors.
func (e *Estimate) Allocated() float64 {
	return max(e.FirstStage.Allocated(), e.InnerStage.Allocated(), e.LastStage.Allocated())
}

// Required is the most bytes that any GPU needs, reserve included.
func (e *Estimate) Required() float64 {
	return max(e.FirstStage.Required(), e.InnerStage.Required(), e.LastStage.Required())
}

// Headroom is the bytes to spare on the fullest GPU. It is negative when the layout does not fit.
func (e *Estimate) Headroom() float64 { return e.Scenario.Cluster.GPU.MemoryGiB*gib - e.Required() }

// Fits reports whether every GPU has the memory that it needs.
func (e *Estimate) Fits() bool { return e.Headroom() >= 0 }

// Tight reports whether the layout fits with less than a tenth of the memory to spare.
func (e *Estimate) Tight() bool {
	return e.Fits() && e.Headroom() < tightHeadroom*e.Scenario.Cluster.GPU.MemoryGiB*gib
}

// EvenStages reports whether every stage has the same number of layers.
func (e *Estimate) EvenStages() bool {
	s := e.Scenario
	return s.depth()%(s.Layout.PP*s.Layout.VirtualStages) == 0
}
