package kineto

import "sort"

// A Stretch is a time in nanoseconds, up to but not including To.
type Stretch struct{ From, To int64 }

// Length is its duration.
func (s Stretch) Length() int64 { return s.To - s.From }

// A Union is stretches in order that do not touch.
type Union []Stretch

// Add takes stretches in the order of their starts.
func (u *Union) Add(s Stretch) {
	if n := len(*u); n > 0 && s.From <= (*u)[n-1].To {
		(*u)[n-1].To = max((*u)[n-1].To, s.To)
	} else {
		*u = append(*u, s)
	}
}

// Within gives the length of the part that lies in a stretch.
func (u Union) Within(s Stretch) (total int64) {
	for i := sort.Search(len(u), func(i int) bool { return u[i].To > s.From }); i < len(u) && u[i].From < s.To; i++ {
		total += min(u[i].To, s.To) - max(u[i].From, s.From)
	}
	return total
}
