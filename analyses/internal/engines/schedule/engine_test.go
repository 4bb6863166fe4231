package schedule

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/report"
)

var allStrategies = `strategies = "` + strings.Join(StrategyNames(), ",") + "\"\n"

func value(t *testing.T, r *report.Report, name string) any {
	t.Helper()
	v, ok := r.Value(name)
	if !ok {
		t.Fatalf("no value %q among %v", name, r.Values)
	}
	return v.Value
}

func wantTime(t *testing.T, r *report.Report, name string, want float64) {
	t.Helper()
	if got := value(t, r, name).(float64); math.Abs(got-want) > 1e-6 {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func wantPeaks(t *testing.T, r *report.Report, want []int) {
	t.Helper()
	if got := enginetest.Rows(t, r, "summary")[0]["peak_activations"].([]int); !slices.Equal(got, want) {
		t.Errorf("peak activations %v, want %v", got, want)
	}
}

func TestReferenceCases(t *testing.T) {
	var cases []struct {
		Params map[string]any
		Total  float64 `json:"total_time"`
		Peaks  []int   `json:"peak_activations"`
		Order  []string
	}
	if err := json.Unmarshal(enginetest.Read(t, "../../../../testdata/schedule/reference.json"), &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for i, c := range cases {
		strategy := c.Params["strategy"].(string)
		t.Run(fmt.Sprint(i, strategy), func(t *testing.T) {
			body := fmt.Sprintf("strategies = %q\n", strategy)
			for key, number := range c.Params {
				if key != "strategy" {
					body += fmt.Sprintf("%s = %v\n", key, number)
				}
			}
			r := enginetest.Run(t, Engine, body, nil)
			wantTime(t, r, strategy+".total_time", c.Total)
			wantPeaks(t, r, c.Peaks)
			if got := strings.Fields(string(r.Export(strategy + ".csv"))); c.Order != nil && !slices.Equal(got, c.Order) {
				t.Errorf("order\n got %v\nwant %v", got, c.Order)
			}
		})
	}
}

func TestRealFiles(t *testing.T) {
	const uneven = "backward_d = 1.2\nbackward_w = 0.6\noverlapped = 2.4\np2p_latency = 0.1\n"
	for _, c := range []struct {
		name          string
		plain, uneven float64
		peaks         []int
	}{
		{"dualpipev_4rank_10mb", 33, 31.3, []int{9, 9, 9, 9}},
		{"zb1p_2rank_2stagep_compute", 24.5, 23.8, []int{4, 4}},
		{"torchtitan_custom_schedule", 25, 23.7, []int{16, 16}},
		{"torchtitan_interleaved_with_comms", 13.5, 14.1, []int{5, 3}},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := engine.Memory{"runs/" + c.name + ".csv": enginetest.Corpus(t, "data/schedule/"+c.name+".csv")}
			r := enginetest.Run(t, Engine, `data = "runs/*.csv"`, files)
			wantTime(t, r, c.name+".total_time", c.plain)
			wantPeaks(t, r, c.peaks)
			wantTime(t, enginetest.Run(t, Engine, uneven+`data = "runs/*.csv"`, files), "best_time", c.uneven)
		})
	}
}

func TestSummaryIsSortedWithEveryFastestMarked(t *testing.T) {
	// The two interleaved totals are equal, but are summed in different orders.
	r := enginetest.Run(t, Engine, "strategies = '1F1B, 1f1b-interleave-overlap, 1f1b_interleave'\nforward = 0.1\nbackward = 0.7\nstages = 12", nil)
	var names []any
	for _, row := range enginetest.Rows(t, r, "summary") {
		names = append(names, row["strategy"])
	}
	if !slices.Equal(names, []any{"1f1b_interleave_overlap", "1f1b_interleave", "1f1b"}) || !slices.Equal(r.Table("summary").Marked, []int{0, 1}) {
		t.Errorf("rows %v, marked %v", names, r.Table("summary").Marked)
	}
	if want := "1f1b_interleave_overlap and 1f1b_interleave are fastest at 13.6 ms, 10.53% less than 1f1b."; r.Summary != want {
		t.Errorf("summary %q, want %q", r.Summary, want)
	}
}

func TestOpsTableHasBothOpsOfAPair(t *testing.T) {
	r := enginetest.Run(t, Engine, "strategies = '1f1b_overlap'\ndevices = 1\nmicrobatches = 2\noverlapped = 2.5", nil)
	want := "[[1f1b_overlap 0 0 0 F 0 1] [1f1b_overlap 0 0 1 F 1 3.5] [1f1b_overlap 0 0 0 B 1 3.5] [1f1b_overlap 0 0 1 B 3.5 5.5]]"
	if got := fmt.Sprint(r.Table("ops").Rows); got != want {
		t.Errorf("got %s", got)
	}
}

func TestNotices(t *testing.T) {
	files := engine.Memory{"1f1b.csv": []byte("0F0,0B0\n1F0,1B0\n")}
	for body, want := range map[string][]string{
		"strategies = '1f1b'\nstages = 4":                                  nil,
		allStrategies:                                                      {"from 8 to 4 for gpipe, 1f1b, 1f1b_overlap, zb1p, zb2p and dualpipe. Times are per device, so each op is scaled by 1/2 in 1f1b_interleave,"},
		"strategies = 'zb1p'\nstages = 4\nbackward = 7":                    {"backward_d + backward_w = 2 ms, not backward = 7 ms"},
		"strategies = '1f1b,dualpipe'\ndevices = 3\nstages = 3":            {"dualpipe needs an even number of devices"},
		"strategies = 'dualpipe'\nstages = 4\nmicrobatches = 6":            {"DeepSeek's code would refuse dualpipe: it needs at least 8"},
		"microbatches = 6":                                                 {"try group_size = 6", "1/2"},
		"microbatches = 2":                                                 {"use at least 4 microbatches", "1/2"},
		"strategies = 'zbv,1f1b_interleave'\ngroup_size = 1":               {"group_size = 4 would prevent: device 0 cannot run", "1/2"},
		"strategies = '1f1b'\nstages = 4\nstage_times = [1, 2]":            {"fewer entries than there are stages in 1f1b"},
		"strategies = '1f1b'\ndata = '1f1b.csv'\nstages = 4":               {"2 devices and 1 microbatch in 1f1b_2; 4 devices and 16 microbatches in 1f1b"},
		"strategies = '1f1b,zbv'\nstage_times = '1,1,1,1,1,1,1,1,1,1,1,2'": {"zbv has 8 stages, which the 12 entries", "neighbours are averaged"},
	} {
		notices := enginetest.Run(t, Engine, body, files).Notices
		if !slices.EqualFunc(notices, want, func(n report.Notice, text string) bool { return strings.Contains(n.Text, text) }) {
			t.Errorf("%s\n got %v\nwant %q", body, notices, want)
		}
	}
}

func TestErrorsBlameTheKeyThatCuresThem(t *testing.T) {
	files := engine.Memory{"stuck.csv": []byte("0B0,0F0\n")}
	for body, want := range map[string][2]string{
		"strategies = []":                             {"strategies", "is empty; choose from gpipe"},
		"stages = 6":                                  {"stages", "such as 8"},
		"stages = 12\nmicrobatches = 5":               {"group_size", "group_size = 5 would prevent"},
		"strategies = 'dualpipe_v'\nmicrobatches = 6": {"microbatches", "at least 7"},
		"strategies = 'dualpipe'\ndevices = 5":        {"devices", "even"},
		"stage_times = [1, 1, 2]":                     {"stage_times", "do not fit"},
		"microbatches = 4000000":                      {"microbatches", "the limit is 8,388,608"},
		"stages = 65536\nmicrobatches = 100":          {"stages", "the limit is"},
		"forward = 0":                                 {"forward", "must be"},
		"data = 'stuck.csv'":                          {"data", "stuck deadlocks: device 0 cannot run 0B0 without 0F0"},
	} {
		_, err := enginetest.Try(Engine, body, files)
		if problems := diag.From(err); len(problems) != 1 || problems[0].Key[0] != want[0] || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%s\n got %v\nwant %q", body, err, want)
		}
	}
}

