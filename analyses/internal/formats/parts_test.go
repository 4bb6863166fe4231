package formats

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestPartsGiveEveryRowOnceWithItsLine(t *testing.T) {
	text, rows := []byte("name,value,note\n"), 0
	for ; len(text) < 4*PartBytes+PartBytes/2; rows++ {
		text = fmt.Appendf(text, "run%d,%d,%s\n", rows, rows, strings.Repeat("x", rows%400))
	}
	next, parts := 0, 0
	for file, err := range ReadParts(Input{Path: "a.csv"}, bytes.NewReader(text)) {
		if err != nil {
			t.Fatal(err)
		}
		name := file.Table.Column("name")
		for row := range file.Table.Len() {
			if _, line := file.Table.Place(row); name.Text(row) != "run"+strconv.Itoa(next) || line != next+2 {
				t.Fatalf("row %d is %s, at line %d", next, name.Text(row), line)
			}
			next++
		}
		parts++
	}
	if next != rows || parts != 5 {
		t.Errorf("%d of %d rows in %d parts", next, rows, parts)
	}
}
