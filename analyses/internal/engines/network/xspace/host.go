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

func (d device) appendName(to []byte) []byte {
	return strconv.AppendInt(append(strconv.AppendInt(to, d.slice, 10), '-'), d.number, 10)
}

// errRefused stops the reading. The relay has the reason.
var errRefused = errors.New("the trace refused a transfer")

func newHostRelay(trace *model.Trace) *early.Relay[[]hostEvent] {
	return early.NewRelay(func(events *[]hostEvent) error {
		var src, dst [48]byte
		for _, e := range *events {
			err := trace.Add(model.Transfer{
				Start: e.start, Latency: e.latency, Bytes: e.bytes, Src: string(e.src.appendName(src[:0])), Dst: string(e.dst.appendName(dst[:0])),
			})
			if err != nil {
				return inEvent(e.offset, err)
			}
		}
		*events = (*events)[:0]
		return nil
	})
}

func (r *reader) passHostEvent(offset, end int64) {
	const batchEvents = 2048
	timed, events := r.endingAt(end, durationUS), r.host.Filling
	*events = append(*events, hostEvent{
		offset, timed.Start, r.numbers[payloadBytes], timed.Latency,
		device{r.numbers[sourceSlice], r.numbers[sourceDevice]}, device{r.numbers[destinationSlice], r.numbers[destinationDevice]},
	})
	if len(*events) == batchEvents {
		if r.host.Pass(); r.host.Filling == nil {
			r.err = errRefused
		}
	}
}
