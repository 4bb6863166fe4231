package plan

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	scheduleengine "github.com/shardbook/shardbook/analyses/internal/engines/schedule"
	topologyengine "github.com/shardbook/shardbook/analyses/internal/engines/topology"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const pipelined = "model = 'llama-3.1-70b'\nnodes = 32\ntp = 8\npp = 4\n"

func value(t *testing.T, r *report.Report, name string) any {
	t.Helper()
	found, ok := r.Value(name)
	if !ok {
		t.Fatalf("no value %q", name)
	}
	return found.Value
}

func numberOf(t *testing.T, r *report.Report, name string) float64 {
	t.Helper()
	number, _ := units.Number(value(t, r, name))
	return number
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func noticed(r *report.Report, text string) bool {
	return slices.ContainsFunc(r.Notices, func(n report.Notice) bool { return strings.Contains(n.Text, text) })
}

func TestNoKeysGiveAScenarioThatFits(t *testing.T) {
	r := enginetest.Run(t, Engine, "", nil)
	if value(t, r, "fits") != true || value(t, r, "parameters") != int64(8_030_261_248) || len(r.Notices) > 0 {
		t.Errorf("%s %v", r.Summary, r.Notices)
	}
}

func TestValuesAgreeWithTablesAndEachOther(t *testing.T) {
	r := enginetest.Run(t, Engine, pipelined+"tokens = 15e12", nil)
	var seconds, allocated float64
	for _, row := range enginetest.Rows(t, r, "time") {
		seconds += row["seconds"].(float64)
	}
	for _, row := range enginetest.Rows(t, r, "memory") {
		if row["part"] != "reserve" {
			allocated += row["gib"].(float64)
		}
	}
	rate := 2048 * 2048 / seconds
	flops := 6*(80*855_638_016+128256*8192.0) + 12*80*8192*2048
	for name, want := range map[string]float64{
		"step_time_s": seconds, "peak_memory_gib": allocated, "tokens_per_s": rate, "days": 15e12 / rate / 86400,
		"mfu": rate * flops / (256 * 989e12), "headroom_gib": 80 - numberOf(t, r, "required_memory_gib"),
	} {
		if got := numberOf(t, r, name); !near(got, want) {
			t.Errorf("%s is %g, want %g", name, got, want)
		}
	}
	if numberOf(t, r, "step_time_low_s") >= seconds || numberOf(t, r, "step_time_high_s") <= seconds {
		t.Error("the range does not hold the estimate")
	}
}

func TestTuningKeysSpeedItUp(t *testing.T) {
	plain := numberOf(t, enginetest.Run(t, Engine, pipelined, nil), "step_time_s")
	for _, key := range []string{"overlap = true", "matmul_efficiency = 0.9", "attention_efficiency = 0.5", "gpu_tflops = 2000",
		"gpu_link_gb_per_s = 900", "gpu_memory_gb_per_s = 8000", "virtual_stages = 2", "strategy = 'zb1p'"} {
		if tuned := numberOf(t, enginetest.Run(t, Engine, pipelined+key, nil), "step_time_s"); tuned >= plain {
			t.Errorf("%s takes %g s, against %g s without", key, tuned, plain)
		}
	}
}

func TestNotices(t *testing.T) {
	for body, want := range map[string]string{
		"model = 'llama-3.1-70b'": "does not fit",
		"gpu_memory_gib = 65":     "tight",
		"model = 'deepseek-v3'\nnodes = 256\npp = 16\nep = 64\nglobal_batch = 15360\nstrategy = 'dualpipe'": "Routing is assumed to be even",
		"tp = 16":             "span nodes",
		"layers = 30\npp = 4": "30 layers do not divide",
		"pp = 2\nvirtual_stages = 2\nstrategy = '1f1b'": "no effect",
		"recompute = 'selective'":                       "changes nothing",
		"search = true\ngpu_memory_gib = 1":             "Add nodes",
	} {
		if r := enginetest.Run(t, Engine, body, nil); !noticed(r, want) {
			t.Errorf("%s: no notice says %q: %v", body, want, r.Notices)
		}
	}
}

func TestErrorsBlameADeclaredKey(t *testing.T) {
	for body, want := range map[string]string{
		"model = 'llama3-70b'":                             `"llama-3.1-70b"`,
		"model = 'llama-3.1-80b'":                          "choose from",
		"model = 'llama3.1-8b'":                            `did you mean "llama-3.1-8b"`,
		"model = 'meta-llama/Meta-Llama-3.1-70B-Instruct'": `did you mean "llama-3.1-70b"`,
		"model = 'gone/config.json'":                       "gone/config.json",
		"hidden = 1024":                                    "layers, hidden and heads",
		"tp = 3":                                           "try 2 or 4",
		"kv_heads = 5":                                     "try 4 or 8",
		"global_batch = 1000":                              "try 1024",
		"gradient_bytes = 3":                               "2 or 4",
		"experts = 4\nexperts_per_token = 5":               "from 1 to 4",
		"nodes = 1000000":                                  "GPUs",
		"search = true\nhold = 'tp'\ntp = 3":               "no layout is valid",
	} {
		_, err := enginetest.Try(Engine, body, nil)
		if problems := diag.From(err); len(problems) != 1 || !strings.Contains(err.Error(), want) || Engine.Params.Find(problems[0].Key[0]) == nil {
			t.Errorf("%s: got %#v, want %q", body, err, want)
		}
	}
}

func TestSearchDescribesItsFirstLayout(t *testing.T) {
	r := enginetest.Run(t, Engine, pipelined+"search = true", nil)
	rows := enginetest.Rows(t, r, "layouts")
	if value(t, r, "layouts") != len(rows) || rows[0]["pareto"] != true {
		t.Errorf("%d rows, the first %v", len(rows), rows[0])
	}
	var best param.Table
	for _, name := range Engine.Params.Find("hold").Choices {
		best = append(best, param.Entry{Key: name, Value: rows[0][name]})
	}
	alone := enginetest.Run(t, Engine, "model = 'llama-3.1-70b'\nnodes = 32\n"+best.TOML(), nil)
	for _, v := range alone.Values {
		if number, ok := v.Value.(float64); ok && !near(numberOf(t, r, v.Name), number) || !ok && value(t, r, v.Name) != v.Value {
			t.Errorf("%s is %v in the search and %v alone", v.Name, value(t, r, v.Name), v.Value)
		}
	}
	placed := enginetest.Run(t, topologyengine.Engine, "nodes = 32\norder = 'megatron'\n"+r.Derived["topology"].TOML(), nil)
	if value(t, placed, "dp") != rows[0]["dp"] {
		t.Errorf("the topology has dp = %v, the plan %v", value(t, placed, "dp"), rows[0]["dp"])
	}
}

func TestDerivedScheduleTakesAsLongAsThePlansPipeline(t *testing.T) {
	for _, strategy := range scheduleengine.StrategyNames() {
		// A vocabulary of one leaves out the output layer, which the plan adds after simulating.
		for vocab, tolerance := range map[string]float64{"vocab = 1": 1e-3, "": 0.02} {
			r := enginetest.Run(t, Engine, pipelined+"virtual_stages = 2\nstrategy = '"+strategy+"'\n"+vocab, nil)
			want := numberOf(t, r, "step_time_s")
			for _, row := range enginetest.Rows(t, r, "time") {
				if row["cause"] == "dp" || row["cause"] == "optimizer" {
					want -= row["seconds"].(float64)
				}
			}
			drawn, err := enginetest.Try(scheduleengine.Engine, r.Derived["schedule"].TOML(), nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := numberOf(t, drawn, "best_time") / 1000; math.Abs(got/want-1) > tolerance {
				t.Errorf("%s %s: the schedule takes %g s, the plan %g s", strategy, vocab, got, want)
			}
		}
	}
}

func TestWhatWasWorkedOutGivesTheSameScenario(t *testing.T) {
	first := enginetest.Run(t, Engine, "", nil)
	again := enginetest.Run(t, Engine, first.Settled.Without("model").TOML(), nil)
	if first.Settled.Get("layers") != 32 || !slices.Equal(first.Values, again.Values) {
		t.Errorf("%v gives %v, want %v", first.Settled, again.Values, first.Values)
	}
}

func TestExtremeValuesGiveAnErrorOrFiniteResults(t *testing.T) {
	random, answered := rand.New(rand.NewPCG(5, 6)), 0
	for range 600 {
		var raw param.Table
		for range 4 {
			spec := Engine.Params[random.IntN(len(Engine.Params))]
			var choices []any
			switch {
			case spec.Range != nil:
				choices = []any{spec.Range.Min, spec.Range.Max, min(2, spec.Range.Max)}
			case spec.Kind == param.Tables:
				choices = []any{param.Table{{Key: "step_time_s", Value: 1e-6}}, param.Table{{Key: "step_time_s", Value: 1e6}, {Key: "peak_memory_gib", Value: 1e6}}}
			case spec.Kind == param.Paths:
				continue
			case spec.Kind == param.Bool:
				choices = []any{true, false}
			default:
				choices = param.ListOf(slices.Concat(spec.Choices, spec.Examples))
			}
			raw = raw.With(param.Entry{Key: spec.Name, Value: choices[random.IntN(len(choices))]})
		}
		r, err := enginetest.Try(Engine, raw.TOML(), nil)
		if err != nil {
			continue
		}
		answered++
		_, err = json.Marshal(r.View(nil))
		if missing := slices.ContainsFunc(r.Values, func(v report.Value) bool { return v.Value == nil }); missing || err != nil {
			t.Fatalf("%s: %v, %v", raw.TOML(), r.Values, err)
		}
	}
	if answered < 200 {
		t.Errorf("only %d scenarios were valid", answered)
	}
}

func TestMeasuredRunsWorkAsWritten(t *testing.T) {
	var runs []struct {
		Quality  string
		Params   map[string]any
		Measured map[string]any
	}
	if err := json.Unmarshal(enginetest.Corpus(t, "reference/plan-runs.json"), &runs); err != nil {
		t.Fatal(err)
	}
	var errors []float64
	right := 0
	for _, run := range runs {
		var raw param.Table
		for key, value := range run.Params {
			raw = append(raw, param.Entry{Key: key, Value: value})
		}
		r, err := enginetest.Try(Engine, raw.TOML(), engine.Memory{})
		if err != nil {
			t.Fatalf("%v: %v", run.Params, err)
		}
		if value(t, r, "fits") != run.Measured["oom"] {
			right++
		}
		if seconds, timed := run.Measured["step_time_s"].(float64); timed && run.Quality == "clean" {
			errors = append(errors, math.Abs(numberOf(t, r, "step_time_s")/seconds-1))
		}
	}
	slices.Sort(errors)
	if median := errors[len(errors)/2]; median > 0.06 || right*100 < len(runs)*95 {
		t.Errorf("the engine's defaults give a median error of %.3f, and are right about fitting in %d of %d runs", median, right, len(runs))
	}
}
