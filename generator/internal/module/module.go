// Package module holds cmd/engine as WebAssembly. It is committed so that go install works, and a test fails when its
// results differ from those of the native engines.
package module

import (
	"embed"
	"strings"
)

//go:generate go run ./build

// Core is the gzipped module without the functions that only one engine needs. Package packing describes its format.
//
//go:embed engine.wasm.gz
var Core []byte

// Licenses are those of Go and of the libraries that the module is linked with.
//
//go:embed licenses.txt
var Licenses []byte

//go:embed parts
var parts embed.FS

// Engines names the engines that have a part.
func Engines() (names []string) {
	files, _ := parts.ReadDir("parts") // it is embedded
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".gz"))
	}
	return names
}

// Part gives the gzipped functions of one engine, or nil if it has none.
func Part(engine string) []byte {
	content, _ := parts.ReadFile("parts/" + engine + ".gz")
	return content
}
