package chart

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

const runs = `model,batch,latency_ms,decode_s,tokens_per_s,host
m10,1,30,0.5,100,secret-a
m10,2,40,,150,secret-b
m9,1,10,0.25,300,secret-a
m9,2,14,0.3,500,secret-b
m2,1,5,0.1,900,secret-a
m2,2,6,0.2,1200,secret-b
Total,,105,1.35,3150,
`

func analyse(t *testing.T, table, keys string) *report.Report {
	t.Helper()
	return enginetest.Run(t, Engine, "data = 't.csv'\n"+keys, engine.Memory{"t.csv": []byte(table)})
}

// drawn writes each chart as its title, the categories of x, and each series with its points.
func drawn(t *testing.T, r *report.Report) string {
	t.Helper()
	var charts []string
	for _, block := range r.View([]string{"chart"}).Blocks {
		var data struct {
			Option struct {
				XAxis  struct{ Data []string }
				Series []struct {
					Name string
					Data json.RawMessage
				}
			}
		}
		if err := json.Unmarshal(block.Chart.Data, &data); err != nil {
			t.Fatal(err)
		}
		text := block.Title + " " + strings.Join(data.Option.XAxis.Data, ",")
		for _, series := range data.Option.Series {
			text += " " + series.Name + string(series.Data)
		}
		charts = append(charts, strings.TrimSpace(text))
	}
	return strings.Join(charts, " | ")
}

func listed(t *testing.T, r *report.Report) string {
	t.Helper()
	table := r.Table("rows")
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	lines := []string{strings.Join(names, " ")}
	for _, row := range table.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, fmt.Sprint(report.Plain(cell)))
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "; ")
}

func TestWhatIsDrawn(t *testing.T) {
	for keys, want := range map[string]string{
		"x = 'batch'\ny = 'decode_s'\nseries_by = 'model'":                                                "m10[[1,0.5],[2,null]] m9[[1,0.25],[2,0.3]] m2[[1,0.1],[2,0.2]]",
		"x = 'batch'\ny = ['latency_ms', 'decode_s', 'tokens_per_s']\nwhere = { model = 'm9' }":           "latency, decode  latency[[1,10],[2,14]] decode[[1,250],[2,300]] | tokens per s  [[1,300],[2,500]]",
		"x = 'model'\ny = 'latency_ms'":                                                                   "m10,m9,m2 [[0,35],[1,12],[2,5.5]]",
		"x = 'model'\ny = 'latency_ms * 2'\naggregate = 'max'\nsort = 'model'":                            "m2,m9,m10 [[2,80],[1,28],[0,12]]",
		"x = 'model'\ny = 'tokens_per_s'\nseries_by = 'batch'\nsort = '-tokens_per_s'\nlimit = 2":         "m2,m9 batch = 1[[1,300],[0,900]] batch = 2[[1,500],[0,1200]]",
		"y = 'model'\nx = 'latency_ms'\nwhere = { batch = 1 }":                                            "m10,m9,m2 [[0,30],[1,10],[2,5]]",
		"x = 'model'\ny = 'decode_s'\naggregate = 'count'":                                                "m10,m9,m2 [[0,1],[1,2],[2,2]]",
		"x = 'batch'\ny = 'latency_ms'\nfacet_by = 'model'\nlimit = 4\nsort = 'latency_ms'":               "m9  [[1,10],[2,14]] | m2  [[1,5],[2,6]]",
		"type = 'histogram'\nx = 'latency_ms'\nbins = 2":                                                  "[[0,4],[20,1],[40,1],[60,null]]",
		"type = 'box'\nx = 'batch'\ny = 'latency_ms'":                                                     "1,2 [[0,5,7.5,10,20,30],[1,6,10,14,27,40]]",
		"type = 'heatmap'\nx = 'batch'\ny = 'model'\nwhere = { model = ['m9', 'm2'] }":                    "1,2 [[0,0,10],[1,0,14],[0,1,5],[1,1,6]]",
		"type = 'scatter'\nx = 'latency_ms'\ny = 'tokens_per_s'\nwhere = { batch = 2 }":                   "[[40,150],[14,500],[6,1200]]",
		"type = 'line'\nx = 'latency_ms'\ny = 'batch'\nsmooth = 2\nwhere = { latency_ms = { max = 10 } }": "[[5,1],[6,1.5],[10,1.5]] [[5,1],[6,2],[10,1]]",
	} {
		if got := drawn(t, analyse(t, runs, keys)); got != want {
			t.Errorf("%s\n got %s\nwant %s", keys, got, want)
		}
	}
}

