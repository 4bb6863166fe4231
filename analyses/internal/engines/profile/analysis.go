package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/straggler"
)

// unlabelled is what tables call a profile that has no label.
const unlabelled = "profile"

// An analysis is the chosen ranks and steps of one profile.
type analysis struct {
	*profile
	chosenSteps choice
	top         int
	kinds       *kindList
	kindOf      []int    // by kernel
	shortNames  []string // by kernel

	files    int         // of the chosen ranks
	measured []*measured // those of them that have GPU events
	// Over the measured ranks. Times are means, and counts are sums.
	summary

	longestGaps []placedGap

	meetings []straggler.Meeting
	verdict  straggler.Verdict // with ranks by number
	// Those of the first straggler, in all.
	wait, cost float64
}

// A summary holds the figures of one rank or of several.
type summary struct {
	whole, perStep breakdown
	stepMS         float64 // NaN without steps
	stepNumbers    []int
	workedSteps    int     // the steps with GPU events, over which perStep is a mean
	tallies        []tally // by kernel
}

type tally struct {
	count         int
	ms, perStepMS float64
}

// A measured is one rank's figures.
type measured struct {
	*rank
	index int // into profile.Ranks
	title string
	summary
	steps     []measuredStep
	stretches []stretch // of neighbouring chosen steps
}

type measuredStep struct {
	step
	breakdown
}

func (a *analysis) label() string { return cmp.Or(a.Label, unlabelled) }

func analyse(p *profile, steps, ranks choice, kinds *kindList, top int) (*analysis, error) {
	a := &analysis{profile: p, chosenSteps: steps, top: top, kinds: kinds}
	where := "the profile" + prose.When(p.Label != "", " %q", p.Label)
	var worked []int
	for _, r := range p.Ranks {
		for _, s := range r.Steps {
			if s.To > s.From && ranks.has(r.Number) {
				worked = append(worked, s.Number)
			}
		}
	}
	if err := cmp.Or(ranks.check("ranks", column(p.Ranks, func(r *rank) int { return r.Number }), where), steps.check("steps", worked, where)); err != nil {
		return nil, err
	}
	a.shortNames = column(p.Kernels, func(k kernel) string { return shortName(k.Name) })
	for i, k := range p.Kernels {
		a.kindOf = append(a.kindOf, kinds.of(k, a.shortNames[i]))
	}
	a.findStraggler()
	copies := 0
	for i, r := range p.Ranks {
		if copies++; i == 0 || r.Number != p.Ranks[i-1].Number {
			copies = 1
		}
		if !ranks.has(r.Number) {
			continue
		}
		a.files++
		m := &measured{rank: r, index: i, title: fmt.Sprintf("Rank %d%s", r.Number, prose.When(copies > 1, " (%d)", copies))}
		if r.Events > 0 && a.measure(m) {
			a.measured = append(a.measured, m)
		}
	}
	a.average()
	a.longestGaps = a.findLongestGaps()
	return a, nil
}

// eventsOf gives a rank's events with indexes into the profile's kernels.
func (a *analysis) eventsOf(r *rank) []event {
	events := r.decode()
	for i := range events {
		events[i].kernel = r.KernelIDs[events[i].kernel]
	}
	return events
}

func (a *analysis) findStraggler() {
	if a.Repeated {
		return
	}
	a.meetings = straggler.Match(column(a.Ranks, func(r *rank) []straggler.Call {
		return slices.DeleteFunc(slices.Clone(r.calls), func(c straggler.Call) bool { return !a.chosenSteps.has(c.Step) })
	}))
	a.verdict = straggler.Judge(a.meetings, len(a.Ranks)).Numbered(func(i int) int { return a.Ranks[i].Number })
	if late := a.verdict.Late; len(late) > 0 {
		a.wait, a.cost = milliseconds(late[0].Wait), milliseconds(late[0].Cost)
	}
}

func (a *analysis) isLate(r *rank) bool {
	return slices.ContainsFunc(a.verdict.Late, func(late straggler.Late) bool { return late.Rank == r.Number })
}

// startingIn gives the events that start in a stretch.
func startingIn(events []event, s stretch) []event {
	from := func(moment int64) int {
		return sort.Search(len(events), func(i int) bool { return events[i].start >= moment })
	}
	return events[from(s.From):from(max(s.From, s.To))]
}

