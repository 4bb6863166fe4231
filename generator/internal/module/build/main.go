// Build writes the module and its licences into the current folder. The same sources and the same
// version of Go give the same bytes on any machine.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/module/packing"
)

const enginePackage = "github.com/shardbook/shardbook/cmd/engine"

// Inlining makes the module larger and slower to compile, which delays a reader's first change. Only the runtime keeps
// it, since all code uses its allocator.
var inlined = []string{"runtime", "internal/..."}

func buildFlags() []string {
	flags := []string{"-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-gcflags=all=-l"}
	for _, pattern := range inlined {
		flags = append(flags, "-gcflags="+pattern+"=")
	}
	return flags
}

var licenseNames = []string{"LICENSE", "LICENSE.txt", "LICENSE.md", "COPYING"}

func main() {
	if err := errors.Join(writeModule(), writeLicenses()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func goForWasm(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOWASM=", "GOEXPERIMENT=", "GOFLAGS=-mod=readonly", "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

// compile gives a package as a WebAssembly library, made as small as it can be.
func compile(path string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "engine")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	built := filepath.Join(dir, "engine.wasm")
	if _, err := goForWasm(slices.Concat([]string{"build", "-o", built}, buildFlags(), []string{path})...); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(built)
	if err != nil {
		return nil, err
	}
	return joinSegments(wasm, clearStackTraces)
}

func writeModule() error {
	wasm, err := compile(enginePackage)
	if err != nil {
		return err
	}
	var zipped bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression) // the level is valid
	_, err = writer.Write(packing.Pack(wasm))
	if err = errors.Join(err, writer.Close()); err != nil {
		return err
	}
	fmt.Printf("engine.wasm.gz: %d bytes, from %d\n", zipped.Len(), len(wasm))
	return os.WriteFile("engine.wasm.gz", zipped.Bytes(), 0o666)
}

func writeLicenses() error {
	toolchain, err := goForWasm("env", "GOROOT")
	if err != nil {
		return err
	}
	listed, err := goForWasm("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", enginePackage)
	if err != nil {
		return err
	}
	modules := slices.Compact(slices.Sorted(strings.SplitSeq(listed, "\n")))
	text := []byte("shardbook's engine for the browser is built with the following software.\n")
	for _, line := range append([]string{"Go\t" + toolchain}, modules...) {
		name, dir, isModule := strings.Cut(line, "\t")
		if !isModule {
			continue
		}
		license, err := licenseIn(dir)
		if err != nil {
			return err
		}
		text = fmt.Appendf(text, "\n%s\n%s\n\n%s\n", name, strings.Repeat("=", len(name)), bytes.TrimSpace(license))
	}
	return os.WriteFile("licenses.txt", text, 0o666)
}

func licenseIn(dir string) ([]byte, error) {
	for _, name := range licenseNames {
		if license, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			return license, nil
		}
	}
	return nil, fmt.Errorf("%s has none of %s", dir, strings.Join(licenseNames, ", "))
}
