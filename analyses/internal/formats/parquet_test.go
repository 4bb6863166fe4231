package formats_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/shardbook/shardbook/analyses/internal/formats"
)

func TestParquetIsReadAsItsCSVWouldBe(t *testing.T) {
	type config struct {
		Batch uint32 `parquet:"batch"`
	}
	type row struct {
		When   time.Time `parquet:"when,timestamp(microsecond)"`
		Day    int32     `parquet:"day,date"`
		ID     string    `parquet:"id,dict,zstd"`
		Loss   *float32  `parquet:"loss,optional"`
		Cost   int64     `parquet:"cost,decimal(2:10)"`
		Config config    `parquet:"config"`
		Tags   []string  `parquet:"tags,list"`
	}
	var written bytes.Buffer
	noon := time.Date(2025, 3, 1, 12, 0, 0, 5e8, time.UTC)
	if err := parquet.Write(&written, []row{{noon, 1, "007", nil, -125, config{4e9}, []string{"a", "b"}}, {noon, -1, "x", new(float32(0.1)), 300, config{}, nil}}); err != nil {
		t.Fatal(err)
	}
	file, err := formats.Read(formats.Input{Path: "t", Label: "t", Content: written.Bytes()})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, column := range file.Table.Columns() {
		got = append(got, column.Name+"="+strings.Join(column.Texts(), ","))
	}
	const want = "when=2025-03-01T12:00:00.5Z,2025-03-01T12:00:00.5Z day=1970-01-02,1969-12-31 id=007,x loss=,0.1 cost=-1.25,3 config.batch=4000000000,0"
	if strings.Join(got, " ") != want || len(file.Notices) != 1 {
		t.Errorf("got %s with the notices %v", got, file.Notices)
	}

	for cut := 64; cut < written.Len(); cut += 7 {
		if _, err := formats.Read(formats.Input{Path: "t", Content: written.Bytes()[:cut]}); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("the first %d bytes give %v", cut, err)
		}
	}
}
