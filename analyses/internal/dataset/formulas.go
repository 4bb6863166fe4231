package dataset

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
)

// Formulas parses the entries of a key such as `derive`.
func (f *Frame) Formulas(key string, entries param.Table) ([]Formula, error) {
	if len(entries) > MaxFormulas {
		return nil, diag.Key(key, "%s has %d entries; the limit is %d", key, len(entries), MaxFormulas)
	}
	var parsed []Formula
	var problems diag.List
	for _, entry := range entries {
		text, ok := param.Scalar(entry.Value)
		if !ok {
			problems = append(problems, diag.Entry(key, entry.Key, "%s: %q must be a column or a formula in quotes; a label with a dot goes in quotes too", key, entry.Key))
			continue
		}
		expression, err := f.Parse(text)
		if err != nil {
			problems = append(problems, diag.Entry(key, entry.Key, "%s: in %q, %v", key, entry.Key, err))
		}
		parsed = append(parsed, Formula{entry.Key, expression})
	}
	return parsed, problems.Err()
}

// Parse reads a formula and checks its columns. One that is just a name needs no backticks.
func (f *Frame) Parse(text string) (*formula.Formula, error) {
	text = strings.TrimSpace(text)
	parsed, err := formula.Parse(text)
	if column := f.cells.Column(text); f.IsDerived(text) {
		return formula.Column(text), nil
	} else if column != nil && (strings.EqualFold(column.Name, text) || err != nil && !strings.ContainsAny(text, "+*`")) {
		parsed, err = formula.Column(column.Name), nil
	}
	if err != nil {
		return nil, err
	}
	for _, name := range parsed.Columns() {
		if _, err := f.Resolve(name); err != nil {
			if near := diag.Suggest(text, f.cells.Names()); near != "" && parsed.Name() == "" {
				return nil, errors.New("the data has no column \"" + text + "\"" + near)
			}
			return nil, err
		}
	}
	return parsed, nil
}

// Eval gives a formula's value in each row. The terms of a sum are converted to the first one's unit.
func (f *Frame) Eval(expression *formula.Formula) ([]float64, error) {
	unit := ""
	if len(expression.Terms()) > 1 {
		unit = f.Meaning(expression).Unit
	}
	columns := map[string][]float64{}
	for _, name := range expression.Columns() {
		if columns[name] == nil {
			values, err := f.Numbers(name)
			if err != nil {
				return nil, err
			}
			columns[name] = Converted(values, f.Describe(name).Unit, unit)
		}
	}
	return expression.Eval(f.Len(), func(name string) []float64 { return columns[name] }), nil
}

// Converted gives values in another unit, or as they are if the two units do not convert.
func Converted(values []float64, from, to string) []float64 {
	convert, ok := vocabulary.Conversion(from, to)
	if !ok || from == to {
		return values
	}
	converted := make([]float64, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

// Meaning says what a formula measures. Only a sum of columns of one quantity keeps its unit. More formulas keep a
// direction: for example, 1 / time is better when higher.
func (f *Frame) Meaning(expression *formula.Formula) vocabulary.Meaning {
	var shared vocabulary.Meaning
	terms := f.Terms(expression)
	for i, term := range terms {
		var meaning vocabulary.Meaning
		if term.Name() != "" && !f.IsDerived(term.Name()) {
			meaning = f.Describe(term.Name()).Meaning
		}
		if i == 0 {
			shared = meaning
		} else if _, converts := vocabulary.Conversion(meaning.Unit, shared.Unit); !converts {
			shared = vocabulary.Meaning{}
			break
		}
	}
	shared.Better = vocabulary.Direction(expression.Sense(f.sense))
	if f.IsDerived(expression.Name()) || len(terms) > 1 || shared.Title == "" {
		shared.Title = expression.Name()
	}
	if f.IsDerived(expression.Name()) { // the formula's label is interpreted like a heading
		if named := vocabulary.Read(expression.Name()); named.Role == vocabulary.Measure || named.Role == vocabulary.Ratio {
			shared.Unit, shared.Better = cmp.Or(shared.Unit, named.Unit), cmp.Or(named.Better, shared.Better)
		}
	}
	return shared
}

func (f *Frame) sense(name string) int {
	if known, isDerived := f.senses[name]; isDerived {
		return known
	}
	return int(f.Describe(name).Better)
}

// Terms gives the parts of a sum, also when `derive` has given the sum a name.
func (f *Frame) Terms(expression *formula.Formula) []*formula.Formula {
	for _, column := range f.derived {
		if column.Label == expression.Name() && !slices.Contains(column.Columns(), column.Label) {
			return column.Terms()
		}
	}
	return expression.Terms()
}
