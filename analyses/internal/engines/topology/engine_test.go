package topology

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/report"
)

func wantValue(t *testing.T, r *report.Report, name string, want int) {
	t.Helper()
	if got, _ := r.Value(name); got.Value != want {
		t.Errorf("%s = %v, want %d", name, got.Value, want)
	}
}

func TestReferenceCases(t *testing.T) {
	var cases []struct {
		Params         map[string]any
		DP, EDP        int
		Instance       int `json:"gpus_per_instance"`
		Idle           int `json:"idle_gpus"`
		Groups         map[string][][]int
		Replica, Stage []any
		Crossing       map[string]int `json:"cross_node_groups"`
		Checks         []string       `json:"checked_against"`
	}
	if err := json.Unmarshal(enginetest.Read(t, "../../../../testdata/topology/reference.json"), &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, c := range cases {
		t.Run(fmt.Sprint(c.Params), func(t *testing.T) {
			body := ""
			for key, value := range c.Params {
				body += fmt.Sprintf("%s = %#v\n", key, value)
			}
			r := enginetest.Run(t, Engine, body, nil)
			wantValue(t, r, "dp", c.DP)
			wantValue(t, r, "gpus_per_instance", c.Instance)
			wantValue(t, r, "idle_gpus", c.Idle)
			if c.EDP > 0 {
				wantValue(t, r, "edp", c.EDP)
			}
			for axis, count := range c.Crossing {
				wantValue(t, r, axis+"_cross_node_groups", count)
			}

			groups := map[string][][]int{}
			for _, row := range enginetest.Rows(t, r, "groups") {
				kind := row["kind"].(string)
				groups[kind] = append(groups[kind], row["ranks"].([]int))
			}
			if !reflect.DeepEqual(groups, c.Groups) {
				t.Errorf("groups\n got %v\nwant %v", groups, c.Groups)
			}
			var replicas, stages []any
			for _, row := range enginetest.Rows(t, r, "gpus") {
				replicas, stages = append(replicas, row["replica"]), append(stages, row["stage"])
			}
			if got, want := fmt.Sprint(replicas, stages), fmt.Sprint(c.Replica, c.Stage); got != want {
				t.Errorf("replicas and stages\n got %v\nwant %v", got, want)
			}
			refused := strings.Contains(fmt.Sprint(r.Notices), "refuses the order")
			if refused == slices.Contains(c.Checks, "initialize_model_parallel") {
				t.Errorf("Megatron-LM's set-up gave %v, but the notices are %v", c.Checks, r.Notices)
			}
		})
	}
}

func TestNotices(t *testing.T) {
	for body, want := range map[string][]string{
		"tp = 4\npp = 4":                             nil,
		"nodes = 3\ntp = 4\npp = 4":                  {"leave 8 GPUs idle, which Megatron-LM refuses. To avoid this, try pp = 3, pp = 6, nodes = 2 or nodes = 4."},
		"nodes = 4\ntp = 16\npp = 2":                 {"spans nodes in 2 groups, so every layer waits on the network. To avoid this, try tp = 8 with pp = 4"},
		"nodes = 5\ntp = 3\npp = 2":                  {"leave 4 GPUs idle", "To avoid both, try tp = 4"},
		"tp = 2\npp = 2\norder = 'dp-pp-tp'":         {`try order = "tp-dp-pp".`},
		"cp = 2\npp = 2":                             {`order = "megatron"`},
		"cp = 2\npp = 2\norder = 'TP, CP, DP, PP'":   nil,
		"cp = 2\npp = 2\norder = ' Megatron'":        nil,
		"nodes = 3\nhosts = ['alpha', 'beta']":       {"hosts names 2 nodes and the cluster has 3"},
		"nodes = 1\ncp = 8\nep = 8\norder = 'cp-tp'": nil,
	} {
		notices := enginetest.Run(t, Engine, body, nil).Notices
		if !slices.EqualFunc(notices, want, func(n report.Notice, text string) bool { return strings.Contains(n.Text, text) }) {
			t.Errorf("%s\n got %v\nwant %q", body, notices, want)
		}
	}
}

func TestAdviceCures(t *testing.T) {
	random, advised := rand.New(rand.NewPCG(1, 2)), 0
	for range 400 {
		settings := map[string]any{
			"nodes": 1 + random.IntN(40), "gpus_per_node": 2 + 2*random.IntN(4), "tp": 1 + random.IntN(16), "pp": 1 + random.IntN(6),
			"cp": 1 + random.IntN(2), "ep": 1 + random.IntN(2), "order": []string{"megatron", "llama3", "cp-dp-tp-pp"}[random.IntN(3)],
		}
		try := func() (*report.Report, error) {
			body := ""
			for key, value := range settings {
				body += fmt.Sprintf("%s = %#v\n", key, value)
			}
			return enginetest.Try(Engine, body, nil)
		}
		r, err := try()
		if err != nil {
			continue
		}
		for _, row := range enginetest.Rows(t, r, "advice") {
			for _, key := range []string{"nodes", "tp", "pp", "order"} {
				settings[key] = row[key]
			}
			cured, err := try()
			if err != nil {
				t.Fatalf("%v: %v", settings, err)
			}
			wantValue(t, cured, "idle_gpus", 0)
			wantValue(t, cured, "tp_cross_node_groups", 0)
			advised++
		}
	}
	if advised < 400 {
		t.Errorf("only %d alternatives were named", advised)
	}
}

func TestErrorsBlameTheKeyThatCuresThem(t *testing.T) {
	for body, want := range map[string][2]string{
		"nodes = 1\ntp = 2\npp = 8":                {"pp", "= 16 GPUs, but the cluster has 8"},
		"tp = 1000000\ncp = 1000000\npp = 1000000": {"tp", "but the cluster has 64"},
		"tp = 0":                             {"tp", "at least 1"},
		"nodes = 1000000":                    {"nodes", "limit of 1048576 GPUs"},
		"ep = 7":                             {"ep", "the nearest that does is 8"},
		"order = 'tp-xp-dp'":                 {"order", `unknown axis "xp"`},
		"order = 'tp-dp-tp'":                 {"order", "tp twice"},
		"order = '-'":                        {"order", "no axis"},
		"cp = 2\norder = 'deepspeed'":        {"order", "leaves out cp"},
		"cp = 2\npp = 2\nep = 4":             {"order", "different pipelines"},
		"hosts = 'gpu[1-'":                   {"hosts", "closing bracket"},
		"hosts = 'gpu[8-1]'":                 {"hosts", "rising range"},
		"hosts = 'gpu[0-999999999]'":         {"hosts", "limit"},
		"hosts = 'r[0-999]n[0-999]g[0-999]'": {"hosts", "limit"},
	} {
		_, err := enginetest.Try(Engine, body, nil)
		if problems := diag.From(err); len(problems) != 1 || problems[0].Key[0] != want[0] || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%s\n got %v\nwant %q", body, err, want)
		}
	}
}

