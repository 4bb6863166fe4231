package straggler

import (
	"cmp"
	"math"
	"slices"
)

const (
	// The probability of naming some rank although all are equal: for the test on all meetings, and for the test on long
	// waits. The second value makes three steps of eight ranks enough.
	riskOverall, riskOfLongWaits = 0.01, 0.02
	fewestTimesLate              = 3
	// A wait is long if it reaches this share of the second longest. The longest is often the profiler's start.
	longWait = 1.0 / 3
	// Waiting matters if it reaches this share of the time that the meetings span. With few steps, a larger share is
	// needed in every step.
	leastCost, leastCostOfFewSteps = 0.01, 0.02
	// How often a rank must be late, as a fraction of the way from chance to always: alone, or together with others.
	usuallyAlone, usuallyTogether = 0.5, 0.85
)

// A Verdict is what the meetings show.
type Verdict struct {
	Meetings int
	Compared int // ranks that took part in enough meetings to be found late
	// Late lists the ranks that the others wait for, the costliest first.
	Late []Late `json:",omitempty"`
}

// A Late is a rank that came late to Times of the Of meetings that count.
type Late struct {
	Rank, Times, Of int
	// OnlyLong says that just the meetings with long waits count, as when a data loader is slow.
	OnlyLong bool
	// Wait is how long another rank waited for it, in all. Cost leaves out the waits that computation
	// hides, except the longest of each step: a lag that carries over to the next collective counts once.
	Wait, Cost int64
}

// An arrival is how one rank came to one meeting.
type arrival struct {
	late   bool
	chance float64 // of being late if all ranks were alike
	stake  int64   // the wait at this meeting, whoever caused it
	step   int
	// How long another rank waited for this one, and the part of that outside computation.
	wait, exposed int64
	group         uint64
}

// alone counts only the last rank as late, by the time that the second last waited.
func alone(m Meeting, place int) arrival {
	stake := m[1].Duration - m[0].Duration
	return arrival{
		late: place == 0 && stake > 0, chance: 1 / float64(len(m)), stake: stake, step: m[place].Step, wait: stake, exposed: max(stake-m[1].Hidden, 0),
	}
}

// together counts as late all ranks that are nearer to the last than to the median rank, which finds the several ranks
// of a slow host.
func together(m Meeting, place int) arrival {
	median := m[len(m)/2]
	stake := median.Duration - m[0].Duration
	late, _ := slices.BinarySearchFunc(m, median.Duration-stake/2, func(p Part, limit int64) int { return cmp.Compare(p.Duration, limit) })
	wait := median.Duration - m[place].Duration
	return arrival{
		late: place < late, chance: float64(max(late, 1)) / float64(len(m)), stake: stake, step: m[place].Step, wait: wait, exposed: max(wait-median.Hidden, 0),
	}
}

type seat struct{ meeting, place int32 }

// Judge names a rank only if it is late far more often than chance explains, and by enough to matter.
func Judge(meetings []Meeting, ranks int) Verdict {
	verdict, seats := Verdict{Meetings: len(meetings)}, make([][]seat, ranks)
	groups := make([]uint64, len(meetings)) // a number that meetings of the same ranks share
	for i, m := range meetings {
		for place, part := range m {
			groups[i] += uint64(part.Rank+1) * uint64(part.Rank+1) * uint64(part.Rank+1<<20)
			seats[part.Rank] = append(seats[part.Rank], seat{int32(i), int32(place)})
		}
	}
	var single, several []Late
	for rank, own := range seats {
		first, last, leastChance := int64(math.MaxInt64), int64(math.MinInt64), float64(ranks)
		for _, s := range own {
			part := meetings[s.meeting][s.place]
			first, last = min(first, part.Start), max(last, part.Start+part.Duration)
			leastChance /= float64(len(meetings[s.meeting]))
		}
		if len(own) < fewestTimesLate || leastChance > riskOfLongWaits {
			continue
		}
		verdict.Compared++
		test := func(found []Late, arrive func(Meeting, int) arrival, usually float64) []Late {
			arrivals := make([]arrival, len(own))
			for i, s := range own {
				arrivals[i] = arrive(meetings[s.meeting], int(s.place))
				arrivals[i].group = groups[s.meeting]
			}
			if late, is := judgeRank(arrivals, usually, ranks, last-first); is {
				late.Rank = rank
				return append(found, late)
			}
			return found
		}
		single, several = test(single, alone, usuallyAlone), test(several, together, usuallyTogether)
	}
	verdict.Late = single
	if several = withoutVictims(several, meetings, seats); len(several) > len(single) {
		verdict.Late = several
	}
	slices.SortStableFunc(verdict.Late, func(a, b Late) int { return cmp.Compare(b.Cost, a.Cost) })
	return verdict
}

