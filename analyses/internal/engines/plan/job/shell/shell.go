// Package shell works out the commands that a script would start, without starting any.
//
// It follows variables, arrays, arithmetic, functions, loops and conditions. It reads no file and
// no environment variable. Text that only a real run could know is marked with [Unknown], and a
// condition on such text takes both branches and marks whatever differs between them.
package shell

import (
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/shardbook/shardbook/analyses/diag"
)

const (
	// Unknown marks a word whose text, or whose presence, only a run could know.
	Unknown = "\ue000"
	// unset stands for a variable or argument that the script expects from outside.
	unset = "\ue001"

	maxBytes = 256 << 10
	// maxWork bounds the bytes that are built or copied, with stepCost for each statement.
	maxWork  = 32 << 20
	stepCost = 200
	maxDepth = 200
	// maxRounds ends a loop that restarts a job for ever.
	maxRounds = 130
)

// A Script is the text of one file.
type Script struct{ Name, Text string }

// A Place is a line of a file.
type Place struct {
	File string
	Line int
}

// A Text is a command, split into words, or a here-document, as one word.
type Text struct {
	Place
	Words []string
}

// A Trace is what some scripts would do.
type Trace struct {
	Commands  []Text
	Documents []Text
	// Leftovers are the words of all variables at the end, for a script that only defines flags.
	Leftovers []string
	// Flags gives the place where each --flag was last written, in the code that was followed.
	Flags map[string]Place
	// Unread lists the places that source a file which is not among the scripts.
	Unread []Place
}

// Options say what is known of the world outside the scripts.
type Options struct {
	// Variables are set before the first line.
	Variables map[string]string
	// Cautious makes unknown any comparison with a variable that is not set, and, once a file
	// has been left unread, any default too. Otherwise such a variable is empty.
	Cautious bool
}

// Follow traces the scripts in order, sharing their variables. One that another calls or sources,
// by its base name, is followed at that place.
func Follow(scripts []Script, options Options) (*Trace, error) {
	t := &tracer{
		Trace: Trace{Flags: map[string]Place{}}, cautious: options.Cautious,
		vars: variables{}, functions: map[string]function{}, holdsFlags: map[string]bool{},
	}
	for name, value := range options.Variables {
		t.vars[name] = []string{value}
	}
	for _, script := range scripts {
		tree, err := parse(script.Text)
		if err != nil {
			return nil, syntaxError(script.Name, err)
		}
		t.files = append(t.files, &file{Script: script, tree: tree})
		for _, match := range flagAssignment.FindAllStringSubmatch(script.Text, -1) {
			t.holdsFlags[match[1]] = true
		}
	}
	for _, calledToo := range []bool{false, true} {
		for _, f := range t.files {
			isCalled := slices.ContainsFunc(t.files, func(other *file) bool { return other != f && strings.Contains(other.Text, path.Base(f.Name)) })
			if !f.followed && (calledToo || !isCalled) {
				t.enter(f, nil)
				t.flow = onward
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.vars)) {
		if words := split(t.vars[name]); len(words) > 0 && slices.ContainsFunc(words, isFlag) {
			t.Leftovers = append(t.Leftovers, words...)
		}
	}
	if t.isSpent() {
		return nil, diag.At(t.spentAt.File, t.spentAt.Line, "this script is too complex to evaluate; name the run's log as the job, or write the keys by hand")
	}
	return &t.Trace, nil
}

var (
	flagAssignment = regexp.MustCompile(`(\w+)\+?=[("'\s\\]*(?:\$\{?\w+\}?[\s\\]*)?--`)
	flagName       = regexp.MustCompile(`--[\w.-]+`)
)

func isFlag(word string) bool { return strings.HasPrefix(word, "--") }

func parse(text string) (*syntax.File, error) {
	if len(text) > maxBytes {
		return nil, errors.New("it is over 256 KiB")
	}
	return syntax.NewParser().Parse(shallowReader{strings.NewReader(text)}, "")
}

// A shallowReader stops the parser, which recurses without limit, before its stack overflows.
// The parser reads a kilobyte at a time, so each read can look at the depth.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 10_000
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("it is nested too deeply")
	}
	return r.Reader.Read(p)
}

func syntaxError(name string, err error) error {
	line, reason := 0, err.Error()
	if fault, ok := errors.AsType[syntax.ParseError](err); ok {
		line, reason = int(fault.Pos.Line()), fault.Text
	}
	return diag.At(name, line, "cannot be read as a Bash script: %s; correct it, or name the run's log as the job", reason)
}

// split cuts words at spaces and drops their quotes, as the next shell that runs the command would.
func split(words []string) (all []string) {
	for _, word := range words {
		for part := range strings.FieldsSeq(word) {
			if rest := strings.TrimLeft(part, unset); isFlag(rest) {
				part = rest
			}
			if part = strings.Trim(part, `"'\`); part != "" {
				all = append(all, strings.ReplaceAll(part, unset, Unknown))
			}
		}
	}
	return all
}

type file struct {
	Script
	tree             *syntax.File
	followed, active bool
}

type function struct {
	body *syntax.Stmt
	file string
}

// variables holds each as a list; a string is a list of one. A list is replaced, never changed.
type variables map[string][]string

type tracer struct {
	Trace
	cautious bool
	files    []*file
	// holdsFlags names the variables that some line fills with flags. Unset, they are simply empty.
	holdsFlags map[string]bool

	vars      variables
	shadowed  variables // what the current function's locals hide
	functions map[string]function
	args      []string
	launcher  []string // the words before a nested script, such as srun and its flags
	flow      flow

	at, spentAt Place
	nested      int // above 0 in the text of an eval, whose line numbers are not the file's
	depth, work int
}

func (t *tracer) isSpent() bool { return t.work > maxWork }

// spend counts work, and reports whether any is left.
func (t *tracer) spend(amount int) bool {
	if !t.isSpent() {
		t.work, t.spentAt = t.work+amount, t.at
	}
	return !t.isSpent()
}

// descend bounds recursion. The caller defers t.ascend.
func (t *tracer) descend() bool {
	if t.depth++; t.depth > maxDepth {
		return t.spend(maxWork)
	}
	return !t.isSpent()
}

func (t *tracer) ascend() { t.depth-- }

func (t *tracer) enter(f *file, args []string) {
	at, outerArgs, nested := t.at, t.args, t.nested
	f.followed, f.active, t.at.File, t.args, t.nested = true, true, f.Name, args, 0
	t.statements(f.tree.Stmts)
	f.active, t.at, t.args, t.nested = false, at, outerArgs, nested
	if t.flow == returning {
		t.flow = onward
	}
}

// evaluate follows text that the script hands to a shell, and reports whether it could be parsed.
func (t *tracer) evaluate(text string) bool {
	if !t.spend(20 * len(text)) {
		return true
	}
	tree, err := parse(text)
	if err == nil {
		t.nested++
		t.statements(tree.Stmts)
		t.nested--
	}
	return err == nil
}
