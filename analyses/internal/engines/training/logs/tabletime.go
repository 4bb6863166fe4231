package logs

import (
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

func (t *table) takeDates(cells *tabular.Column, described dataset.Column) {
	if t.dated {
		return
	}
	times := make([]float64, t.Len())
	for row := range times {
		times[row] = toMillis(cells.Time(row, described.Clock))
	}
	if slices.ContainsFunc(times, func(time float64) bool { return math.Mod(time, day) > 0 }) { // dates without a time of day cannot time a step
		t.axes = slices.DeleteFunc(t.axes, func(use dataset.Use) bool { return use.As == "time" })
		t.times, t.dated, t.stopwatch, t.assumed = times, true, false, ""
		t.use(described, "time")
	}
}

// takeElapsed reads a column called "time" or the like. It is a clock if it rises with the steps,
// and otherwise the time of each step.
func (t *table) takeElapsed(c *tableColumn, described dataset.Column) (isClock bool) {
	heading := vocabulary.Read(c.name)
	name := strings.Join(heading.Words, " ")
	if c.run != "" || !slices.Contains([]string{"", "time", "elapsed", "elapsed time", "runtime", "wall time", "walltime", "wall", "train time", "total time", "duration"}, name) ||
		heading.Unit == "" && name == "" || heading.Unit != "" && !vocabulary.IsDuration(heading.Unit) {
		return false
	}
	rises, others, previous := 0, 0, -1
	for row, value := range c.values {
		if !finite.Is(value) {
			continue
		}
		if previous >= 0 && t.steps[row] > t.steps[previous] {
			if value > c.values[previous] {
				rises++
			} else {
				others++
			}
		}
		previous = row
	}
	if rises == 0 || others*20 > rises {
		c.alias = "step_time " + heading.Unit
		return false
	}
	if convert, ok := vocabulary.Conversion(heading.Unit, "s"); t.times == nil {
		for row, value := range c.values {
			if c.values[row] = math.NaN(); finite.Is(value) && ok {
				c.values[row] = toMillis(convert(value))
			} else if finite.Is(value) {
				c.values[row] = toMillis(value)
			}
		}
		isSeconds := c.name == "_runtime" || c.name == "Wall time" // as W&B and TensorBoard write them
		if t.times, described.Role = c.values, vocabulary.Time; !ok && !isSeconds {
			t.assumed = "that " + quoted(c.name) + " is in seconds"
		}
		t.use(described, "time")
	}
	return true
}

// takeRuntime reads the seconds that Trainer adds to every entry when it counts tokens. Otherwise only its summary has them.
func (t *table) takeRuntime(cells *tabular.Column, described dataset.Column) {
	times, err := cells.Floats()
	if err != nil || t.times != nil || t.Len() < 2 || !finite.Is(times[0]) || !finite.Is(times[1]) {
		return
	}
	t.times, t.stopwatch, described.Role = times, true, vocabulary.Time
	t.use(described, "time")
}
