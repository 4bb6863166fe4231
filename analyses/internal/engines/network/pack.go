package network

import (
	"math"
	"slices"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/param"
)

// A packedProfile is in the header. The columns of its two traces follow.
type packedProfile struct {
	Origin origin
	Traces [2]packedTrace // exact, then stamped
}

type packedTrace struct {
	Routes []packedRoute
	Sizes  []int64
	Tick   time.Duration // divides every latency

	starts, ticks, sizeIDs, routeIDs []int64
}

type packedRoute struct {
	Src, Dst  string
	Op        string `json:",omitempty"`
	GroupSize int    `json:",omitempty"`
}

// Pack implements engine.Dataset. Time counts from each profile's first transfer,
// so not even the date of a run is published.
func (data profiles) Pack(param.Set) (packed []byte, columns []string, err error) {
	headers, hasCollectives := make([]packedProfile, len(data)), false
	for i, p := range data {
		first := int64(math.MaxInt64)
		for _, trace := range []*model.Trace{p.exact, p.stamped} {
			for transfer := range trace.All() {
				first, hasCollectives = min(first, transfer.Start), hasCollectives || transfer.Op != ""
			}
		}
		headers[i] = packedProfile{p.origin, [2]packedTrace{inColumns(p.exact, first), inColumns(p.stamped, first)}}
	}
	packer := dataset.NewPacker(headers)
	for _, header := range headers {
		for _, t := range header.Traces {
			packer.Rising(t.starts)
			packer.Ints(t.ticks)
			packer.Ints(t.sizeIDs)
			packer.Ints(t.routeIDs)
		}
	}
	if columns = csvNames(); hasCollectives {
		columns = append(columns, "op", "group_size")
	}
	packed, err = packer.Bytes()
	return packed, columns, err
}

func inColumns(trace *model.Trace, first int64) packedTrace {
	t := packedTrace{Sizes: trace.Sizes(), Tick: time.Microsecond}
	for transfer := range trace.All() {
		if transfer.Latency%time.Microsecond != 0 {
			t.Tick = time.Nanosecond
			break
		}
	}
	routeIDs := map[packedRoute]int{}
	for transfer := range trace.All() {
		route := packedRoute{transfer.Src, transfer.Dst, transfer.Op, transfer.GroupSize}
		routeID, known := routeIDs[route]
		if !known {
			routeID, routeIDs[route], t.Routes = len(t.Routes), len(t.Routes), append(t.Routes, route)
		}
		sizeID, _ := slices.BinarySearch(t.Sizes, transfer.Bytes)
		t.starts, t.ticks = append(t.starts, transfer.Start-first), append(t.ticks, int64(transfer.Latency/t.Tick))
		t.sizeIDs, t.routeIDs = append(t.sizeIDs, int64(sizeID)), append(t.routeIDs, int64(routeID))
	}
	return t
}

func unpack(packed []byte) (engine.Dataset, error) {
	var headers []packedProfile
	u := dataset.NewUnpacker(packed, &headers)
	u.Require(len(headers) > 0 && len(headers) <= maxProfiles)
	var data profiles
	for _, header := range headers {
		data = append(data, &profile{origin: header.Origin, exact: header.Traces[0].unpack(u), stamped: header.Traces[1].unpack(u)})
	}
	return data, u.Err()
}

func (t packedTrace) unpack(u *dataset.Unpacker) *model.Trace {
	trace := new(model.Trace)
	starts, ticks, sizeIDs, routeIDs := u.Rising(), u.Ints(), u.Ints(), u.Ints()
	u.Require(len(ticks) == len(starts) && len(sizeIDs) == len(starts) && len(routeIDs) == len(starts))
	for i := 0; i < len(starts) && u.Require(true); i++ {
		if u.Require(uint64(sizeIDs[i]) < uint64(len(t.Sizes)) && uint64(routeIDs[i]) < uint64(len(t.Routes))) {
			route := &t.Routes[routeIDs[i]]
			u.Require(nil == trace.Add(model.Transfer{
				Start: starts[i], Latency: time.Duration(ticks[i]) * t.Tick, Bytes: t.Sizes[sizeIDs[i]],
				Src: route.Src, Dst: route.Dst, Op: route.Op, GroupSize: route.GroupSize,
			}))
		}
	}
	return trace
}
