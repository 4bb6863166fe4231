package straggler

import "slices"

// clockDrift bounds how fast the clocks of two hosts move apart: 1 part in this many.
const clockDrift = 10_000

// splitGroups separates ranks that only happen to make as many calls, such as the replicas of an inference server.
// Where kernels do not name their process group, the replica with the lightest load would look late.
func splitGroups(members []int, calls map[int][]Call) (groups [][]int) {
	slices.Sort(members)
	for _, rank := range members {
		at := slices.IndexFunc(groups, func(group []int) bool {
			return calls[rank][0].InNamedGroup || canMeet(calls[group[0]], calls[rank])
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], rank)
	}
	return groups
}

// canMeet reports whether the n-th calls of two ranks overlap in time, as the kernels of one collective must. The longest
// wait gives the offset between the two clocks. Calls count by their waits, since only those can make a rank look late.
func canMeet(a, b []Call) bool {
	wait := func(n int) int64 { return max(a[n].Duration-b[n].Duration, b[n].Duration-a[n].Duration) }
	longest := 0
	for n := range a {
		if wait(n) > wait(longest) {
			longest = n
		}
	}
	offset := a[longest].end() - b[longest].end()
	var balance float64
	for n := range a {
		slack := max(a[n].Start-a[longest].Start, a[longest].Start-a[n].Start) / clockDrift
		switch {
		case n == longest:
		case a[n].Start <= b[n].end()+offset+slack && b[n].Start+offset <= a[n].end()+slack:
			balance += float64(wait(n))
		default:
			balance -= float64(wait(n))
		}
	}
	return balance >= 0
}

func (c Call) end() int64 { return c.Start + c.Duration }
