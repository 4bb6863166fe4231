// Package schedule simulates one training step of a pipeline-parallel model.
//
//  1. A [Schedule] is each device's work, in order. [Strategy.Schedule] generates one, and
//     [New] checks one from elsewhere.
//  2. [Schedule.Simulate] applies one timing rule to any schedule and gives a [Timeline].
//
// Both steps take time in proportion to the number of ops. Everything counts from 0.
package schedule

import (
	"errors"
	"fmt"
	"strconv"
)

// Limits on one schedule.
const (
	MaxDevices = 4096
	MaxStages  = 1 << 16
	MaxOps     = 1 << 23
)

// Kind is what an op computes. Its value is PyTorch's letter for it.
type Kind byte

// The kinds. A backward pass is either one Backward, or an InputGradient and a WeightGradient.
const (
	Forward        Kind = 'F'
	Backward       Kind = 'B'
	InputGradient  Kind = 'I'
	WeightGradient Kind = 'W'
)

func (k Kind) String() string { return string(rune(k)) }

// An Op is one pass of one microbatch through one stage.
type Op struct {
	Stage, Microbatch int32
	Kind              Kind
}

// String writes the op as PyTorch does: "3F0" is stage 3's forward of microbatch 0.
func (o Op) String() string {
	return strconv.Itoa(int(o.Stage)) + o.Kind.String() + strconv.Itoa(int(o.Microbatch))
}

// A Slot is what a device runs at one time: one op, with the second left zero, or a Forward
// and then a Backward that overlap, starting and ending together.
type Slot [2]Op

// IsPair reports whether the slot holds two ops.
func (s *Slot) IsPair() bool { return s[1].Kind != 0 }

// Ops gives the one or two ops of the slot.
func (s *Slot) Ops() []Op {
	if s.IsPair() {
		return s[:]
	}
	return s[:1]
}

// String writes the slot as a cell of PyTorch's schedule CSV.
func (s *Slot) String() string {
	if s.IsPair() {
		return "(" + s[0].String() + ";" + s[1].String() + ")OVERLAP_F_B"
	}
	return s[0].String()
}

// A Place is a slot of a schedule: Devices[Device][Index].
type Place struct{ Device, Index int }

// A Schedule is every device's slots in the order that it runs them. Treat it as read-only.
type Schedule struct {
	Devices              [][]Slot
	Stages, Microbatches int
	// Split says that some backward passes come in two parts.
	Split bool
}

// StagesPerDevice is how many parts a device's share of the model is cut into.
func (s *Schedule) StagesPerDevice() float64 { return float64(s.Stages) / float64(len(s.Devices)) }

// pass numbers the (stage, microbatch) of an op, from 0 to Stages × Microbatches.
func (s *Schedule) pass(op Op) int { return int(op.Stage)*s.Microbatches + int(op.Microbatch) }

// Held is the change that an op makes to the activations its device keeps. They stay until the
// weight gradient is done, so an InputGradient frees nothing.
func (k Kind) Held() int {
	switch k {
	case Forward:
		return 1
	case InputGradient:
		return 0
	}
	return -1
}

// PeakActivations gives, for each device, the most activations that it keeps at once. One
// activation is one microbatch in one stage: divide by StagesPerDevice to compare schedules.
func (s *Schedule) PeakActivations() []int {
	peaks := make([]int, len(s.Devices))
	for device, slots := range s.Devices {
		held := 0
		for i := range slots {
			for _, op := range slots[i].Ops() {
				held += op.Kind.Held()
				peaks[device] = max(peaks[device], held)
			}
		}
	}
	return peaks
}

// A SlotError is an error in one slot of a schedule.
type SlotError struct {
	Place
	Reason string
}

func (e *SlotError) Error() string { return e.Reason }

