package plan

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
)

func TestCurrentRunsWorkAsWritten(t *testing.T) {
	var runs []struct {
		Score    bool
		Params   param.Table
		Measured map[string]any
	}
	if err := json.Unmarshal(enginetest.Corpus(t, "reference/plan-runs-2.json"), &runs); err != nil {
		t.Fatal(err)
	}
	errors, scored, fitting := map[bool][]float64{}, 0, 0
	for _, run := range runs {
		r, err := enginetest.Try(Engine, run.Params.TOML(), nil)
		if err != nil {
			t.Fatalf("%v: %v", run.Params, err)
		}
		if !run.Score {
			continue
		}
		if scored++; value(t, r, "fits") == true {
			fitting++
		}
		sparse := value(t, r, "parameters") != value(t, r, "active_parameters")
		errors[sparse] = append(errors[sparse], math.Abs(numberOf(t, r, "step_time_s")/run.Measured["step_time_s"].(float64)-1))
	}
	for sparse, limit := range map[bool]float64{false: 0.08, true: 0.15} {
		if slices.Sort(errors[sparse]); errors[sparse][len(errors[sparse])/2] > limit {
			t.Errorf("with experts = %v, the median error is %.3f", sparse, errors[sparse][len(errors[sparse])/2])
		}
	}
	if fitting*10 < scored*9 {
		t.Errorf("only %d of %d runs fit", fitting, scored)
	}
}

// torchtitan's benchmarks report the reserved memory of these two runs.
func TestTheReserveIsNearWhatTorchtitanReserved(t *testing.T) {
	const sharded = "zero = 3\nrecompute = 'full'\n"
	for body, reserved := range map[string]float64{
		"model = 'llama-3.1-70b'\nnodes = 32\nseq_len = 8192\nglobal_batch = 512\nmicro_batch = 16\ntp = 8": 72,
		"model = 'llama-3.1-8b'\nnodes = 1\nseq_len = 32768\nglobal_batch = 8":                              84,
	} {
		if got := valueOf(t, sharded+body, "required_memory_gib"); !within(got, reserved, 0.15) {
			t.Errorf("%s: needs %.1f GiB, and the run reserved %g", body, got, reserved)
		}
	}
}

const deepSeek = "model = 'deepseek-v3'\nnodes = 256\nseq_len = 4096\nglobal_batch = 15360\nprecision = 'fp8'\noverlap = true\n"

func TestDeepSeekV3FitsInItsOwnLayout(t *testing.T) {
	r := enginetest.Run(t, Engine, deepSeek+`pp = 16
ep = 64
strategy = "dualpipe"
mtp_layers = 1
moment_bytes = 2
recompute = "selective"
recompute_modules = ["layernorm", "mla_up_proj", "moe_act"]`, nil)
	if value(t, r, "fits") != true {
		t.Error(r.Summary)
	}
}

func TestEveryChoiceOfASearchCanBeTypedIn(t *testing.T) {
	const small = "model = 'deepseek-v2-lite'\nnodes = 2\nseq_len = 4096\nglobal_batch = 32\ngpu_memory_gib = 40\n"
	r := enginetest.Run(t, Engine, small+"search = true\nzero = 3", nil)
	if other := enginetest.Run(t, Engine, small+"search = true", nil); !slices.Equal(r.Values, other.Values) {
		t.Errorf("zero, which is not held, changes the search: %v against %v", r.Values, other.Values)
	}
	table, seen := r.Table("layouts"), ""
	for i, row := range enginetest.Rows(t, r, "layouts")[:len(table.Changes)] {
		alone, err := enginetest.Try(Engine, small+table.Changes[i].TOML(), nil)
		if err != nil || !near(numberOf(t, alone, "step_time_s"), row["step_time_s"].(float64)) || noticed(alone, "cannot start") {
			t.Fatalf("%v, typed in, gives %v, %v", row, alone, err)
		}
		if seen += row["recompute_modules"].(string); row["etp"] != row["tp"] {
			seen += "etp"
		}
	}
	if !strings.Contains(seen, "moe_act") || !strings.Contains(seen, "etp") {
		t.Errorf("the search used only %q of the choices for experts", seen)
	}
	for _, row := range enginetest.Rows(t, r, "ruled_out") {
		if row["reason"] == "does not fit in memory" && !strings.Contains(row["example"].(string), "ZeRO") {
			t.Errorf("the nearest miss is %q", row["example"])
		}
	}
}
