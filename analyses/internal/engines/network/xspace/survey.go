package xspace

import (
	"cmp"
	"slices"
)

const (
	hostPlane        = "/host:CPU"
	megascalePlane   = "/device:CUSTOM:Megascale Trace"
	environmentPlane = "Task Environment"

	hostReceive      = "MegaScale: Communication Transport Receive"
	megascaleReceive = "NetworkReceive END"
)

// Sought describes the events that count as transfers, for the message when none are found.
const Sought = `events named "` + hostReceive + `" in the plane ` + hostPlane + `, or "` + megascaleReceive + `" in ` + megascalePlane

// The stats that we read.
const (
	sourceSlice = iota
	sourceDevice
	destinationSlice
	destinationDevice
	durationUS
	payloadBytes
	transportLatencyUS
	bufferSizes
	profileStartTime
	statCount
)

var statNames = [statCount]string{
	sourceSlice:        "dcn_source_slice_id",
	sourceDevice:       "dcn_source_per_slice_device_id",
	destinationSlice:   "dcn_destination_slice_id",
	destinationDevice:  "dcn_destination_per_slice_device_id",
	durationUS:         "duration_us",
	payloadBytes:       "payload_size_bytes",
	transportLatencyUS: "network_transport_latency_us",
	bufferSizes:        "buffer_sizes",
	profileStartTime:   "profile_start_time",
}

// A plane is what the first pass learns of an XPlane. Its ids mean nothing in another.
type plane struct {
	name  string
	lines []line
	stats []stat // its own

	// Event types by id, each with the stats that hold for all of its events.
	hostReceives, megascaleReceives map[uint64][]stat

	// Our stats by id. Ids are nearly always small, and a slice is much faster to look in.
	smallStatIDs []int8
	largeStatIDs map[uint64]int
	texts        map[uint64]string // what a stat can refer to
}

const largestSmallID = 1023

// A line is where an XLine lies in the file.
type line struct{ from, to, timestamp int64 }

// survey is the first pass. It gives the planes that matter, and the names of the first few.
func survey(w *wire) (planes []*plane, names []string) {
	for w.fill(1) && w.err == nil {
		tag := w.varint()
		if tag != 1<<3|delimited {
			w.skip(tag, w.size)
			continue
		}
		p := surveyPlane(w, w.enter(w.size))
		if p.matters() {
			planes = append(planes, p)
		}
		if p.name != "" && len(names) < maxPlaneNames && !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return planes, names
}

func (p *plane) matters() bool {
	return p.name == hostPlane || p.name == megascalePlane || p.name == environmentPlane
}

func surveyPlane(w *wire, end int64) *plane {
	p := &plane{}
	for w.within(end) {
		switch tag := w.varint(); tag {
		case 2<<3 | delimited:
			if p.name = string(w.text(end)); !p.matters() {
				w.skipTo(end)
			}
		case 3<<3 | delimited:
			p.surveyLine(w, w.enter(end))
		case 4<<3 | delimited:
			p.addEventType(readMetadata(w, w.enter(end)))
		case 5<<3 | delimited:
			p.addStatName(readMetadata(w, w.enter(end)))
		case 6<<3 | delimited:
			p.stats = append(p.stats, readStat(w, w.enter(end)).kept())
		default:
			w.skip(tag, end)
		}
	}
	return p
}

// surveyLine walks the whole line, since protobuf lets the timestamp come after the events.
func (p *plane) surveyLine(w *wire, end int64) {
	found, hasEvents := line{from: w.offset(), to: end}, false
	for w.within(end) {
		switch tag := w.varint(); tag {
		case 3<<3 | varint:
			found.timestamp = int64(w.varint())
		case 4<<3 | delimited:
			hasEvents = true
			w.skipTo(w.enter(end))
			w.skipShortFields(byte(tag), end)
		default:
			w.skip(tag, end)
		}
	}
	if hasEvents {
		p.lines = append(p.lines, found)
	}
}

// metadata is an entry of either of a plane's maps. Only that of events has more than a name.
type metadata struct {
	id                uint64
	name, displayName string
	stats             []stat
}

func readMetadata(w *wire, end int64) (m metadata) {
	for w.within(end) {
		switch tag := w.varint(); tag {
		case 1<<3 | varint:
			m.id = w.varint()
		case 2<<3 | delimited:
			m.readValue(w, w.enter(end))
		default:
			w.skip(tag, end)
		}
	}
	return m
}

func (m *metadata) readValue(w *wire, end int64) {
	for w.within(end) {
		switch tag := w.varint(); tag {
		case 2<<3 | delimited:
			m.name = string(w.text(end))
		case 4<<3 | delimited:
			m.displayName = string(w.text(end))
		case 5<<3 | delimited:
			m.stats = append(m.stats, readStat(w, w.enter(end)).kept())
		default:
			w.skip(tag, end)
		}
	}
}

func (p *plane) addEventType(m metadata) {
	if m.name == hostReceive {
		put(&p.hostReceives, m.id, m.stats)
	}
	if cmp.Or(m.displayName, m.name) == megascaleReceive {
		put(&p.megascaleReceives, m.id, m.stats)
	}
}

func (p *plane) addStatName(m metadata) {
	switch which := slices.Index(statNames[:], m.name); {
	case which >= 0 && m.id <= largestSmallID:
		for uint64(len(p.smallStatIDs)) <= m.id {
			p.smallStatIDs = append(p.smallStatIDs, -1)
		}
		p.smallStatIDs[m.id] = int8(which)
	case which >= 0:
		put(&p.largeStatIDs, m.id, which)
	case p.name != hostPlane: // which has the most strings, and needs none
		put(&p.texts, m.id, m.name)
	}
}

// put makes its map on first use, since most planes need none.
func put[V any](m *map[uint64]V, id uint64, value V) {
	if *m == nil {
		*m = map[uint64]V{}
	}
	(*m)[id] = value
}

// which tells which of our stats an id names, or gives -1.
func (p *plane) which(id uint64) int {
	if id < uint64(len(p.smallStatIDs)) {
		return int(p.smallStatIDs[id])
	}
	if which, ok := p.largeStatIDs[id]; ok {
		return which
	}
	return -1
}
