package training

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/detect"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/units"
)

// The kinds of event.
const spike, nonfinite, stall, restart, pause, skipped = "spike", "nonfinite", "stall", "restart", "pause", "skipped"

// An event is something that cost the run steps or time. A cost that is not known is NaN.
type event struct {
	kind                 string
	row                  int
	step, steps, seconds float64
	detail               string
}

// A history is what happened to a run. A count is NaN where there was nothing to judge.
type history struct {
	events                                              []event
	hiddenNaNs                                          int     // steps whose loss of 0 stands for a NaN
	peaks                                               []int   // the rows of the spikes' highest losses
	restarts, spikes, stalls, nonfinite, skipped, saved float64 // saved is the time spent on steps that were kept
}

// The first steps of a process compile and fill caches, and are not stalls.
const warmUpSteps = 3

// follow goes through a run in the order logged. Events count even where a restart undid them.
// It only reads the timeline, whose restarts must have been found.
func (t *timeline) follow(h *history, skipUntil float64) {
	t.findSpikes(h)
	t.findStalls(h, skipUntil)
	t.findNonfinite(h)
	slices.SortStableFunc(h.events, func(a, b event) int { return cmp.Compare(a.row, b.row) })
}

// span gives the steps and the seconds of some rows.
func (t *timeline) span(first, last int) (steps, seconds float64) {
	for row := first; row <= last; row++ {
		if t.is(row, trains) {
			seconds += t.lookup.durations.At(row)
		}
	}
	from := t.lookup.steps.At(first)
	return t.lookup.steps.At(last) - from + min(t.interval, max(from, 1)), seconds
}

// once drops the events that occurred again when the same steps were repeated, and counts the rest.
func (t *timeline) once(h *history, found []event, judged bool) (count float64) {
	steps, seen := t.Steps.Reader(), map[float64]bool{}
	for _, e := range found {
		if e.step = steps.At(e.row); e.kind == stall || !seen[e.step] {
			seen[e.step], h.events, count = true, append(h.events, e), count+1
		}
	}
	if !judged {
		return math.NaN()
	}
	return count
}

func (t *timeline) findSpikes(h *history) {
	var spikes detect.Spikes
	losses, steps, previous := t.loss.Reader(), t.Steps.Reader(), 0.0
	for row := range t.flags {
		if !t.is(row, trains) {
			continue
		}
		step := steps.At(row)
		if step < previous {
			spikes.Break()
		}
		if previous = step; finite.Is(losses.At(row)) {
			spikes.Add(row, losses.At(row))
		}
	}
	spikes.Break()
	var found []event
	for _, s := range spikes.Found {
		e := event{kind: spike, row: s.First}
		e.steps, e.seconds = t.span(s.First, s.Last)
		outcome := "was back after"
		if !s.Recovered {
			outcome = "was still high after"
		}
		e.detail = fmt.Sprintf("The loss rose from %s to %s, and %s %s.", units.Format(s.Before, ""), units.Format(s.Peak, ""), outcome, t.count(e.steps))
		found, h.peaks = append(found, e), append(h.peaks, s.Top)
	}
	h.spikes = t.once(h, found, spikes.Judged)
}

// keep makes thinning keep some rows, unless there are so many that the page would grow large.
func (t *timeline) keep(rows []int) {
	const most = 2000
	for _, row := range rows[:min(len(rows), most)] {
		t.flags[row] |= stays
	}
}

func (t *timeline) findStalls(h *history, skipUntil float64) {
	// A time from the clock may include an evaluation. Such times are judged only against each other.
	var plain, evaluating detect.Stalls
	steps, times, evaluations := t.Steps.Reader(), t.stepTimes.Reader(), t.Find(logs.EvalLoss).Reader()
	launch, previous, pace, hasEvaluated := 0.0, 0.0, 0.0, false
	for row := range t.flags {
		hasEvaluated = hasEvaluated || t.timed && !math.IsNaN(evaluations.At(row-1))
		if !t.is(row, trains) {
			continue
		}
		step := steps.At(row)
		if t.is(row, launches) {
			launch, previous = step, step
		}
		if seconds := times.At(row); finite.Is(seconds) {
			switch {
			case step < max(launch+warmUpSteps, skipUntil):
			case hasEvaluated: // a coarse clock spreads it over a varying number of steps
				evaluating.Add(row, pace+(seconds-pace)*(step-previous)/t.interval, t.interval)
			default:
				plain.Add(row, seconds, step-previous)
				pace = seconds
			}
			previous, hasEvaluated = step, false
		}
	}
	plain.End()
	evaluating.End()
	var found []event
	for _, s := range slices.Concat(plain.Found, evaluating.Found) {
		e := event{kind: stall, row: s.First, seconds: s.Cost}
		first := s.First
		for !t.timed && !t.is(first, launches) && t.is(first-1, trains) && math.IsNaN(times.At(first-1)) {
			first-- // the printed time is a mean that covers this row too
		}
		e.steps, _ = t.span(first, s.Last)
		took := "The step took"
		if e.steps > 1 {
			took = "For " + t.count(e.steps) + ", a step took up to"
		}
		e.detail = fmt.Sprintf("%s %s, against the usual %s.", took, units.Format(s.Slowest, "s"), units.Format(s.Usual, "s"))
		found = append(found, e)
	}
	h.stalls = t.once(h, found, plain.Judged || evaluating.Judged)
}

