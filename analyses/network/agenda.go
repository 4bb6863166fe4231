package network

import "math"

// fewDue is how many items are quicker to keep in order than in a heap.
const fewDue = 32

// An agenda holds items that are due at some time, and gives the earliest first.
type agenda[T any] struct {
	earliest int64 // or never

	sorted []due[T] // the latest first
	heap   []due[T] // the rest; written out because container/heap allocates on every push
}

type due[T any] struct {
	at   int64
	item T
}

const never = math.MaxInt64

func newAgenda[T any]() agenda[T] { return agenda[T]{earliest: never} }

func (a *agenda[T]) push(at int64, item T) {
	a.earliest = min(a.earliest, at)
	if len(a.sorted) == fewDue {
		a.pushHeap(due[T]{at, item})
		return
	}
	a.sorted = append(a.sorted, due[T]{})
	sorted, i := a.sorted, len(a.sorted)-1
	for ; i > 0 && sorted[i-1].at < at; i-- {
		sorted[i] = sorted[i-1]
	}
	sorted[i].at, sorted[i].item = at, item
}

// pop takes the item that is due at a.earliest.
func (a *agenda[T]) pop() (item T) {
	last := len(a.sorted) - 1
	if last >= 0 && a.sorted[last].at == a.earliest {
		item, a.sorted = a.sorted[last].item, a.sorted[:last]
		last--
	} else {
		item = a.popHeap()
	}
	if a.earliest = never; last >= 0 {
		a.earliest = a.sorted[last].at
	}
	if len(a.heap) > 0 {
		a.earliest = min(a.earliest, a.heap[0].at)
	}
	return item
}

func (a *agenda[T]) pushHeap(added due[T]) {
	a.heap = append(a.heap, added)
	heap, i := a.heap, len(a.heap)-1
	for ; i > 0 && heap[(i-1)/2].at > added.at; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = added
}

func (a *agenda[T]) popHeap() T {
	heap, n := a.heap, len(a.heap)-1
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
	heap[i], a.heap = moved, heap[:n]
	return first.item
}
