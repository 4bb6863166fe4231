package xspace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	bufferSize = 256 << 10
	// maxText is the longest string that is kept. No name that we look for is longer.
	maxText = bufferSize
)

// A tag is a field's number times 8, plus one of these wire types.
const (
	varint    = uint64(protowire.VarintType)
	delimited = uint64(protowire.BytesType)
	fixed64   = uint64(protowire.Fixed64Type)
	fixed32   = uint64(protowire.Fixed32Type)
)

// A wire reads protobuf through a small buffer. A message is known by the offset at which it
// ends. After the first error every read gives zero, and every message is over.
type wire struct {
	source io.Reader
	size   int64 // of the source, or MaxInt64 if it cannot seek
	buffer []byte
	base   int64 // the offset of buffer[0]
	next   int
	err    error

	resaved bool // the file has the marks of having been saved as text
}

func newWire(source io.Reader) *wire {
	w := &wire{source: source, size: math.MaxInt64, buffer: make([]byte, 0, bufferSize)}
	if seeker, ok := source.(io.Seeker); ok {
		if w.size, w.err = seeker.Seek(0, io.SeekEnd); w.err == nil {
			_, w.err = seeker.Seek(0, io.SeekStart)
		}
	}
	w.fill(bufferSize)
	w.resaved = bytes.Contains(w.buffer[:min(len(w.buffer), 1024)], []byte("\uFFFD"))
	return w
}

func (w *wire) offset() int64 { return w.base + int64(w.next) }

func (w *wire) corrupt(format string, args ...any) {
	if w.err != nil {
		return
	}
	cure := "copy the file again"
	if w.resaved {
		cure = "it holds the bytes EF BF BD, so it was saved again as text; copy the original as a binary file"
	}
	w.err = fmt.Errorf("the XSpace profile is cut short or corrupt at byte %d: %s; %s", w.offset(), fmt.Sprintf(format, args...), cure)
}

// fill buffers at least n bytes, and reports whether there were that many.
func (w *wire) fill(n int) bool {
	if len(w.buffer)-w.next >= n {
		return true
	}
	if w.err != nil {
		return false
	}
	kept := copy(w.buffer, w.buffer[w.next:])
	w.base, w.next = w.offset(), 0
	read, err := io.ReadAtLeast(w.source, w.buffer[kept:bufferSize], n-kept)
	w.buffer = w.buffer[:kept+read]
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		w.err = err
	}
	return err == nil
}

// buffered gives as much of the rest of a message as is in the buffer.
func (w *wire) buffered(end int64) []byte {
	return w.buffer[w.next:max(int64(w.next), min(end-w.base, int64(len(w.buffer))))]
}

// within reports whether the message has another field.
func (w *wire) within(end int64) bool {
	if w.offset() > end {
		w.overran()
	}
	return w.offset() < end && w.err == nil
}

func (w *wire) overran() { w.corrupt("a field runs past the end of its message") }

func (w *wire) varint() uint64 {
	if i := w.next; i < len(w.buffer) && w.buffer[i] < 0x80 {
		w.next++
		return uint64(w.buffer[i])
	}
	return w.longVarint()
}

func (w *wire) longVarint() uint64 {
	if w.fill(binary.MaxVarintLen64) { // the last number of a file may be shorter
		if value, n := wordVarint(binary.LittleEndian.Uint64(w.buffer[w.next:])); n <= 8 {
			w.next += n
			return value
		}
	}
	value, n := protowire.ConsumeVarint(w.buffer[w.next:])
	if n < 0 {
		w.corrupt("a number is incomplete")
		return 0
	}
	w.next += n
	return value
}

// wordVarint reads the varint that eight bytes start with, in the same steps whatever its length. That is 9 if it is longer.
func wordVarint(word uint64) (value uint64, length int) {
	stops := ^word & 0x8080808080808080
	word &= stops ^ (stops - 1)
	word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
	word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
	return word&0x0fffffff | word>>32<<28, bits.TrailingZeros64(stops)/8 + 1
}

// enter reads the length of a field of a message, and gives the offset at which the field ends.
func (w *wire) enter(end int64) int64 {
	length := w.varint()
	if left := max(0, end-w.offset()); length > uint64(left) {
		w.corrupt("a field of %d bytes starts where only %d are left", length, left)
		return w.offset()
	}
	return w.offset() + int64(length)
}

// text reads a string field. The result is valid until the next read.
func (w *wire) text(end int64) []byte {
	end = w.enter(end)
	if n := end - w.offset(); n <= maxText && w.fill(int(n)) {
		w.next += int(n)
		return w.buffer[w.next-int(n) : w.next]
	}
	w.skipTo(end)
	return nil
}

// skip passes over the value of a field.
func (w *wire) skip(tag uint64, end int64) {
	switch kind := tag & 7; {
	case !protowire.Number(min(tag>>3, math.MaxInt32)).IsValid():
		w.corrupt("%d is not a field's number", tag>>3)
	case kind == varint:
		w.varint()
	case kind == delimited:
		w.skipTo(w.enter(end))
	case kind == fixed64:
		w.skipTo(w.offset() + 8)
	case kind == fixed32:
		w.skipTo(w.offset() + 4)
	default:
		w.corrupt("%d is not a field's type", kind)
	}
}

// skipTo moves forward to an offset, without reading if the source can seek.
func (w *wire) skipTo(offset int64) {
	for w.err == nil {
		if offset <= w.base+int64(len(w.buffer)) {
			w.next = int(offset - w.base)
			return
		}
		w.next = len(w.buffer)
		if seeker, ok := w.source.(io.Seeker); ok && offset <= w.size {
			w.buffer, w.base, w.next = w.buffer[:0], offset, 0
			_, w.err = seeker.Seek(offset, io.SeekStart)
		} else if !w.fill(1) {
			w.corrupt("the file ends inside a field")
		}
	}
}
