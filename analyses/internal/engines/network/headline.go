package network

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// lead gives the figures of the first profile that has transfers, and the sentence.
func lead(r *report.Report, all []*analysis) {
	several := len(all) > 1
	all = slices.DeleteFunc(slices.Clone(all), func(a *analysis) bool { return a.Transfers == 0 })
	if len(all) == 0 {
		r.Lead(report.Figure{Label: "Transfers", Value: 0})
		return
	}
	first := all[0]
	first.leadFigures(r, prose.When(several, " in %s", prose.Shorten(first.label(), longestName)))
	r.Summary = first.verdict()
	if !several {
		return
	}
	byP99 := func(a, b *analysis) int { return cmp.Compare(a.Latency.P99, b.Latency.P99) }
	best, worst := slices.MinFunc(all, byP99), slices.MaxFunc(all, byP99)
	r.Summary = fmt.Sprintf("%s: %s", first.label(), r.Summary)
	for _, a := range all[1:] {
		if late := a.profile.Straggler.Late; len(late) > 0 {
			r.Summary += fmt.Sprintf(" In %s, rank %d is the straggler.", a.label(), late[0].Rank)
		}
	}
	r.Summary = prose.Sentences(r.Summary,
		prose.When(best != worst, "The p99 latency is lowest in %s, at %s, and highest in %s, at %s.",
			best.label(), formatTime(best.Latency.P99), worst.label(), formatTime(worst.Latency.P99)))
}

func (a *analysis) leadFigures(r *report.Report, where string) {
	transfers := report.Figure{Label: "Transfers" + where, Value: a.Transfers, Detail: "in " + formatDuration(a.Span)}
	if a.Throughput != nil {
		transfers.Detail = sizeName(a.TotalBytes) + " " + transfers.Detail
	}
	r.Lead(transfers)
	p99, unit := scaleTime(a.Latency.P99)
	r.Lead(report.Figure{Label: "p99 latency", Value: p99, Unit: unit, Detail: "median " + formatTime(a.Latency.P50)})
	if a.Throughput != nil {
		r.Lead(report.Figure{Label: "Peak throughput", Value: a.Throughput.Peak, Unit: gbps, Detail: "mean " + units.Format(a.Throughput.Mean, gbps)})
	}
	r.Lead(report.Figure{Label: "Peak in flight", Value: int(a.InFlight.Peak), Detail: "open at once"})
	if late := a.profile.Straggler.Late; len(late) > 0 {
		r.Lead(report.Figure{Label: "Straggler", Value: fmt.Sprintf("Rank %d", late[0].Rank), Detail: "of " + units.Count(a.profile.Ranks, "rank"), Alert: true})
	} else if compared := len(a.comparedPairs()); compared > 0 {
		r.Lead(report.Figure{Label: "Slow pairs", Value: len(a.Suspects), Detail: "of " + formatCount(compared), Alert: len(a.Suspects) > 0})
	}
}

// comparedPairs lists the pairs that could be compared with others.
func (a *analysis) comparedPairs() []model.Pair {
	return slices.DeleteFunc(slices.Clone(a.Pairs), func(pair model.Pair) bool { return pair.Compared == 0 })
}

// waitingCaveat is appended to any sentence that names a slow pair of collective kernels.
const waitingCaveat = "A collective kernel's time includes waiting for the other ranks, so the straggler is likely one with short kernels."

// tooManyForChance is how many slow pairs must share an endpoint before it is named.
const tooManyForChance = 3

// commonEndpoint blames a device rather than a link, if all slow pairs share an endpoint and some other pairs do not
// have it.
func (a *analysis) commonEndpoint() string {
	top := a.Suspects[0]
	only := func(differs func(model.Pair) bool) bool {
		return len(a.Suspects) >= tooManyForChance && !slices.ContainsFunc(a.Suspects, differs) && slices.ContainsFunc(a.Pairs, differs)
	}
	return prose.When(only(func(pair model.Pair) bool { return pair.Src != top.Src }), "All of them come from %s.", prose.Shorten(top.Src, longestName)) +
		prose.When(only(func(pair model.Pair) bool { return pair.Dst != top.Dst }), "All of them lead to %s.", prose.Shorten(top.Dst, longestName))
}

// slowBothWays names a device that has most of the slow pairs, as a source and as a destination.
func (a *analysis) slowBothWays() string {
	from, to := map[string]int{}, map[string]int{}
	for _, pair := range a.Suspects {
		from[pair.Src]++
		to[pair.Dst]++
	}
	for _, pair := range a.Suspects {
		name, slow := pair.Src, from[pair.Src]+to[pair.Src]
		if to[name] > 0 && slow >= tooManyForChance && 2*slow > len(a.Suspects) {
			return fmt.Sprintf("%s%s is slow in both directions: %s of the %s start or end there.",
				prose.When(name != "" && isDigit(name[0]), "Endpoint "), prose.Shorten(name, longestName), formatCount(slow), units.Count(len(a.Suspects), "slow pair"))
		}
	}
	return ""
}

func (a *analysis) verdict() string {
	switch {
	case len(a.profile.Straggler.Late) > 0:
		return a.profile.stragglerSentence()
	case len(a.Suspects) > 0:
		top, others := a.Suspects[0], len(a.Suspects)-1
		return prose.Sentences(
			fmt.Sprintf("%s takes %s as long as other pairs do for the same sizes%s%s.", shortPairName(top.Src, top.Dst), units.Fixed(top.Slowdown, units.Ratio, 1),
				prose.When(others == 1, ", and one more pair is slow"), prose.When(others > 1, ", and %s more pairs are slow", formatCount(others))),
			cmp.Or(a.commonEndpoint(), a.slowBothWays()), prose.When(len(a.Collectives) > 0, waitingCaveat))
	case len(a.Collectives) > 0:
		most := slices.MaxFunc(a.Collectives, func(a, b model.Collective) int { return cmp.Compare(a.TimeUS, b.TimeUS) })
		return fmt.Sprintf("Of the collectives, %s among %s takes the most time, at a bus bandwidth of %s.%s",
			most.Op, units.Count(most.GroupSize, "rank"), units.Format(most.BusBandwidth(), "GB/s"),
			prose.When(most.Op == "send" || most.Op == "recv", " That time includes waiting for the other rank, so the link may be much faster."))
	case len(a.comparedPairs()) > 0:
		return fmt.Sprintf("No pair is slow for the sizes that it sends, and the slowest transfer takes %s.", formatTime(a.Latency.Max))
	}
	return fmt.Sprintf("Half of the transfers take at most %s, and the slowest takes %s.", formatTime(a.Latency.P50), formatTime(a.Latency.Max))
}
