package schedule

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/analyses/internal/engines/schedule/torchcsv"
	"github.com/shardbook/shardbook/analyses/report"
	model "github.com/shardbook/shardbook/analyses/schedule"
)

// addExports offers each schedule as NAME.csv for PyTorch and NAME.trace.json for Perfetto.
func addExports(r *report.Report, results []*result) {
	var stems []string
	for _, x := range results {
		stem := strings.Map(func(c rune) rune {
			if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '-' {
				return c
			}
			return '_'
		}, x.name)
		for slices.Contains(stems, stem) {
			stem += "_"
		}
		stems = append(stems, stem)
		r.AddExport(stem+".csv", func() []byte { return torchcsv.Write(x.Schedule) })
		if x.ops <= maxListedOps {
			r.AddExport(stem+".trace.json", func() []byte { return chromeTrace(stem, x.Timeline) })
		}
	}
}

var categories = map[model.Kind]string{
	model.Forward: "forward", model.Backward: "backward", model.InputGradient: "input gradient", model.WeightGradient: "weight gradient",
}

// chromeTrace writes the Trace Event Format: a process for each device, with a slice for each slot
// and a counter of its activations. The name must need no escaping in JSON.
func chromeTrace(name string, t *model.Timeline) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, `{"displayTimeUnit":"ms","otherData":{"schedule":"%s"},"traceEvents":[`, name)
	separator := "\n"
	event := func(device int, format string, args ...any) {
		// Trace viewers treat process 0 and thread 0 as the kernel's idle task.
		fmt.Fprintf(&out, `%s{"pid":%d,"tid":%[2]d,`, separator, device+1)
		fmt.Fprintf(&out, format+"}", args...)
		separator = ",\n"
	}
	critical := criticalSlots(t)
	for device, slots := range t.Schedule.Devices {
		event(device, `"ph":"M","name":"process_name","args":{"name":"device %d"}`, device)
		event(device, `"ph":"M","name":"process_sort_index","args":{"sort_index":%d}`, device)
		event(device, `"ph":"M","name":"thread_name","args":{"name":"compute"}`)
		held := 0
		for i, span := range t.Spans[device] {
			slot, start, end := &slots[i], microseconds(span.Start), microseconds(span.End)
			category := categories[slot[0].Kind]
			if slot.IsPair() {
				category = "forward,backward"
			}
			event(device, `"ph":"X","name":"%v","cat":"%s","ts":%.3f,"dur":%.3f,"args":{"stage":%d,"microbatch":%d,"critical":%t}`,
				slot, category, start, end-start, slot[0].Stage, slot[0].Microbatch, critical[device][i])
			for _, op := range slot.Ops() {
				if change := op.Kind.Held(); change != 0 {
					at := end
					if held += change; change > 0 {
						at = start
					}
					event(device, `"ph":"C","name":"activations","ts":%.3f,"args":{"held":%d}`, at, held)
				}
			}
		}
	}
	out.WriteString("\n]}\n")
	return out.Bytes()
}

// microseconds rounds to whole nanoseconds, as viewers do, so that neighbouring slices never overlap.
func microseconds(milliseconds float64) float64 { return math.Round(milliseconds*1e6) / 1e3 }

// criticalSlots marks the critical path, by device and slot.
func criticalSlots(t *model.Timeline) [][]bool {
	critical := make([][]bool, len(t.Spans))
	for device, spans := range t.Spans {
		critical[device] = make([]bool, len(spans))
	}
	for _, at := range t.CriticalPath() {
		critical[at.Device][at.Index] = true
	}
	return critical
}
