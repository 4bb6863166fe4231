package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// isFilled tells whether a value is not empty.
func (t *tracer) isFilled(value string) truth {
	switch {
	case strings.Contains(value, Unknown):
		return maybe
	case strings.Trim(value, unset) != "":
		return yes
	case value != "" && t.cautious && len(t.Unread) > 0:
		return maybe
	}
	return no
}

// compared gives a value as a comparison sees it, and whether that is known.
func (t *tracer) compared(value string) (string, bool) {
	if !t.cautious {
		value = strings.ReplaceAll(value, unset, "")
	}
	return value, isKnown(value)
}

// test follows the arguments of [ and test.
func (t *tracer) test(args []string) truth {
	if !t.spend(16 * len(args)) {
		return no
	}
	if i := slices.Index(args, "-o"); i > 0 {
		return max(t.test(args[:i]), t.test(args[i+1:]))
	}
	if i := slices.Index(args, "-a"); i > 0 {
		return min(t.test(args[:i]), t.test(args[i+1:]))
	}
	switch {
	case len(args) == 0:
		return no
	case len(args) == 1:
		return t.isFilled(args[0])
	case args[0] == "!":
		return t.test(args[1:]).not()
	case len(args) == 2:
		return t.unary(args[0], args[1])
	case len(args) == 3:
		return t.compare(args[0], args[1], args[2])
	}
	return maybe
}

func (t *tracer) unary(op, value string) truth {
	switch op {
	case "-n":
		return t.isFilled(value)
	case "-z":
		return t.isFilled(value).not()
	case "-v":
		return truthOf(t.vars[value] != nil)
	case "=", "==", "!=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return no // the left side was empty and not quoted, which is an error
	}
	return maybe // a question about a file
}

func (t *tracer) compare(left, op, right string) truth {
	if right == "" && (op == "=" || op == "==") {
		return t.isFilled(left).not()
	} else if right == "" && op == "!=" {
		return t.isFilled(left)
	}
	left, leftKnown := t.compared(left)
	right, rightKnown := t.compared(right)
	if !leftKnown || !rightKnown {
		return maybe
	}
	switch op {
	case "=", "==":
		return truthOf(left == right)
	case "!=":
		return truthOf(left != right)
	}
	symbol, isNumeric := map[string]string{"-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}[op]
	if !isNumeric {
		return maybe
	}
	a, errA := strconv.Atoi(strings.TrimSpace(left))
	b, errB := strconv.Atoi(strings.TrimSpace(right))
	result, _ := operate(a, symbol, b)
	return truthOf(errA == nil && errB == nil && result != 0)
}

// testClause follows [[ ]].
func (t *tracer) testClause(expression syntax.TestExpr) truth {
	defer t.ascend()
	if !t.descend() {
		return no
	}
	switch e := expression.(type) {
	case *syntax.Word:
		return t.isFilled(t.text(e))
	case *syntax.ParenTest:
		return t.testClause(e.X)
	case *syntax.UnaryTest:
		if word, ok := e.X.(*syntax.Word); ok && e.Op != syntax.TsNot {
			return t.unary(e.Op.String(), t.text(word))
		}
		return t.testClause(e.X).not()
	case *syntax.BinaryTest:
		return t.binaryTest(e)
	}
	return maybe
}

func (t *tracer) binaryTest(e *syntax.BinaryTest) truth {
	left, _ := e.X.(*syntax.Word)
	right, _ := e.Y.(*syntax.Word)
	switch op := e.Op.String(); {
	case op == "&&":
		return min(t.testClause(e.X), t.testClause(e.Y))
	case op == "||":
		return max(t.testClause(e.X), t.testClause(e.Y))
	case left == nil || right == nil:
		return maybe
	case op == "==" || op == "=":
		return t.matches(t.text(left), right)
	case op == "!=":
		return t.matches(t.text(left), right).not()
	default:
		number := func(word *syntax.Word) string { // here a bare name is a variable, and empty is 0
			value, _ := t.compared(t.text(word))
			if named := t.vars[value]; len(named) == 1 {
				value = named[0]
			}
			return cmp.Or(value, "0")
		}
		return t.compare(number(left), op, number(right))
	}
}

// matches tests a value against a pattern of case or [[ ]].
func (t *tracer) matches(value string, word *syntax.Word) truth {
	var glob string
	for _, part := range word.Parts {
		text := t.text(&syntax.Word{Parts: []syntax.WordPart{part}})
		if _, isBare := part.(*syntax.Lit); !isBare {
			text = pattern.QuoteMeta(text, 0)
		}
		glob += text
	}
	if glob == "*" {
		return yes
	}
	if !strings.ContainsAny(glob, `*?[\`) {
		return t.compare(value, "=", glob)
	}
	value, valueKnown := t.compared(value)
	source, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil || !valueKnown || !isKnown(glob) || !t.spend(len(source)*(stepCost+len(value))) {
		return maybe
	}
	matched, err := regexp.MatchString(source, value)
	if err != nil {
		return maybe
	}
	return truthOf(matched)
}
