package schedule

import (
	"fmt"
	"strings"
)

// A result is what other ops wait for: the activation that a Forward makes, or the gradient that
// a Backward or InputGradient makes. Activations are numbered as their passes are, and gradients follow.
const noResult = -1

func (s *Schedule) passes() int { return s.Stages * s.Microbatches }

func (s *Schedule) result(op Op) int {
	switch op.Kind {
	case Forward:
		return s.pass(op)
	case WeightGradient:
		return noResult
	}
	return s.passes() + s.pass(op)
}

// inputs gives the results that an op needs: one of its own pass, and one of a neighbouring stage.
func (s *Schedule) inputs(op Op) (own, neighbour int) {
	activation, stage := s.pass(op), s.Microbatches
	gradient := s.passes() + activation
	switch {
	case op.Kind == Forward && op.Stage == 0:
		return noResult, noResult
	case op.Kind == Forward:
		return noResult, activation - stage
	case op.Kind == WeightGradient:
		return gradient, noResult
	case int(op.Stage) == s.Stages-1:
		return activation, noResult
	}
	return activation, gradient + stage
}

// Simulate times the schedule. A slot starts once its device is free and its inputs have arrived; sending never blocks
// a device, and a device never changes its order. The error is a *DeadlockError if the order cannot finish.
func (s *Schedule) Simulate(times Times) (*Timeline, error) {
	costs, err := times.costs(s)
	if err != nil {
		return nil, err
	}
	t := &Timeline{
		Schedule: s,
		Spans:    make([][]Span, len(s.Devices)),
		Ideal:    float64(s.Microbatches) * costs.perMicrobatch() / float64(len(s.Devices)),
	}
	sim := simulation{Timeline: t, costs: costs, needs: make([]int, len(s.Devices))}
	sim.state, sim.madeAt = make([]int16, 2*s.passes()), make([]float64, 2*s.passes())
	for device, slots := range s.Devices {
		t.Spans[device] = make([]Span, 0, len(slots))
		sim.runnable = append(sim.runnable, device)
	}
	for len(sim.runnable) > 0 {
		last := len(sim.runnable) - 1
		device := sim.runnable[last]
		sim.runnable = sim.runnable[:last]
		sim.advance(device)
	}
	if err := sim.deadlock(); err != nil {
		return nil, err
	}
	return t, nil
}

// A simulation runs each device as far as it can, and again when the result that stopped it is made.
type simulation struct {
	*Timeline
	costs *costs
	// state has an entry for each result: its maker once it is made, the negated number of the device that waits for it
	// before that, and otherwise 0. Devices count from 1 here. Entries are small, so that they stay in the processor's
	// cache.
	state    []int16
	madeAt   []float64
	needs    []int // by device, the result that last stopped it
	runnable []int // a stack, since the device woken last finds its data still in the cache
}

func (sim *simulation) advance(device int) {
	s, spans, self := sim.Schedule, sim.Spans[device], int16(device+1)
	free := 0.0
	if len(spans) > 0 {
		free = spans[len(spans)-1].End
	}
	for slots := s.Devices[device]; len(spans) < len(slots); {
		slot := &slots[len(spans)]
		start, ok := sim.start(device, slot, free)
		if !ok {
			break
		}
		free = start + sim.costs.of(slot)
		spans = append(spans, Span{start, free})
		for _, op := range slot.Ops() {
			if made := s.result(op); made != noResult {
				if waiter := -sim.state[made]; waiter > 0 {
					sim.runnable = append(sim.runnable, int(waiter-1))
				}
				sim.state[made], sim.madeAt[made] = self, free
			}
		}
	}
	sim.Spans[device], sim.Total = spans, max(sim.Total, free)
}

// start is the earliest that a slot can start on a device that is free from a given time, if its inputs are made.
func (sim *simulation) start(device int, slot *Slot, free float64) (start float64, ok bool) {
	start = free
	for _, op := range slot.Ops() {
		own, neighbour := sim.Schedule.inputs(op)
		if !sim.await(device, own) || !sim.await(device, neighbour) {
			return 0, false
		}
		// A result that the device made itself is available when the device becomes free.
		if neighbour != noResult && sim.state[neighbour] != int16(device+1) {
			start = max(start, sim.madeAt[neighbour]+sim.costs.latency)
		}
	}
	return start, true
}

// await reports whether a result is made, and if not sets the device to wait for it. Only one other device
// ever needs a result, and a device that waits for itself waits for ever, so one waiter is enough.
func (sim *simulation) await(device, result int) bool {
	if result == noResult || sim.state[result] > 0 {
		return true
	}
	sim.state[result], sim.needs[device] = -int16(device+1), result
	return false
}

func (sim *simulation) deadlock() error {
	s := sim.Schedule
	var waits []Wait
	var makers []maker
	for device, slots := range s.Devices {
		if done := len(sim.Spans[device]); done < len(slots) {
			if makers == nil {
				makers = s.makers()
			}
			m := makers[sim.needs[device]]
			waits = append(waits, Wait{Device: device, Next: slots[done], Needs: s.Devices[m.device][m.index][m.half], From: int(m.device)})
		}
	}
	if waits == nil {
		return nil
	}
	return &DeadlockError{waits}
}

// A maker locates the op that makes a result.
type maker struct {
	index        int32
	device, half int16
}

func (s *Schedule) makers() []maker {
	makers := make([]maker, 2*s.passes())
	for device, slots := range s.Devices {
		for i := range slots {
			for half, op := range slots[i].Ops() {
				if made := s.result(op); made != noResult {
					makers[made] = maker{int32(i), int16(device), int16(half)}
				}
			}
		}
	}
	return makers
}

// A Wait is a device that cannot run its next slot, because it needs an op that device From has not run yet.
type Wait struct {
	Device int
	Next   Slot
	Needs  Op
	From   int
}

// A DeadlockError lists the devices that wait for ever, in order.
type DeadlockError struct{ Waits []Wait }

func (e *DeadlockError) Error() string {
	const listed = 8
	var parts []string
	for _, w := range e.Waits[:min(len(e.Waits), listed)] {
		from := fmt.Sprintf("from device %d", w.From)
		if w.From == w.Device {
			from = "which it has not run yet"
		}
		parts = append(parts, fmt.Sprintf("device %d cannot run %v without %v %s", w.Device, &w.Next, w.Needs, from))
	}
	if more := len(e.Waits) - listed; more > 0 {
		parts = append(parts, fmt.Sprintf("and so on for %d more", more))
	}
	return strings.Join(parts, "; ")
}
