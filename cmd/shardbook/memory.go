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

// paceCollections sets how far the heap may grow, now and after every collection.
func paceCollections() {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int(sample[0].Value.Uint64()), goMinimumHeap)
	percent := max(leanGrowPercent, 100*(smallHeap-live)/live)
	if live > largeHeap {
		percent = largeGrowPercent
	}
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollections() }, struct{}{})
}
