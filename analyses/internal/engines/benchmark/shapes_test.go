package benchmark

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// In each of these tables, "new" is twice as good as "old" at every point.
func TestTablesAsPeopleLayThemOut(t *testing.T) {
	for name, content := range map[string]string{
		"merged cells":          "context,impl,ms\n32,old,4\n,new,2\n128,old,10\n,new,5\n",
		"a unit in each row":    "Metric,old,new,Change\nThroughput,1200 tok/s,2400 tok/s,+100%\nTTFT,0.2 s,100 ms,-50%\n",
		"metrics in one unit":   "Metric,old (ms),new (ms)\nTTFT,200,100\nTPOT,10,30\n",
		"some rows of metrics":  ",old,new\nThroughput (tok/s),100,200\nLatency (ms),50,5\nRequests,10,10\nAccuracy,TBD,TBD\n",
		"rows of rates":         "phase,old,new\nPrefill (tok/s),100,200\nDecode (tok/s),10,50\n",
		"a score in ns":         "impl,Score,Unit\nold,20.5,ns/op\nnew,10.25,ns/op\n",
		"remarks":               "impl,tok/s\nold,\"1,100.5 (baseline)\"\nnew,\"2,201.0 (+100%)\"\n",
		"markup":                "| Name | tok/s |\n|--|--|\n| [old](https://example.org) | _100_ |\n| **new** | <b>200</b> 🏆 |\n",
		"an escaped bar":        "| impl | command | ms |\n|--|--|--|\n| old | a \\| b | 4 |\n| new | a \\| b | 2 |\n",
		"tables under titles":   "## Small\n| impl | ms |\n|--|--|\n| old | 2 |\n| new | 1 |\n## Large\n| impl | ms |\n|--|--|\n| old | 200 |\n| new | 100 |\n| other | |\n",
		"a scale":               "impl,tokens/s\nold,600\nnew,1.2k\n",
		"a shorter unit":        "impl,Latency (ms/tok)\nold,0.8 ms\nnew,400 µs\n",
		"hours and minutes":     "impl,Time to train\nold,2h 30min\nnew,1h 15min\n",
		"measured sizes":        "model,old,new\na,2.5 GB,1.25 GB\n",
		"a unit in the corner":  "tokens/s,bs=1\nold,20.5\nnew,41\n",
		"boxes":                 "┏━━━━━━┳━━━━┓\n┃ impl ┃ ms ┃\n┡━━━━━━╇━━━━┩\n│ old  │ 20 │\n│ new  │ 10 │\n└──────┴────┘\n",
		"a grid":                "+------+----+\n| impl | ms |\n+======+====+\n| old  | 20 |\n+------+----+\n| new  | 10 |\n+------+----+\n",
		"aligned columns":       "softmax:\n       N  old (ms)  new (ms)\n0  256.0     4.096     2.048\n1  512.0    12.000     6.000\n",
		"pandas' two headers":   ",time_ms,time_ms\n,mean,std\nimpl,,\nold,20.0,1.0\nnew,10.0,2.0\n",
		"pandas' describe":      ",old,new\ncount,9.0,9.0\nmean,20.5,10.25\nstd,1.0,3.0\nmin,18.0,8.0\n50%,20.0,11.0\nmax,30.0,40.0\n",
		"rows of statistics":    "size,old,new\na,10.5,5.25\nb,30,15\nMin,10.5,5.25\nMax,30,15\nStd Dev,13.79,6.89\n",
		"a row of speed-ups":    "impl,small_ms\nold,10\nnew,5\nSpeedup,2.0x\n",
		"unknown settings":      "impl,GA,sparsity,ms\nold,1,0.5,4\nold,2,0.25,8\nnew,1,0.5,2\nnew,2,0.25,4\n",
		"a count first":         "impl,graph_breaks,latency_ms\nold,8,4\nnew,0,2\n",
		"an odd count first":    "impl,calls,latency_ms\nold,517,4\nnew,333,2\n",
		"round rivals":          "n,old,new,memory_mb\n1,20,10,5\n2,40,20,6\n",
		"a column of none":      "impl,filter,value,unit\nold,none,4,ms\nnew,none,2,ms\n",
		"one object":            `{"old": {"latency_ms": 20.5, "tokens_per_s": 1}, "new": {"latency_ms": 10.25, "tokens_per_s": 9}}`,
		"lists of samples":      `[{"impl": "old", "times_ms": [4, 4.5, 3]}, {"impl": "new", "times_ms": [2, 9, 1]}]`,
		"columns of samples":    `{"old": [4.1, 4.0, 3.9], "new": [2.1, 2.0, 1.9]}`,
		"a drop":                "impl,accuracy_drop\nold,2.5\nnew,1.25\n",
		"a time to a goal":      "impl,time to accuracy\nold,2.5\nnew,1.25\n",
		"what is left":          "impl,available_memory_gb\nold,2.5\nnew,5\n",
		"PyTorch's profiler":    "------  --------\n  Name  CPU time\n------  --------\n   old   1.200ms\n   new   600.0us\n------  --------\nSelf CPU time total: 1.8ms\n",
		"Nsight's units":        "Kernel,Metric Name,Metric Unit,Metric Value\nold,Duration,msecond,1.5\nnew,Duration,usecond,750\n",
		"a drop in what is bad": "impl,latency drop (%)\nold,2.5\nnew,5\n",
		"a time between":        "impl,time_between_tokens_ms\nold,2.5\nnew,1.25\n",
		"epochs that differ":    "impl,epochs,time_s\nold,10,2.5\nnew,5,1.25\n",
		"a pass rate":           "impl,pass@1\nold,0.2\nnew,0.4\n",
		"top-1":                 "impl,Top-1 (%)\nold,35.5\nnew,71\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := runText(t, content, "baseline = 'old'\ncandidate = 'new'")
			wantValues(t, r, "geomean_ratio", 2, "worst_ratio", 2, "unmatched_points", 0)
		})
	}
	wantNotices(t, runText(t, "model,dtype,ms\na,fp16,1.5\n,fp8,2.5\nb,fp16,3.5\n", "x = 'model'"), "Left out 1 row with no model")
	wantError(t, "data = 'f'", engine.Memory{"f": []byte("model name\nllama 2\nqwen 3\n")}, "not a benchmark file")
	wantSeries(t, runText(t, "op,ms\nsum,1.5\nadd,2.5\nmax,2.5\n", ""), "ms@sum=1.5 ms@add=2.5 ms@max=2.5")
	wantSeries(t, runText(t, "model,img_size,ms\na,384,1.5\nb,224,2.5\n", ""), "ms@a=1.5 ms@b=2.5")
	wantSeries(t, runText(t, "n,ms\n1,[N/A]\n2,OOM (80 GB)\n3,✗\n4,2.5\n", "where.n = 4"), "ms@4=2.5")
}

