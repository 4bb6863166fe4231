package packing

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestAnyCodeComesBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range append(random.Perm(300), 2<<20) {
		var code []byte
		for len(code) < size {
			if b := byte(random.Uint32()); b%8 == 0 {
				code = append(code, 0x42, byte(random.Uint32())|moreBytes, 0x80, 0x84, 0x80, b/128) // a return address
			} else {
				code = append(code, b)
			}
		}
		if !bytes.Equal(fromStreams(toStreams(code[:size])), code[:size]) {
			t.Fatalf("%d bytes of code changed", size)
		}
	}
}

func TestAFunctionHasItsStandInUntilItsPartIsAdded(t *testing.T) {
	moduleOf := func(functions ...string) []byte {
		var bodies [][]byte
		for _, function := range functions {
			bodies = append(bodies, []byte(function))
		}
		return Sections{{CustomSection, []byte{0}}, {CodeSection, writeBodies(bodies)}, {DataSection, []byte{0}}}.Module()
	}
	whole := moduleOf("a1", "core", "b", "a2")
	core, parts := Pack(whole, map[int]Move{0: {"a", []byte("x")}, 2: {"b", []byte("y")}, 3: {"a", []byte("z")}})
	for _, c := range []struct{ got, want []byte }{
		{Unpack(core), moduleOf("x", "core", "y", "z")},
		{Unpack(core, parts["a"]), moduleOf("a1", "core", "y", "a2")},
		{Unpack(core, parts["b"], parts["a"]), whole},
	} {
		if !bytes.Equal(c.got, c.want) {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