// findNonfinite makes one event of each sequence of such steps. It does the same for steps that the optimizer skipped.
func (t *timeline) findNonfinite(h *history) {
	gradient, nanColumn, skipColumn := t.Find(logs.GradNorm), t.Find(logs.NaNSteps), t.Find(logs.Skipped)
	steps, losses, gradients, nans, skips := t.Steps.Reader(), t.loss.Reader(), gradient.Reader(), nanColumn.Reader(), skipColumn.Reader()
	open, first, skippedHere, seen := "", 0, 0.0, map[float64]bool{}
	end := func(last int) {
		e := event{kind: nonfinite, row: first, step: steps.At(first)}
		if e.steps, e.seconds = t.span(first, last); open == skipped {
			e.kind, e.steps, e.seconds = skipped, skippedHere, e.seconds*min(1, skippedHere/e.steps)
			e.detail = "The optimizer skipped " + t.count(skippedHere) + ", as it does when gradients overflow."
		} else if e.detail = open + "."; last > first {
			e.detail = open + ", up to step " + whole(steps.At(last)) + "."
		}
		h.events = append(h.events, e)
	}
	last := 0
	for row := range t.flags {
		if !t.is(row, trains) {
			continue
		}
		now, skips := "", skips.At(row)
		switch loss := losses.At(row); {
		case math.IsInf(loss, 0):
			now = "The loss is NaN or infinite"
		case nans.At(row) > 0 && math.IsNaN(loss):
			now = "The log has no loss here, which is how Megatron shows a NaN"
		case nans.At(row) > 0:
			now = "The log counts steps with a NaN"
		case loss == 0 && math.IsInf(gradients.At(row), 0):
			now, h.hiddenNaNs = "The gradient norm is NaN or infinite, and the loss is logged as 0", h.hiddenNaNs+1
		case math.IsInf(gradients.At(row), 0):
			now = "The gradient norm is NaN or infinite"
		case skips > 0:
			now = skipped
		}
		if now != open || t.is(row, launches) {
			if open != "" {
				end(last)
			}
			open, first, skippedHere = now, row, 0
		}
		if last = row; skips > 0 && finite.Is(skips) {
			skippedHere, h.skipped = skippedHere+skips, h.skipped+skips
		}
		// Only an undone step can come again.
		if now != "" && now != skipped && !seen[steps.At(row)] {
			if h.nonfinite++; t.is(row, undone) {
				seen[steps.At(row)] = true
			}
		}
	}
	if open != "" {
		end(last)
	}
	if skipColumn == nil {
		h.skipped = math.NaN()
	}
	if t.loss == nil && h.nonfinite == 0 {
		h.nonfinite = math.NaN()
	}
}

// cost adds up the seconds of one kind of event. It is NaN if one's is not known.
func (h *history) cost(kind string) (count int, seconds float64) {
	for _, e := range h.events {
		if e.kind == kind {
			count, seconds = count+1, seconds+e.seconds
		}
	}
	return count, seconds
}

func (t *timeline) count(steps float64) string {
	if t.Unnumbered {
		return units.Count(int(steps), "log line")
	}
	return units.Count(int(steps), "step")
}

func whole(number float64) string { return units.Fixed(number, "", 0) }

// inWords writes a duration as people say it: "41 minutes".
func inWords(seconds float64) string {
	switch {
	case seconds < 10:
		return units.Format(seconds, "s")
	case seconds < 120:
		return units.Fixed(seconds, "s", 0)
	case seconds < 2*3600:
		return units.Fixed(seconds/60, "minutes", 0)
	case seconds < 48*3600:
		return units.Fixed(seconds/3600, "hours", 1)
	}
	return units.Fixed(seconds/86400, "days", 1)
}