func TestUnevenStages(t *testing.T) {
	// With one microbatch nothing overlaps, so the step is the sum of all stages whatever their number.
	const one = "strategies = 'gpipe,1f1b_interleave,zbv'\nmicrobatches = 1\n"
	for body, want := range map[string]float64{
		"stage_times = [2, 1, 1, 1.5]":                  3 * 5.5,
		"stage_times = [3, 1, 1, 1, 1, 1, 1, 2]":        3 * 5.5,
		"first_stage_extra = 1\nlast_stage_extra = 0.5": 3 * 5.5,
	} {
		r := enginetest.Run(t, Engine, one+body, nil)
		wantTime(t, r, "gpipe.total_time", want)
		wantTime(t, r, "1f1b_interleave.total_time", want)
	}
	// The slowest stage sets the pace of all microbatches after the first.
	r := enginetest.Run(t, Engine, "strategies = '1f1b'\nlast_stage_extra = 1", nil)
	wantTime(t, r, "best_time", 3*5+15*6)
	wantTime(t, r, "1f1b.bubble_rate", 105.0/60-1)
}

func TestExportedOrdersReadBackTheSame(t *testing.T) {
	const times = "backward_w = 0.7\noverlapped = 2.2\np2p_latency = 0.1\n"
	generated := enginetest.Run(t, Engine, times+allStrategies, nil)
	for _, name := range StrategyNames() {
		r := enginetest.Run(t, Engine, times+`data = { "my <order>" = "a.csv" }`, engine.Memory{"a.csv": generated.Export(name + ".csv")})
		wantTime(t, r, "my <order>.total_time", value(t, generated, name+".total_time").(float64))
		if got := r.ExportNames(); !slices.Equal(got, []string{"my__order_.csv", "my__order_.trace.json"}) {
			t.Errorf("exports %v", got)
		}
	}
}

