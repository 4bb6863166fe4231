package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/shardbook/shardbook/generator/internal/module/packing"
)

const (
	listPackage = "github.com/shardbook/shardbook/analyses"
	listFile    = "analyses.go"
)

var (
	// engineLine matches both lines that the list has for an engine: its import and its entry.
	engineLine = regexp.MustCompile(`(?m)^\s*(?:".*/engines/(\w+)"|(\w+)\.Engine,).*`)
	// initName matches what the runtime calls for a package as it starts, whichever engines a page has.
	initName = regexp.MustCompile(`\.init(\.\d+)?$`)

	trap = []byte{0, 0x00, opEnd} // no locals; unreachable
	// A Go function returns by removing its return address from the stack, whose pointer is global 0, and giving 0.
	doNothing = []byte{0, 0x23, 0, opConstant, 8, 0x6a, 0x24, 0, opConstant, 0, opEnd}
)

// movesFor gives each engine a part, with the functions that only this engine needs.
// The linker finds them: it links the module again for each engine, with the others left out of the list.
func movesFor(functions []string) (map[int]packing.Move, error) {
	dir, err := goForWasm("list", "-f", "{{.Dir}}", listPackage)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, listFile)
	list, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	users := map[string][]string{} // the engines, by function
	for _, engine := range enginesIn(list) {
		needed, err := functionsWith(path, listWithOnly(list, engine))
		if err != nil {
			return nil, fmt.Errorf("linking %s alone: %w", engine, err)
		}
		for _, name := range needed {
			if !slices.Contains(users[name], engine) { // several functions may have one name
				users[name] = append(users[name], engine)
			}
		}
	}
	moves := map[int]packing.Move{}
	for i, name := range functions {
		if engines := users[name]; len(engines) == 1 {
			moves[i] = packing.Move{Part: engines[0], StandIn: standInFor(name)}
		}
	}
	return moves, nil
}

func standInFor(function string) []byte {
	if initName.MatchString(function) {
		return doNothing
	}
	return trap
}

func enginesIn(list []byte) (names []string) {
	for _, line := range engineLine.FindAllSubmatch(list, -1) {
		if imported := line[1]; imported != nil {
			names = append(names, string(imported))
		}
	}
	return names
}

func listWithOnly(list []byte, engine string) []byte {
	return engineLine.ReplaceAllFunc(list, func(line []byte) []byte {
		if string(engineLine.ReplaceAll(line, []byte("$1$2"))) != engine {
			return nil
		}
		return line
	})
}

// functionsWith names the functions that the module has if one source file has other content.
func functionsWith(path string, content []byte) ([]string, error) {
	dir, err := os.MkdirTemp("", "overlay")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	replacement, overlay := filepath.Join(dir, listFile), filepath.Join(dir, "overlay.json")
	described, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: replacement}}) // it holds only text
	for name, content := range map[string][]byte{replacement: content, overlay: described} {
		if err := os.WriteFile(name, content, 0o666); err != nil {
			return nil, err
		}
	}
	_, functions, err := link(enginePackage, "-overlay="+overlay)
	return functions, err
}
