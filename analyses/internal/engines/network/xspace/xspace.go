// Package xspace reads the transfers between TPU slices from an XSpace profile (*.xplane.pb),
// as JAX, TensorFlow and XProf write it.
//
// The names of events follow the events, and the wall clock may follow everything, so a file is read twice: once for
// names and where its lines lie, and once for the lines that hold transfers. Other planes are skipped by their length,
// and memory does not grow with the skipped events.
package xspace

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/encoding/protowire"

	model "github.com/shardbook/shardbook/analyses/network"
)

const (
	lastSpaceField = 4 // planes, errors, warnings and host names
	maxPlaneNames  = 32
	// A line's timestamp below this (three years) counts from the start of the profile.
	relativeBelow = 1e17
	// Longer latencies are cut to this, which a trace still refuses, so that they cannot overflow.
	absurdLatencyUS = 2e15
)

// A Profile is what one file holds.
type Profile struct {
	// Host has the transfers of the host's plane, taking the time of each event as its end.
	Host model.Trace
	// Megascale has those of the newer layout, whose events say when they end.
	Megascale model.Trace
	Skipped   int      // receive events that lack a time or a stat
	Planes    []string // the names of the first few
}

// Begins reports whether a file that is not text soon has a field of an XSpace.
// The format has no magic number, so this only rules out images, archives and the like.
func Begins(head []byte) bool {
	for len(head) > 0 {
		field, kind, _ := protowire.ConsumeTag(head)
		if kind == protowire.BytesType && field <= lastSpaceField {
			return true
		}
		_, _, n := protowire.ConsumeField(head)
		if n < 0 {
			break
		}
		head = head[n:]
	}
	return false
}

// Read reads the file that open gives, which it calls once for each pass.
func Read(open func() (io.ReadCloser, error)) (*Profile, error) {
	pass := func(read func(*wire) error) error {
		file, err := open()
		if err != nil {
			return err
		}
		defer file.Close()
		return read(newWire(file))
	}
	profile := &Profile{}
	var planes []*plane
	if err := pass(func(w *wire) error { planes, profile.Planes = survey(w); return w.err }); err != nil {
		return nil, err
	}
	clock := profileStart(planes)
	planes = slices.DeleteFunc(planes, func(p *plane) bool { return len(p.receives()) == 0 })
	if len(planes) == 0 {
		return profile, nil
	}
	return profile, pass(func(w *wire) error { return profile.readEvents(w, planes, clock) })
}

// join moves the transfers of another profile to this one.
func (profile *Profile) join(other *Profile) error {
	profile.Skipped += other.Skipped
	return cmp.Or(profile.Host.Join(&other.Host), profile.Megascale.Join(&other.Megascale))
}

// profileStart gives the wall clock at the start of the profile, or 0.
func profileStart(planes []*plane) int64 {
	for _, p := range planes {
		for _, s := range p.stats {
			if p.name == environmentPlane && p.which(s.id) == profileStartTime {
				return max(0, number(s.field, s.value))
			}
		}
	}
	return 0
}

// receives gives the types of event that are transfers in this plane.
func (p *plane) receives() map[uint64][]stat {
	switch p.name {
	case hostPlane:
		return p.hostReceives
	case megascalePlane:
		return p.megascaleReceives
	}
	return nil
}

// A reader turns events into transfers.
type reader struct {
	*wire
	plane    *plane
	profile  Profile
	receives map[uint64][]stat
	last     struct {
		id       uint64
		defaults []stat
		found    bool
	}

	// The stats of the current event.
	has     [statCount]bool
	numbers [statCount]int64
	buffers []byte

	names deviceNames
	unzip *gzip.Reader
}

func (r *reader) enterPlane(p *plane) {
	if p != r.plane {
		r.plane, r.receives, r.last.found = p, p.receives(), false
	}
}

// readField reads the next field of a line.
func (r *reader) readField(end, timestamp int64) {
	if tag := r.varint(); tag == 4<<3|delimited {
		r.readEvent(r.enter(end), timestamp)
	} else {
		r.skip(tag, end)
	}
}