func TestWhatIsListed(t *testing.T) {
	for keys, want := range map[string]string{
		"columns = ['model', 'decode_s']\nsort = 'decode_s desc'\nwhere = { batch = 2 }":     "model decode_s; m9 0.3; m2 0.2; m10 <nil>",
		"type = 'table'\nx = 'model'\ny = 'latency_ms'\naggregate = 'sum'\nsort = 'model'":   "model latency_ms; m2 11; m9 24; m10 70",
		"x = 'batch'\naggregate = 'count'\nsort = '-count'":                                  "batch count; 1 3; 2 3",
		"type = 'table'\nderive = { s = 'latency_ms / 1000' }\nlimit = 1":                    "model batch latency_ms decode_s tokens_per_s host s; m10 1 30 0.5 100 secret-a 0.03",
		"x = 'batch'\ny = 'latency_ms'\nseries_by = 'model'\nsort = 'latency_ms'\nlimit = 1": "model batch latency_ms decode_s tokens_per_s host; m2 1 5 0.1 900 secret-a",
	} {
		if got := listed(t, analyse(t, runs, keys)); got != want {
			t.Errorf("%s\n got %s\nwant %s", keys, got, want)
		}
	}
	own := enginetest.Run(t, Engine, "rows = '''\n  id,owner\n  007,Ops\n  010,Data\n'''", nil)
	if got := listed(t, own); got != "id owner; 007 Ops; 010 Data" {
		t.Errorf("a table of text is %s", got)
	}
}

func TestTheTypeSuitsTheColumns(t *testing.T) {
	for table, want := range map[string]string{
		"date,loss\n2025-01-02,3\n2025-01-01,4\n":             "line date []",
		"step,run,loss\n1,a,3.5\n1,b,3.1\n2,a,2.5\n2,b,2.2\n": "line step [run]",
		"gpu,tflops\nA,312\nH,989\n":                          "bar gpu []",
		"gpu,ms\n" + strings.Repeat("A,1.5\nH,0.7\n", 5):      "box gpu []",
		"latency_ms\n" + strings.Repeat("1.5\n0.7\n", 5):      "histogram <nil> []",
		"name,owner\na,b\n":                                   "table <nil> []",
	} {
		settled := analyse(t, table, "").Settled
		if got := fmt.Sprint(settled.Get("type"), " ", settled.Get("x"), " ", param.List(settled.Get("series_by"))); got != want {
			t.Errorf("%q is drawn as %s, want %s", table, got, want)
		}
	}
}

func TestValuesCoverEveryColumnAndNoUnusedTextIsPublished(t *testing.T) {
	const keys = "x = 'batch'\ny = 'latency_ms'\nwhere = { model = ['m10', 'm9'] }\nlimit = 1"
	r := analyse(t, runs, keys)
	for name, want := range map[string]float64{
		"rows": 4, "latency_ms.min": 10, "latency_ms.max": 40, "latency_ms.mean": 23.5, "latency_ms.median": 22, "latency_ms.sum": 94,
		"latency_ms.first": 30, "latency_ms.last": 14, "decode_s.median": 0.3, "tokens_per_s.last": 500,
	} {
		if got, _ := r.Value(name); got.Value != want {
			t.Errorf("%s is %v, want %v", name, got.Value, want)
		}
	}
	raw, _ := param.ParseTOML("data = 't.csv'\n"+keys, 1)
	p, _ := Engine.Params.Decode("chart", raw)
	loaded, _ := Engine.Read(p, engine.Memory{"t.csv": []byte(runs)})
	packed, _, err := loaded.Pack(p)
	shown, _ := json.Marshal(r.View(Engine.BlockNames()))
	if published := string(packed) + string(shown); err != nil || strings.Contains(published, "secret") || strings.Contains(published, "host") {
		t.Errorf("the hosts are published (%v)", err)
	}
}

