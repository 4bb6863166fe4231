package detect

import "math"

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
}

// Add takes the next loss.
func (s *Spikes) Add(position int, loss float64) {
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
		s.Break()
		return false
	case loss > spike.Peak:
		spike.Top, spike.Peak = position, loss
	}
	spike.Last, s.length = position, s.length+1
	return true
}

// Break says that the next loss does not follow from the last, as after a restart.
func (s *Spikes) Break() { s.calm.values, s.length = s.calm.values[:0], 0 }
