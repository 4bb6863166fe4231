package network

import (
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	model "github.com/shardbook/shardbook/analyses/network"
)

// An adder fills a trace on another core, while the caller parses the next rows.
type adder struct {
	filling     *batch
	full, empty chan *batch
	outcome     chan error
}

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

const batchRows, batchesInUse = 4096, 4

func newAdder(trace *model.Trace, file string) *adder {
	a := &adder{filling: &batch{}, full: make(chan *batch, batchesInUse), empty: make(chan *batch, batchesInUse), outcome: make(chan error, 1)}
	for range batchesInUse - 1 {
		a.empty <- &batch{}
	}
	go func() {
		defer close(a.empty)
		var err error
		for b := range a.full {
			if err = b.addTo(trace, file); err != nil {
				break
			}
			b.rows, b.names = b.rows[:0], b.names[:0]
			a.empty <- b
		}
		a.outcome <- err
	}()
	return a
}

func (b *batch) addTo(trace *model.Trace, file string) error {
	from := 0
	for _, row := range b.rows {
		err := trace.Add(model.Transfer{
			Start: row.start, Latency: row.latency, Bytes: row.bytes,
			Src: string(b.names[from:row.srcEnd]), Dst: string(b.names[row.srcEnd:row.dstEnd]),
		})
		if err != nil {
			return diag.At(file, row.line, "%v", err)
		}
		from = row.dstEnd
	}
	return nil
}

func (a *adder) add(row batchRow, src, dst []byte) {
	const mostNameBytes = 1 << 20
	b := a.filling
	b.names = append(append(b.names, src...), dst...)
	row.srcEnd, row.dstEnd = len(b.names)-len(dst), len(b.names)
	if b.rows = append(b.rows, row); len(b.rows) == batchRows || len(b.names) > mostNameBytes {
		a.full <- b
		a.filling = <-a.empty
	}
}

// hasFailed reports whether the trace has refused a transfer. Nothing more may be added then.
func (a *adder) hasFailed() bool { return a.filling == nil }

// finish waits until all is added, and gives the first transfer that the trace refused.
func (a *adder) finish() error {
	if !a.hasFailed() {
		a.full <- a.filling
	}
	close(a.full)
	return <-a.outcome
}
