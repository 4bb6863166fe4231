package live_test

import (
	"bytes"
	"compress/gzip"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/live"
)

var figureID = regexp.MustCompile(`analysis\.\d+`)

// A scenario is an engine's example, with controls.
type scenario struct {
	engine, body string
	changes      changes
	changed      string // the directive that an author would write for the changes
}

func scenarios() (all []scenario) {
	for _, e := range analyses.Engines {
		for _, example := range e.Examples {
			keys, _ := param.ParseTOML(example.Directive, 1) // TestExamples holds it to be valid
			keys = keys.With(param.Entry{Key: "id", Value: "a"}, param.Entry{Key: "live", Value: true})
			all = append(all, scenario{e.Name, keys.TOML(), example.Change, keys.With(example.Changed(e)...).TOML()})
		}
	}
	return all
}

func TestAChangeShowsWhatABuildWould(t *testing.T) {
	files := sampleFiles(t)
	for _, s := range scenarios() {
		b := newPage(t, files).add(s.engine, s.body)
		if same := b.change(nil); same.body != b.body || same.Form != b.form {
			t.Errorf("%s %q, unchanged: %s%s%s", s.engine, s.body, same.Problem, differ(same.Form, b.form), differ(same.body, b.body))
		}
		if s.changes == nil {
			continue
		}
		got := b.change(s.changes)
		mustShow(t, got, files, s.engine, s.changed)
		mustShow(t, got, files, s.engine, between(got.Directive, "```"+s.engine+"\n", "```\n"))
		if got.body == b.body || !maps.Equal(got.Changes, s.changes) {
			t.Errorf("%s: of %v, %v made a difference", s.engine, s.changes, got.Changes)
		}
	}
}

func TestALinkSetsOnlyWhatHasAControl(t *testing.T) {
	files := sampleFiles(t)
	b := newPage(t, files).add("network", "data = 'trace.csv'\nlive = ['window_ms']")
	got := b.change(changes{"window_ms": "5", "skip_ms": "9", "data": "kernels.csv", "sweep": "{ window_ms = [1] }", "live": "true", "<img>": "1"})
	if !maps.Equal(got.Changes, changes{"window_ms": "5"}) || strings.Contains(got.Form, "skip_ms") {
		t.Errorf("changed %v in %s", got.Changes, got.Form)
	}
	mustHold(t, got.body, "Ignored 5 settings")
	mustHold(t, got.Directive, "data = \"trace.csv\"\nwindow_ms = 5\nlive = [\"window_ms\"]\n")
}

func TestAChangeThatMakesNoDifferenceIsDropped(t *testing.T) {
	p := newPage(t, sampleFiles(t))
	schedule := p.add("schedule", "strategies = ['zb1p', '1f1b']\nforward = 2")
	board := p.add("leaderboard", "data = 'board.csv'")
	var every []string
	for _, chip := range regexp.MustCompile(`name="dtype" value="(\w+)" checked`).FindAllStringSubmatch(board.form, -1) {
		every = append(every, chip[1])
	}
	for _, got := range []answer{
		schedule.change(changes{"strategies": "1f1b,zb1p", "forward": "2.0", "devices": "", "overlapped": ""}),
		board.change(changes{"dtype": strings.Join(every, ",")}),
	} {
		if got.Changes != nil || got.body == "" || len(every) < 2 {
			t.Errorf("kept %v, of the choices %v", got.Changes, every)
		}
	}
}

func TestAFaultIsMarkedAtItsField(t *testing.T) {
	p := newPage(t, sampleFiles(t))
	p.scope.Presets["big"] = param.Table{{Key: "tp", Value: 16}}
	topology, plan := p.add("topology", "use = 'big'"), p.add("plan", "")
	for _, c := range []struct {
		b                    *built
		changes              changes
		field, message, also string
	}{
		{topology, changes{"pp": "0"}, "pp", "pp must be at least 1, not 0", `value="0"`},
		{topology, changes{"nodes": "1e30"}, "nodes", "nodes must be at most", ""},
		{topology, changes{"nodes": "1"}, "tp", "16", ""},
		{topology, changes{"nodes_per_row": "x"}, "nodes_per_row", "whole number", ` open=`},
		{topology, changes{"order": `"><img src=x>`}, "order", "order", `value="&#34;&gt;&lt;img src=x&gt;"`},
		{topology, changes{"order": strings.Repeat("x", live.MaxValueBytes+1)}, "order", "the limit", ""},
		{plan, changes{"ep": "0"}, "ep", "at least 1", ""}, // which a dense model otherwise hides
		{plan, changes{"model": "config.json"}, "model", "config.json", ""},
	} {
		got := c.b.change(c.changes)
		if !got.Invalid || got.body != "" || strings.Contains(got.Form, "<img") {
			t.Errorf("%.40v: %+v", c.changes, got)
		}
		mustHold(t, between(got.Form, `name="`+c.field+`"`, ">"), `aria-invalid="true"`)
		mustHold(t, between(got.Form, `role="alert"`, "</p>"), ":error:"+c.field+`"`, c.message)
		mustHold(t, got.Form, c.also)
	}
}

