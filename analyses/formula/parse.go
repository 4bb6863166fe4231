package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Parse reads a formula on columns.
func Parse(text string) (*Formula, error) { return parse(text, false) }

// ParseInline reads an inline value. It also takes text in quotes, true and false. Its names may
// have hyphens, quoted parts and a page in front: ../runs.md#my-run."RTX 4090".best.
func ParseInline(text string) (*Formula, error) { return parse(text, true) }

func parse(text string, inline bool) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("it is longer than %d characters, which is the limit", MaxLength)
	}
	p := parser{rest: text, inline: inline}
	f := p.expression()
	if p.skipSpace(); p.rest != "" {
		p.fail("an operator such as + - * /")
	}
	return f, p.err
}

type parser struct {
	rest   string
	inline bool
	depth  int
	err    error
}

// spellings gives other ways to write an operator.
var spellings = map[string][]string{"and": {"&&"}, "or": {"||"}, "not": {"!"}, "==": {"="}}

func (p *parser) refuse(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) fail(wanted string) {
	switch {
	case p.rest == "":
		p.refuse("it ends where %s should follow", wanted)
	case p.inline:
		p.refuse("expected %s at %.20q", wanted, p.rest)
	default:
		p.refuse("expected %s at %.20q; a name with spaces or signs goes in backticks, as in `ns/op`", wanted, p.rest)
	}
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

// take consumes the next token if it is one of these, and gives it, or else "".
func (p *parser) take(tokens ...string) string {
	if p.skipSpace(); p.err != nil {
		return ""
	}
	for _, token := range tokens {
		for _, spelling := range append([]string{token}, spellings[token]...) {
			rest, found := strings.CutPrefix(p.rest, spelling)
			if found && (!unicode.IsLetter(rune(spelling[0])) || startsOperand(rest)) {
				p.rest = rest
				return token
			}
		}
	}
	return ""
}

// startsOperand distinguishes the operator "not" from a column named "note", or "not".
func startsOperand(rest string) bool {
	trimmed := strings.TrimLeftFunc(rest, unicode.IsSpace)
	next, _ := utf8.DecodeRuneInString(trimmed)
	return next == '(' || trimmed != rest && trimmed != "" && !strings.ContainsRune("+*/<>=?:,)", next) && !strings.HasPrefix(trimmed, "- ")
}

func (p *parser) since(start string) string { return strings.TrimSpace(start[:len(start)-len(p.rest)]) }

// nested bounds the recursion of every rule that can contain itself.
func (p *parser) nested(rule func() *Formula) *Formula {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth >= MaxDepth {
		p.refuse("it is nested more than %d deep, which is the limit", MaxDepth)
	}
	return rule()
}

func (p *parser) expression() *Formula {
	start := p.rest
	condition := p.chain(p.conjunction, "or")
	if p.take("?") == "" {
		return condition
	}
	yes := p.nested(p.expression)
	if p.take(":") == "" {
		p.fail(`":" and the other result`)
	}
	no := p.nested(p.expression)
	return &Formula{Text: p.since(start), kind: choice, operands: []*Formula{condition, yes, no}}
}

func (p *parser) conjunction() *Formula { return p.chain(p.negation, "and") }
func (p *parser) sum() *Formula         { return p.chain(p.product, "+", "-") }
func (p *parser) product() *Formula     { return p.chain(p.factor, "*", "/") }

func (p *parser) negation() *Formula {
	start := p.rest
	if p.take("not") != "" {
		operand := p.nested(p.negation)
		return &Formula{Text: p.since(start), kind: function, operands: []*Formula{operand}, operators: []string{"not"}}
	}
	f := p.chain(p.sum, comparisons...)
	if len(f.operators) > 1 && slices.Contains(comparisons, f.operators[0]) {
		p.refuse("a comparison takes two values; write a < b and b < c")
	}
	return f
}

func (p *parser) chain(operand func() *Formula, operators ...string) *Formula {
	start := p.rest
	f := &Formula{kind: chain, operands: []*Formula{operand()}}
	for operator := p.take(operators...); operator != ""; operator = p.take(operators...) {
		f.operators, f.operands = append(f.operators, operator), append(f.operands, operand())
	}
	if len(f.operands) == 1 {
		return f.operands[0]
	}
	f.Text = p.since(start)
	return f
}

func (p *parser) factor() *Formula {
	start := p.rest
	switch p.take("-", "(", "`") {
	case "-":
		operands := []*Formula{{kind: constant, constant: 0.0}, p.nested(p.factor)}
		return &Formula{Text: p.since(start), kind: chain, operands: operands, operators: []string{"-"}}
	case "(":
		inner := p.nested(p.expression)
		p.closeBracket()
		return inner
	case "`":
		name, rest, closed := strings.Cut(p.rest, "`")
		if p.rest = rest; !closed || name == "" {
			p.err = errors.New("a backtick needs a name and a closing backtick after it")
		}
		return Column(name)
	}
	next := cutToken(p.rest, p.inline)
	switch p.rest = next.rest; {
	case next.constant != nil:
		return &Formula{Text: p.since(start), kind: constant, constant: next.constant}
	case next.name == "" && p.inline:
		p.fail("a value, a number or text in quotes")
	case next.name == "":
		p.fail("a column or a number")
	case p.take("(") != "":
		call := p.call(next.name)
		call.Text = p.since(start)
		return call
	}
	return Column(next.name)
}

func (p *parser) call(written string) *Formula {
	name := strings.ToLower(written)
	joins := name == "min" || name == "max"
	if !joins && unary[name] == nil {
		p.refuse("%q is not a function; the functions are min(), max(), abs() and has(), and a name with brackets goes in backticks", written)
	}
	f := &Formula{kind: chain, operands: []*Formula{p.nested(p.expression)}}
	for joins && p.take(",") != "" {
		f.operators, f.operands = append(f.operators, name), append(f.operands, p.nested(p.expression))
	}
	if p.closeBracket(); !joins {
		f.kind, f.operators = function, []string{name}
	} else if len(f.operands) == 1 && p.inline {
		p.refuse("%s() takes two or more values", written)
	} else if len(f.operands) == 1 {
		p.refuse("%s() takes two or more values of one row; across rows, set aggregate", written)
	}
	return f
}

func (p *parser) closeBracket() {
	if p.take(")") == "" {
		p.fail("a closing bracket")
	}
}
