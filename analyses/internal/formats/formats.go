// Package formats is the one list of the files that the engines read as tables. Each tool has a
// file here that recognises what the tool writes, turns it into a flat table with a row for each
// measurement, and says what the columns mean.
//
// A tool's file is recognised or refused. Only a file that matches no tool is read as a plain table.
package formats

import (
	"bytes"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// The names of the formats, as the key `format` takes them. The first three are all read alike.
const (
	CSV        = "csv"
	JSON       = "json"
	JSONL      = "jsonl"
	Markdown   = "markdown"
	Parquet    = "parquet"
	NCCL       = "nccl"
	GBench     = "gbench"
	Pytest     = "pytest"
	GoTest     = "gotest"
	Hyperfine  = "hyperfine"
	Criterion  = "criterion"
	Action     = "github-action"
	LlamaBench = "llama-bench"
	VLLM       = "vllm"
	SGLang     = "sglang"
	Optimum    = "optimum"
	MLPerf     = "mlperf"
)

// all lists the formats in the order in which they are tried.
var all = []*Format{
	{Name: CSV, Title: "CSV"}, {Name: JSON, Title: "JSON"}, {Name: JSONL, Title: "JSON Lines"}, markdown, parquetFile,
	nccl, gbench, pytest, goTest, hyperfine, criterion, action, llamaBench, sglang, vllm, optimum, mlperf,
}

// A Format is one kind of file.
type Format struct {
	Name  string
	Title string // for people
	// X and Y are the columns that the results are usually drawn by. A format without X is a plain
	// table, or a tool's table that can go with one.
	X, Y    string
	Columns map[string]vocabulary.Meaning
	// othersAreSettings says that Columns lists every measure.
	othersAreSettings bool

	// A format is recognised by its first bytes, by a line of text, or by all names of one of its headers.
	isFile  func(content []byte) bool
	isLine  func(line []byte) bool
	headers [][]string

	// Each way of recognising it has its reader. Without readTable, the table stays as it is.
	readFile  func(r *reading, content []byte) error
	readLog   func(r *reading, text string) error
	readTable func(r *reading, table *tabular.Table) error

	// reconcile makes several files comparable, and says what it did, if anything.
	reconcile func(files []*File) (note string)
}

// Names lists the formats.
func Names() []string {
	names := make([]string, len(all))
	for i, format := range all {
		names[i] = format.Name
	}
	return names
}

// Find gives the format of that name, or nil.
func Find(name string) *Format {
	if i := slices.IndexFunc(all, func(format *Format) bool { return format.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// IsTable reports whether the format has no default axes, so that the columns decide them.
func (f *Format) IsTable() bool { return f.X == "" }

// Reconcile makes several files of this format comparable, and says what it did, if anything.
func (f *Format) Reconcile(files []*File) (note string) {
	if f.reconcile == nil || len(files) < 2 {
		return ""
	}
	return f.reconcile(files)
}

func (f *Format) claims(table *tabular.Table) bool {
	return slices.ContainsFunc(f.headers, func(names []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(table.Names(), name) })
	})
}

// measure describes a column whose unit tells its direction.
func measure(title, unit string) vocabulary.Meaning {
	known, _ := vocabulary.ParseUnit(unit)
	return vocabulary.Meaning{Role: vocabulary.Measure, Title: title, Unit: unit, Better: known.Better}
}

var parquetFile = &Format{
	Name: Parquet, Title: "Parquet", readFile: readParquet,
	// A CSV file may start with PAR1 too, but then it is text.
	isFile: func(content []byte) bool {
		return bytes.HasPrefix(content, []byte("PAR1")) && bytes.ContainsRune(content[:min(len(content), headBytes)], 0)
	},
}
