package leaderboard

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// memory takes names and contents in turn.
func memory(pairs ...string) engine.Memory {
	files := engine.Memory{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = []byte(pairs[i+1])
	}
	return files
}

// analyse runs the engine on one file.
func analyse(t *testing.T, content, keys string) *report.Report {
	t.Helper()
	return enginetest.Run(t, Engine, "data = 'runs'\n"+keys, memory("runs", content))
}

func expectRows(t *testing.T, r *report.Report, want ...any) {
	t.Helper()
	sameRows(t, "rows", enginetest.Rows(t, r, "rows"), want)
}

func expectNotice(t *testing.T, r *report.Report, text string, dropped bool) {
	t.Helper()
	for _, notice := range r.Notices {
		if strings.Contains(notice.Text, text) && notice.Dropped == dropped {
			return
		}
	}
	t.Errorf("no notice says %q with Dropped %v: %+v", text, dropped, r.Notices)
}

func TestAWhereThatKeepsNothingSaysWhatThereIs(t *testing.T) {
	files := memory("runs", "model,arch,prefill_s\na,🦙 LLaMA,1\nb,GPT-2,2\n")
	_, err := enginetest.Try(Engine, "data = 'runs'\nwhere = { prefill_s = 1, arch = 'LLaMA' }", files)
	if want := "after arch, which has values such as 🦙 LLaMA"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestALinkToTheHubIsTheModelsName(t *testing.T) {
	for cell, want := range map[string]string{
		`"<a target=""_blank"" href=""https://huggingface.co/o/m"" style=""color: red;"">o/m</a>"`: "o/m",
		`[o/m](https://huggingface.co/o/m)`: "o/m",
		`<a href=javascript:1>m</a>`:        "<a href=javascript:1>m</a>",
	} {
		if got, _ := analyse(t, "model,prefill_s\n"+cell+",1\n", "").Value("best_model"); got.Value != want {
			t.Errorf("%s names %v, want %s", cell, got.Value, want)
		}
	}
}

const laterRaw = `config.backend.model,config.backend.name,config.backend.torch_dtype,config.backend.attn_implementation,config.backend.quantization_scheme,config.backend.quantization_config.bits,config.backend.quantization_config.version,config.backend.quantization_config.exllama_config.version,config.scenario.input_shapes.batch_size,report.prefill.latency.p50,report.decode.latency.p50,report.decode.throughput.value,report.decode.memory.max_allocated,report.decode.efficiency.value
a,pytorch,float16,eager,,,,,1.0,0.1,2,30,900,5000.9
a,pytorch,float16,sdpa,gptq,8.0,2.0,,1.0,0.2,2,30,900,0
a,pytorch,float16,flash_attention_2,awq,,exllama,1,1.0,0.3,2,30,900,
a,pytorch,float16,eager,awq,4,gemv,,1.0,0.4,2,30,900,
a,pytorch,float16,eager,torchao,,,,1.0,0.5,2,30,900,
b,pytorch,float16,eager,,,,,1.0,,,,,
`

func TestLaterRawLayoutWithScores(t *testing.T) {
	r := enginetest.Run(t, Engine, "data = 'perf'\nscores = 'llm'",
		memory("perf", laterRaw, "llm", "Model,Average ⬆️,Architecture,#Params (B)\na,61.5,Llama,7\na,10,Other,1\n"))
	expectRows(t, r,
		row{"optimization": "None", "quantization": "None", "e2e_s": 2.1, "memory_mb": 900, "tokens_per_kwh": 5000.9, "score": 61.5, "arch": "Llama", "params_b": 7, "workload": "batch 1"},
		row{"optimization": "SDPA", "quantization": "GPTQ.8bit+ExllamaV2", "tokens_per_kwh": nil},
		row{"optimization": "FlashAttentionV2", "quantization": "AWQ.4bit+ExllamaV1"},
		row{"quantization": "AWQ.4bit+GEMV"},
		row{"quantization": "torchao"})
	expectNotice(t, r, "1 failed run with no measurement, the first at line 7.", true)
	expectNotice(t, r, "1 model with more than one score", false)
}

const displayed = `[{"Model 🤗":"a","Params (B)":0,"Open LLM Score (%)":"74.41*","DType":"pytorch","Backend":"float16","Quantization":"GPTQ.4bit","Kernel ⚛️":"GPTQ.ExllamaV2","Prefill (s)":0.5},
{"Model 🤗":"b","Params (B)":7,"Open LLM Score (%)":"9.50 ","DType":"pytorch","Backend":"float32","Quantization":"Unquantized","Kernel ⚛️":"No Kernel","Prefill (s)":0.1}]`

func TestDisplayedTableIsMended(t *testing.T) {
	r := analyse(t, displayed, "")
	expectRows(t, r,
		row{"model": "a", "score": 74.41, "params_b": nil, "backend": "pytorch", "dtype": "float16", "quantization": "GPTQ.4bit+ExllamaV2"},
		row{"model": "b", "score": 9.5, "params_b": 7, "quantization": "None"})
	expectNotice(t, r, "swapped", false)
}

const (
	optimumConfig = `{"name":"x","backend":{"name":"pytorch","model":"org/m","torch_dtype":"bfloat16"},"scenario":{"name":"inference","input_shapes":{"batch_size":2}}}`
	optimumReport = `{"prefill":{"latency":{"p50":0.25,"values":[0.2,0.3]}},"decode":{"latency":{"p50":1},"throughput":{"value":63}}}`
	optimumWhole  = `{"config":` + optimumConfig + `,"report":` + optimumReport + `}`
)

func TestOptimumRunCountsOnceHoweverItIsNamed(t *testing.T) {
	halves := []string{"run/benchmark_config.json", optimumConfig, "run/benchmark_report.json", optimumReport}
	for _, c := range []struct {
		data  string
		files engine.Memory
	}{
		{"run/benchmark_report.json", memory(halves...)},
		{"run", memory(halves...)},
		{"run", memory(append(halves, "run/benchmark.json", optimumWhole)...)},
	} {
		expectRows(t, enginetest.Run(t, Engine, fmt.Sprintf("data = %q", c.data), c.files),
			row{"model": "org/m", "experiment": "x", "dtype": "bfloat16", "batch_size": 2, "prefill_s": 0.25, "e2e_s": 1.25, "decode_tps": 63})
	}
}

const serving = `{"date":"1","model_id":"/home/alice/m","num_prompts":10,"completed":10,"deployment":"a","hostname":"gpu-1","via":"http://10.0.0.1","rack":"r7","request_rate":"inf","max_concurrency":null,"output_throughput":2000,"median_ttft_ms":50,"median_tpot_ms":20,"itls":[[1]]}
{"date":"2","model_id":"/home/alice/m","num_prompts":10,"completed":9,"deployment":"b","hostname":"gpu-2","via":"http://10.0.0.2","rack":"r7","request_rate":4.0,"max_concurrency":8,"output_throughput":1000,"median_ttft_ms":60,"median_tpot_ms":10,"itls":[[2]]}
{"date":"3","model_id":"/home/alice/m","num_prompts":10,"completed":10,"deployment":"unreleased","request_rate":4.0,"output_throughput":7,"median_ttft_ms":70,"median_tpot_ms":10}`

func TestServing(t *testing.T) {
	r := analyse(t, serving, "where = { deployment = ['a', 'b'] }\nprice_per_hour = 3.6")
	expectRows(t, r,
		row{"model": "m", "setup": "deployment=a", "workload": "rate inf, 10 requests", "request_rate": "inf", "prefill_s": 0.05, "decode_tps": 50, "total_tps": 2000, "cost_per_mtok": 0.5, "pareto": true},
		row{"deployment": "b", "request_rate": 4, "max_concurrency": 8, "decode_tps": 100, "cost_per_mtok": 1, "pareto": true})
	expectNotice(t, r, "did not complete", true)
}

func TestPackHoldsNothingPrivate(t *testing.T) {
	raw, _ := param.ParseTOML("data = 'private/runs'\nwhere = { deployment = ['a', 'b'] }\nsetup = 'deployment=a'", 1)
	p, _ := Engine.Params.Decode(Engine.Name, raw)
	data, err := Engine.Read(p, memory("private/runs", serving))
	if err != nil {
		t.Fatal(err)
	}
	packed, columns, err := data.Pack(p)
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{"alice", "gpu-1", "10.0.0", "r7", "unreleased", "private", "hostname", "date"} {
		if bytes.Contains(packed, []byte(secret)) || strings.Contains(fmt.Sprint(columns), secret) {
			t.Errorf("%q is published", secret)
		}
	}
	if !bytes.Contains(packed, []byte("deployment=b")) {
		t.Error("a run that only a filter hides is not published")
	}
}

const llamaBench = `model_filename,model_type,model_size,backends,n_threads,flash_attn,n_prompt,n_gen,n_depth,test_time,avg_ns,avg_ts
"/models/m.gguf","llama 7B Q4_K - Medium","4000000000","CUDA","8","0","512","0","0","t1","200000000","2560"
"/models/m.gguf","llama 7B Q4_K - Medium","4000000000","CUDA","8","0","1024","0","0","t2","400000000","2560"
"/models/m.gguf","llama 7B Q4_K - Medium","4000000000","CUDA","8","0","0","128","0","t3","1280000000","100"
"/models/m.gguf","llama 7B Q4_K - Medium","4000000000","CUDA","8","1","512","0","0","t4","100000000","5120"
"/models/m.gguf","llama 7B Q4_K - Medium","4000000000","CUDA","8","1","0","128","0","t5","1024000000","125"
"/models/m.gguf","llama 7B Q4_K - Medium","4000000000","CUDA","4","0","512","128","0","t6","2000000000","320"
`

func TestLlamaBench(t *testing.T) {
	r := analyse(t, llamaBench, "")
	expectRows(t, r,
		row{"optimization": "FlashAttention", "quantization": "Q4_K - Medium", "prefill_s": 0.1, "prefill_tps": 5120, "decode_tps": 125, "weights_mb": 4000, "memory_mb": nil},
		row{"n_prompt": 512, "n_gen": 128, "decode_tps": 100, "setup": "n_threads=8"},
		row{"n_prompt": 1024, "n_gen": 128, "decode_tps": 100},
		row{"prefill_s": nil, "e2e_s": 2, "e2e_tps": 320, "n_threads": 4})
	sameRows(t, "speedups", having(enginetest.Rows(t, r, "speedups"), "variant", "FlashAttention"),
		[]any{row{"pairs": 1, "prefill_median_pct": 100, "decode_median_pct": 25}})
}

const llamaTable = `ggml_cuda_init: found 1 CUDA devices
| model         |     size | params | backend | ngl | fa |          test |            t/s |
| ------------- | -------: | -----: | ------- | --: | -: | ------------: | -------------: |
| llama 7B Q4_0 | 2.00 GiB | 6.74 B | CUDA    |  99 |  1 |         pp512 | 2048.00 ± 9.10 |
| llama 7B Q4_0 | 2.00 GiB | 6.74 B | CUDA    |  99 |  1 |         tg128 |  131.50 ± 0.20 |
| llama 7B Q4_0 | 2.00 GiB | 6.74 B | CUDA    |  99 |  1 | tg128 @ d4096 |   90.00 ± 0.10 |

build: 1234abc (1)
`

func TestLlamaBenchMarkdown(t *testing.T) {
	expectRows(t, analyse(t, llamaTable, ""),
		row{"model": "llama 7B Q4_0", "backend": "CUDA", "optimization": "FlashAttention", "n_depth": 0, "prefill_s": 0.25, "decode_tps": 131.5, "weights_mb": 2147.483648, "params_b": 6.74},
		row{"n_depth": 4096, "prefill_s": nil, "decode_tps": 90})
}

func TestFileNameTellsApartRunsThatNothingElseDoes(t *testing.T) {
	twoTests := strings.Join(strings.Split(llamaBench, "\n")[:2], "\n")
	r := enginetest.Run(t, Engine, "data = 'lab/*'", memory("lab/new.csv", twoTests, "lab/old.csv", twoTests))
	expectRows(t, r, row{"file": "new", "setup": "new"}, row{"file": "old", "setup": "old"})
}

const mlperf = `[{"Platform":"p1","Model":"bert","Scenario":"Offline","Performance_Result":10,"Performance_Units":"Samples/s"},
{"Platform":"p2","Model":"bert","Scenario":"SingleStream","Performance_Result":9,"Performance_Units":"Latency (ms)"},
{"Platform":"p3","Model":"bert","Scenario":"Offline","Performance_Result":30,"Performance_Units":"Samples/s"},
{"Platform":"p4","Model":"bert","Scenario":"SingleStream","Performance_Result":2,"Performance_Units":"Latency (ms)"},
{"Platform":"p5","Model":"bert","Scenario":"Offline","Performance_Result":30,"Performance_Units":"Samples/s"}]`

func TestMLPerfRanksWithinEachBenchmark(t *testing.T) {
	expectRows(t, analyse(t, mlperf, ""),
		row{"platform": "p3", "rank": 1, "pareto": true}, row{"platform": "p5", "rank": 1, "pareto": true}, row{"platform": "p1", "rank": 3, "pareto": false},
		row{"platform": "p4", "rank": 1, "result": 2}, row{"platform": "p2", "rank": 2})
}

const ownTable = "Our runs\n\nName;GPU;TTFT (ms);tok/s;Peak GiB;MMLU;Batch\nx;T4;12,5;80;2;61,5%;1\ny;T4;OOM;20;4;70%;8\nx;L4;10;90;2;61,5%;1\n"

func TestRenameConvertsUnitsAndMakesTabs(t *testing.T) {
	r := analyse(t, ownTable, `rename = { model = "name", hardware = "GPU", prefill_s = "TTFT (ms)", decode_tps = "tok/s", memory_mb = "Peak GiB", score = "MMLU", workload = ["Batch"] }`)
	expectRows(t, r,
		row{"hardware": "T4", "model": "y", "prefill_s": nil, "score": 70, "workload": "batch 8"},
		row{"hardware": "T4", "model": "x", "prefill_s": 0.0125, "memory_mb": 2147.483648, "score": 61.5},
		row{"hardware": "L4", "decode_tps": 90})
	same(t, "L4.best_model", value(r, "L4.best_model"), "x")
	expectNotice(t, r, "a word in place of a number", true)
	expectNotice(t, r, `"TTFT (ms)" was converted to s`, false)
}

func TestHandWrittenCells(t *testing.T) {
	r := analyse(t, "model,dtype,optimization,prefill_s,decode_tps,memory_mb,params_b,score\n"+
		"m,float16,none,40 ms,10 tok/s,1.5 GB,350M,-2\nM,Float16.,sdpa,0.02s,15,0,7B,nan*\n", "")
	expectRows(t, r,
		row{"prefill_s": 0.04, "decode_tps": 10, "memory_mb": 1500, "params_b": 0.35, "score": -2},
		row{"model": "m", "dtype": "float16", "prefill_s": 0.02, "memory_mb": nil, "params_b": 7, "score": nil})
	sameRows(t, "speedups", enginetest.Rows(t, r, "speedups"), []any{row{"variant": "SDPA", "pairs": 1}})
}

func TestWhereSeesOurColumnsAndTheFiles(t *testing.T) {
	for where, want := range map[string]int{
		"quantization = 'none'":                           1,
		"prefill_s = { min = 0.2, max = 0.4 }":            3,
		"config.backend.quantization_scheme = 'awq'":      2,
		"batch_size = 1, optimization = ['SDPA', 'None']": 4,
	} {
		same(t, where, value(analyse(t, laterRaw, "where = { "+where+" }"), "rows"), want)
	}
	same(t, "failed runs that where drops", value(analyse(t, laterRaw, "where = { model = 'a' }"), "failed_runs"), 0)
}

func TestBadInputNamesItsCure(t *testing.T) {
	var machines strings.Builder
	for i := range 40 {
		fmt.Fprintf(&machines, "gpu%d,m,1\n", i)
	}
	const plain = "model,decode_tps\nm,10\n"
	for _, c := range []struct{ content, keys, want string }{
		{"entry,speed\nm,10\n", "", `runs: has no column of model names that the leaderboard knows; name one with rename = { model = "…" }; choose from entry, speed`},
		{"model,speed\nm,10\n", "", "no column of measurements"},
		{"model,speed\nm,10\n", "rename = { decode_tps = 'sped' }", `no column "sped"; did you mean "speed"?`},
		{"model,speed\nm,10\n", "rename = { speed = 'decode_tps' }", `write decode_tps = "speed"`},
		{plain, "rename = { decode_tp = 'x' }", `did you mean "decode_tps"?`},
		{"model,decode_tps\n", "", "no rows"},
		{"model,decode_tps\nm,\n", "", "1 run and no measurement"},
		{plain + "n,about 12\n", "", `runs:3: "about 12" in column "decode_tps" is not a number`},
		{plain + "n,\"1,234\"\n", "", `set decimal =`},
		{plain, "where = { mdel = 'm' }", `did you mean "model"?`},
		{plain, "where = { model = 'z' }", "where keeps none of the 1 row"},
		{plain, "scores = 'runs'", "no column of scores"},
		{plain, "x = 'e2e_s'", "which no run has; the data has decode_tps"},
		{plain, "y = 'cost_per_mtok'", "needs price_per_hour"},
		{plain, "objectives = []", "1 to 3 measures"},
		{plain, "columns = ['modl']", `did you mean "model"?`},
		{plain, "prices = { H100 = -2 }", "must be above 0"},
		{llamaTable + "| llama 7B Q4_0 | 2.00 GiB |", "", "runs:9: this is not a whole row"},
		{plain + strings.Repeat("m,1\n", 1_100_000), "", "more than 1000000 rows, which is the limit"},
		{optimumReport, "", "put benchmark_config.json beside it"},
		{"hardware,model,decode_tps\n" + machines.String(), "", "runs:34: the data has more than 32 kinds of hardware"},
	} {
		if _, err := enginetest.Try(Engine, "data = 'runs'\n"+c.keys, memory("runs", c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q with %q gives %v, want %s", c.content, c.keys, err, c.want)
		}
	}
	if _, err := enginetest.Try(Engine, "data = '*'", memory("a", mlperf, "b", plain)); err == nil || !strings.Contains(err.Error(), "its own label") {
		t.Errorf("MLPerf results beside other runs give %v", err)
	}
}

// FuzzRead holds that any file is either refused or gives a report that survives packing.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{laterRaw, displayed, optimumWhole, serving, llamaBench, llamaTable, mlperf, "model,score,e2e_s\nm,1e308,5e-324\nn,-1e308,1e308\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		const keys = "data = 'runs'\nprice_per_hour = 2"
		if _, err := enginetest.Try(Engine, keys, memory("runs", content)); err == nil {
			enginetest.Run(t, Engine, keys, memory("runs", content))
		}
	})
}
