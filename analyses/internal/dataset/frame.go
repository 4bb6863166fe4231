package dataset

import (
	"errors"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
)

// MaxFormulas bounds the entries of `derive`, and of any other table of formulas.
const MaxFormulas = 200

// A Frame is the rows of a table that pass `where`, with the columns of `derive`. It records
// which of the table's columns are read, since those are what a live directive publishes.
// It belongs to one run, and to one goroutine.
type Frame struct {
	Data *Table
	// Labels lists the files that `where` does not rule out by name.
	Labels []string

	cells     *tabular.Table
	aggregate string
	derived   []Formula
	values    map[string][]float64     // of the derived columns
	senses    map[string]int           // likewise
	parsed    map[string][]float64     // of the table's columns, once read
	numeric   map[*tabular.Column]bool // likewise
	used      map[string]bool
}

// A Formula is an expression under a label.
type Formula struct {
	Label string
	*formula.Formula
}

// NewFrame applies `where` and `derive`. The engine must declare those, `columns` and `aggregate`.
func NewFrame(p param.Set, t *Table) (*Frame, error) {
	f := &Frame{
		Data: t, Labels: slices.Clone(t.Labels), cells: t.cells, aggregate: p.Text("aggregate"),
		values: map[string][]float64{}, senses: map[string]int{}, parsed: map[string][]float64{}, used: map[string]bool{},
		numeric: map[*tabular.Column]bool{},
	}
	conditions, err := tabular.ParseWhere(p.Map("where"))
	if err != nil {
		return nil, err
	}
	// Conditions on the table's own columns go first, so that a row they drop cannot fail a formula.
	derive := p.Map("derive")
	isLate := func(condition tabular.Condition) bool { return derive.Get(condition.Column) != nil }
	for _, condition := range conditions {
		if !isLate(condition) {
			if f, err = f.filter(condition, derive.Keys()); err != nil {
				return nil, err
			}
		}
	}
	if err := f.derive(derive); err != nil {
		return nil, err
	}
	for _, condition := range conditions {
		if isLate(condition) {
			if f, err = f.filter(condition, nil); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range p.Texts("columns") {
		if _, err := f.Resolve(name); err != nil {
			return nil, diag.Key("columns", "columns: %v", err)
		}
	}
	return f, nil
}

func (f *Frame) filter(condition tabular.Condition, derived []string) (*Frame, error) {
	name, err := f.Resolve(condition.Column, derived...)
	if err != nil {
		return nil, diag.Entry("where", condition.Column, "where: %v", err)
	}
	rows, err := f.passing(condition, name)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, f.nothingLeft(name)
	}
	if f = f.Keep(rows); name == FileColumn {
		_, left := f.cells.Column(name).Keys()
		f.Labels = slices.DeleteFunc(f.Labels, func(label string) bool { return !condition.HoldsText(label) && !slices.Contains(left, label) })
	}
	return f, nil
}

func (f *Frame) passing(condition tabular.Condition, name string) ([]int, error) {
	column := f.Describe(name)
	if condition.IsDated() && column.Role != vocabulary.Time {
		return nil, diag.Entry("where", condition.Column, "where: %s does not hold dates, so it needs numbers for min and max", name)
	}
	if !f.IsDerived(name) && !condition.IsDated() && (!condition.IsRange() || !column.IsResult()) {
		return condition.Keep(f.cells.Column(name), f.AllRows())
	}
	values, err := f.Numbers(name)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(f.AllRows(), func(row int) bool { return !condition.HoldsNumber(values[row]) }), nil
}

func (f *Frame) nothingLeft(column string) error {
	const listed = 12
	values, _ := f.Keys(column) // with none, the message only lacks its examples
	there := strings.Join(values.Labels[:min(listed, len(values.Labels))], ", ")
	if len(values.Labels) > listed {
		there += " … " + values.Labels[len(values.Labels)-1]
	}
	return diag.Entry("where", column, "where leaves no rows: the values of %s are %s", column, there)
}

// Keep returns a frame of the given rows, which must ascend. What it reads counts as used in f too.
func (f *Frame) Keep(rows []int) *Frame {
	kept := *f
	kept.cells, kept.values, kept.parsed = f.cells.Select(rows), map[string][]float64{}, map[string][]float64{}
	for name, values := range f.values {
		kept.values[name] = make([]float64, len(rows))
		for i, row := range rows {
			kept.values[name][i] = values[row]
		}
	}
	return &kept
}

func (f *Frame) derive(entries param.Table) error {
	if len(entries) > MaxFormulas {
		return diag.Key("derive", "derive has %d entries; the limit is %d", len(entries), MaxFormulas)
	}
	for _, entry := range entries {
		if entry.Key == FileColumn {
			return diag.Entry("derive", entry.Key, "derive cannot replace the column %s; choose another name", FileColumn)
		}
		// The column that this one replaces still decides the defaults of unset keys.
		f.Use(entry.Key)
		parsed, err := f.Formulas("derive", param.Table{entry})
		if err != nil {
			return err
		}
		values, err := f.Eval(parsed[0].Formula)
		if err != nil {
			return err
		}
		f.senses[entry.Key] = int(f.Meaning(parsed[0].Formula).Better)
		f.values[entry.Key], f.derived = values, append(f.derived, parsed[0])
	}
	return nil
}

// Len counts the rows.
func (f *Frame) Len() int { return f.cells.Len() }

// AllRows lists the index of every row.
func (f *Frame) AllRows() []int { return f.cells.AllRows() }

// Cells gives the text of one of the table's own columns, or nil. It does not count as a use.
func (f *Frame) Cells(name string) *tabular.Column { return f.cells.Column(name) }

// SameFile reports whether two rows came from one file.
func (f *Frame) SameFile(row, other int) bool { return f.cells.SameFile(row, other) }

// Use counts columns as used, so that they are published. Any choice that a column decides must use it.
func (f *Frame) Use(names ...string) {
	for _, name := range names {
		f.used[name] = true
	}
}

// IsDerived reports whether `derive` made the column.
func (f *Frame) IsDerived(name string) bool { return f.values[name] != nil }

// Resolve gives a column's name as the data spells it, and counts it as used.
func (f *Frame) Resolve(name string, alsoSuggest ...string) (string, error) {
	if f.IsDerived(name) {
		return name, nil
	}
	if column := f.cells.Column(name); column != nil {
		f.Use(column.Name)
		return column.Name, nil
	}
	known := slices.Concat(f.derivedNames(), alsoSuggest, f.cells.Names())
	return "", errors.New("the data has no column \"" + name + "\"" + diag.SuggestOrList(name, known))
}

func (f *Frame) derivedNames() []string {
	var names []string
	for _, column := range f.derived {
		names = append(names, column.Label)
	}
	return names
}

// Names lists every column: the table's own, then the derived ones.
func (f *Frame) Names() []string { return f.names(func(string) bool { return true }) }

// Offered lists the columns that a reader may choose from: all of a reader's own file, and otherwise the published
// columns.
func (f *Frame) Offered() []string {
	return f.names(func(name string) bool { return f.Data.Dropped || f.used[name] })
}

func (f *Frame) names(keep func(name string) bool) (names []string) {
	for _, column := range f.Data.Columns {
		if keep(column.Name) && f.cells.Column(column.Name) != nil && !f.IsDerived(column.Name) {
			names = append(names, column.Name)
		}
	}
	return append(names, f.derivedNames()...)
}
