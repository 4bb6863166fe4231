package schedule

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// same reports whether two times differ by no more than rounding error.
func same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(a, b) }

func duration(time float64) string { return units.Format(time, timeUnit) }

func microbatches(n int) string {
	if n == 1 {
		return "1 microbatch"
	}
	return units.Format(float64(n), "microbatches")
}

// rank marks every fastest result, and gives the results by time. Ties keep the author's order.
func rank(results []*result) []*result {
	ranked := slices.Clone(results)
	slices.SortStableFunc(ranked, func(a, b *result) int {
		if same(a.Total, b.Total) {
			return 0
		}
		return cmp.Compare(a.Total, b.Total)
	})
	for _, x := range ranked {
		x.fastest = len(ranked) > 1 && same(x.Total, ranked[0].Total)
	}
	return ranked
}

// answer fills in the values, the figures and the sentence.
func answer(r *report.Report, ranked []*result) {
	best := ranked[0]
	r.Set("best", best.name, "")
	r.Set("best_time", best.Total, timeUnit)
	for _, x := range ranked {
		r.Set(x.name+".total_time", x.Total, timeUnit)
		r.Set(x.name+".bubble_rate", x.BubbleRate(), units.Fraction)
		r.Set(x.name+".peak_memory", x.memory(), "")
	}

	if len(ranked) > 1 {
		figure := report.Figure{Label: "Fastest", Value: best.name, Detail: fmt.Sprintf("of %d schedules", len(ranked))}
		if tied := countFastest(ranked) - 1; tied > 0 {
			figure.Detail = "tied with " + units.Count(tied, "other")
		}
		r.Lead(figure)
	}
	r.Lead(report.Figure{Label: "Step time", Value: best.Total, Unit: timeUnit, Detail: "ideal " + duration(best.Ideal)})
	r.Lead(report.Figure{Label: "Bubble rate", Value: best.BubbleRate(), Unit: units.Fraction, Detail: "over the ideal time"})
	r.Lead(report.Figure{Label: "Peak memory", Value: best.memory(), Detail: "microbatches on a device"})
	r.Summary = sentence(ranked)
}

func countFastest(ranked []*result) int {
	if slower := slices.IndexFunc(ranked, func(x *result) bool { return !x.fastest }); slower >= 0 {
		return slower
	}
	return len(ranked)
}

func sentence(ranked []*result) string {
	best, tied := ranked[0], countFastest(ranked)
	fastest := namesOf(ranked, func(x *result) bool { return x.fastest })
	switch {
	case len(ranked) == 1:
		return fmt.Sprintf("%s runs %s through %s in %s, and leaves a device idle for %s of that on average.", best.name,
			microbatches(best.Schedule.Microbatches), units.Count(len(best.Spans), "device"),
			duration(best.Total), units.Format(best.IdleFraction(), units.Fraction))
	case tied == len(ranked):
		return fmt.Sprintf("%s take the same time, %s.", fastest, duration(best.Total))
	}
	verb := "is"
	if tied > 1 {
		verb = "are"
	}
	saving := func(over *result) string {
		return units.Format(1-best.Total/over.Total, units.Fraction) + " less than " + over.name
	}
	text := fmt.Sprintf("%s %s fastest at %s, %s", fastest, verb, duration(best.Total), saving(ranked[tied]))
	if slowest := ranked[len(ranked)-1]; !same(slowest.Total, ranked[tied].Total) {
		text += " and " + saving(slowest)
	}
	return text + "."
}