func TestANumberCanNameTheBaseline(t *testing.T) {
	for content, baseline := range map[string]string{
		"tp,batch,tokens_per_s\n1,8,100\n2,8,200\n1,16,150\n2,16,300\n":      "1",
		"torch,model,latency_ms\n2.9,a,20\n2.10,a,10\n2.9,b,40\n2.10,b,20\n": "2.9",
	} {
		wantValues(t, runText(t, content, fmt.Sprintf("baseline = %q", baseline)), "geomean_ratio", 2, "unmatched_points", 0)
	}
}

func TestWhatCannotBeKnownIsSaid(t *testing.T) {
	wantNotices(t, runText(t, "model,VRAM,tok/s\na,6.2 GB,28–34\nb,4.9 GB,30–38\n", ""), `"tok/s" is not used as a measure, because its cell on line 2`)
	wantError(t, "data = 'f'", engine.Memory{"f": []byte("impl,time\nold,12:30\nnew,6:15\n")}, "line 2")
	wantError(t, "data = 'f'", engine.Memory{"f": []byte("goos: linux\n,old,,new,,,\n,sec/op,CI,sec/op,CI,vs base,P\n")}, "benchstat")
	wantError(t, "data = 'f'\nbaseline = 'eagre'", engine.Memory{"f": []byte("impl,ms,qps\neager,4.5,1\nfused,2.5,2\n")}, `did you mean "eager"`)
	wantNotices(t, runText(t, "impl,status,ms\na,ok,4\nb,failed,0.1\n", ""), "marks some rows as failed")
	wantSentence(t, runText(t, "model,GFLOPs\nold,4.5\nnew,2.25\n", "baseline = 'old'"), "2.00× as good as old, assuming lower is better")
}

