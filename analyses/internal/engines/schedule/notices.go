package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/schedule"
	"github.com/shardbook/shardbook/analyses/units"
)

// explain says what a real framework would refuse, and how the parameters were adjusted.
// Schedules that get the same remark share it.
func (s *scenario) explain(r *report.Report, results []*result) {
	p, m := s.shape.Devices, s.shape.Microbatches
	if names := namesOf(results, func(x *result) bool { return x.strategy == model.DualPipe || x.strategy == model.DualPipeV }); names != "" && m < 2*p {
		r.Warn("DeepSeek's code would refuse %s: it needs at least %d microbatches on %s.", names, 2*p, units.Count(p, "device"))
	}
	if names := namesOf(results, func(x *result) bool { return x.strategy.Interleaves() }); names != "" && !megatronAccepts(s.shape) {
		cure := fmt.Sprintf("try group_size = %d", nearestSafeGroup(s.shape))
		if m < p {
			cure = fmt.Sprintf("use at least %d microbatches", p)
		}
		r.Warn("Megatron-LM would refuse %s: each group, the last too, needs at least %d microbatches, and group_size = %d may not exceed all %d; %s.",
			names, p, s.shape.GroupSize, m, cure)
	}
	if sizes := remarks(results, "%s in %s", func(x *result) string {
		return units.Count(len(x.Spans), "device") + " and " + microbatches(x.Schedule.Microbatches)
	}); len(sizes) > 1 {
		r.Warn("These schedules do different amounts of work, so their times are not comparable: %s.", strings.Join(sizes, "; "))
	}
	if adjustments := s.adjustments(results); adjustments != nil {
		r.Info("%s", strings.Join(adjustments, " "))
	}
}

func (s *scenario) adjustments(results []*result) []string {
	var sentences []string
	if changes := remarks(results, "%s for %s", func(x *result) string {
		if x.strategy == "" || x.Schedule.Stages == s.shape.Stages {
			return ""
		}
		return fmt.Sprint(x.Schedule.Stages)
	}); changes != nil {
		sentences = append(sentences, fmt.Sprintf("The number of stages changes from %d to %s.", s.shape.Stages, strings.Join(changes, ", and to ")))
	}
	if scalings := remarks(results, "1/%s in %s", func(x *result) string {
		if x.Schedule.Stages == len(x.Spans) {
			return ""
		}
		return units.Format(x.Schedule.StagesPerDevice(), "")
	}); scalings != nil {
		sentences = append(sentences, fmt.Sprintf("Times are per device, so each op is scaled by %s.", strings.Join(scalings, ", and by ")))
	}
	if names := namesOf(results, func(x *result) bool { return x.Schedule.Split }); names != "" && !same(s.splitBackward(), s.times.Backward) {
		sentences = append(sentences, fmt.Sprintf("In %s a backward takes backward_d + backward_w = %s, not backward = %s.",
			names, duration(s.splitBackward()), duration(s.times.Backward)))
	}
	entries := len(s.times.StageScale)
	if names := namesOf(results, func(x *result) bool { return x.Schedule.Stages < entries }); names != "" {
		sentences = append(sentences, fmt.Sprintf("stage_times has more entries than there are stages in %s, so neighbours are averaged.", names))
	}
	if names := namesOf(results, func(x *result) bool { return x.Schedule.Stages > entries }); names != "" && entries > 0 {
		sentences = append(sentences, fmt.Sprintf("stage_times has fewer entries than there are stages in %s, so each covers several.", names))
	}
	return sentences
}

// unevenness is a further sentence for the headline, where schedules that split the backward pass
// are compared with others for which it takes another time.
func (s *scenario) unevenness(results []*result) string {
	split := namesOf(results, func(x *result) bool { return x.Schedule.Split })
	whole := namesOf(results, func(x *result) bool { return !x.Schedule.Split })
	if split == "" || whole == "" || same(s.splitBackward(), s.times.Backward) {
		return ""
	}
	return fmt.Sprintf(" This comparison is uneven: a backward pass takes %s in %s, but %s in %s.",
		duration(s.times.Backward), whole, duration(s.splitBackward()), split)
}

func (s *scenario) splitBackward() float64 { return s.times.InputGradient + s.times.WeightGradient }

// namesOf lists the results that pass a test, or gives "".
func namesOf(results []*result, test func(*result) bool) string {
	var names []string
	for _, x := range results {
		if test(x) {
			names = append(names, x.name)
		}
	}
	return prose.List(names, "and")
}

// remarks formats each distinct remark other than "" with the names of the results that it applies to.
func remarks(results []*result, format string, remark func(*result) string) []string {
	var seen, list []string
	for _, x := range results {
		if text := remark(x); text != "" && !slices.Contains(seen, text) {
			seen = append(seen, text)
			list = append(list, fmt.Sprintf(format, text, namesOf(results, func(y *result) bool { return remark(y) == text })))
		}
	}
	return list
}

// fitControls records the defaults that were worked out, and hides controls that change nothing.
func (s *scenario) fitControls(r *report.Report, p param.Set) {
	if !p.Has("strategies") {
		names := []any{}
		for _, strategy := range s.strategies {
			names = append(names, string(strategy))
		}
		r.Settle("strategies", names)
	}
	if !p.Has("group_size") {
		r.Settle("group_size", s.shape.GroupSize)
	}

	split, whole := slices.ContainsFunc(s.strategies, model.Strategy.Splits), false
	for _, strategy := range s.strategies {
		whole = whole || !strategy.Splits()
	}
	for _, file := range s.files {
		split, whole = split || file.Split, whole || !file.Split
	}
	// When split and whole backwards differ, no one number is the default of both.
	if !p.Has("overlapped") && (!split || same(s.splitBackward(), s.times.Backward)) {
		r.Settle("overlapped", s.times.Forward+s.times.Backward)
	} else if !p.Has("overlapped") && !whole {
		r.Settle("overlapped", s.times.Forward+s.splitBackward())
	}

	if s.strategies == nil {
		for _, name := range []string{"devices", "stages", "microbatches", "group_size"} {
			r.Hint(name, report.Hint{Hidden: true})
		}
	}
}