func TestInlineValuesAndExportsAreOfTheChangedScenario(t *testing.T) {
	b := newPage(t, nil).add("schedule", "id = 's'\nstrategies = ['1f1b', 'zb1p']")
	wanted := changes{"strategies": "1f1b", "devices": "2", "microbatches": "2"}
	got := b.send(live.Request{Outcomes: map[string]string{"s": b.change(wanted).Outcome}, Cites: []live.Cite{
		{Text: "s.best_time | 1"}, {Text: "s.devices"}, {Text: "s.zb1p.total_time"},
		{Text: "s.devices * t.dp + a.md#s.devices", Built: `{"s.devices":{"value":4},"t.dp":{"value":10},"a.md#s.devices":{"value":100}}`},
	}}, nil)
	if want := []string{units.Fixed(9, "ms", 1), "2", units.Missing, "120"}; !slices.Equal(got.Cited, want) {
		t.Errorf("cited %q, want %q", got.Cited, want)
	}
	if csv := b.ask(live.Request{Changes: wanted, Export: "1f1b.csv"}, nil).body; !slices.Equal(strings.Fields(csv), []string{"0F0,0F1,0B0,0B1", "1F0,1B0,1F1,1B1"}) {
		t.Errorf("exported %q", csv)
	}
	mustHold(t, b.ask(live.Request{Changes: wanted, Export: "zb1p.csv"}, nil).Problem, "no file zb1p.csv")
}

func TestADirectiveFollowsThoseThatItUses(t *testing.T) {
	p := newPage(t, nil)
	p.scope.Presets["wide"] = param.Table{{Key: "nodes_per_row", Value: 2}, {Key: "nodes", Value: 64}}
	plan := p.add("plan", "id = 'p'\ntp = 2")
	topology := p.add("topology", "use = ['wide', 'p']\nlive = false")
	if !topology.Live || topology.form != "" {
		t.Fatalf("live is %v, with the form %q", topology.Live, topology.form)
	}
	outcomes := map[string]string{"p": plan.change(changes{"nodes": "4", "pp": "4"}).Outcome}
	got := topology.ask(live.Request{Outcomes: outcomes}, nil)
	mustShow(t, got, nil, "topology", "nodes = 4\ntp = 2\npp = 4\norder = 'megatron'\nnodes_per_row = 2")

	p.add("plan", "id = 'still'\nlive = false")
	if p.add("topology", "use = 'still'\nlive = false").Live {
		t.Error("a directive with nothing to follow needs the engine")
	}
}

func zipped(content []byte) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write(content) // a buffer takes anything
	_ = writer.Close()
	return buffer.String()
}

func TestAReadersFilesStandInForTheData(t *testing.T) {
	files := sampleFiles(t)
	tiny := fromRoot(t, "testdata/network/tiny.csv")
	p := newPage(t, files)
	empty := p.add("network", "upload = true")
	if empty.body != "" || strings.Contains(empty.form, "window_ms") || !strings.Contains(empty.form, "sb-drop") {
		t.Errorf("with no data the figure is %s%s", empty.form, empty.body)
	}
	own := engine.Memory{"a[1].csv": tiny, "b.csv.gz": []byte(zipped(tiny))}
	for _, b := range []*built{empty, p.add("network", "data = 'trace.csv'\nlatest = 1\nupload = true")} {
		got := b.upload(changes{"window_ms": "2"}, "a[1].csv", string(tiny), "b.csv.gz", zipped(tiny))
		mustShow(t, got, own, "network", "data = ['a[1].csv', 'b.csv.gz']\nwindow_ms = 2")
		mustHold(t, got.Form, `name="window_ms"`, "Remove a[1].csv", "Remove b.csv.gz")
	}
	if got := p.add("network", "upload = true\nlive = false").upload(changes{"window_ms": "2"}, "a.csv", string(tiny)); got.Changes != nil || got.body == "" {
		t.Errorf("despite live = false: %v", got.Changes)
	}
	mustHold(t, empty.upload(nil, "notes.txt", "hello\n").Problem, "notes.txt could not be analysed")
	mustHold(t, empty.upload(nil, "void.csv", "").Problem, "void.csv could not be analysed")

	got := p.add("benchmark", kernels+"unit = 'ms'\nupload = true").upload(nil, "mine.csv", "size,seconds\n1,2\n2,5\n")
	mustHold(t, got.body, "settings do not all fit your data", "sb-chart")
	mustHold(t, got.Directive, "data = \"mine.csv\"\nunit = \"ms\"\n")
}

func FuzzChange(f *testing.F) {
	for i, text := range []string{"", "4", "-1", "1e400", "nan", "[", "[]", "[[1]]", "{ a = 1 }", `"`, "1f1b,zb1p", "</script><img>", "2020-01-01", "\xff\x00"} {
		for name := range uint8(10) {
			f.Add(uint8(i), name, text)
		}
	}
	p := newPage(f, sampleFiles(f))
	var figures []*built
	all := scenarios()
	for _, s := range all {
		figures = append(figures, p.add(s.engine, s.body))
	}
	f.Fuzz(func(t *testing.T, figure, name uint8, text string) {
		at := int(figure) % len(figures)
		names := analyses.Find(all[at].engine).Params.Names()
		p.TB = t
		got := figures[at].change(changes{names[int(name)%len(names)]: text})
		if got.Problem != "" || strings.Contains(got.Form, "internal error") || strings.Contains(got.Form+got.body, "<img") {
			t.Errorf("%s%s", got.Problem, got.Form)
		}
	})
}
