package benchmark

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
)

// A frame is the rows that pass where, with the derived columns. It records which of the table's
// columns are read, since those are what a live directive publishes.
type frame struct {
	table     *tabular.Table
	format    string
	aggregate string
	labels    []string // the files that where does not rule out by name
	derived   []measure
	values    map[string][]float64 // of the derived columns
	senses    map[string]int       // likewise
	used      map[string]bool
}

// A measure is a formula under a label.
type measure struct {
	label   string
	formula *formula.Formula
}

func newFrame(p param.Set, d *dataset) (*frame, error) {
	f := &frame{
		table: d.table, format: d.Format, aggregate: cmp.Or(p.Text("aggregate"), "median"), labels: slices.Clone(d.Labels),
		values: map[string][]float64{}, senses: map[string]int{}, used: map[string]bool{},
	}
	conditions, err := tabular.ParseWhere(p.Map("where"))
	if err != nil {
		return nil, err
	}
	// Conditions on the table's own columns go first, so that a row they drop cannot fail a formula.
	var onDerived []tabular.Condition
	for _, condition := range conditions {
		if p.Map("derive").Get(condition.Column) != nil {
			onDerived = append(onDerived, condition)
		} else if f, err = f.filter(condition, p.Map("derive").Keys()); err != nil {
			return nil, err
		}
	}
	if err := f.derive(p.Map("derive")); err != nil {
		return nil, err
	}
	for _, condition := range onDerived {
		values := f.values[condition.Column]
		rows := slices.DeleteFunc(f.table.AllRows(), func(row int) bool { return !condition.HoldsNumber(values[row]) })
		if len(rows) == 0 {
			return nil, f.nothingLeft(condition.Column)
		}
		f = f.keep(rows)
	}
	for _, name := range p.Texts("columns") {
		if _, err := f.resolve(name); err != nil {
			return nil, diag.Key("columns", "columns: %v", err)
		}
	}
	return f, nil
}

func (f *frame) filter(condition tabular.Condition, derived []string) (*frame, error) {
	name, err := f.resolve(condition.Column, derived...)
	if err != nil {
		return nil, diag.Entry("where", condition.Column, "where: %v", err)
	}
	rows, err := condition.Keep(f.table.Column(name), f.table.AllRows())
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, f.nothingLeft(name)
	}
	if f = f.keep(rows); name == fileColumn {
		left := textKeys(f.table.Column(name).Texts()).labels
		f.labels = slices.DeleteFunc(f.labels, func(label string) bool { return !condition.HoldsText(label) && !slices.Contains(left, label) })
	}
	return f, nil
}

func (f *frame) nothingLeft(column string) error {
	const listed = 12
	values, _ := f.keys(column) // with none, the message only lacks its examples
	there := strings.Join(values.labels[:min(listed, len(values.labels))], ", ")
	if len(values.labels) > listed {
		there += " … " + values.labels[len(values.labels)-1]
	}
	return diag.Entry("where", column, "where leaves no rows: the values of %s are %s", column, there)
}

// keep returns a frame of the given rows.
func (f *frame) keep(rows []int) *frame {
	kept := *f
	kept.table, kept.values = f.table.Select(rows), map[string][]float64{}
	for name, values := range f.values {
		for _, row := range rows {
			kept.values[name] = append(kept.values[name], values[row])
		}
	}
	return &kept
}

func (f *frame) derive(entries param.Table) error {
	if len(entries) > maxFormulas {
		return diag.Key("derive", "derive has %d entries; the limit is %d", len(entries), maxFormulas)
	}
	for _, entry := range entries {
		if entry.Key == fileColumn {
			return diag.Entry("derive", entry.Key, "derive cannot replace the column %s; choose another name", fileColumn)
		}
		// Unset keys are still chosen by the column that this one replaces.
		f.used[entry.Key] = true
		parsed, err := f.measures("derive", param.Table{entry})
		if err != nil {
			return err
		}
		values, err := f.eval(parsed[0].formula)
		if err != nil {
			return err
		}
		f.senses[entry.Key] = parsed[0].formula.Sense(f.sense)
		f.values[entry.Key], f.derived = values, append(f.derived, parsed[0])
	}
	return nil
}

// resolve gives a column's name as the data spells it, and counts it as used.
func (f *frame) resolve(name string, alsoSuggest ...string) (string, error) {
	if f.values[name] != nil {
		return name, nil
	}
	if column := f.table.Column(name); column != nil {
		f.used[column.Name] = true
		return column.Name, nil
	}
	known := slices.Concat(f.derivedNames(), alsoSuggest, f.table.Names())
	return "", errors.New("the data has no column \"" + name + "\"" + diag.SuggestOrList(name, known))
}

func (f *frame) derivedNames() []string {
	var names []string
	for _, column := range f.derived {
		names = append(names, column.label)
	}
	return names
}

func (f *frame) usedColumns() []string {
	return slices.DeleteFunc(slices.Clone(f.table.Names()), func(name string) bool { return !f.used[name] })
}

