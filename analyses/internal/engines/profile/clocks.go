package profile

import (
	"math"
	"slices"
)

// shifts gives what to add to each rank's times to put all on one axis that starts at 0. The clocks of hosts differ,
// but a collective ends on all of its ranks together, which lines them up. A rank that shares no collective with the
// others keeps its host's clock, if that is close enough to be plausible.
func (a *analysis) shifts() []int64 {
	shifts, placed := make([]int64, len(a.Ranks)), make([]bool, len(a.Ranks))
	if len(a.measured) == 0 {
		return shifts
	}
	reference := a.measured[0]
	for _, m := range a.measured {
		if placed[m.index] {
			continue
		}
		if apart := m.Origin - reference.Origin; math.Abs(milliseconds(apart)) < reference.whole.span {
			shifts[m.index] = apart
		}
		placed[m.index] = true
		for more := true; more; {
			more = a.placeNeighbours(shifts, placed)
		}
	}
	first := slices.Min(column(a.measured, func(m *measured) int64 { return m.stretches[0].From + shifts[m.index] }))
	return column(shifts, func(shift int64) int64 { return shift - first })
}

// placeNeighbours places the ranks that share a collective with a placed one, and reports whether there were any.
func (a *analysis) placeNeighbours(shifts []int64, placed []bool) bool {
	votes := map[int][]int64{}
	for _, meeting := range a.meetings {
		for _, anchor := range meeting {
			if !placed[anchor.Rank] {
				continue
			}
			for _, part := range meeting {
				if !placed[part.Rank] {
					votes[part.Rank] = append(votes[part.Rank], anchor.Start+anchor.Duration+shifts[anchor.Rank]-part.Start-part.Duration)
				}
			}
			break
		}
	}
	for index, each := range votes {
		shifts[index], placed[index] = int64(median(each)), true
	}
	return len(votes) > 0
}
