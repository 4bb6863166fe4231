package directive

import (
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
)

// tolerance is relative. It ignores the last digits, which differ between processors.
const tolerance = 1e-9

// An Expectation is one entry of `expect`: a value to equal, or bounds.
type Expectation struct {
	Name     string
	key      []string
	equal    any
	min, max float64
}

func (d *Directive) readExpect(prefix string, table param.Table, key []string) (problems diag.List) {
	for _, entry := range table {
		want := Expectation{Name: prefix + entry.Key, key: append(slices.Clone(key), entry.Key), min: math.Inf(-1), max: math.Inf(1)}
		fault := ""
		switch value := entry.Value.(type) {
		case param.Table:
			if len(value) > 0 && value.Get("min") == nil && value.Get("max") == nil {
				problems = append(problems, d.readExpect(want.Name+".", value, want.key)...)
				continue
			}
			fault = want.readBounds(value)
		case []any:
			fault = "must be a number, text, true, false or { min = …, max = … }, not a list"
		default:
			want.equal = value
		}
		if fault != "" {
			problems = append(problems, diag.Diagnostic{Key: want.key, Message: "expect." + want.Name + " " + fault})
		} else {
			d.Expect = append(d.Expect, want)
		}
	}
	return problems
}

func (e *Expectation) readBounds(bounds param.Table) (fault string) {
	for _, bound := range bounds {
		number, ok := param.Number(bound.Value)
		switch {
		case bound.Key != "min" && bound.Key != "max":
			return "takes only min and max, not " + bound.Key
		case !ok:
			return "needs a number for " + bound.Key + ", not " + param.Format(bound.Value)
		case bound.Key == "min":
			e.min = number
		default:
			e.max = number
		}
	}
	if len(bounds) == 0 || e.min > e.max {
		return "needs a min, a max, or a min below a max"
	}
	return ""
}

// CheckExpectations reports each value that is missing or not as expected.
func (d *Directive) CheckExpectations(outcome *Outcome) (problems diag.List) {
	for _, want := range d.Expect {
		message := "expected " + want.Name + " to be " + want.describe(param.Format)
		switch got, ok := outcome.Lookup(want.Name); {
		case !ok:
			message += ", but there is no such value" + diag.SuggestOrList(want.Name, outcome.Values().Keys())
		case got.Value == nil:
			message += ", but it is missing"
		case !want.holds(got.Value):
			message += ", but it is " + param.Format(got.Value)
		default:
			continue
		}
		problems = append(problems, diag.Diagnostic{Key: want.key, Message: message})
	}
	return problems
}

// BrokenAssumptions tells a reader which expectations their scenario does not meet.
func (d *Directive) BrokenAssumptions(outcome *Outcome) (sentences []string) {
	for _, want := range d.Expect {
		got, _ := outcome.Lookup(want.Name)
		if want.holds(got.Value) {
			continue
		}
		write := func(value any) string { return units.Any(value, got.Unit, units.Auto) }
		if _, isBoolean := want.equal.(bool); isBoolean {
			write = param.Format
		}
		now := "missing"
		if got.Value != nil {
			now = write(got.Value)
		}
		sentences = append(sentences, "The author assumed that "+want.Name+" is "+want.describe(write)+", but it is now "+now+".")
	}
	return sentences
}

func (e *Expectation) holds(value any) bool {
	number, isNumber := units.Number(value)
	switch {
	case e.equal == nil:
		return isNumber && (number >= e.min || near(number, e.min)) && (number <= e.max || near(number, e.max))
	case isNumber:
		want, ok := param.Number(e.equal)
		return ok && near(number, want)
	}
	got, ok := param.Scalar(value)
	want, _ := param.Scalar(e.equal)
	return ok && got == want
}

func near(a, b float64) bool { return math.Abs(a-b) <= tolerance*max(math.Abs(a), math.Abs(b)) }

func (e *Expectation) describe(write func(any) string) string {
	if e.equal != nil {
		return write(e.equal)
	}
	var bounds []string
	if !math.IsInf(e.min, 0) {
		bounds = append(bounds, "at least "+write(e.min))
	}
	if !math.IsInf(e.max, 0) {
		bounds = append(bounds, "at most "+write(e.max))
	}
	return strings.Join(bounds, " and ")
}
