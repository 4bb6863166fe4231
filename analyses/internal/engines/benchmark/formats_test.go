package benchmark

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// ncclLog writes one test of a current nccl-tests, with a size from 1024 up for each bandwidth.
func ncclLog(test string, bandwidths ...float64) string {
	log := "# Collective test starting: " + test + "\n# nThread 1 nGpus 1 minBytes 1024\n" +
		"#  Rank  0 Group  0 Pid 1 on a\n#  Rank  1 Group  0 Pid 2 on b\n" +
		"#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n#  (B) (elements) (us)\n"
	for i, bandwidth := range bandwidths {
		log += fmt.Sprintf(" %d 256 float sum -1 9.5 7 %v 0 8.5 6 5 0\n", 1024<<i, bandwidth)
	}
	return log + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1\n"
}

const (
	oldNCCL = "# size count type redop time algbw busbw error time algbw busbw error\n" +
		"8 2 float     1.5 2 3 1e-07 4 5 6 N/A\n# Out of bounds values : 0 OK\n"
	goTest = "goos: linux\npkg: a\nBenchmarkCopy/size=8/fast-4 \t 10 \t 2.5 ns/op \t 80 MB/s\n" +
		"BenchmarkCopy/size=16/fast-4 \t its own output\n 10 \t 5 ns/op \t 90 MB/s\nPASS\n"
	gbench = `{"context": {"caches": [{"level": 1}]}, "benchmarks": [
		{"name": "BM_A/8/k:2", "run_type": "iteration", "real_time": 2, "cpu_time": 1, "time_unit": "us", "rate": NaN},
		{"name": "BM_A/8/k:2_mean", "run_name": "BM_A/8/k:2", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 9, "time_unit": "us"},
		{"name": "BM_B/4_mean", "run_name": "BM_B/4", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 7, "time_unit": "ns"},
		{"name": "BM_B/4_median", "run_name": "BM_B/4", "run_type": "aggregate", "aggregate_name": "median", "real_time": 6, "time_unit": "ns"},
		{"name": "BM_B_BigO", "run_name": "BM_B", "run_type": "aggregate", "aggregate_name": "BigO", "real_coefficient": 1}]}`
	pytest = `{"machine_info": {}, "benchmarks": [
		{"name": "test_a[1]", "params": {"n": 1, "name": "p"}, "stats": {"rounds": 3, "mean": 3, "median": 2, "data": [1, 2, 6]}},
		{"name": "test_b", "params": null, "stats": {"rounds": 9, "min": 1, "mean": 5, "median": 4}}]}`
	hyperfine = `{"results": [{"command": "a", "times": [1, 2, 9], "exit_codes": [0, 0, 0], "parameters": {"level": "10"}},
		{"command": "b", "times": [3, 4, 5], "exit_codes": [0, 0, 0], "parameters": {"level": "9"}}]}`
)

func TestFormatsAreRecognisedByContent(t *testing.T) {
	current := ncclLog("reduce", 3)
	for name, c := range map[string]struct{ content, keys, want string }{
		"nccl":               {current, "", "reduce@1024=3"},
		"nccl ranks":         {current, "x = 'ranks'\ny = 'inplace_time'", "reduce@2=8.5"},
		"nccl, old":          {oldNCCL, "", "f@8=3"},
		"nccl under mpirun":  {"[1,0]<stdout>:" + strings.ReplaceAll(current, "\n", "\n[1,0]<stdout>:"), "", "reduce@1024=3"},
		"nccl under srun":    {" 0: " + strings.ReplaceAll(current, "\n", "\n 0: "), "", "reduce@1024=3"},
		"nccl, interrupted":  {strings.Replace(current, "-1 ", "-1node-1:7:7 [0] NCCL INFO Ring 00\nnode-1:7:8 [1] NCCL INFO 1 2\n", 1), "", "reduce@1024=3"},
		"nccl, more columns": {"# size count type redop root cputime algbw busbw #wrong i_cv% cputime algbw busbw #wrong i_cv% timestamp\n8 2 half none -1 1 2 3 0 4 5 6 7 N/A 8 2026-01-02 03:04:05\n", "y = 'inplace_time'", "f@8=5"},
		"go":                 {goTest, "", "ns/op@BenchmarkCopy/size=8/fast-4=2.5 ns/op@BenchmarkCopy/size=16/fast-4=5"},
		"go columns":         {goTest, "x = 'size'\ny = '`MB/s` * procs'\nseries_by = 'arg0'\nwhere.pkg = 'a'", "fast@8=320 fast@16=360"},
		"go test -json":      {`{"Action":"output","Output":"BenchmarkA-2 \t"}` + "\n" + `{"Action":"output","Output":" 5\t 7 ns/op\n"}`, "", "ns/op@BenchmarkA-2=7"},
		"gbench":             {gbench, "", "real_time@BM_A/8/k:2=2000 real_time@BM_B/4=6"},
		"gbench columns":     {gbench, "x = 'arg0'\nseries_by = 'family'", "BM_A@8=2000 BM_B@4=6"},
		"gbench CSV":         {"Run on (2 X 2600 MHz CPU s)\nname,iterations,real_time,cpu_time,time_unit\n\"A\",5,1,1,ms\n\"A_mean\",5,3,1,ms\n\"B_mean\",5,2,1,ns\n", "", "real_time@A=1e+06 real_time@B_mean=2"},
		"pytest":             {pytest, "", "time@test_a[1]=2 time@test_b=4"},
		"pytest statistics":  {pytest, "aggregate = 'mean'\ny = 'time * 2'", "time * 2@test_a[1]=6 time * 2@test_b=10"},
		"pytest columns":     {pytest, "x = 'n'\nwhere.'params.name' = 'p'", "time@1=2"},
		"hyperfine":          {hyperfine, "", "time@a=2 time@b=4"},
		"hyperfine scan":     {hyperfine, "x = 'level'", "time@9=4 time@10=2"},
		"hyperfine rivals":   {hyperfine, "series_by = 'command'\nbaseline = 'a'", "a@f=2 b@f=4"},
		"hyperfine CSV":      {"command,mean,stddev,median,user,system,min,max\na,2,1,3,1,1,1,4\n", "aggregate = 'max'", "time@a=4"},
	} {
		t.Run(name, func(t *testing.T) { wantSeries(t, runText(t, c.content, c.keys), c.want) })
	}
}

