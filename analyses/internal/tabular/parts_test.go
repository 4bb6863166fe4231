package tabular

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// readInParts lists each row with its line, and tells at which row each part starts.
func readInParts(t *testing.T, text io.Reader, useParts bool) (rows []string, starts []int) {
	t.Helper()
	whole, err := newReader("t", text, Options{})
	if err != nil || !whole.Next() {
		t.Fatal(err)
	}
	list := func(r *Reader) {
		for r.Next() {
			rows = append(rows, fmt.Sprintf("%d%q", r.Line(), r.cells))
		}
	}
	part := whole.NewPart()
	for useParts && part.Take() {
		starts = append(starts, len(rows))
		if list(part.Reader); part.Err() != nil {
			return append(rows, part.Err().Error()), starts
		}
	}
	if list(whole); whole.Err() != nil {
		return append(rows, whole.Err().Error()), starts
	}
	return append(rows, fmt.Sprint(whole.Summaries()+part.Summaries())), starts
}

func TestPartsGiveTheRowsOfTheWholeHoweverTheTextArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	others := []string{"", "# a comment", "step,host", "Total,", " 7 , é ", `"8","a,b"`, `8,"a ""b"""`}
	for name, c := range map[string]struct {
		ends []string
		late string
	}{
		"LF":                  {[]string{"\n"}, ""},
		"CRLF":                {[]string{"\r\n"}, ""},
		"mixed line ends":     {[]string{"\n", "\r", "\r\n"}, ""},
		"a row of many lines": {[]string{"\n"}, "1,\"" + strings.Repeat("many\n", partBytes/4) + "lines\"\n"},
		"a stray quote":       {[]string{"\n"}, "1\",\"a\n" + strings.Repeat("2,b\n", partBytes/4) + "\"\n"},
		"a row too wide":      {[]string{"\r\n"}, "1,2,3\n"},
		"an unclosed quote":   {[]string{"\r"}, "1,\"a\n"},
	} {
		text := []byte("step,host\n0,a\n")
		fillTo := func(size int) {
			for len(text) < size {
				row := fmt.Sprint(len(text), ",", strings.Repeat("h", 1+random.IntN(90)))
				if random.IntN(100) == 0 {
					row = others[random.IntN(len(others))]
				}
				text = append(append(text, row...), c.ends[random.IntN(len(c.ends))]...)
			}
		}
		fillTo(5 * partBytes / 2)
		text = append(text, c.late...)
		fillTo(len(text) + partBytes)
		file := string(text) + "9,no line end"

		want, _ := readInParts(t, strings.NewReader(file), false)
		got, starts := readInParts(t, strings.NewReader(file), true)
		slowly, slowStarts := readInParts(t, iotest.OneByteReader(strings.NewReader(file)), true)
		if !slices.Equal(got, want) || !slices.Equal(slowly, want) {
			t.Errorf("%s: the parts end in %s and %s, and the whole in %s", name, got[len(got)-1], slowly[len(slowly)-1], want[len(want)-1])
		}
		if len(starts) < 3 || !slices.Equal(starts, slowStarts) {
			t.Errorf("%s: parts start at the rows %v, and at %v in a slow stream", name, starts, slowStarts)
		}
	}
}
