// Package trace makes up network traces of any size, for tests and benchmarks.
// It is not for outside use.
//
// A trace is what one host (devices 0-0 to 0-3) receives from seven other slices: training steps
// of three bursts, five sizes, two slow pairs, and a few stalled, zero-latency and loopback
// transfers. The same Options give the same transfers in every format, and the same bytes on
// every machine.
package trace

import (
	"bufio"
	"fmt"
	"io"
	"iter"
)

// Options describes a trace.
type Options struct {
	Seed      uint32
	Transfers int
	// Filler is the number of unrelated events that follow each transfer, in the formats that
	// have any. One takes about 35 bytes of XSpace or 250 of Kineto.
	Filler int
}

// epoch is a wall clock in nanoseconds that a float64 cannot hold.
const epoch = 1_750_000_000_123_456_789

const (
	slices, devices = 8, 4
	kib, mib        = 1 << 10, 1 << 20
)

var bursts = []struct {
	label string
	share float64 // of a step's transfers
	sizes []int64 // drawn with equal chance
}{
	{"all-gather", 0.35, []int64{256 * kib, 256 * kib, mib}},
	{"reduce-scatter", 0.45, []int64{mib, mib, 256 * kib, 3584 * kib}},
	{"all-reduce", 0.20, []int64{4, 32 * kib, 32 * kib}},
}

// A link leads from a device of some slice to the same device of slice 0.
type link struct{ slice, device int64 }

type transfer struct {
	link
	start, latencyUS, bytes int64
	label                   string
}

// slowdowns are those of the two slow links.
var slowdowns = [2]float64{8, 4}

func drawLink(random *twister) link {
	return link{1 + random.below(slices-1), random.below(devices)}
}

func drawSlowLinks(random *twister) [2]link {
	first := drawLink(random)
	for {
		if second := drawLink(random); second != first {
			return [2]link{first, second}
		}
	}
}

// SlowPairs names the source and destination of the two slow pairs, as CSV and XSpace have them.
// The first takes 8 times as long as it should, the second 4 times.
func (o Options) SlowPairs() (pairs [2][2]string) {
	for i, slow := range drawSlowLinks(newTwister(o.Seed)) {
		pairs[i] = [2]string{fmt.Sprintf("%d-%d", slow.slice, slow.device), fmt.Sprintf("0-%d", slow.device)}
	}
	return pairs
}

func (o Options) transfers() iter.Seq[transfer] {
	return func(yield func(transfer) bool) {
		random := newTwister(o.Seed)
		slow := drawSlowLinks(random)
		perStep := min(4000, max(250, o.Transfers/60))
		now, made := int64(epoch+5_000_000), 0
		for {
			for _, burst := range bursts {
				for range int(float64(perStep) * burst.share) {
					if made++; made > o.Transfers {
						return
					}
					t := transfer{start: now, label: burst.label, bytes: burst.sizes[random.below(int64(len(burst.sizes)))]}
					t.link = drawLink(random)
					t.drawLatency(random, slow, made)
					if !yield(t) {
						return
					}
					// A burst runs at about 70 Gbit/s, and some transfers start together.
					if random.float() > 0.1 {
						now += int64((3000 + float64(t.bytes)/7.9) * (0.5 + random.float()))
					}
				}
				now += 20_000_000 + random.below(10_000_000)
			}
			now += 120_000_000 + random.below(30_000_000)
		}
	}
}

// drawLatency takes 60 µs plus the payload at 20 Gbit/s, skewed right, and then plants the faults.
func (t *transfer) drawLatency(random *twister, slow [2]link, number int) {
	u := random.float()
	latency := (60 + float64(t.bytes)/2500) * (0.85 + float64(0.6*u*u*u)) // the conversion forbids a fused multiply-add
	for i := range slow {
		if t.link == slow[i] {
			latency *= slowdowns[i]
		}
	}
	t.latencyUS = int64(latency)
	switch {
	case number%997 == 700: // a stall
		t.latencyUS += 250_000 + random.below(100_000)
	case number%499 == 123: // clock skew
		t.latencyUS = 0
	case number%101 == 50: // loopback
		t.slice, t.latencyUS = 0, 20+t.bytes/25_000
	}
}

// WriteCSV writes the trace as CSV.
func (o Options) WriteCSV(w io.Writer) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	fmt.Fprintln(out, "start_ns,latency_us,bytes,src,dst")
	for t := range o.transfers() {
		fmt.Fprintf(out, "%d,%d,%d,%d-%d,0-%d\n", t.start, t.latencyUS, t.bytes, t.slice, t.device, t.device)
	}
	return out.Flush()
}

// WriteKineto writes the trace as the PyTorch profile of one rank, which receives every transfer.
// Device d of slice s becomes rank 4s + d.
func (o Options) WriteKineto(w io.Writer) error {
	const base = epoch / 1_000_000_000 * 1_000_000_000
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "{\n  \"schemaVersion\": 1,\n  \"distributedInfo\": {\"backend\": \"nccl\", \"rank\": 0},\n  \"traceEvents\": [")
	for t := range o.transfers() {
		ts := fmt.Sprintf("%d.%03d", (t.start-base)/1000, (t.start-base)%1000)
		fmt.Fprintf(out, kinetoKernel, ts, t.latencyUS, t.bytes, t.bytes, slices*devices, t.slice*devices+t.device)
		for i := range o.Filler {
			fmt.Fprintf(out, kinetoFiller, ts, i)
		}
	}
	fmt.Fprintf(out, "\n  {\"ph\": \"i\", \"name\": \"Record Window End\"}\n  ],\n  \"baseTimeNanoseconds\": %d\n}\n", int64(base))
	return out.Flush()
}

const kinetoKernel = `
  {
    "ph": "X", "cat": "kernel", "name": "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)", "pid": 0, "tid": 20,
    "ts": %s, "dur": %d,
    "args": {
      "Collective name": "recv", "In msg nelems": %d, "Out msg nelems": %d, "Group size": %d, "dtype": "Byte", "Src Rank": %d
    }
  },`

const kinetoFiller = `
  {
    "ph": "X", "cat": "cpu_op", "name": "aten::addmm", "pid": 4037, "tid": 4037,
    "ts": %s, "dur": 41.375,
    "args": {
      "External id": %d, "Input Dims": [[4096], [2048, 4096], []], "Input type": ["float", "float", ""]
    }
  },`
