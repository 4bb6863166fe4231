package main

import (
	"encoding/binary"
	"errors"

	"github.com/shardbook/shardbook/generator/internal/module/packing"
)

// From the binary format of WebAssembly.
const (
	activeSegment = 0x00
	opConstant    = 0x41
	opEnd         = 0x0b
)

var errLayout = errors.New("the linker wrote a data section that joinSegments does not know")

// joinSegments rewrites a module's data as one segment. Go's linker cuts it at every run of zeros,
// into 100,000 pieces whose addresses compress far worse than the zeros would.
// Edit may change the data first.
func joinSegments(module packing.Sections, edit func(memory []byte) error) error {
	if module.Find(packing.DataCountSection) != nil {
		return errLayout
	}
	data := module.Find(packing.DataSection)
	section := packing.Reader(data.Content)
	var memory []byte
	for range section.Number() {
		// An address is signed, but a positive one reads the same as if it were not.
		mode, op, address, end := section.Number(), section.Number(), section.Number(), section.Number()
		if mode != activeSegment || op != opConstant || end != opEnd {
			return errLayout
		}
		segment := section.Bytes()
		memory = append(memory, make([]byte, max(0, address+len(segment)-len(memory)))...)
		copy(memory[address:], segment)
	}
	if err := edit(memory); err != nil {
		return err
	}
	oneAtZero := []byte{1, activeSegment, opConstant, 0, opEnd}
	data.Content = append(binary.AppendUvarint(oneAtZero, uint64(len(memory))), memory...)
	return nil
}
