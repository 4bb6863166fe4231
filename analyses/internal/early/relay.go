package early

// batchesInUse lets the caller run ahead for a while, when the other core has other work.
const batchesInUse = 8

// A Relay hands batches to a function on another core, while the caller fills the next one.
type Relay[Batch any] struct {
	// Filling is the caller's batch. It is nil once the function has failed, and nothing more may be passed then.
	Filling *Batch

	full, empty chan *Batch
	made        int
	outcome     chan error
}

// NewRelay starts a relay to take, which must empty each batch. The caller must call Finish.
func NewRelay[Batch any](take func(*Batch) error) *Relay[Batch] {
	r := &Relay[Batch]{
		Filling: new(Batch), made: 1,
		full: make(chan *Batch, batchesInUse), empty: make(chan *Batch, batchesInUse), outcome: make(chan error, 1),
	}
	go func() {
		defer close(r.empty)
		var err error
		for batch := range r.full {
			if err = take(batch); err != nil {
				break
			}
			r.empty <- batch
		}
		r.outcome <- err
	}()
	return r
}

// Pass hands over the batch that is being filled, and gets an empty one.
func (r *Relay[Batch]) Pass() {
	r.full <- r.Filling
	if len(r.empty) == 0 && r.made < batchesInUse {
		r.Filling, r.made = new(Batch), r.made+1
		return
	}
	r.Filling = <-r.empty
}

// Finish waits until all is taken, and gives the function's error.
func (r *Relay[Batch]) Finish() error {
	if r.Filling != nil {
		r.full <- r.Filling
	}
	close(r.full)
	return <-r.outcome
}
