package detect

import (
	"cmp"
	"math"
	"slices"
)

const (
	// LeastRise is the share by which a spike must exceed the loss before it.
	LeastRise = 0.08
	// A loss that stays up for this many logged steps has a new level.
	longestSpike = 200
)

// A Spike is a sudden rise of the loss. Its positions are those given to Add.
type Spike struct {
	First, Top, Last int
	Before, Peak     float64
	Recovered        bool
}

// Spikes finds spikes in finite losses that are given in order. The zero value is ready.
type Spikes struct {
	Found []Spike
	// Judged says that there were enough losses to find one.
	Judged bool

	calm   history
	length int // of the open spike, which is the last found

	opening []point // the first losses since a break
}

type point struct {
	position int
	loss     float64
}

// Add takes the next loss.
func (s *Spikes) Add(position int, loss float64) {
	if len(s.opening) < memory {
		s.opening = append(s.opening, point{position, loss})
	}
	if s.length > 0 && s.continues(position, loss) {
		return
	}
	if len(s.calm.values) >= fewest {
		if s.Judged = true; s.calm.exceeds(loss, LeastRise) {
			if level := s.calm.level(); loss-level > LeastRise*math.Abs(level) && s.calm.standsOut(loss, level) {
				s.Found, s.length = append(s.Found, Spike{First: position, Top: position, Last: position, Before: level, Peak: loss}), 1
				return
			}
		}
	}
	s.calm.add(loss)
}

func (s *Spikes) continues(position int, loss float64) bool {
	spike := &s.Found[len(s.Found)-1]
	noise, _ := s.calm.jitter()
	switch {
	case loss-spike.Before <= max(noise, LeastRise/4*math.Abs(spike.Before)):
		spike.Recovered, s.length = true, 0
		return false
	case s.length == longestSpike:
		s.calm.values, s.length = s.calm.values[:0], 0
		return false
	case loss > spike.Peak:
		spike.Top, spike.Peak = position, loss
	}
	spike.Last, s.length = position, s.length+1
	return true
}

// Break says that the next loss does not continue the previous one: at a restart, and at the end.
func (s *Spikes) Break() {
	s.judgeOpening()
	s.calm.values, s.opening, s.length = s.calm.values[:0], s.opening[:0], 0
}

// judgeOpening looks at the losses that have too few before them, with the noise of those after
// them. A loss moves most at the start, so it must rise further here, and must come back.
func (s *Spikes) judgeOpening() {
	const leastRise = 0.2
	if len(s.opening) < 2*fewest {
		return
	}
	var later history
	for _, p := range s.opening[fewest:] {
		later.add(p.loss)
	}
	for i := 1; i < fewest; i++ {
		before, rest := s.opening[i-1].loss, s.opening[i:]
		rise := rest[0].loss - before
		if rise <= leastRise*math.Abs(before) || !later.standsOut(rest[0].loss, before) || i > 1 && s.opening[i-2].loss > before+rise/2 {
			continue
		}
		if length := slices.IndexFunc(rest, func(p point) bool { return p.loss <= before+rise/4 }); length > 0 {
			top := slices.MaxFunc(rest[:length], func(a, b point) int { return cmp.Compare(a.loss, b.loss) })
			last := rest[length-1].position
			s.Found = slices.DeleteFunc(s.Found, func(other Spike) bool { return other.First >= rest[0].position && other.First <= last })
			s.Found, i = append(s.Found, Spike{rest[0].position, top.position, last, before, top.loss, true}), i+length
		}
	}
}
