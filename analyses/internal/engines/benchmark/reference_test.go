package benchmark

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/report"
)

// reference decodes one section of the expected values.
func reference[T any](t *testing.T, section string) (values T) {
	t.Helper()
	var sections map[string]json.RawMessage
	if err := json.Unmarshal(enginetest.Read(t, "../../../../testdata/benchmark/reference.json"), &sections); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(sections[section], &values); err != nil {
		t.Fatal(err)
	}
	return values
}

func corpus(t *testing.T, names ...string) engine.Memory {
	files := engine.Memory{}
	for _, name := range names {
		files[name] = enginetest.Corpus(t, "data/benchmark/"+name)
	}
	return files
}

func runCorpus(t *testing.T, name, keys string) *report.Report {
	t.Helper()
	return enginetest.Run(t, Engine, fmt.Sprintf("data = %q\n%s", name, keys), corpus(t, name))
}

func TestSwitchbackReference(t *testing.T) {
	type batch struct {
		Size      int       `json:"batch_size"`
		Baseline  []float64 `json:"baseline_ms"`
		Candidate []float64 `json:"candidate_ms"`
		TimeSaved []float64 `json:"time_saved_pct"`
		Ratio     []float64
	}
	want := reference[struct {
		File   string
		X      []int
		Panel1 struct {
			Series []struct {
				Label string
				Y     []float64
			}
		}
		Panel2  struct{ Series []batch }
		Omitted batch `json:"not_in_original_figure"`
	}](t, "switchback")

	r := runCorpus(t, want.File, `recipe = "switchback"`)
	wantNotices(t, r)
	if left, right := len(r.Table("series").Rows), len(r.Table("comparison").Rows); left != 66 || right != 24 {
		t.Errorf("the panels have %d and %d points, want 66 and 24", left, right)
	}
	for _, series := range want.Panel1.Series {
		for i, x := range want.X {
			near(t, row(t, r, "series", "series", series.Label, "x", x)["value"], series.Y[i])
		}
	}
	wantBatch := func(r *report.Report, b batch) {
		for i, x := range want.X {
			got := row(t, r, "comparison", "group", b.Size, "x", x)
			near(t, got["time_saved_pct"], b.TimeSaved[i])
			near(t, got["ratio"], b.Ratio[i])
			near(t, got["baseline_value"], b.Baseline[i])
			near(t, got["candidate_value"], b.Candidate[i])
		}
	}
	spelledOut := runCorpus(t, want.File, `derive = { dim = "min(dim_in, dim_out)" }
		x = "dim"
		aggregate = "mean"
		group_by = "batch_size"
		baseline = "a"
		series = { a = "time_standard", b = "time_global" }`)
	for _, b := range want.Panel2.Series {
		wantBatch(r, b)
		wantBatch(spelledOut, b)
	}
	wantBatch(runCorpus(t, want.File, "recipe = \"switchback\"\nwhere = { batch_size = 8192 }"), want.Omitted)
}

func TestNCCLReference(t *testing.T) {
	for file, runs := range reference[map[string][]struct {
		Test        string
		Ranks, Rows int
		Empty       int                `json:"rows_with_size_0"`
		Last        map[string]float64 `json:"last_row"`
		Peak        float64            `json:"peak_busbw"`
		PeakSize    float64            `json:"peak_at_size"`
	}](t, "nccl") {
		for _, want := range runs {
			if want.Rows == 0 {
				wantError(t, fmt.Sprintf("data = %q", file), corpus(t, file), "has no rows of measurements (read as nccl): "+want.Test+" stopped on an error")
				continue
			}
			if want.Test == "" {
				want.Test = file
			}
			only := fmt.Sprintf("where = { test = %q, ranks = %d }\n", want.Test, want.Ranks)
			r := runCorpus(t, file, only)
			wantValues(t, r, "peak", want.Peak, "failed_checks", 0)
			near(t, row(t, r, "series", "x", want.PeakSize)["value"], want.Peak)
			if got := samples(t, r); got != want.Rows {
				t.Errorf("%s: %d rows, want %d", want.Test, got, want.Rows)
			}
			if want.Empty > 0 {
				near(t, row(t, r, "series", "x", 0)["n"], float64(want.Empty))
				wantNotices(t, r, "log axis leaves out 1 point")
			}
			for column, value := range want.Last {
				near(t, row(t, runCorpus(t, file, only+"y = '"+column+"'"), "series", "series", want.Test, "x", want.Last["size"])["value"], value)
			}
		}
	}
}