func TestWhatCannotBeDrawnIsSaid(t *testing.T) {
	r := analyse(t, "step,loss\n1,2\n2,\n3,0\n,5\n4,inf\n", "x = 'step'\ny = 'loss'\ny_scale = 'log'")
	if got := fmt.Sprint(r.Notices); got != "[{warning Not drawn: 1 row with no value for step. true} {warning Not drawn: 1 infinite value. false} "+
		"{warning Not drawn: 1 value of 0 or less, which a log scale cannot show. false}]" {
		t.Errorf("the notices are %s", got)
	}
	if got := analyse(t, runs, "x = 'model'\ny = 'latency_ms'").Summary; got != "The lowest latency is 5.5 ms (m2), and the highest is 35 ms (m10). Each is the median of up to 2 rows." {
		t.Errorf("the sentence is %q", got)
	}
	for keys, want := range map[string]string{
		"y = 'latncy_ms'": `did you mean "latency_ms"`, "x = 'batch'\ny = 'host'": "holds text", "sort = '-cost'": `no column "cost"`,
		"marks = { a = 'soon' }": `marks: "a" must be`, "rows = 'a,b'": "keep one of them",
	} {
		if _, err := enginetest.Try(Engine, "data = 't.csv'\n"+keys, engine.Memory{"t.csv": []byte(runs)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}

func TestMeasuresInOneColumnStayApart(t *testing.T) {
	const table = "impl,metric,value,unit\na,time,2,ms\na,memory,3,GB\nb,time,1,ms\nb,memory,4,GB\n"
	r := analyse(t, table, "")
	_, isPooled := r.Value("value.mean")
	if got := drawn(t, r); isPooled || got != "time a,b [[0,2],[1,1]] | memory a,b [[0,3],[1,4]]" ||
		!strings.Contains(string(r.View(nil).Blocks[1].Chart.Data), `"unit":"GB"`) {
		t.Errorf("drew %s, with the values %v", got, r.Values)
	}
	mixed := strings.Replace(table, "1,ms", "1,s", 1)
	if _, err := enginetest.Try(Engine, "data = 't'", engine.Memory{"t": []byte(mixed)}); err == nil || !strings.Contains(err.Error(), "keep one metric") {
		t.Errorf("seconds beside milliseconds give %v", err)
	}
	if got := drawn(t, analyse(t, mixed, "where = { metric = 'time' }")); got != "a,b [[0,2],[1,1000]]" {
		t.Errorf("one measure is drawn as %s", got)
	}
}

func TestMarks(t *testing.T) {
	const table = "date,loss\n2025-01-01,4\n2025-01-03,3\n"
	for _, marks := range []string{
		"{ Goal = 2, Launch = '2025-01-02', Plan = [3, 5] }",
		"{ Goal = { y = 2 }, Launch = { x = 2025-01-02 }, Plan = { y = [3, 5] } }",
	} {
		const want = `"rules":[{"label":"Goal","at":2},{"label":"Launch","at":1735776000,"onX":true}],"bands":[{"label":"Plan","from":3,"to":5}]`
		if got := string(analyse(t, table, "marks = "+marks).View(nil).Blocks[0].Chart.Data); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", marks, got)
		}
	}
}

func TestColumnsLimitsTheStatisticsThatArePublished(t *testing.T) {
	const keys = "x = 'batch'\ny = 'latency_ms'\n"
	if got := analyse(t, runs, keys).Summarised; !slices.Contains(got, "decode_s") {
		t.Errorf("the statistics of decode_s are published, but only %v are declared", got)
	}
	r := analyse(t, runs, keys+"columns = ['model']")
	if _, has := r.Value("decode_s.max"); has || !slices.Equal(r.Summarised, []string{"batch", "latency_ms"}) {
		t.Errorf("the statistics cover %v", r.Summarised)
	}
}

func TestTheChartKeepsUnlikeThingsApart(t *testing.T) {
	for table, want := range map[string][2]string{
		"timestamp,index,power [W]\n2025/03/01 10:00:00.1,0,600\n2025/03/01 10:00:00.2,1,400\n2025/03/01 10:00:01.1,0,610\n2025/03/01 10:00:01.2,1,410\n": {"series_by", "index"},
		"Metric,Before,After\nThroughput (tok/s),50,100\nLatency (ms),20,10\n":                                                                            {"type", "table"},
		"date,batch_size,ms\n2025-03-01 10:00,1,2.5\n2025-03-01 10:01,2,3.5\n2025-03-01 10:02,4,5.5\n":                                                    {"x", "batch_size"},
		"batch_size,date,ms\n1,2025-03-01,2.5\n2,2025-03-01,3.5\n1,2025-03-02,2.6\n2,2025-03-02,3.4\n":                                                    {"x", "date"},
		"Instances,Total Time (ns),Name\n100,60,gemm\n1000,30,softmax\n10,9,sum\n":                                                                        {"x", "Name"},
	} {
		if got := analyse(t, table, "").Settled.Get(want[0]); got != want[1] {
			t.Errorf("%s is %v, want %s, for\n%s", want[0], got, want[1], table)
		}
	}
}

// tryKeys gives a table random keys. Each run must be refused, or show the same once packed.
func tryKeys(t *testing.T, table []byte, columns []string, tries int) {
	t.Helper()
	random, files := rand.New(rand.NewPCG(3, 4)), engine.Memory{"t": table}
	options := [][]string{
		{"type", line, bar, area, scatter, histogram, box, heatmap, "table"}, {"aggregate", "sum", count}, {"x_scale", "log"}, {"y_scale", "log"},
		{"stack", "true"}, {"limit", "2"}, {"smooth", "0.5"},
	}
	for _, key := range []string{"x", "y", "series_by", "facet_by", "sort", "columns"} {
		options = append(options, append([]string{key}, columns...))
	}
	for try := range tries {
		body := "data = 't'\n"
		for i, option := range options {
			if try > 0 && (random.IntN(5) == 0 || i == 0 && try%2 == 0) {
				body += fmt.Sprintf("%s = %q\n", option[0], option[1+random.IntN(len(option)-1)])
			}
		}
		if _, err := enginetest.Try(Engine, body, files); err == nil {
			if enginetest.Run(t, Engine, body, files).Table("rows"); t.Failed() {
				t.Fatal(body)
			}
		} else if try == 0 {
			t.Fatal(err)
		}
	}
}

func TestAnyKeysAreRefusedOrSurvivePacking(t *testing.T) {
	tryKeys(t, []byte(runs), []string{"model", "batch", "latency_ms", "decode_s", "host"}, 500)
	tryKeys(t, []byte("date,note,loss,empty\n2025-01-01,,0,\n,a,-1,\n2025-01-01,a,,\n"), []string{"date", "note", "loss", "empty"}, 300)
	tryKeys(t, []byte("impl,metric,value,unit\na,time,2,ms\na,memory,3,GB\nb,time,1,ms\nb,memory,4,GB\n"), []string{"impl", "metric", "value", "unit"}, 300)
	tryKeys(t, []byte("n\n1\n"), []string{"n", "file"}, 200)
}

func TestOtherPeoplesFiles(t *testing.T) {
	for name, columns := range map[string][]string{
		"benchmark/history-go.csv":                   {"date", "name", "value", "commit"},
		"benchmark/triton-softmax.csv":               {"N", "TritonGPU"},
		"benchmark/nccl-new-5collectives-8xH100.log": {"size", "test", "algbw"},
		"benchmark/info_a100_py2.jsonl":              {"batch_size", "dim_in", "standard_fwd"},
		"leaderboard/llmperf-2024-06-1xA100.csv":     {"Prefill (s)", "Architecture", "Memory (MB)"},
		"training/wandb-export-nanogpt.csv":          {"Step"},
	} {
		t.Run(name, func(t *testing.T) { tryKeys(t, enginetest.Corpus(t, "data/"+name), columns, 10) })
	}
}