func TestToolsReportTheirFailures(t *testing.T) {
	log := ncclLog("reduce", 3, 4)
	for notice, c := range map[string]struct {
		content string
		failed  int
	}{
		"wrong results (#wrong above 0) at 1 size": {strings.NewReplacer(" 3 0 ", " 3 12 ", "0 OK", "12 FAILED").Replace(log), 1},
		"says FAILED":                       {strings.Replace(oldNCCL, "0 OK", "1 FAILED", 1), 1},
		"stopped on an error after 1 row":   {log[:strings.Index(log, " 2048 ")] + "b: Test NCCL failure reduce.cu:1 'internal error'\n", 1},
		"may have stopped early":            {log[:strings.Index(log, " 2048 ")], 0},
		"1 row cut short or garbled":        {strings.Replace(log, " 5 0\n", " 5\n", 1), 0},
		"BenchmarkB failed":                 {goTest + "--- FAIL: BenchmarkB\nFAIL\n", 1},
		"the first on line 7":               {goTest + "BenchmarkB 10 3.", 0},
		"BM_C (no GPU)":                     {gbench[:len(gbench)-2] + `, {"name": "BM_C", "error_occurred": true, "error_message": "no GPU", "real_time": 0}]}`, 1},
		"2 runs had a non-zero exit code":   {strings.Replace(hyperfine, "[0, 0, 0]", "[0, 1, null]", 1), 2},
		"merged as repeats differ in pkg":   {goTest + strings.Replace(goTest, "pkg: a", "pkg: b", 1), 0},
		"merged as repeats differ in ranks": {log + strings.Replace(log, "#  Rank  1 Group  0 Pid 2 on b\n", "", 1), 0},
	} {
		t.Run(notice, func(t *testing.T) {
			r := runText(t, c.content, "")
			wantNotices(t, r, notice)
			wantValues(t, r, "failed_checks", c.failed)
		})
	}
}

func TestDirectionFollowsTheMeasure(t *testing.T) {
	for _, c := range [][3]string{
		{oldNCCL, "", "higher"}, {oldNCCL, "y = 'busbw * 8'", "higher"}, {oldNCCL, "y = 'time'", "lower"}, {oldNCCL, "y = 'size / time'", "higher"},
		{goTest, "", "lower"}, {goTest, "y = 'MB/s'", "higher"}, {goTest, "y = '1e9 / `ns/op`'", "higher"},
		{"N,a (GB/s),b (GB/s)\n1,2.5,3\n", "", "higher"}, {"N,a\n1,2.5\n", "", "lower"},
	} {
		if got := runText(t, c[0], c[1]).Settled.Get("better"); got != c[2] {
			t.Errorf("%.20q with %q: %v is better, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAUnitOrDirectionThatContradictsTheFormatIsNoticed(t *testing.T) {
	wantNotices(t, runText(t, oldNCCL, "y = 'time'\nbetter = 'higher'\nunit = 'GB/s'"), `better is "higher"`, "but time is in µs")
	wantNotices(t, runText(t, oldNCCL, "y = 'time'\nbetter = 'lower'\nunit = 'us'"))
	wantNotices(t, runText(t, oldNCCL, "y = 'time / 1000'\nunit = 'ms'"))
}

func TestCollectivesInSeveralFiles(t *testing.T) {
	files := engine.Memory{"a": []byte(ncclLog("p", 1)), "b": []byte(ncclLog("q", 2)), "c": []byte(ncclLog("p", 3) + ncclLog("q", 4)), "old": []byte(oldNCCL)}
	for directive, want := range map[string]string{
		"data = ['a', 'b']":                      "p@1024=1 q@1024=2",
		"data = ['a', 'c']":                      "p:a@1024=1 p:c@1024=3 q:c@1024=4",
		"data = ['a', 'c']\nbaseline = 'p'":      "a:p@1024=1 c:p@1024=3 c:q@1024=4",
		"data = { baseline = 'old', new = 'a' }": "baseline@8=3 new@1024=1",
		"data = { baseline = 'a', new = 'b' }":   "p:baseline@1024=1 q:new@1024=2",
	} {
		t.Run(directive, func(t *testing.T) { wantSeries(t, enginetest.Run(t, Engine, directive, files), want) })
	}
}

func FuzzEngine(f *testing.F) {
	for _, content := range []string{ncclLog("t", 1, 2), oldNCCL, goTest, gbench, pytest, hyperfine, "g,n,a,b\nx,1,2.5,3\ny,1,,0\n"} {
		f.Add(content, "")
		f.Add(content, "y_scale = 'log'\nseries = { s = 'a + b', t = 'a' }\nbaseline = 't'")
	}
	f.Fuzz(func(t *testing.T, content, keys string) {
		files := engine.Memory{"f": []byte(content), "g": []byte(content[:len(content)/2])}
		for _, data := range []string{"data = 'f'\n", "data = { baseline = 'f', new = 'g' }\n"} {
			if _, err := enginetest.Try(Engine, data+keys, files); err == nil {
				enginetest.Run(t, Engine, data+keys, files)
			}
		}
	})
}