// measure reports whether the rank has events in the chosen steps.
func (a *analysis) measure(m *measured) bool {
	events := a.eventsOf(m.rank)
	all := activityOf(events, a.Kernels)
	var durations []int64
	var joined []stretch
	for _, s := range m.Steps {
		if !a.chosenSteps.has(s.Number) {
			continue
		}
		m.stepNumbers, durations = append(m.stepNumbers, s.Number), append(durations, s.Duration)
		if window := (stretch{From: s.From, To: s.To}); window.Length() > 0 {
			m.steps = append(m.steps, measuredStep{s, all.breakdown(window)})
			if n := len(joined); n > 0 && joined[n-1].To == s.From {
				joined[n-1].To = s.To
			} else {
				joined = append(joined, window)
			}
		}
	}
	m.stepMS, m.workedSteps, m.tallies = median(durations)/1e6, len(m.steps), make([]tally, len(a.Kernels))
	for _, s := range m.steps {
		m.perStep.add(s.breakdown, len(m.steps))
	}
	for _, window := range joined {
		for _, e := range startingIn(events, window) {
			m.tallies[e.kernel].perStepMS += milliseconds(e.end-e.start) / float64(len(m.steps))
		}
	}

	if len(a.chosenSteps) == 0 {
		joined = []stretch{{To: math.MaxInt64}}
	}
	sums := make([]int64, len(a.Kernels))
	for _, window := range joined {
		part, busy := startingIn(events, window), all
		if len(part) == 0 {
			continue
		}
		if len(part) < len(events) {
			busy = activityOf(part, a.Kernels)
		}
		m.stretches = append(m.stretches, stretch{From: busy.extent().From, To: min(busy.extent().To+1, window.To)})
		m.whole.add(busy.breakdown(busy.extent()), 1)
		for _, e := range part {
			m.tallies[e.kernel].count++
			sums[e.kernel] += e.end - e.start
		}
	}
	for i, sum := range sums {
		m.tallies[i].ms = milliseconds(sum)
	}
	return m.stretches != nil
}

// median is NaN for no values.
func median(values []int64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (float64(values[(len(values)-1)/2]) + float64(values[len(values)/2])) / 2
}

func (a *analysis) average() {
	a.tallies = make([]tally, len(a.Kernels))
	worked, marked := 0, 0
	for _, m := range a.measured {
		worked, marked = worked+min(m.workedSteps, 1), marked+min(len(m.stepNumbers), 1)
	}
	for _, m := range a.measured {
		a.whole.add(m.whole, len(a.measured))
		a.perStep.add(m.perStep, max(worked, 1))
		a.stepNumbers, a.workedSteps = append(a.stepNumbers, m.stepNumbers...), max(a.workedSteps, m.workedSteps)
		if m.stepNumbers != nil {
			a.stepMS += m.stepMS / float64(marked)
		}
		for i, t := range m.tallies {
			sum := &a.tallies[i]
			sum.count, sum.ms, sum.perStepMS = sum.count+t.count, sum.ms+t.ms/float64(len(a.measured)), sum.perStepMS+t.perStepMS/float64(max(worked, 1))
		}
	}
	if a.stepNumbers = slices.Compact(slices.Sorted(slices.Values(a.stepNumbers))); marked == 0 {
		a.stepMS = math.NaN()
	}
}

// A group is the kernels of one name or of one kind.
type group struct {
	tally
	kernel int // the first of them
}

// groupBy adds up the tallies by a key, and gives the longest first. Kernels with the key "" are left out.
func (s *summary) groupBy(key func(kernel int) string) []group {
	var groups []group
	places := map[string]int{}
	for i, t := range s.tallies {
		if name := key(i); t.count > 0 && name != "" {
			if _, seen := places[name]; !seen {
				places[name], groups = len(groups), append(groups, group{kernel: i})
			}
			g := &groups[places[name]]
			g.count, g.ms, g.perStepMS = g.count+t.count, g.ms+t.ms, g.perStepMS+t.perStepMS
		}
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.ms, a.ms) })
	return groups
}

// kernelName is a key for groupBy that leaves out copies and memsets.
func (a *analysis) kernelName(kernel int) string {
	if !a.Kernels[kernel].IsKernel {
		return ""
	}
	return cmp.Or(a.Kernels[kernel].Name, unnamed)
}

func (a *analysis) kind(kernel int) kind { return a.kinds.all[a.kindOf[kernel]] }

func (a *analysis) kindName(kernel int) string { return a.kind(kernel).name }

// numberOrNil gives nil for kineto.Unknown.
func numberOrNil(number int) any {
	if number == kineto.Unknown {
		return nil
	}
	return number
}
