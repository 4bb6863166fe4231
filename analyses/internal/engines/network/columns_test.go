package network

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/param"
)

func TestOtherUnitsAreConverted(t *testing.T) {
	want := []model.Transfer{{Start: 1750000000123456789, Latency: 2_500_000, Bytes: 1536, Src: "007", Dst: "b"}}
	for _, csv := range []string{
		"start_ns,latency_ms,bytes,src,dst\n1750000000123456789,2.5,1536,007,b\n",
		"Start (s),Latency [µs],Size (KiB),Source,Destination\n1750000000.123456789,2500,1.5,007,b\n",
		"start,latency,size,src,dst\nus,s,kB,,\n1750000000123456.789,0.0025,1.536,007,b\nTotal,0.0025,1.536,,\n",
		"dst;src;size_bytes;duration_ns;start_time_ms\nb;007;1536;2500000;1750000000123,456789\n",
	} {
		read, err := readCSV(one(csv), "t", csvOptions{})
		if err != nil {
			t.Errorf("%q: %v", csv, err)
		} else if got := slices.Collect(read.exact.All()); !slices.Equal(got, want) {
			t.Errorf("%q gives %v", csv, got)
		}
	}
}

func TestRenameGivesHeadingsAndTheirUnits(t *testing.T) {
	const csv = "Trace of run 7\nts,RTT (ms),nbytes,from,src\n3,2.5,1536,a,b\n"
	const keys = "data = 't'\nrename = { start_us = 'ts', latency_us = 'rtt ms', bytes = 'nbytes', src = 'from', dst = 'src' }"
	p, _ := param.ParseTOML(keys, 1)
	renames, err := parseRenames(p.Get("rename").(param.Table))
	if err != nil {
		t.Fatal(err)
	}
	read, err := readCSV(one(csv), "t", csvOptions{renames: renames})
	if err != nil {
		t.Fatal(err)
	}
	want := []model.Transfer{{Start: 3000, Latency: 2_500_000, Bytes: 1536, Src: "a", Dst: "b"}}
	if got := slices.Collect(read.exact.All()); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	enginetest.Run(t, Engine, keys, one(csv))
	for keys, want := range map[string]string{
		"":                       `rename = { start_ns = "…" }`,
		"rename.start_ns = 'tz'": `no column "tz"`,
		"rename.ts = 'start_ns'": "swapped",
		"rename = { start_s = 'a', start_ns = 'b' }": "the same column",
	} {
		if _, err := enginetest.Try(Engine, "data = 't'\n"+keys, one(csv)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", keys, err, want)
		}
	}
}

func TestReadingSaysWhatWasUnderstood(t *testing.T) {
	r := enginetest.Run(t, Engine, everyOne, one("start_ns,latency_ms,bytes,src,dst,owner,src\n0,1,1,a,b,me,c\n5,3,1,a,b,me,c\nTotal,4,2,,,,\n"))
	want := "Read as CSV: 2 transfers kept, 1 left out as totals or averages; latency_ms (lower is better); 2 columns ignored"
	if got := r.View([]string{"reading"}).Blocks[0].Title; got != want || !strings.Contains(notices(r), "more than one column for src") {
		t.Errorf("got %q and %s", got, notices(r))
	}
	if got := value(t, r, "suspect_pairs"); got != nil {
		t.Errorf("one pair has nothing to be compared with, yet suspect_pairs = %v", got)
	}
}

func TestSentenceNamesARankThatIsSlowBothWays(t *testing.T) {
	csv := header
	for pair := range 64 {
		src, dst, latency := pair/8, pair%8, 10
		if src == 5 || dst == 5 {
			latency = 30
		}
		csv += fmt.Sprintf("0,%d,100,%d,%d\n", latency, src, dst)
	}
	if got := enginetest.Run(t, Engine, everyOne, one(csv)).Summary; !strings.HasSuffix(got, "Endpoint 5 is slow in both directions: 14 of the 14 slow pairs start or end there.") {
		t.Errorf("got %q", got)
	}
}
