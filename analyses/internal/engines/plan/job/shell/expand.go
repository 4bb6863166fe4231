package shell

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var (
	anyEscape    = regexp.MustCompile(`(?s)\\(?:\n|(.))`)
	quotedEscape = regexp.MustCompile("\\\\(?:\n|([$`\"\\\\]))")
)

func isKnown(text string) bool { return !strings.ContainsAny(text, Unknown+unset) }

// fields expands words into the arguments of a command.
func (t *tracer) fields(words ...*syntax.Word) (all []string) {
	for _, word := range words {
		if word != nil {
			all = append(all, t.expand(word.Parts, false, true)...)
		}
	}
	return all
}

// text expands a word without splitting it, as in an assignment.
func (t *tracer) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(t.expand(word.Parts, false, false), " ")
}

// A fieldList collects the fields of one word.
type fieldList struct {
	done    []string
	current strings.Builder
	open    bool
}

func (f *fieldList) add(text string) {
	f.current.WriteString(text)
	f.open = true
}

func (f *fieldList) end() {
	if f.open {
		f.done, f.open = append(f.done, f.current.String()), false
		f.current.Reset()
	}
}

func (f *fieldList) addEach(items []string) {
	for i, item := range items {
		if i > 0 {
			f.end()
		}
		f.add(item)
	}
}

func (f *fieldList) addSplit(text string) {
	for _, r := range text {
		if unicode.IsSpace(r) {
			f.end()
		} else {
			f.current.WriteRune(r)
			f.open = true
		}
	}
}

func (t *tracer) expand(parts []syntax.WordPart, quoted, splits bool) []string {
	defer t.ascend()
	var list fieldList
	if !t.descend() {
		return nil
	}
	for _, part := range parts {
		var items []string
		switch part := part.(type) {
		case *syntax.Lit:
			escape := anyEscape
			if quoted {
				escape = quotedEscape
			}
			items = []string{escape.ReplaceAllString(t.literal(part.Value, part.Pos()), "$1")}
		case *syntax.SglQuoted:
			items = []string{t.literal(part.Value, part.Pos())}
		case *syntax.DblQuoted:
			if items = t.expand(part.Parts, true, false); len(part.Parts) == 0 {
				items = []string{""}
			}
		case *syntax.ParamExp:
			items = t.parameter(part, quoted)
		case *syntax.ArithmExp:
			items = []string{numberText(t.arithmetic(part.X))}
		default:
			items = []string{Unknown}
		}
		for _, item := range items {
			if !t.spend(16 + len(item)) {
				return nil
			}
		}
		if _, isParameter := part.(*syntax.ParamExp); isParameter && splits {
			list.addSplit(strings.Join(items, " "))
		} else {
			list.addEach(items)
		}
	}
	list.end()
	return list.done
}

// literal notes where the flags in a piece of the script's own text stand.
func (t *tracer) literal(text string, start syntax.Pos) string {
	line := int(start.Line())
	for each := range strings.Lines(text) {
		for _, flag := range flagName.FindAllString(each, -1) {
			if t.nested == 0 {
				t.Flags[flag] = Place{t.at.File, line}
			}
		}
		line++
	}
	return text
}

