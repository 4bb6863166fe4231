package xspace

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
)

// The fields of an XStat that hold a value we can use.
const (
	unsignedValue = 3<<3 | varint
	signedValue   = 4<<3 | varint
	stringValue   = 5<<3 | delimited
	bytesValue    = 6<<3 | delimited
	referredValue = 7<<3 | varint
	gzippedValue  = 8<<3 | delimited
)

// A stat is an XStat.
type stat struct {
	id    uint64
	field uint64 // the tag of its value
	value uint64
	text  []byte
}

// readStat reads a stat whose text is valid until the next read.
func readStat(w *wire, end int64) (s stat) {
	for w.within(end) {
		switch tag := w.varint(); tag {
		case 1<<3 | varint:
			s.id = w.varint()
		case unsignedValue, signedValue, referredValue:
			s.field, s.value = tag, w.varint()
		case stringValue, bytesValue, gzippedValue:
			if s.field, s.text = tag, w.text(end); w.offset() < end {
				s = s.kept()
			}
		default:
			w.skip(tag, end)
		}
	}
	return s
}

// kept gives a stat that outlives the buffer.
func (s stat) kept() stat {
	s.text = bytes.Clone(s.text)
	return s
}

// number gives the value of a stat, or something negative if that is not a usable number.
func number(field, value uint64) int64 {
	if field == unsignedValue || field == signedValue {
		return int64(value)
	}
	return -1
}

// appendText appends the stat's text, if it has any that can be read.
func (r *reader) appendText(to []byte, s stat) []byte {
	switch s.field {
	case referredValue:
		return append(to, r.plane.texts[s.value]...)
	case gzippedValue:
		if r.unzip == nil {
			r.unzip = new(gzip.Reader)
		}
		if r.unzip.Reset(bytes.NewReader(s.text)) != nil {
			return to
		}
		text, err := io.ReadAll(io.LimitReader(r.unzip, maxText+1))
		if err != nil || len(text) > maxText {
			return to
		}
		return append(to, text...)
	}
	return append(to, s.text...)
}
