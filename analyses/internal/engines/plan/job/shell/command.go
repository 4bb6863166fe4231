package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// harmless commands succeed and start no job, although their arguments may contain the job's flags.
	harmless = []string{":", "true", "echo", "cd", "pushd", "popd", "mkdir", "module", "ulimit", "trap", "cat", "tee", "sed", "grep", "pkill"}
	// setUpFiles are sourced to choose a Python or a toolkit, and say nothing of a job.
	setUpFiles = regexp.MustCompile(`^(activate|conda\.sh|\.?bashrc|\.?(bash_)?profile|set_?env\.sh|setvars\.sh)$`)
	shellFlag  = regexp.MustCompile(`^-[a-z]{0,3}c$`)
	assignment = regexp.MustCompile(`(?s)^([A-Za-z_]\w*)=(.*)$`)
)

func (t *tracer) call(c *syntax.CallExpr) truth {
	words := t.fields(c.Args...)
	if len(words) == 0 {
		for _, a := range c.Assigns {
			t.assign(a)
		}
		return yes
	}
	if len(c.Assigns) == 0 {
		return t.run(words)
	}
	t.apart(func() {
		for _, a := range c.Assigns {
			t.assign(a)
		}
		t.run(words)
	})
	return maybe
}

func (t *tracer) run(words []string) truth {
	name, args := words[0], words[1:]
	if f, ok := t.functions[name]; ok {
		return t.callFunction(f, args)
	}
	switch name {
	case "false", "getopts": // there are no arguments
		return no
	case "[", "test":
		return t.test(slices.DeleteFunc(args, func(word string) bool { return word == "]" }))
	case "exit":
		t.flow = exiting
	case "return":
		t.flow = returning
		return maybe
	case "break":
		t.flow = breaking
	case "continue":
		t.flow = continuing
	case "shift":
		count, err := strconv.Atoi(strings.Join(args, ""))
		if err != nil || count < 0 {
			count = 1
		}
		t.args = t.args[min(count, len(t.args)):]
	case "set":
		if len(args) > 0 && args[0] == "--" {
			t.args = args[1:]
		}
	case "unset":
		for _, name := range args {
			delete(t.vars, name)
		}
	case "read", "mapfile", "readarray":
		for _, name := range args {
			t.vars[name] = []string{Unknown}
		}
		return maybe
	case "printf":
		if len(args) > 1 && args[0] == "-v" {
			t.vars[args[1]] = []string{Unknown}
		}
	case "source", ".":
		t.source(args)
	case "eval":
		if !t.evaluate(strings.Join(args, " ")) {
			t.record(args)
		}
		return maybe
	default:
		if !slices.Contains(harmless, name) {
			t.start(words)
			return maybe
		}
	}
	return yes
}

func (t *tracer) callFunction(f function, args []string) truth {
	at, outerArgs, outerShadowed := t.at, t.args, t.shadowed
	t.at.File, t.args, t.shadowed = f.file, args, variables{}
	status := t.statement(f.body)
	for name, value := range t.shadowed {
		if t.vars[name] = value; value == nil {
			delete(t.vars, name)
		}
	}
	t.at, t.args, t.shadowed = at, outerArgs, outerShadowed
	if t.flow == returning {
		t.flow = onward
		return maybe
	}
	return status
}

func (t *tracer) source(args []string) {
	if len(args) == 0 {
		return
	}
	if f := t.fileNamed(args[0]); f == nil {
		if !setUpFiles.MatchString(path.Base(args[0])) && !slices.Contains(t.Unread, t.at) {
			t.Unread = append(t.Unread, t.at)
		}
	} else if len(args) > 1 {
		t.enter(f, args[1:])
	} else {
		t.enter(f, t.args)
	}
}

func (t *tracer) fileNamed(word string) *file {
	for _, f := range t.files {
		if !f.active && path.Base(f.Name) == path.Base(word) {
			return f
		}
	}
	return nil
}

