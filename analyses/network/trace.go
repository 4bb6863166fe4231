// Package network analyses the transfers of a distributed job: how long they took, how many
// were open at once, what throughput they added up to, and which pairs of devices were slow.
//
// Add transfers to a [Trace], in any order, and call [Analyse]. A trace holds 24 bytes per
// transfer, and the analysis costs the same whatever time the transfers span.
package network

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"
)

// UnknownSize is the Bytes of a transfer whose size was not recorded.
const UnknownSize = -1

// Limits on one trace.
const (
	maxTransfers = 100_000_000
	maxDistinct  = 1_000_000 // sizes, and likewise routes
	maxName      = 256
	// Within these, the difference of any two times fits an int64.
	maxStart   = 4e18
	maxLatency = 1e18
)

var (
	errTooManyBytes     = errors.New("the sizes add up to more than 8 EiB")
	errTooManyTransfers = fmt.Errorf("a trace holds at most %d transfers; split it", maxTransfers)
	errTooManySizes     = fmt.Errorf("a trace holds at most %d distinct sizes; round them, or split it", maxDistinct)
)

// A Transfer is one message. It is open from Start up to, but not including, Start + Latency.
type Transfer struct {
	Start    int64 // in nanoseconds, from any origin that the whole trace shares
	Latency  time.Duration
	Bytes    int64 // or UnknownSize
	Src, Dst string

	// Op and GroupSize are set for a collective, such as "allreduce" among 8 ranks.
	Op        string
	GroupSize int
}

// A route is the part of a transfer that repeats most.
type route struct {
	src, dst, op string
	groupSize    int
}

// A record is a transfer whose size and route are indexes.
type record struct {
	start, latency int64
	size, route    uint32
}

// lastInstant is the last nanosecond that a transfer touches: with no latency, its start.
func (r record) lastInstant() int64 { return r.start + max(r.latency, 1) - 1 }

// chunkLength bounds one allocation, so that a growing trace is never copied whole.
const chunkLength = 1 << 14

// A Trace is a set of transfers. The zero value is empty and ready for use.
// Once filled, it may be read by several goroutines.
type Trace struct {
	chunks     [][]record
	count      int
	totalBytes int64

	// The earliest start, the latest end, the last instant that a transfer touches, and the highest latency.
	first, end, lastInstant, slowest int64

	sizes    []int64
	routes   []route
	sizeIDs  map[int64]uint32
	routeIDs map[string]uint32
	key      []byte // reused to look a route up
}

// Len counts the transfers.
func (t *Trace) Len() int { return t.count }

// Extent gives the earliest start, the time from then to the latest end, and the highest latency.
func (t *Trace) Extent() (start int64, span, slowest time.Duration) {
	return t.first, time.Duration(t.end - t.first), time.Duration(t.slowest)
}

// length counts the nanoseconds from the first that a transfer touches to the last.
func (t *Trace) length() int64 { return t.lastInstant - t.first + 1 }

// Sizes lists the distinct sizes, ascending.
func (t *Trace) Sizes() []int64 { return slices.Sorted(slices.Values(t.sizes)) }

// All yields the transfers in the order in which they were added.
func (t *Trace) All() iter.Seq[Transfer] {
	return func(yield func(Transfer) bool) {
		for _, chunk := range t.chunks {
			for _, r := range chunk {
				route := &t.routes[r.route]
				if !yield(Transfer{r.start, time.Duration(r.latency), t.sizes[r.size], route.src, route.dst, route.op, route.groupSize}) {
					return
				}
			}
		}
	}
}

// Add appends a transfer, unless it is impossible or takes the trace past a limit.
// It keeps no reference to the transfer's strings.
func (t *Trace) Add(transfer Transfer) error {
	switch {
	case transfer.Latency < 0:
		return errors.New("the latency is negative")
	case transfer.Bytes < UnknownSize:
		return errors.New("the size is negative")
	case transfer.Latency > maxLatency:
		return errors.New("the latency is more than 30 years")
	case transfer.Start > maxStart || transfer.Start < -maxStart:
		return errors.New("the start is more than 125 years from zero; it must be in nanoseconds")
	case transfer.Bytes > math.MaxInt64-t.totalBytes:
		return errTooManyBytes
	case t.count == maxTransfers:
		return errTooManyTransfers
	}
	size, knownSize := t.sizeIDs[transfer.Bytes]
	if !knownSize && len(t.sizes) == maxDistinct {
		return errTooManySizes
	}
	if t.count == 0 {
		t.sizeIDs, t.routeIDs = map[int64]uint32{}, map[string]uint32{}
	}
	route, err := t.routeID(&transfer)
	if err != nil {
		return err
	}
	if t.count == 0 {
		t.first, t.end, t.lastInstant = transfer.Start, transfer.Start, transfer.Start
	}
	if !knownSize {
		size = t.addSize(transfer.Bytes)
	}
	if t.count%chunkLength == 0 {
		t.chunks = append(t.chunks, make([]record, 0, min(t.count, chunkLength))) // the first grows as needed
	}
	last := &t.chunks[len(t.chunks)-1]
	r := record{transfer.Start, int64(transfer.Latency), size, route}
	*last = append(*last, r)
	t.first, t.end, t.lastInstant = min(t.first, r.start), max(t.end, r.start+r.latency), max(t.lastInstant, r.lastInstant())
	t.slowest = max(t.slowest, r.latency)
	t.count++
	t.totalBytes += max(transfer.Bytes, 0)
	return nil
}

func (t *Trace) addSize(bytes int64) uint32 {
	id := uint32(len(t.sizes))
	t.sizes, t.sizeIDs[bytes] = append(t.sizes, bytes), id
	return id
}

func (t *Trace) routeID(transfer *Transfer) (uint32, error) {
	if max(len(transfer.Src), len(transfer.Dst), len(transfer.Op)) > maxName {
		return 0, fmt.Errorf("a source, destination or operation has a name of more than %d bytes", maxName)
	}
	// One flat key hashes in half the time of a struct of strings.
	key := binary.LittleEndian.AppendUint32(t.key[:0], uint32(len(transfer.Src)<<16|len(transfer.Dst)))
	key = binary.AppendVarint(key, int64(transfer.GroupSize))
	t.key = append(append(append(key, transfer.Src...), transfer.Dst...), transfer.Op...)
	if id, ok := t.routeIDs[string(t.key)]; ok {
		return id, nil
	}
	if len(t.routes) == maxDistinct {
		return 0, fmt.Errorf("a trace holds at most %d pairs of source and destination; split it", maxDistinct)
	}
	id := uint32(len(t.routes))
	t.routeIDs[string(t.key)] = id
	t.routes = append(t.routes, route{strings.Clone(transfer.Src), strings.Clone(transfer.Dst), strings.Clone(transfer.Op), transfer.GroupSize})
	return id, nil
}
