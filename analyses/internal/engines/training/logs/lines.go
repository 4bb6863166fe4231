package logs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"sync"
)

// A longer line is read in parts.
const blockBytes = 256 << 10

// A block is a part of a log that ends with a line.
type block struct {
	raw, room  []byte
	text, rest []byte // the whole lines, cleaned, and the start of the next
	err        error
}

// eachLine calls take with every line and its number, without its colour codes. Each update of a
// progress bar is a line. Ended is false for a last line that has no line end.
func eachLine(from io.Reader, take func(line []byte, number int, ended bool)) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	now, next, number := &block{}, &block{}, 1
	for now.fill(from, nil); now.err == nil; now, next = next, now {
		// Another core reads, decompresses and cleans the next block meanwhile.
		reading.Go(func() { next.fill(from, now.rest) })
		number = split(now.text, number, take)
		reading.Wait()
	}
	if !errors.Is(now.err, io.EOF) {
		return now.err
	}
	number = split(now.text, number, take)
	// A file system may show zeros where another machine is still writing.
	if last := now.clean(bytes.TrimRight(now.rest, "\x00")); len(last) > 0 {
		take(last, number, false)
	}
	return nil
}

func (b *block) fill(from io.Reader, start []byte) {
	if b.raw == nil {
		b.raw = make([]byte, blockBytes)
	}
	size := copy(b.raw, start)
	for n := 0; size < blockBytes && b.err == nil; size += n {
		n, b.err = from.Read(b.raw[size:])
	}
	end := bytes.LastIndexAny(b.raw[:size], "\r\n") + 1
	if end == 0 && size == blockBytes {
		end = size
	}
	b.text, b.rest = b.clean(b.raw[:end]), b.raw[end:size]
}

func (b *block) clean(text []byte) []byte {
	if bytes.IndexByte(text, noBreakSpace[1]) >= 0 { // as in a log that was copied from a web page
		text = bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))
	}
	if bytes.IndexByte(text, escape) < 0 {
		return text
	}
	if b.room == nil {
		b.room = make([]byte, blockBytes)
	}
	return withoutEscapes(text, b.room)
}

func split(text []byte, number int, take func(line []byte, number int, ended bool)) int {
	hasReturns := bytes.IndexByte(text, '\r') >= 0
	for len(text) > 0 {
		line, isWhole := text, false
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			line, text, isWhole = text[:end], text[end+1:], true
		} else {
			text = nil
		}
		for hasReturns {
			end := bytes.IndexByte(line, '\r')
			if end < 0 {
				break
			}
			take(line[:end], number, true)
			line = line[end+1:]
		}
		if len(line) > 0 {
			take(line, number, true)
		}
		if isWhole {
			number++
		}
	}
	return number
}

const escape, noBreakSpace = '\x1b', "\u00a0"

// withoutEscapes copies text into room without a terminal's control sequences, a word at a time. A regular expression
// would take ten times as long as all the rest of the reading.
func withoutEscapes(text, room []byte) []byte {
	kept := 0
	for at := 0; at < len(text); {
		switch {
		case text[at] == escape:
			at = afterEscape(text, at+1)
		case at+wordBytes <= len(text):
			word := binary.LittleEndian.Uint64(text[at : at+wordBytes])
			binary.LittleEndian.PutUint64(room[kept:kept+wordBytes], word)
			word ^= escape * eachByte
			plain := wordBytes
			if escapes := (word - eachByte) &^ word & (0x80 * eachByte); escapes != 0 {
				plain = bits.TrailingZeros64(escapes) / 8
			}
			at, kept = at+plain, kept+plain
		default:
			room[kept], at, kept = text[at], at+1, kept+1
		}
	}
	return room[:kept]
}

// afterEscape skips the rest of a sequence such as ESC [31m, or the ESC (B that tput writes. It never skips a line end.
func afterEscape(text []byte, at int) int {
	if at == len(text) || text[at] != '[' && text[at] != '(' {
		return at
	}
	for at++; at < len(text) && text[at]-' ' < '@'-' '; {
		at++
	}
	if at < len(text) && text[at] >= '@' {
		at++
	}
	return at
}
