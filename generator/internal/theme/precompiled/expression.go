package precompiled

import (
	"reflect"
	"text/template/parse"
)

// An expression gives a value. Its type is nil if that depends on the data, and then only its truth can be used.
type expression struct {
	typ  reflect.Type
	eval func(s *state, dot reflect.Value) reflect.Value
}

func (e expression) kind() reflect.Kind {
	if e.typ == nil {
		return reflect.Invalid
	}
	return e.typ.Kind()
}

func constant(value any) expression {
	v := reflect.ValueOf(value)
	return expression{v.Type(), func(*state, reflect.Value) reflect.Value { return v }}
}

func (c scope) pipeline(pipe *parse.PipeNode) expression {
	require(pipe != nil && pipe.Decl == nil && len(pipe.Cmds) == 1)
	return c.command(pipe.Cmds[0])
}

func (c scope) command(command *parse.CommandNode) expression {
	function, isCall := command.Args[0].(*parse.IdentifierNode)
	if !isCall {
		require(len(command.Args) == 1)
		return c.operand(command.Args[0])
	}
	var args []expression
	for _, arg := range command.Args[1:] {
		args = append(args, c.operand(arg))
	}
	switch name := function.Ident; {
	case (name == "or" || name == "and") && args != nil:
		return firstThatIs(name == "or", args)
	case (name == "eq" || name == "ne") && len(args) == 2:
		return comparison(name == "eq", args[0], args[1])
	case name == "not" && len(args) == 1:
		return test(func(s *state, dot reflect.Value) bool { return !isTrue(args[0].eval(s, dot)) })
	}
	panic(unsupported{})
}

func (c scope) operand(node parse.Node) expression {
	dot := expression{c.dot, func(_ *state, dot reflect.Value) reflect.Value { return dot }}
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return dot.members(node.Ident)
	case *parse.VariableNode:
		return c.variables[node.Ident[0]].members(node.Ident[1:])
	case *parse.PipeNode:
		return c.pipeline(node)
	case *parse.StringNode:
		return constant(node.Text)
	case *parse.NumberNode:
		require(len(node.Text) == 1) // one digit, which is certain to be an int
		return constant(int(node.Int64))
	}
	panic(unsupported{})
}

func (e expression) members(names []string) expression {
	for _, name := range names {
		e = e.member(name)
	}
	return e
}

// member gives a field of a struct, or the result of a pointer's method.
func (e expression) member(name string) expression {
	require(e.typ != nil)
	target := e.typ
	if e.kind() == reflect.Pointer {
		target = target.Elem()
	}
	require(target.Kind() == reflect.Struct)
	if method, found := reflect.PointerTo(target).MethodByName(name); found {
		require(e.kind() == reflect.Pointer && method.Type.NumIn() == 1 && method.Type.NumOut() == 1)
		return expression{method.Type.Out(0), func(s *state, dot reflect.Value) reflect.Value {
			return method.Func.Call([]reflect.Value{e.eval(s, dot)})[0]
		}}
	}
	field, found := target.FieldByName(name)
	require(found && field.IsExported())
	return expression{field.Type, func(s *state, dot reflect.Value) reflect.Value {
		return reflect.Indirect(e.eval(s, dot)).FieldByIndex(field.Index)
	}}
}

// firstThatIs gives the first argument whose truth is the wanted one, or else the last.
func firstThatIs(wanted bool, args []expression) expression {
	typ := args[0].typ
	for _, arg := range args {
		if arg.typ != typ {
			typ = nil
		}
	}
	return expression{typ, func(s *state, dot reflect.Value) (value reflect.Value) {
		for _, arg := range args {
			if value = arg.eval(s, dot); isTrue(value) == wanted {
				break
			}
		}
		return value
	}}
}

func comparison(equal bool, a, b expression) expression {
	require(a.kind() == b.kind())
	if a.kind() == reflect.Int {
		return test(func(s *state, dot reflect.Value) bool { return equal == (a.eval(s, dot).Int() == b.eval(s, dot).Int()) })
	}
	require(a.kind() == reflect.String)
	return test(func(s *state, dot reflect.Value) bool {
		return equal == (a.eval(s, dot).String() == b.eval(s, dot).String())
	})
}

func test(holds func(*state, reflect.Value) bool) expression {
	return expression{reflect.TypeFor[bool](), func(s *state, dot reflect.Value) reflect.Value { return reflect.ValueOf(holds(s, dot)) }}
}

func isTrue(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.String, reflect.Slice, reflect.Map:
		return value.Len() > 0
	case reflect.Bool, reflect.Int, reflect.Pointer:
		return !value.IsZero()
	}
	panic(unsupported{})
}
