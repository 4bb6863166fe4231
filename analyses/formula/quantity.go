package formula

import (
	"fmt"

	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const days = "days"

// A quantity is a number with its unit.
type quantity struct {
	number float64
	unit   string
}

func (q quantity) value() report.Value {
	return report.Value{Value: report.Finite(q.number), Unit: q.unit}
}

// isPure recognises a unit that only says how to write a count or a ratio.
func isPure(unit string) bool {
	switch unit {
	case "", units.Fraction, units.Ratio, units.Compact, units.Index:
		return true
	}
	return false
}

func (q quantity) in(unit string) (float64, bool) {
	switch {
	case q.unit == units.Percent && unit == units.Fraction:
		return q.number / 100, true
	case isPure(q.unit) && unit == units.Percent:
		return q.number * 100, true
	case isPure(q.unit) || isPure(unit):
		return q.number, isPure(q.unit) && isPure(unit)
	case q.unit == days: // which the vocabulary of columns leaves out, as a column of days is seldom a duration
		return quantity{q.number * 24, "h"}.in(unit)
	case unit == days:
		hours, ok := q.in("h")
		return hours / 24, ok
	}
	convert, ok := vocabulary.Conversion(q.unit, unit)
	if !ok {
		return q.number, false
	}
	return convert(q.number), true
}

// align gives the right side of a sum or a comparison in the unit of the left, and the unit of
// the result. A plain number takes the unit of the other side.
func align(left string, right quantity) (number float64, unit string, ok bool) {
	switch {
	case right.unit == "":
		return right.number, left, true
	case left == "":
		return right.number, right.unit, true
	}
	number, ok = right.in(left)
	return number, left, ok
}

// scale multiplies or divides. A count or a ratio keeps the other operand's unit, and two units of one quantity
// cancel.
func scale(operator string, a, b quantity) quantity {
	apply := binary[operator]
	if b.unit == units.Percent && a.unit != "" {
		b = quantity{b.number / 100, units.Fraction}
	}
	if a.unit == units.Percent && b.unit != "" {
		a = quantity{a.number / 100, units.Fraction}
	}
	if operator == "*" && (a.unit == "" || isPure(a.unit) && !isPure(b.unit)) {
		a, b = b, a
	}
	switch {
	case operator == "*" && a.unit == units.Fraction && b == quantity{100, ""}: // the author writes the % sign
		return quantity{a.number * 100, ""}
	case b.unit == "", isPure(b.unit) && !isPure(a.unit):
		return quantity{apply(a.number, b.number), a.unit}
	case operator == "/" && a.unit != "":
		if like, ok := b.in(a.unit); ok {
			b.number = like
		}
	}
	return quantity{apply(a.number, b.number), ""}
}

// Convert gives a number in another unit.
func Convert(value report.Value, unit string) (report.Value, error) {
	number, err := numberOf(value)
	if err != nil || value.Value == nil {
		return value, err
	}
	converted, ok := quantity{number, value.Unit}.in(unit)
	if !ok && isPure(value.Unit) {
		return value, fmt.Errorf("%s has no unit, so it cannot be shown in %s; write the unit after the braces", value.Name, unit)
	} else if !ok {
		return value, fmt.Errorf("%s is in %s, so it cannot be shown in %s", value.Name, value.Unit, unit)
	}
	return quantity{converted, unit}.value(), nil
}
