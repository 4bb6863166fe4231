package benchmark

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
)

func TestTablesNeedOnlyData(t *testing.T) {
	for content, want := range map[string]string{
		"N,a,b\n256.000000,1.5,2\n":                                                        "a@256=1.5 b@256=2",
		"M,N,K,a\n2.0,2.0,2.0,1.5\n1.0,1.0,1.0,2.5\n":                                      "a@1=2.5 a@2=1.5",
		"M,N,a\n4.000000,1.000000,1.5\n4.000000,2.000000,2.5\n":                            "a@1=1.5 a@2=2.5",
		",size,a,b\n0,8,1,2\n1,16,3,4\n":                                                   "a@8=1 a@16=3 b@8=2 b@16=4",
		"impl,size,ms\nx,1,1.5\nx,2,2\ny,1,3\ny,2,4\n":                                     "x@1=1.5 x@2=2 y@1=3 y@2=4",
		"b,a,N\n2.5,1.5,1\n0.5,3.5,2\n":                                                    "b@1=2.5 b@2=0.5 a@1=1.5 a@2=3.5",
		"ms,size,impl\n1.5,1,a\n2.5,2,a\n3.5,1,b\n4.5,2,b\n":                               "a@1=1.5 a@2=2.5 b@1=3.5 b@2=4.5",
		"impl,ms,size\na,1.5,1\na,2.5,2\nb,3.5,1\nb,4.5,2\n":                               "a@1=1.5 a@2=2.5 b@1=3.5 b@2=4.5",
		"impl,n,ms\na,1,7\na,2,7\nb,1,7\n":                                                 "a@1=7 a@2=7 b@1=7",
		"latency_ms,batch\n15,1\n25,2\n":                                                   "latency_ms@1=15 latency_ms@2=25",
		"time,loss\n1,2.5\n2,1.5\n":                                                        "loss@1=2.5 loss@2=1.5",
		"codec,ms,size\na,1.5,70\nb,2.5,60\n":                                              "ms@a=1.5 ms@b=2.5 size@a=70 size@b=60",
		"version,ms\n1.1,3\n1.9,2\n1.10,1\n":                                               "ms@1.1=3 ms@1.9=2 ms@1.10=1",
		"name,ms\nz,5\na,5\n":                                                              "ms@z=5 ms@a=5",
		"file,ms\nz,5\na,6\n":                                                              "ms@z=5 ms@a=6",
		`{"runs": [{"n": 1, "t": {"ms": 2.5}}], "host": "h"}`:                              "t.ms@1=2.5",
		"torch,size,ms\n2.1,1,1.5\n2.1,2,2\n":                                              "ms@1=1.5 ms@2=2",
		"gpu,size,a,b\nx,1,1.5,2\ny,1,3,4\nx,2,5,6\ny,2,7,8\n":                             "x:a@1=1.5 x:a@2=5 x:b@1=2 x:b@2=6 y:a@1=3 y:a@2=7 y:b@1=4 y:b@2=8",
		"{\"n\":1,\"ms\":3.5}\n{\"n\":1,\"ms\":1}\n{\"n\":1,\"ms\":2}\n{\"n\":1,\"ms\":9}": "ms@1=2.75",
	} {
		t.Run(content, func(t *testing.T) { wantSeries(t, runText(t, content, ""), want) })
	}
}

func TestUnsetKeysFollowFromThoseThatAreSet(t *testing.T) {
	for _, keys := range []string{"y = 'ms'\nseries_by = 'impl'", "y = 'ms'\nx = 'depth'\nbaseline = 'a'"} {
		wantSeries(t, runText(t, "impl,depth,ms\na,1,1.5\na,2,2\nb,1,3\nb,4,4\n", keys), "a@1=1.5 a@2=2 b@1=3 b@4=4")
	}
	commands := `{"results": [{"command": "old", "times": [4, 6]}, {"command": "new", "times": [1, 3]}]}`
	wantValues(t, runText(t, commands, "baseline = 'old'"), "geomean_ratio", 2.5, "unmatched_points", 0)
}

