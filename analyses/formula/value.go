package formula

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A Scope gives an inline value its names, and writes the numbers that it joins to text.
type Scope struct {
	Lookup func(name string) (report.Value, error)
	Write  func(report.Value) (string, error)
}

// Value computes an inline value. What depends on a missing value is missing. Both results of a
// choice are computed, so that a mistake in either shows whatever the condition is today.
func (f *Formula) Value(scope Scope) (report.Value, error) {
	switch f.kind {
	case constant:
		return report.Value{Value: f.constant}, nil
	case column:
		return scope.Lookup(f.name)
	}
	values := make([]report.Value, len(f.operands))
	for i, operand := range f.operands {
		var err error
		if values[i], err = operand.Value(scope); err != nil {
			return report.Value{}, err
		}
		values[i].Name = operand.Text
	}
	switch f.kind {
	case function:
		return call(f.operators[0], values[0])
	case choice:
		condition, err := truthOf(values[0])
		if err != nil || math.IsNaN(condition) {
			return report.Value{}, err
		}
		return values[2-int(condition)], nil
	}
	result := values[0]
	for i, operator := range f.operators {
		var err error
		if result, err = scope.join(operator, result, values[i+1]); err != nil {
			return report.Value{}, err
		}
		result.Name = "the part before " + f.operands[min(i+2, len(values)-1)].Text
	}
	return result, nil
}

func call(name string, value report.Value) (report.Value, error) {
	switch name {
	case "has":
		return report.Value{Value: value.Value != nil}, nil
	case "not":
		holds, err := truthOf(value)
		return boolean(not(holds)), err
	}
	number, err := numberOf(value)
	return report.Value{Value: report.Finite(unary[name](number)), Unit: value.Unit}, err
}

func (s Scope) join(operator string, a, b report.Value) (report.Value, error) {
	_, aIsText := a.Value.(string)
	_, bIsText := b.Value.(string)
	switch {
	case operator == "and" || operator == "or":
		x, xErr := truthOf(a)
		y, yErr := truthOf(b)
		return boolean(binary[operator](x, y)), cmp.Or(xErr, yErr)
	case operator == "+" && (aIsText || bIsText):
		x, xErr := s.Write(a)
		y, yErr := s.Write(b)
		return report.Value{Value: x + y}, cmp.Or(xErr, yErr)
	case (operator == "==" || operator == "!=") && (isWord(a) || isWord(b)):
		if a.Value == nil || b.Value == nil {
			return report.Value{}, nil
		}
		if !isWord(a) || !isWord(b) || aIsText != bIsText {
			return report.Value{}, fmt.Errorf("%s is %s and %s is %s, so they cannot be compared", a.Name, kindOf(a), b.Name, kindOf(b))
		}
		return report.Value{Value: (a.Value == b.Value) == (operator == "==")}, nil
	}
	x, xErr := numberOf(a)
	y, yErr := numberOf(b)
	if err := cmp.Or(xErr, yErr); err != nil {
		return report.Value{}, err
	}
	if operator == "*" || operator == "/" {
		return scale(operator, quantity{x, a.Unit}, quantity{y, b.Unit}).value(), nil
	}
	right, unit, ok := align(a.Unit, quantity{y, b.Unit})
	if !ok {
		return report.Value{}, fmt.Errorf("%s is in %s and %s is in %s, which do not measure the same thing", a.Name, units.Label(a.Unit), b.Name, units.Label(b.Unit))
	}
	if isTest(operator) {
		return boolean(binary[operator](x, right)), nil
	}
	if operator == "-" && a.Unit == units.Time && b.Unit == units.Time {
		unit = "s"
	}
	return quantity{binary[operator](x, right), unit}.value(), nil
}

func isWord(value report.Value) bool {
	switch value.Value.(type) {
	case string, bool:
		return true
	}
	return false
}

func kindOf(value report.Value) string {
	switch value.Value.(type) {
	case string:
		return "text"
	case bool:
		return "true or false"
	case int, int64, float64:
		return "a number"
	}
	return "a list"
}

// numberOf gives NaN for a missing value.
func numberOf(value report.Value) (float64, error) {
	if number, ok := units.Number(value.Value); ok {
		return number, nil
	}
	if value.Value == nil {
		return math.NaN(), nil
	}
	return math.NaN(), fmt.Errorf("%s is %s, not a number", value.Name, kindOf(value))
}

// truthOf gives 1, 0, or NaN for a missing value.
func truthOf(value report.Value) (float64, error) {
	if holds, ok := value.Value.(bool); ok {
		return truth(holds), nil
	}
	if value.Value == nil {
		return math.NaN(), nil
	}
	return math.NaN(), fmt.Errorf("%s is %s, not true or false; compare it with something, or use has(%[1]s)", value.Name, kindOf(value))
}

func boolean(holds float64) report.Value {
	if math.IsNaN(holds) {
		return report.Value{}
	}
	return report.Value{Value: holds != 0}
}
