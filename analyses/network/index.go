package network

import (
	"cmp"
	"slices"
	"strings"
)

// An index tells where the sizes and routes of a trace belong in a Result.
type index struct {
	sizes       []uint32 // places in Result.Sizes
	routes      []routePlace
	collectives []route // one for each operation and group size, in that order
}

// A routePlace is a place in Result.Pairs and one in index.collectives.
type routePlace struct{ pair, collective uint32 }

// list names the sizes and the pairs of the result, in their order.
func (result *Result) list(trace *Trace) index {
	sizes, sizePlaces := distinct(trace.sizes, cmp.Compare[int64])
	pairs, pairPlaces := distinct(trace.routes, func(a, b route) int {
		return cmp.Or(strings.Compare(a.src, b.src), strings.Compare(a.dst, b.dst))
	})
	collectives, collectivePlaces := distinct(trace.routes, func(a, b route) int {
		return cmp.Or(strings.Compare(a.op, b.op), cmp.Compare(a.groupSize, b.groupSize))
	})

	result.Sizes, result.Pairs = make([]Size, len(sizes)), make([]Pair, len(pairs))
	for i, size := range sizes {
		result.Sizes[i].Bytes = size
	}
	for i, pair := range pairs {
		result.Pairs[i].Src, result.Pairs[i].Dst = pair.src, pair.dst
	}
	places := index{sizePlaces, make([]routePlace, len(trace.routes)), collectives}
	for i := range places.routes {
		places.routes[i] = routePlace{pairPlaces[i], collectivePlaces[i]}
	}
	return places
}

// distinct gives the items in order and without repeats, and tells where each one went.
func distinct[T any](items []T, compare func(a, b T) int) (sorted []T, places []uint32) {
	order := make([]uint32, len(items))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return compare(items[a], items[b]) })
	places = make([]uint32, len(items))
	for _, from := range order {
		if len(sorted) == 0 || compare(sorted[len(sorted)-1], items[from]) != 0 {
			sorted = append(sorted, items[from])
		}
		places[from] = uint32(len(sorted) - 1)
	}
	return sorted, places
}