func TestKeys(t *testing.T) {
	const content = "v,n,a,b,ns/op\n2.1,1,1,10,7\n2.1,1,2,20,7\n2.1,1,6,30,7\n2.10,2,4,40,7\n"
	for keys, want := range map[string]string{
		"y = 'a'\naggregate = 'mean'":        "a@1=3 a@2=4",
		"y = 'a'\naggregate = 'sum'":         "a@1=9 a@2=4",
		"y = 'ns/op'":                        "ns/op@1=7 ns/op@2=7",
		"y = 'A'\nseries_by = 'v'":           "2.1@1=2 2.10@2=4",
		"series = { z = 'b / a', y = '-a' }": "z@1=10 z@2=10 y@1=-2 y@2=-4",
		"derive = { c = 'a * 2', d = 'c + 1' }\ny = 'd'\nwhere.c.min = 5": "d@1=13 d@2=9",
		"series = { p = 'a', q = 'b' }\nseries_by = 'v'":                  "p:2.1@1=2 p:2.10@2=4 q:2.1@1=20 q:2.10@2=40",
	} {
		t.Run(keys, func(t *testing.T) { wantSeries(t, runText(t, content, "x = 'n'\n"+keys), want) })
	}
}

func TestAChartTakesTheNameThatDeriveGives(t *testing.T) {
	for _, formula := range []string{"peak_mb", "peak_mb / 2", "peak_mb + n"} {
		r := runText(t, "n,peak_mb\n1,10\n2,20\n", "x = 'n'\ny = 'Memory'\nderive.Memory = '"+formula+"'")
		if title := r.View([]string{"series"}).Blocks[0].Title; title != "Memory by n" {
			t.Errorf("with Memory = %s, the title is %q", formula, title)
		}
	}
}

func TestAggregatesBeforeComparing(t *testing.T) {
	r := runText(t, "n,a,b,c\n1,1.0,9,4\n1,4.0,1,4\n1,9.0,2,4\n2,8,1,16\n", "x = 'n'\nbaseline = 'a'")
	wantValues(t, r, "b.geomean_ratio", 4, "c.worst_ratio", 0.5, "worst_ratio", 0.5, "best_ratio", 8, "unmatched_points", 0)
	near(t, row(t, r, "comparison", "candidate", "b", "x", 1)["time_saved_pct"], 50)
	wantNotices(t, r, "n is 1 to 3", "lower is assumed")
}

func TestMissingTermsAreGapsAndNeverZero(t *testing.T) {
	r := runText(t, "n,a,b\n1,1,2\n2,N/A,2\n3,inf,2\n4,1,0\n5,OOM,1\n,1,1\n", "x = 'n'\nseries = { sum = 'a + b', quotient = 'a / b' }\nbaseline = 'sum'")
	wantSeries(t, r, "sum@1=3 sum@2=<nil> sum@3=<nil> sum@4=1 sum@5=<nil> quotient@1=0.5 quotient@2=<nil> quotient@3=<nil> quotient@4=<nil> quotient@5=<nil>")
	wantNotices(t, r, "1 row with no n", "Left out 7 values", "quotient lacks n = 4", "lower is assumed")
	if !r.Notices[1].Dropped {
		t.Error("missing values would not fail a strict build")
	}
}

func TestLogAxesSayWhatTheyLeaveOut(t *testing.T) {
	wantNotices(t, runText(t, "n,a\n0,1.5\n1,0\n2,3\n", "x_scale = 'log'\ny_scale = 'log'"), "1 point where n is 0 or less", "1 value of 0 or less")
}

func TestOnlyGuessedColumnsGetALogAxis(t *testing.T) {
	for keys, want := range map[string]string{"": "log", "series = { a = 'a', b = 'b' }": "linear"} {
		if got := runText(t, "n,a,b\n1,0.5,900\n2,1,800\n", keys).Settled.Get("y_scale"); got != want {
			t.Errorf("with %q the scale is %v, want %s", keys, got, want)
		}
	}
}

func TestSlipsInLabelsAreNoticed(t *testing.T) {
	wantNotices(t, runText(t, "impl,n,ms\na,1,1.5\na,2,2\nA,l6,3\n", "x = 'n'\ny = 'ms'\nseries_by = 'impl'"), `"l6" is not a number`, "differ only in case")
}

