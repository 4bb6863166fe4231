// Package series holds long lists of numbers exactly, in little memory. Logs print few digits and
// neighbouring values are close, so most numbers take one to three bytes instead of eight.
package series

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// BlockSize is a good number of values to append at a time.
const BlockSize = 1024

// A Series is a list of numbers. NaN is a missing one. The zero value is empty.
type Series struct {
	blocks []block
	length int
	held   int
}

// A block without data starts at first and rises by a constant, as steps do. Any other is plain floats if it
// is raw, and otherwise the differences between whole numbers, and is divided by the divisor when read.
type block struct {
	start, length        int
	first, rise, divisor float64
	raw                  bool
	data                 []byte
}

// The codes of a block of differences. The differences follow them.
const (
	codeMissing = iota
	codeInfinite
	codes
)

// Len counts the values.
func (s *Series) Len() int { return s.length }

// Held counts the values that are not missing.
func (s *Series) Held() int { return s.held }

// Of gives a series of these values.
func Of(values []float64) (s Series) {
	for part := range slices.Chunk(values, BlockSize) {
		s.Append(part, 1)
	}
	return s
}

// Append adds values, each divided by per. Dividing late keeps 1380.6 ms exactly 1.3806 s.
func (s *Series) Append(values []float64, per float64) {
	if len(values) == 0 {
		return
	}
	b, varies := block{start: s.length, length: len(values), first: values[0], divisor: per}, false
	if len(values) > 1 && values[1] > values[0] {
		b.rise = values[1] - values[0]
	}
	next := b.first
	for _, value := range values {
		varies, next = varies || value != next && !(math.IsNaN(value) && math.IsNaN(next)), next+b.rise
		if !math.IsNaN(value) {
			s.held++
		}
	}
	if varies || per != 1 {
		b.encode(values)
	}
	s.blocks, s.length = append(s.blocks, b), s.length+len(values)
}

// PadTo adds missing values up to a length.
func (s *Series) PadTo(length int) {
	for s.length < length {
		b := block{start: s.length, length: min(length-s.length, BlockSize), first: math.NaN(), divisor: 1}
		s.blocks, s.length = append(s.blocks, b), s.length+b.length
	}
}

// Extend adds the values of another series.
func (s *Series) Extend(other Series) {
	for _, b := range other.blocks {
		b.start += s.length
		s.blocks = append(s.blocks, b)
	}
	s.length, s.held = s.length+other.length, s.held+other.held
}

func (b *block) encode(values []float64) {
	const largestWhole, mostDecimals = 1 << 50, 22 // within these, a float holds both numbers exactly
	var room [8 * BlockSize]byte
decimals:
	for decimals := range mostDecimals + 1 {
		data, scale, previous := room[:0], math.Pow10(decimals), int64(0)
		for _, value := range values {
			whole := math.Floor(value*scale + 0.5)
			switch {
			case math.Abs(whole) < largestWhole:
				if whole/scale != value {
					continue decimals
				}
				difference := int64(whole) - previous
				data, previous = binary.AppendUvarint(data, codes+uint64(difference<<1^difference>>63)), int64(whole)
			case math.IsNaN(value):
				data = append(data, codeMissing)
			case math.IsInf(value, 1):
				data = append(data, codeInfinite)
			default:
				break decimals
			}
		}
		b.data, b.divisor = slices.Clone(data), b.divisor*scale
		return
	}
	b.raw, b.data = true, make([]byte, 0, 8*len(values))
	for _, value := range values {
		b.data = binary.LittleEndian.AppendUint64(b.data, math.Float64bits(value))
	}
}

func (b *block) decode(into []float64) []float64 {
	into = slices.Grow(into[:0], b.length)[:b.length]
	switch {
	case b.data == nil:
		next := b.first
		for i := range into {
			into[i], next = next, next+b.rise
		}
	case b.raw:
		for i := range into {
			into[i] = math.Float64frombits(binary.LittleEndian.Uint64(b.data[8*i:])) / b.divisor
		}
	default:
		at, whole := 0, int64(0)
		for i := range into {
			code := uint64(b.data[at])
			at++
			for shift := 7; b.data[at-1] >= 0x80; shift, at = shift+7, at+1 {
				code = code&^(1<<shift) | uint64(b.data[at])<<shift
			}
			switch code {
			case codeMissing:
				into[i] = math.NaN()
			case codeInfinite:
				into[i] = math.Inf(1)
			default:
				code -= codes
				whole += int64(code>>1) ^ -int64(code&1)
				into[i] = float64(whole) / b.divisor
			}
		}
	}
	return into
}

// Values gives the whole series as a list.
func (s *Series) Values() []float64 {
	values, reader := make([]float64, s.length), s.Reader()
	for i := range values {
		values[i] = reader.At(i)
	}
	return values
}

// A Reader gives values by index. It is quick while the index moves in small steps.
type Reader struct {
	blocks []block
	start  int
	values []float64
}

// Reader starts reading. A nil series has only missing values.
func (s *Series) Reader() *Reader {
	if s == nil {
		return &Reader{}
	}
	return &Reader{blocks: s.blocks}
}

// At gives a value, or NaN outside the series.
func (r *Reader) At(i int) float64 {
	if at := uint(i - r.start); at < uint(len(r.values)) {
		return r.values[at]
	}
	return r.seek(i)
}

func (r *Reader) seek(i int) float64 {
	if r.blocks == nil {
		return math.NaN()
	}
	at := sort.Search(len(r.blocks), func(b int) bool { return r.blocks[b].start+r.blocks[b].length > i })
	if i < 0 || at == len(r.blocks) {
		return math.NaN()
	}
	r.start, r.values = r.blocks[at].start, r.blocks[at].decode(r.values)
	return r.values[i-r.start]
}

// Varies reports whether two values differ, missing ones apart.
func (s *Series) Varies() bool {
	reader, first := s.Reader(), math.NaN()
	for i := range s.length {
		if value := reader.At(i); math.IsNaN(first) {
			first = value
		} else if value != first && !math.IsNaN(value) {
			return true
		}
	}
	return false
}
