// Package formula is the one expression language: for the columns of `y` and `derive`, and for
// inline values in prose. It is not for outside use.
//
// From the lowest precedence to the highest, it has a ? b : c, or, and, not, comparisons, + -, * /, and then names,
// numbers, brackets and the functions min, max, abs and has. A name that is not a plain word goes in backticks.
//
// [Parse] and [Formula.Eval] work on columns of numbers, in which true is 1 and false is 0.
// [ParseInline] and [Formula.Value] work on single values, which may have units or be text.
package formula

import (
	"math"
	"slices"
)

// Limits on a formula, which a shared link can carry.
const (
	MaxLength = 4096
	MaxDepth  = 32
)

// A Formula is a column, a constant, or an operator on other formulas.
type Formula struct {
	Text string // as written

	kind     kind
	name     string
	constant any // float64 or, in an inline value, string or bool
	operands []*Formula
	// operators holds what joins each operand after the first, such as "+" or "min",
	// or else the one function of a single operand.
	operators []string
}

type kind int

const (
	column kind = iota
	constant
	chain
	function
	choice // its operands are the condition and the two results
)

// Column is the formula that is just one column, whatever its name.
func Column(name string) *Formula { return &Formula{Text: name, name: name} }

// Name gives the column that the formula is, or "" if it is more than that.
func (f *Formula) Name() string { return f.name }

// Columns lists the columns that the formula reads, repeats included.
func (f *Formula) Columns() []string {
	if f.kind == column {
		return []string{f.name}
	}
	var names []string
	for _, operand := range f.operands {
		names = append(names, operand.Columns()...)
	}
	return names
}

// Terms gives the parts of a sum. Any other formula is its own only term.
func (f *Formula) Terms() []*Formula {
	if f.kind != chain || slices.ContainsFunc(f.operators, func(operator string) bool { return operator != "+" }) {
		return []*Formula{f}
	}
	var terms []*Formula
	for _, operand := range f.operands {
		terms = append(terms, operand.Terms()...)
	}
	return terms
}

// Sense carries a direction, 1 or -1, from columns to the formula: subtracting a column or dividing by it reverses its
// direction. It is 0 where no column has one, or they disagree.
func (f *Formula) Sense(of func(column string) int) int {
	operands := f.operands
	switch {
	case f.kind == column:
		return of(f.name)
	case f.kind == function, f.kind == chain && isTest(f.operators[0]):
		return 0
	case f.kind == choice:
		operands = operands[1:]
	}
	up, down := 0, 0
	for i, operand := range operands {
		sense := operand.Sense(of)
		if f.kind == chain && i > 0 && (f.operators[i-1] == "-" || f.operators[i-1] == "/") {
			sense = -sense
		}
		up, down = max(up, sense), min(down, sense)
	}
	return up + down
}

// Eval gives the value in each of n rows. A term that is missing or infinite, or a division by
// zero, makes the row's value NaN.
func (f *Formula) Eval(n int, values func(column string) []float64) []float64 {
	var result []float64
	switch f.kind {
	case constant:
		number, _ := f.constant.(float64) // Parse gives no other
		return slices.Repeat([]float64{number}, n)
	case column:
		result = slices.Clone(values(f.name))
	default:
		result = f.operands[0].Eval(n, values)
	}
	switch f.kind {
	case chain:
		for i, operator := range f.operators {
			apply := binary[operator]
			for row, right := range f.operands[i+1].Eval(n, values) {
				result[row] = apply(result[row], right)
			}
		}
	case function:
		apply := unary[f.operators[0]]
		for row, value := range result {
			result[row] = apply(value)
		}
	case choice:
		yes, no := f.operands[1].Eval(n, values), f.operands[2].Eval(n, values)
		for row, condition := range result {
			if condition == 0 {
				result[row] = no[row]
			} else if !math.IsNaN(condition) {
				result[row] = yes[row]
			}
		}
	}
	for row, value := range result {
		if math.IsInf(value, 0) {
			result[row] = math.NaN()
		}
	}
	return result
}

var comparisons = []string{"<=", ">=", "==", "!=", "<", ">"}

func isTest(operator string) bool {
	return operator == "and" || operator == "or" || slices.Contains(comparisons, operator)
}

var binary = map[string]func(a, b float64) float64{
	"+":   func(a, b float64) float64 { return a + b },
	"-":   func(a, b float64) float64 { return a - b },
	"*":   func(a, b float64) float64 { return a * b },
	"/":   func(a, b float64) float64 { return a / b },
	"min": func(a, b float64) float64 { return min(a, b) },
	"max": func(a, b float64) float64 { return max(a, b) },
	"==":  test(equal),
	"!=":  test(func(a, b float64) bool { return !equal(a, b) }),
	"<":   test(func(a, b float64) bool { return a < b && !equal(a, b) }),
	">":   test(func(a, b float64) bool { return a > b && !equal(a, b) }),
	"<=":  test(func(a, b float64) bool { return a < b || equal(a, b) }),
	">=":  test(func(a, b float64) bool { return a > b || equal(a, b) }),
	"and": and,
	"or":  func(a, b float64) float64 { return not(and(not(a), not(b))) },
}

var unary = map[string]func(float64) float64{
	"abs": math.Abs,
	"not": not,
	"has": func(a float64) float64 { return truth(!math.IsNaN(a)) },
}

// equal ignores rounding error, so that 0.1 + 0.2 == 0.3. Whole numbers, such as ids, must match exactly.
func equal(a, b float64) bool {
	areWhole := a == math.Trunc(a) && b == math.Trunc(b)
	return a == b || !areWhole && math.Abs(a-b) <= 1e-14*max(math.Abs(a), math.Abs(b))
}

func test(holds func(a, b float64) bool) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		if math.IsNaN(a) || math.IsNaN(b) {
			return math.NaN()
		}
		return truth(holds(a, b))
	}
}

// and is false if either side is, even when the other is missing.
func and(a, b float64) float64 {
	if a != 0 && b != 0 && (math.IsNaN(a) || math.IsNaN(b)) {
		return math.NaN()
	}
	return truth(a != 0 && b != 0)
}

func not(a float64) float64 {
	if math.IsNaN(a) {
		return a
	}
	return truth(a == 0)
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
