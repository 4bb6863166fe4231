package schedule

import (
	"cmp"
	"math"
	"slices"

	model "github.com/shardbook/shardbook/analyses/schedule"
)

// ganttData feeds the theme's gantt drawing, which decodes it in gantt/timeline.ts.
//
// Schedules repeat themselves, so half a million ops fit in a few kilobytes with nothing lost.
// Each slot is described relative to those before it, which leaves few distinct Steps, and
// Sequence lists the steps of all rows with repeated stretches written once.
type ganttData struct {
	Total           float64    `json:"total"`
	AxisEnd         float64    `json:"axisEnd"` // the longest total in the directive
	StagesPerDevice float64    `json:"stagesPerDevice"`
	Rows            []ganttRow `json:"rows"`
	// A step is the wait before a slot, its duration, 1 if it is on the critical path, and three numbers
	// for each op: its kind, as an index into "FBIW"; its stage, as an index into the row's; and
	// how far its microbatch is past that of the row's last op of the same kind and stage.
	Steps [][]float64 `json:"steps"`
	// Sequence holds indexes into Steps. A negative number −n is followed by a distance,
	// and stands for n items copied from that far back.
	Sequence []int32 `json:"sequence"`
	// MemoryTop asks for activations in place of ops, on a scale that ends there.
	MemoryTop float64 `json:"memoryTop,omitempty"`
}

type ganttRow struct {
	Device int     `json:"device"`
	Stages []int32 `json:"stages"`
	Slots  int     `json:"slots"`
}

var kindIndex = [256]int32{model.Forward: 0, model.Backward: 1, model.InputGradient: 2, model.WeightGradient: 3}

const kinds = 4

type step struct {
	wait, duration float64
	critical       bool
	ops            [2][3]int32
	count          int
}

func (s step) numbers() []float64 {
	numbers := []float64{s.wait, s.duration, 0}
	if s.critical {
		numbers[2] = 1
	}
	for _, op := range s.ops[:s.count] {
		numbers = append(numbers, float64(op[0]), float64(op[1]), float64(op[2]))
	}
	return numbers
}

// encodeGantt describes at most the first slotLimit slots of some devices. Critical may be nil.
func encodeGantt(t *model.Timeline, critical [][]bool, devices []int, slotLimit int) ganttData {
	data := ganttData{Total: t.Total, StagesPerDevice: t.Schedule.StagesPerDevice()}
	// Rounding makes equal waits equal. It keeps enough digits that the errors of a row never add up to a pixel.
	scale := math.Pow10(11 - int(math.Ceil(math.Log10(t.Total))))
	round := func(time float64) float64 { return math.Round(time*scale) / scale }

	known := map[step]int32{}
	var sequence []int32
	for _, device := range devices {
		slots := t.Schedule.Devices[device]
		slots = slots[:min(len(slots), slotLimit)]
		stages, chunkOf := chunks(slots)
		data.Rows = append(data.Rows, ganttRow{device, stages, len(slots)})

		last, free := make([]int32, kinds*len(stages)), 0.0
		for i := range slots {
			span, ops := t.Spans[device][i], slots[i].Ops()
			s := step{wait: round(span.Start - free), duration: round(span.End - span.Start), critical: critical != nil && critical[device][i], count: len(ops)}
			for half, op := range ops {
				kind, chunk := kindIndex[op.Kind], chunkOf[op.Stage]
				previous := &last[kinds*chunk+kind]
				s.ops[half], *previous = [3]int32{kind, chunk, op.Microbatch - *previous}, op.Microbatch
			}
			index, ok := known[s]
			if !ok {
				index = int32(len(data.Steps))
				known[s], data.Steps = index, append(data.Steps, s.numbers())
			}
			sequence, free = append(sequence, index), span.End
		}
	}
	data.Sequence = foldRepeats(sequence)
	return data
}

// chunks lists a device's stages in the order of their shades: by their first microbatch, so that each
// direction of DualPipe keeps one shade, and then by number.
func chunks(slots []model.Slot) (stages []int32, chunkOf map[int32]int32) {
	lowest := map[int32]int32{}
	for i := range slots {
		if op := slots[i][0]; op.Kind == model.Forward {
			if microbatch, ok := lowest[op.Stage]; !ok || op.Microbatch < microbatch {
				if lowest[op.Stage] = op.Microbatch; !ok {
					stages = append(stages, op.Stage)
				}
			}
		}
	}
	slices.SortFunc(stages, func(a, b int32) int { return cmp.Or(cmp.Compare(lowest[a], lowest[b]), cmp.Compare(a, b)) })
	chunkOf = make(map[int32]int32, len(stages))
	for chunk, stage := range stages {
		chunkOf[stage] = int32(chunk)
	}
	return stages, chunkOf
}

// foldRepeats writes a sequence as ganttData.Sequence describes.
func foldRepeats(items []int32) []int32 {
	const shortest = 3
	// The latest occurrence of a phrase finds short cycles. Its first occurrence finds the long cycles that contain them.
	type places struct{ first, latest int }
	seen := map[[shortest]int32]places{}
	var folded []int32
	for at := 0; at < len(items); {
		length, from := 0, 0
		if at+shortest <= len(items) {
			phrase := [shortest]int32(items[at:])
			before, ok := seen[phrase]
			if !ok {
				before.first = at
			}
			for _, start := range [...]int{before.latest, before.first} {
				n := 0
				for ok && at+n < len(items) && items[start+n] == items[at+n] {
					n++
				}
				if n > length {
					length, from = n, start
				}
			}
			seen[phrase] = places{before.first, at}
		}
		if length == 0 {
			folded, at = append(folded, items[at]), at+1
		} else {
			folded, at = append(folded, int32(-length), int32(at-from)), at+length
		}
	}
	return folded
}
