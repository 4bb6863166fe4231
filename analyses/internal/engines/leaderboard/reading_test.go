package leaderboard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

func misread(t *testing.T, name string) string {
	return string(enginetest.Read(t, "../../../../testdata/leaderboard/misread/"+name))
}

func TestATotalIsNoModel(t *testing.T) {
	r := analyse(t, misread(t, "board-total.csv"), "")
	expectRows(t, r, row{"model": "b"}, row{"model": "a"})
	same(t, "summary rows", enginetest.Rows(t, r, "reading")[0]["summary_rows"], 1)
}

func TestUnitsAreConvertedWhereverTheyStand(t *testing.T) {
	want := row{"prefill_s": 0.12, "memory_mb": 14000}
	expectRows(t, analyse(t, misread(t, "board-units-row.csv"), "rename = { prefill_s = 'ttft', memory_mb = 'mem' }"), want)
	for _, content := range []string{
		misread(t, "board-units-row.csv"), "model,ttft,mem\na,120 ms,14 GB\n", "Model,Time to first token (ms),Peak memory [GB]\na,120,14\n",
		"model,prefill_ms,prefill_std_ms,vram_gb\na,120,3,14\n",
	} {
		expectRows(t, analyse(t, content, ""), want)
	}
	expectRows(t, analyse(t, "model,TPOT (ms)\na,20\n", ""), row{"per_token_s": 0.02, "decode_tps": 50})
	if _, err := enginetest.Try(Engine, "data = 'f'\nrename.memory_mb = 'wait (ms)'", memory("f", "model,wait (ms)\na,1\n")); err == nil || !strings.Contains(err.Error(), "does not convert") {
		t.Errorf("a time was taken for memory: %v", err)
	}
	r := analyse(t, "model,ttft,decode_tps\na,120,9\n", "")
	expectRows(t, r, row{"prefill_s": nil})
	expectNotice(t, r, `Not used: "ttft"`, false)
}

func TestATeamsOwnHeadings(t *testing.T) {
	for name, sentence := range map[string]string{
		"board-gigabytes.csv":    "a prefill latency of 900 ms;",
		"board-accuracy.csv":     "taking accuracy as the score",
		"board-own-headings.csv": "MMLU as the score",
	} {
		r := analyse(t, misread(t, name), "")
		sameRows(t, name, enginetest.Rows(t, r, "rows")[:1],
			[]any{row{"model": "llama-70b", "quantization": "Q4", "score": 79.5, "prefill_s": 0.9, "decode_tps": 18.5, "memory_mb": 41000}})
		if !strings.Contains(r.Summary, sentence) {
			t.Errorf("%s: %s", name, r.Summary)
		}
	}
	expectRows(t, analyse(t, "Model,GPU,Context,tok/s\na,T4,512,9\na,T4,8192,3\na,L4,512,20\n", ""),
		row{"hardware": "T4", "workload": "context 512", "pareto": true}, row{"workload": "context 8192", "pareto": true}, row{"hardware": "L4"})
	expectRows(t, analyse(t, "model,Input/Output,tok/s\na,128/128,9\na,2048/128,3\n", ""),
		row{"workload": "128/128", "pareto": true}, row{"workload": "2048/128", "pareto": true})
	expectRows(t, analyse(t, "model,size,machine,tok/s\na,7B,n1,9\na,70B,n2,3\n", ""), row{"setup": "size=7B"}, row{"setup": "size=70B"})
	expectRows(t, analyse(t, "model,tok_s_p25,tok_s_mean\na,3,9\n", ""), row{"decode_tps": 9})
	expectNotice(t, analyse(t, "model,tok/s,accuracy\na,9,71%\nb,8,0.9\n", ""), "both percentages and numbers below 1", false)
	expectNotice(t, analyse(t, "model,tok/s,VRAM\na,20–30,5 GB\n", ""), `"tok/s" is not used as a measure`, false)
	expectNotice(t, analyse(t, "model,flags,decode_tps\na,-O2,9\na,-O3,10\n", ""), "Counted as repeats of other runs: 1 run", false)
}

func TestAQualityOfWhichLessIsBetterRanksThatWay(t *testing.T) {
	const table = "name,perplexity,error_rate,decode_tps\nfast,6.5,0.2,100\ngood,5.2,0,40\nbad,7,0.3,30\n"
	for keys, want := range map[string]float64{"": 5.2, "rename.score = 'perplexity'": 5.2, "rename.score = 'error_rate'": 0} {
		expectRows(t, analyse(t, table, keys),
			row{"model": "good", "loss": want, "score": nil, "pareto": true}, row{"model": "fast", "pareto": true}, row{"model": "bad", "pareto": false})
	}
}