// New makes a schedule from each device's slots, which it keeps. Every microbatch must pass through every stage once
// forward and once backward, on one device. The error is a *SlotError if one slot causes it.
func New(devices [][]Slot) (*Schedule, error) {
	if len(devices) > MaxDevices {
		return nil, fmt.Errorf("the schedule has %d devices; the limit is %d", len(devices), MaxDevices)
	}
	s := &Schedule{Devices: devices}
	ops := 0
	err := s.eachOp(func(at Place, op Op) string {
		slot := &devices[at.Device][at.Index]
		switch {
		case op.Kind.bit() == 0 || op.Stage < 0 || op.Microbatch < 0:
			return fmt.Sprintf("%q is not an op", op)
		case slot.IsPair() && (slot[0].Kind != Forward || slot[1].Kind != Backward):
			return fmt.Sprintf("%v must pair a forward (F) with a full backward (B)", slot)
		case op.Stage >= MaxStages:
			return fmt.Sprintf("%v is past the limit of %d stages", op, MaxStages)
		case max(s.Microbatches-1, int(op.Microbatch)) >= MaxOps/2/max(s.Stages, int(op.Stage)+1):
			return fmt.Sprintf("%v implies more stages and microbatches than fit in the limit of %d ops", op, MaxOps)
		}
		s.Stages, s.Microbatches = max(s.Stages, int(op.Stage)+1), max(s.Microbatches, int(op.Microbatch)+1)
		s.Split = s.Split || op.Kind == WeightGradient
		ops++
		return ""
	})
	switch {
	case err != nil:
		return nil, err
	case ops == 0:
		return nil, errors.New("the schedule has no ops")
	case ops > MaxOps:
		return nil, fmt.Errorf("the schedule has %d ops; the limit is %d", ops, MaxOps)
	}
	if err := s.checkPasses(); err != nil {
		return nil, err
	}
	return s, nil
}

// eachOp visits every op until check gives a reason to refuse one.
func (s *Schedule) eachOp(check func(Place, Op) string) error {
	for device, slots := range s.Devices {
		for i := range slots {
			for _, op := range slots[i].Ops() {
				if reason := check(Place{device, i}, op); reason != "" {
					return &SlotError{Place{device, i}, reason}
				}
			}
		}
	}
	return nil
}

// bit gives each kind a bit of its own, and anything else none.
func (k Kind) bit() uint8 {
	for i, kind := range [...]Kind{Forward, Backward, InputGradient, WeightGradient} {
		if k == kind {
			return 1 << i
		}
	}
	return 0
}

func (s *Schedule) checkPasses() error {
	type pass struct {
		device int16
		kinds  uint8
	}
	passes := make([]pass, s.passes())
	halves := InputGradient.bit() | WeightGradient.bit()
	err := s.eachOp(func(at Place, op Op) string {
		p := &passes[s.pass(op)]
		switch kinds := p.kinds | op.Kind.bit(); {
		case kinds == p.kinds:
			return fmt.Sprintf("%v appears twice", op)
		case p.kinds != 0 && int(p.device) != at.Device:
			return fmt.Sprintf("%v is on device %d, but the rest of that stage and microbatch is on device %d", op, at.Device, p.device)
		case kinds&Backward.bit() != 0 && kinds&halves != 0:
			return fmt.Sprintf("%v repeats work: a backward is either one B, or one I and one W", op)
		default:
			*p = pass{int16(at.Device), kinds}
			return ""
		}
	})
	if err != nil {
		return err
	}
	for i, p := range passes {
		wanted := []Kind{Forward, Backward}
		if p.kinds&halves != 0 {
			wanted = []Kind{Forward, InputGradient, WeightGradient}
		}
		for _, kind := range wanted {
			if p.kinds&kind.bit() == 0 {
				return fmt.Errorf("%v is missing: each of the %d stages needs an F, and a B or an I and a W, for each of the %d microbatches",
					Op{int32(i / s.Microbatches), int32(i % s.Microbatches), kind}, s.Stages, s.Microbatches)
			}
		}
	}
	return nil
}
