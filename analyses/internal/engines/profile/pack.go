package profile

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/straggler"
	"github.com/shardbook/shardbook/analyses/param"
)

func column[Row, Cell any](rows []Row, cell func(Row) Cell) []Cell {
	cells := make([]Cell, len(rows))
	for i, row := range rows {
		cells[i] = cell(row)
	}
	return cells
}

// Pack implements engine.Dataset. Of the CPU's work it publishes only the names in the longest gaps.
func (data profiles) Pack(param.Set) (packed []byte, columns []string, err error) {
	p := dataset.NewPacker(data)
	for _, each := range data {
		for _, r := range each.Ranks {
			events := r.decode()
			p.Rising(column(events, func(e event) int64 { return e.start }))
			p.Ints(column(events, func(e event) int64 { return e.end - e.start }))
			p.Ints(column(events, func(e event) int64 { return int64(e.kernel) }))

			p.Texts(column(r.calls, func(c straggler.Call) string { return c.Series }))
			p.Rising(column(r.calls, func(c straggler.Call) int64 { return int64(c.Step) }))
			p.Rising(column(r.calls, func(c straggler.Call) int64 { return c.Start }))
			p.Ints(column(r.calls, func(c straggler.Call) int64 { return c.Duration }))
			p.Ints(column(r.calls, func(c straggler.Call) int64 { return c.Hidden }))

			p.Rising(column(r.gaps, func(g gap) int64 { return g.From }))
			p.Ints(column(r.gaps, gap.Length))
			p.Rising(column(r.gaps, func(g gap) int64 { return int64(g.step) }))
			p.Ints(column(r.gaps, func(g gap) int64 { return g.overlap }))
			p.Texts(slices.Concat(column(r.gaps, func(g gap) []string { return []string{g.op, g.around, g.call} })...))
		}
	}
	packed, err = p.Bytes()
	return packed, []string{"rank", "GPU model", "step", "kernel name", "start", "duration", "CPU op in a gap"}, err
}

func unpack(packed []byte) (engine.Dataset, error) {
	var data profiles
	u := dataset.NewUnpacker(packed, &data)
	if !u.Require(len(data) > 0 && len(data) <= maxProfiles && !slices.Contains(data, nil)) {
		return nil, u.Err()
	}
	for _, p := range data {
		u.Require(len(p.Ranks) > 0 && !slices.ContainsFunc(p.Kernels, func(k kernel) bool { return k.Class > kineto.Copies }))
		for _, r := range p.Ranks {
			if u.Require(r != nil && !slices.ContainsFunc(r.KernelIDs, func(id int) bool { return id < 0 || id >= len(p.Kernels) })) {
				r.unpackEvents(u)
				r.unpackCallsAndGaps(u)
			}
		}
	}
	return data, u.Err()
}

func (r *rank) unpackEvents(u *dataset.Unpacker) {
	starts, durations, kernels := u.Rising(), u.Ints(), u.Ints()
	if !u.Require(len(starts) == r.Events && len(durations) == r.Events && len(kernels) == r.Events && slices.IsSorted(starts)) {
		return
	}
	events := make([]event, r.Events)
	for i := range events {
		events[i] = event{starts[i], starts[i] + durations[i], int(kernels[i])}
		u.Require(starts[i] >= 0 && events[i].end >= starts[i] && events[i].end <= maxSpan && uint64(kernels[i]) < uint64(len(r.KernelIDs)))
	}
	r.encode(events)
}

func (r *rank) unpackCallsAndGaps(u *dataset.Unpacker) {
	series, steps, starts, durations, hidden := u.Texts(), u.Rising(), u.Rising(), u.Ints(), u.Ints()
	if u.Require(len(steps) == len(series) && len(starts) == len(series) && len(durations) == len(series) && len(hidden) == len(series)) {
		for i := range series {
			r.calls = append(r.calls, straggler.Call{Series: series[i], Step: int(steps[i]), Start: starts[i], Duration: durations[i], Hidden: hidden[i]})
		}
	}
	starts, durations, steps, overlaps, names := u.Rising(), u.Ints(), u.Rising(), u.Ints(), u.Texts()
	if n := len(starts); u.Require(len(durations) == n && len(steps) == n && len(overlaps) == n && len(names) == 3*n) {
		for i := range n {
			r.gaps = append(r.gaps, gap{stretch{From: starts[i], To: starts[i] + durations[i]}, int(steps[i]), names[3*i], names[3*i+1], names[3*i+2], overlaps[i]})
		}
	}
}
