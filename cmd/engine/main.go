//go:build wasip1

// Engine runs the analysis engines in a reader's browser. It is a WebAssembly library around a live.Session. "go
// generate ./generator/internal/module" builds it, and packs it for the download. In a page, only the packages of the
// page's own engines are initialized, so the code that runs here must not use the rest of analyses.Engines.
//
// The host calls _initialize once. For each request it writes the message at the address that reserve returns, and
// calls handle, which returns the size of the reply. The host then reads the reply at the address that reply returns.
// Progress lines go to standard output: the steps done, the total steps, and the task.
package main

import (
	"fmt"
	"runtime/debug"
	"unsafe"

	"github.com/shardbook/shardbook/generator/live"
)

// Garbage collection is slow on one thread, so the heap may grow freely until it nears a tab's memory limit.
const (
	heapGrowthPercent = 400
	heapLimit         = 1 << 30
)

var (
	session           = live.NewSession()
	request, response []byte
)

func init() {
	debug.SetGCPercent(heapGrowthPercent)
	debug.SetMemoryLimit(heapLimit)
	shown := -1
	session.Progress = func(task string, done, total int) {
		if percent := 100 * done / max(1, total); percent != shown {
			shown = percent
			fmt.Printf("%d %d %s\n", done, total, task)
		}
	}
}

//go:wasmexport reserve
func reserve(size uint32) unsafe.Pointer {
	request, response = make([]byte, size), nil
	return unsafe.Pointer(unsafe.SliceData(request))
}

//go:wasmexport handle
func handle() uint32 {
	request, response = nil, session.Handle(request)
	return uint32(len(response))
}

//go:wasmexport reply
func reply() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(response)) }

func main() {}