// withoutVictims drops the ranks that are late because they waited for another late rank, as the
// tensor-parallel peers of a slow GPU are when they reach the data-parallel collectives.
func withoutVictims(all []Late, meetings []Meeting, seats [][]seat) []Late {
	isLate := map[int]bool{}
	for _, late := range all {
		isLate[late.Rank] = true
	}
	return slices.DeleteFunc(all, func(late Late) bool {
		var waited int64
		for _, s := range seats[late.Rank] {
			if m := meetings[s.meeting]; isLate[m[0].Rank] {
				waited += max(m[s.place].Duration-m[0].Duration-m[s.place].Hidden, 0)
			}
		}
		return 2*waited > late.Cost
	})
}

func judgeRank(arrivals []arrival, usually float64, ranks int, span int64) (late Late, is bool) {
	var all score
	steps := map[int]*score{}
	for _, a := range arrivals {
		if steps[a.step] == nil {
			steps[a.step] = &score{}
		}
		all.add(a)
		steps[a.step].add(a)
	}
	late.Wait = all.wait
	for _, s := range steps {
		late.Cost += s.cost()
	}
	delete(steps, NoStep)
	// One stall does not make a straggler.
	if float64(all.wait-all.longest) < leastCost*float64(span) ||
		len(steps) > 0 && (float64(late.Cost) < leastCost*float64(span) || !lateInEachStep(steps, all.chance/float64(all.of), ranks, span)) {
		return late, false
	}
	beatsChance := func(arrivals []arrival, risk float64) bool {
		var s score
		for _, a := range arrivals {
			s.add(a)
		}
		chance := s.chance / float64(s.of)
		late.Times, late.Of = s.times, s.of
		return late.Times >= fewestTimesLate && float64(late.Times) >= (chance+usually*(1-chance))*float64(late.Of) &&
			float64(ranks)*atLeast(late.Times, late.Of, chance) <= risk
	}
	if beatsChance(arrivals, riskOverall) {
		return late, true
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(b.stake, a.stake) })
	limit := longWait * float64(arrivals[1].stake)
	late.OnlyLong = true
	is = beatsChance(slices.DeleteFunc(arrivals, func(a arrival) bool { return float64(a.stake) < limit }), riskOfLongWaits)
	return late, is
}

// lateInEachStep guards against a rank that fell behind by chance. Collectives that overlap with
// computation do not let it catch up, so it can stay last for the rest of that step.
func lateInEachStep(steps map[int]*score, chance float64, ranks int, span int64) bool {
	led, cheapest := 0, int64(math.MaxInt64)
	for _, s := range steps {
		if cheapest = min(cheapest, s.cost()); 2*s.times > s.of || 2*s.wait > s.stake {
			led++
		}
	}
	return float64(ranks)*atLeast(led, len(steps), chance) <= riskOfLongWaits ||
		led == len(steps) && float64(cheapest)*float64(led) >= leastCostOfFewSteps*float64(span)
}

// A score adds up arrivals. Its waits are those of the late ones.
type score struct {
	times, of            int
	chance               float64
	stake, wait, longest int64
	exposed              map[uint64]int64 // by group, since one lag makes each group of the rank wait
}

func (s *score) add(a arrival) {
	if s.of, s.chance, s.stake = s.of+1, s.chance+a.chance, s.stake+a.stake; a.late {
		if s.times, s.wait, s.longest = s.times+1, s.wait+a.wait, max(s.longest, a.wait); s.exposed == nil {
			s.exposed = map[uint64]int64{}
		}
		s.exposed[a.group] += a.exposed
	}
}

func (s *score) cost() int64 {
	cost := s.longest
	for _, exposed := range s.exposed {
		cost = max(cost, exposed)
	}
	return cost
}

// atLeast is the binomial chance of k or more in n.
func atLeast(k, n int, chance float64) (sum float64) {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	for ; k <= n; k++ {
		sum += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) + float64(k)*math.Log(chance) + float64(n-k)*math.Log1p(-chance))
	}
	return sum
}
