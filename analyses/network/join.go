package network

import "math"

// Join moves the transfers of another trace to the end of this one, which is much faster than adding each.
// The other trace is empty afterwards. If the two together pass a limit, neither may be used again.
func (t *Trace) Join(other *Trace) error {
	defer func() { *other = Trace{} }()
	switch {
	case other.count == 0:
		return nil
	case t.count == 0:
		*t = *other
		return nil
	case other.totalBytes > math.MaxInt64-t.totalBytes:
		return errTooManyBytes
	case t.count+other.count > maxTransfers:
		return errTooManyTransfers
	}
	sizes, routes, err := t.adoptIDs(other)
	if err != nil {
		return err
	}
	for _, chunk := range other.chunks {
		for _, r := range chunk {
			if t.count%chunkLength == 0 {
				t.chunks = append(t.chunks, chunk[:0]) // its memory is free up to the record just read
			}
			last := &t.chunks[len(t.chunks)-1]
			*last = append(*last, record{r.start, r.latency, sizes[r.size], routes[r.route]})
			t.count++
		}
	}
	t.first, t.end, t.lastInstant = min(t.first, other.first), max(t.end, other.end), max(t.lastInstant, other.lastInstant)
	t.slowest, t.totalBytes = max(t.slowest, other.slowest), t.totalBytes+other.totalBytes
	return nil
}

// adoptIDs gives the ids that another trace's sizes and routes have in this one.
func (t *Trace) adoptIDs(other *Trace) (sizes, routes []uint32, err error) {
	sizes, routes = make([]uint32, len(other.sizes)), make([]uint32, len(other.routes))
	for i, size := range other.sizes {
		id, known := t.sizeIDs[size]
		if !known {
			id = t.addSize(size)
		}
		sizes[i] = id
	}
	if len(t.sizes) > maxDistinct {
		return nil, nil, errTooManySizes
	}
	for i, r := range other.routes {
		if routes[i], err = t.routeID(&Transfer{Src: r.src, Dst: r.dst, Op: r.op, GroupSize: r.groupSize}); err != nil {
			return nil, nil, err
		}
	}
	return sizes, routes, nil
}
