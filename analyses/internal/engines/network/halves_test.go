package network

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
)

func TestALargeCSVReadsTheSameInHalves(t *testing.T) {
	const header = "start_ns,latency_us,bytes,src,dst\n"
	var rows strings.Builder
	for i := 0; rows.Len() < splitBytes; i++ {
		fmt.Fprintf(&rows, "%d,%d.5,1024,host-%0100d,b\n", i, i%90, i%7)
	}
	for name, content := range map[string]string{
		"plain, with a total": header + rows.String() + "Total,,,,\n",
		"a late error":        header + rows.String() + "1,x,1,a,b\n",
		"a late unclear mark": header + rows.String() + "1,1.250,1,a,b\n",
		"a row of units":      header + "ns,us,B,,\n" + rows.String(),
		"a title over a header that starts with a digit": "Run\n0," + header + "0," + strings.ReplaceAll(strings.TrimSpace(rows.String()), "\n", "\n0,"),
		"a title": "Run\n2 hosts\n" + header + rows.String(),
	} {
		files := engine.Memory{"f": []byte(content)}
		want, wantErr := readCSV(files, "f", "")
		got, err := readLargeCSV(files, "f", "")
		if fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Fatalf("%s: got the error %v, want %v", name, err, wantErr)
		}
		if err == nil && (got.Summaries != want.Summaries || !slices.Equal(slices.Collect(got.exact.All()), slices.Collect(want.exact.All()))) {
			t.Errorf("%s: the halves differ from the whole", name)
		}
	}
}
