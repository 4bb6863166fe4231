// Package series holds long lists of numbers exactly, in little memory. Logs print few digits and
// neighbouring values are close, so most numbers take one to three bytes instead of eight.
package series

import (
	"encoding/binary"
	"math"
	"math/bits"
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
	origin               int64 // of the differences
	width                int   // bytes for each value
	data                 []byte
}

// The codes of a block of differences. The differences follow them.
const (
	codeMissing = iota
	codeInfinite
	codes
)

const wordBytes = 8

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
	b, held := block{start: s.length, length: len(values), first: values[0], divisor: per}, 0
	if len(values) > 1 && values[1] > values[0] {
		b.rise = values[1] - values[0]
	}
	for _, value := range values {
		if !math.IsNaN(value) {
			held++
		}
	}
	if s.held += held; held > 0 && (per != 1 || !b.isLine(values)) {
		b.encode(values)
	}
	s.blocks, s.length = append(s.blocks, b), s.length+len(values)
}

func (b *block) isLine(values []float64) bool {
	for i, value := range values {
		if value != b.first+float64(float64(i)*b.rise) { // the conversion keeps processors from fusing the two
			return false
		}
	}
	return true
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
	var room [BlockSize]uint64
	words, scale := b.differences(room[:0], values)
	if b.raw = words == nil; b.raw {
		for _, value := range values {
			words = append(words, math.Float64bits(value))
		}
	}
	widest := uint64(1)
	for _, word := range words {
		widest |= word
	}
	// Each word overwrites the zeros at the end of the one before.
	b.width, b.divisor = (bits.Len64(widest)+7)/8, b.divisor*scale
	b.data = make([]byte, b.width*len(words)+wordBytes)
	for i, word := range words {
		binary.LittleEndian.PutUint64(b.data[i*b.width:], word)
	}
}

// differences codes values as whole numbers over the smallest power of ten that serves, or gives nil.
func (b *block) differences(room []uint64, values []float64) (words []uint64, scale float64) {
	const largestWhole, mostDecimals = 1 << 50, 22 // within these, a float holds both numbers exactly
decimals:
	for decimals := range mostDecimals + 1 {
		words, scale = room[:0], math.Pow10(decimals)
		previous, isFirst := int64(0), true
		for _, value := range values {
			whole := math.Floor(value*scale + 0.5)
			switch {
			case math.Abs(whole) < largestWhole:
				if whole/scale != value {
					continue decimals
				}
				if isFirst {
					b.origin, previous, isFirst = int64(whole), int64(whole), false
				}
				difference := int64(whole) - previous
				words, previous = append(words, codes+uint64(difference<<1^difference>>63)), int64(whole)
			case math.IsNaN(value):
				words = append(words, codeMissing)
			case math.IsInf(value, 1):
				words = append(words, codeInfinite)
			default:
				return nil, 1
			}
		}
		return words, scale
	}
	return nil, 1
}

func (b *block) decode(into []float64) []float64 {
	into = slices.Grow(into[:0], b.length)[:b.length]
	if b.data == nil {
		first, rise := b.first, b.rise
		for i := range into {
			into[i] = first + float64(float64(i)*rise)
		}
		return into
	}
	data, width, divisor, whole, raw := b.data, b.width, b.divisor, b.origin, b.raw
	mask := uint64(math.MaxUint64) >> (64 - 8*width)
	for i := range into {
		switch word := binary.LittleEndian.Uint64(data[i*width:]) & mask; {
		case raw:
			into[i] = math.Float64frombits(word) / divisor
		case word >= codes:
			word -= codes
			whole += int64(word>>1) ^ -int64(word&1)
			into[i] = float64(whole) / divisor
		case word == codeMissing:
			into[i] = math.NaN()
		default:
			into[i] = math.Inf(1)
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
	if i -= r.start; uint(i) < uint(len(r.values)) { // short enough to be inlined
		return r.values[i]
	}
	return r.seek(i)
}

// missing serves every reader of an empty series, and is never written.
var missing = slices.Repeat([]float64{math.NaN()}, BlockSize)

func (r *Reader) seek(offset int) float64 {
	i := r.start + offset
	if r.blocks == nil {
		r.start, r.values = i, missing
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
