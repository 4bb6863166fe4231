package dataset

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

// RenameParam declares `rename`, for an engine that needs particular columns.
func RenameParam(help string) param.Spec {
	return param.Spec{Name: "rename", Label: "Which column is which", Kind: param.Map, NamesColumns: true, Level: param.AuthorOnly, Loads: true, Help: help}
}

// A Rename gives the headings that a file has for one of an engine's columns.
type Rename struct {
	Ours     string
	Headings []string
}

// ParseRenames reads the value of `rename`. Of the engine's columns, only those in several may have a list of headings.
func ParseRenames(table param.Table, known []string, several ...string) (renames []Rename, err error) {
	var problems diag.List
	for _, entry := range table {
		fail := func(format string, args ...any) {
			problems = append(problems, diag.Entry("rename", entry.Key, format, args...))
		}
		var headings []string
		for _, item := range param.List(entry.Value) {
			heading, _ := param.Scalar(item)
			headings = append(headings, heading)
		}
		switch {
		case !slices.Contains(known, entry.Key) && len(headings) == 1 && slices.Contains(known, headings[0]):
			fail("rename has its two sides swapped; write %s = %q", headings[0], entry.Key)
		case !slices.Contains(known, entry.Key):
			fail("rename: the results have no column %q%s", entry.Key, diag.SuggestOrList(entry.Key, known))
		case len(headings) == 0 || slices.Contains(headings, "") || len(headings) > 1 && !slices.Contains(several, entry.Key):
			fail("rename: %s takes a header in quotes, not %s", entry.Key, param.Format(entry.Value))
		default:
			renames = append(renames, Rename{entry.Key, headings})
		}
	}
	return renames, problems.Err()
}
