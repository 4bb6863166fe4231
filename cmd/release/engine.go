package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const engineFolder = "generator/internal/module"

// checkEngine fails unless the browser's engine in the checkout matches a fresh build. With an old engine, the
// controls would compute different numbers than the pages show.
func checkEngine() error {
	fresh, err := os.MkdirTemp(".", ".engine-") // inside the module, where the go command can build
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	// This is what go generate runs. It writes into the current folder.
	if _, err := output([]string{"GOWORK=off"}, "go", "-C", fresh, "run", "../"+engineFolder+"/build"); err != nil {
		return fmt.Errorf("building the browser's engine: %w", err)
	}
	parts, _ := fs.Glob(os.DirFS(fresh), "parts/*") // the pattern is valid
	for _, name := range append(parts, "engine.wasm.gz", "licenses.txt") {
		want, err := os.ReadFile(filepath.Join(fresh, name))
		if err != nil {
			return err
		}
		have, err := os.ReadFile(filepath.Join(engineFolder, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if !bytes.Equal(have, want) {
			return fmt.Errorf(`%s/%s differs from a fresh build; run "go generate ./..." with the version of Go that go.mod names, and commit the result`, engineFolder, name)
		}
	}
	return nil
}
