package training

import (
	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// A stretch is the steps and the seconds from one training row to the next.
type stretch struct {
	row            int
	steps, seconds float64
}

// spreadMeans corrects the durations of a log that has a step time less often than a loss.
// Each such time is the mean of the steps since the one before it.
func (t *timeline) spreadMeans() {
	durations, steps, times, means := t.durations.Values(), t.Steps.Reader(), t.Times.Reader(), t.stepTimes.Reader()
	var covered []stretch
	var previous struct{ step, time float64 }
	for row := range t.flags {
		if !t.is(row, trains) {
			continue
		}
		step, now := steps.At(row), times.At(row)
		if covered = append(covered, stretch{row, step - previous.step, now - previous.time}); t.is(row, launches) {
			covered = covered[:0]
		}
		if mean := means.At(row); mean >= 0 && finite.Is(mean) {
			spreadMean(mean, covered, durations)
			covered = covered[:0]
		}
		previous.step, previous.time = step, now
	}
	t.durations = series.Of(durations)
}

// spreadMean sets the durations of the rows that one mean covers. Time that the clock shows and the mean does not
// was idle, and is taken from the rows that were slower than the mean.
func spreadMean(mean float64, covered []stretch, durations []float64) {
	idle, excess := 0.0, 0.0
	for _, s := range covered {
		idle, excess = idle+s.seconds-mean*s.steps, excess+max(0, s.seconds-mean*s.steps)
	}
	for _, s := range covered {
		duration := s.seconds
		switch {
		case len(covered) == 1 || !(s.seconds >= 0) || !finite.Is(idle): // the clock adds nothing
			duration = mean * s.steps
		case idle > 0:
			duration -= max(0, s.seconds-mean*s.steps) * idle / excess
		}
		durations[s.row] = toMicros(duration)
	}
}