func TestWithoutTheUsualMeasuresAnotherDecidesTheOrder(t *testing.T) {
	if r := analyse(t, "model,Latency (ms)\nslow,45\nfast,22\n", ""); !strings.HasPrefix(r.Summary, "fast comes first, with an end-to-end latency of 22 ms") {
		t.Error(r.Summary)
	}
}

func TestALargeTableIsReadInPartsAsIfWhole(t *testing.T) {
	const rows = 24_000
	text := []byte("A title\n\nmodel,note,ttft\n,,ms\n")
	for i := range rows {
		text = fmt.Appendf(text, "m%d,\"%s\n%[2]s\",%d\n", i, strings.Repeat("x", 190), rows-i)
	}
	r, err := enginetest.Try(Engine, "data = 'f'", memory("f", string(text)+"Total,,1\n"))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "models", value(r, "models"), rows)
	same(t, "rows", value(r, "rows"), rows)
	same(t, "the last row's time", value(r, "best_prefill_s"), 0.001)
	if _, err = enginetest.Try(Engine, "data = 'f'", memory("f", string(text)+"m,,1 2\n")); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("f:%d: ", 5+2*rows)) {
		t.Errorf("the error names another line: %v", err)
	}
}

func TestServersKeepTheirWorkloadsApart(t *testing.T) {
	for _, name := range []string{"sglang.jsonl", "vllm-two-workloads.jsonl"} {
		expectRows(t, analyse(t, misread(t, name), ""),
			row{"model": "acme/tiny", "e2e_s": 0.335, "workload": "prompt 128, output 64, rate 4, concurrency 8", "pareto": true},
			row{"model": "acme/tiny", "e2e_s": 10.43, "workload": "prompt 4096, output 1024, rate 4, concurrency 8", "pareto": true})
	}
	alike := strings.NewReplacer("40960", "1300", "10240", "655").Replace(misread(t, "vllm-two-workloads.jsonl"))
	expectRows(t, analyse(t, alike, ""), row{"workload": "rate 4, concurrency 8"}, row{"workload": "rate 4, concurrency 8"})
}

func TestAutomaticFlashAttentionIsNoBaseline(t *testing.T) {
	r := analyse(t, misread(t, "llama-bench-auto.jsonl"), "")
	rows := enginetest.Rows(t, r, "rows")
	same(t, "baselines", len(having(rows, "optimization", "None")), 1)
	same(t, "automatic runs", len(having(rows, "optimization", "FlashAttention (auto)")), 1)
}

func TestFilesOfDifferentMachinesStayApart(t *testing.T) {
	r := enginetest.Run(t, Engine, "data = ['a100.json', 'rtx4090.json']", memory("a100.json", displayed, "rtx4090.json", displayed))
	same(t, "runs of a100", value(r, "a100.rows"), 2)
	same(t, "runs of rtx4090", value(r, "rtx4090.rows"), 2)
	expectNotice(t, r, "each file is assumed to be one machine", false)

	raw := func(gpu string) string {
		return "model,backend.name,environment.gpus,forward.latency(s)\nm,pytorch,['" + gpu + "'],1\n"
	}
	expectRows(t, enginetest.Run(t, Engine, "data = '*'", memory("a", raw("T4"), "b", raw("L4"))), row{"hardware": "T4"}, row{"hardware": "L4"})
	const own = "model,decode_tps\nm,1\nn,2\n"
	same(t, "runs of one file", len(having(enginetest.Rows(t, enginetest.Run(t, Engine, "data = '*'", memory("a", own, "b", own)), "rows"), "setup", "b")), 2)
}

func TestTheCostTakesThePlaceOfTheEnergy(t *testing.T) {
	for keys, want := range map[string]string{"": "tokens_per_kwh", "price_per_hour = 2": "cost_per_mtok"} {
		last := ""
		for _, column := range analyse(t, "model,decode_tps,tokens_per_kwh\na,9,500\n", keys).View([]string{"rows"}).Blocks[0].Table.Columns {
			if !column.Hidden && column.Unit != "" && column.Name != "decode_tps" {
				last += column.Name
			}
		}
		if last != want {
			t.Errorf("with %q the table shows %s, want %s", keys, last, want)
		}
	}
}
