package logs

import (
	"bytes"
	"encoding/binary"

	"github.com/shardbook/shardbook/analyses/internal/decimal"
)

// A layout is where the fields of a step had their digits. Most frameworks print numbers at a fixed width, so the next
// steps differ only in those digits, and can be read without looking for names and separators.
type layout struct {
	words []layoutWord
	slots []slot
	// Of the text that it was learnt from. The tail is the parser's.
	length, tail int
	misses       int
}

// A layoutWord is eight bytes of the text, and the bits that its digits may change.
type layoutWord struct{ text, free uint64 }

// A slot is a field's number, as the places of its digits.
type slot struct {
	column           int
	digits, exponent []int32
	decimals         int
	sign             int // of the exponent
}

const wordBytes, eachByte = 8, 0x0101010101010101

// wordOf gives the i-th word of a text. The last overlaps the one before it.
func wordOf(text []byte, i int) uint64 {
	return binary.LittleEndian.Uint64(text[min(i*wordBytes, len(text)-wordBytes):])
}

// differs gives 0 if a word has the same text, and digits in the same places.
func (w layoutWord) differs(word uint64) uint64 {
	aboveNine := (word&w.free + 6*eachByte) & (16 * eachByte)
	return (word^w.text)&^w.free | aboveNine
}

// readAlike reads all fields of a text, if it has the layout.
func (p *parser) readAlike(text []byte) bool {
	l := &p.layout
	if len(text) != l.length || len(text) < wordBytes {
		return false
	}
	last := len(l.words) - 1
	wrong := l.words[last].differs(wordOf(text, last))
	for i, expected := range l.words[:last] {
		wrong |= expected.differs(binary.LittleEndian.Uint64(text[i*wordBytes : (i+1)*wordBytes : len(text)]))
	}
	if wrong != 0 {
		return false
	}
	cells := p.record.cells
	for i := range l.slots {
		s := &l.slots[i]
		value, ok := s.read(text)
		switch {
		case !ok:
			return false
		case s.column >= 0:
			cells = append(cells, cell{s.column, value})
		default:
			p.place(s.column, value)
		}
	}
	if p.record.cells, p.count = cells, len(l.slots); l.tail > 0 {
		p.tail = text[len(text)-l.tail:]
	}
	return true
}

func (s *slot) read(text []byte) (value float64, ok bool) {
	whole, power := uint64(0), 0
	for _, at := range s.digits {
		whole = 10*whole + uint64(text[at]&15)
	}
	for _, at := range s.exponent {
		power = 10*power + int(text[at]&15)
	}
	return decimal.Scaled(whole, s.sign*power-s.decimals)
}

// learnLayout takes the layout of a text whose fields have just been read, if they are all plain numbers.
// That is slower than reading, so it tries only now and then.
func (p *parser) learnLayout(text []byte) {
	const interval = 32
	if p.layout.misses++; p.layout.misses%interval != 2 || len(text) < wordBytes || p.verdict != isTraining {
		return
	}
	l, free, at := layout{length: len(text), tail: len(p.tail), misses: p.layout.misses}, make([]byte, len(text)), 0
	for _, f := range p.fields[:p.count] {
		// Between a number and the next name may be a unit and a share, as in "13.38GiB(42.66%)".
		gap := index(text[at:], f.name)
		if gap < 0 {
			return
		}
		start := afterPadding(text, at+gap+len(f.name))
		s, end := slotAt(text, start)
		value, ok := s.read(text)
		if s.column = f.column; !ok || s.digits == nil || f.column >= 0 && value != p.record.value(f.column) || f.column == stepColumn && value != p.record.step {
			return
		}
		if share := bytes.IndexByte(text[end:], ')'); startsWith(text[end:], "GiB(") && share > 0 {
			end += share
		} else if end < len(text) && bytes.IndexByte([]byte(" |,'%]"), text[end]) < 0 {
			return
		}
		for at = start; at < end; at++ {
			if isDigit(text[at]) {
				free[at] = 15
			}
		}
		l.slots = append(l.slots, s)
	}
	for i := range (len(text) + wordBytes - 1) / wordBytes {
		l.words = append(l.words, layoutWord{wordOf(text, i), wordOf(free, i)})
	}
	p.layout = l
}

// slotAt finds the digits of a number such as 3,317.5 or 1.5E-04. It has none if a float cannot hold them exactly.
func slotAt(text []byte, at int) (s slot, end int) {
	take := func(places []int32) []int32 {
		for ; at < len(text) && isDigit(text[at]); at++ {
			places = append(places, int32(at))
		}
		return places
	}
	for s.digits = take(nil); at+1 < len(text) && text[at] == ',' && isDigit(text[at+1]); s.digits = take(s.digits) {
		at++
	}
	if whole := len(s.digits); startsWith(text[at:], ".") {
		at++
		s.digits = take(s.digits)
		s.decimals = len(s.digits) - whole
	}
	if at+2 < len(text) && text[at]|0x20 == 'e' && (text[at+1] == '+' || text[at+1] == '-') {
		if s.sign = 1; text[at+1] == '-' {
			s.sign = -1
		}
		at += 2
		s.exponent = take(nil)
	}
	if len(s.digits) > decimal.MostDigits || len(s.exponent) > 3 {
		s.digits = nil
	}
	return s, at
}
