package network

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// blockLength is about how many records a timeline gives at once. So many fit in the processor's cache.
const blockLength = 2048

// timeline yields the records by start, which then counts from the first. Their order depends on nothing but the
// transfers, so that even sums of floats come out the same however they were added. A block is valid until the next.
func (t *Trace) timeline() iter.Seq[[]record] {
	return func(yield func([]record) bool) {
		positions, ends := t.byInterval()
		var block []record
		for from := uint32(0); len(ends) > 0; {
			intervals, _ := slices.BinarySearch(ends[:min(len(ends), blockLength)], from+blockLength)
			intervals = max(intervals, 1)
			to := ends[intervals-1]
			block = slices.Grow(block[:0], int(to-from))[:to-from]
			for i, position := range positions[from:to] {
				block[i] = t.chunks[position/chunkLength][position%chunkLength]
				block[i].start -= t.first
			}
			t.sortIntervals(block, from, ends[:intervals])
			if !yield(block) {
				return
			}
			from, ends = to, ends[intervals:]
		}
	}
}

// byInterval distributes the positions of the records into short intervals of time, which leaves only a few to sort in
// each. It also tells where each interval's positions end.
func (t *Trace) byInterval() (positions, ends []uint32) {
	shift := max(0, bits.Len64(uint64(t.length()))-bits.Len(uint(t.count)))
	next := make([]uint32, t.length()>>shift+1)
	for _, chunk := range t.chunks {
		for i := range chunk {
			next[(chunk[i].start-t.first)>>shift]++
		}
	}
	countsToOffsets(next)
	positions = make([]uint32, t.count)
	for c, chunk := range t.chunks {
		for i := range chunk {
			slot := &next[(chunk[i].start-t.first)>>shift]
			positions[*slot] = uint32(c*chunkLength + i)
			*slot++
		}
	}
	return positions, next
}

// sortIntervals sorts a block whose intervals are in order already. Their ends count from offset.
func (t *Trace) sortIntervals(block []record, offset uint32, ends []uint32) {
	const fewRecords = 128 // which insertion sorts fastest
	compare := func(a, b record) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(a.latency, b.latency), cmp.Compare(t.sizes[a.size], t.sizes[b.size]))
	}
	from := offset
	for _, to := range ends {
		if to-from > fewRecords {
			slices.SortFunc(block[from-offset:to-offset], compare)
		}
		from = to
	}
	for i := 1; i < len(block); i++ {
		if block[i].start > block[i-1].start {
			continue
		}
		r, to := block[i], i
		for ; to > 0 && (r.start < block[to-1].start || r.start == block[to-1].start && compare(r, block[to-1]) < 0); to-- {
			block[to] = block[to-1]
		}
		block[to] = r
	}
}

// countsToOffsets turns the lengths of consecutive groups into where each begins.
func countsToOffsets(counts []uint32) {
	total := uint32(0)
	for i, count := range counts {
		counts[i] = total
		total += count
	}
}
