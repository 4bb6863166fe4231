package kineto

import (
	"cmp"
	"slices"
	"sort"
)

// A launch is a call of the runtime. The GPU events that it starts have its correlation.
type launch struct{ correlation, at int64 }

// An annotation is one such as nccl:all_reduce, on the CPU.
type annotation struct {
	start, end int64
	op         string
}

type markedStep struct {
	Step
	onGPU bool
}

// markStep prefers the CPU's mark. The GPU's copy can cover as little as one kernel of the step.
func (r *reader) markStep(step Step, onGPU bool) {
	old, seen := r.steps[step.Number]
	if !seen || old.onGPU && !onGPU || old.onGPU == onGPU && step.Duration > old.Duration {
		r.steps[step.Number] = markedStep{step, onGPU}
	}
}

// link ties GPU events to what the CPU did when it launched them. The GPU can be steps behind.
func (r *reader) link() {
	t := r.trace
	for _, step := range r.steps {
		t.Steps = append(t.Steps, step.Step)
	}
	slices.SortFunc(t.Steps, func(a, b Step) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Number, b.Number)) })
	r.launches = slices.DeleteFunc(r.launches, func(l launch) bool { return l.correlation == Unknown })
	slices.SortFunc(r.launches, func(a, b launch) int {
		return cmp.Or(cmp.Compare(a.correlation, b.correlation), cmp.Compare(a.at, b.at))
	})
	slices.SortStableFunc(r.annotations, func(a, b annotation) int { return cmp.Compare(a.start, b.start) })

	for i := range t.Events {
		t.Events[i].Step = r.stepOf(t.Events[i])
	}
	t.dropUnusedStep()
	t.namesCollectives = len(r.annotations) > 0 || slices.ContainsFunc(t.Collectives, func(c Collective) bool { return c.Op != unknownOp })
	byName := map[int32]string{}
	for i := range t.Collectives {
		c := &t.Collectives[i]
		c.Step, c.LikelyOp = t.Events[c.Index].Step, c.Op
		if c.LikelyOp == unknownOp {
			c.LikelyOp = r.annotatedOp(c.Event)
		}
		if !slices.Contains(operations, c.LikelyOp) && c.LikelyOp != "barrier" {
			if byName[c.Kernel] == "" {
				byName[c.Kernel] = t.Kernels[c.Kernel].likelyOp()
			}
			c.LikelyOp = byName[c.Kernel]
		}
	}
}

// dropUnusedStep removes the mark that the last prof.step() opens if the loop ends before the profiler's schedule does.
// It is far shorter than a step, and launches nothing.
func (t *Trace) dropUnusedStep() {
	const timesShorter = 10
	last := len(t.Steps) - 1
	if last > 0 && t.Steps[last].Duration < t.Steps[last-1].Duration/timesShorter &&
		!slices.ContainsFunc(t.Events, func(e Event) bool { return int(e.Step) == last }) {
		t.Steps = t.Steps[:last]
	}
}

func (r *reader) launchOf(e Event) (at int64, found bool) {
	i := sort.Search(len(r.launches), func(i int) bool { return r.launches[i].correlation >= e.correlation })
	if i == len(r.launches) || r.launches[i].correlation != e.correlation {
		return 0, false
	}
	return r.launches[i].at, true
}

func (r *reader) stepOf(e Event) int32 {
	at, found := r.launchOf(e)
	if len(r.launches) == 0 {
		at, found = e.Start, true
	}
	steps := r.trace.Steps
	i := sort.Search(len(steps), func(i int) bool { return steps[i].Start > at }) - 1
	if !found || i < 0 || i == len(steps)-1 && len(r.launches) > 0 && at > steps[i].Start+steps[i].Duration {
		return Unknown
	}
	return int32(i)
}

func (r *reader) annotatedOp(e Event) string {
	at, found := r.launchOf(e)
	i := sort.Search(len(r.annotations), func(i int) bool { return r.annotations[i].start > at }) - 1
	if !found || i < 0 || at > r.annotations[i].end {
		return unknownOp
	}
	return r.annotations[i].op
}
