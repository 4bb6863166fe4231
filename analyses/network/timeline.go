package network

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// A timeline is a trace in an order that depends on nothing but its transfers,
// so that even sums of floats come out the same however they were added.
type timeline struct {
	records []record // by start, which counts from the first
	length  int64    // nanoseconds touched
	sizes   []int64  // ascending
	routes  []route  // by source, then destination
	pairOf  []uint32 // numbers the distinct (source, destination) of routes, in order
}

func newTimeline(trace *Trace, first, length int64) *timeline {
	line := &timeline{records: make([]record, trace.count), length: length}
	var sizeRank, routeRank []uint32
	line.sizes, sizeRank = ranked(trace.sizes, cmp.Compare[int64])
	line.routes, routeRank = ranked(trace.routes, func(a, b route) int {
		return cmp.Or(strings.Compare(a.src, b.src), strings.Compare(a.dst, b.dst), strings.Compare(a.op, b.op), cmp.Compare(a.groupSize, b.groupSize))
	})
	line.pairOf = make([]uint32, len(line.routes))
	for i := 1; i < len(line.routes); i++ {
		line.pairOf[i] = line.pairOf[i-1]
		if a, b := line.routes[i-1], line.routes[i]; a.src != b.src || a.dst != b.dst {
			line.pairOf[i]++
		}
	}

	// Distributing the records into short time intervals leaves only a few to sort in each.
	shift := max(0, bits.Len64(uint64(length))-bits.Len(uint(trace.count)))
	next := make([]uint32, length>>shift+1)
	for _, chunk := range trace.chunks {
		for _, r := range chunk {
			next[(r.start-first)>>shift]++
		}
	}
	countsToOffsets(next)
	for _, chunk := range trace.chunks {
		for _, r := range chunk {
			slot := &next[(r.start-first)>>shift]
			line.records[*slot] = record{r.start - first, r.latency, sizeRank[r.size], routeRank[r.route]}
			*slot++
		}
	}
	from := uint32(0)
	for _, to := range next {
		if to-from > 1 {
			slices.SortFunc(line.records[from:to], compareRecords)
		}
		from = to
	}
	return line
}

func compareRecords(a, b record) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Or(cmp.Compare(a.latency, b.latency), cmp.Compare(a.size, b.size), cmp.Compare(a.route, b.route))
}

// ranked sorts a copy of distinct items, and tells where each one went.
func ranked[T any](items []T, compare func(a, b T) int) (sorted []T, rank []uint32) {
	order := make([]uint32, len(items))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return compare(items[a], items[b]) })
	sorted, rank = make([]T, len(items)), make([]uint32, len(items))
	for to, from := range order {
		sorted[to], rank[from] = items[from], uint32(to)
	}
	return sorted, rank
}

// countsToOffsets turns the lengths of consecutive groups into where each begins.
func countsToOffsets(counts []uint32) {
	total := uint32(0)
	for i, count := range counts {
		counts[i] = total
		total += count
	}
}

// radixSort sorts values that are not negative, using spare, which is at least as long.
func radixSort(values, spare []int64) {
	const digitBits, digitMask, fewValues = 11, 1<<11 - 1, 256
	if slices.IsSorted(values) {
		return
	}
	if len(values) < fewValues {
		slices.Sort(values)
		return
	}
	from, to := values, spare[:len(values)]
	for shift, largest := 0, slices.Max(values); largest>>shift > 0; shift += digitBits {
		var next [digitMask + 1]uint32
		for _, value := range from {
			next[value>>shift&digitMask]++
		}
		countsToOffsets(next[:])
		for _, value := range from {
			slot := &next[value>>shift&digitMask]
			to[*slot] = value
			*slot++
		}
		from, to = to, from
	}
	copy(values, from)
}

// An agenda is a heap of records that are due at some time, the earliest at index 0.
// It is written out because container/heap allocates on every push.
type agenda []due

type due struct {
	at     int64
	record *record
}

func (a *agenda) push(item due) {
	heap := append(*a, item)
	i := len(heap) - 1
	for ; i > 0 && heap[(i-1)/2].at > item.at; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *a = item, heap
}

func (a *agenda) pop() due {
	heap, n := *a, len(*a)-1
	first, moved, i := heap[0], heap[n], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && heap[child+1].at < heap[child].at {
			child++
		}
		if heap[child].at >= moved.at {
			break
		}
		heap[i] = heap[child]
	}
	heap[i], *a = moved, heap[:n]
	return first
}
