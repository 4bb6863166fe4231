package leaderboard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const testdata = "../../../../testdata/leaderboard/"

type row = map[string]any

// A sample is a file with its entry in the reference.
type sample struct {
	*testing.T
	name  string
	files engine.Memory
	keys  string
	want  row
}

func openSample(t *testing.T, name string) sample {
	var reference map[string]any
	if err := json.Unmarshal(enginetest.Read(t, testdata+"reference.json"), &reference); err != nil {
		t.Fatal(err)
	}
	s := sample{T: t, name: name, files: engine.Memory{}, keys: fmt.Sprintf("data = %q\n", name), want: reference[name].(row)}
	if scores, ok := s.want["scores"].(string); ok {
		s.files[name], s.files[scores] = enginetest.Read(t, testdata+name), enginetest.Read(t, testdata+scores)
		s.keys += fmt.Sprintf("scores = %q\n", scores)
	} else {
		s.files[name] = enginetest.Corpus(t, "data/leaderboard/"+name)
	}
	return s
}

func (s sample) run() *report.Report { return enginetest.Run(s.T, Engine, s.keys, s.files) }

func (s sample) rows(keys string) []row {
	r, err := enginetest.Try(Engine, s.keys+keys, s.files)
	if err != nil {
		s.Fatal(err)
	}
	return enginetest.Rows(s.T, r, "rows")
}

// same compares percentages to 1e-5 and other numbers to a millionth of their size.
func same(t *testing.T, what string, got, want any) {
	t.Helper()
	a, gotNumber := units.Number(got)
	b, wantNumber := units.Number(want)
	tolerance := 1e-6 * math.Abs(b)
	if strings.HasSuffix(what, "_pct") {
		tolerance = 1e-5
	}
	if numbers := gotNumber && wantNumber; numbers && math.Abs(a-b) > tolerance || !numbers && got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

// sameRows compares the columns that the wanted rows have.
func sameRows(t *testing.T, what string, got []row, want []any) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d rows, want %d", what, len(got), len(want))
	}
	for i := range want {
		for column, value := range want[i].(row) {
			same(t, fmt.Sprintf("%s[%d].%s", what, i, column), got[i][column], value)
		}
	}
}

func having(rows []row, column string, value any) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r[column] != value })
}

func sortedBy(rows []row, column string, direction int) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int {
		return direction * cmp.Compare(a[column].(float64), b[column].(float64))
	})
}

func value(r *report.Report, name string) any {
	v, _ := r.Value(name)
	return v.Value
}

var referenceFilters = map[string]string{
	"score >= 50":                        "min_score = 50",
	"memory_mb <= 24576":                 "max_memory_mb = 24576",
	"memory_mb <= 81920":                 "max_memory_mb = 81920",
	`search "llama"`:                     `model_contains = "llama"`,
	`search "7B"`:                        `model_contains = "7B"`,
	"dtype in [bfloat16, float32]":       `dtype = ["bfloat16", "float32"]`,
	"quantization in [None]":             `quantization = "None"`,
	"optimization in [FlashAttentionV2]": `optimization = ["FlashAttentionV2"]`,
	"score >= 50 and memory_mb <= 8192 and quantization not None": `min_score = 50
max_memory_mb = 8192
quantization = ["AWQ.4bit+GEMM", "AWQ.4bit+GEMV", "BnB.4bit", "BnB.8bit", "GPTQ.4bit", "GPTQ.4bit+ExllamaV1", "GPTQ.4bit+ExllamaV2"]`,
}

func TestLLMPerfTablesMatchTheReference(t *testing.T) {
	for _, name := range []string{"synthetic-perf-report.csv", "llmperf-2024-03-a100.json", "llmperf-2024-03-rtx4090.json", "llmperf-2024-06-1xA100.csv"} {
		t.Run(name, func(t *testing.T) {
			s := openSample(t, name)
			r := s.run()
			rows := enginetest.Rows(t, r, "rows")
			s.checkCounts(r, rows)
			for filter, want := range s.want["rows_after_filter"].(row) {
				same(t, filter, len(s.rows(referenceFilters[filter])), want)
			}
			sameRows(t, "default order", rows[:5], s.want["top5_default_order"].([]any))
			same(t, "best_model", value(r, "best_model"), rows[0]["model"])
			sameRows(t, "fastest", sortedBy(rows, "decode_tps", -1)[:3], s.want["top3_by_decode_tps"].([]any))
			sameRows(t, "front", sortedBy(having(rows, "pareto", true), "e2e_s", 1), s.want["pareto_e2e_score"].([]any))
			same(t, "filtered front", len(having(s.rows("max_memory_mb = 8192"), "pareto", true)), s.want["pareto_e2e_score_count_when_memory_mb_le_8192"])
			same(t, "front of three", len(having(s.rows(`objectives = ["e2e_s", "score", "memory_mb"]`), "pareto", true)), s.want["pareto_e2e_score_memory_count"])
			s.checkSpeedups(r)
		})
	}
}

