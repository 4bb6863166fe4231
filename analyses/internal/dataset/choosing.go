package dataset

import (
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/param"
)

// ColumnOf gives the column that a key such as `x` names, or "" if the key is unset. A fault is added to problems.
func (f *Frame) ColumnOf(p param.Set, key string, problems *diag.List) string {
	if p.Text(key) == "" {
		return ""
	}
	name, err := f.Resolve(p.Text(key))
	if err != nil && strings.ContainsAny(p.Text(key), "+*(") {
		*problems = append(*problems, diag.Key(key, "%s: %v (a formula needs a name in derive first)", key, err))
	} else if err != nil {
		*problems = append(*problems, diag.Key(key, "%s: %v", key, err))
	}
	return name
}

// FormulaOf parses the text of a key such as `y`. It adds a fault to problems, and then gives nil.
func (f *Frame) FormulaOf(key, text string, problems *diag.List) *formula.Formula {
	parsed, err := f.Parse(text)
	if err != nil {
		*problems = append(*problems, diag.Key(key, "%s: %v", key, err))
	}
	return parsed
}

// DescribesLabel reports whether a column of numbers was not varied, but only tells more about each label or series,
// as the image size of a model does. A setting that was varied ascends, or has several values for one label.
func (f *Frame) DescribesLabel(name, label, series string) bool {
	const mostLabels = 5000
	from := f.Describe(name).From
	switch {
	case f.Len() > mostLabels:
		return false
	case from == FromValues && series != "":
		return !f.Splits([]string{series}, name) || label != "" && !f.Splits([]string{series, label}, name)
	case label == "" || f.Splits([]string{label}, name):
		return false
	}
	values, err := f.Numbers(name)
	return err == nil && (from == FromFormat || !slices.IsSorted(values))
}

// SplitsAt is Splits for an x and further columns. In a long table, the rows at a few values of x stand for the rest.
func (f *Frame) SplitsAt(x string, others ...string) func(name string) bool {
	const mostRows = 50_000
	some, n := f, f.Len()
	if n > mostRows && x != "" && (f.IsTime(x) || f.IsNumeric(x)) {
		if values, err := f.Numbers(x); err == nil {
			probes := []float64{values[0], values[n/3], values[n/2], values[n-1]}
			some = f.Keep(slices.DeleteFunc(f.AllRows(), func(row int) bool { return !slices.Contains(probes, values[row]) }))
		}
	}
	return func(name string) bool { return some.Len() > 0 && some.Splits(append([]string{x}, others...), name) }
}

// Alternates reports whether the rows take turns in a column, as two GPUs do in one log, where no two rows share a time.
func (f *Frame) Alternates(name string) bool {
	const mostRows = 1000
	cells, rows, changes, seen := f.cells.Column(name), min(f.Len(), mostRows), 0, map[string]bool{}
	for row := range rows {
		if seen[cells.Text(row)] = true; row > 0 && !cells.Same(row, row-1) {
			changes++
		}
	}
	return changes >= len(seen) && 2*len(seen) <= rows
}