func TestChromeTrace(t *testing.T) {
	r := enginetest.Run(t, Engine, "strategies = 'dualpipe_v'\nforward = 0.3333333\np2p_latency = 0.1", nil)
	var trace struct {
		TraceEvents []struct {
			Ph, Name string
			Pid      int
			Ts, Dur  float64
			Args     struct{ Held int }
		}
	}
	if err := json.Unmarshal(r.Export("dualpipe_v.trace.json"), &trace); err != nil {
		t.Fatal(err)
	}
	ends, peaks, ops := make([]float64, 4), make([]int, 4), 0
	for _, event := range trace.TraceEvents {
		device := event.Pid - 1
		peaks[device] = max(peaks[device], event.Args.Held)
		if event.Ph == "X" {
			if event.Ts < ends[device]-1e-6 {
				t.Errorf("%s overlaps the slice before it", event.Name)
			}
			ends[device], ops = event.Ts+event.Dur, ops+1+strings.Count(event.Name, ";")
		}
	}
	wantTime(t, r, "best_time", slices.Max(ends)/1000)
	wantPeaks(t, r, peaks)
	if want := len(r.Table("ops").Rows); ops != want {
		t.Errorf("%d ops, want %d", ops, want)
	}
}

func BenchmarkPage(b *testing.B) {
	for name, body := range map[string]string{
		"six strategies": "strategies = '1f1b,1f1b_overlap,1f1b_interleave,1f1b_interleave_overlap,zb1p,dualpipe'",
		"524288 ops":     "devices = 64\nstages = 256\nmicrobatches = 1024",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r, err := enginetest.Try(Engine, body, nil)
				if err != nil {
					b.Fatal(err)
				}
				r.View(nil)
			}
		})
	}
}

func TestLongListsOfOpsAreCutAndSaySo(t *testing.T) {
	r, err := enginetest.Try(Engine, "devices = 64\nstages = 256\nmicrobatches = 4160", nil)
	if err != nil {
		t.Fatal(err)
	}
	wantTime(t, r, "best_time", 4160*3+63*3/4.0)
	if notices := fmt.Sprint(r.Notices); !strings.Contains(notices, "first 2,097,152 of 2,129,920 ops") {
		t.Errorf("the notices are %s", notices)
	}
	if got := r.ExportNames(); !slices.Equal(got, []string{"1f1b_interleave.csv"}) {
		t.Errorf("the exports are %v", got)
	}
	if shown := r.View([]string{"ops"}).Blocks[0]; len(shown.Table.Rows) != maxShownOps || !strings.Contains(shown.Caption, "first 65,536") {
		t.Errorf("a page gets %d rows, under %q", len(shown.Table.Rows), shown.Caption)
	}
}

func TestLatestKeepsTheLastFiles(t *testing.T) {
	r := enginetest.Run(t, Engine, "data = '*.csv'\nlatest = 1", engine.Memory{"a.csv": []byte("0F0,0B0"), "b.csv": []byte("0F0,0B0,0F1,0B1")})
	if rows := enginetest.Rows(t, r, "summary"); len(rows) != 1 || rows[0]["strategy"] != "b" {
		t.Errorf("got %v", rows)
	}
}
