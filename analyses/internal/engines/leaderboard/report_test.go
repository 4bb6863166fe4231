package leaderboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	synthetic "github.com/shardbook/shardbook/analyses/synthetic/board"
)

const header = "model,dtype,optimization,quantization,prefill_s,decode_tps,e2e_s,memory_mb,tokens_per_kwh,Open LLM Score (%)\n"

var twoMachines = memory(
	"big", header+"large,float16,None,None,0.4,20,12,30000,1000.9,70\nlarge,float16,SDPA,None,0.2,25,10,30000,,70\nlarge,float16,None,AWQ,0.8,10,25,9000,,70\nsmall,float32,None,None,0.1,90,3,2000,,40.5\n",
	"little", header+"small,bfloat16,SDPA,None,0.2,50,5,1000,,40.5\n",
)

func onTwoMachines(t *testing.T, keys string) *report.Report {
	t.Helper()
	return enginetest.Run(t, Engine, "data = { H100 = 'big', NA = 'little' }\n"+keys, twoMachines)
}

func blocksAt(r *report.Report, name string, tabs ...string) []report.Block {
	return slices.DeleteFunc(r.View([]string{name}).Blocks, func(b report.Block) bool { return !slices.Equal(b.Tabs, tabs) })
}

func TestTabs(t *testing.T) {
	var tabs []string
	for _, block := range onTwoMachines(t, "about = 'Us'\ncitation = '@misc{x}'\nmodel_contains = 'nothing'").View(nil).Blocks {
		if path := strings.Join(block.Tabs, "/"); !slices.Contains(tabs, path) {
			tabs = append(tabs, path)
		}
		if block.Name != "reading" && (block.Chart != nil || block.Table != nil || block.Text+block.Code == "") {
			t.Errorf("with no runs left, %s should say so: %+v", block.Name, block)
		}
	}
	if want := []string{"H100/Leaderboard", "NA/Leaderboard", "H100/SDPA", "H100/Quantization", "NA/SDPA", "About", ""}; !slices.Equal(tabs, want) {
		t.Errorf("got %q, want %q", tabs, want)
	}
}

func TestTableShowsChosenColumnsStarsAndFront(t *testing.T) {
	table := blocksAt(onTwoMachines(t, "columns = ['score', 'tokens_per_kwh', 'total_tps']"), "rows", "H100", mainTab)[0].Table
	for i, column := range table.Columns {
		if column.Hidden != (i >= 2) || column.Name == "total_tps" || column.Name == "arch" {
			t.Errorf("column %d is %+v", i, column)
		}
	}
	same(t, "a borrowed score", table.Rows[2][0], report.Cell{Value: 70.0, Text: "70.00*", Flag: "score_borrowed"})
	same(t, "energy", table.Rows[1][1], report.Cell{Value: 1000.9, Text: "1,000"})
	if want := []int{0, 3}; !slices.Equal(table.Marked, want) {
		t.Errorf("rows %v are marked, want %v", table.Marked, want)
	}
}

func TestTableShowsWhatTellsRunsApart(t *testing.T) {
	for want, r := range map[string]*report.Report{
		"model score experiment prefill_s decode_tps memory_mb tokens_per_kwh": onTwoMachines(t, ""),
		"workload setup prefill_s decode_tps total_tps":                        analyse(t, serving, ""),
		"model scenario rank result units platform":                            analyse(t, mlperf, ""),
	} {
		var shown []string
		for _, column := range r.View([]string{"rows"}).Blocks[0].Table.Columns {
			if !column.Hidden {
				shown = append(shown, column.Name)
			}
		}
		same(t, "the first columns", strings.Join(shown, " "), want)
	}
}

func TestFiltersDriveFrontAndSpeedupsButNotControls(t *testing.T) {
	all, filtered := onTwoMachines(t, ""), onTwoMachines(t, "quantization = 'awq'")
	expectRows(t, filtered, row{"quantization": "AWQ", "pareto": true})
	sameRows(t, "speedups", enginetest.Rows(t, filtered, "speedups"), []any{row{"hardware": "H100", "variant": "AWQ", "pairs": 1, "prefill_median_pct": -50}})
	same(t, "NA.best_model", value(filtered, "NA.best_model"), nil)
	if !reflect.DeepEqual(all.Hints, filtered.Hints) {
		t.Errorf("a filter changes the controls from %+v to %+v", all.Hints, filtered.Hints)
	}
	for name, want := range map[string]report.Hint{
		"dtype":         {Choices: []string{"bfloat16", "float16", "float32"}},
		"quantization":  {Choices: []string{"None", "AWQ"}},
		"backend":       {Hidden: true},
		"min_score":     {Slider: &report.Slider{Min: 40.5, Max: 70, Step: 0.1, Rest: 40.5}},
		"max_memory_mb": {Slider: &report.Slider{Min: 1000, Max: 30000, Step: 100, Rest: 30000}},
	} {
		if got := all.Hints[name]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s has the hint %+v, want %+v", name, got, want)
		}
	}
	same(t, "rows with nothing ticked", value(onTwoMachines(t, "dtype = []"), "rows"), 0)
	same(t, "rows of a list in one string", value(onTwoMachines(t, "dtype = 'float32, bfloat16'"), "rows"), 2)
	same(t, "rows of a label split at its comma", value(analyse(t, serving, "workload = ['rate inf', '10 requests']"), "rows"), 1)
	expectNotice(t, onTwoMachines(t, "dtype = 'flaot32'"), `did you mean "float32"?`, false)
}

