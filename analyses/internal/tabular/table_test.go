package tabular

import (
	"bytes"
	"fmt"
	"math"
	"math/rand"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
)

func read(text string, options Options) (*Table, error) {
	return Read(engine.Memory{"a.csv": []byte(text)}, "a.csv", options)
}

func mustRead(t testing.TB, text string) *Table {
	t.Helper()
	table, err := read(text, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// dump gives a table as "name=cell,cell name=…", with the numbers of numeric columns parsed.
func dump(table *Table) (string, error) {
	var columns []string
	for _, column := range table.columns {
		cells := column.Texts()
		if column.Numeric() {
			values, err := column.Floats()
			if err != nil {
				return "", err
			}
			for i, value := range values {
				cells[i] = fmt.Sprint(value)
			}
		}
		columns = append(columns, Fold(column.Name)+"="+strings.Join(cells, ","))
	}
	return strings.Join(columns, " "), nil
}

func wantTable(t *testing.T, table *Table, want string) {
	t.Helper()
	if got, err := dump(table); got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestEverySpellingGivesTheSameTable(t *testing.T) {
	const clean = "name,size,ms\na,1024,1.5\nNone,2048,\n"
	for name, text := range map[string]string{
		"clean":             clean,
		"CRLF and BOM":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":              strings.ReplaceAll(clean, ",", "\t"),
		"German":            "name;size;ms\na;1.024;1,5\nNone;2.048;#NV",
		"French":            "name;size;ms\na;1\u202f024;1,5\nNone;2 048;-",
		"Swiss":             "name;size;ms\na;1'024;1.5\nNone;2’048;n/a",
		"grouped":           "name,size,ms\na,\"1,024\",1.5\nNone,\"2,048\",None",
		"declared":          "sep=;\nname;size;ms\na;1024;1.5\nNone;2048;NULL",
		"titles":            "Results, final\nRun:,7\n\n" + clean,
		"padded titles":     "Results,,\n,,\n" + clean + ",,\n",
		"title that spans":  "Results, by me, today\n\n" + clean,
		"comments":          "# a, b, c\n" + clean + "# done\n",
		"commented header":  "# " + clean,
		"repeated header":   "name,size,ms\na,1024,1.5\n\nname,size,ms\nNone,2048,\n",
		"spaces and case":   " Name 🤗, SIZE ,\"ms\"\n \"a\" , 1024 , 1.5\nNone,2048, NaN ,\n",
		"units":             "name,size,ms\n,(B),ms\na,1024,1.5\nNone,2048,\n",
		"fenced":            "```csv\n" + clean + "```\n",
		"coloured and wide": "name,size,ms\n\x1b[32ma\x1b[0m,１０２４,１．５\nNone,2048,\n",
		"array":             `[{"name":"a","size":1024,"ms":1.5},{"size":"2048","name":"None","ms":NaN},]`,
		"lines":             "{\"name\":\"\\u0061\",\"size\":1.024e3,\"ms\":1.5}\n\n{\"name\":\"None\",\"size\":2048}",
	} {
		t.Run(name, func(t *testing.T) { wantTable(t, mustRead(t, text), "name=a,None size=1024,2048 ms=1.5,NaN") })
	}
}

func TestShapes(t *testing.T) {
	for text, want := range map[string]string{
		"ms\n1,5\n2,5\n":                                     "ms=1.5,2.5",
		"a,b\n1.234,2\n":                                     "a=1.234 b=2",
		",a,a\n0,1,2\n":                                      "column1=0 a=1 a2=2",
		"batch,1,2\nx,3,4\n":                                 "batch=x 1=3 2=4",
		"a,b\nx,y\nz,w\n":                                    "a=x,z b=y,w",
		"a,b\n\"x\n\"\"y\"\"\",5\" disk\n":                   "a=x\n\"y\" b=5\" disk",
		"n,ms\n1,2\nTotal,2\n":                               "n=1 ms=2",
		"step,ms\nfwd,2\ntotal,2\n":                          "step=fwd,total ms=2,2",
		"| a | b |\n|---|--:|\n| x | 1 |\n":                  "column1= a=x b=1 column4=",
		"```json\n// note\n{\"a\": 1}\n```":                  "a=1",
		`{"gpus": "0,1", "ms": 1.234}`:                       "gpus=0.1 ms=1.234",
		"a,b\n":                                              "a= b=",
		`{"a":{"b":1,"c":{"d":[1, {"e":2}]}},"f":-Infinity}`: `ab=1 acd=[1, {"e":2}] f=-Inf`,
	} {
		t.Run(text, func(t *testing.T) { wantTable(t, mustRead(t, text), want) })
	}
}

func TestBadFilesNameTheLineAndTheCure(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "a.csv: is empty",
		"1,2\n3,4\n":                      "has no header",
		"a,b\n1,2\n3\n4,5\n":              "a.csv:3: the header on line 1 has 2 cells, but this row has 1",
		"a,b\nx,1,5\ny,2,5\n":             "a.csv:2: the header on line 1 has 2 cells, but this row has 3",
		"a,b\n1,2\n\"x,3\n\"y\",4\n":      "a.csv:3: a quote opens",
		"a,1.5\nb,2.5\n":                  "has no header",
		"torch;ms\n2.1;1,234\n":           "can be read two ways",
		"a;b\nx;1,234\n":                  `a.csv:2: "1,234" in column "b" can be read two ways`,
		"a\tb\nx\t1.234\n":                `decimal = "comma"`,
		"gpus,ms\n\"0,1\",1.234\n":        "can be read two ways",
		"{\"a\":1}\n{\"a\":":              "a.csv:2: the JSON ends",
		"[{\"a\":1},\n{\"a\":oops}]":      "a.csv:2: this is not valid JSON",
		`{"a":` + strings.Repeat("[", 99): "nested past the limit",
		"PK\x03\x04":                      "save the table in it as CSV",
	} {
		table, err := read(text, Options{})
		if err == nil {
			_, err = dump(table)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestDecimalSettlesDoubt(t *testing.T) {
	for decimal, want := range map[string]string{"point": "a=1234 b=1.234", "comma": "a=1.234 b=1234"} {
		table, err := read("a;b\n1,234;1.234\n", Options{Decimal: decimal})
		if err != nil {
			t.Fatal(err)
		}
		wantTable(t, table, want)
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]float64{
		"1,234,567.5": 1234567.5, "1.234.567,5": 1234567.5, "1.234,567": 1234.567, "0,123": 0.123, "1234,567": 1234.567,
		"−3": -3, "+.5": 0.5, "1.234e3": 1234, "1,5E-1": 0.15, "1 234,5": 1234.5, "5.": 5, "1e999": math.Inf(1),
	} {
		if got, outcome := parseFloat([]byte(text), unsure); got != want || outcome != fine {
			t.Errorf("%q = %v (%v), want %v", text, got, outcome, want)
		}
	}
	for _, text := range []string{"1.2.3", "1,23,4", "1,234,56", "0x10", "1_000", "12 34", "5 ms", "1e", ".", "2024-01-02", "1,"} {
		if _, outcome := parseFloat([]byte(text), point); outcome != notNumber {
			t.Errorf("%q was read as a number", text)
		}
	}
}

func TestFractionsAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 20_000 {
		text := strconv.FormatFloat(random.Float64()*math.Pow10(random.Intn(12)), 'f', 1+random.Intn(12), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, _ := parseFloat([]byte(text), point); got != want {
			t.Fatalf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestConcatKeepsEachFilesDecimalMarkThroughPack(t *testing.T) {
	all, err := Concat(mustRead(t, "a;b\n1.024;0,5\n").With("file", "x"), mustRead(t, "secret,A\nhost,1.024\n"))
	if err != nil {
		t.Fatal(err)
	}
	wantTable(t, all, "a=1024,1.024 b=0.5,NaN file=x, secret=,host")
	packed := all.Pack([]string{"a", "file"})
	if bytes.Contains(packed, []byte("host")) || bytes.Contains(packed, []byte("a.csv")) {
		t.Errorf("packed more than was asked: %q", packed)
	}
	unpacked, err := Unpack(packed)
	if err != nil {
		t.Fatal(err)
	}
	wantTable(t, unpacked, "a=1024,1.024 file=x,")
	for n := range packed {
		if _, err := Unpack(packed[:n]); err == nil {
			t.Errorf("the first %d bytes unpacked", n)
		}
	}
}

func TestWhere(t *testing.T) {
	table := mustRead(t, "id,size,run.on,v\na,1.0,True,2.1\nb,2,False,2.10\nc,3,True,\n")
	for where, want := range map[string]string{
		`size = 1`:                          "a",
		`size = ["2", 3]`:                   "bc",
		`size = { min = 2 }, run.on = true`: "c",
		`v = "2.10"`:                        "b",
		`v = ""`:                            "c",
		`sise = 1`:                          `did you mean "size"?`,
		`size = { min = 3, max = 1 }`:       "above its max",
		`id = { min = 1 }`:                  `a.csv:2: "a" in column "id" is not a number`,
	} {
		raw, _ := param.ParseTOML("where = { "+where+" }", 1)
		kept, err := table.Where(raw.Get("where").(param.Table))
		if err != nil {
			if len(want) < 4 || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", where, err, want)
			}
		} else if got := strings.Join(kept.Column("id").Texts(), ""); got != want {
			t.Errorf("%s: got %q, want %q", where, got, want)
		}
	}
}

func TestReaderStreamsExactIntegers(t *testing.T) {
	text := "Trace\n\nStart (ns);latency_us;bytes\n1700000000000000001;1.250;N/A\n\n1.700.000.000.000.000.003;0,5;4,0\n"
	r, err := Open(engine.Memory{"t": []byte(text)}, "t", Options{Expect: []string{"start_ns", "bytes"}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var got []string
	for r.Next() {
		start, _, _ := r.Int(r.Column("start_ns"))
		latency, _ := r.Float(1)
		size, present, err := r.Int(2)
		got = append(got, fmt.Sprint(r.Line(), start, latency, size, present, err))
	}
	want := []string{"4 1700000000000000001 1250 0 false <nil>", "6 1700000000000000003 0.5 4 true <nil>"}
	if !slices.Equal(got, want) || r.Err() != nil {
		t.Errorf("got %q (%v), want %q", got, r.Err(), want)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"t\n\na;b\n1.024;\"x\"\"\"\r", "sep=|\n# a|b\n1|2", `[{"a":{"b":[1,"\n"]},"c":NaN}]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Unpack([]byte(text))
		table, err := read(text, Options{})
		if err != nil {
			return
		}
		unpacked, err := Unpack(table.Pack(table.Names()))
		if err != nil {
			t.Fatal(err)
		}
		want, _ := dump(table)
		wantTable(t, unpacked, want)
	})
}

func BenchmarkStreamMillionRows(b *testing.B) {
	text := []byte("start_ns,latency_us,bytes,src,dst\n")
	for i := range 1_000_000 {
		text = fmt.Appendf(text, "%d,%.3f,%d,%d-0,%d-1\n", 1700000000000000000+i*977, float64(i%9973)*0.37, 1024<<(i%9), i%8, i%5)
	}
	b.ReportAllocs()
	for b.Loop() {
		r, err := Open(engine.Memory{"t": text}, "t", Options{})
		for err == nil && r.Next() {
			_, _, _ = r.Int(0)
			_, _, _ = r.Int(2)
			_, err = r.Float(1)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkReadWideTable(b *testing.B) {
	var text []byte
	for column := range 30 {
		text = fmt.Appendf(text, "c%d,", column)
	}
	for row := range 100_000 {
		text = append(text, '\n')
		for column := range 10 {
			text = fmt.Appendf(text, "label%d,%d,%.2f,", row%7, row*column, float64(row%997)/7)
		}
	}
	b.ReportAllocs()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Parse("t", text, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
