package analysis

import (
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

const withheld = "there is an error in the data, or in how this directive uses it. " +
	`The message may quote private data, so it is not part of this page; "shardbook check" and "shardbook serve" show it.`

// publicProblems gives the problems of a failed directive in a form that may be published. Once an
// engine has opened a file, any of its messages may quote cells or column names, so only the place is kept.
func (a *Analysis) publicProblems(page string) diag.List {
	problems := a.Problems.In(page)
	if !slices.ContainsFunc(a.Reads, func(read disk.Read) bool { return read.Open && !strings.HasSuffix(read.Name, disk.FrozenSuffix) }) {
		return problems
	}
	for i, problem := range problems {
		if problem.File != page {
			problem.Line = a.Line
		}
		problems[i] = diag.Diagnostic{File: page, Line: problem.Line, Warning: problem.Warning, Message: withheld}
	}
	return problems
}
