package training

import (
	"fmt"
	"math"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// findRestarts also marks the rows that were undone or replaced, and finds the pauses.
func (t *timeline) findRestarts(h *history) {
	const shortestPause, usualShare = 60, 5
	steps, times, durations := t.Steps.Reader(), t.Times.Reader(), t.durations.Reader()
	var live [][2]int                // ranges of rows that are not undone
	replaceable := map[float64]int{} // undone rows that still count, by step
	previous, previousStep, previousTime, trained := -1, 0.0, math.NaN(), 0
	for row := range t.flags {
		if !t.is(row, trains) {
			continue
		}
		step, now, duration := steps.At(row), times.At(row), durations.At(row)
		idle := max(0, now-previousTime-duration)
		if t.clockIsWrong {
			idle = math.NaN()
		}
		lost := 0.0
		if previous >= 0 && step <= previousStep {
			live, lost = t.undo(live, step, replaceable)
			h.saved -= lost
		}
		switch {
		case previous >= 0 && step < previousStep:
			h.restarts++
			h.events = append(h.events, t.restart(row, step, previousStep, lost, idle))
		case idle > shortestPause && (idle > usualShare*duration || t.is(row, launches)):
			h.events = append(h.events, event{pause, row, step, 0, idle, "No step ran for " + inWords(idle) + " before this one."})
		}
		if len(replaceable) > 0 && t.is(row, counts) {
			if earlier, ok := replaceable[step]; ok {
				t.flags[earlier] &^= counts
				delete(replaceable, step)
			}
		}
		if t.is(row, launches) {
			live = append(live, [2]int{row, row})
		}
		if live[len(live)-1][1] = row + 1; finite.Is(duration) {
			h.saved += duration
		}
		previous, previousStep, previousTime, trained = row, step, now, trained+1
	}
	if trained < 2 {
		h.restarts = math.NaN()
	}
}

// undo marks the live rows from a step on, and gives the time that they took.
func (t *timeline) undo(live [][2]int, from float64, replaceable map[float64]int) (left [][2]int, seconds float64) {
	steps, durations := t.lookup.steps, t.lookup.durations
	for len(live) > 0 {
		top := &live[len(live)-1]
		for ; top[1] > top[0] && steps.At(top[1]-1) >= from; top[1]-- {
			row := top[1] - 1
			if t.flags[row] |= undone; t.is(row, counts) {
				replaceable[steps.At(row)] = row
			}
			if duration := durations.At(row); finite.Is(duration) {
				seconds += duration
			}
		}
		if top[1] > top[0] {
			break
		}
		live = live[:len(live)-1]
	}
	return live, seconds
}

func (t *timeline) restart(row int, step, from, lost, idle float64) event {
	e := event{kind: restart, row: row, step: step, steps: from - step + min(t.interval, step), seconds: math.NaN()}
	e.detail = fmt.Sprintf("Went back from step %s to %s", whole(from), whole(step))
	if t.durations.Held() > 0 {
		e.seconds, e.detail = lost, e.detail+": "+inWords(lost)+" of work lost"
		if finite.Is(idle) {
			e.seconds, e.detail = lost+idle, e.detail+", and "+inWords(idle)+" until it trained again"
		}
	}
	e.detail += "."
	return e
}
