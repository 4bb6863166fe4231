package benchmark

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

func misread(t *testing.T, name string) string {
	return string(enginetest.Read(t, "../../../../testdata/benchmark/misread/"+name))
}

func wantSentence(t *testing.T, r *report.Report, fragment string) {
	t.Helper()
	if !strings.Contains(r.Summary, fragment) {
		t.Errorf("the sentence is %q, want %q in it", r.Summary, fragment)
	}
}

func TestARateIsBetterWhenHigher(t *testing.T) {
	for _, heading := range []string{"tokens_per_s", "throughput", "tokens/s", "TFLOPS", "img/s", "qps", "accuracy", "result\n,,tok/s", "Speed [GB/s]"} {
		r := runText(t, strings.Replace(misread(t, "throughput.csv"), "tokens_per_s", heading, 1), "baseline = 'old'")
		wantValues(t, r, "geomean_ratio", 2)
		wantNotices(t, r)
	}
	wantValues(t, runText(t, "n,a,b\n1,1.5,3\n", "baseline = 'a'\nunit = 'GB/s'"), "geomean_ratio", 2)
}

func TestRowsThatNameTheirMetricAreNeverPooled(t *testing.T) {
	for content, sentence := range map[string]string{
		"Metric,old,new\nLatency (ms),10,5\nThroughput (tok/s),100,400\n": "4.00× in Throughput",
		"metric,unit,old,new\nstep,s,10,5\npeak,GB,80,20\n":               "4.00× in peak",
		"kernel_provider,metric_name,metric_unit,x_value,y_value_50,y_value_20,y_value_80\n" +
			"old,speed,ms,8,2.5,1.1,7.1\nnew,speed,ms,8,1.25,1.2,1.3\nold,memory,MB,8,90,90,90\nnew,memory,MB,8,22.5,22.5,22.5\n": "4.00× in memory;",
	} {
		r := runText(t, content, "baseline = 'old'")
		wantValues(t, r, "geomean_ratio", 2)
		wantSentence(t, r, sentence)
		wantNotices(t, r)
	}
	many := "metric,old,new\n"
	for i := range 201 {
		many += fmt.Sprintf("m%d,1.5,2.5\n", i)
	}
	if _, err := enginetest.Try(Engine, "data = 'f'", engine.Memory{"f": []byte(many)}); err == nil || !strings.Contains(err.Error(), "more than 200 metrics") {
		t.Errorf("too many metrics gave %v", err)
	}
}

func TestAnAssumedDirectionIsInTheSentence(t *testing.T) {
	r := runText(t, misread(t, "bare-headings.csv"), "baseline = 'cuBLAS'")
	wantSentence(t, r, "2.00× as good as cuBLAS over 2 points, assuming lower is better")
	wantNotices(t, r, "lower is assumed")
	if r.Notices[0].Dropped || row(t, r, "reading", "column", "Triton")["assumed"] != true {
		t.Error("the assumption must be in the reading, and must not fail a strict build")
	}
	r = runText(t, misread(t, "bare-headings.csv"), "baseline = 'cuBLAS'\nbetter = 'higher'")
	wantSentence(t, r, "0.50× as good as cuBLAS over 2 points, and 0.50× at its worst.")
	wantNotices(t, r)
}

func TestWhatIsNoMeasureIsLeftOutOfTheRatio(t *testing.T) {
	for content, baseline := range map[string]string{
		misread(t, "mean-and-spread.csv"):                                                "eager",
		misread(t, "own-speedup.csv"):                                                    "baseline_ms",
		misread(t, "units-in-cells.csv"):                                                 "eager",
		"impl,n,mean_ms,min_ms,max_ms\na,1,4,1,5\nb,1,2,1.5,9\n":                         "a",
		"n,a,a-min,a-max,b,b-min,b-max\n1,4.5,4,5,2.25,1,9\n2,5,4,7,2.5,1,9":             "a",
		"n,old,new,factor\n1,5.5,2.75,2.0001\n2,3,1.5,2\n":                               "old",
		"run,impl,n,ms,iterations\n1,a,8,4,100\n2,a,8,4,100\n1,b,8,2,900\n2,b,8,2,900\n": "a",
		"impl,n,time\na,1,2.5 ± 0.1 ms\nb,1,1250 ± 90 µs\n":                              "a",
		"impl,n,ms\na,1,4\na,2,8\nb,1,2\nb,2,4\nAverage,1.5,4.5\n":                       "a",
		"old_ms,new_ms\n4.5,2\n3.5,2.5\n4,1.5\n":                                         "old_ms",
	} {
		t.Run(content, func(t *testing.T) {
			wantValues(t, runText(t, content, fmt.Sprintf("baseline = %q", baseline)), "geomean_ratio", 2, "best_ratio", 2, "unmatched_points", 0)
		})
	}
	wantSeries(t, runText(t, "n,speedup\n1,1.5\n", ""), "speedup@1=1.5")
}

