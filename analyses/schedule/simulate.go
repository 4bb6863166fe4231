package schedule

import (
	"fmt"
	"strings"
)

// A result is what other ops wait for: the activation that a Forward makes, or the gradient that
// a Backward or InputGradient makes. Each pass has one of each, numbered 2 × pass and the next.
const noResult = -1

func (s *Schedule) result(op Op) int {
	switch op.Kind {
	case Forward:
		return 2 * s.pass(op)
	case WeightGradient:
		return noResult
	}
	return 2*s.pass(op) + 1
}

// inputs gives the results that an op needs: one of its own pass, and one of a neighbouring stage.
func (s *Schedule) inputs(op Op) [2]int {
	activation, stage := 2*s.pass(op), 2*s.Microbatches
	switch {
	case op.Kind == Forward && op.Stage == 0:
		return [2]int{noResult, noResult}
	case op.Kind == Forward:
		return [2]int{noResult, activation - stage}
	case op.Kind == WeightGradient:
		return [2]int{activation + 1, noResult}
	case int(op.Stage) == s.Stages-1:
		return [2]int{activation, noResult}
	}
	return [2]int{activation, activation + 1 + stage}
}

// Simulate times the schedule. A slot starts once its device is free and its inputs have arrived;
// sending never holds a device up, and a device never changes its order.
// The error is a *DeadlockError if the order cannot finish.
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
	sim := simulation{Timeline: t, costs: costs, results: make([]resultState, 2*s.Stages*s.Microbatches), needs: make([]int, len(s.Devices))}
	for device, slots := range s.Devices {
		t.Spans[device] = make([]Span, 0, len(slots))
		sim.runnable = append(sim.runnable, device)
	}
	for len(sim.runnable) > 0 {
		device := sim.runnable[0]
		sim.runnable = sim.runnable[1:]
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
	costs    *costs
	results  []resultState
	needs    []int // by device, the result that last stopped it
	runnable []int
}

// Devices in a resultState count from 1, so that the zero value is a result not yet made or wanted.
type resultState struct {
	at            float64
	maker, waiter int32
}

func (sim *simulation) advance(device int) {
	s, spans, self := sim.Schedule, sim.Spans[device], int32(device+1)
	free := 0.0
	if len(spans) > 0 {
		free = spans[len(spans)-1].End
	}
	for slots := s.Devices[device]; len(spans) < len(slots); {
		slot := &slots[len(spans)]
		arrival, ok := sim.arrival(device, slot)
		if !ok {
			break
		}
		start := max(free, arrival)
		free = start + sim.costs.of(slot)
		spans = append(spans, Span{start, free})
		for _, op := range slot.Ops() {
			if made := s.result(op); made != noResult {
				result := &sim.results[made]
				result.at, result.maker = free, self
				if result.waiter != 0 {
					sim.runnable = append(sim.runnable, int(result.waiter-1))
				}
			}
		}
	}
	sim.Spans[device], sim.Total = spans, max(sim.Total, free)
}

// arrival is when the last input of a slot reaches its device. If one is not made yet, the device
// is set to wait for it. Only one other device ever needs a result, and a device that waits for
// itself waits for ever, so one waiter is enough.
func (sim *simulation) arrival(device int, slot *Slot) (latest float64, ok bool) {
	self := int32(device + 1)
	for _, op := range slot.Ops() {
		for _, input := range sim.Schedule.inputs(op) {
			if input == noResult {
				continue
			}
			result := &sim.results[input]
			at := result.at
			switch result.maker {
			case 0:
				result.waiter, sim.needs[device] = self, input
				return 0, false
			case self:
			default:
				at += sim.costs.latency
			}
			if at > latest {
				latest = at
			}
		}
	}
	return latest, true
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
	makers := make([]maker, 2*s.Stages*s.Microbatches)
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

// A Wait is a device that cannot run its next slot, for want of an op that device From has yet to run.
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
