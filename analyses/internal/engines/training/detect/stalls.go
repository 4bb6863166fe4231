package detect

import "github.com/shardbook/shardbook/analyses/internal/quantile"

const (
	// A stall takes more than slowdown times as long as its neighbours, and costs at least leastCost seconds.
	slowdown, leastCost = 2, 0.5
	// This many slow steps in a row are a new speed, as when the batch grows.
	longestStall = 20
)

// A Stall is one slow step, or several in a row. Its positions are those given to Add.
type Stall struct {
	First, Last int
	// Usual and Slowest are seconds for a step, and Cost the seconds lost in all.
	Usual, Slowest, Cost float64
}

// Stalls finds stalls in step times that are given in order. The zero value is ready.
type Stalls struct {
	Found []Stall
	// Judged says that there were enough times to find one.
	Judged bool

	calm   history
	length int    // of the open stall, which is the last found
	early  []step // wait until there are enough neighbours
	primed bool
}

type step struct {
	position       int
	seconds, count float64
}

// Add takes the time of a step, as the mean of count steps.
func (s *Stalls) Add(position int, seconds, count float64) {
	if s.primed {
		s.judge(step{position, seconds, count})
	} else if s.early = append(s.early, step{position, seconds, count}); len(s.early) == 2*fewest {
		s.prime()
	}
}

// End must follow the last step.
func (s *Stalls) End() {
	const fewestOfAll = 5
	if !s.primed && len(s.early) >= fewestOfAll {
		s.prime()
	}
}

// prime judges the first steps against each other, since they have none before them.
func (s *Stalls) prime() {
	var times []float64
	for _, each := range s.early {
		times = append(times, each.seconds)
	}
	usual := quantile.Of(times, 0.5)
	for _, each := range s.early {
		if each.seconds <= slowdown*usual {
			s.calm.add(each.seconds)
		}
	}
	s.primed, s.Judged = true, true
	for _, each := range s.early {
		s.judge(each)
	}
}

func (s *Stalls) judge(now step) {
	if s.length > 0 {
		stall := &s.Found[len(s.Found)-1]
		switch {
		case now.seconds <= slowdown*stall.Usual:
			s.length = 0
		case s.length == longestStall:
			*s = Stalls{Found: s.Found[:len(s.Found)-1], Judged: true, early: []step{now}}
			return
		default:
			stall.Last, stall.Slowest, s.length = now.position, max(stall.Slowest, now.seconds), s.length+1
			stall.Cost += (now.seconds - stall.Usual) * now.count
			return
		}
	}
	if s.calm.exceeds(now.seconds, slowdown-1) {
		usual := s.calm.level()
		if cost := (now.seconds - usual) * now.count; now.seconds > slowdown*usual && cost >= leastCost && s.calm.standsOut(now.seconds, usual) {
			s.Found, s.length = append(s.Found, Stall{now.position, now.position, usual, now.seconds, cost}), 1
			return
		}
	}
	s.calm.add(now.seconds)
}
