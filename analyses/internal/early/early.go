// Package early gives work to another core: a part of a report before anyone asks for it, one of two tasks,
// or every second part of a file.
package early

import (
	"runtime"
	"sync"
)

// leastItems is the size of data from which starting early saves more than it costs.
const leastItems = 20_000

// A Work is computed once, by whoever gets to it first.
type Work[T any] func() T

// Of returns the work that compute does. If compute panics, so does every call of the work.
func Of[T any](compute func() T) Work[T] { return sync.OnceValue(compute) }

// Start begins the work in the background, if it is on many items and there is another core.
func (w Work[T]) Start(items int) {
	if items < leastItems || runtime.GOMAXPROCS(0) == 1 {
		return
	}
	go func() {
		defer func() { _ = recover() }() // the caller that needs the result gets the panic
		w()
	}()
}

// Together runs two tasks at once. A panic of either reaches the caller.
func Together(first, second func()) {
	cause := make(chan any, 1)
	go func() {
		defer func() { cause <- recover() }()
		first()
	}()
	second()
	if cause := <-cause; cause != nil {
		panic(cause)
	}
}