func TestSpeedupsAccountForEveryCandidate(t *testing.T) {
	r := onTwoMachines(t, "")
	same(t, "with a pair", blocksAt(r, "speedups", "H100", "SDPA")[0].Text, "SDPA changes prefill speed by +100.0% and decode speed by +25.0%, at the median of 1 pair.")
	if blocks := blocksAt(r, "speedups", "NA", "SDPA"); len(blocks) != 1 || !strings.Contains(blocks[0].Text, "1 with no baseline") {
		t.Errorf("with no pair: %+v", blocks)
	}
}

func TestCostAsAnObjective(t *testing.T) {
	expectRows(t, onTwoMachines(t, "price_per_hour = 9\nprices = { NA = 1.8 }\nx = 'cost_per_mtok'\ny = 'memory_mb'\nmax_memory_mb = 9000"),
		row{"cost_per_mtok": 250, "pareto": false}, row{"cost_per_mtok": 250.0 / 9, "pareto": true}, row{"cost_per_mtok": 10, "pareto": true})
}

func TestPricesMayListOtherHardware(t *testing.T) {
	r := onTwoMachines(t, "prices = { NA = 1.8, B200 = 9 }")
	same(t, "NA.best_cost_per_mtok", value(r, "NA.best_cost_per_mtok"), 10)
	expectNotice(t, r, "no entry for H100", false)
}

func TestLabelsSortNaturally(t *testing.T) {
	want := []string{"None", "AWQ", "batch 2", "batch 16, prompt 9", "batch 16, prompt 10", "batch 100", "batch inf"}
	backwards := slices.Clone(want)
	slices.Reverse(backwards)
	if slices.SortFunc(backwards, compareLabels); !slices.Equal(backwards, want) {
		t.Errorf("got %q", backwards)
	}
}

func TestThinningKeepsLoneAndExtremeRuns(t *testing.T) {
	text := []byte("model,e2e_s,score\n")
	for i := range 10_000 {
		text = fmt.Appendf(text, "m,%v,%v\n", 1+float64(i%100)/100, 10+float64(i/100)/10)
	}
	text = append(text, "m,8,50\nm,0.999,15\nm,10,15\nm,1.5,90\nm,1.5,9.999\n"...)
	drawn := analyse(t, string(text), "").View([]string{"scatter"}).Blocks[0].Chart.Data
	for _, point := range []string{"[8,50]", "[0.999,15]", "[10,15]", "[1.5,90]", "[1.5,9.999]"} {
		if !bytes.Contains(drawn, []byte(point)) {
			t.Errorf("%s stands out, but is not drawn", point)
		}
	}
	if kept := bytes.Count(drawn, []byte("],[")); kept > maxScatterPoints || kept < 25 {
		t.Errorf("%d runs are drawn", kept)
	}
}

func syntheticFiles(t testing.TB, machines, rows int) (string, engine.Memory) {
	keys, files := "", engine.Memory{}
	for i := range machines {
		var csv bytes.Buffer
		if err := synthetic.Write(&csv, synthetic.Options{Seed: uint64(i), Rows: rows, Flaws: true}); err != nil {
			t.Fatal(err)
		}
		keys, files[fmt.Sprint(i)] = keys+fmt.Sprintf("data.gpu%d = '%d'\n", i, i), csv.Bytes()
	}
	return keys, files
}

func TestChartsStayLight(t *testing.T) {
	for _, machines := range []int{1, 32} {
		keys, files := syntheticFiles(t, machines, 20_000/machines)
		r, err := enginetest.Try(Engine, keys, files)
		if err != nil {
			t.Fatal(err)
		}
		view := r.View([]string{"scatter", "speedups"})
		encoded, err := json.Marshal(view)
		if err != nil || len(encoded) > 800_000 || !strings.Contains(view.Blocks[0].Chart.Note, "Thinned") {
			t.Errorf("on %d machines the charts take %d bytes (%v) and say %q", machines, len(encoded), err, view.Blocks[0].Chart.Note)
		}
	}
}

func decoded(b *testing.B, keys string) param.Set {
	raw, _ := param.ParseTOML(keys, 1)
	p, problems := Engine.Params.Decode(Engine.Name, raw)
	if problems != nil {
		b.Fatal(problems)
	}
	return p
}

func BenchmarkReadAndShow100000Rows(b *testing.B) {
	keys, files := syntheticFiles(b, 1, 100_000)
	p := decoded(b, keys)
	for b.Loop() {
		r, err := Engine.Analyse(p, files)
		if err != nil {
			b.Fatal(err)
		}
		r.View(nil)
	}
}

// BenchmarkChangeAFilter is the work that a reader's browser repeats, on the real A100 table.
func BenchmarkChangeAFilter(b *testing.B) {
	p := decoded(b, "data = 'a100'\nmax_memory_mb = 81920")
	data, err := Engine.Read(p, engine.Memory{"a100": enginetest.Corpus(b, "data/leaderboard/llmperf-2024-03-a100.json")})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r, err := Engine.Run(p, data)
		if err != nil {
			b.Fatal(err)
		}
		r.View(nil)
	}
}

func TestALargeBoardShowsTheSameBlocksInAnyCompany(t *testing.T) {
	keys, files := syntheticFiles(t, 1, 21_000)
	speedups := func(show []string) []report.Block {
		r, err := enginetest.Try(Engine, keys, files)
		if err != nil {
			t.Fatal(err)
		}
		return slices.DeleteFunc(r.View(show).Blocks, func(block report.Block) bool { return block.Name != "speedups" })
	}
	if early, alone := speedups(nil), speedups([]string{"speedups"}); len(alone) == 0 || !reflect.DeepEqual(early, alone) {
		t.Errorf("%d blocks built beside the scatter differ from the %d built alone", len(early), len(alone))
	}
}
