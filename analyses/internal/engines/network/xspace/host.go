package xspace

import (
	"errors"
	"strconv"
	"time"

	"github.com/shardbook/shardbook/analyses/internal/early"
	model "github.com/shardbook/shardbook/analyses/network"
)

// A hostEvent is a transfer of the host's plane. Naming its devices and adding it is a third of the work, so another core does that.
type hostEvent struct {
	offset, start, bytes int64
	latency              time.Duration
	src, dst             device
}

type device struct{ slice, number int64 }

// deviceNames remembers the names that it gave last.
type deviceNames [256]struct {
	device
	name string
}

func (n *deviceNames) of(d device) string {
	known := &n[uint8(d.slice*17+d.number)]
	if known.device != d || known.name == "" {
		known.device, known.name = d, strconv.FormatInt(d.slice, 10)+"-"+strconv.FormatInt(d.number, 10)
	}
	return known.name
}

// errRefused stops the reading. The relay has the reason.
var errRefused = errors.New("the trace refused a transfer")

func newHostRelay(trace *model.Trace) *early.Relay[[]hostEvent] {
	var names deviceNames
	return early.NewRelay(func(events *[]hostEvent) error {
		var transfer model.Transfer // Go would build a literal elsewhere and copy it
		for i := range *events {
			e := &(*events)[i]
			transfer.Start, transfer.Latency, transfer.Bytes = e.start, e.latency, e.bytes
			transfer.Src, transfer.Dst = names.of(e.src), names.of(e.dst)
			if err := trace.Add(transfer); err != nil {
				return inEvent(e.offset, err)
			}
		}
		return nil
	}, func(events *[]hostEvent) { *events = early.Emptied(*events) })
}

func (r *reader) passHostEvent(offset, end int64) {
	const batchEvents = 2048
	events := r.host.Filling
	*events = append(*events, hostEvent{})
	e := &(*events)[len(*events)-1] // Go would build a literal elsewhere and copy it
	e.offset, e.bytes, e.latency = offset, r.numbers[payloadBytes], r.latency(durationUS)
	e.start = end - int64(e.latency)
	e.src = device{r.numbers[sourceSlice], r.numbers[sourceDevice]}
	e.dst = device{r.numbers[destinationSlice], r.numbers[destinationDevice]}
	if len(*events) == batchEvents {
		if r.host.Pass(); r.host.Filling == nil {
			r.err = errRefused
		}
	}
}
