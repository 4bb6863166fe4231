package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func TestAModuleWithoutStackTracesStillCollectsAndRecovers(t *testing.T) {
	wasm, _, err := compile("./testdata/stacks")
	if err != nil {
		t.Fatal(err)
	}
	ctx := t.Context()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	var printed strings.Builder
	_, err = runtime.InstantiateWithConfig(ctx, wasm, wazero.NewModuleConfig().WithStartFunctions("_initialize").WithStderr(&printed))
	const want = `500
runtime error: index out of range [3] with length 0
value method engine.value.method called using nil *value pointer
? 0
`
	if err != nil || printed.String() != want {
		t.Errorf("got %v and:\n%s\nwant:\n%s", err, &printed, want)
	}
}

func TestAnUnknownTableOfFunctionsIsRefused(t *testing.T) {
	if err := clearStackTraces([]byte("\xf2" + tableHeader[1:])); !errors.Is(err, errSymbols) {
		t.Errorf("got %v", err)
	}
}
