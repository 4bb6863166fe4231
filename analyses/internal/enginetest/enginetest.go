// Package enginetest runs an engine in a test and checks it against the contract of package engine.
package enginetest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// Corpus reads a file of other people's data, such as "data/network/tiny.csv", from the folder
// that SHARDBOOK_CORPUS names. Without that variable it skips the test.
func Corpus(t testing.TB, name string) []byte {
	t.Helper()
	root := os.Getenv("SHARDBOOK_CORPUS")
	if root == "" {
		t.Skip("SKIPPED: needs " + name + " from the folder named by SHARDBOOK_CORPUS")
	}
	return Read(t, filepath.Join(root, filepath.FromSlash(name)))
}

// Read reads a file or fails the test.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// Try runs an engine on the body of a directive.
func Try(e *engine.Engine, body string, files engine.Memory) (*report.Report, error) {
	p, err := decode(e, body)
	if err != nil {
		return nil, err
	}
	return e.Analyse(p, files)
}

func decode(e *engine.Engine, body string) (param.Set, error) {
	raw, problems := param.ParseTOML(body, 1)
	if problems != nil {
		return param.Set{}, problems
	}
	p, problems := e.Params.Decode(e.Name, raw)
	return p, problems.Err()
}

// Run is Try for input that must work. It also checks that every block builds and is declared,
// and that a second run, on the packed data where there is any, shows just the same.
func Run(t testing.TB, e *engine.Engine, body string, files engine.Memory) *report.Report {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p, err := decode(e, body)
	must(err)
	data, err := e.Read(p, files)
	must(err)
	first, err := e.Run(p, data)
	must(err)
	if data != nil {
		packed, _, err := data.Pack(p)
		must(err)
		data, err = e.Unpack(packed)
		must(err)
	}
	second, err := e.Run(p, data)
	must(err)

	names := first.TableNames()
	for _, block := range first.View(nil).Blocks {
		names = append(names, block.Name)
	}
	for _, name := range names {
		if !slices.Contains(e.BlockNames(), name) {
			t.Errorf("%s does not declare the block %q", e.Name, name)
		}
	}
	want, err := json.Marshal(first.View(e.BlockNames()))
	must(err)
	got, err := json.Marshal(second.View(e.BlockNames()))
	must(err)
	if string(got) != string(want) {
		at := 0
		for at < min(len(got), len(want)) && got[at] == want[at] {
			at++
		}
		at = max(0, at-80)
		t.Errorf("a second run differs:\n first: …%.200s\nsecond: …%.200s", want[at:], got[at:])
	}
	return first
}

// Rows gives a table of the results as one map per row.
func Rows(t testing.TB, r *report.Report, name string) []map[string]any {
	t.Helper()
	table := r.Table(name)
	if table == nil {
		t.Fatalf("no table %q among %v", name, r.TableNames())
		return nil
	}
	rows := make([]map[string]any, len(table.Rows))
	for i, cells := range table.Rows {
		rows[i] = map[string]any{}
		for j, column := range table.Columns {
			rows[i][column.Name] = report.Plain(cells[j])
		}
	}
	return rows
}