func TestGoogleBenchmarkReference(t *testing.T) {
	for file, want := range reference[map[string]struct {
		Samples int
		Errors  []string
		Medians map[string]float64 `json:"median_real_time_ns"`
	}](t, "google_benchmark") {
		r := runCorpus(t, file, "")
		wantNotices(t, r, want.Errors...)
		wantValues(t, r, "failed_checks", len(want.Errors))
		if got := samples(t, r); got != want.Samples {
			t.Errorf("%s: %d samples, want %d", file, got, want.Samples)
		}
		for name, median := range want.Medians {
			near(t, row(t, r, "series", "x", name)["value"], median)
		}
	}
}

func TestPytestAndHyperfineReference(t *testing.T) {
	for _, section := range []string{"pytest_benchmark", "hyperfine"} {
		for file, benchmarks := range reference[map[string][]struct {
			Name, Command      string
			Params, Parameters map[string]any
			Median             float64 `json:"median_s"`
			Mean               float64 `json:"mean_s"`
		}](t, section) {
			means := runCorpus(t, file, `aggregate = "mean"`)
			for _, want := range benchmarks {
				var conditions []string
				for _, parameters := range []map[string]any{want.Params, want.Parameters} {
					for name, value := range parameters {
						conditions = append(conditions, fmt.Sprintf("%s = '%v'", name, value))
					}
				}
				medians := runCorpus(t, file, "where = {"+strings.Join(conditions, ", ")+"}")
				near(t, row(t, medians, "series", "x", want.Name+want.Command)["value"], want.Median)
				near(t, row(t, means, "series", "x", want.Name+want.Command)["value"], want.Mean)
			}
		}
	}
}

func TestTritonReference(t *testing.T) {
	for file, want := range reference[map[string]struct {
		Rows   int
		Series []string
		At4096 map[string]float64 `json:"at_N_4096"`
		Versus map[string]float64 `json:"TritonGPU_vs_TorchNativeGPU"`
	}](t, "triton") {
		r := runCorpus(t, file, "")
		if got := samples(t, r); got != want.Rows*len(want.Series) {
			t.Errorf("%d values, want %d", got, want.Rows*len(want.Series))
		}
		for _, series := range want.Series {
			near(t, row(t, r, "series", "series", series, "x", 4096)["value"], want.At4096[series])
		}
		r = runCorpus(t, file, "better = 'higher'\nbaseline = 'TorchNativeGPU'\ncandidate = 'TritonGPU'")
		wantValues(t, r, "geomean_ratio", want.Versus["geomean_ratio"], "worst_ratio", want.Versus["min_ratio"], "best_ratio", want.Versus["max_ratio"])
	}
}

func TestGoTestReference(t *testing.T) {
	sections := reference[map[string]json.RawMessage](t, "go_test")
	for file, raw := range sections {
		var benchmarks map[string]struct {
			Samples float64
			Median  map[string]float64
		}
		if !strings.HasSuffix(file, ".txt") {
			continue
		} else if err := json.Unmarshal(raw, &benchmarks); err != nil {
			t.Fatal(err)
		}
		for name, want := range benchmarks {
			for unit, median := range want.Median {
				got := row(t, runCorpus(t, file, "y = '`"+unit+"`'"), "series", "x", name)
				near(t, got["value"], median)
				near(t, got["n"], want.Samples)
			}
		}
	}
	var want struct {
		Ratio     map[string]float64
		TimeSaved map[string]float64 `json:"time_saved_pct"`
		Geomean   float64            `json:"geomean_ratio"`
	}
	if err := json.Unmarshal(sections["old_vs_new"], &want); err != nil {
		t.Fatal(err)
	}
	r := enginetest.Run(t, Engine, "data = { old = 'gobench-old.txt', new = 'gobench-new.txt' }\nbaseline = 'old'", corpus(t, "gobench-old.txt", "gobench-new.txt"))
	wantValues(t, r, "geomean_ratio", want.Geomean)
	for name, ratio := range want.Ratio {
		got := row(t, r, "comparison", "x", name)
		near(t, got["ratio"], ratio)
		near(t, got["time_saved_pct"], want.TimeSaved[name])
		benchstat := map[bool]string{true: "0.446 true", false: "0.000 false"}[strings.Contains(name, "gob")]
		if verdict := fmt.Sprintf("%.3f %v", got["p_value"], got["within_noise"]); verdict != benchstat {
			t.Errorf("%s: p and within_noise are %s, want %s", name, verdict, benchstat)
		}
	}
}
