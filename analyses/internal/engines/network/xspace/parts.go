package xspace

import (
	"cmp"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shardbook/shardbook/analyses/internal/early"
)

// readEvents is the second pass. Two readers take parts of the lines in turn.
func (profile *Profile) readEvents(file *wire, planes []*plane, clock int64) error {
	left := &unread{file: file}
	for _, p := range planes {
		for _, l := range p.lines {
			if l.timestamp < relativeBelow {
				l.timestamp += clock
			}
			left.lines = append(left.lines, lineOfPlane{l, p})
		}
	}
	first, second := newPartReader(left), newPartReader(left)
	if err := cmp.Or(early.InTurns(first, second), file.err); err != nil {
		return err
	}
	return cmp.Or(profile.join(&first.profile), profile.join(&second.profile))
}

// unread is what no reader has taken yet.
type unread struct {
	file  *wire
	lines []lineOfPlane
}

type lineOfPlane struct {
	line
	plane *plane
}

// A partReader is an early.Worker. Its part is a copy of some whole fields of one line.
type partReader struct {
	reader
	part      wire
	timestamp int64
	left      *unread
}

func newPartReader(left *unread) *partReader {
	return &partReader{left: left, part: wire{
		source: strings.NewReader(""), size: math.MaxInt64, buffer: make([]byte, 0, bufferSize), resaved: left.file.resaved,
	}}
}

func (r *partReader) Take() bool {
	for file := r.left.file; len(r.left.lines) > 0 && file.err == nil; r.left.lines = r.left.lines[1:] {
		line := r.left.lines[0]
		r.enterPlane(line.plane)
		for file.skipTo(max(line.from, file.offset())); file.within(line.to); {
			from := file.offset()
			if fields := file.wholeFields(line.to); len(fields) > 0 {
				r.part.buffer, r.part.base, r.part.next = append(r.part.buffer[:0], fields...), from, 0
				r.timestamp = line.timestamp
				return true
			}
			r.wire = file // a field that is larger than the buffer is read from the file
			r.readField(line.to, line.timestamp)
		}
	}
	return false
}

func (r *partReader) Work() error {
	r.wire = &r.part
	for end := r.base + int64(len(r.buffer)); r.within(end); {
		r.readField(end, r.timestamp)
	}
	return r.err
}

// wholeFields reads as many fields of a line as the buffer can hold. They are valid until the next read.
func (w *wire) wholeFields(end int64) []byte {
	w.fill(int(min(end-w.offset(), bufferSize)))
	for from := w.next; ; {
		w.skipShortFields(4<<3|byte(delimited), end)
		_, _, length := protowire.ConsumeField(w.buffered(end))
		if length < 0 {
			return w.buffer[from:w.next]
		}
		w.next += length
	}
}
