package main

import (
	"encoding/binary"
	"errors"
	"slices"
)

// From the binary format of WebAssembly.
const (
	headerSize       = 8
	dataSection      = 11
	dataCountSection = 12
	activeSegment    = 0x00
	opConstant       = 0x41
	opEnd            = 0x0b
)

var errLayout = errors.New("the linker wrote a data section that joinSegments does not know")

// joinSegments rewrites a module's data as one segment. Go's linker cuts it at every run of zeros,
// into 100,000 pieces whose addresses compress far worse than the zeros would.
// Edit may change the data first.
func joinSegments(wasm []byte, edit func(memory []byte) error) ([]byte, error) {
	joined := slices.Clone(wasm[:headerSize])
	for rest := wasm[headerSize:]; len(rest) > 0; {
		id := rest[0]
		size, width := binary.Uvarint(rest[1:])
		section := rest[1+width:][:size]
		rest = rest[1+width+len(section):]
		switch id {
		case dataCountSection:
			return nil, errLayout
		case dataSection:
			var err error
			if section, err = joinData(section, edit); err != nil {
				return nil, err
			}
		}
		joined = append(binary.AppendUvarint(append(joined, id), uint64(len(section))), section...)
	}
	return joined, nil
}

func joinData(section []byte, edit func(memory []byte) error) ([]byte, error) {
	// An address is signed, but a positive one reads the same as if it were not.
	next := func() int {
		number, width := binary.Uvarint(section)
		section = section[width:]
		return int(number)
	}
	var memory []byte
	for range next() {
		mode, op, address, end, size := next(), next(), next(), next(), next()
		if mode != activeSegment || op != opConstant || end != opEnd {
			return nil, errLayout
		}
		memory = append(memory, make([]byte, max(0, address+size-len(memory)))...)
		section = section[copy(memory[address:], section[:size]):]
	}
	if err := edit(memory); err != nil {
		return nil, err
	}
	oneAtZero := []byte{1, activeSegment, opConstant, 0, opEnd}
	return append(binary.AppendUvarint(oneAtZero, uint64(len(memory))), memory...), nil
}
