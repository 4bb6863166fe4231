package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/factor"
	"github.com/shardbook/shardbook/analyses/schedule"
)

// Limits on the work of one search. Hundreds of experts on 16,384 GPUs stay well within them.
const (
	maxCandidates   = 2_000_000
	maxSimulatedOps = 1 << 24
)

const (
	splitsPerReport = 64
	// The shortest share of a sequence, and the highest tp, that are worth using in a model with experts.
	leastTokens = 1024
	mostTP      = 8

	recomputeChoices, zeroChoices = 3, 4
)

// Searched lists the choices that a search makes, as a directive spells them.
func Searched() []string {
	return []string{"tp", "pp", "cp", "ep", "etp", "virtual_stages", "micro_batch", "recompute", "zero"}
}

// Search tries every layout of the scenario. For a model with experts, it cuts them by tp or not at all,
// and tries ZeRO 0, a tp above 8, or a cp for short sequences only if nothing else fits.
// The choices named in hold, from among [Searched],
// stay as the scenario has them, and recompute holds the modules too. The error is a *RuleError, also when no layout is valid.
func (s Scenario) Search(hold ...string) (*Ranking, error) {
	return s.SearchWithProgress(func(int, int) {}, hold...)
}

// SearchWithProgress is Search, and tells progress how many splits of the GPUs it has tried, of how many.
func (s Scenario) SearchWithProgress(progress func(done, total int), hold ...string) (*Ranking, error) {
	if err := s.checkSizes(); err != nil {
		return nil, err
	}
	for _, name := range hold {
		if !slices.Contains(Searched(), name) {
			return nil, broken("hold", "unknown choice", "a search does not vary %q", name)
		}
	}
	ranking, err := s.search(progress, hold, s.Model.Experts.Count > 0)
	if s.Model.Experts.Count > 0 && (err != nil || ranking.Fitting == nil) {
		if wider, widerErr := s.search(progress, hold, false); widerErr == nil || err != nil {
			return wider, widerErr
		}
	}
	return ranking, err
}

func (s Scenario) search(progress func(done, total int), hold []string, narrow bool) (*Ranking, error) {
	search := search{
		base: s, hold: hold, narrow: narrow, batches: factor.Divisors(s.GlobalBatch),
		simulated: map[pipelineShape]simulation{}, dealt: map[[2]int][]load{},
	}
	search.recomputations = search.chooseRecomputations()
	total, done := 0, 0
	for range search.splits {
		if total++; total > maxCandidates {
			break
		}
	}
	for split := range search.splits {
		if done++; done%splitsPerReport == 0 {
			progress(done, total)
		}
		if search.trySplit(split); total > maxCandidates || search.exhausted() {
			return nil, broken("search", "too many layouts", `there are too many layouts to try; fix some choices, as with hold = ["cp", "ep"]`)
		}
	}
	return search.finish()
}

type search struct {
	Ranking
	base           Scenario
	hold           []string
	narrow         bool // leaves out layouts that do not win
	batches        []int
	recomputations []Layout
	scenario       Scenario          // the one being tried
	dealt          map[[2]int][]load // by pp and virtual stages
	simulated      map[pipelineShape]simulation
	candidates     int
	simulatedOps   float64
	firstRefusal   error
	tooLarge       Exclusion
}

type simulation struct {
	pipeline
	err error
}

func (s *search) exhausted() bool {
	return s.candidates > maxCandidates || s.simulatedOps > maxSimulatedOps
}

// choices gives all the values of a choice, or the scenario's own where it is held.
func choices[T any](s *search, name string, own T, all []T) []T {
	if slices.Contains(s.hold, name) {
		return []T{own}
	}
	return all
}

