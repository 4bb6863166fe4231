package profile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/straggler"
)

// maxSpan is a month in nanoseconds. Sums over many ranks then fit an int64.
const maxSpan = 30 * 24 * 3600e9

// A kernel is a name of GPU events. One that communicates is a kernel for each operation that it runs.
type kernel struct {
	kineto.Kernel
	Op string `json:",omitempty"`
}

// A rank is what is kept of one trace. Times are nanoseconds after its first GPU event.
type rank struct {
	Number, WorldSize int   // or kineto.Unknown
	Origin            int64 // that first event, on its host's clock
	Device            string
	Devices           int
	Steps             []step
	Events, Skipped   int
	// Unlisted counts kernels that have a "Collective name" but are not on the list of communication kernels.
	Unlisted   int
	Categories []string `json:",omitempty"` // what a trace with no GPU events has
	KernelIDs  []int    // from the rank's own numbers to indexes into profile.Kernels

	// encoded holds the events in order as varints, in a third of the room, since all ranks stay in memory.
	encoded []byte
	calls   []straggler.Call
	gaps    []gap

	// Only while loading:
	file    string
	kernels []kernel
}

// A step is one ProfilerStep#N. From and To bound the time in which the GPU worked on it,
// and are equal if it launched nothing.
type step struct {
	Number   int
	Duration int64 // on the CPU
	From, To int64
}

type event struct {
	start, end int64
	kernel     int
}

func newRank(trace *kineto.Trace, file string) (*rank, error) {
	public := scrubber(trace.Host)
	r := &rank{
		Number: trace.RankOr(file), WorldSize: trace.WorldSize, Device: prose.Shorten(public(trace.Device), 60), Devices: trace.Devices,
		Events: len(trace.Events), Skipped: trace.Skipped, file: file, calls: trace.Meetings(),
	}
	if len(trace.Events) == 0 {
		for _, name := range trace.Categories {
			r.Categories = append(r.Categories, prose.Shorten(public(name), 40))
		}
		return r, nil
	}
	r.nameKernels(trace, public)
	slices.SortFunc(trace.Events, func(a, b kineto.Event) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(a.Duration, b.Duration), cmp.Compare(a.Kernel, b.Kernel))
	})
	first := trace.Events[0].Start
	r.Origin = trace.Clock + first
	events := make([]event, len(trace.Events))
	for i, e := range trace.Events {
		if events[i] = (event{e.Start - first, e.Start - first + e.Duration, int(e.Kernel)}); events[i].end > maxSpan {
			return nil, errors.New("its GPU events span more than 30 days, so some of their times are wrong; record the trace again")
		}
	}
	for i := range r.calls {
		r.calls[i].Start -= first
	}
	r.encode(events)
	r.placeSteps(trace, first)
	r.findGaps(events, trace, first, public)
	return r, nil
}

// nameKernels lists the kernels, and points the events of collectives at those of their operation.
func (r *rank) nameKernels(trace *kineto.Trace, public func(string) string) {
	for _, k := range trace.Kernels {
		k.Name = public(k.Name)
		r.kernels = append(r.kernels, kernel{Kernel: k})
	}
	ids := map[kernel]int32{}
	for _, c := range trace.Collectives {
		k := kernel{r.kernels[c.Kernel].Kernel, c.LikelyOp}
		if k.Class != kineto.Communicates {
			r.Unlisted++
			continue
		}
		if _, known := ids[k]; !known {
			ids[k], r.kernels = int32(len(r.kernels)), append(r.kernels, k)
		}
		trace.Events[c.Index].Kernel = ids[k]
	}
}

// placeSteps cuts the GPU's time into steps, by which step launched each event. A step begins when
// the CPU begins it or, if the GPU lags, when the GPU has finished the earlier work.
func (r *rank) placeSteps(trace *kineto.Trace, first int64) {
	// A copy for the next step can run early, on another stream. It does not start that step.
	lastComputed := make([]int64, len(trace.Steps)+1)
	for _, e := range trace.Events {
		if e.Step != kineto.Unknown && r.kernels[e.Kernel].Class == kineto.Computes {
			lastComputed[e.Step+1] = e.Start - first
		}
	}
	r.Steps = make([]step, len(trace.Steps))
	for i, s := range trace.Steps {
		r.Steps[i] = step{Number: s.Number, Duration: s.Duration}
	}
	current, reach := kineto.Unknown, int64(0)
	for i, e := range trace.Events {
		start, launchedIn := e.Start-first, int(e.Step)
		if launchedIn > current && start >= lastComputed[launchedIn] {
			from := min(max(trace.Steps[launchedIn].Start-first, reach), start)
			if i == 0 {
				from = 0
			}
			if current != kineto.Unknown {
				r.Steps[current].To = from
			}
			current, r.Steps[launchedIn].From = launchedIn, from
		}
		if reach = max(reach, start+e.Duration); launchedIn != kineto.Unknown && current != kineto.Unknown {
			r.Steps[current].To = max(r.Steps[current].To, start+e.Duration)
		}
	}
}

// stepAt gives the index of the step in which the GPU was at a moment, or kineto.Unknown.
// It goes on from the index given, for moments in order.
func stepAt(steps []step, moment int64, from *int) int {
	for *from < len(steps) && steps[*from].To <= moment {
		*from++
	}
	if *from == len(steps) || moment < steps[*from].From {
		return kineto.Unknown
	}
	return *from
}

func (r *rank) encode(events []event) {
	encoded, previous := make([]byte, 0, 8*len(events)), int64(0)
	for _, e := range events {
		for _, value := range [...]int64{e.start - previous, e.end - e.start, int64(e.kernel)} {
			encoded = binary.AppendUvarint(encoded, uint64(value))
		}
		previous = e.start
	}
	r.encoded = slices.Clone(encoded) // without the spare room
}

// decode gives the events in order, with the rank's own numbers for their kernels.
func (r *rank) decode() []event {
	events, rest, start := make([]event, r.Events), r.encoded, int64(0)
	next := func() int64 {
		value, size := binary.Uvarint(rest)
		rest = rest[size:]
		return int64(min(value, math.MaxInt64))
	}
	for i := range events {
		start += next()
		events[i] = event{start, start + next(), int(next())}
	}
	return events
}