func TestHostNames(t *testing.T) {
	r := enginetest.Run(t, Engine, "gpus_per_node = 1\nhosts = ['head', 'r[1-2]-gpu[09-10', '7].lan']", nil)
	var hosts []any
	for _, row := range enginetest.Rows(t, r, "gpus") {
		hosts = append(hosts, row["host"])
	}
	want := []any{"head", "r1-gpu09.lan", "r1-gpu10.lan", "r1-gpu7.lan", "r2-gpu09.lan", "r2-gpu10.lan", "r2-gpu7.lan", nil}
	if !slices.Equal(hosts, want) {
		t.Errorf("got %v", hosts)
	}
}

func TestPageSizeDoesNotGrowWithTheCluster(t *testing.T) {
	r, err := enginetest.Try(Engine, "nodes = 16384\ntp = 8\npp = 16\ncp = 2\nep = 8\norder = 'megatron'", nil)
	if err != nil {
		t.Fatal(err)
	}
	if encoded, err := json.Marshal(r.View(nil)); err != nil || len(encoded) > 4000 {
		t.Errorf("%d bytes, error %v", len(encoded), err)
	}
}

func FuzzHosts(f *testing.F) {
	for _, seed := range []string{"a,b\nc", "r[1-2]n[01-04,7]", "[", "]a[0]", "n[4294967295]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		hosts, _ := expandHosts([]string{list})
		if size := len(strings.Join(hosts, "")); size > maxHostBytes || slices.Contains(hosts, "") {
			t.Fatalf("%d bytes in %d names", size, len(hosts))
		}
	})
}

func TestPageListsPartOfALargeCluster(t *testing.T) {
	r, err := enginetest.Try(Engine, "nodes = 4096\ntp = 8\npp = 16", nil)
	if err != nil {
		t.Fatal(err)
	}
	shown := map[string]int{"gpus": 16384, "groups": 2048 + 16384 + 128 + 1024}
	for name, all := range map[string]int{"gpus": 32768, "groups": 4096 + 32768 + 128 + 2048} {
		block := r.View([]string{name}).Blocks[0]
		if len(block.Table.Rows) != shown[name] || !strings.Contains(block.Caption, "first 16,384 of 32,768 GPUs") {
			t.Errorf("a page gets %d rows of %s, under %q", len(block.Table.Rows), name, block.Caption)
		}
		if got := len(r.Table(name).Rows); got != all {
			t.Errorf("the results have %d rows of %s, want %d", got, name, all)
		}
	}
}

// With etp = 1, Megatron-LM's expert groups take in the ranks that tp would have kept apart.
func TestETPApartFromTP(t *testing.T) {
	r := enginetest.Run(t, Engine, "nodes = 2\ntp = 2\npp = 2\nep = 4\netp = 1\norder = 'megatron'", nil)
	wantValue(t, r, "edp", 2)
	var got []string
	for _, row := range enginetest.Rows(t, r, "groups") {
		if row["kind"] == "ep" || row["kind"] == "edp" {
			got = append(got, fmt.Sprint(row["ranks"]))
		}
	}
	if want := "[0 1 2 3] [4 5 6 7] [8 9 10 11] [12 13 14 15] [0 4] [1 5] [2 6] [3 7] [8 12] [9 13] [10 14] [11 15]"; strings.Join(got, " ") != want {
		t.Errorf("the groups are %v, want %s", got, want)
	}
	if _, err := enginetest.Try(Engine, "nodes = 1\npp = 2\nep = 4\netp = 2", nil); err == nil || !strings.Contains(err.Error(), "try ep = 2") {
		t.Errorf("etp × ep × pp above the GPUs gives %v", err)
	}
}

func TestLinkDomains(t *testing.T) {
	const racks = "nodes = 32\ngpus_per_node = 4\ntp = 8\nep = 32\netp = 1\n"
	cut := enginetest.Run(t, Engine, racks+"link_domain = 72", nil)
	wantValue(t, cut, "tp_cross_node_groups", 16)
	wantValue(t, cut, "tp_cross_domain_groups", 0)
	wantValue(t, cut, "ep_cross_domain_groups", 1)
	if len(cut.Notices) != 1 || !strings.Contains(cut.Notices[0].Text, "link_domain = 64") {
		t.Errorf("notices: %v", cut.Notices)
	}
	if whole := enginetest.Run(t, Engine, racks+"link_domain = 64", nil); whole.Notices != nil {
		t.Errorf("notices: %v", whole.Notices)
	}
}
