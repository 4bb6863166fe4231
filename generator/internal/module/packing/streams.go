package packing

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	moreBytes = 0x80 // in a byte of a number
	// returnWidth is the size of a return address, which Go stores as a constant before each call.
	returnWidth = 5
)

// The streams. Those up to returnSteps have rules of their own.
const (
	opcodes     = iota // and operands that hardly vary
	leftover           // the end of the code, as it is
	offsets            // of loads and stores, whose alignment stays with the opcodes
	constants          // of 64 bits; a byte among the opcodes names the stream that has the value
	returns            // the constants of returnWidth bytes
	returnSteps        // for one that differs from the last only in its first byte, by how much
	addresses          // the other long constants
	smallConstants
	locals
	branches
	calls
	streamCount
)

var streamOf = func() (table [256]byte) {
	for opcode := 0x28; opcode <= 0x3e; opcode++ {
		table[opcode] = offsets
	}
	table[0x0c], table[0x0d], table[0x10] = branches, branches, calls
	table[0x20], table[0x21], table[0x22] = locals, locals, locals
	table[0x41], table[0x42] = smallConstants, constants
	return table
}()

// firstNumber gives the bytes of the number that starts here, or none if it does not end.
func firstNumber(code []byte) []byte {
	return code[:1+slices.IndexFunc(code, func(b byte) bool { return b < moreBytes })]
}

// toStreams rearranges code so that gzip makes it a quarter smaller. Go repeats the same runs of instructions with other
// operands. So each kind of operand moves to a stream of its own, and gzip finds long matches in what is left:
//
//	256 bytes     the stream of each opcode's operand
//	4 bytes each  the sizes of the code, and then of the streams, little-endian
//	the streams
//
// Any bytes come back unchanged, so it does no harm that rare instructions are misread.
func toStreams(code []byte) []byte {
	size := len(code)
	var streams [streamCount][]byte
	put := func(stream byte, content ...byte) { streams[stream] = append(streams[stream], content...) }
	var lastReturn []byte
	for len(code) > 2 {
		stream, start := streamOf[code[0]], 1
		if stream == offsets {
			start = 2
		}
		var operand []byte
		if stream != opcodes {
			if operand = firstNumber(code[start:]); len(operand) == 0 {
				break
			}
		}
		put(opcodes, code[:start]...)
		code = code[start+len(operand):]
		if stream == constants {
			switch last := lastReturn; {
			case len(operand) == returnWidth && last != nil && bytes.Equal(operand[1:], last[1:]):
				stream, lastReturn, operand = returnSteps, operand, []byte{operand[0] - last[0]}
			case len(operand) == returnWidth:
				stream, lastReturn = returns, operand
			case len(operand) > 2:
				stream = addresses
			}
			put(opcodes, stream)
		}
		put(stream, operand...)
	}
	put(leftover, code...)

	content := binary.LittleEndian.AppendUint32(slices.Clone(streamOf[:]), uint32(size))
	for _, stream := range streams {
		content = binary.LittleEndian.AppendUint32(content, uint32(len(stream)))
	}
	return append(content, slices.Concat(streams[:]...)...)
}

func fromStreams(content []byte) (out []byte) {
	table, sizes := content[:len(streamOf)], content[len(streamOf)+4:]
	var streams [streamCount][]byte
	rest := sizes[4*streamCount:]
	for i := range streams {
		size := binary.LittleEndian.Uint32(sizes[4*i:])
		streams[i], rest = rest[:size], rest[size:]
	}
	take := func(stream byte, count int) (taken []byte) {
		taken, streams[stream] = streams[stream][:count], streams[stream][count:]
		return taken
	}
	lastReturn := 0 // its place in out
	for len(streams[opcodes]) > 0 {
		out = append(out, take(opcodes, 1)...)
		stream := table[out[len(out)-1]]
		switch stream {
		case opcodes:
			continue
		case offsets:
			out = append(out, take(opcodes, 1)...)
		case constants:
			stream = take(opcodes, 1)[0]
		}
		start := len(out)
		if stream == returnSteps {
			out = append(out, out[lastReturn:lastReturn+returnWidth]...)
			out[start] += take(stream, 1)[0]
		} else {
			out = append(out, take(stream, len(firstNumber(streams[stream])))...)
		}
		if stream == returns || stream == returnSteps {
			lastReturn = start
		}
	}
	return append(out, streams[leftover]...)
}
