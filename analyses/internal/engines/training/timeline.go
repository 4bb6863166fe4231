package training

import (
	"math"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/quantile"
)

// What is known of a row.
const (
	trains   = 1 << iota // it is a training step
	launches             // and the first of its process
	counts               // it has a loss, and no later row has its step
	undone               // a restart went back to before it
	stays                // it is an event, which thinning must keep
)

// A timeline is a run with the time that each of its rows took.
type timeline struct {
	*logs.Run
	loss  *logs.Column
	flags []uint8

	// interval is the usual number of steps from one row to the next.
	interval float64
	// stepTimes are as printed or, if timed is set, from the clock. Durations cover all the steps of a row.
	stepTimes, durations series.Series
	timed                bool
	// start is when the first step began, and end when the last ended. NaN says that there is no reliable clock.
	start, end   float64
	clockIsWrong bool
	tick         float64 // 1 for a clock of whole seconds

	lookup struct{ steps, durations *series.Reader } // for rows out of order
}

// A writer adds to a series one value at a time.
type writer struct {
	series.Series
	pending []float64
}

func (w *writer) add(value float64) {
	if w.pending = append(w.pending, value); len(w.pending) == series.BlockSize {
		w.done()
	}
}

func (w *writer) done() series.Series {
	w.Append(w.pending, 1)
	w.pending = w.pending[:0]
	return w.Series
}

func median(values []float64) float64 { return quantile.Of(values, 0.5) }

func newTimeline(run *logs.Run, loss *logs.Column) *timeline {
	t := &timeline{Run: run, loss: loss, flags: make([]uint8, run.Len()), start: math.NaN(), end: math.NaN()}
	steps, kinds, losses, previous := run.Steps.Reader(), run.Kinds.Reader(), loss.Reader(), math.Inf(1)
	for row := range t.flags {
		hasLoss, kind := !math.IsNaN(losses.At(row)), kinds.At(row)
		if hasLoss {
			t.flags[row] = counts
		}
		if hasLoss || kind != logs.Other {
			step := steps.At(row)
			if t.flags[row] |= trains; kind == logs.Launched || step <= previous {
				t.flags[row] |= launches
			}
			previous = step
		}
	}
	t.time(t.survey())
	t.lookup.steps, t.lookup.durations = steps, t.durations.Reader()
	return t
}

func (t *timeline) is(row int, flag uint8) bool { return t.flags[row]&flag != 0 }

// survey finds the interval from the first rows. It gives the usual time of a step by the clock, and
// the shortest time that the clock can measure well.
func (t *timeline) survey() (usual, shortest float64) {
	const enough, coarseTicks = 1000, 20
	var spans, paces []float64
	steps, times, previous, isCoarse := t.Steps.Reader(), t.Times.Reader(), -1, true
	for row := 0; row < len(t.flags) && len(spans) < enough; row++ {
		if !t.is(row, trains) {
			continue
		}
		if !t.is(row, launches) {
			before, earlier := steps.At(previous), times.At(previous)
			span, gap := steps.At(row)-before, times.At(row)-earlier
			if spans = append(spans, span); gap >= 0 {
				paces, isCoarse = append(paces, gap/span), isCoarse && gap == math.Trunc(gap)
			}
		}
		previous = row
	}
	if t.interval = 1; spans != nil {
		t.interval = math.Ceil(median(spans))
	}
	if isCoarse {
		t.tick = 1
	}
	// Whole seconds cannot time a quick step, so several steps are timed together.
	const fewSeconds = 5
	if usual = median(paces); isCoarse && usual*t.interval < fewSeconds {
		total := 0.0
		for _, pace := range paces {
			total += pace * t.interval
		}
		shortest = min(coarseTicks, math.Ceil(total/4))
	}
	return usual, shortest
}

// time fills in the step times, the durations and both ends.
func (t *timeline) time(usual, shortest float64) {
	const clockSlack, longestGap = 2, 365 * 24 * 3600 // seconds
	column := t.Find(logs.StepTime)
	steps, times, printed := t.Steps.Reader(), t.Times.Reader(), column.Reader()
	var stepTimes, durations writer
	var previous, since struct{ step, time float64 } // the last row, and the last that ended a timing
	isFirst := true
	for row := range t.flags {
		pace, duration := math.NaN(), math.NaN()
		if t.is(row, trains) {
			step, now := steps.At(row), times.At(row)
			span, gap := step-previous.step, now-previous.time
			t.clockIsWrong = t.clockIsWrong || !isFirst && (gap < -clockSlack || gap > longestGap || t.Stopwatch && (gap < 0 || t.is(row, launches)))
			if t.is(row, launches) {
				span = min(t.interval, max(step, 1))
				gap, since.time = usual*span, math.NaN()
			}
			if duration = printed.At(row) * span; !(duration >= 0 && finite.Is(duration)) && gap >= 0 {
				duration = gap
			}
			if elapsed := now - since.time; !(elapsed >= 0 && elapsed < shortest) {
				if elapsed > 0 {
					pace = elapsed / (step - since.step)
				}
				since.step, since.time = step, now
			}
			if isFirst {
				t.start = now - duration
			}
			previous.step, previous.time, t.end, isFirst = step, now, now, false
		}
		if durations.add(toMicros(duration)); column == nil {
			stepTimes.add(toMicros(pace))
		}
	}
	if t.stepTimes, t.durations, t.timed = stepTimes.done(), durations.done(), column == nil; column != nil {
		if t.stepTimes = column.Values; 3*column.Values.Held() <= 2*t.Len() { // more than a few rows lack a time
			t.spreadMeans()
		}
	}
	if t.clockIsWrong || !(t.end > t.start) {
		t.start, t.end = math.NaN(), math.NaN()
	}
}

// toMicros rounds away the error of subtracting two dates, and lets a series hold the result in less room.
func toMicros(seconds float64) float64 {
	if !finite.Is(seconds) {
		return math.NaN()
	}
	return math.Floor(seconds*1e6+0.5) / 1e6
}

func (t *timeline) wallTime() float64 { return toMicros(t.end - t.start) }

// elapsed gives the seconds from the start to the end of each row: by the clock, or else as a sum of durations.
func (t *timeline) elapsed() source {
	if finite.Is(t.start) {
		return func() reader {
			times := t.Times.Reader()
			return func(row int) float64 { return times.At(row) - t.start }
		}
	}
	if t.durations.Held() == 0 {
		return nil
	}
	return func() reader {
		var sums writer
		durations, sum := t.durations.Reader(), 0.0
		for row := range t.flags {
			if duration := durations.At(row); finite.Is(duration) {
				sum += duration
			}
			sums.add(toMicros(sum))
		}
		all := sums.done()
		return all.Reader().At
	}
}
