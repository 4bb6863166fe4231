package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go collects whenever the heap has doubled. That is hundreds of collections while a small build
// grows from nothing, and twice the memory that a large one needs.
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
