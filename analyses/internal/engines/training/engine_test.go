package training

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/synthetic/joblog"
	"github.com/shardbook/shardbook/analyses/units"
)

// want holds values by name. Nil is a missing one.
type want map[string]any

func (w want) check(t *testing.T, r *report.Report, tolerance float64) {
	t.Helper()
	for name, expected := range w {
		got, exists := r.Value(name)
		a, isNumber := units.Number(got.Value)
		b, wantsNumber := units.Number(expected)
		if !exists || isNumber != wantsNumber || math.Abs(a-b) > tolerance*math.Abs(b) {
			t.Errorf("%s is %v, want %v", name, got.Value, expected)
		}
	}
}

func logOf(t testing.TB, o joblog.Options) []byte {
	var log bytes.Buffer
	if err := o.Write(&log); err != nil {
		t.Fatal(err)
	}
	return log.Bytes()
}

func analyse(t *testing.T, log, keys string) *report.Report {
	t.Helper()
	return enginetest.Run(t, Engine, "data = 'log'\n"+keys, engine.Memory{"log": []byte(log)})
}

func says(r *report.Report, text string) bool {
	return slices.ContainsFunc(r.Notices, func(n report.Notice) bool { return strings.Contains(n.Text, text) })
}

func TestRealLogsGiveTheReferenceValues(t *testing.T) {
	var reference map[string]want
	if err := json.Unmarshal(enginetest.Corpus(t, "reference/training.json"), &reference); err != nil {
		t.Fatal(err)
	}
	for name, values := range reference {
		t.Run(name, func(t *testing.T) {
			runs, _ := values["runs"].(map[string]any)
			delete(values, "runs")
			for label, run := range runs {
				for key, value := range run.(map[string]any) {
					values[label+"."+key] = value
				}
			}
			r := analyse(t, string(enginetest.Corpus(t, "data/training/"+name)), "")
			if values.check(t, r, 1e-9); says(r, "left out") {
				t.Errorf("lines were left out: %v", r.Notices)
			}
		})
	}
}

func TestPlantedEventsAndTheirCosts(t *testing.T) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	if err := joblog.PostMortem.Write(writer); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	r := analyse(t, zipped.String(), "planned_step_time_s = 3.0\ngpu_tflops = 1000")
	const step, lost = 3.615, (190+130)*3.615 + 1100 + 720
	want{"steps": 300, "restarts": 2, "spikes": 2, "stalls": 1, "nonfinite": 3}.check(t, r, 0)
	want{
		"median_step_time_s": step, "restart_cost_s": lost, "stall_cost_s": joblog.StallSeconds, "plan_error": 3/step - 1,
		"goodput": (3000*step + 120) / (3000*step + 120 + lost), "tokens_per_s": 8192 * 256 / step, "mfu": 0.467, "peak_memory_gib": 46,
	}.check(t, r, 0.005)
	var events []string
	for _, e := range enginetest.Rows(t, r, "events") {
		events = append(events, fmt.Sprint(e["kind"], " ", e["step"]))
	}
	if got := strings.Join(events, ", "); got != "stall 520, spike 840, spike 1380, nonfinite 1420, restart 1260, restart 2260" {
		t.Errorf("the events are %s", got)
	}
	if !strings.HasPrefix(r.Summary, "3.61 s a step, 20% slower than planned; 2 restarts cost 50 minutes;") {
		t.Errorf("the summary is %q", r.Summary)
	}
	if rows := enginetest.Rows(t, r, "steps"); len(rows) != 300 || rows[141]["step"] != int64(1420) || rows[141]["loss"] == nil {
		t.Errorf("the steps after a restart did not replace those before it")
	}
}

func TestNothingToJudgeIsMissing(t *testing.T) {
	r := analyse(t, "step,loss\n1,2.5\n", "")
	want{"steps": 1, "restarts": nil, "spikes": nil, "stalls": nil, "goodput": nil, "mfu": nil, "plan_error": nil, "skipped_steps": nil}.check(t, r, 0)
	if strings.Contains(r.Summary, "spikes") {
		t.Errorf("the summary claims too much: %q", r.Summary)
	}
}

func TestWarmUpIsLeftOutOfRatesOnly(t *testing.T) {
	r := analyse(t, "step,loss,step_time_s\n0,5,90\n1,4,80\n2,3,2\n", "skip_steps = 2\nseq_len = 100\nglobal_batch = 4\ngpus = 2")
	want{"steps": 3, "median_step_time_s": 2, "tokens_per_s": 200, "tokens_per_s_per_gpu": 100}.check(t, r, 0)
}

func TestFilesBecomeRuns(t *testing.T) {
	log := func(loss float64, from, to int) (text []byte) {
		for step := from; step <= to; step++ {
			text = fmt.Appendf(text, "completed step: %d, seconds: %.3f, loss: %.3f\n", step, loss, loss+1/float64(step))
		}
		return text
	}
	files := engine.Memory{
		"parts/job-998.out": log(2, 1, 30), "parts/job-1002.out": log(2, 21, 50), "parts/notes.txt": []byte("no steps"),
		"two/a.log": log(2, 1, 20), "two/b.log": log(1, 1, 10), "ranks/0.log": log(2, 1, 19), "ranks/1.log": log(2, 1, 20),
	}
	for body, values := range map[string]want{
		`data = "parts"`:           {"runs": 1, "steps": 50, "restarts": 1, "restart_cost_s": 20},
		`data = "two/*"`:           {"runs": 2, "a.steps": 20, "b.steps": 10, "steps": 20},
		`data = { one = "two/*" }`: {"runs": 1, "one.steps": 10, "restarts": 0},
		`data = "ranks"`:           {"runs": 1, "steps": 20},
		`data = { x = "parts/*.out", y = "two/b.log" }`: {"x.last_step": 50, "y.median_step_time_s": 1},
	} {
		t.Run(body, func(t *testing.T) { values.check(t, enginetest.Run(t, Engine, body, files), 0) })
	}
	summary := enginetest.Run(t, Engine, `data = "two/*"`, files).Summary
	if !strings.Contains(summary, "At step 10, the last that all runs reached, b has the lowest loss, 1.1. b is fastest, with 2.00× the steps a second of a.") {
		t.Errorf("the summary is %q", summary)
	}
}

