// Package torchcsv reads and writes the schedule CSV of torch.distributed.pipelining:
// no header, a row for each device, and a cell for each action in the order that it runs.
package torchcsv

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/schedule"
)

// Write gives a schedule as PyTorch loads it.
func Write(s *schedule.Schedule) []byte {
	var out bytes.Buffer
	for _, slots := range s.Devices {
		for i := range slots {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(slots[i].String())
		}
		out.WriteByte('\n')
	}
	return out.Bytes()
}

// A row is the line of the file that holds a device.
type row struct {
	line int
	text string
}

// Read parses UTF-8 text with LF line ends. The name is for its errors.
func Read(name, text string) (*schedule.Schedule, error) {
	var devices [][]schedule.Slot
	var rows []row
	line, room := 0, schedule.MaxOps
	for text := range strings.Lines(text) {
		line++
		slots, err := readRow(text, room)
		switch {
		case err != nil:
			return nil, diag.At(name, line, "row %d, %v", line, err)
		case slots == nil:
			continue
		case len(devices) == schedule.MaxDevices:
			return nil, diag.At(name, line, "has more rows than the limit of %d devices", schedule.MaxDevices)
		}
		devices, rows, room = append(devices, slots), append(rows, row{line, text}), room-len(slots)
	}
	if devices == nil {
		return nil, diag.At(name, 0, "holds no schedule; it should have a row for each device, with cells such as 0F0 and 0B0")
	}
	settleBackwards(devices)
	s, err := schedule.New(devices)
	if fault, ok := errors.AsType[*schedule.SlotError](err); ok {
		at := rows[fault.Device]
		return nil, diag.At(name, at.line, "row %d, column %d: %v", at.line, columnOf(at.text, fault.Index), err)
	} else if err != nil {
		return nil, diag.At(name, 0, "%v", err)
	}
	return s, nil
}

// readRow gives nil for a blank row. Its errors begin with the column.
func readRow(text string, room int) ([]schedule.Slot, error) {
	var slots []schedule.Slot
	blank := true
	for column, cell := range cells(text) {
		blank = false
		slot, ok := readCell(cell)
		switch {
		case !ok:
			return nil, fmt.Errorf("column %d: %.40q is not an action such as 0F1, 0B1, 0I1, 0W1 or (0F2;3B1)OVERLAP_F_B; the file takes no header and no labels", column, cell)
		case slot == schedule.Slot{}:
		case len(slots) == room:
			return nil, fmt.Errorf("column %d: the file has more than the limit of %d ops", column, schedule.MaxOps)
		default:
			slots = append(slots, slot)
		}
	}
	if !blank && slots == nil {
		return nil, errors.New("column 1: this device only communicates; give it an F, B, I or W, or remove its row")
	}
	return slots, nil
}

// cells yields the cells of a row that are not empty, with their columns from 1. No cell can hold a
// comma or a tab, nor a semicolon outside a pair's parentheses, so any of the three separates.
func cells(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		column, start, inPair := 1, 0, false
		for i := 0; i <= len(text); i++ {
			if i < len(text) {
				c := text[i]
				inPair = c == '(' || inPair && c != ')'
				if c != ',' && c != '\t' && (c != ';' || inPair) {
					continue
				}
			}
			cell := strings.TrimSpace(strings.Trim(strings.TrimSpace(text[start:i]), `"'`))
			if cell != "" && !yield(column, cell) {
				return
			}
			column, start, inPair = column+1, i+1, false
		}
	}
}

// columnOf finds a row's slot again, to name it in an error.
func columnOf(text string, index int) int {
	for column, cell := range cells(text) {
		if slot, _ := readCell(cell); slot != (schedule.Slot{}) {
			if index == 0 {
				return column
			}
			index--
		}
	}
	return 1
}

// readCell gives the zero slot for an action that takes no time here.
func readCell(cell string) (schedule.Slot, bool) {
	cell = strings.ToUpper(cell)
	inner, isPair := strings.CutSuffix(cell, ")OVERLAP_F_B")
	if !isPair {
		op, ok := readOp(cell)
		return schedule.Slot{op}, ok
	}
	inner, opened := strings.CutPrefix(inner, "(")
	left, right, _ := strings.Cut(inner, ";")
	first, _ := readOp(strings.TrimSpace(left))
	second, _ := readOp(strings.TrimSpace(right))
	if second.Kind == schedule.Forward {
		first, second = second, first
	}
	return schedule.Slot{first, second}, opened && first.Kind != 0 && second.Kind != 0
}

// plainB stands for the letter B until the whole file is read: in 2024 it meant the input gradient.
const plainB schedule.Kind = 'b'

func readOp(text string) (op schedule.Op, ok bool) {
	const digits = "0123456789"
	rest := strings.TrimLeft(text, digits)
	action := strings.TrimRight(rest, digits)
	stage, stageErr := strconv.ParseInt(text[:len(text)-len(rest)], 10, 32)
	if action == "UNSHARD" || action == "RESHARD" || action == "REDUCE_GRAD" {
		return op, stageErr == nil && action == rest
	}
	microbatch, microbatchErr := strconv.ParseInt(rest[len(action):], 10, 32)
	if stageErr != nil || microbatchErr != nil {
		return op, false
	}
	switch action {
	case "SEND_F", "RECV_F", "SEND_B", "RECV_B":
		return op, true
	case "F", "I", "W":
		op.Kind = schedule.Kind(action[0])
	case "B":
		op.Kind = plainB
	case "BW":
		op.Kind = schedule.Backward
	default:
		return op, false
	}
	op.Stage, op.Microbatch = int32(stage), int32(microbatch)
	return op, true
}

// settleBackwards reads each B as an input gradient if its device has the matching W and no I,
// and otherwise as a full backward.
func settleBackwards(devices [][]schedule.Slot) {
	type pass struct{ stage, microbatch int32 }
	for _, slots := range devices {
		unmatched := map[pass]int{} // W counts up, and I down
		for i := range slots {
			switch op := slots[i][0]; op.Kind {
			case schedule.WeightGradient:
				unmatched[pass{op.Stage, op.Microbatch}]++
			case schedule.InputGradient:
				unmatched[pass{op.Stage, op.Microbatch}]--
			}
		}
		for i := range slots {
			for half, op := range slots[i] {
				if op.Kind != plainB {
					continue
				}
				slots[i][half].Kind = schedule.Backward
				if unmatched[pass{op.Stage, op.Microbatch}] > 0 {
					slots[i][half].Kind = schedule.InputGradient
				}
			}
		}
	}
}
