// Package diag describes what is wrong with an author's input as data, so that
// one run can collect, sort and print every problem. It is not for outside use.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Diagnostic is one problem. Its message names the cause and, where there is one, the fix.
type Diagnostic struct {
	File    string // slash-separated; empty when only the caller knows
	Line    int    // from 1; 0 when unknown
	Column  int    // from 1, in characters; 0 when unknown
	Warning bool
	Note    bool // a warning that fails nothing, not even under --strict
	Message string
	// Key is the parameter that caused the problem, followed by any keys inside it. The caller that knows where the
	// parameters were written converts it to a line of a page or a field of a form.
	Key []string
}

// Key returns an error about the value of a parameter.
func Key(name, format string, args ...any) Diagnostic {
	return Diagnostic{Key: []string{name}, Message: fmt.Sprintf(format, args...)}
}

// Entry returns an error about one entry of a parameter that is a table.
func Entry(name, entry, format string, args ...any) Diagnostic {
	return Diagnostic{Key: []string{name, entry}, Message: fmt.Sprintf(format, args...)}
}

// At returns an error about a line of a file, or about the whole file if line is 0.
func At(file string, line int, format string, args ...any) Diagnostic {
	return Diagnostic{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// AsWarning returns d as a warning.
func (d Diagnostic) AsWarning() Diagnostic {
	d.Warning = true
	return d
}

// AsNote returns d as a note.
func (d Diagnostic) AsNote() Diagnostic {
	d.Warning, d.Note = true, true
	return d
}

// Severity is "error", "warning" or "note".
func (d Diagnostic) Severity() string {
	if d.Note {
		return "note"
	}
	if d.Warning {
		return "warning"
	}
	return "error"
}

// Error gives the place and the message, to be quoted inside another message.
func (d Diagnostic) Error() string {
	switch {
	case d.File == "":
		return d.Message
	case d.Line == 0:
		return d.File + ": " + d.Message
	}
	return fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Message)
}

// Printed returns the format that compilers use, which editors can turn into a link.
func (d Diagnostic) Printed() string {
	place := ""
	switch {
	case d.File != "" && d.Line > 0:
		place = fmt.Sprintf("%s:%d:%d: ", d.File, d.Line, max(d.Column, 1))
	case d.File != "":
		place = d.File + ": "
	}
	return place + d.Severity() + ": " + d.Message
}

// A List is several problems. Return it as an error through Err.
type List []Diagnostic

// From gives the diagnostics that err holds. Any other error becomes one without a place.
func From(err error) List {
	switch err := err.(type) { //nolint:errorlint // a wrapper's added words must survive, see below
	case nil:
		return nil
	case List:
		return err
	case Diagnostic:
		return List{err}
	case interface{ Unwrap() []error }:
		var all List
		for _, each := range err.Unwrap() {
			all = append(all, From(each)...)
		}
		return all
	}
	var inner Diagnostic
	errors.As(err, &inner)
	return List{{Key: inner.Key, Message: err.Error()}}
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Errors counts the diagnostics that are not warnings.
func (l List) Errors() int {
	n := 0
	for _, d := range l {
		if !d.Warning {
			n++
		}
	}
	return n
}

// Err returns l as an error, or nil when it holds only warnings.
func (l List) Err() error {
	if l.Errors() == 0 {
		return nil
	}
	return l
}

// In returns a copy of l in which diagnostics without a file have this one.
func (l List) In(file string) List {
	placed := slices.Clone(l)
	for i := range placed {
		placed[i].File = cmp.Or(placed[i].File, file)
	}
	return placed
}

// Sorted returns l by place and without repeats, so that parallel work prints in one order.
func (l List) Sorted() List {
	order := func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
	}
	sorted := slices.SortedStableFunc(slices.Values(l), order)
	return slices.CompactFunc(sorted, func(a, b Diagnostic) bool { return order(a, b) == 0 })
}
