// Package module holds cmd/engine as WebAssembly. It is committed so that go install works, and a test fails when its
// results differ from those of the native engines.
package module

import _ "embed"

//go:generate go run ./build

// Gzipped is the module, which was rearranged by package packing before it was gzipped.
//
//go:embed engine.wasm.gz
var Gzipped []byte

// Licenses are those of Go and of the libraries that the module is linked with.
//
//go:embed licenses.txt
var Licenses []byte