func TestMeasuresAreNeverPooled(t *testing.T) {
	for content, names := range map[string][3]string{
		misread(t, "several-measures.csv"): {"latency_ms", "tokens_per_s", "memory_mb"},
		"impl,metric,value\nold,latency_ms,4\nnew,latency_ms,2\nold,throughput,3\nnew,throughput,6\nold,memory,7\nnew,memory,7\n": {"latency_ms", "throughput", "memory"},
		"impl,value,unit\nold,4,ms\nnew,2000,us\nold,3,img/s\nnew,6,img/s\nold,7,GB\nnew,7,GB\n":                                  {"ms", "img/s", "GB"},
		"n,old_ms,new_ms,old_tps,new_tps,old_mb,new_mb\n1,4,2,3,6,7,7\n":                                                          {"time", "tokens per second", "memory"},
	} {
		r := runText(t, content, "baseline = 'old'")
		wantValues(t, r, "geomean_ratio", 2, names[0]+".geomean_ratio", 2, names[1]+".geomean_ratio", 2, names[2]+".geomean_ratio", 1)
		wantSentence(t, r, "as fast as old")
		wantSentence(t, r, " in "+names[0])
		near(t, row(t, r, "comparison", "measure", names[2])["ratio"], 1)
		if charts := r.View([]string{"series"}).Blocks; len(charts) != 4 || charts[1].Tabs[0] != names[1] {
			t.Errorf("want a chart for each measure and a table, got %d blocks", len(charts))
		}
	}
	named := runText(t, misread(t, "several-measures.csv"), "baseline = 'old'\nseries_by = 'impl'\nseries = { t = 'latency_ms', r = 'tokens_per_s' }")
	wantValues(t, named, "geomean_ratio", 2, "worst_ratio", 2)
}

func TestPhasesShareAChartAndABaseline(t *testing.T) {
	if r := runText(t, "n,forward,backward,optimizer\n1,1.5,3,1\n", ""); len(r.View([]string{"series"}).Blocks) != 2 {
		t.Error("the phases of a step are not in one chart")
	}
	wantValues(t, runText(t, "n,eager,triton,flash_fwd\n1,4.5,2.25,9\n", "baseline = 'eager'"), "worst_ratio", 0.5, "best_ratio", 2)
}

func TestOneQuantityInTwoUnitsIsConverted(t *testing.T) {
	r := runText(t, misread(t, "mixed-units.csv"), "baseline = 'old (ms)'")
	near(t, row(t, r, "comparison", "x", 4)["ratio"], 10/5.0005)
	wantSeries(t, runText(t, "n,a_ms,b_us\n1,2,500\n", "y = 'a_ms + b_us'"), "a_ms + b_us@1=2.5")
	for _, later := range []string{"n,time (us)\n1,2000\n", "n,time_s\n1,0.002\n", "n,time (ms)\n1,2\n"} {
		files := engine.Memory{"a": []byte("n,time (ms)\n1,4\n"), "b": []byte(later)}
		wantValues(t, enginetest.Run(t, Engine, "data = { baseline = 'a', new = 'b' }", files), "geomean_ratio", 2)
	}
	wantError(t, "data = 'f'", engine.Memory{"f": []byte("n,time\n1,2 ms\n2,3 ms\n3,4 GB\n")}, "not a benchmark file")
}

