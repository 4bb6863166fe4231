package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// The layout of Go's table of functions, from pcHeader and _func in package runtime.
// Go changes the number at the start of the header whenever it changes the layout.
const (
	tableHeader = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	headerFunctionCount = 8
	headerNames         = 32
	headerUnits         = 40 // the files follow them
	headerPCTables      = 56
	headerFunctions     = 64

	functionName      = 4
	functionStackSize = 16
	functionFiles     = 20
	functionLines     = 24
	functionPCCount   = 28
	functionUnit      = 32
	functionFirstLine = 36
	functionDataCount = 43
	functionPCTables  = 44
)

// These entries of a function, numbered as in package internal/abi, serve only stack traces,
// execution traces and preemption by signals, which WebAssembly does not have.
var (
	unusedPCTables = []int{0, 3}    // PCDATA_UnsafePoint, PCDATA_ArgLiveIndex
	unusedData     = []int{5, 6, 7} // FUNCDATA_ArgInfo, FUNCDATA_ArgLiveInfo, FUNCDATA_WrapInfo
)

// sharedName stands for every name that is removed. It is a method's, because the runtime takes
// a name apart to report a method called on a nil pointer.
const sharedName = "engine.(*value).method"

var errSymbols = errors.New("this version of Go writes a table of functions that clearStackTraces does not know")

// clearStackTraces overwrites, in a module's memory, the names, files and line numbers that only a
// stack trace would print. A page never shows one, and they are a tenth of the download.
// What the garbage collector, growing stacks and recover need is kept.
func clearStackTraces(memory []byte) error {
	if bytes.Count(memory, []byte(tableHeader)) != 1 {
		return errSymbols
	}
	table := memory[bytes.Index(memory, []byte(tableHeader)):]
	order := binary.LittleEndian
	header := func(field int) int { return int(order.Uint64(table[field:])) }
	names := table[header(headerNames):header(headerUnits)]
	pcTables := table[header(headerPCTables):header(headerFunctions)]
	functions := table[header(headerFunctions):]

	oldNames, oldPCTables := slices.Clone(names), slices.Clone(pcTables)
	clear(table[header(headerNames):header(headerFunctions)])
	keepPCTable := func(field []byte) {
		if start := order.Uint32(field); start != 0 {
			copy(pcTables[start:], firstPCTable(oldPCTables[start:]))
		}
	}
	const sharedNameAt = 1 // 0 means no name
	namesEnd := sharedNameAt + copy(names[sharedNameAt:], sharedName) + 1

	for i := range header(headerFunctionCount) {
		function := functions[order.Uint32(functions[8*i+4:]):]
		name, _, _ := bytes.Cut(oldNames[order.Uint32(function[functionName:]):], []byte{0})
		order.PutUint32(function[functionName:], sharedNameAt)
		// The runtime knows its own goroutines, and two functions of reflect, by name.
		if bytes.HasPrefix(name, []byte("runtime.")) || bytes.HasPrefix(name, []byte("reflect.")) {
			order.PutUint32(function[functionName:], uint32(namesEnd))
			namesEnd += copy(names[namesEnd:], name) + 1
		}
		for _, field := range []int{functionFiles, functionLines, functionUnit, functionFirstLine} {
			order.PutUint32(function[field:], 0)
		}
		keepPCTable(function[functionStackSize:])
		pcCount := int(order.Uint32(function[functionPCCount:]))
		for kind := range pcCount {
			if field := function[functionPCTables+4*kind:]; slices.Contains(unusedPCTables, kind) {
				order.PutUint32(field, 0)
			} else {
				keepPCTable(field)
			}
		}
		for _, kind := range unusedData {
			if kind < int(function[functionDataCount]) {
				order.PutUint32(function[functionPCTables+4*(pcCount+kind):], ^uint32(0))
			}
		}
	}
	return nil
}

// firstPCTable gives the table that starts here: pairs of numbers, up to a zero in place of a pair.
func firstPCTable(tables []byte) []byte {
	end := 0
	for end == 0 || tables[end] != 0 {
		for range 2 {
			_, width := binary.Uvarint(tables[end:])
			end += width
		}
	}
	return tables[:end+1]
}
