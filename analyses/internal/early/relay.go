package early

// batchesInUse lets the caller run ahead for a while, when the other core has other work.
const batchesInUse = 8

// A Relay hands batches to a function on another core, while the caller fills the next one.
type Relay[Batch any] struct {
	// Filling is the caller's batch. It is nil once the function has failed, and nothing more may be passed then.
	Filling *Batch

	full, taken chan *Batch
	reset       func(*Batch)
	made        int
	outcome     chan error
}

// NewRelay starts a relay to take. Before a batch is filled again, reset must empty it, with Emptied.
// The caller must call Finish.
func NewRelay[Batch any](take func(*Batch) error, reset func(*Batch)) *Relay[Batch] {
	r := &Relay[Batch]{
		Filling: new(Batch), reset: reset, made: 1,
		full: make(chan *Batch, batchesInUse), taken: make(chan *Batch, batchesInUse), outcome: make(chan error, 1),
	}
	go func() {
		defer close(r.taken)
		var err error
		for batch := range r.full {
			if err = take(batch); err != nil {
				break
			}
			r.taken <- batch
		}
		r.outcome <- err
	}()
	return r
}

// Pass hands over the batch that is being filled, and gets an empty one.
func (r *Relay[Batch]) Pass() {
	r.full <- r.Filling
	if len(r.taken) == 0 && r.made < batchesInUse {
		r.Filling, r.made = new(Batch), r.made+1
		return
	}
	if r.Filling = <-r.taken; r.Filling != nil {
		r.reset(r.Filling)
	}
}

// Emptied gives a slice of no items, with the same memory. Writing zeros moves all that memory from the other
// core's cache at once. Without them, the caller would wait for it again at almost every item that it adds.
func Emptied[Item any](items []Item) []Item {
	clear(items)
	return items[:0]
}

// Finish waits until all is taken, and gives the function's error.
func (r *Relay[Batch]) Finish() error {
	if r.Filling != nil {
		r.full <- r.Filling
	}
	close(r.full)
	return <-r.outcome
}
