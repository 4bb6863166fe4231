package board

import (
	"bytes"
	"encoding/csv"
	"testing"
)

func TestWriteGivesTheSameWellFormedRows(t *testing.T) {
	for _, options := range []Options{{}, {Seed: 1, Rows: 500, Flaws: true}, {Seed: 1, Rows: 50, Speed: 2, MemoryGB: 1}} {
		var first, second bytes.Buffer
		for _, out := range []*bytes.Buffer{&first, &second} {
			if err := Write(out, options); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Errorf("%+v gives different files", options)
		}
		records, err := csv.NewReader(&first).ReadAll()
		if err != nil || len(records) != options.Rows+1 {
			t.Errorf("%+v gives %d records and error %v", options, len(records), err)
		}
	}
}
