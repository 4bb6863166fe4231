package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/units"
)

// A scenario is what the author asked to simulate.
type scenario struct {
	files      schedules
	strategies []model.Strategy
	shape      model.Shape
	times      model.Times // with StageScale as written, before it is fitted to a schedule
}

// A result is one schedule that ran to its end.
type result struct {
	*model.Timeline
	name     string
	strategy model.Strategy // empty for a file
	ops      int
	peaks    []int
	fastest  bool
}

// memory is the peak of the fullest device, in microbatches through a device's share of the model.
// Unlike a count of activations, it compares between schedules.
func (r *result) memory() float64 { return float64(slices.Max(r.peaks)) / r.Schedule.StagesPerDevice() }

func newScenario(p param.Set, files schedules) (*scenario, error) {
	s := &scenario{
		files: files,
		shape: model.Shape{
			Devices: p.Int("devices"), Stages: p.Int("stages"), Microbatches: p.Int("microbatches"),
			GroupSize: cmp.Or(p.Int("group_size"), p.Int("devices")),
		},
		times: model.Times{
			Forward: p.Float("forward"), Backward: p.Float("backward"),
			InputGradient: p.Float("backward_d"), WeightGradient: p.Float("backward_w"),
			Overlapped: p.Float("overlapped"), Latency: p.Float("p2p_latency"),
			StageScale: p.Floats("stage_times"), FirstExtra: p.Float("first_stage_extra"), LastExtra: p.Float("last_stage_extra"),
		},
	}
	for _, name := range p.Texts("strategies") {
		s.strategies = append(s.strategies, model.Strategy(name))
	}
	switch {
	case len(files) > 0:
	case !p.Has("strategies"):
		s.strategies = []model.Strategy{model.Interleaved}
	case s.strategies == nil:
		return nil, diag.Key("strategies", "strategies is empty%s", diag.SuggestOrList("", StrategyNames()))
	}
	ops := 0.0
	for _, strategy := range s.strategies {
		ops += strategy.Ops(s.shape)
	}
	if ops > model.MaxOps {
		key := "microbatches"
		if s.shape.Stages > s.shape.Microbatches && slices.ContainsFunc(s.strategies, model.Strategy.Interleaves) {
			key = "stages"
		}
		return nil, diag.Key(key, "this would simulate %s ops, and the limit is %s; use fewer microbatches, stages or strategies",
			units.Format(ops, ""), units.Format(model.MaxOps, ""))
	}
	return s, nil
}

// simulate runs the files, then the strategies. One that cannot run is a notice, unless none can.
func (s *scenario) simulate(r *report.Report) ([]*result, error) {
	var results []*result
	var refusals diag.List
	add := func(name string, strategy model.Strategy, order *model.Schedule) error {
		times := s.times
		var fits bool
		if times.StageScale, fits = regroup(times.StageScale, order.Stages); !fits {
			refusals = append(refusals, diag.Key("stage_times", "%s has %s, which the %d entries of stage_times do not fit; give one for each stage, or use first_stage_extra and last_stage_extra",
				name, units.Count(order.Stages, "stage"), len(s.times.StageScale)))
			return nil
		}
		timeline, err := order.Simulate(times)
		if err == nil {
			results = append(results, &result{Timeline: timeline, name: name, strategy: strategy, ops: countOps(order), peaks: order.PeakActivations()})
		}
		return err
	}

	for i, name := range s.fileNames() {
		// No parameter can fix a file's order, so its deadlock is bad input.
		if err := add(name, "", s.files[i].Schedule); err != nil {
			return nil, diag.Key("data", "%s deadlocks: %v; move each op after those that it needs", name, err)
		}
	}
	for _, strategy := range s.strategies {
		order, err := strategy.Schedule(s.shape)
		if err == nil {
			err = add(string(strategy), strategy, order)
		}
		if err != nil {
			refusals = append(refusals, s.refusal(strategy, err))
		}
	}
	if results == nil {
		return nil, refusals
	}
	for _, refusal := range refusals {
		r.Warn("%s.", refusal.Message)
	}
	return results, nil
}

// fileNames gives each file a name that no strategy in use and no other file has.
func (s *scenario) fileNames() []string {
	var names []string
	for _, file := range s.files {
		name := file.name
		for n := 2; slices.Contains(names, name) || slices.Contains(s.strategies, model.Strategy(name)); n++ {
			name = fmt.Sprintf("%s_%d", file.name, n)
		}
		names = append(names, name)
	}
	return names
}

// refusal attaches a strategy's error to the key that would fix it.
func (s *scenario) refusal(strategy model.Strategy, err error) diag.Diagnostic {
	if _, ok := errors.AsType[*model.DeadlockError](err); ok {
		return diag.Key("group_size", "%s deadlocks with microbatches in groups of %d, which group_size = %d would prevent: %v",
			strategy, s.shape.GroupSize, nearestSafeGroup(s.shape), err)
	}
	key := "microbatches"
	if strategy.Interleaves() {
		key = "stages"
	} else if strategy == model.DualPipe && s.shape.Devices%2 != 0 {
		key = "devices"
	}
	return diag.Key(key, "%v", err)
}

// megatronAccepts is Megatron-LM's rule for the group size, under which no order deadlocks.
func megatronAccepts(shape model.Shape) bool {
	p, m, g := shape.Devices, shape.Microbatches, shape.GroupSize
	return p <= g && g <= m && (m%g == 0 || m%g >= p)
}

// nearestSafeGroup finds the group size nearest to the shape's that Megatron-LM accepts, or failing that
// one group of all microbatches, which cannot deadlock either.
func nearestSafeGroup(shape model.Shape) int {
	from := shape.GroupSize
	for step := 0; from+step < shape.Microbatches; step++ {
		for _, shape.GroupSize = range [...]int{from - step, from + step} {
			if megatronAccepts(shape) {
				return shape.GroupSize
			}
		}
	}
	return shape.Microbatches
}

// regroup fits a list of relative times to the same model cut into another number of stages: a stage
// that is cut up passes its time to each part, and stages that are joined take their mean.
func regroup(scales []float64, stages int) (fitted []float64, fits bool) {
	if scales == nil {
		return nil, true
	}
	fine := max(len(scales), stages)
	if fine%len(scales) != 0 || fine%stages != 0 {
		return nil, false
	}
	fitted = make([]float64, stages)
	for i := range fine {
		fitted[i/(fine/stages)] += scales[i/(fine/len(scales))] / float64(fine/stages)
	}
	return fitted, true
}