func (r *reader) readEvent(end, timestamp int64) {
	var offsetPS, durationPS int64
	from, timed, typeID := r.offset(), true, uint64(0)
	r.has, r.buffers = [statCount]bool{}, r.buffers[:0]
	for ; r.within(end); r.takePlainStats(end) {
		switch tag := r.varint(); tag {
		case 1<<3 | varint:
			if typeID = r.varint(); !r.isReceive(typeID) && r.offset() <= end {
				r.skipTo(end)
				return
			}
		case 2<<3 | varint:
			offsetPS, timed = int64(r.varint()), true
		case 3<<3 | varint:
			durationPS = int64(r.varint())
		case 4<<3 | delimited:
			r.take(readStat(r.wire, r.enter(end)))
		case 5<<3 | varint: // a count of occurrences stands in place of the time
			r.varint()
			timed = false
		default:
			r.skip(tag, end)
		}
	}
	if !r.isReceive(typeID) || r.err != nil {
		return
	}
	for _, s := range r.last.defaults {
		if which := r.plane.which(s.id); which >= 0 && !r.has[which] {
			r.take(s)
		}
	}

	switch at := timestamp + offsetPS/1000; {
	case timed && r.plane.name == hostPlane && r.hasNumbers(sourceSlice, payloadBytes):
		r.err = inEvent(from, r.addHostTransfer(at))
	case timed && r.plane.name == megascalePlane && r.hasNumbers(transportLatencyUS, transportLatencyUS):
		r.err = inEvent(from, r.addMegascaleTransfers(at+durationPS/1000))
	default:
		r.profile.Skipped++
	}
}

// isReceive reports whether events of a type are transfers. If so, it becomes the last type.
func (r *reader) isReceive(typeID uint64) bool {
	return r.last.found && typeID == r.last.id || r.findReceive(typeID)
}

func (r *reader) findReceive(typeID uint64) bool {
	defaults, found := r.receives[typeID]
	if found {
		r.last.id, r.last.defaults, r.last.found = typeID, defaults, true
	}
	return found
}

// inEvent adds to an error, if there is one, where its event starts.
func inEvent(offset int64, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the event at byte %d: %w", offset, err)
}

func (r *reader) take(s stat) {
	which := r.plane.which(s.id)
	if which < 0 {
		return
	}
	r.has[which], r.numbers[which] = true, number(s.field, s.value)
	if which == bufferSizes {
		r.buffers = r.appendText(r.buffers[:0], s)
	}
}

func (r *reader) hasNumbers(first, last int) bool {
	for which := first; which <= last; which++ {
		if !r.has[which] || r.numbers[which] < 0 {
			return false
		}
	}
	return true
}

// latency reads one of the event's stats as a latency.
func (r *reader) latency(which int) time.Duration {
	return time.Duration(min(r.numbers[which], absurdLatencyUS)) * time.Microsecond
}

// addMegascaleTransfers adds one transfer for each s<src>-><dst>d|$c<chunk>=<bytes> of the event,
// whatever stands between them.
func (r *reader) addMegascaleTransfers(end int64) error {
	before := r.profile.Megascale.Len()
	for rest, more := r.buffers, true; more; {
		_, rest, more = bytes.Cut(rest, []byte("s"))
		src, afterSrc, hasSrc := digitsBefore(rest, "->")
		dst, afterDst, hasDst := digitsBefore(afterSrc, "d|$c")
		_, afterChunk, hasChunk := digitsBefore(afterDst, "=")
		size, _, hasSize := digitsBefore(afterChunk, "")
		if !hasSrc || !hasDst || !hasChunk || !hasSize {
			continue
		}
		latency := r.latency(transportLatencyUS)
		transfer := model.Transfer{Start: end - int64(latency), Latency: latency, Src: string(src), Dst: string(dst)}
		var err error
		if transfer.Bytes, err = strconv.ParseInt(string(size), 10, 64); err != nil {
			return fmt.Errorf("the size in %s has %d digits", statNames[bufferSizes], len(size))
		}
		if err = r.profile.Megascale.Add(transfer); err != nil {
			return err
		}
	}
	if r.profile.Megascale.Len() == before {
		r.profile.Skipped++
	}
	return nil
}

// digitsBefore cuts one or more digits, and then a suffix, from the start of text.
func digitsBefore(text []byte, suffix string) (digits, rest []byte, ok bool) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	rest, ok = bytes.CutPrefix(text[n:], []byte(suffix))
	return text[:n], rest, ok && n > 0
}
