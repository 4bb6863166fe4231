package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A truth is the outcome of a condition or a command.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

func (v truth) not() truth { return yes - v }

// A flow says which statements are being skipped.
type flow int

const (
	onward flow = iota
	continuing
	breaking
	returning
	exiting
)

func (t *tracer) statements(list []*syntax.Stmt) truth {
	status := yes
	for _, statement := range list {
		if t.flow != onward {
			break
		}
		status = t.statement(statement)
	}
	return status
}

func (t *tracer) statement(s *syntax.Stmt) truth {
	defer t.ascend()
	if t.nested == 0 {
		t.at.Line = int(s.Pos().Line())
	}
	if !t.descend() || !t.spend(stepCost) {
		t.flow = exiting
		return no
	}
	for _, redirect := range s.Redirs {
		if redirect.Hdoc != nil {
			t.document(redirect)
		}
	}
	if s.Negated {
		return t.compound(s.Cmd).not()
	}
	return t.compound(s.Cmd)
}

func (t *tracer) compound(command syntax.Command) truth {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return t.call(c)
	case *syntax.DeclClause:
		t.declare(c)
	case *syntax.Block:
		return t.statements(c.Stmts)
	case *syntax.Subshell:
		t.apart(func() { t.statements(c.Stmts) })
		return maybe
	case *syntax.BinaryCmd:
		return t.binary(c)
	case *syntax.IfClause:
		t.ifClause(c)
	case *syntax.CaseClause:
		t.caseItems(t.text(c.Word), c.Items)
	case *syntax.ForClause:
		t.forClause(c)
	case *syntax.WhileClause:
		t.loop(c.Do, func() truth {
			if c.Until {
				return t.statements(c.Cond).not()
			}
			return t.statements(c.Cond)
		})
	case *syntax.FuncDecl:
		if c.Name != nil {
			t.functions[c.Name.Value] = function{c.Body, t.at.File}
		}
	case *syntax.TestClause:
		return t.testClause(c.X)
	case *syntax.ArithmCmd:
		return t.nonZero(c.X)
	case *syntax.LetClause:
		for _, expression := range c.Exprs {
			t.arithmetic(expression)
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return t.statement(c.Stmt)
		}
	}
	return yes
}

func (t *tracer) binary(c *syntax.BinaryCmd) truth {
	if c.Op != syntax.AndStmt && c.Op != syntax.OrStmt {
		t.apart(func() { t.statement(c.X) })
		t.apart(func() { t.statement(c.Y) })
		return maybe
	}
	left, right := t.statement(c.X), maybe
	if c.Op == syntax.AndStmt {
		t.branch(left, func() { right = t.statement(c.Y) }, func() {})
		return min(left, right)
	}
	t.branch(left.not(), func() { right = t.statement(c.Y) }, func() {})
	return max(left, right)
}

func (t *tracer) ifClause(c *syntax.IfClause) {
	if c != nil {
		t.branch(t.statements(c.Cond), func() { t.statements(c.Then) }, func() { t.ifClause(c.Else) })
	}
}

func (t *tracer) caseItems(subject string, items []*syntax.CaseItem) {
	if len(items) == 0 {
		return
	}
	matched := no
	for _, pattern := range items[0].Patterns {
		matched = max(matched, t.matches(subject, pattern))
	}
	t.branch(matched, func() { t.statements(items[0].Stmts) }, func() { t.caseItems(subject, items[1:]) })
}

func (t *tracer) forClause(c *syntax.ForClause) {
	switch head := c.Loop.(type) {
	case *syntax.WordIter:
		items := t.args
		if head.InPos.IsValid() {
			items = t.fields(head.Items...)
		}
		t.loop(c.Do, func() truth {
			if len(items) == 0 {
				return no
			}
			item := items[0]
			t.vars[head.Name.Value], items = items[:1:1], items[1:]
			if !isKnown(item) {
				return maybe
			}
			return yes
		})
	case *syntax.CStyleLoop:
		next := head.Init
		t.loop(c.Do, func() truth {
			t.arithmetic(next)
			next = head.Post
			return t.nonZero(head.Cond)
		})
	}
}

func (t *tracer) loop(body []*syntax.Stmt, goesOn func() truth) {
	for round := 0; ; round++ {
		condition := goesOn()
		if round >= maxRounds {
			condition = min(condition, maybe)
		}
		t.branch(condition, func() { t.statements(body) }, func() {})
		if condition == maybe { // a second round shows what depends on the number of rounds
			t.branch(maybe, func() { t.statements(body) }, func() {})
		}
		ended := t.flow > continuing
		if t.flow <= breaking {
			t.flow = onward
		}
		if ended || condition != yes {
			return
		}
	}
}

// branch follows one of two branches or, if the condition is unknown, both.
func (t *tracer) branch(condition truth, then, otherwise func()) {
	switch {
	case t.flow != onward || t.isSpent():
	case condition != maybe:
		started := len(t.Commands)
		if condition == yes {
			then()
		} else {
			otherwise()
		}
		// A branch that only exits is a check for arguments or variables, which a real run passes.
		if t.flow == exiting && len(t.Commands) == started {
			t.flow = onward
		}
	default:
		before := t.copyVars()
		then()
		first, firstFlow := t.vars, t.flow
		t.vars, t.flow = before, onward
		otherwise()
		// A branch that exits is a failed check, so the job takes the other branch.
		if t.flow == exiting {
			t.vars = first
		} else if firstFlow != exiting {
			t.merge(first)
		}
		t.flow = min(t.flow, firstFlow)
	}
}

// apart follows a subshell, whose variables and exit do not reach its parent.
func (t *tracer) apart(follow func()) {
	before, flow := t.copyVars(), t.flow
	follow()
	t.vars, t.flow = before, flow
}

func (t *tracer) copyVars() variables {
	t.spend(8 * len(t.vars))
	return maps.Clone(t.vars)
}

func (t *tracer) merge(other variables) {
	for name := range t.vars {
		if _, ok := other[name]; !ok {
			other[name] = nil
		}
	}
	for name, value := range other {
		mine := t.vars[name]
		if slices.Equal(mine, value) {
			continue
		}
		words := either(strings.Fields(strings.Join(mine, " ")), strings.Fields(strings.Join(value, " ")))
		t.vars[name] = []string{strings.Join(words, " ")}
		t.work += 2 * len(t.vars[name][0])
	}
}

// either keeps the words with which two values start and end, and marks those between as unknown.
// So a string of flags loses only the flags that one branch added.
func either(a, b []string) []string {
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	doubtful := slices.Concat(a[start:len(a)-end], b[start:len(b)-end])
	for i, word := range doubtful {
		doubtful[i] = strings.TrimSuffix(word, Unknown) + Unknown
	}
	return slices.Concat(a[:start], doubtful, a[len(a)-end:])
}
