// Package formula parses and evaluates arithmetic on columns: names, numbers, + - * /, brackets,
// min() and max(). A name that is not a plain word goes in backticks. It is not for outside use.
package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Limits on a formula, which a shared link can carry.
const (
	MaxLength = 4096
	MaxDepth  = 32
)

// A Formula is a column, a number, or an operator on other formulas.
type Formula struct {
	Text string // as written

	kind     kind
	name     string
	number   float64
	operands []*Formula
	// operators holds what joins each operand after the first: + - * /, or < for min and > for max.
	operators []byte
}

type kind int

const (
	column kind = iota
	number
	operation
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
	if f.kind != operation || strings.Trim(string(f.operators), "+") != "" {
		return []*Formula{f}
	}
	var terms []*Formula
	for _, operand := range f.operands {
		terms = append(terms, operand.Terms()...)
	}
	return terms
}

// Sense carries a direction, 1 or -1, from columns to the formula: subtracting a column or dividing
// by it turns its direction round. It is 0 where no column has one, or they disagree.
func (f *Formula) Sense(of func(column string) int) int {
	if f.kind == column {
		return of(f.name)
	}
	up, down := 0, 0
	for i, operand := range f.operands {
		sense := operand.Sense(of)
		if i > 0 && (f.operators[i-1] == '-' || f.operators[i-1] == '/') {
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
	case number:
		return slices.Repeat([]float64{f.number}, n)
	case column:
		result = slices.Clone(values(f.name))
	default:
		result = f.operands[0].Eval(n, values)
		for i, operator := range f.operators {
			for row, right := range f.operands[i+1].Eval(n, values) {
				result[row] = apply(operator, result[row], right)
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

func apply(operator byte, left, right float64) float64 {
	switch operator {
	case '+':
		return left + right
	case '-':
		return left - right
	case '*':
		return left * right
	case '/':
		return left / right
	case '<':
		return min(left, right)
	}
	return max(left, right)
}

// Parse reads a formula.
func Parse(text string) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("it is longer than %d characters, which is the limit", MaxLength)
	}
	p := parser{rest: text}
	f := p.sum()
	if p.skipSpace(); p.rest != "" {
		p.fail("one of + - * /")
	}
	return f, p.err
}

type parser struct {
	rest  string
	depth int
	err   error
}

func (p *parser) fail(wanted string) {
	switch {
	case p.err != nil:
	case p.rest == "":
		p.err = fmt.Errorf("it ends where %s should follow", wanted)
	default:
		p.err = fmt.Errorf("expected %s at %.20q; a name with spaces or signs goes in backticks, as in `ns/op`", wanted, p.rest)
	}
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

// take consumes the next character if it is one of these, and gives it, or else 0.
func (p *parser) take(characters string) byte {
	if p.skipSpace(); p.err != nil || p.rest == "" || strings.IndexByte(characters, p.rest[0]) < 0 {
		return 0
	}
	taken := p.rest[0]
	p.rest = p.rest[1:]
	return taken
}

func (p *parser) since(start string) string { return strings.TrimSpace(start[:len(start)-len(p.rest)]) }

func (p *parser) sum() *Formula     { return p.chain("+-", p.product) }
func (p *parser) product() *Formula { return p.chain("*/", p.factor) }

func (p *parser) chain(operators string, operand func() *Formula) *Formula {
	start := p.rest
	f := &Formula{kind: operation, operands: []*Formula{operand()}}
	for operator := p.take(operators); operator != 0; operator = p.take(operators) {
		f.operators, f.operands = append(f.operators, operator), append(f.operands, operand())
	}
	if len(f.operands) == 1 {
		return f.operands[0]
	}
	f.Text = p.since(start)
	return f
}

func (p *parser) factor() *Formula {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > MaxDepth && p.err == nil {
		p.err = fmt.Errorf("it is nested more than %d deep, which is the limit", MaxDepth)
	}
	start := p.rest
	switch p.take("-(`") {
	case '-':
		operands := []*Formula{{kind: number}, p.factor()}
		return &Formula{Text: p.since(start), kind: operation, operands: operands, operators: []byte("-")}
	case '(':
		inner := p.sum()
		p.closeBracket()
		return inner
	case '`':
		name, rest, closed := strings.Cut(p.rest, "`")
		if p.rest = rest; !closed || name == "" {
			p.err = errors.New("a backtick needs a name and a closing backtick after it")
		}
		return Column(name)
	}
	word := p.word()
	if word == "" {
		p.fail("a column or a number")
	}
	if value, err := strconv.ParseFloat(word, 64); err == nil && (word[0] == '.' || unicode.IsDigit(rune(word[0]))) {
		return &Formula{Text: word, kind: number, number: value}
	}
	if p.take("(") == 0 {
		return Column(word)
	}
	call := p.call(word)
	call.Text = p.since(start)
	return call
}

// word consumes a name or a number. The sign of an exponent, as in 1e-9, is part of it.
func (p *parser) word() string {
	end := len(p.rest)
	for i, r := range p.rest {
		inExponent := (r == '-' || r == '+') && i > 1 && p.rest[i-1]|0x20 == 'e' && strings.Trim(p.rest[:i-1], "0123456789.") == ""
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' && !inExponent {
			end = i
			break
		}
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) call(function string) *Formula {
	operator := map[string]byte{"min": '<', "max": '>'}[strings.ToLower(function)]
	if operator == 0 {
		p.err = fmt.Errorf("%q is no function, as there are only min() and max(); a name with brackets goes in backticks", function)
	}
	f := &Formula{kind: operation, operands: []*Formula{p.sum()}}
	for p.take(",") != 0 {
		f.operators, f.operands = append(f.operators, operator), append(f.operands, p.sum())
	}
	if p.closeBracket(); len(f.operands) == 1 && p.err == nil {
		p.err = fmt.Errorf("%s() takes two or more values of one row; across rows, set aggregate", function)
	}
	return f
}

func (p *parser) closeBracket() {
	if p.take(")") == 0 {
		p.fail("a closing bracket")
	}
}
