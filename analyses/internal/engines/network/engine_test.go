package network

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/synthetic/trace"
)

const (
	header   = "start_ns,latency_us,bytes,src,dst\n"
	everyOne = "data = \"*\"\n"
)

func one(content string) engine.Memory { return engine.Memory{"t": []byte(content)} }

func zipped(t *testing.T, content []byte) []byte {
	t.Helper()
	return written(t, func(w io.Writer) error {
		zip := gzip.NewWriter(w)
		if _, err := zip.Write(content); err != nil {
			return err
		}
		return zip.Close()
	})
}

func encoded(t *testing.T, view *report.View) string {
	t.Helper()
	text, err := json.Marshal(view)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func notices(r *report.Report) string { return fmt.Sprint(r.Notices) }

func TestFormatsAgreeWhateverTheirNames(t *testing.T) {
	options := trace.Options{Seed: 5, Transfers: 5000, Filler: 1}
	csv, xspace, kineto := written(t, options.WriteCSV), written(t, options.WriteXSpace), written(t, options.WriteKineto)
	want := enginetest.Run(t, Engine, everyOne, engine.Memory{"a.pb": csv})
	drawn := slices.DeleteFunc(Engine.BlockNames(), func(name string) bool { return name == "reading" }) // which names the format
	for name, content := range map[string][]byte{"xspace.csv": xspace, "xspace.json": zipped(t, xspace), "csv": zipped(t, csv)} {
		if got := enginetest.Run(t, Engine, everyOne, engine.Memory{name: content}); !reflect.DeepEqual(got.View(drawn).Blocks, want.View(drawn).Blocks) {
			t.Errorf("%s shows something else than the CSV", name)
		}
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(kineto)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{"plain": kineto, "gzip": zipped(t, kineto), "mark": append([]byte("\ufeff\r\n"), kineto...), "UTF-16": utf16} {
		got, err := enginetest.Try(Engine, everyOne, engine.Memory{name: content})
		if err != nil || !reflect.DeepEqual(got.Table("summary"), want.Table("summary")) {
			t.Errorf("Kineto, %s: the summary differs, or %v", name, err)
		}
	}
}

func TestXSpaceThatStartsLikeJSON(t *testing.T) {
	name := strings.Repeat("p", int('{')-2)
	r := enginetest.Run(t, Engine, everyOne, one("\n{\x12"+string(rune(len(name)))+name))
	if !strings.Contains(notices(r), "Planes found: ppp") {
		t.Error(notices(r))
	}
}

func TestPlantedPairsRankFirst(t *testing.T) {
	for _, transfers := range []int{400, 750, 2000, 10_000} {
		for seed := range uint32(200_000 / max(transfers, 2000) / 2) {
			options := trace.Options{Seed: seed, Transfers: transfers}
			r, err := enginetest.Try(Engine, everyOne, engine.Memory{"t": written(t, options.WriteCSV)})
			if err != nil {
				t.Fatal(err)
			}
			var got [][2]string
			for _, row := range enginetest.Rows(t, r, "suspects") {
				got = append(got, [2]string{row["src"].(string), row["dst"].(string)})
			}
			want := options.SlowPairs()
			if !slices.Equal(got, want[:]) || value(t, r, "top_suspect") != want[0][0]+" → "+want[0][1] {
				t.Errorf("%+v: suspects are %v, want %v", options, got, want)
			}
		}
	}
}

func TestSentenceNamesASlowDevice(t *testing.T) {
	csv := header
	for pair := range 16 {
		latency := 10
		if pair%4 == 2 {
			latency = 30
		}
		csv += fmt.Sprintf("0,%d,100,s%d,d%d\n", latency, pair/4, pair%4)
	}
	want := "s0 → d2 takes 3.0× as long as other pairs do for the same sizes, and 3 more pairs are slow. All of them lead to d2."
	if got := enginetest.Run(t, Engine, everyOne, one(csv)).Summary; got != want {
		t.Errorf("got %q", got)
	}
}

func TestLabelsKeepTheirOrderAndFoldersMerge(t *testing.T) {
	r := enginetest.Run(t, Engine, "[data]\nzeta = \"run\"\n\"a b\" = \"one.csv\"\nidle = \"cpu.json\"", engine.Memory{
		"run/0.csv": []byte(header + "0,10,100,a,b\n"), "run/1.csv": []byte(header + "5,30,100,c,b\n"), "run/2.csv": []byte(header),
		"run/README.md": []byte("# Run 7\n\nSlow since Monday.\n"), "run/plot.png": []byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"),
		"one.csv": []byte(header + "0,7,4,a,b\n"), "cpu.json": []byte(`{"traceEvents": []}`),
	})
	for name, want := range map[string]any{
		"transfers": 2, "label": "zeta", "zeta.p50_us": 20.0, "zeta.peak_in_flight": 2, "top_suspect": "c → b",
		"a b.total_bytes": int64(4), "a b.top_suspect": nil, "idle.transfers": 0, "idle.p99_us": nil,
	} {
		if got := value(t, r, name); got != want {
			t.Errorf("%s = %v, want %v", name, got, want)
		}
	}
	for _, want := range []string{"zeta: Skipped 2 files", "zeta: No transfers were found in 1 of the 3 files", "idle: No transfers"} {
		if !strings.Contains(notices(r), want) {
			t.Errorf("no %q in %s", want, notices(r))
		}
	}
	// The smaller size of the other profile takes the first colour, here too.
	latency := r.View([]string{"latency"}).Blocks[0]
	if !slices.Equal(latency.Tabs, []string{"zeta"}) || !bytes.Contains(latency.Chart.Data, []byte(`"color":2`)) {
		t.Errorf("tabs %v, chart %s", latency.Tabs, latency.Chart.Data)
	}
}

func TestNothingToDraw(t *testing.T) {
	for want, files := range map[string]engine.Memory{
		"Planes found: /host:":           {"t": sample(t, "jax_cpu_no_transfers.xplane.pb")},
		"Event categories found: cpu_op": one(`{"traceEvents": [{"ph": "X", "cat": "cpu_op"}]}`),
		"to itself":                      one(header + "0,1,1,a,a\n"),
	} {
		r := enginetest.Run(t, Engine, everyOne+`loopback = "exclude"`, files)
		if !strings.Contains(notices(r), want) || r.Notices[0].Dropped || len(r.View(nil).Blocks) != 1 {
			t.Errorf("want %q and only the reading, got %s and %d blocks", want, notices(r), len(r.View(nil).Blocks))
		}
		for _, name := range []string{"suspect_pairs", "zero_latency", "unknown_size", "loopback_transfers", "stragglers"} {
			if got := value(t, r, name); got != nil {
				t.Errorf("%s: with nothing to judge, %s = %v", want, name, got)
			}
		}
	}
}

func TestDegenerateTracesStillDraw(t *testing.T) {
	for _, rows := range []string{"0,0,0,a,a\n", "5,0,,a,b\n5,0,,b,a\n", "-7,0.001,1,a,b\n", strings.Repeat("1,0,1,a,b\n", 5000), strings.Repeat("1,1,1,a,b\n", 5000)} {
		r := enginetest.Run(t, Engine, everyOne, one(header+rows))
		if text := encoded(t, r.View([]string{"latency", "in_flight", "throughput", "percentiles"})); strings.Contains(text, "null]") || strings.Contains(text, `"series":[]`) {
			t.Errorf("%.20q has a gap or an empty chart: %.2000s", rows, text)
		}
	}
}

func TestSkippedEventsAreABuildWarning(t *testing.T) {
	r := enginetest.Run(t, Engine, everyOne, one(`{"traceEvents": [{"ph": "X", "cat": "kernel", "name": "nccl", "ts": 1}]}`))
	if !r.Notices[0].Dropped || !strings.Contains(r.Notices[0].Text, "1 event") {
		t.Error(notices(r))
	}
}

func TestBadInput(t *testing.T) {
	xspace, many := sample(t, "synthetic_2k.xplane.pb"), strings.Repeat("0,1,1,a,b\n", 5000)
	for want, files := range map[string]engine.Memory{
		`t:3: "fast" in column "latency_us" is not a number`: one(header + "0,1,1,a,b\n0,fast,1,a,b\n"),
		"t:2: latency_us is -1":                              one(header + "0,-1,1,a,b\n"),
		"t:2: bytes is -1":                                   one(header + "0,1,-1,a,b\n"),
		"t:2: start_ns has no value":                         one(header + ",1,1,a,b\n"),
		"t:2: start_ns is 1.75E+18, so a spreadsheet":        one(header + "1.75E+18,1,1,a,b\n"),
		"t:2: dst has no value":                              one(header + "0,1,1,a,\n"),
		"t:2: the latency is more than 30 years":             one(header + "0,inf,1,a,b\n"),
		"t:5002: the latency is more than 30 years":          one(header + many + "0,inf,1,a,b\n" + many + "0,fast,1,a,b\n" + many),
		"t:5003: the latency is more than 30 years":          one(header + many + "0,1,1,a,b\n0,inf,1,a,b\n" + strings.Repeat(many, 6)),
		"t:1: the header lacks latency_us":                   one("start_ns,speed,bytes,src,dst\n0,1,1,a,b\n"),
		`t:1: the column "latency" has no unit`:              one("start_ns,latency,bytes,src,dst\n0,1,1,a,b\n"),
		"but the row of units says ms":                       one(header + "ns,ms,B,,\n0,1,1,a,b\n"),
		"t: has a header but no rows":                        one(header),
		"other text stands before":                           one("// rank 0\n" + `{"traceEvents": []}`),
		"t: is empty":                                        one(""),
		"t: is not a trace":                                  one("\x7fELF\x02\x01\x01\x00"),
		`t: is JSON with no "traceEvents"`:                   one(`[{"start_ns": 0}]`),
		"t:2: at byte 19, the JSON ends too soon":            one("{\"traceEvents\": [\n{"),
		"t: the XSpace profile is cut short or corrupt at":   one(string(xspace[:90_000])),
		"t: the gzip data is cut short":                      one(string(zipped(t, xspace)[:9000])),
		"b.json: is JSON with no":                            {"a.csv": []byte(header), "b.json": []byte("{}")},
		"none of the 2 files is a trace":                     {"a.txt": []byte("hello"), "b.txt": nil},
		"set window_ms = 10000 or more, or, if the run":      one(header + "0,1,1,a,b\n1750000000000000000,1,1,a,b\n"),
	} {
		if _, err := enginetest.Try(Engine, everyOne, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFileNamedOnPurposeMustBeATrace(t *testing.T) {
	_, err := enginetest.Try(Engine, `data.run = ["a.csv", "b.txt"]`, engine.Memory{"a.csv": []byte(header), "b.txt": nil})
	if err == nil || err.Error() != "b.txt: is empty" {
		t.Errorf("got %v", err)
	}
}

func TestNarrowWindowNamesAValueThatWorks(t *testing.T) {
	files := engine.Memory{"t": sample(t, "synthetic_2k.csv")}
	for _, key := range []string{"window_ms", "inflight_window_ms"} {
		_, err := enginetest.Try(Engine, everyOne+key+" = 0.000001", files)
		if cure := key + " = 0.00001"; err == nil || !strings.Contains(err.Error(), "set "+cure) || diag.From(err)[0].Key[0] != key {
			t.Errorf("got %v", err)
		} else {
			enginetest.Run(t, Engine, everyOne+cure, files)
		}
	}
}

func decoded(t testing.TB, body string) param.Set {
	t.Helper()
	raw, _ := param.ParseTOML(body, 1)
	p, problems := Engine.Params.Decode(Engine.Name, raw)
	if problems != nil {
		t.Fatal(problems)
	}
	return p
}

func packed(t testing.TB, files engine.Memory) []byte {
	t.Helper()
	data, err := Engine.Read(decoded(t, everyOne), files)
	if err != nil {
		t.Fatal(err)
	}
	content, _, err := data.Pack(decoded(t, everyOne))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestPackedDataIsSmallPrivateAndStillAdjustable(t *testing.T) {
	files := engine.Memory{"secret.xplane.pb": sample(t, "synthetic_2k.xplane.pb")}
	content := packed(t, files)
	if len(content) > 2000*9 || bytes.Contains(content, []byte("secret")) || bytes.Contains(content, []byte("synthetic-host")) {
		t.Errorf("%d bytes, starting %.400q", len(content), content)
	}
	data, err := Engine.Unpack(content)
	if err != nil {
		t.Fatal(err)
	}
	changed := everyOne + "anchor = \"start\"\nloopback = \"exclude\""
	live, err := Engine.Run(decoded(t, changed), data)
	if err != nil || encoded(t, live.View(nil)) != encoded(t, enginetest.Run(t, Engine, changed, files).View(nil)) {
		t.Errorf("the packed data answers differently, or %v", err)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(packed(f, engine.Memory{"t": sample(f, "tiny.csv")}))
	p := decoded(f, everyOne)
	f.Fuzz(func(_ *testing.T, content []byte) {
		if data, err := Engine.Unpack(content); err == nil {
			if r, err := Engine.Run(p, data); err == nil {
				r.View(Engine.BlockNames())
			}
		}
	})
}

// FuzzEngine checks that whatever can be read can also be shown and packed.
func FuzzEngine(f *testing.F) {
	f.Add(sample(f, "tiny.csv"))
	f.Add(written(f, trace.Options{Transfers: 3}.WriteXSpace))
	f.Add(written(f, trace.Options{Transfers: 2}.WriteKineto))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := enginetest.Try(Engine, everyOne, engine.Memory{"t": content}); err == nil {
			enginetest.Run(t, Engine, everyOne, engine.Memory{"t": content})
		}
	})
}

func TestALongCSVIsReadWholeAndNamesItsFirstBadLine(t *testing.T) {
	const rows = 30_000 // more than one core takes at a time
	many := strings.Repeat("0,1,1,a,b\n", rows)
	file := header + many + "Total,,,,\n0,\"2\",1,\"a\nb\",c\n" + many
	r := enginetest.Run(t, Engine, everyOne, one(file))
	if got := encoded(t, r.View([]string{"reading"})); !strings.Contains(got, "60,001 transfers") || !strings.Contains(got, "1 left out") {
		t.Errorf("the reading is %s", got)
	}
	for before := 1; before <= 3; before++ {
		bad := header + strings.Repeat(many, before) + strings.Repeat("0,fast,1,a,b\n"+many, 2)
		want := fmt.Sprintf(`t:%d: "fast"`, 2+before*rows)
		if _, err := enginetest.Try(Engine, everyOne, one(bad)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
