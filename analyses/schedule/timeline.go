package schedule

import "slices"

// tolerance is the share of the total time within which two moments count as one.
// Sums of the same times in another order, or on another processor, differ by less.
const tolerance = 1e-10

// A Span is when a slot runs.
type Span struct{ Start, End float64 }

// A Timeline is a schedule with a time for every slot.
type Timeline struct {
	Schedule *Schedule
	Spans    [][]Span // one for each of Schedule.Devices' slots
	Total    float64  // when the last slot ends
	// Ideal is the total if the work were shared evenly, with no waiting and no overlap.
	Ideal float64
}

// excess gives how far a exceeds b, with rounding error taken as none.
func (t *Timeline) excess(a, b float64) float64 {
	if slack := tolerance * t.Total; a-b > slack || b-a > slack {
		return a - b
	}
	return 0
}

// BubbleRate is the time lost as a share of the ideal time, as Megatron-LM defines it.
// It is negative when overlap saves more than waiting costs.
func (t *Timeline) BubbleRate() float64 { return t.excess(t.Total, t.Ideal) / t.Ideal }

// Busy is the time that a device spends working.
func (t *Timeline) Busy(device int) float64 {
	busy := 0.0
	for _, span := range t.Spans[device] {
		busy += span.End - span.Start
	}
	return busy
}

// IdleFraction is the share of all devices' time spent waiting, from 0 to below 1.
func (t *Timeline) IdleFraction() float64 {
	busy := 0.0
	for device := range t.Spans {
		busy += t.Busy(device)
	}
	return t.excess(t.Total, busy/float64(len(t.Spans))) / t.Total
}

// LongestSpan is the longest that one device takes from its first start to its last end. It is the
// time of a step if a device that has finished may begin the next, as the Zero Bubble paper assumes.
func (t *Timeline) LongestSpan() float64 {
	longest := 0.0
	for _, spans := range t.Spans {
		if len(spans) > 0 {
			longest = max(longest, spans[len(spans)-1].End-spans[0].Start)
		}
	}
	return longest
}

// CriticalPath gives a chain of slots from time 0 to Total in which each waits for the one before, so that lengthening
// any of them lengthens the step. Where several chains tie, it stays on one device.
func (t *Timeline) CriticalPath() []Place {
	var at Place
	for device, spans := range slices.Backward(t.Spans) {
		if last := len(spans) - 1; last >= 0 && t.excess(t.Total, spans[last].End) == 0 {
			at = Place{device, last}
		}
	}
	makers := t.Schedule.makers()
	var path []Place
	for held := true; held; at, held = t.heldBy(at, makers) {
		path = append(path, at)
	}
	slices.Reverse(path)
	return path
}

// heldBy finds the slot that set the start of another.
func (t *Timeline) heldBy(at Place, makers []maker) (by Place, held bool) {
	spans := t.Spans[at.Device]
	if at.Index > 0 && t.excess(spans[at.Index].Start, spans[at.Index-1].End) == 0 {
		return Place{at.Device, at.Index - 1}, true
	}
	latest := 0.0
	for _, op := range t.Schedule.Devices[at.Device][at.Index].Ops() {
		_, input := t.Schedule.inputs(op)
		if input == noResult || int(makers[input].device) == at.Device {
			continue
		}
		m := makers[input]
		if end := t.Spans[m.device][m.index].End; !held || t.excess(end, latest) > 0 {
			by, held, latest = Place{int(m.device), int(m.index)}, true, end
		}
	}
	return by, held
}