func TestPartsAddUpToTheirSum(t *testing.T) {
	r := runText(t, "g,n,a,b\nx,1,1,2\nx,1,3,6\nx,1,50,\ny,1,5,5\n", "x = 'n'\ngroup_by = 'g'\naggregate = 'mean'\nderive.all = 'a + b'\ny = 'all'")
	wantSeries(t, r, "x:all@1=6 y:all@1=10")
	near(t, row(t, r, "parts", "group", "x", "part", "a")["value"], 2)
	near(t, row(t, r, "parts", "group", "x", "part", "b")["value"], 4)
	near(t, row(t, r, "parts", "group", "y", "part", "b")["value"], 5)
	if blocks := r.View([]string{"parts"}).Blocks; len(blocks) != 2 || !bytes.Contains(blocks[0].Chart.Data, []byte(`"stack"`)) {
		t.Errorf("want a stacked chart for each group, got %+v", blocks)
	}
}

func TestErrorsNameTheCure(t *testing.T) {
	files := engine.Memory{"f": []byte("size,fast,slow,note\n1,1.5,2,x\n2,3,4 ms,y\n"), "header": []byte("a,b\n"), "go": []byte("BenchmarkA 1 2 ns/op\n")}
	for keys, want := range map[string]string{
		"x = 'sise'":                    `did you mean "size"?`,
		"y = 'fsat * 2'":                `did you mean "fast"?`,
		"y = 'fast +'":                  "it ends where a column or a number should follow",
		"y = 'slow'":                    `f:3: "4 ms" in column "slow" is not a number`,
		"":                              `f:3: "4 ms" in column "slow" is not a number`,
		"y = 'fast'\nwhere.size = 3":    "where leaves no rows: the values of size are 1, 2",
		"y = 'fast'\nbaseline = 'fast'": "nothing to compare",
		"series.quick = 'fast'\nbaseline = 'quik'":   `did you mean "quick"?`,
		"series.quick = 'fast'\nemphasis = 'other'":  `there is no series "other"`,
		"series.quick = 'fast'\ncandidate = 'quick'": "candidate needs a baseline",
		"y = 'fast / 0'":        "no row has a number",
		"recipe = 'switchback'": `no column "batch_size"`,
		"format = 'nccl'":       "has no rows of measurements",
		"format = 'pytest'":     "is not in the format pytest",
	} {
		wantError(t, "data = 'f'\n"+keys, files, want)
	}
	wantError(t, "data = 'header'", files, "header: has no rows")
	wantError(t, "data = ['f', 'go']", files, "go: is in the format gotest, but the files before it are csv")
}

func TestNightlyGate(t *testing.T) {
	healthy := ncclLog("all_reduce_perf", 100, 200, 400) + ncclLog("all_gather_perf", 50, 100, 200)
	for name, night := range map[string]struct {
		log              string
		worst, unmatched float64
	}{
		"healthy":        {healthy, 1, 0},
		"one halved":     {ncclLog("all_reduce_perf", 100, 200, 400) + ncclLog("all_gather_perf", 50, 50, 200), 0.5, 0},
		"one at zero":    {ncclLog("all_reduce_perf", 0, 200, 400) + ncclLog("all_gather_perf", 50, 100, 200), 0, 0},
		"died in a test": {healthy[:strings.Index(healthy, " 4096 ")], 1, 4},
		"died in a row":  {healthy[:strings.LastIndex(healthy, " 200 ")], 1, 1},
	} {
		files := engine.Memory{"base.log": []byte(healthy), "runs/01.log": []byte(healthy), "runs/02.log": []byte(healthy), "runs/03.log": []byte(night.log)}
		for _, directive := range []string{
			"data = { baseline = 'base.log', nightly = 'runs/*.log' }\nlatest = 1",
			"data = { good = 'base.log', last = 'runs' }\nlatest = 1\nbaseline = 'good'",
			"data = ['base.log', 'runs/*.log']\nlatest = 1",
			"data = 'runs/*.log'\nlatest = 2",
		} {
			t.Run(name+"/"+directive, func(t *testing.T) {
				wantValues(t, enginetest.Run(t, Engine, directive, files), "worst_ratio", night.worst, "unmatched_points", night.unmatched)
			})
		}
	}
}

