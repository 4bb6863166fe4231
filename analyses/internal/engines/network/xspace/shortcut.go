package xspace

import "encoding/binary"

// A stat starts with its tag, its length, the tag of its id, the id and the tag of its value.
// These patterns match such bytes in a little-endian word, under their masks.
const (
	anyStat, anyStatMask = 4<<3 | delimited | (1<<3|varint)<<16, 0xff80ff
	// Most stats have six bytes, because both the id and the number are below 128.
	smallStat, smallStatMask = anyStat | 4<<8 | signedValue<<32, 0x80ff80ffffff
	smallStatBytes           = 6

	statLookahead = 6 + 8 // to the value after an id of two bytes, and then a word
)

// takePlainStats is a shortcut through the stats that follow, for as long as each is just an id
// and a number, a reference or unused text, as nearly all are. They are most of the work on a large trace.
func (r *reader) takePlainStats(end int64) {
	buffer, at, ids := r.buffer, r.next, r.plane.smallStatIDs
	for limit := min(at+len(r.buffered(end)), len(buffer)-statLookahead); at+smallStatBytes <= limit; {
		raw := (*[statLookahead]byte)(buffer[at:])
		head := binary.LittleEndian.Uint64(raw[:])
		if id := int(raw[3]); head&smallStatMask == smallStat && id < len(ids) && ids[id] != bufferSizes {
			if which := ids[id]; which >= 0 {
				r.has[which], r.numbers[which] = true, int64(raw[5])
			}
			at += smallStatBytes
			continue
		}
		id, valueAt, length := uint64(raw[3]), 5, 2+int(raw[1])
		if id >= 0x80 {
			id, valueAt = id&0x7f|uint64(raw[4])<<7, 6
		}
		if head&anyStatMask != anyStat || id >= 1<<14 || at+length > limit {
			break
		}
		value, n := wordVarint(binary.LittleEndian.Uint64(raw[valueAt:]))
		field, which, left := uint64(raw[valueAt-1]), r.plane.which(id), length-valueAt-n
		isNumber := left == 0 && (field == signedValue || field == unsignedValue || field == referredValue)
		isUnusedText := which < 0 && field == stringValue && value == uint64(left)
		if n > 8 || which == bufferSizes || !isNumber && !isUnusedText {
			break
		}
		if which >= 0 {
			r.has[which], r.numbers[which] = true, number(field, value)
		}
		at += length
	}
	r.next = at
}

// skipShortFields is a shortcut past the fields that follow, for as long as each has this tag and is below 128 bytes.
func (w *wire) skipShortFields(tag byte, end int64) {
	rest, at := w.buffered(end), 0
	for at+2 <= len(rest) && rest[at] == tag && rest[at+1] < 0x80 && at+2+int(rest[at+1]) <= len(rest) {
		at += 2 + int(rest[at+1])
	}
	w.next += at
}
