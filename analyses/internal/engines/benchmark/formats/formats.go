// Package formats turns what benchmark tools write into flat tables, a row for each measurement,
// and knows what their columns mean.
package formats

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// The formats. The first three are plain tables, which are all read alike.
const (
	CSV       = "csv"
	JSON      = "json"
	JSONL     = "jsonl"
	NCCL      = "nccl"
	GBench    = "gbench"
	Pytest    = "pytest"
	GoTest    = "gotest"
	Hyperfine = "hyperfine"
)

// Names lists the formats.
var Names = []string{CSV, JSON, JSONL, NCCL, GBench, Pytest, GoTest, Hyperfine}

// An Input is a file to read.
type Input struct {
	Path    string // for errors
	Label   string // for notices, which are published
	Content []byte
	Format  string // empty to go by content
	Decimal string
}

// A File is what was read.
type File struct {
	Format string
	Table  *tabular.Table
	// Parameters are the columns that say what was measured, so that rows which differ in one
	// are no repeats of each other.
	Parameters []string
	Notices    []report.Notice
	// Failed counts the checks that the tool itself reported as failed.
	Failed int
}

// A reading is a File under way.
type reading struct {
	Input
	*tabular.Builder
	file File
	said report.Answer
	own  []string // the columns that the format itself defines
}

// Read reads a file. One without a measurement is an error.
func Read(in Input) (*File, error) {
	in.Content = tabular.WithoutColours(in.Content)
	r := &reading{Input: in, Builder: tabular.NewBuilder(in.Path)}
	err := r.read()
	if err == nil && r.file.Table == nil {
		r.file.Table, err = r.Table()
	}
	if err != nil {
		return nil, err
	}
	if r.file.Table.Len() == 0 {
		why := ""
		if len(r.said.Notices) > 0 {
			why = ": " + strings.TrimSuffix(strings.TrimPrefix(r.said.Notices[0].Text, r.Label+": "), ".")
		}
		return nil, diag.At(in.Path, 0, "has no rows of measurements (read as %s)%s", r.file.Format, why)
	}
	r.file.Notices = r.said.Notices
	return &r.file, nil
}

func (r *reading) read() error {
	text, format := r.Content, r.Format
	if format == "" && !tabular.IsJSON(text) {
		format = recogniseLog(text)
	}
	if format == NCCL || format == GoTest && !tabular.IsJSON(text) {
		return r.readLog(format, text)
	}
	table, err := r.table()
	if err != nil {
		return err
	}
	if format == "" {
		format = recogniseTable(table, text)
	}
	switch r.file.Format = format; format {
	case GBench:
		return r.readGBench(table)
	case Pytest:
		return r.readPytest(table)
	case Hyperfine:
		return r.readHyperfine(table)
	case GoTest:
		return r.readLog(GoTest, goTestOutput(table))
	}
	r.file.Table = table
	return nil
}

func (r *reading) readLog(format string, text []byte) error {
	if r.file.Format = format; format == NCCL {
		r.readNCCL(string(text))
	} else {
		r.readGoTest(string(text))
	}
	return nil
}

// table reads delimited text or JSON. An object that wraps a list of rows gives those rows.
func (r *reading) table() (*tabular.Table, error) {
	options := tabular.Options{Decimal: r.Decimal}
	table, err := tabular.Parse(r.Path, r.Content, options)
	if err != nil || table.Len() == 0 || !tabular.IsJSONObject(r.Content) {
		return table, err
	}
	var lists []string
	for _, name := range table.Names() {
		cell := table.Column(name).Text(0)
		if !strings.HasPrefix(cell, "[") || strings.Contains(name, ".") || !tabular.IsJSON([]byte(cell)) {
			continue
		}
		if name == "benchmarks" || name == "results" && (table.Len() == 1 || strings.Contains(cell, `"command"`)) {
			return tabular.ParseUnder(r.Path, r.Content, name, options)
		}
		if strings.Contains(cell, "{") {
			lists = append(lists, name)
		}
	}
	if len(lists) == 1 && table.Len() == 1 {
		return tabular.ParseUnder(r.Path, r.Content, lists[0], options)
	}
	return table, nil
}

func recogniseLog(text []byte) string {
	for line := range bytes.Lines(text) {
		switch {
		case bytes.IndexByte(line, '#') >= 0 && isNCCLLine(string(line)):
			return NCCL
		case bytes.HasPrefix(line, []byte("goos: ")) || bytes.Contains(line, []byte("Benchmark")) && isGoTestLine(string(line)):
			return GoTest
		}
	}
	return ""
}

func recogniseTable(table *tabular.Table, text []byte) string {
	has := func(names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(table.Names(), name) })
	}
	switch {
	case has("name", "real_time", "cpu_time", "iterations"), has("name", "real_time", "time_unit"), has("name", "error_occurred"):
		return GBench
	case has("name", "stats.mean"), has("name", "stats.data"):
		return Pytest
	case has("command", "times"), has("command", "mean", "median", "user", "system"):
		return Hyperfine
	case has("Action", "Output"):
		return GoTest
	case !tabular.IsJSON(text):
		return CSV
	case tabular.IsJSONObject(text) && bytes.Contains(text, []byte("}\n{")):
		return JSONL
	}
	return JSON
}

// require checks that a table has the columns of the format that it is read as.
func (r *reading) require(table *tabular.Table, names ...string) error {
	for _, name := range names {
		if table.Len() > 0 && table.Column(name) == nil {
			return diag.At(r.Path, 0, "is not in the format %s, as its entries have no %q; remove format, or name another", r.file.Format, name)
		}
	}
	return nil
}

// parameter sets a column that says what was measured. One that the user happened to name like
// a column of the format gets a prefix.
func (r *reading) parameter(name, value string) {
	if name == "file" || slices.Contains(r.own, name) {
		name = "params." + name
	}
	r.known(name, value)
}

// known is parameter for a column that the format defines.
func (r *reading) known(name, value string) {
	if len(r.file.Parameters) < tabular.MaxColumns && !slices.Contains(r.file.Parameters, name) {
		r.file.Parameters = append(r.file.Parameters, name)
	}
	r.Text(name, value)
}

// unreadable reports the lines of a log that began as measurements and did not end as such.
func (r *reading) unreadable(lines []int) {
	if len(lines) > 0 {
		r.said.Dropped("%s: left out %s cut short or garbled, the first on line %d.", r.Label, units.Count(len(lines), "row"), lines[0])
	}
}

// Some lists the first few of many things.
func Some(items []string, total int) string {
	const few = 3
	list := strings.Join(items[:min(few, len(items))], ", ")
	if total > few {
		list += fmt.Sprintf(" and %d more", total-few)
	}
	return list
}
