package packing

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnyCodeComesBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range append(random.Perm(300), pieceSize-4, pieceSize+1000) {
		var code []byte
		for len(code) < size {
			if b := byte(random.Uint32()); b%8 == 0 {
				code = append(code, 0x42, byte(random.Uint32())|moreBytes, 0x80, 0x84, 0x80, b/128) // a return address
			} else {
				code = append(code, b)
			}
		}
		wasm := slices.Concat([]byte("\x00asm\x01\x00\x00\x00\x01\x01\x00\x0a"), binary.AppendUvarint(nil, uint64(size)), code[:size], []byte("\x0b\x01\x00"))
		packed := Pack(wasm)
		if isPacked, isRestored := packed[headerSize+3] == packedSection, bytes.Equal(Unpack(packed), wasm); !isPacked || !isRestored {
			t.Fatalf("%d bytes of code: packed %t, restored %t", size, isPacked, isRestored)
		}
	}
}
