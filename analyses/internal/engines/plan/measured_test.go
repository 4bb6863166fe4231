package plan

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

func within(got, want, share float64) bool { return math.Abs(got/want-1) <= share }

func valueOf(t *testing.T, body, name string) float64 {
	t.Helper()
	return numberOf(t, enginetest.Run(t, Engine, body, nil), name)
}

func width(t *testing.T, r *report.Report) float64 {
	t.Helper()
	return numberOf(t, r, "step_time_high_s") / numberOf(t, r, "step_time_low_s")
}

func TestAMeasuredRunIsReproducedAndNarrowsTheRange(t *testing.T) {
	usual := enginetest.Run(t, Engine, pipelined, nil)
	seconds, memory := 1.3*numberOf(t, usual, "step_time_s"), 1.1*numberOf(t, usual, "peak_memory_gib")
	measured := fmt.Sprintf("measured = { step_time_s = %g, peak_memory_gib = %g, tp = 8, gpu = 'h100-sxm' }\n", seconds, memory)
	same := enginetest.Run(t, Engine, pipelined+measured, nil)
	if !within(numberOf(t, same, "step_time_s"), seconds, 0.01) || !within(numberOf(t, same, "peak_memory_gib"), memory, 0.01) {
		t.Errorf("measured %g s and %g GiB, but: %v", seconds, memory, same.Values)
	}
	if row := enginetest.Rows(t, same, "measured")[0]; !within(row["left_out_error"].(float64), 1/1.3-1, 1e-6) {
		t.Errorf("without the only run, the estimate should be the usual one: %v", row)
	}
	otherLayout := enginetest.Run(t, Engine, strings.Replace(pipelined, "tp = 8", "tp = 4", 1)+measured, nil)
	otherGPU := enginetest.Run(t, Engine, pipelined+"gpu = 'b200'\n"+measured, nil)
	if a, b, c, d := width(t, same), width(t, otherLayout), width(t, otherGPU), width(t, usual); !(a < b && b < c && c <= d*(1+1e-9)) {
		t.Errorf("the ranges span %.3f for that run, %.3f for another layout, %.3f for another GPU and %.3f uncalibrated", a, b, c, d)
	}
}

// The runs come from a cluster whose links are a third as fast as the plan believes. No common factor explains them.
func TestMeasuredRunsTellTrafficFromComputation(t *testing.T) {
	const base, slow = "model = 'llama-3.1-8b'\nnodes = 4\nglobal_batch = 256\n", "gpu_link_gb_per_s = 150\ninter_node_gbps = 133\n"
	var entries []string
	for _, tp := range []int{1, 2, 8} {
		entries = append(entries, fmt.Sprintf("{ tp = %d, step_time_s = %g }", tp, valueOf(t, fmt.Sprint(base, slow, "tp = ", tp), "step_time_s")))
	}
	truth, usual := valueOf(t, base+slow+"tp = 4", "step_time_s"), valueOf(t, base+"tp = 4", "step_time_s")
	r := enginetest.Run(t, Engine, base+"tp = 4\nmeasured = ["+strings.Join(entries, ", ")+"]", nil)
	if got := numberOf(t, r, "step_time_s"); !within(got, truth, 0.05) || within(usual, truth, 0.15) ||
		truth < numberOf(t, r, "step_time_low_s") || truth > numberOf(t, r, "step_time_high_s") {
		t.Errorf("the truth is %g s and the usual estimate %g s, but: %v", truth, usual, r.Values[:5])
	}
}

// A sweep, a reader and a later directive all start from the parameters as they were first decoded.
func TestAMeasuredRunStaysWhereItWasWritten(t *testing.T) {
	written, _ := param.ParseTOML(pipelined+"measured = [{ step_time_s = 9 }]", 1)
	first, _ := Engine.Params.Decode("plan", written)
	changed := first.Table().With(param.Entry{Key: "nodes", Value: 64}, param.Entry{Key: "overlap", Value: true})
	want := valueOf(t, "model = 'llama-3.1-70b'\nnodes = 64\ntp = 8\npp = 4\noverlap = true\nmeasured = [{ step_time_s = 9, nodes = 32, overlap = false }]", "step_time_s")
	if got := valueOf(t, changed.TOML(), "step_time_s"); !near(got, want) || got > 6 {
		t.Errorf("on twice the nodes a step takes %g s, want %g s", got, want)
	}
}

func TestAMeasuredRunIsFilledFromTheJob(t *testing.T) {
	files := engine.Memory{"job.sh": []byte(exampleJob)}
	r := enginetest.Run(t, Engine, "job = 'job.sh'\nmeasured = [{ step_time_s = 0.5 }, { tp = 4, step_time_s = 1 }]", files)
	if rows := enginetest.Rows(t, r, "measured"); !strings.HasPrefix(rows[0]["layout"].(string), "tp 2") || !strings.HasPrefix(rows[1]["layout"].(string), "tp 4") {
		t.Errorf("the runs are %v", rows)
	}
}

func TestBadMeasuredRunsSayWhich(t *testing.T) {
	for entry, want := range map[string]string{
		"{ tp = 2 }":                                  "run 2: give its step_time_s",
		"{ step_time = 3 }":                           `did you mean "step_time_s"`,
		"{ step_time_s = -1 }":                        "run 2: step_time_s must be at least",
		"{ step_time_s = 3, tp = 3 }":                 "run 2: tp = 3 does not divide",
		"{ step_time_s = 3, model = 'b/config.json'}": "run 2 names its own model file",
		"3": "must be a table",
	} {
		if _, err := enginetest.Try(Engine, "measured = [{ step_time_s = 9 }, "+entry+"]", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
	if r := enginetest.Run(t, Engine, "measured = [{ step_time_s = 9000 }]", nil); !noticed(r, "Check its keys and its unit") {
		t.Errorf("milliseconds pass unremarked: %v", r.Notices)
	}
}