func (s sample) checkCounts(r *report.Report, rows []row) {
	configurations, stars := map[string]bool{}, 0
	for _, each := range rows {
		configurations[fmt.Sprintf("%q", []any{each["model"], each["backend"], each["dtype"], each["optimization"], each["quantization"]})] = true
	}
	for _, cells := range r.Table("rows").Rows {
		for _, cell := range cells {
			if rich, ok := cell.(report.Cell); ok && strings.HasSuffix(rich.Text, "*") {
				stars++
			}
		}
	}
	for name, got := range map[string]any{
		"rows":                 value(r, "rows"),
		"models":               value(r, "models"),
		"failed_runs":          value(r, "failed_runs"),
		"rows_in_file":         len(rows) + value(r, "failed_runs").(int),
		"starred_scores":       stars,
		"rows_without_score":   len(having(rows, "score", nil)),
		"rows_without_energy":  len(having(rows, "tokens_per_kwh", nil)),
		"rows_with_params_0":   len(having(rows, "params_b", nil)),
		"rows_repeating_a_key": len(rows) - len(configurations),
	} {
		if want, ok := s.want[name]; ok {
			same(s.T, name, got, want)
		}
	}
	for column, counts := range s.want["counts"].(row) {
		for label, want := range counts.(row) {
			same(s.T, column+" "+label, len(having(rows, column, label)), want)
		}
	}
}

func (s sample) checkSpeedups(r *report.Report) {
	speedups, byArch := enginetest.Rows(s.T, r, "speedups"), enginetest.Rows(s.T, r, "speedups_by_arch")
	variants := 0
	for _, kind := range s.want["speedups"].(row) {
		for variant, entry := range kind.(row) {
			variants++
			archs := entry.(row)["by_arch"].(row)
			delete(entry.(row), "by_arch")
			sameRows(s.T, variant, having(speedups, "variant", variant), []any{entry})
			same(s.T, variant+" architectures", len(having(byArch, "variant", variant)), len(archs))
			for arch, figures := range archs {
				want := figures.([]any)
				sameRows(s.T, variant+" "+arch, having(having(byArch, "variant", variant), "arch", arch),
					[]any{row{"pairs": want[0], "prefill_median_pct": want[1], "decode_median_pct": want[2]}})
			}
		}
	}
	same(s.T, "variants", len(speedups), variants)
}

func TestOptimumReportMatchesTheReference(t *testing.T) {
	s := openSample(t, "optimum-2023-llama7b-full_report.csv")
	r := s.run()
	rows := enginetest.Rows(t, r, "rows")
	same(t, "rows", len(rows), s.want["rows"])
	for _, batch := range s.want["batch_sizes"].([]any) {
		same(t, fmt.Sprint("runs of batch ", batch), len(having(rows, "batch_size", batch)), 5)
	}
	sameRows(t, "the file's first row", having(having(rows, "batch_size", 1.0), "experiment", "fp16"), s.want["first_row"].([]any))
	s.checkSpeedups(r)
}

func TestOptimumEmbeddingRunMatchesTheReference(t *testing.T) {
	s := openSample(t, "optimum-2024-benchmark.json")
	sameRows(t, "rows", enginetest.Rows(t, s.run(), "rows"), []any{row{
		"model": s.want["model"], "backend": s.want["backend"], "batch_size": s.want["batch"], "prefill_s": s.want["forward_p50_s"], "decode_tps": nil,
	}})
}

func TestServingAndLlamaBenchMatchTheReference(t *testing.T) {
	for _, name := range []string{"vllm-serve-results.json", "llama-bench-hip.jsonl", "llama-bench-rocwmma.jsonl", "llama-bench-qwen3-coder.csv"} {
		t.Run(name, func(t *testing.T) {
			s := openSample(t, name)
			want := s.want["values"].([]any)
			slices.SortStableFunc(want, func(a, b any) int { return cmp.Compare(a.(row)["prefill_s"].(float64), b.(row)["prefill_s"].(float64)) })
			sameRows(t, "rows", enginetest.Rows(t, s.run(), "rows"), want)
		})
	}
}

func TestMLPerfMatchesTheReference(t *testing.T) {
	s := openSample(t, "mlperf-summary_results.json")
	rows := enginetest.Rows(t, s.run(), "rows")
	same(t, "rows", len(rows), s.want["rows"])
	for _, entry := range s.want["groups"].([]any) {
		want := entry.(row)
		group := having(having(having(rows, "model", want["model"]), "scenario", want["scenario"]), "units", want["units"])
		same(t, "rows of the group", len(group), want["rows"])
		sameRows(t, "best", having(group, "rank", 1), []any{row{"result": want["best"], "platform": want["best_platform"], "pareto": true}})
	}
}