// measures parses the entries of series or derive.
func (f *frame) measures(key string, entries param.Table) ([]measure, error) {
	if len(entries) > maxFormulas {
		return nil, diag.Key(key, "%s has %d entries; the limit is %d", key, len(entries), maxFormulas)
	}
	var parsed []measure
	var problems diag.List
	for _, entry := range entries {
		text, ok := param.Scalar(entry.Value)
		if !ok {
			problems = append(problems, diag.Entry(key, entry.Key, "%s: %q must be a column or a formula in quotes; a label with a dot goes in quotes too", key, entry.Key))
			continue
		}
		expression, err := f.parse(text)
		if err != nil {
			problems = append(problems, diag.Entry(key, entry.Key, "%s: in %q, %v", key, entry.Key, err))
		}
		parsed = append(parsed, measure{entry.Key, expression})
	}
	return parsed, problems.Err()
}

// parse reads a formula and checks its columns. One that is just a name needs no backticks.
func (f *frame) parse(text string) (*formula.Formula, error) {
	text = strings.TrimSpace(text)
	parsed, err := formula.Parse(text)
	if column := f.table.Column(text); f.values[text] != nil {
		return formula.Column(text), nil
	} else if column != nil && (strings.EqualFold(column.Name, text) || err != nil && !strings.ContainsAny(text, "+*`")) {
		parsed, err = formula.Column(column.Name), nil
	}
	if err != nil {
		return nil, err
	}
	for _, name := range parsed.Columns() {
		if _, err := f.resolve(name); err != nil {
			if near := diag.Suggest(text, f.table.Names()); near != "" && parsed.Name() == "" {
				return nil, errors.New("the data has no column \"" + text + "\"" + near)
			}
			return nil, err
		}
	}
	return parsed, nil
}

func (f *frame) eval(expression *formula.Formula) ([]float64, error) {
	columns := map[string][]float64{}
	for _, name := range expression.Columns() {
		if columns[name] == nil {
			var err error
			if columns[name], err = f.numbers(name); err != nil {
				return nil, err
			}
		}
	}
	return expression.Eval(f.table.Len(), func(name string) []float64 { return columns[name] }), nil
}

// numbers reads a column that is known to exist.
func (f *frame) numbers(name string) ([]float64, error) {
	if values := f.values[name]; values != nil {
		return values, nil
	}
	column := f.table.Column(name)
	summarised, standIn := f.standIns(column.Name)
	values := make([]float64, f.table.Len())
	for row := range values {
		from := column
		if !summarised.Missing(row) {
			from = standIn
		}
		value, err := from.Float(row)
		if err != nil && !isFailure(from.Text(row)) {
			return nil, err
		}
		values[row] = value
	}
	return values, nil
}

// standIns serves the rows for which a tool saved statistics and no samples. It gives a column
// that only those rows have, and the one with the statistic that aggregate asks for.
func (f *frame) standIns(name string) (summarised, standIn *tabular.Column) {
	if name != "time" || f.format != formats.Pytest && f.format != formats.Hyperfine {
		return nil, nil
	}
	for _, aggregate := range params.Find("aggregate").Choices {
		f.used[formats.StandIn(aggregate)] = true // a reader may pick any
	}
	if f.aggregate == "median" {
		return nil, nil
	}
	return f.table.Column(formats.StandIn("mean")), f.table.Column(formats.StandIn(f.aggregate))
}

func (f *frame) isNumeric(name string) bool {
	return f.values[name] != nil || f.table.Column(name).Numeric()
}

// meaning tells what a formula measures. The unit survives only a sum of columns that share it.
func (f *frame) meaning(expression *formula.Formula) formats.Meaning {
	var shared formats.Meaning
	terms := f.terms(expression)
	for i, term := range terms {
		var meaning formats.Meaning
		if column := f.table.Column(term.Name()); column != nil && f.values[term.Name()] == nil {
			meaning = formats.Explain(f.format, column.Name)
		}
		if i > 0 && meaning.Unit != shared.Unit {
			return formats.Meaning{}
		}
		shared = meaning
	}
	if isDerived := f.values[expression.Name()] != nil; isDerived || len(terms) > 1 || shared.Title == "" {
		shared.Title = expression.Name()
	}
	return shared
}

// sense is 1 for a column that is better when higher, -1 for the reverse, and 0 if that is unknown.
func (f *frame) sense(name string) int {
	if known, isDerived := f.senses[name]; isDerived {
		return known
	}
	switch meaning := formats.Explain(f.format, f.table.Column(name).Name); {
	case meaning.IsRate():
		return 1
	case meaning.Unit == "" || meaning.Unit == units.Bytes || meaning.Unit == units.Percent:
		return 0
	}
	return -1
}

// terms gives the parts of a sum, also when derive has given the sum a name.
func (f *frame) terms(expression *formula.Formula) []*formula.Formula {
	for _, column := range f.derived {
		if column.label == expression.Name() && !slices.Contains(column.formula.Columns(), column.label) {
			return column.formula.Terms()
		}
	}
	return expression.Terms()
}

func isFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