// splits yields every tp, pp, cp and ep that divide the cluster. Experts are cut by tp, or left whole.
func (s *search) splits(yield func(Layout) bool) {
	own, gpus, experts := s.base.Layout, s.base.Cluster.GPUs(), s.base.Model.Experts.Count
	for _, tp := range choices(s, "tp", max(1, own.TP), factor.Divisors(gpus)) {
		etps := []int{tp}
		if experts > 0 {
			etps = choices(s, "etp", cmp.Or(own.ETP, tp), slices.Compact([]int{tp, 1}))
		}
		for _, pp := range choices(s, "pp", max(1, own.PP), factor.Divisors(max(1, gpus/tp))) {
			for _, etp := range etps {
				eps := choices(s, "ep", own.EP, factor.Divisors(factor.GCD(max(1, gpus/(etp*pp)), max(1, experts))))
				for _, cp := range choices(s, "cp", own.CP, factor.Divisors(max(1, gpus/(tp*pp)))) {
					for _, ep := range eps {
						if !yield(Layout{TP: tp, PP: pp, CP: cp, EP: ep, ETP: etp}) {
							return
						}
					}
				}
			}
		}
	}
}

func (s *search) with(layout Layout) Scenario {
	scenario := s.base
	scenario.Layout = layout
	return scenario.filled()
}

func (s *search) trySplit(layout Layout) {
	s.candidates++
	split, own := s.with(layout), s.base.Layout
	ranks, err := split.checkSplit()
	if err == nil {
		err = cmp.Or(split.checkMegatron(), split.checkBatch())
	}
	if err == nil && s.narrow {
		err = s.checkPromising(&split)
	}
	if err != nil {
		s.ruleOut(split.Layout, err)
		return
	}
	chunks := []int{1}
	if layout.PP > 1 && (s.base.Strategy == "" || s.base.Strategy.Interleaves()) {
		chunks = factor.Divisors(split.stageLayers())
	}
	perReplica := s.base.GlobalBatch / split.dp()
	batches := slices.DeleteFunc(slices.Clone(s.batches), func(size int) bool { return perReplica%size != 0 })
	groups := groupsOf(ranks, &split.Cluster)
	for _, layout.VirtualStages = range choices(s, "virtual_stages", own.VirtualStages, chunks) {
		var overflows [recomputeChoices][zeroChoices]bool
		for _, layout.MicroBatch = range choices(s, "micro_batch", own.MicroBatch, batches) {
			if s.tryBatch(layout, groups, &overflows); s.exhausted() {
				return
			}
		}
	}
}

// checkPromising refuses splits that are always slow. With experts, they would be most of the search.
func (s *search) checkPromising(split *Scenario) error {
	switch l := &split.Layout; {
	case l.TP > mostTP && !slices.Contains(s.hold, "tp"):
		return broken("tp", "not tried: tp above 8, with experts", "tp = %d is above 8", l.TP)
	case l.CP > 1 && split.SeqLen/l.CP < leastTokens && !slices.Contains(s.hold, "cp"):
		return broken("cp", "not tried: cp would leave a GPU under 1,024 tokens", "cp = %d would leave a GPU few tokens", l.CP)
	}
	return nil
}

// tryBatch tries the choices that no rule depends on: recomputation and ZeRO. Micro-batches come in
// ascending order, so those choices that overflowed the memory before need not be worked out again.
func (s *search) tryBatch(layout Layout, g *groups, overflows *[recomputeChoices][zeroChoices]bool) {
	s.scenario = s.with(layout)
	scenario, l := &s.scenario, &s.scenario.Layout
	refusal := cmp.Or(layout.checkVirtualStages(), scenario.checkBatch())
	s.candidates++
	for i, recomputation := range s.recomputations {
		l.Recompute, l.Modules = recomputation.Recompute, recomputation.Modules
		run := simulation{err: refusal}
		if refusal == nil {
			run = s.pipeline(scenario.pipelineShape())
		}
		var built stage
		for _, l.ZeRO = range s.shardings(g) {
			switch {
			case run.err != nil:
				s.ruleOut(*l, run.err)
			case overflows[i][l.ZeRO]:
				s.tooLarge.Count++
			default:
				if built.Scenario == nil {
					built = newStage(scenario, &fitted, run.pipeline, g, s.loads())
				}
				overflows[i][l.ZeRO] = !s.try(&built)
			}
		}
	}
}

