package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// By default, Go collects garbage whenever the heap has doubled. That causes hundreds of collections at the
// start of a small build, and makes a large analysis use twice the memory that it needs.
const (
	smallHeap        = 64 << 20 // may be reached before collecting at all
	heapPerPage      = 32 << 10 // the same for a large site, whose pages have many pointers and so are slow to scan
	leanGrowPercent  = 40
	largeHeap        = 300 << 20 // above this, a collection is so slow that only the limit starts one
	largeProcess     = 516 << 20 // above this, memory matters more than time
	largeGrowPercent = 12
	runtimeMemory    = 16 << 20 // what Go needs beside the heap
	goMinimumHeap    = 4 << 20  // which the runtime scales by the percentage too
)

var expectedPages atomic.Int64

// paceCollections sets how far the heap may grow, now and after every collection.
func paceCollections() {
	setHeapGrowth()
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollections() }, struct{}{})
}

// expectPages lets the heap reach a size that suits the site.
func expectPages(pages int) {
	expectedPages.Store(int64(pages))
	setHeapGrowth()
}

func setHeapGrowth() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), goMinimumHeap)
	allowed := max(smallHeap, heapPerPage*expectedPages.Load())
	if live > largeHeap {
		debug.SetGCPercent(-1)
	} else {
		debug.SetGCPercent(int(max(leanGrowPercent, 100*(allowed-live)/live)))
	}
	// Unlike a percentage, the limit also makes Go return freed memory to the system. It rises with the live heap.
	debug.SetMemoryLimit(max(largeProcess, max(live, allowed)*(100+largeGrowPercent)/100+runtimeMemory))
}
