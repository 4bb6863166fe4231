// Package module holds cmd/engine as WebAssembly. It is committed so that go install works, and a
// test fails when it no longer answers as the native engines do.
package module

import _ "embed"

//go:generate go run ./build

// Gzipped is the module.
//
//go:embed engine.wasm.gz
var Gzipped []byte

// Licenses are those of Go and of the libraries that the module is linked with.
//
//go:embed licenses.txt
var Licenses []byte
