package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default, Go collects garbage whenever the heap has doubled. That causes hundreds of collections at the start of a
// small build, and makes a large build use twice the memory that it needs.
const (
	smallHeap        = 64 << 20 // may be reached before collecting at all
	leanGrowPercent  = 40
	largeHeap        = 300 << 20 // above this, memory matters more than time
	largeGrowPercent = 15
	goMinimumHeap    = 4 << 20 // which the runtime scales by the percentage too
)

// A collection takes time for the bytes that can hold pointers. Pages have many and data columns have
// few, so the heap may grow by a multiple of those bytes, up to a limit.
const (
	growthPerScanned = 6
	pagesHeap        = 380 << 20
)

// paceCollections sets how far the heap may grow, now and after every collection.
func paceCollections() {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(sample)
	live := max(int(sample[0].Value.Uint64()), goMinimumHeap)
	goal := max(smallHeap, min(live+growthPerScanned*int(sample[1].Value.Uint64()), pagesHeap))
	percent := max(leanGrowPercent, 100*(goal-live)/live)
	if live > largeHeap {
		percent = largeGrowPercent
	}
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollections() }, struct{}{})
}
