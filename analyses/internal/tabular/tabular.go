// Package tabular reads tables as people and programs save them, for every engine.
//
// [Open] streams delimited text a row at a time. [Read] loads delimited text or JSON whole, as a
// [Table] of columns that can be filtered ([Table.Where]), joined ([Concat]) and published
// ([Table.Pack]).
//
// A cell stays text until someone asks for its number, so a label such as "1.10" is never
// mangled, and a column that nobody uses can neither fail nor cost much. A missing number is NaN
// and missing text is "". Errors are diagnostics that name the file and the line.
package tabular

import (
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

// Limits on a table. A Reader keeps no rows, so only MaxColumns and MaxRowBytes apply to it.
const (
	MaxRows     = 5_000_000
	MaxColumns  = 5_000
	MaxCells    = 50_000_000
	MaxNesting  = 64
	MaxRowBytes = 16 << 20
)

// DecimalParam declares `decimal`, the same way for every engine.
var DecimalParam = param.Spec{
	Name: "decimal", Kind: param.Text, Choices: []string{"point", "comma"}, Auto: "from the file",
	Level: param.AuthorOnly, Loads: true,
	Help: "The decimal mark. Set it if a number such as 1,234 is ambiguous.",
}

// Options guide the reading of a file. The zero value suits most.
type Options struct {
	// Expect names columns that the header may have, which reliably distinguishes it from title rows.
	Expect []string
	// Decimal is the value of DecimalParam.
	Decimal string
	// MaxRows lowers the limit of that name, unless it is 0.
	MaxRows int
	// For a later part of a file: Like is an earlier part, and SkippedLines counts the lines
	// that the text lacks between its header and its rows.
	Like         *Table
	SkippedLines int
	// Spent is an earlier part that nobody uses any more. The new table writes over its memory.
	Spent *Table
	// ShortRows allows rows that end early, for a tool that is known to write them.
	ShortRows bool
	// KeepSummaries is for a tool's file, whose reader decides what rows named "mean" are.
	KeepSummaries bool
}

// Fold reduces a column's name to what identifies it: "Start (ns) ⏱️" and "start_ns" fold alike.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' || r == '/' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// FoldLabel reduces a label to what was meant: "Eager.", "eager" and full-width letters fold alike.
func FoldLabel(label string) string {
	if !strings.ContainsFunc(label, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return strings.TrimSuffix(strings.ToLower(label), ".")
	}
	return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(strings.Map(narrow, label)), " ")), ".")
}

// find gives the index of the first wanted name that is among names, or -1.
// For each, the exact spelling wins over one that only folds alike.
func find(names, wanted []string) int {
	for _, want := range wanted {
		for i, name := range names {
			if name == want {
				return i
			}
		}
		folded := Fold(want)
		for i, name := range names {
			if folded != "" && Fold(name) == folded {
				return i
			}
		}
	}
	return -1
}

func unknownColumn(name string, names []string) string {
	return "no column " + quote(name) + diag.SuggestOrList(name, names)
}
