package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/module/packing"
)

// Inlining makes the module larger and slower to compile, which delays a reader's first change. Only the runtime keeps
// it, since all code uses its allocator.
var inlined = []string{"runtime", "internal/..."}

func buildFlags() []string {
	flags := []string{"-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-w -buildid=", "-gcflags=all=-l"}
	for _, pattern := range inlined {
		flags = append(flags, "-gcflags="+pattern+"=")
	}
	return flags
}

func goForWasm(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOWASM=", "GOEXPERIMENT=", "GOFLAGS=-mod=readonly", "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

// compile gives a package as a WebAssembly library, made as small as it can be, and the names of its functions.
func compile(path string) (wasm []byte, functions []string, err error) {
	module, functions, err := link(path)
	if err != nil {
		return nil, nil, err
	}
	err = joinSegments(module, clearStackTraces)
	return module.Module(), functions, err
}

// link gives a package as a WebAssembly library without names, and the names in the order of its code section.
func link(path string, flags ...string) (module packing.Sections, functions []string, err error) {
	dir, err := os.MkdirTemp("", "engine")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	built := filepath.Join(dir, "engine.wasm")
	if _, err := goForWasm(slices.Concat([]string{"build", "-o", built}, buildFlags(), flags, []string{path})...); err != nil {
		return nil, nil, err
	}
	wasm, err := os.ReadFile(built)
	if err != nil {
		return nil, nil, err
	}
	for _, section := range packing.ReadSections(wasm) {
		if content := packing.Reader(section.Content); section.ID != packing.CustomSection {
			module = append(module, section)
		} else if string(content.Bytes()) == "name" {
			functions = functionNames(content)
		}
	}
	return module, functions, nil
}

// functionNames reads a name section. Go's names only functions, and leaves out the imported ones.
func functionNames(section packing.Reader) []string {
	section.Number() // the kind of names
	list := packing.Reader(section.Bytes())
	names := make([]string, list.Number())
	for i := range names {
		list.Number() // the function's index
		names[i] = string(list.Bytes())
	}
	return names
}
