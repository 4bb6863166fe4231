package vocabulary

import (
	"fmt"
	"strings"
	"testing"
)

func TestHeadings(t *testing.T) {
	for want, headings := range map[string]string{
		"measure ms lower":            "latency_ms|Time (ms)|latencyMs|old_ms|ms|Time / ms|TTFT [ms] ⏱️|latency_ms_p99|time_per_token_ms|Zeit (ms)|time in ms|eager (ms, lower is better)|Time (ms) ↓",
		"measure s lower":             "prefill_s|per_token_s|step_s|elapsed (sec)|seconds",
		"measure µs lower":            "new (us)|kernel_us|time (μs)",
		"measure tokens/s higher":     "tokens_per_s|tokens/s|Tokens per second|decode_tps|old_tokens_per_sec|tokens_s|Speed (tokens/s)",
		"measure tokens/s/gpu higher": "tokens_per_sec_per_gpu",
		"measure M tokens/s higher":   "Throughput (M tokens/s)",
		"measure $/1M tokens lower":   "Cost ($/1M tokens)",
		"measure img/s higher":        "img/s|img_sec",
		"measure TFLOPS higher":       "TFLOPS|triton_tflops|TFLOPs",
		"measure requests/s higher":   "qps",
		"measure GB/s higher":         "Triton (GB/s)|busbw_GBps|gb_per_s|memory_bandwidth_gb_s",
		"measure Gb/s higher":         "link_gbps|rate (Gb/s)|Gbps",
		"measure GB lower":            "memory_gb|VRAM (GB)",
		"measure GiB lower":           "peak_GiB|max_memory_gib",
		"measure s/it lower":          "speed (s/it)",
		"measure ms/token lower":      "ms_per_token",
		"measure ns/op lower":         "ns/op",
		"measure B/op lower":          "B/op",
		"measure tokens/kWh higher":   "Energy (tokens/kWh)",
		"measure errors/s lower":      "errors_per_s",
		"measure % higher":            "Accuracy (%)|mfu_pct|time_saved_pct",
		"measure  higher":             "throughput|accuracy|MMLU|memory_bandwidth|cache_hit_rate|RTFx|Average ⬆️|cost (higher is better)",
		"measure  lower":              "latency|val_loss|error_rate|rmse_error|perplexity|miss_rate|idle|Score ↓|Score (lower is better)",
		"measure  ":                   "compression_ratio|value",
		"spread ms ":                  "std_ms|latency_ms_std|err (ms)",
		"spread  ":                    "err|stddev|±",
		"ratio  higher":               "speedup|Speedup vs eager",
		"setting  ":                   "batch_size|seq_len|N|gpus_per_node|request_rate|tokens|run",
		"setting MB ":                 "size_mb|Message size (MB)",
		"setting requests/s ":         "target_qps",
		"time  ":                      "date|timestamp",
		"label  ":                     "run_id|commit",
		"  ":                          "cuBLAS|B|S|H|Params (B)|standard_gw|us_east|M/N",
	} {
		for heading := range strings.SplitSeq(headings, "|") {
			if h := Read(heading); fmt.Sprint(h.Role, " ", h.Unit, " ", h.Better) != want {
				t.Errorf("%q is %+v, want %q", heading, h.Meaning, want)
			}
		}
	}
}

func TestWordsThatOverrideTheUnitsDirection(t *testing.T) {
	for want, headings := range map[Direction]string{
		Lower: "failure rate (1/h)|dropped tokens/s|retransmits per second|page faults/s|failed requests/s|SLO violations/s|drop rate (%)|" +
			"bandwidth loss (GB/s)|MFU gap|retry latency (ms)|time to recover from failure (s)|capacity planning time (s)",
		Higher: "MTBF (h)|mttf_hours|time to first failure (h)|memory capacity (GB)|KV cache capacity (GiB)|" +
			"throughput during failure (tokens/s)|tokens/s with retries|token drop (tokens/s)|time to failure (s)|throughput under packet loss (GB/s)",
	} {
		for heading := range strings.SplitSeq(headings, "|") {
			if got := Read(heading).Better; got != want {
				t.Errorf("for %q, %q is better, want %q", heading, got, want)
			}
		}
	}
}

func TestAUnitsNameReadsAsTheSameUnit(t *testing.T) {
	for _, text := range []string{"us", "gbps", "GBps", "tps", "TFLOP/s", "MiB/s", "$/h", "tok/s/GPU", "×", "pct"} {
		unit, ok := ParseUnit(text)
		if again, _ := ParseUnit(unit.Name); !ok || again != unit {
			t.Errorf("%q is %+v, and its name is %+v", text, unit, again)
		}
	}
}

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		from, to    string
		value, want float64
	}{
		{"ms", "s", 120, 0.12}, {"GB", "MB", 14, 14000}, {"GiB", "MB", 1, 1073.741824}, {"us", "ms", 1250.5, 1.2505},
		{"M tokens/s", "tok/s", 2, 2e6}, {"ktok/s", "tps", 2, 2000}, {"$/1k tokens", "$/Mtok", 1, 1000},
		{"Gb/s", "GB/s", 400, 50}, {"GFLOPS", "TFLOP/s", 1500, 1.5}, {"tok/min", "tokens/s", 120, 2}, {"ms/op", "ns/op", 1, 1e6},
	} {
		if convert, ok := Conversion(c.from, c.to); !ok || convert(c.value) != c.want {
			t.Errorf("%v %s is not %v %s", c.value, c.from, c.want, c.to)
		}
	}
	for _, pair := range [][2]string{{"ms", "MB"}, {"img/s", "tokens/s"}, {"$", "€"}, {"s/it", "it/s"}, {"", "ms"}} {
		if _, ok := Conversion(pair[0], pair[1]); ok {
			t.Errorf("%s converts to %s", pair[0], pair[1])
		}
	}
}

func TestBounds(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"min_ms", "mean_ms"}: true, {"Triton-max", "Triton"}: true, {"max", "latency_ms"}: true,
		{"max_memory_mb", "latency_ms"}: false, {"min_ms", "max_ms"}: false, {"mean_ms", "min_ms"}: false,
	} {
		if Read(pair[0]).Bounds(Read(pair[1])) != want {
			t.Errorf("%s bounds %s: want %v", pair[0], pair[1], want)
		}
	}
}
