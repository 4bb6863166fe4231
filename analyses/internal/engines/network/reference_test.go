package network

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/synthetic/trace"
)

const testdata = "../../../../testdata/network/"

type object = map[string]any

type referenceCase struct {
	Name           string
	Files          []string
	SameResultFrom []string `json:"same_result_from"`
	Options        map[string]string
	Expected       object
}

func readReference(t *testing.T) (reference struct{ Cases, Generated []referenceCase }) {
	t.Helper()
	if err := json.Unmarshal(enginetest.Read(t, testdata+"reference.json"), &reference); err != nil {
		t.Fatal(err)
	}
	return reference
}

// sample reads a file of our own, or else one of other people's.
func sample(t testing.TB, name string) []byte {
	t.Helper()
	if content, err := os.ReadFile(testdata + name); err == nil {
		return content
	}
	return enginetest.Corpus(t, "data/network/"+name)
}

func written(t testing.TB, write func(io.Writer) error) []byte {
	t.Helper()
	var content bytes.Buffer
	if err := write(&content); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestReferenceCases(t *testing.T) {
	for _, c := range readReference(t).Cases {
		for _, names := range [][]string{c.Files, c.SameResultFrom} {
			if names == nil {
				continue
			}
			t.Run(c.Name+"/"+names[0], func(t *testing.T) {
				files := engine.Memory{}
				for _, name := range names {
					files[name] = sample(t, name)
				}
				c.check(t, files, math.MaxInt)
			})
		}
	}
}

func TestGeneratedReferenceCases(t *testing.T) {
	for _, c := range readReference(t).Generated {
		options := trace.Options{Seed: 1, Transfers: int(c.Expected["transfers"].(float64))}
		t.Run(strconv.Itoa(options.Transfers), func(t *testing.T) {
			if options.Transfers > 100_000 && testing.Short() {
				t.Skip("a million transfers take a few seconds")
			}
			c.check(t, engine.Memory{"a.xplane.pb": written(t, options.WriteXSpace)}, 3)
			if options.Transfers <= 100_000 {
				c.check(t, engine.Memory{"a.csv": written(t, options.WriteCSV)}, 3)
			}
		})
	}
}

// check runs the case once for each of its long tails, of which it lists the first few pairs.
func (c referenceCase) check(t *testing.T, files engine.Memory, pairsListed int) {
	t.Helper()
	body := "data = \"*\"\n"
	for key, value := range c.Options {
		body += fmt.Sprintf("%s = %q\n", key, value)
	}
	for view, key := range map[string]string{"throughput": "window_ms", "in_flight": "inflight_window_ms"} {
		if expected, ok := c.Expected[view].(object); ok {
			body += fmt.Sprintf("%s = %v\n", key, expected["window_ms"])
		}
	}
	tails, _ := c.Expected["long_tail"].([]any)
	if tails == nil {
		compare(t, "", enginetest.Rows(t, enginetest.Run(t, Engine, body, files), "summary")[0], c.Expected)
	}
	// No option of a case changes how its files are read.
	reader := *Engine
	var read engine.Dataset
	reader.Load = func(p param.Set, files engine.Files) (_ engine.Dataset, err error) {
		if read == nil {
			read, err = load(p, files)
		}
		return read, err
	}
	for _, tail := range tails {
		body := body + fmt.Sprintf("min_latency_us = %v\nskip_ms = %v\n", tail.(object)["min_latency_us"], tail.(object)["skip_ms"])
		want := maps.Clone(c.Expected)
		want["long_tail"] = tail
		compare(t, "", describeRun(t, reader, body, files, pairsListed), want)
	}
}

// describeRun puts a run in the shape of the reference: from the report wherever that has
// the figure, and otherwise from the model.
func describeRun(t *testing.T, spy engine.Engine, body string, files engine.Memory, pairsListed int) object {
	t.Helper()
	var a *analysis
	var p param.Set
	spy.Run = func(given param.Set, data engine.Dataset) (*report.Report, error) {
		all, err := analyse(given, data.(profiles))
		if err != nil {
			return nil, err
		}
		if a == nil {
			a, p = all[0], given
		}
		return newReport(given, all), nil
	}
	r := enginetest.Run(t, &spy, body, files)

	sizes, tail, slow := enginetest.Rows(t, r, "sizes"), enginetest.Rows(t, r, "long_tail"), 0
	for _, pair := range tail {
		slow += pair["count"].(int)
	}
	if !a.bands.merged {
		for i := range sizes {
			sizes[i]["in_flight_series"] = everyWindow(&a.Bands[i].InFlight)
		}
	}
	got := object{
		"transfers": value(t, r, "transfers"), "total_bytes": value(t, r, "total_bytes"), "unknown_size": value(t, r, "unknown_size"),
		"zero_latency": value(t, r, "zero_latency"), "loopback": value(t, r, "loopback_transfers"),
		"t0_ns": strconv.FormatInt(a.Start, 10), "span_ns": int64(a.Span),
		"latency_us": object{"min": a.Latency.Min, "p50": value(t, r, "p50_us"), "p99": value(t, r, "p99_us"), "max": a.Latency.Max, "mean": a.Latency.Mean},
		"in_flight":  object{"window_ms": milliseconds(a.InFlight.Width), "windows": a.InFlight.Windows, "peak": value(t, r, "peak_in_flight"), "series": everyWindow(&a.InFlight)},
		"sizes":      sizes, "collectives": enginetest.Rows(t, r, "collectives"), "throughput": value(t, r, "peak_gbps"),
		"long_tail": object{"min_latency_us": p.Float("min_latency_us"), "skip_ms": p.Float("skip_ms"), "transfers": slow, "pairs": tail[:min(len(tail), pairsListed)]},
	}
	if s := a.Throughput; s != nil {
		got["throughput"] = object{
			"window_ms": milliseconds(s.Width), "windows": s.Windows, "series_gbps": everyWindow(s),
			"peak_gbps": value(t, r, "peak_gbps"), "mean_gbps": value(t, r, "mean_gbps"),
		}
	}
	return got
}

func value(t testing.TB, r *report.Report, name string) any {
	t.Helper()
	v, ok := r.Value(name)
	if !ok {
		t.Fatalf("no value %q", name)
	}
	return v.Value
}

func everyWindow(series *model.Series) []any {
	var values []any
	for run := range series.Runs() {
		values = append(values, slices.Repeat([]any{run.Value}, int(run.To-run.From))...)
	}
	return values
}

// compare checks all that want has, as decoded from JSON.
func compare(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case object:
		fields, _ := got.(object)
		for key, each := range want {
			if field, ok := fields[key]; ok {
				compare(t, path+"."+key, field, each)
			} else {
				t.Errorf("%s has no %s", path, key)
			}
		}
		return
	case []any:
		items, _ := got.([]any)
		rows, _ := got.([]object)
		for _, row := range rows {
			items = append(items, row)
		}
		if len(items) != len(want) {
			t.Errorf("%s has %d items, want %d", path, len(items), len(want))
			return
		}
		for i := range want {
			compare(t, fmt.Sprintf("%s[%d]", path, i), items[i], want[i])
		}
		return
	case float64:
		if number, ok := got.(float64); ok && math.Abs(number-want) <= max(1e-9, 1e-6*math.Abs(want)) || fmt.Sprint(got) == strconv.FormatFloat(want, 'f', -1, 64) {
			return
		}
	}
	if got != want {
		t.Errorf("%s = %v, want %v", path, got, want)
	}
}
