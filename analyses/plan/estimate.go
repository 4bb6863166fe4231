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
	// FirstStage and LastStage are the two ends of the pipeline, one of which is the fullest.
	FirstStage, LastStage Memory
	Time                  Time
	// Traffic has an entry for each axis with more than one GPU.
	Traffic []Traffic
	// StageTimes is the seconds of one micro-batch through one GPU's layers, traffic included.
	StageTimes schedule.Times
}

// Estimate works out the scenario's memory, traffic and step time. A layout that runs out of
// memory is no error: see [Estimate.Fits]. The error is a *RuleError.
func (s Scenario) Estimate() (*Estimate, error) {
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
	stage := newStage(s, &calibrated, pipeline, groupsOf(ranks))
	return stage.estimate(), nil
}

func (s *stage) estimate() *Estimate {
	g, layer := s.groups, s.layerCompute()
	tp, cp, ep := s.layerTraffic(layer)
	layer.TP, layer.CP, layer.EP = tp.exposed, cp.exposed, ep.exposed
	layer.Launch = max(0, launchSeconds*s.passes/3-layer.Total())
	sharding := s.layerSharding(layer.Total())
	layer.DP = sharding.exposed

	layers := s.layers * layer.Total()
	sends, sync := s.stageSends(layers), s.gradientSync(layers)
	microbatch := layers + sends.exposed
	// Where the layers do not divide evenly, the last stage is the one that gets a layer less.
	head := max(0, s.headSeconds()-when(s.Model.Layers%s.Layout.PP != 0, layer.Total()))

	m := float64(s.microbatches())
	times := passTimes(microbatch, s.repeats > 0)
	times.LastExtra = head / s.passes
	visits := m * s.layers
	dp := sharding.times(visits).plus(sync)
	return &Estimate{
		Scenario: s.Scenario, DP: s.dp(), Microbatches: s.microbatches(),
		FirstStage: s.memory(true), LastStage: s.memory(false),
		Time: Time{
			Matmul: visits * layer.Matmul, Attention: visits * layer.Attention, Elementwise: visits * layer.Elementwise,
			Recompute: visits * layer.Recompute, Head: m * head, Optimizer: s.optimizerSeconds(),
			TP: visits * layer.TP, CP: visits * layer.CP, EP: visits * layer.EP, PP: m * sends.exposed, DP: dp.exposed,
			Launch: visits * layer.Launch, Bubble: s.bubble * microbatch,
		},
		Traffic: slices.DeleteFunc([]Traffic{
			tp.times(visits).along(topology.TP, g.tp), cp.times(visits).along(topology.CP, g.cp), ep.times(visits).along(topology.EP, g.ep),
			sends.times(m).along(topology.PP, g.pp), dp.along(topology.DP, g.dp),
		}, func(t Traffic) bool { return t.GroupSize == 1 }),
		StageTimes: times,
	}
}

// StepRange gives the seconds between which nine in ten measured steps fell, for an estimate like this.
func (e *Estimate) StepRange() (low, high float64) {
	return lowFactor * e.Time.Total(), highFactor * e.Time.Total()
}

// TokensPerSecond is the throughput of the whole cluster.
func (e *Estimate) TokensPerSecond() float64 {
	return float64(e.Scenario.GlobalBatch) * float64(e.Scenario.SeqLen) / e.Time.Total()
}

// MFU is the share of the cluster's peak that goes to the model's own arithmetic, counting
// attention as if unmasked and leaving recomputation out.
func (e *Estimate) MFU() float64 {
	s := e.Scenario
	return e.TokensPerSecond() * s.Model.flopsPerToken(s.SeqLen) / (float64(s.Cluster.GPUs()) * s.Cluster.GPU.TFLOPS * tera)
}

// Allocated is the most bytes that any GPU holds in tensors.
func (e *Estimate) Allocated() float64 { return max(e.FirstStage.Allocated(), e.LastStage.Allocated()) }

// Required is the most bytes that any GPU needs, reserve included.
func (e *Estimate) Required() float64 { return max(e.FirstStage.Required(), e.LastStage.Required()) }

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
	return s.Model.Layers%(s.Layout.PP*s.Layout.VirtualStages) == 0
}