func TestRowsThatDifferStayApart(t *testing.T) {
	for content, want := range map[string]string{
		misread(t, "timestamp-first.csv"):                               "eager@512=2.1 eager@1024=4.1 eager@2048=8.1 flash@512=1.1 flash@1024=2.1 flash@2048=4.1",
		"run_id,impl,n,ms\nq,a,1,1\nr,a,2,2\ns,b,1,3\nt,b,2,4\n":        "a@1=1 a@2=2 b@1=3 b@2=4",
		"impl,gpu,n,ms\na,T4,1,1\na,T4,2,2\nb,T4,1,3\na,L4,1,4\n":       "T4:a@1=1 T4:a@2=2 T4:b@1=3 L4:a@1=4",
		"batch,seq_len,ms\n1,8,1.5\n2,8,2\n1,16,3\n2,16,4\n":            "8@1=1.5 8@2=2 16@1=3 16@2=4",
		"build,ms\n007,1.5\n7,2\n1234e56,3\n":                           "ms@007=1.5 ms@7=2 ms@1234e56=3",
		"job,ms\n900719925474099301,1.5\n900719925474099302,2\n":        "ms@900719925474099301=1.5 ms@900719925474099302=2",
		"date,ms\n2025-03-02,1.5\n2025-03-01,2\n":                       "ms@2025-03-01=2 ms@2025-03-02=1.5",
		"| impl | n | ms |\n|--|--|--|\n| a | 1 | 2 |\n| a | 2 | 3 |\n": "ms@1=2 ms@2=3",
		`{"n":{"0":1,"1":2},"ms":{"0":1.5,"1":2.5}}`:                    "ms@1=1.5 ms@2=2.5",
	} {
		t.Run(content, func(t *testing.T) { wantSeries(t, runText(t, content, ""), want) })
	}
	wantSeries(t, runText(t, "model,prompt_tokens,ms\na,517,1\na,1203,2\na,77,6\n", "x = 'model'\ny = 'ms'"), "ms@a=2")
	const twoGPUs = "impl,gpu,n,ms\na,T4,1,1\na,L4,1,4\n"
	wantSeries(t, runText(t, twoGPUs, "x = 'n'\ny = 'ms'\nseries_by = 'impl'"), "T4:a@1=1 L4:a@1=4")
	wantSeries(t, runText(t, twoGPUs, "x = 'n'\ny = 'ms'\naggregate = 'sum'"), "ms@1=5")
	files := engine.Memory{"a": []byte("n,ms\n1,1\n"), "b": []byte("n,ms\n1,3\n")}
	wantNotices(t, enginetest.Run(t, Engine, "data = '*'\nx = 'n'\ny = 'ms'", files), "different files are merged")
}

func TestDoubtfulFilesGetAMessage(t *testing.T) {
	for content, want := range map[string]string{
		"n,ms,ms\n1,2,3\n":                        "more than one column named ms",
		"name,ms\n\xd6\xd0\xce\xc4\xb2\xe2,1.5\n": "unknown encoding",
		"name,ms\nZo\xeb,1.5\n":                   "read as Windows-1252",
		"date,ms\n01/02/2025,1.5\n02/02/2025,2\n": "day first or the month first",
	} {
		wantNotices(t, runText(t, content, ""), want)
	}
	for content, want := range map[string]string{
		"<!DOCTYPE html>\n<html><body>1,2</body></html>":                 "not a benchmark file",
		"# Notes\n\nSome words, and [a link](b.md).\n\n## More\n\n- a\n": "not a benchmark file",
		"Benchmark    Time    CPU   Iterations\nBM_a  1 ns  1 ns  9\n":   "--benchmark_out",
		`{"schemaVersion": 1, "traceEvents": [{"ph": "X", "dur": 1}]}`:   "give it to profile",
	} {
		wantError(t, "data = 'f'", engine.Memory{"f": []byte(content)}, want)
	}
	_, err := enginetest.Try(Engine, "data = 'f'", engine.Memory{"f": []byte(misread(t, "three-decimals.csv"))})
	if problems := diag.From(err); len(problems) != 1 || fmt.Sprint(problems[0].Key) != "[decimal]" {
		t.Errorf("the error must blame decimal, so that a page offers it: %v", err)
	}
	wantValues(t, runText(t, misread(t, "three-decimals.csv"), "decimal = 'comma'\nbaseline = 'eager'"), "geomean_ratio", 2, "peak", 10)
}

