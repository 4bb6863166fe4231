package tabular

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
)

func TestSummaryRowsArePassedOverAndCounted(t *testing.T) {
	for text, want := range map[string]string{
		"model,score,s\na,50,1\nb,60,2\nTotal,110,3\n":                      "a b, 1",
		"model,score\na,50\nb,60\n**Average**,55\nTOTAL:,110\n":             "a b, 2",
		"model,score\na,50\nb,61\nc,60\nmean,57\n":                          "a b c, 1",
		"model,score\na,50\nb,60\nAverage (weighted),58\n":                  "a b, 1",
		"model,score\na,1\nb,2\nsum,3\nc,3\nd,5\nsum,8\ntotal,11\n":         "a b c d, 3",
		"model,n,ms\na,8,1\nb,8,2\nTotal,3\n":                               "a b, 1",
		"n,model,ms\n1,a,1\n2,b,2\n,Mean,9\n":                               "a b, 1",
		`[{"model":"a","s":1},{"model":"b","s":2},{"model":"Total","s":3}]`: "a b, 1",
		"model,n,ms\nadd,1024,1\nmul,1024,2\nsum,1024,7\nmean,1024,9\n":     "add mul sum mean, 0",
		"model,ms\nadd,1\nSum,1\n":                                          "add Sum, 0",
	} {
		table := mustRead(t, text)
		if got := fmt.Sprintf("%s, %d", strings.Join(table.Column("model").Texts(), " "), table.Summaries); got != want {
			t.Errorf("%q keeps %s, want %s", text, got, want)
		}
	}
}

func TestARowOfUnitsDescribesTheColumns(t *testing.T) {
	table := mustRead(t, "model,n,ttft,rate\n--,--,--,--\n,tokens,msec,[tok/s]\na,1,2,3\n")
	if got := fmt.Sprintf("%d %q %q %q", table.Len(), table.Column("n").Unit, table.Column("ttft").Unit, table.Column("rate").Unit); got != `1 "" "ms" "tok/s"` {
		t.Errorf("got %s", got)
	}
}

func TestNamesThatComeTwiceAreListed(t *testing.T) {
	for _, text := range []string{"n,ms,ms\n1,2,3\n", `{"n": 1, "ms": 2, "ms": 3}`} {
		if twins := mustRead(t, text).Twins; len(twins) != 1 || twins[0] != "ms" {
			t.Errorf("%q has the twins %q", text, twins)
		}
	}
}

func TestDataFramesInEveryShape(t *testing.T) {
	for _, text := range []string{
		`{"name":{"0":"a","1":"b"},"ms":{"0":1.5,"1":null}}`,
		`{"name":["a","b"],"ms":[1.5,NaN]}`,
		`{"0":{"name":"a","ms":1.5},"1":{"name":"b"}}`,
		`{"columns":["name","ms"],"index":[0,1],"data":[["a",1.5],["b",null]]}`,
	} {
		wantTable(t, mustRead(t, text), "name=a,b ms=1.5,NaN")
	}
	wantTable(t, mustRead(t, `{"a":{"mean":1},"b":{"mean":2}}`), "amean=1 bmean=2")
	if _, err := read(`{"columns":["a","b"],"data":[[1]]}`, Options{}); err == nil {
		t.Error("a short row was accepted")
	}
}

func TestQuantities(t *testing.T) {
	column := mustRead(t, "v;n\n2,5 ms;1\n85%;1\n$1,25;1\n1,5 ± 0,1 s;1\n1,5 s ± 3 ms;1\n4 ± 2%;1\n1.250 µs;1\n7;1\n").Column("v")
	var got []string
	for row := range column.table.rows {
		value, unit, err := column.Quantity(row)
		got = append(got, fmt.Sprint(value, unit, err == nil))
	}
	if want := "2.5mstrue 85%true 1.25$true 1.5strue 1.5strue 4true 1250µstrue 7true"; strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}

func TestDurationsAreSeconds(t *testing.T) {
	table := mustRead(t, "Elapsed,time\n1m30s,1m30s\n1h 5m,00:02:00\n2-01:00:30,x\n\"1 day, 0:00:05\",x\n\"2 days, 1:00:30\",x\n")
	for row, want := range []float64{90, 3900, 176430, 86405, 176430} {
		if value, unit, err := table.Column("Elapsed").Quantity(row); value != want || unit != "s" {
			t.Errorf("row %d is %v %s, %v", row, value, unit, err)
		}
	}
	if value, _, err := table.Column("time").Quantity(1); err == nil {
		t.Errorf("what may be a time of day was read as %v", value)
	}
}

func TestIdentifiersAreNoNumbers(t *testing.T) {
	for cell, want := range map[string]bool{"007": true, "1234e56": true, "123456789012345678": true, "0": false, "0.5": false, "1e6": false, "1.5e10": false} {
		if isIdentifier([]byte(cell)) != want {
			t.Errorf("%s: want %v", cell, want)
		}
	}
}

func TestTimes(t *testing.T) {
	for cells, want := range map[string]string{
		"2025-03-01":                   "2025-03-01T00:00:00Z",
		"2025-03":                      "2025-03-01T00:00:00Z",
		"2025/3/1 14:05":               "2025-03-01T14:05:00Z",
		"2025-03-01T10:02:05.25+01:00": "2025-03-01T09:02:05.25Z",
		"2025-03-01 10:02:05 -0700":    "2025-03-01T17:02:05Z",
		"Mar 1, 2025 2:30 PM":          "2025-03-01T14:30:00Z",
		"1 March 2025":                 "2025-03-01T00:00:00Z",
		"01.03.2025":                   "2025-03-01T00:00:00Z",
		"01/03/2025\n13/03/2025":       "2025-03-01T00:00:00Z",
		"3/1/25\n3/13/25":              "2025-03-01T00:00:00Z",
		"20250301":                     "2025-03-01T00:00:00Z",
		"1740787200000":                "2025-03-01T00:00:00Z",
		"01/03/2025\n02/03/2025":       string(EitherOrder),
		"2025-02-30":                   "",
		"2.10.12":                      "",
		"2025.1.0":                     "",
		"1024":                         "",
		"2025-03-01\nsoon":             "",
		"Marlin 1 2025":                "",
	} {
		column := mustRead(t, "when\tn\n"+strings.ReplaceAll(cells+"\n", "\n", "\t1\n")).Column("when")
		clock := column.Clock(true)
		got := string(clock)
		if seconds := column.Time(0, clock); !math.IsNaN(seconds) {
			got = time.UnixMilli(int64(seconds * 1000)).UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q is %q, want %q", cells, got, want)
		}
	}
}