// lookUp gives a variable or an argument, or nil if it is not set.
func (t *tracer) lookUp(name string) []string {
	switch name {
	case "@", "*":
		return append([]string{}, t.args...)
	case "#":
		return []string{strconv.Itoa(len(t.args))}
	case "0", "?", "$", "!", "RANDOM":
		return []string{Unknown}
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(t.args) {
		return t.args[n-1 : n]
	}
	return t.vars[name]
}

func indexText(p *syntax.ParamExp) string {
	if word, ok := p.Index.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

// selected gives the items that a parameter names, before any operator.
func (t *tracer) selected(p *syntax.ParamExp) (items []string, isList bool) {
	name := p.Param.Value
	items = t.lookUp(name)
	switch {
	case name == "@" || name == "*" || indexText(p) == "@" || indexText(p) == "*":
		return items, true
	case p.Index == nil && len(items) == 0:
		return nil, false
	case p.Index == nil:
		return items[:1], false
	}
	if entry := t.vars[t.elementName(name, p.Index)]; entry != nil {
		return entry, false
	}
	if i, ok := t.arithmetic(p.Index); ok && i >= 0 && i < len(items) && isKnown(items[0]) {
		return items[i : i+1], false
	}
	return []string{Unknown}, false
}

func (t *tracer) parameter(p *syntax.ParamExp, quoted bool) []string {
	if p.Param == nil || p.Excl {
		return []string{Unknown}
	}
	items, isList := t.selected(p)
	value := strings.Join(items, " ")
	if !t.spend(len(value)) {
		return nil
	}
	switch {
	case p.Length && !isKnown(value):
		return []string{Unknown}
	case p.Length && isList:
		return []string{strconv.Itoa(len(items))}
	case p.Exp != nil && p.Exp.Op >= syntax.AlternateUnset && p.Exp.Op <= syntax.AssignUnsetOrNull:
		return t.withDefault(p, items, quoted)
	case items == nil && t.holdsFlags[p.Param.Value]:
		return []string{""}
	case items == nil:
		return []string{unset}
	case p.Length || p.Exp != nil || p.Slice != nil || p.Repl != nil:
		return t.edited(p, items)
	case p.Param.Value == "*" || indexText(p) == "*":
		return []string{value}
	}
	return items
}

// withDefault expands ${name:-word} and its relatives.
func (t *tracer) withDefault(p *syntax.ParamExp, items []string, quoted bool) []string {
	op, value := p.Exp.Op, strings.Join(items, "")
	present := t.isFilled(value)
	if !strings.HasPrefix(op.String(), ":") && items != nil && value == "" {
		present = yes
	} else if items == nil {
		present = t.isFilled(unset)
	}
	word := func() []string {
		if p.Exp.Word == nil {
			return []string{""}
		}
		return t.expand(p.Exp.Word.Parts, quoted, false)
	}
	doubted := func() []string {
		return []string{strings.Join(either(strings.Fields(strings.Join(word(), " ")), nil), " ")}
	}
	switch isAlternate := strings.HasSuffix(op.String(), "+"); {
	case isAlternate && present == yes:
		return word()
	case isAlternate && present == maybe:
		return doubted()
	case isAlternate:
		return []string{""}
	case present == yes || strings.Contains(value, Unknown):
		return items
	case present == maybe || strings.HasSuffix(op.String(), "?"):
		items = []string{Unknown}
	default:
		items = word()
	}
	if strings.HasSuffix(op.String(), "=") {
		t.vars[p.Param.Value] = []string{strings.Join(items, " ")}
	}
	return items
}

// edited expands ${name%suffix}, ${name/a/b} and the like. These can multiply a value's length,
// so only short and flat ones are worked out.
func (t *tracer) edited(p *syntax.ParamExp, items []string) []string {
	const longest = 256
	isPlain := len(items) == 1 && p.Index == nil && p.End().Offset()-p.Pos().Offset() <= longest && t.spend(stepCost)
	if isPlain {
		syntax.Walk(p, func(node syntax.Node) bool {
			inner, isParameter := node.(*syntax.ParamExp)
			isPlain = isPlain && (!isParameter || inner == p || inner.Exp == nil && inner.Repl == nil)
			return isPlain
		})
	}
	if !isPlain {
		return []string{Unknown}
	}
	known := expand.FuncEnviron(func(name string) string {
		value := t.lookUp(name)
		if name != "IFS" && (len(value) != 1 || !isKnown(value[0]) || len(value[0]) > longest) {
			isPlain = false
		}
		if !isPlain || len(value) == 0 {
			return ""
		}
		return value[0]
	})
	text, err := expand.Literal(&expand.Config{Env: known}, &syntax.Word{Parts: []syntax.WordPart{p}})
	if err != nil || !isPlain {
		return []string{Unknown}
	}
	return []string{text}
}
