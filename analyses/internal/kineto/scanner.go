package kineto

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
)

const (
	bufferSize = 256 << 10
	maxString  = 64 << 20
	maxNumber  = 1 << 10
	maxNesting = 200
)

// A scanner checks JSON as it streams past, and builds nothing. It is several times as fast as the tokens of
// encoding/json, which matters when nearly all of a gigabyte is skipped. Slices that it returns are valid until the
// next call. After an error it acts as if at the end.
type scanner struct {
	source io.Reader
	buffer []byte
	next   int
	base   int64 // bytes before the buffer
	lines  int   // line ends before the buffer
	depth  int
	err    error

	key    []byte // of the current member
	joints int    // how many are remembered
	spare  [fieldCount]joint
}

// refill reads more, keeping what is buffered from next on. It reports whether there was more.
func (s *scanner) refill() bool {
	if s.err != nil {
		return false
	}
	s.lines += bytes.Count(s.buffer[:s.next], []byte("\n"))
	s.base += int64(s.next)
	s.buffer, s.next = s.buffer[:copy(s.buffer, s.buffer[s.next:])], 0
	kept := len(s.buffer)
	if kept >= maxString {
		s.fail("a string is longer than %d MiB, which is the limit", maxString>>20)
		return false
	}
	s.buffer = slices.Grow(s.buffer, max(kept, bufferSize/2))
	n, err := io.ReadAtLeast(s.source, s.buffer[kept:cap(s.buffer)], 1)
	s.buffer = s.buffer[:kept+n]
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return err == nil
}

// fail reports an error at the byte at next. The caller adds the file's name.
func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		line := s.lines + bytes.Count(s.buffer[:s.next], []byte("\n")) + 1
		s.err = diag.At("", line, "at byte %d, %s", s.base+int64(s.next), fmt.Sprintf(format, args...))
	}
	s.next = len(s.buffer)
}

func (s *scanner) unexpected(wanted string) {
	if s.next == len(s.buffer) {
		s.fail("the JSON ends too soon: the file is cut short. The profiler was stopped while writing, or the copy is incomplete")
		return
	}
	s.fail("the JSON is invalid: found %q in place of %s. PyTorch can leave quotes and backslashes of Python frames "+
		"unescaped; correct that event, or record without with_stack=True", s.buffer[s.next:s.next+1], wanted)
}

// peek skips space and gives the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.next < len(s.buffer) && s.buffer[s.next] > ' ' {
		return s.buffer[s.next]
	}
	return s.peekPastSpace()
}

func (s *scanner) peekPastSpace() byte {
	for {
		buffer := s.buffer
		for i := s.next; i < len(buffer); i++ {
			if c := buffer[i]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
				s.next = i
				return c
			}
		}
		if s.next = len(buffer); !s.refill() {
			return 0
		}
	}
}

// open enters an object or array and reports whether it has an item. It skips any other value.
func (s *scanner) open(bracket byte) bool {
	if s.peek() != bracket {
		s.skip()
		return false
	}
	if s.depth++; s.depth > maxNesting {
		s.fail("the JSON is nested more than %d deep, which is the limit", maxNesting)
		return false
	}
	if s.next++; s.peek() == closing(bracket) {
		s.next++
		s.depth--
		return false
	}
	return bracket == '[' || s.readKey()
}

// more moves on after an item, and reports whether there is another.
func (s *scanner) more(bracket byte) bool {
	switch s.peek() {
	case ',':
		s.next++
		return bracket == '[' || s.readKey()
	case closing(bracket):
		s.next++
		s.depth--
	default:
		s.unexpected(fmt.Sprintf("a comma or %q", string(closing(bracket))))
	}
	return false
}

// closing gives } for { and ] for [.
func closing(bracket byte) byte { return bracket + 2 }

func (s *scanner) readKey() bool {
	if s.peek() != '"' {
		s.unexpected("a key")
		return false
	}
	if s.key = s.quoted(); s.next == len(s.buffer) || s.buffer[s.next] != ':' {
		s.key = bytes.Clone(s.key) // peek may refill
		if s.peek() != ':' {
			s.unexpected("a colon")
			return false
		}
	}
	s.next++
	return true
}

// skip checks a value and passes over it.
func (s *scanner) skip() {
	switch c := s.peek(); c {
	case '{', '[':
		for more := s.open(c); more; more = s.more(c) {
			s.skip()
		}
	case '"':
		s.rawString()
	default:
		s.bare()
	}
}

