// Package precompiled runs an html/template several times faster, with the same output.
//
// html/template finds every field, method and function by name each time it runs, which was a quarter
// of a cold build. Here they are found once, from the type of the data. The input is the syntax tree
// in which html/template has already chosen the escaping for each action.
//
// Only what the built-in layouts use is supported. For anything else, and for every error,
// the caller must run the template itself.
package precompiled

import (
	"html/template"
	"maps"
	"reflect"
	"text/template/parse"
)

// maxDepth ends a template that includes itself.
const maxDepth = 8

// A Template takes data of type T. It is safe for concurrent use.
type Template[T any] struct {
	run       step
	variables int
}

// A state is that of one run.
type state struct {
	out       []byte
	variables []reflect.Value
}

// A step writes a part of the output.
type step func(s *state, dot reflect.Value)

// unsupported is the panic with which compiling or running gives up.
type unsupported struct{}

func require(supported bool) {
	if !supported {
		panic(unsupported{})
	}
}

// Compile gives nil if the template uses something that is not supported.
// The template must have been executed once, since only then does it have its escaping.
func Compile[T any](set *template.Template, name string) *Template[T] {
	defer func() {
		if fault := recover(); fault != nil && fault != (unsupported{}) {
			panic(fault)
		}
	}()
	top := scope{set: set, count: new(int)}
	run := top.template(name, reflect.TypeFor[T]())
	return &Template[T]{run, *top.count}
}

// Append adds the output to out. It fails, and adds nothing, if t is nil or the data needs html/template.
func (t *Template[T]) Append(out []byte, data T) (result []byte, ok bool) {
	if t == nil {
		return out, false
	}
	defer func() {
		if recover() != nil { // such as a field of a nil pointer, for which html/template has a message
			result, ok = out, false
		}
	}()
	s := state{out: out, variables: make([]reflect.Value, t.variables)}
	t.run(&s, reflect.ValueOf(data))
	return s.out, true
}

// A scope is what is known at one place in a template.
type scope struct {
	set       *template.Template
	depth     int
	dot       reflect.Type
	variables map[string]expression
	count     *int // of the variables in all scopes
}

// declare gives the index of a new variable in a state.
func (c *scope) declare(name string, typ reflect.Type) int {
	index := *c.count
	*c.count++
	c.variables = maps.Clone(c.variables)
	c.variables[name] = expression{typ, func(s *state, _ reflect.Value) reflect.Value { return s.variables[index] }}
	return index
}

func (c scope) template(name string, dot reflect.Type) step {
	called := c.set.Lookup(name)
	require(called != nil && called.Tree != nil && dot != nil && c.depth < maxDepth)
	c.depth, c.dot, c.variables = c.depth+1, dot, map[string]expression{}
	top := c.declare("$", dot)
	body := c.list(called.Tree.Root)
	return func(s *state, dot reflect.Value) {
		s.variables[top] = dot
		body(s, dot)
	}
}

func (c scope) list(list *parse.ListNode) step {
	var steps []step
	for i := 0; list != nil && i < len(list.Nodes); i++ {
		steps = append(steps, c.node(list.Nodes[i]))
	}
	return func(s *state, dot reflect.Value) {
		for _, step := range steps {
			step(s, dot)
		}
	}
}

func (c scope) node(node parse.Node) step {
	switch node := node.(type) {
	case *parse.TextNode:
		return func(s *state, _ reflect.Value) { s.out = append(s.out, node.Text...) }
	case *parse.ActionNode:
		require(node.Pipe.Decl == nil)
		return printing(c.command(node.Pipe.Cmds[0]), node.Pipe.Cmds[1:])
	case *parse.TemplateNode:
		data := c.pipeline(node.Pipe)
		body := c.template(node.Name, data.typ)
		return func(s *state, dot reflect.Value) { body(s, data.eval(s, dot)) }
	case *parse.IfNode:
		return c.branch(&node.BranchNode)
	case *parse.WithNode:
		return c.branch(&node.BranchNode)
	case *parse.RangeNode:
		return c.loop(node)
	}
	panic(unsupported{})
}

// branch compiles an if or a with.
func (c scope) branch(node *parse.BranchNode) step {
	condition, otherwise, setsDot := c.pipeline(node.Pipe), c.list(node.ElseList), node.NodeType == parse.NodeWith
	if setsDot {
		c.dot = condition.typ
	}
	then := c.list(node.List)
	return func(s *state, dot reflect.Value) {
		switch value := condition.eval(s, dot); {
		case !isTrue(value):
			otherwise(s, dot)
		case setsDot:
			then(s, value)
		default:
			then(s, dot)
		}
	}
}

func (c scope) loop(node *parse.RangeNode) step {
	require(len(node.Pipe.Cmds) == 1 && !node.Pipe.IsAssign && node.ElseList == nil)
	items := c.command(node.Pipe.Cmds[0])
	require(items.kind() == reflect.Slice)
	names := []string{"", ""} // of the index and the item
	for i, variable := range node.Pipe.Decl {
		names[2-len(node.Pipe.Decl)+i] = variable.Ident[0]
	}
	c.dot = items.typ.Elem()
	index, item := c.declare(names[0], reflect.TypeFor[int]()), c.declare(names[1], c.dot)
	body := c.list(node.List)
	return func(s *state, dot reflect.Value) {
		all := items.eval(s, dot)
		for i := range all.Len() {
			s.variables[index], s.variables[item] = reflect.ValueOf(i), all.Index(i)
			body(s, s.variables[item])
		}
	}
}
