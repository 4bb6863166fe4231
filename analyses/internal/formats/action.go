package formats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// action is the data.js in which github-action-benchmark keeps a history. Authors' names, their
// addresses and the messages of commits are not read.
var action = &Format{
	Name: Action, Title: "github-action-benchmark", Y: "value",
	Columns: map[string]vocabulary.Meaning{"value": {Role: vocabulary.Measure, Title: "Value"}},
	isFile: func(content []byte) bool {
		head := content[:min(len(content), 256)]
		return bytes.Contains(head, []byte("window.BENCHMARK_DATA")) || bytes.Contains(head, []byte(`"lastUpdate"`)) && bytes.Contains(head, []byte(`"repoUrl"`))
	},
	readFile: (*reading).readAction,
}

type actionRun struct {
	Commit  struct{ ID string }
	Date    int64 // ms since 1970
	Tool    string
	Benches []struct {
		Name, Unit string
		Value      json.Number
	}
}

func (r *reading) readAction(content []byte) error {
	text := textfile.Decode(content)
	start := max(0, bytes.IndexByte(text, '{'))
	var data struct {
		RepoURL string
		Entries map[string][]actionRun
	}
	decoder := json.NewDecoder(bytes.NewReader(text[start:]))
	if err := decoder.Decode(&data); err != nil {
		return diag.At(r.Path, 0, "is cut short, or is not what github-action-benchmark writes (%v); copy the file again", err)
	}
	r.file.Repository = data.RepoURL
	value := r.file.Columns["value"]
	tools := map[string]bool{}
	for _, suite := range slices.Sorted(maps.Keys(data.Entries)) {
		for _, run := range data.Entries[suite] {
			tools[run.Tool] = true
			for _, bench := range run.Benches {
				r.Row(0)
				r.Text("date", time.UnixMilli(run.Date).UTC().Format(time.RFC3339))
				r.Text("commit", run.Commit.ID)
				r.known("suite", suite)
				r.known("name", bench.Name)
				r.Text("value", bench.Value.String())
				r.Text("unit", firstUnit(bench.Unit))
			}
		}
	}
	if len(tools) == 1 { // only the two custom tools state a direction; for the others, the unit implies it
		value.Better = map[string]vocabulary.Direction{"customBiggerIsBetter": vocabulary.Higher, "customSmallerIsBetter": vocabulary.Lower}[slices.Collect(maps.Keys(tools))[0]]
		r.file.Columns["value"] = value
	}
	return nil
}

// firstUnit cuts off the other measures that the action leaves in the unit of a Go benchmark.
func firstUnit(unit string) string {
	first, _, _ := bytes.Cut([]byte(unit), []byte("\t"))
	return cmp.Or(string(bytes.TrimSpace(first)), unit)
}