func TestAHistoryThatListsTheNewestRunFirst(t *testing.T) {
	content := "build,sha,step_ms\n"
	for i, ms := range []int{80, 81, 79, 80, 100, 101, 99, 100} {
		content += fmt.Sprintf("%d,abc%d,%d\n", 117-i, i, ms)
	}
	wantValues(t, runText(t, content, "history = true"), "changes", 1, "regressed", false)
	wantValues(t, runText(t, "version,ms\nv1,80\nv2,81\nv3,80\nv4,99\nv5,100\nv6,99\n", "history = true"), "regressed", true)
	const firstNight = `window.BENCHMARK_DATA = {"entries": {"S": [{"commit": {"id": "abc1234"}, "date": 1700000000000, "benches": [{"name": "A", "value": 10.5, "unit": "ns/op"}]}]}}`
	wantValues(t, runText(t, firstNight, ""), "peak", 10.5, "changes", nil)
}

func TestRoundNumbersAreMeasuresWhereRowsAreAlreadyApart(t *testing.T) {
	wantValues(t, runText(t, "year,sold,price\n2021,100,1.5\n2022,300,1.2\n", ""), "sold.peak", 300)
	wantSeries(t, runText(t, "elapsed,loss\n00:00:10,2.5\n00:01:10,2\n", ""), "loss@10=2.5 loss@70=2")
}

func TestSummariesThatOnlyTheirNumbersProve(t *testing.T) {
	for _, content := range []string{
		"team,ms\nTotal,4\na,1.5\nb,2.5\n", "team,ms\na,1.5\nb,2.5\nTeam total,4\n", "team,ms\na,1.5\nb,2.5\nAll teams,2\nSum of all,4\n",
		"gpu,team,ms\nT4,a,1.5\nT4,b,2.5\nT4,Total,4\n",
	} {
		wantSeries(t, runText(t, content, ""), "ms@a=1.5 ms@b=2.5")
	}
	wantSeries(t, runText(t, "test,ms\nTotal Recall,9\na,1.5\nb,2.5\n", ""), "ms@Total Recall=9 ms@a=1.5 ms@b=2.5")
}

func TestCriterionsSamplesAreDividedByTheirIterations(t *testing.T) {
	const header = "group,function,value,throughput_num,throughput_type,sample_measured_value,unit,iteration_count\n"
	files := engine.Memory{
		"old": []byte(header + "copy,heap,8,,,1000.0,ns,10\ncopy,heap,8,,,2000.0,ns,20\ncopy,heap,8,,,3000.0,ns,30\n"),
		"new": []byte(header + "copy,heap,8,,,5000.0,ns,100\ncopy,heap,8,,,10000.0,ns,200\ncopy,heap,8,,,15000.0,ns,300\n"),
		"tsc": []byte(header + "copy,heap,8,,,5000.0,cycles,100\n"),
	}
	wantValues(t, enginetest.Run(t, Engine, "data = { old = 'old', new = 'new' }\nbaseline = 'old'", files), "geomean_ratio", 2)
	wantError(t, "data = 'tsc'", files, `tsc:2: unit is "cycles"`)
}

func TestLlamaBenchsSamplesDoNotNameItsRows(t *testing.T) {
	const rows = `{"n_prompt": 512, "n_gen": 0, "avg_ns": 400, "avg_ts": 1280.5, "samples_ns": [400]}
{"n_prompt": 1024, "n_gen": 0, "avg_ns": 900, "avg_ts": 1137.5, "samples_ns": [900]}
`
	if summary := runText(t, rows, "").Summary; !strings.Contains(summary, "n_prompt = 512") || strings.Contains(summary, "400") {
		t.Errorf("the sentence is %q", summary)
	}
}