func TestGateOnTables(t *testing.T) {
	files := engine.Memory{"a/r.csv": []byte("n,p,q\n1,1.5,2\n2,3,4\n"), "b/r.csv": []byte("n,p,q\n1,1.5,4\n")}
	r := enginetest.Run(t, Engine, "data = '*/r.csv'\nlatest = 2", files)
	wantSeries(t, r, "p:a/r.csv@1=1.5 p:a/r.csv@2=3 p:b/r.csv@1=1.5 q:a/r.csv@1=2 q:a/r.csv@2=4 q:b/r.csv@1=4")
	wantValues(t, r, "worst_ratio", 0.5, "unmatched_points", 2)

	// The newer run died before the first row that where keeps.
	r = enginetest.Run(t, Engine, "data = '*/r.csv'\nlatest = 2\ny = 'q'\nwhere.n.min = 2", files)
	wantValues(t, r, "worst_ratio", nil, "unmatched_points", 1)

	wantValues(t, enginetest.Run(t, Engine, "data = 'a/r.csv'", files), "worst_ratio", nil, "unmatched_points", nil)
}

func TestPackPublishesOnlyWhatIsUsed(t *testing.T) {
	files := engine.Memory{"private/run.csv": []byte("host,team,n,ms,watts\nsecret-host,ours,1,2.5,3\nsecret-host,theirs,2,77.5,4\n")}
	raw, _ := param.ParseTOML("data = 'private/run.csv'\nx = 'n'\ny = 'ms'\nwhere.team = 'ours'\ncolumns = ['watts']", 1)
	p, _ := params.Decode("benchmark", raw)
	data, err := Engine.Read(p, files)
	if err != nil {
		t.Fatal(err)
	}
	packed, columns, err := data.Pack(p)
	if err != nil || !slices.Equal(columns, []string{"team", "n", "ms", "watts"}) {
		t.Fatalf("published %v (%v)", columns, err)
	}
	for _, private := range []string{"host", "theirs", "77.5", "private", "run.csv"} {
		if bytes.Contains(packed, []byte(private)) {
			t.Errorf("%q is in %q", private, packed)
		}
	}
	r, _ := Engine.Run(p, data)
	if got := r.Hints["y"].Choices; !slices.Equal(got, []string{"ms", "watts"}) {
		t.Errorf("readers are offered %v for y", got)
	}
}

func manyRows(rows int) engine.Memory {
	content := []byte("impl,n,ms\n")
	for i := range rows {
		content = fmt.Appendf(content, "impl%d,%d,%.4f\n", i%4, i/4, 1+float64(i%97)/100+map[bool]float64{true: 500}[i == 12345])
	}
	return engine.Memory{"f": content}
}

func TestChartsStayLightAndKeepOutliers(t *testing.T) {
	r, err := enginetest.Try(Engine, "data = 'f'\nbaseline = 'impl0'", manyRows(40_000))
	if err != nil {
		t.Fatal(err)
	}
	block := r.View([]string{"series"}).Blocks[0]
	encoded, _ := json.Marshal(block)
	if len(encoded) > 100_000 || !bytes.Contains(encoded, []byte("[3086,501.26]")) || !strings.Contains(block.Chart.Note, "Thinned") {
		t.Errorf("the chart has %d bytes, with the note %q", len(encoded), block.Chart.Note)
	}
	wantError(t, "data = 'f'\nx = 'impl'\nseries_by = 'n'", manyRows(8000), "2000 different values; the limit is 1000")
}

func BenchmarkCompareHundredThousandRows(b *testing.B) {
	files := manyRows(100_000)
	for b.Loop() {
		r, err := enginetest.Try(Engine, "data = 'f'\nbaseline = 'impl0'", files)
		if err != nil {
			b.Fatal(err)
		}
		r.View(nil)
	}
}