// start records a program's command line, or follows the script that it hands to another shell.
func (t *tracer) start(words []string) {
	for i, word := range words {
		f, isInline := t.fileNamed(word), shellFlag.MatchString(word) && i > 0 && i+1 < len(words) && slices.ContainsFunc(words[max(0, i-3):i], isShell)
		if f == nil && !isInline {
			continue
		}
		outer := t.launcher
		t.launcher = slices.Concat(outer, words[:i])
		t.apart(func() {
			for _, before := range words[:i] {
				if match := assignment.FindStringSubmatch(before); match != nil {
					t.vars[match[1]] = match[2:]
				}
			}
			if f != nil {
				t.enter(f, words[i+1:])
			} else if !t.evaluate(words[i+1]) {
				t.record(words[i+1:])
			}
		})
		t.launcher = outer
		return
	}
	t.record(words)
}

func isShell(word string) bool { return strings.HasSuffix(word, "sh") }

func (t *tracer) record(words []string) {
	words = split(words)
	// Flags that stand alone, as in a file with one on each line, continue the command above.
	if last := len(t.Commands) - 1; last >= 0 && len(words) > 0 && isFlag(words[0]) {
		t.Commands[last].Words = append(t.Commands[last].Words, words...)
	} else if t.spend(len(strings.Join(t.launcher, " "))) {
		t.Commands = append(t.Commands, Text{t.at, append(split(t.launcher), words...)})
	}
}

// document keeps a here-document, or follows it if it is a script that this one writes and submits.
func (t *tracer) document(redirect *syntax.Redirect) {
	var text string
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.HasPrefix(delimiter, `\`) {
		text = redirect.Hdoc.Lit() // a quoted delimiter turns expansion off
	} else {
		text = strings.Join(t.expand(redirect.Hdoc.Parts, true, false), " ")
	}
	t.spend(len(text))
	t.Documents = append(t.Documents, Text{t.at, []string{strings.ReplaceAll(text, unset, Unknown)}})
	if strings.HasPrefix(strings.TrimSpace(text), "#!") || strings.Contains(text, "#SBATCH") {
		t.apart(func() { t.evaluate(text) })
	}
}

func (t *tracer) declare(c *syntax.DeclClause) {
	for _, a := range c.Args {
		if a.Name == nil {
			for _, word := range t.fields(a.Value) {
				if match := assignment.FindStringSubmatch(word); match != nil {
					t.vars[match[1]] = match[2:]
				}
			}
			continue
		}
		if _, hidden := t.shadowed[a.Name.Value]; c.Variant.Value == "local" && t.shadowed != nil && !hidden {
			t.shadowed[a.Name.Value] = t.vars[a.Name.Value]
		}
		if !a.Naked {
			t.assign(a)
		}
	}
}

func (t *tracer) assign(a *syntax.Assign) {
	name := a.Name.Value
	old := t.vars[name]
	switch {
	case a.Index != nil:
		t.setElement(name, a.Index, t.text(a.Value))
	case a.Array != nil:
		list := []string{}
		if a.Append {
			list = append(list, old...)
		}
		for _, element := range a.Array.Elems {
			if element.Index != nil {
				t.vars[t.elementName(name, element.Index)] = []string{t.text(element.Value)}
			} else {
				list = append(list, t.fields(element.Value)...)
			}
		}
		t.vars[name] = list
		t.spend(16 * len(list))
	case a.Append && len(old) > 0:
		t.vars[name] = append([]string{old[0] + t.text(a.Value)}, old[1:]...)
		t.spend(len(old[0]) + 16*len(old))
	default:
		t.vars[name] = []string{t.text(a.Value)}
	}
}

func (t *tracer) setElement(name string, index syntax.ArithmExpr, value string) {
	list := t.vars[name]
	t.spend(16 * len(list))
	if i, ok := t.arithmetic(index); ok && i >= 0 && i <= len(list) {
		t.vars[name] = slices.Concat(list[:i], []string{value}, list[min(i+1, len(list)):])
	}
	t.vars[t.elementName(name, index)] = []string{value}
}

// elementName is the variable that holds one entry of an associative array.
func (t *tracer) elementName(name string, index syntax.ArithmExpr) string {
	if word, ok := index.(*syntax.Word); ok {
		return name + "[" + t.text(word) + "]"
	}
	return name + "[]"
}
