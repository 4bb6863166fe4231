package shell

import (
	"math"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func numberText(value int, known bool) string {
	if !known {
		return Unknown
	}
	return strconv.Itoa(value)
}

func (t *tracer) nonZero(expression syntax.ArithmExpr) truth {
	if value, known := t.arithmetic(expression); known {
		return truthOf(value != 0)
	}
	return maybe
}

// arithmetic works out $(( )). Unlike a shell, it does not take a variable that is not set as 0.
func (t *tracer) arithmetic(expression syntax.ArithmExpr) (value int, known bool) {
	defer t.ascend()
	if !t.descend() || !t.spend(16) {
		return 0, false
	}
	switch e := expression.(type) {
	case *syntax.Word:
		return t.operand(t.text(e))
	case *syntax.ParenArithm:
		return t.arithmetic(e.X)
	case *syntax.UnaryArithm:
		value, known = t.arithmetic(e.X)
		switch op := e.Op.String(); op {
		case "++", "--":
			changed, _ := operate(value, op[:1], 1)
			if t.store(e.X, changed, known); !e.Post {
				value = changed
			}
			return value, known
		case "!":
			return number(value == 0), known
		default:
			value, valid := operate(0, op, value)
			return value, known && valid
		}
	case *syntax.BinaryArithm:
		return t.binaryArithmetic(e)
	}
	return 0, false
}

func (t *tracer) operand(text string) (int, bool) {
	text = strings.TrimSpace(text)
	if named := t.vars[text]; len(named) > 0 {
		text = strings.TrimSpace(named[0])
	}
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return int(value), true
	}
	// An expression in quotes, as in let "a = b * 2", or in a variable.
	if !strings.ContainsAny(text, "+-*/=") || !isKnown(text) || len(text) > 256 || !t.spend(stepCost+20*len(text)) {
		return 0, false
	}
	expression, err := syntax.NewParser().Arithmetic(strings.NewReader(text))
	if _, isWord := expression.(*syntax.Word); err != nil || isWord {
		return 0, false
	}
	return t.arithmetic(expression)
}

func (t *tracer) binaryArithmetic(e *syntax.BinaryArithm) (int, bool) {
	op := e.Op.String()
	left, leftKnown := t.arithmetic(e.X)
	if choices, ok := e.Y.(*syntax.BinaryArithm); ok && op == "?" {
		chosen := choices.Y
		if left != 0 {
			chosen = choices.X
		}
		value, known := t.arithmetic(chosen)
		return value, known && leftKnown
	}
	right, known := t.arithmetic(e.Y)
	switch op {
	case "=":
		t.store(e.X, right, known)
		return right, known
	case "+=", "-=", "*=", "/=", "%=", "<<=", ">>=":
		value, valid := operate(left, strings.TrimSuffix(op, "="), right)
		known = known && leftKnown && valid
		t.store(e.X, value, known)
		return value, known
	}
	value, valid := operate(left, op, right)
	return value, known && leftKnown && valid
}

func (t *tracer) store(target syntax.ArithmExpr, value int, known bool) {
	if word, ok := target.(*syntax.Word); ok {
		t.vars[word.Lit()] = []string{numberText(value, known)}
	}
}

func operate(a int, op string, b int) (result int, valid bool) {
	switch op {
	case "+":
		return a + b, true
	case "-":
		return a - b, true
	case "*":
		return a * b, true
	case "/", "%":
		if b == 0 {
			return 0, false
		} else if op == "/" {
			return a / b, true
		}
		return a % b, true
	case "**":
		power := math.Pow(float64(a), float64(b))
		return int(power), b >= 0 && math.Abs(power) < 1<<53
	case "<<":
		return a << uint(b), b >= 0
	case ">>":
		return a >> uint(b), b >= 0
	}
	holds, valid := map[string]bool{
		"==": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b, "&&": a != 0 && b != 0, "||": a != 0 || b != 0,
	}[op]
	return number(holds), valid
}

func number(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
