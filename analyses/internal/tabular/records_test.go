package tabular

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

// Text that comes a byte at a time gives blocks of one line, which never take the quick way.
func TestRowsDoNotDependOnHowTheTextArrives(t *testing.T) {
	rows := func(text io.Reader, delimiter byte) string {
		var all strings.Builder
		r := newRecords("a", text, delimiter, 64)
		for r.next() {
			fmt.Fprintf(&all, "%d%q ", r.line, r.cells)
		}
		return fmt.Sprint(all.String(), r.err)
	}
	pieces := []string{"1.5", "name", ",", ",", ",", "\t", " ", "-", "#", "!", "é", "\n", "\r\n", "\r", `"a,b"`, "\"two\nlines\""}
	random := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		var text strings.Builder
		for kinds, count := 12+random.IntN(len(pieces)-11), random.IntN(80); count > 0; count-- {
			text.WriteString(pieces[random.IntN(kinds)])
		}
		delimiter := ",\t"[random.IntN(2)]
		got, want := rows(strings.NewReader(text.String()), delimiter), rows(iotest.OneByteReader(strings.NewReader(text.String())), delimiter)
		if got != want {
			t.Fatalf("%q gives\n%s, want\n%s", text.String(), got, want)
		}
	}
}