// chooseRecomputations lists the kinds to try. Selective drops what is large and cheap to compute
// again, and is left out where the model has nothing of that kind.
func (s *search) chooseRecomputations() []Layout {
	if slices.Contains(s.hold, "recompute") {
		return []Layout{s.with(s.base.Layout).Layout}
	}
	all := []Layout{{Recompute: RecomputeNone}}
	modules := s.base.Model.modules()&(latentUp|expertActivation) | when(!s.base.FlashAttention, coreAttention)
	if modules != 0 {
		all = append(all, Layout{Recompute: RecomputeSelective, Modules: modules | when(modules != coreAttention, norms)})
	}
	return append(all, Layout{Recompute: RecomputeFull})
}

var zeroStages = []int{0, 1, 2, 3}

// shardings lists the ZeRO stages worth trying. With nothing to shard over they are all alike.
// Few frameworks run stages 2 and 3 in a pipeline, so there they are tried only if zero is held.
func (s *search) shardings(g *groups) []int {
	least := when(s.narrow, 1) // stage 1 is never slower than stage 0
	switch own := s.base.Layout.ZeRO; {
	case slices.Contains(s.hold, "zero"):
		return zeroStages[own : own+1]
	case g.dp.size == 1 && g.edp.size == 1:
		return zeroStages[1:2]
	case g.pp.size == 1:
		return zeroStages[least:]
	}
	return zeroStages[least:2]
}

func (s *search) loads() []load {
	key := [2]int{s.scenario.Layout.PP, s.scenario.Layout.VirtualStages}
	if s.dealt[key] == nil {
		s.dealt[key] = s.scenario.loads()
	}
	return s.dealt[key]
}

func (s *search) try(stage *stage) (fits bool) {
	s.candidates++
	// Most layouts do not fit, and need no timing.
	first, inner, last := stage.memories()
	required := max(first.Required(), inner.Required(), last.Required())
	if required <= stage.Cluster.GPU.MemoryGiB*gib {
		s.Fitting = append(s.Fitting, stage.estimateWith(first, inner, last))
		return true
	}
	if s.tooLarge.Count++; s.NearestMiss == nil || roughly(required) < roughly(s.NearestMiss.Required()) {
		s.NearestMiss, s.tooLarge.Example = stage.estimate(), stage.Layout
	}
	return false
}

func (s *search) pipeline(shape pipelineShape) simulation {
	if exact, ok := shape.closedForm(); ok {
		return simulation{pipeline: exact}
	}
	run, known := s.simulated[shape]
	if !known {
		short, _ := shape.settled()
		s.simulatedOps += min(shape.strategy.Ops(short.shape()), schedule.MaxOps)
		run.pipeline, run.err = shape.simulate()
		s.simulated[shape] = run
	}
	return run
}

func (s *search) ruleOut(layout Layout, err error) {
	rule := err.Error()
	if refusal, ok := errors.AsType[*RuleError](err); ok {
		rule = refusal.Rule
	}
	if i := slices.IndexFunc(s.RuledOut, func(e Exclusion) bool { return e.Rule == rule }); i >= 0 {
		s.RuledOut[i].Count++
		return
	}
	s.RuledOut = append(s.RuledOut, Exclusion{Rule: rule, Count: 1, Example: layout})
	s.firstRefusal = cmp.Or(s.firstRefusal, err)
}

func (s *search) finish() (*Ranking, error) {
	if s.Fitting == nil && s.NearestMiss == nil {
		field := "search"
		if refusal, ok := errors.AsType[*RuleError](s.firstRefusal); ok && slices.Contains(s.hold, refusal.Field) {
			field = refusal.Field
		}
		return nil, broken(field, "no valid layout", "no layout is valid; of the first one tried, %v", s.firstRefusal)
	}
	if s.tooLarge.Count > 0 {
		s.tooLarge.Rule = "does not fit in memory"
		s.RuledOut = append(s.RuledOut, s.tooLarge)
	}
	slices.SortStableFunc(s.RuledOut, func(a, b Exclusion) int { return b.Count - a.Count })
	sortByTime(s.Fitting)
	ranking := s.Ranking
	return &ranking, nil
}
