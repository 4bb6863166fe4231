package logs

import "encoding/binary"

// A sieve looks for many marks in one pass over a line. Most lines of a log have none, and a search for each mark in
// turn would take most of the time. It hashes four bytes at every third place, so a mark needs at least six.
type sieve struct {
	first  [1 << hashBits]uint8 // by hash, an index of probes plus one
	probes []probe
	marks  int
}

const hashBits, probeBytes, stride = 14, 4, 3

// A probe is four bytes at an offset in a mark.
type probe struct {
	mark   string
	offset int
	bit    markSet
	next   uint8 // with the same hash
}

// A markSet has a bit for each mark of a sieve.
type markSet uint64

func hashOfProbe(text []byte) uint32 {
	return binary.LittleEndian.Uint32(text) * 0x9e3779b1 >> (32 - hashBits)
}

// add gives the bit of a new mark. There is room for 64.
func (s *sieve) add(mark string) markSet {
	bit := markSet(1) << s.marks
	for offset := range stride {
		first := &s.first[hashOfProbe([]byte(mark[offset:offset+probeBytes]))]
		s.probes = append(s.probes, probe{mark, offset, bit, *first})
		*first = uint8(len(s.probes))
	}
	s.marks++
	return bit
}

// find gives the marks that a line has.
func (s *sieve) find(line []byte) (found markSet) {
	for at := s.skip(line, 0); at >= 0; at = s.skip(line, at+stride) {
		for next := s.first[hashOfProbe(line[at:])]; next != 0; next = s.probes[next-1].next {
			if p := &s.probes[next-1]; at >= p.offset && startsWith(line[at-p.offset:], p.mark) {
				found |= p.bit
			}
		}
	}
	return found
}

// skip gives the next place that may be in a mark, or -1.
func (s *sieve) skip(line []byte, at int) int {
	for ; at+probeBytes <= len(line); at += stride {
		if s.first[hashOfProbe(line[at:at+probeBytes:at+probeBytes])] != 0 {
			return at
		}
	}
	return -1
}
