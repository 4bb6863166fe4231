// Package straggler finds the rank that the others wait for, for the engines network and profile.
//
// A collective ends on all of its ranks at about the same moment, so the rank that comes last has
// the shortest kernel. [Match] pairs up the kernels of each collective, and [Judge] compares their
// durations. Neither assumes that the clocks of hosts agree.
package straggler

import (
	"cmp"
	"maps"
	"slices"
)

// NoStep is the Step of a call outside every step.
const NoStep = -1

// A Call is one rank's kernel of a collective, in nanoseconds on that rank's clock.
type Call struct {
	// Series is the same for calls that all their ranks make in one order: a group and an operation.
	Series          string
	InNamedGroup    bool // so the ranks of the series are known to meet
	Step            int
	Start, Duration int64
	Hidden          int64 // the part of it in which the GPU also computed
}

// A Part is a call, with its rank as an index into the argument of Match.
type Part struct {
	Rank, Step              int
	Start, Duration, Hidden int64
}

// A Meeting is one collective on two or more ranks, with the shortest part first.
type Meeting []Part

// Match treats the n-th call of a series on each rank as one collective. Where ranks have recorded different numbers
// of calls, it counts within each step, and leaves out the ranks that still differ.
func Match(ranks [][]Call) (meetings []Meeting) {
	series := map[string]map[int][]Call{}
	for rank, calls := range ranks {
		for _, call := range slices.SortedStableFunc(slices.Values(calls), func(a, b Call) int { return cmp.Compare(a.Start, b.Start) }) {
			add(series, call.Series, rank, call)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(series)) {
		if linesUp(series[name]) {
			meetings = appendMeetings(meetings, series[name])
			continue
		}
		steps := map[int]map[int][]Call{}
		for rank, calls := range series[name] {
			for _, call := range calls {
				add(steps, call.Step, rank, call)
			}
		}
		for _, step := range slices.Sorted(maps.Keys(steps)) {
			if step != NoStep || len(steps) == 1 {
				meetings = appendMeetings(meetings, steps[step])
			}
		}
	}
	return meetings
}

func add[K comparable](to map[K]map[int][]Call, key K, rank int, call Call) {
	if to[key] == nil {
		to[key] = map[int][]Call{}
	}
	to[key][rank] = append(to[key][rank], call)
}

// linesUp reports whether all ranks have as many calls, beginning in the same step.
func linesUp(ranks map[int][]Call) bool {
	var first []Call
	for _, calls := range ranks {
		if first == nil {
			first = calls
		}
		if len(calls) != len(first) || calls[0].Step != first[0].Step {
			return false
		}
	}
	return true
}

// appendMeetings matches the ranks that have the same number of calls, and can have made them together.
func appendMeetings(meetings []Meeting, ranks map[int][]Call) []Meeting {
	byCount := map[int][]int{}
	for rank, calls := range ranks {
		byCount[len(calls)] = append(byCount[len(calls)], rank)
	}
	for _, count := range slices.Sorted(maps.Keys(byCount)) {
		for _, members := range splitGroups(byCount[count], ranks) {
			for n := 0; n < count && len(members) > 1; n++ {
				meetings = append(meetings, meetingOf(members, ranks, n))
			}
		}
	}
	return meetings
}

func meetingOf(members []int, ranks map[int][]Call, n int) Meeting {
	meeting := make(Meeting, len(members))
	for i, rank := range members {
		call := ranks[rank][n]
		meeting[i] = Part{rank, call.Step, call.Start, call.Duration, call.Hidden}
	}
	slices.SortFunc(meeting, func(a, b Part) int { return cmp.Or(cmp.Compare(a.Duration, b.Duration), cmp.Compare(a.Rank, b.Rank)) })
	return meeting
}
