package tabular

import (
	"strings"
	"testing"
)

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	for text, want := range map[string]string{
		"impl,n,ms\na,1,2\na,2,3\nTotal,3,5\n":            "a a",
		"impl,n,ms\na,1,2\na,2,3\ntotal,1,5\n":            "a a total",
		"phase,ms\nfwd,1\nbwd,2\ntotal,3\n":               "fwd bwd total",
		"name,ms\nZoe\u0308,1\nS\u030cq\u0301,2\nZoë,3\n": "Zoë Šq\u0301 Zoë",
	} {
		table, err := Parse("t", []byte(text), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(table.columns[0].Texts(), " "); got != want {
			t.Errorf("%q has the labels %q, want %q", text, got, want)
		}
	}
}
