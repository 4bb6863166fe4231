package packing

import (
	"encoding/binary"
	"slices"
)

// From the binary format of WebAssembly.
const (
	header = "\x00asm\x01\x00\x00\x00"

	CustomSection    = 0
	CodeSection      = 10
	DataSection      = 11
	DataCountSection = 12
)

// A Section is one of a module's.
type Section struct {
	ID      byte
	Content []byte
}

// Sections are all that a module holds.
type Sections []Section

// ReadSections takes a valid module apart.
func ReadSections(module []byte) (sections Sections) {
	for rest := Reader(module[len(header):]); len(rest) > 0; {
		sections = append(sections, Section{ID: byte(rest.Number()), Content: rest.Bytes()})
	}
	return sections
}

// Find gives the first section with an id, or nil.
func (s Sections) Find(id byte) *Section {
	if i := slices.IndexFunc(s, func(section Section) bool { return section.ID == id }); i >= 0 {
		return &s[i]
	}
	return nil
}

// Module reverses ReadSections.
func (s Sections) Module() []byte {
	module := []byte(header)
	for _, section := range s {
		module = appendSized(append(module, section.ID), section.Content)
	}
	return module
}

// A Reader is the unread rest of a valid module or section.
type Reader []byte

// Number reads an unsigned number.
func (r *Reader) Number() int {
	number, width := binary.Uvarint(*r)
	*r = (*r)[width:]
	return int(number)
}

// Bytes reads a size, and then that many bytes.
func (r *Reader) Bytes() (content []byte) {
	size := r.Number()
	content, *r = (*r)[:size], (*r)[size:]
	return content
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}

// readBodies gives the functions of a code section.
func readBodies(code Reader) [][]byte {
	bodies := make([][]byte, code.Number())
	for i := range bodies {
		bodies[i] = code.Bytes()
	}
	return bodies
}

func writeBodies(bodies [][]byte) []byte {
	code := binary.AppendUvarint(nil, uint64(len(bodies)))
	for _, body := range bodies {
		code = appendSized(code, body)
	}
	return code
}
