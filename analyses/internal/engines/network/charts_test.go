package network

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/synthetic/trace"
)

func TestThinningKeepsOutliersAndPeaks(t *testing.T) {
	p := decoded(t, everyOne+"\ninflight_window_ms = 1")
	data, err := Engine.Read(p, engine.Memory{"t": written(t, trace.Options{Seed: 2, Transfers: 50_000}.WriteCSV)})
	if err != nil {
		t.Fatal(err)
	}
	all, err := analyse(p, data.(profiles))
	if err != nil {
		t.Fatal(err)
	}
	a := all[0]
	var drawn struct {
		Option struct{ Series []struct{ Data [][2]float64 } }
	}
	if err := json.Unmarshal(a.latencyBlock().Chart.Data, &drawn); err != nil {
		t.Fatal(err)
	}
	var kept [][2]float64
	for _, series := range drawn.Option.Series {
		kept = append(kept, series.Data...)
	}
	if len(kept) > maxPoints || len(kept) < maxPoints/3 {
		t.Errorf("kept %d points", len(kept))
	}
	for transfer := range a.trace.All() {
		end, latency := a.clock().at(transfer.Start-a.Start+int64(transfer.Latency)), milliseconds(transfer.Latency)
		isIt := func(p [2]float64) bool { return math.Abs(p[0]/end-1) < 1e-5 && math.Abs(p[1]/latency-1) < 1e-5 }
		if latency > 200 && !slices.ContainsFunc(kept, isIt) {
			t.Errorf("the stall of %v ms at %v is gone", latency, end)
		}
	}
	for _, block := range []report.Block{a.latencyBlock(), a.inFlightBlock(), a.throughputBlock()} {
		if first, zoomed := len(block.Chart.Data), len(block.Chart.Detail); zoomed <= first {
			t.Errorf("%s has %d bytes at first, and %d for zooming", block.Title, first, zoomed)
		}
	}
	condensed, bytes := condense(a.Throughput, 100), 0.0
	for i, mean := range condensed.mean {
		bytes += mean / 8 * 1e6 * float64(min(condensed.windows, a.Throughput.Windows-int64(i)*condensed.windows))
	}
	if len(condensed.peak) > 100 || slices.Max(condensed.peak) != a.Throughput.Peak {
		t.Errorf("%d steps peak at %v, want %v", len(condensed.peak), slices.Max(condensed.peak), a.Throughput.Peak)
	}
	compare(t, "bytes under the mean", bytes, float64(a.TotalBytes))
}

func TestChartsStayLightOnAnyInput(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	csv, host := []byte(header), strings.Repeat("host.", 10)
	for range 4500 {
		csv = fmt.Appendf(csv, "%d,%d,%d,%s%d,%s%d\n", random.Int64N(2e9), random.Int64N(1<<random.IntN(20)), random.Int64N(1<<random.IntN(30)), host, random.IntN(40), host, random.IntN(40))
	}
	for _, profiles := range []int{1, 2, maxProfiles} {
		body := "[data]\n"
		for i := range profiles {
			body += fmt.Sprintf("run%d = \"t\"\n", i)
		}
		r, err := enginetest.Try(Engine, body, engine.Memory{"t": csv})
		if err != nil {
			t.Fatal(err)
		}
		total := 0
		for _, block := range r.View(nil).Blocks {
			if block.Chart != nil {
				total += len(block.Chart.Data)
			}
		}
		if total > 700<<10 {
			t.Errorf("the charts of %d profiles take %d KB", profiles, total>>10)
		}
	}
}

func TestBands(t *testing.T) {
	if got, want := newBands([]int64{model.UnknownSize, 4, 1 << 20, 1<<20 + 1, 3584 << 10}).names, []string{"unknown", "4 B", "1,048,576 B", "1,048,577 B", "3.50 MiB"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, step := range []int64{1, 1000, 1 << 50} {
		sizes := []int64{model.UnknownSize}
		for i := range int64(3000) {
			sizes = append(sizes, i*step)
		}
		b := newBands(sizes)
		if len(b.names) > maxBands || len(b.names) < 4 || b.of(0) != 1 || b.of(sizes[len(sizes)-1]) != len(b.names)-1 {
			t.Errorf("steps of %d give %q", step, b.names)
		}
	}
}

func TestNamesSortAsPeopleCount(t *testing.T) {
	want := []string{"1", "2-1", "2-10", "10-0", "host9", "host10", "pg:?"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, prose.Compare); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
