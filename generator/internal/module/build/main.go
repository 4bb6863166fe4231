// Build writes the module, its parts and its licences into the current folder. The same sources and the same
// version of Go give the same bytes on any machine.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/module/packing"
)

const (
	enginePackage = "github.com/shardbook/shardbook/cmd/engine"
	partsFolder   = "parts"
)

var licenseNames = []string{"LICENSE", "LICENSE.txt", "LICENSE.md", "COPYING"}

func main() {
	if err := errors.Join(writeModule(), writeLicenses()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func writeModule() error {
	wasm, functions, err := compile(enginePackage)
	if err != nil {
		return err
	}
	moves, err := movesFor(functions)
	if err != nil {
		return err
	}
	core, parts := packing.Pack(wasm, moves)
	err = errors.Join(writeGzipped("engine.wasm.gz", core), os.RemoveAll(partsFolder), os.Mkdir(partsFolder, 0o777))
	for _, engine := range slices.Sorted(maps.Keys(parts)) {
		err = errors.Join(err, writeGzipped(filepath.Join(partsFolder, engine+".gz"), parts[engine]))
	}
	return err
}

func writeGzipped(name string, content []byte) error {
	var zipped bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression) // the level is valid
	_, err := writer.Write(content)
	if err = errors.Join(err, writer.Close()); err != nil {
		return err
	}
	fmt.Printf("%s: %d bytes, from %d\n", name, zipped.Len(), len(content))
	return os.WriteFile(name, zipped.Bytes(), 0o666)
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