func TestCollectivesAsEachToolWritesThem(t *testing.T) {
	r := runText(t, misread(t, "rccl-extra-columns.log"), "")
	wantValues(t, r, "peak", 40)
	wantNotices(t, r)
	wantValues(t, runText(t, misread(t, "rccl.json"), ""), "peak", 60, "failed_checks", 2)

	log := ncclLog("reduce", 3)
	prefixed := func(prefix string) string { return prefix + strings.ReplaceAll(log, "\n", "\n"+prefix) }
	for name, content := range map[string]string{
		"-J": `{"version":1,"args":["./build/reduce"],"devices":[{"rank":0},{"rank":1}],"results":[{"size":1024,"type":"float",
			"out_of_place":{"time":9.5,"alg_bw":7,"bus_bw":3,"nwrong":0},"in_place":{"time":8,"alg_bw":6,"bus_bw":5,"nwrong":null}}],"errors":[""]}`,
		"rccl CSV":        "numCycle,collective,ranks,size,type,redop,inplace,time,algbw,busbw,#wrong\n0,reduce,2,1024,float,sum,0,9.5,7,3,0\n0,reduce,2,1024,float,sum,1,8,6,5,0\n",
		"docker compose":  prefixed("worker-1  | "),
		"timestamps":      prefixed("[2025-03-01 10:02:05,123] "),
		"a CI log":        prefixed("build\tRun tests\t2025-03-01T10:02:05.1234567Z "),
		"after some text": strings.Replace(log, " 1024 256", "node-1:7:7 [0] NCCL INFO Connected all trees 1024 256", 1),
	} {
		t.Run(name, func(t *testing.T) {
			r := runText(t, content, "where.ranks = 2")
			wantSeries(t, r, "reduce@1024=3")
			wantNotices(t, r)
		})
	}
	wantNotices(t, runText(t, strings.Replace(ncclLog("r", 3, 4), " 2048 256", "done2048 256", 1), ""), "1 row cut short or garbled")
	wantSeries(t, runText(t, "name,iterations,real_time,cpu_time,time_unit,label,error_occurred,error_message,\"k\"\n\"A\",5,1,1,ns,,,\n\"B\",5,2,1,ns,,,,7\n", ""), "real_time@A=1 real_time@B=2")
	wantSeries(t, runText(t, "app-1  | warming upBenchmarkA-2 10 5 ns/op\n", ""), "ns/op@BenchmarkA-2=5")
}

func TestGoBenchmarksMatchAcrossCoreCounts(t *testing.T) {
	files := engine.Memory{"a": []byte("BenchmarkA-8 10 8 ns/op\n"), "b": []byte("BenchmarkA-48 10 4 ns/op\n")}
	r := enginetest.Run(t, Engine, "data = { baseline = 'a', new = 'b' }", files)
	wantValues(t, r, "geomean_ratio", 2, "unmatched_points", 0)
	wantNotices(t, r, "different numbers of cores (8, 48)")
}

func TestTheReadingAccountsForEveryRowAndColumn(t *testing.T) {
	r := runText(t, "host,impl,n,mean_ms,std_ms\nh,a,1,1,0.1\nh,a,2,2,0.1\nh,b,1,3,0.1\nTotal,,,6,\n", "where.impl = 'a'")
	var got []string
	for _, cells := range enginetest.Rows(t, r, "reading") {
		got = append(got, fmt.Sprint(cells["column"], " ", cells["role"], " ", cells["unit"], " ", cells["better"], " ", cells["used_as"]))
	}
	want := "impl label <nil> <nil> where|n setting <nil> <nil> x|mean_ms measure ms lower y|std_ms spread ms <nil> ignored|host label <nil> <nil> ignored"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	const line = "Read as CSV: 2 rows kept, 1 left out by where, 1 left out as totals or averages; mean_ms (lower is better); 2 columns ignored"
	if block := r.View([]string{"reading"}).Blocks[0]; block.Title != line {
		t.Errorf("the line is %q", block.Title)
	}
}

func TestADroppedFileOffersAllItsColumns(t *testing.T) {
	p, _ := params.Decode("benchmark", param.Table{{Key: "data", Value: "f"}})
	r, err := Engine.Analyse(p, engine.Dropped{Memory: engine.Memory{"f": []byte("BenchmarkA-8 10 8 ns/op 16 B/op 1 allocs/op\n")}})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(r.Hints["y"].Choices, " "); !strings.HasSuffix(got, "ns/op B/op allocs/op") {
		t.Errorf("y offers %s", got)
	}
}
