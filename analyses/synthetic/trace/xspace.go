package trace

import (
	"bufio"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// The id of a name is its index plus one.
var (
	eventNames = []string{"MegaScale: Communication Transport Receive", "ThunkExecutor::Execute"}
	statNames  = []string{
		"dcn_source_slice_id", "dcn_source_per_slice_device_id", "dcn_destination_slice_id", "dcn_destination_per_slice_device_id",
		"dcn_chunk", "dcn_loop_index", "payload_size_bytes", "duration_us", "dcn_label",
	}
)

// workers is the number of threads, and so of lines, that share the transfers.
const workers = 4

// A message is protobuf being written.
type message []byte

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) opening(field protowire.Number, length int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.BytesType), uint64(length))
}

func (m message) nested(field protowire.Number, content []byte) message {
	return append(m.opening(field, len(content)), content...)
}

// WriteXSpace writes the trace as an XSpace profile. A length precedes what it measures,
// so each line is made twice rather than held in memory.
func (o Options) WriteXSpace(w io.Writer) error {
	var names message
	for i, table := range [][]string{eventNames, statNames} {
		for j, name := range table {
			id := message{}.number(1, int64(j+1))
			names = names.nested(protowire.Number(4+i), id.nested(2, message{}.number(1, int64(j+1)).nested(2, []byte(name))))
		}
	}
	title := message{}.nested(2, []byte("/host:CPU"))
	planeLength := len(title) + len(names)
	var lineOpenings [workers]message
	for worker := range workers {
		length := 0
		o.line(worker, func(part message) { length += len(part) })
		lineOpenings[worker] = message{}.opening(3, length)
		planeLength += len(lineOpenings[worker]) + length
	}

	out := bufio.NewWriter(w)
	write := func(part message) { _, _ = out.Write(part) } // Flush reports the first error
	write(message{}.opening(1, planeLength))
	write(title)
	for worker, opening := range lineOpenings {
		write(opening)
		o.line(worker, write)
	}
	write(names)
	return out.Flush()
}

func (o Options) line(worker int, write func(message)) {
	base := int64(epoch + 1_000_003*(worker+1))
	write(message{}.number(1, int64(worker)).nested(2, []byte("MegascaleEM2_Worker")).number(3, base))
	var stat, event, framed message
	withNumbers := func(values ...int64) {
		for i, value := range values {
			stat = stat[:0].number(1, int64(i+1)).number(4, value)
			event = event.nested(4, stat)
		}
	}
	number := -1
	for t := range o.transfers() {
		if number++; number%workers != worker {
			continue
		}
		offset := (t.start + 1000*t.latencyUS - base) * 1000 // the event marks the end
		event = event[:0].number(1, 1).number(2, offset)
		withNumbers(t.slice, t.device, 0, t.device, int64(number%8), 0, t.bytes, t.latencyUS)
		stat = stat[:0].number(1, int64(len(statNames))).nested(5, []byte(t.label))
		framed = framed[:0].nested(4, event.nested(4, stat))
		write(framed)

		event = event[:0].number(1, 2).number(2, offset).number(3, 41_375_000)
		withNumbers(t.slice, t.device, t.bytes)
		framed = framed[:0].nested(4, event)
		for range o.Filler {
			write(framed)
		}
	}
}
