// Package engine is the contract between the engines and all that runs them.
// It is not for outside use.
//
// An engine is a pure function from parameters and files to a report, in two steps:
//
//  1. Load reads files into a Dataset. It sees only the parameters marked Loads.
//  2. Run turns the parameters and the Dataset into a report.
//
// The split lets a sweep read a trace once, and lets the browser run step 2 on a packed Dataset while the files stay
// private. Neither step may use the clock, the environment, random numbers or the order of a map, and Run must not
// modify the Dataset.
package engine

import (
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// An Engine is one kind of analysis.
type Engine struct {
	Name    string
	Summary string // one sentence
	Params  param.Schema
	// Blocks declares every name that Run passes to Show, Offer or AddTable.
	Blocks []BlockInfo
	// Live says whether readers get controls when the directive does not say.
	Live bool
	// Uploads says whether a reader's own file can replace `data`.
	Uploads bool
	// Takes tells a reader, before the drop, which files and columns an upload may have.
	Takes string
	// Reserved makes every fence of this name a directive. New engines leave it unset: pages
	// may already use their name for code, so a fence that sets none of their keys stays code.
	Reserved bool
	// Examples are set by the engine's examples.go, which the browser's build leaves out.
	Examples []Example

	// Load is nil for an engine that reads no files, and may return a nil Dataset.
	Load func(p param.Set, files Files) (Dataset, error)
	// Unpack reverses Dataset.Pack.
	Unpack func(packed []byte) (Dataset, error)
	// Run reports bad input as diag errors that name the key that caused them.
	Run func(p param.Set, data Dataset) (*report.Report, error)
}

// BlockInfo documents a name that `show` accepts.
type BlockInfo struct{ Name, Help string }

// A Dataset is an engine's parsed input.
type Dataset interface {
	// Pack reduces the input to what Run needs in a reader's browser, given the author's
	// parameters, and lists the columns that this publishes. Paths, host names and unused
	// columns stay out. Run on the unpacked result must give the same report.
	Pack(p param.Set) (packed []byte, columns []string, err error)
}

// Counted is a Dataset that can tell its size without the cost of packing.
type Counted interface{ Rows() int }

// BlockNames lists what `show` accepts.
func (e *Engine) BlockNames() []string {
	names := []string{report.Headline}
	for _, block := range e.Blocks {
		names = append(names, block.Name)
	}
	return names
}

// Read runs Load, if the engine has one.
func (e *Engine) Read(p param.Set, files Files) (Dataset, error) {
	if e.Load == nil {
		return nil, nil
	}
	return e.Load(p.Loading(), files)
}

// Analyse runs both steps.
func (e *Engine) Analyse(p param.Set, files Files) (*report.Report, error) {
	data, err := e.Read(p, files)
	if err != nil {
		return nil, err
	}
	return e.Run(p, data)
}
