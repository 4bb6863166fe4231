// Package packing prepares a WebAssembly module for the download. The theme's scripts/worker undoes it.
//
// The module is cut into a core, which every page loads, and parts, which only some pages load. The core is the module
// with a stand-in for each function that is in a part. A part has the form of a code section, in which the functions
// that it does not hold are empty. The code of both is rearranged into streams, which compress better.
package packing

// packedSection replaces the code section in the core.
const packedSection = 0x7f

// A Move sends a function to a part.
type Move struct {
	Part    string
	StandIn []byte // the body that the core has instead
}

// Pack cuts a valid module. Moves are listed by a function's position in the code section.
func Pack(wasm []byte, moves map[int]Move) (core []byte, parts map[string][]byte) {
	sections := ReadSections(wasm)
	code := sections.Find(CodeSection)
	bodies := readBodies(code.Content)
	moved := map[string][][]byte{}
	for i, move := range moves {
		if moved[move.Part] == nil {
			moved[move.Part] = make([][]byte, len(bodies))
		}
		moved[move.Part][i], bodies[i] = bodies[i], move.StandIn
	}
	parts = map[string][]byte{}
	for name, held := range moved {
		parts[name] = toStreams(writeBodies(held))
	}
	*code = Section{packedSection, toStreams(writeBodies(bodies))}
	return sections.Module(), parts
}

// Unpack joins a core and any of its parts. With all of them, it gives the module that Pack was given.
func Unpack(core []byte, parts ...[]byte) []byte {
	sections := ReadSections(core)
	code := sections.Find(packedSection)
	bodies := readBodies(fromStreams(code.Content))
	for _, part := range parts {
		for i, body := range readBodies(fromStreams(part)) {
			if len(body) > 0 {
				bodies[i] = body
			}
		}
	}
	*code = Section{CodeSection, writeBodies(bodies)}
	return sections.Module()
}