// scalar reads a string or a number as text. It skips any other value and gives nil.
func (s *scanner) scalar() []byte {
	switch s.peek() {
	case '"':
		return s.quoted()
	case '{', '[', 'n', 't', 'f':
		s.skip()
		return nil
	}
	return s.bare()
}

// quoted reads a string and undoes its escapes.
func (s *scanner) quoted() []byte {
	raw, escaped := s.rawString()
	if escaped {
		var text string
		_ = json.Unmarshal(raw, &text) // rawString has checked it
		return []byte(text)
	}
	if raw == nil {
		return nil
	}
	return raw[1 : len(raw)-1]
}

// rawString reads a string with its quotes.
func (s *scanner) rawString() (raw []byte, escaped bool) {
	const longestEscape = len(`\u0000`)
	for length := 1; ; {
		token := s.buffer[s.next:]
		length += plainPrefix(token[length:])
		rest := token[length:]
		if len(rest) > 0 && rest[0] == '"' {
			s.next += length + 1
			return token[:length+1], escaped
		}
		if n := escapeLength(rest); n > 0 {
			length, escaped = length+n, true
		} else if len(rest) >= longestEscape || !s.refill() {
			if s.err == nil {
				s.next += length
			}
			s.unexpected("the rest of a string")
			return nil, false
		}
	}
}

// plainPrefix counts the bytes before the first quote, backslash or control character,
// eight at a time.
func plainPrefix(text []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		// Subtracting borrows into the high bit of a byte that is below the subtrahend.
		word := binary.LittleEndian.Uint64(text[i:])
		if found := ((word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones) | (word - ones*' ')) &^ word & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] != '"' && text[i] != '\\' && text[i] >= ' ' {
		i++
	}
	return i
}

// escapeLength measures the escape that text starts with, or gives 0.
func escapeLength(text []byte) int {
	if len(text) < 2 || text[0] != '\\' {
		return 0
	}
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if len(text) >= 6 && len(bytes.Trim(text[2:6], "0123456789abcdefABCDEF")) == 0 {
			return 6
		}
	}
	return 0
}

// words are the values that are neither numbers nor quoted. JSON has only the first three,
// but profilers print the rest for a figure that is not finite.
var words = []string{"true", "false", "null", "NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf"}

// bare reads a number or a word.
func (s *scanner) bare() []byte {
	// Nearly all are digits with at most one point, followed by a comma or a line's end.
	if rest := s.buffer[s.next:]; len(rest) > 0 && rest[0]-'0' <= 9 {
		end := digitsEnd(rest, 1)
		if end+1 < len(rest) && rest[end] == '.' && rest[end+1]-'0' <= 9 {
			end = digitsEnd(rest, end+2)
		}
		if end < min(len(rest), maxNumber) && (rest[end] <= ',' || rest[end] == '}' || rest[end] == ']') {
			s.next += end
			return rest[:end]
		}
	}
	const lookahead = len("-Infinity") // also more than can dangle from a number, as in 1e+
	length := numberLength(s.buffer[s.next:])
	for s.next+length+lookahead > len(s.buffer) && length <= maxNumber && s.refill() {
		length = numberLength(s.buffer[s.next:])
	}
	if length > maxNumber {
		s.fail("a number has more than %d digits", maxNumber)
		return nil
	}
	rest := s.buffer[s.next:]
	if length == 0 {
		i := slices.IndexFunc(words, func(word string) bool { return bytes.HasPrefix(rest, []byte(word)) })
		if i < 0 {
			s.unexpected("a value")
			return nil
		}
		length = len(words[i])
	}
	s.next += length
	return rest[:length]
}

// numberLength measures the number that text starts with, or gives 0.
func numberLength(text []byte) int {
	i := 0
	if len(text) > 0 && text[0] == '-' {
		i++
	}
	end := digitsEnd(text, i)
	if end == i {
		return 0
	}
	if end < len(text) && text[end] == '.' {
		if after := digitsEnd(text, end+1); after > end+1 {
			end = after
		}
	}
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		if i = end + 1; text[i] == '-' || text[i] == '+' {
			i++
		}
		if after := digitsEnd(text, i); after > i {
			end = after
		}
	}
	return end
}

func digitsEnd(text []byte, i int) int {
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}
