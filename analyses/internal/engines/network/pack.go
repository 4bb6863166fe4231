package network

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/param"
)

// A packed dataset is the length of a JSON list of packedProfile, that list, and then the columns
// of each trace in turn, as varints. Like values lie together, which suits gzip.
type packedProfile struct {
	Origin origin
	Traces [2]packedTrace // exact, then stamped
}

type packedTrace struct {
	Routes  []packedRoute
	Sizes   []int64
	Tick    time.Duration // divides every latency
	Lengths [4]int        // in bytes: starts, latencies, and the indexes of sizes and of routes
}

type packedRoute struct {
	Src, Dst  string
	Op        string `json:",omitempty"`
	GroupSize int    `json:",omitempty"`
}

// Pack implements engine.Dataset. Time counts from each profile's first transfer,
// so not even the date of a run is published.
func (data dataset) Pack(param.Set) (packed []byte, columns []string, err error) {
	columns = slices.Clone(csvColumns[:])
	headers, hasCollectives := make([]packedProfile, len(data)), false
	var body []byte
	for i, p := range data {
		traces, first := []*model.Trace{p.exact, p.stamped}, int64(math.MaxInt64)
		for _, trace := range traces {
			for transfer := range trace.All() {
				first, hasCollectives = min(first, transfer.Start), hasCollectives || transfer.Op != ""
			}
		}
		headers[i].Origin = p.origin
		for j, trace := range traces {
			body = headers[i].Traces[j].pack(body, trace, first)
		}
	}
	if hasCollectives {
		columns = append(columns, "op", "group_size")
	}
	header, err := json.Marshal(headers)
	return slices.Concat(binary.AppendUvarint(nil, uint64(len(header))), header, body), columns, err
}

func (t *packedTrace) pack(body []byte, trace *model.Trace, previous int64) []byte {
	t.Sizes, t.Tick = trace.Sizes(), time.Microsecond
	for transfer := range trace.All() {
		if transfer.Latency%time.Microsecond != 0 {
			t.Tick = time.Nanosecond
			break
		}
	}
	var columns [4][]byte
	routeIDs := map[packedRoute]int{}
	for transfer := range trace.All() {
		route := packedRoute{transfer.Src, transfer.Dst, transfer.Op, transfer.GroupSize}
		routeID, known := routeIDs[route]
		if !known {
			routeID, routeIDs[route], t.Routes = len(t.Routes), len(t.Routes), append(t.Routes, route)
		}
		sizeID, _ := slices.BinarySearch(t.Sizes, transfer.Bytes)
		for i, value := range [...]int64{transfer.Start - previous, int64(transfer.Latency / t.Tick), int64(sizeID), int64(routeID)} {
			columns[i] = binary.AppendVarint(columns[i], value)
		}
		previous = transfer.Start
	}
	for i, column := range columns {
		t.Lengths[i], body = len(column), append(body, column...)
	}
	return body
}

var errDamaged = errors.New("the packed trace is damaged; build the site again")

func unpack(packed []byte) (engine.Dataset, error) {
	length, n := binary.Uvarint(packed)
	if n <= 0 || length > uint64(len(packed)-n) {
		return nil, errDamaged
	}
	var headers []packedProfile
	if json.Unmarshal(packed[n:n+int(length)], &headers) != nil || len(headers) == 0 || len(headers) > maxProfiles {
		return nil, errDamaged
	}
	body := packed[n+int(length):]
	var data dataset
	for _, header := range headers {
		p := &profile{header.Origin, new(model.Trace), new(model.Trace)}
		for i, trace := range []*model.Trace{p.exact, p.stamped} {
			var err error
			if body, err = header.Traces[i].unpack(body, trace); err != nil {
				return nil, err
			}
		}
		data = append(data, p)
	}
	return data, nil
}

func (t *packedTrace) unpack(body []byte, trace *model.Trace) (rest []byte, err error) {
	var columns [4][]byte
	for i, length := range t.Lengths {
		if length < 0 || length > len(body) {
			return nil, errDamaged
		}
		columns[i], body = body[:length], body[length:]
	}
	for start := int64(0); len(columns[0]) > 0; {
		var row [4]int64
		for i := range row {
			var n int
			if row[i], n = binary.Varint(columns[i]); n <= 0 {
				return nil, errDamaged
			}
			columns[i] = columns[i][n:]
		}
		step, ticks, sizeID, routeID := row[0], row[1], uint64(row[2]), uint64(row[3])
		if sizeID >= uint64(len(t.Sizes)) || routeID >= uint64(len(t.Routes)) {
			return nil, errDamaged
		}
		start += step
		route := &t.Routes[routeID]
		err := trace.Add(model.Transfer{
			Start: start, Latency: time.Duration(ticks) * t.Tick, Bytes: t.Sizes[sizeID],
			Src: route.Src, Dst: route.Dst, Op: route.Op, GroupSize: route.GroupSize,
		})
		if err != nil {
			return nil, fmt.Errorf("in the packed trace, %w", err)
		}
	}
	return body, nil
}
