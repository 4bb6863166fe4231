package early

import "cmp"

// A Worker reads some parts of a file into a result of its own.
type Worker interface {
	// Take gets the next part, and reports whether there was one. Only one worker takes at a time.
	Take() bool
	// Work reads the part that was taken last.
	Work() error
}

// InTurns lets two workers take parts in turn, and work on them at the same time. Which worker gets a part never depends
// on timing, and the error is that of the earliest part that failed.
//
// Each worker keeps its own rows. On some processors, passing rows to another core costs as much time as that core saves.
func InTurns(first, second Worker) error {
	var failure error // only the worker whose turn it is may use it
	loop := func(w Worker, own <-chan struct{}, other chan<- struct{}) {
		defer close(other)
		for err := error(nil); ; err = w.Work() {
			_, goOn := <-own
			if failure = cmp.Or(failure, err); failure != nil || !goOn || !w.Take() {
				return
			}
			other <- struct{}{}
		}
	}
	firstsTurn, secondsTurn := make(chan struct{}, 1), make(chan struct{}, 1)
	firstsTurn <- struct{}{}
	Together(func() { loop(second, secondsTurn, firstsTurn) }, func() { loop(first, firstsTurn, secondsTurn) })
	return failure
}