func TestAGuessIsInTheSummary(t *testing.T) {
	const table = "step,actor_loss,critic_loss\n1,5,9\n2,4,8\n"
	if r := analyse(t, table, ""); !strings.Contains(r.Summary, `assuming that "actor_loss" is the training loss`) || !says(r, "Set loss") {
		t.Errorf("got %q and %v", r.Summary, r.Notices)
	}
	r := analyse(t, table, "loss = 'critic_loss'")
	if (want{"final_loss": 8}).check(t, r, 0); strings.Contains(r.Summary, "assuming") {
		t.Errorf("the summary is %q", r.Summary)
	}
}

func TestErrorsNameTheCure(t *testing.T) {
	const table = "step,loss,lr\n1,2,0.1\n2,1,0.2\n"
	for _, c := range []struct{ log, keys, message string }{
		{"", "", "training reads the output of Megatron-LM"},
		{"Starting step one\nDone.\n", "", "has no training steps"},
		{"name,latency_ms\na,1\n", "", "has no training steps"},
		{"x\n iteration 1/ 5 | lm loss: 1.x2 |\n", "", "log:2"},
		{"step,reward\n1,2\n", "", "set loss to the column"},
		{"step,loss\n1,2\n2,oops\n3,1\n", "", "log:3"},
		{table, "metrics = ['learning_rat']", `did you mean "learning_rate"`},
		{table, "loss = 'los'", `did you mean "loss"`},
		{table, "x = 'tokens'", "set seq_len and global_batch"},
		{table, "x = 'time'", "neither timestamps nor step times"},
		{table, "planned_range_s = [1]", "two numbers"},
	} {
		if _, err := enginetest.Try(Engine, "data = 'log'\n"+c.keys, engine.Memory{"log": []byte(c.log)}); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%q with %q: got %v, want %q", c.log, c.keys, err, c.message)
		}
	}
}

func TestOnlyWhatIsUsedIsPublished(t *testing.T) {
	p, _ := Engine.Params.Decode("training", param.Table{{Key: "data", Value: "home/log"}, {Key: "metrics", Value: "reward"}})
	data, err := Engine.Read(p, engine.Memory{"home/log": []byte("step,loss,reward,entropy,host,gpu17/temp\n1,2,3,4,secret,5\n2,1,3,4,secret,5\n")})
	if err != nil {
		t.Fatal(err)
	}
	packed, columns, err := data.Pack(p)
	if err != nil || !slices.Equal(columns, []string{"step", "loss", "reward"}) {
		t.Errorf("it publishes %v (%v)", columns, err)
	}
	for _, private := range []string{"secret", "home", "host", "gpu17"} {
		if bytes.Contains(packed, []byte(private)) {
			t.Errorf("%q is published", private)
		}
	}
}

func TestALongRunStaysSmallAndShowsEverySpike(t *testing.T) {
	o := joblog.Options{Steps: 120_000}
	for step := 1000; step < o.Steps; step += 7001 {
		o.Spikes = append(o.Spikes, step, step+40)
	}
	r, err := enginetest.Try(Engine, "data = 'log'", engine.Memory{"log": logOf(t, o)})
	if err != nil {
		t.Fatal(err)
	}
	want{"spikes": len(o.Spikes), "stalls": 0}.check(t, r, 0)
	view := r.View(nil)
	if encoded, _ := json.Marshal(view); len(encoded) > 900_000 {
		t.Errorf("the report takes %d bytes", len(encoded))
	}
	for _, step := range o.Spikes {
		if !bytes.Contains(view.Blocks[0].Chart.Data, fmt.Appendf(nil, "[%d,", step)) {
			t.Errorf("the spike at step %d is not drawn", step)
		}
	}
}

func TestRandomRestartsAgreeWithAPlainCount(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 3))
		var log []byte
		losses, restarts, step, lines := map[int]float64{}, 0, 1, 1+random.IntN(4000)
		for line := range lines {
			if step++; line > 0 && step > 4 && random.IntN(300) == 0 {
				step, restarts = 2+random.IntN(step-3), restarts+1
			}
			losses[step] = float64(1+random.IntN(9000)) / 1000
			log = fmt.Appendf(log, "%s completed step: %d, seconds: 2.000, loss: %.3f\n", time.Unix(int64(1.8e9+2*line), 0).UTC().Format(time.DateTime), step, losses[step])
		}
		last := slices.Max(slices.Collect(maps.Keys(losses)))
		r, err := enginetest.Try(Engine, "data = 'log'", engine.Memory{"log": log})
		if err != nil {
			t.Fatal(err)
		}
		want{
			"steps": len(losses), "restarts": restarts, "last_step": last, "final_loss": losses[last], "min_loss": slices.Min(slices.Collect(maps.Values(losses))),
			"goodput": float64(step-1) / float64(lines), "restart_cost_s": 2 * (lines - (step - 1)),
		}.check(t, r, 1e-9)
	}
}
