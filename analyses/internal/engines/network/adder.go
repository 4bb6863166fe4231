package network

import (
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/early"
	model "github.com/shardbook/shardbook/analyses/network"
)

// An adder fills a trace on another core, while the caller parses the next rows.
type adder struct{ *early.Relay[batch] }

// A batch holds transfers without a string for each, since those would have to be allocated.
type batch struct {
	rows  []batchRow
	names []byte // each row's source and destination, end to end
}

type batchRow struct {
	start, bytes         int64
	latency              time.Duration
	line, srcEnd, dstEnd int
}

const batchRows = 2048

func newAdder(trace *model.Trace, file string) adder {
	return adder{early.NewRelay(func(b *batch) error { return b.addTo(trace, file) }, (*batch).reset)}
}

func (b *batch) reset() { b.rows, b.names = early.Emptied(b.rows), early.Emptied(b.names) }

func (b *batch) addTo(trace *model.Trace, file string) error {
	names, from := b.names, 0 // the batch that the other core fills may share a cache line with b
	for _, row := range b.rows {
		err := trace.Add(model.Transfer{
			Start: row.start, Latency: row.latency, Bytes: row.bytes,
			Src: string(names[from:row.srcEnd]), Dst: string(names[row.srcEnd:row.dstEnd]),
		})
		if err != nil {
			return diag.At(file, row.line, "%v", err)
		}
		from = row.dstEnd
	}
	return nil
}

func (a adder) add(row batchRow, src, dst []byte) {
	const mostNameBytes = 1 << 20
	b := a.Filling
	if b.rows == nil {
		b.rows = make([]batchRow, 0, batchRows)
	}
	b.names = append(append(b.names, src...), dst...)
	row.srcEnd, row.dstEnd = len(b.names)-len(dst), len(b.names)
	if b.rows = append(b.rows, row); len(b.rows) == batchRows || len(b.names) > mostNameBytes {
		a.Pass()
	}
}
