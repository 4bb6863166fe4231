package live

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/directive"
)

// everyChoice is the Auto of a list that, while unset, stands for all its choices.
const everyChoice = "all"

// textOf writes a value as plainly as param.ParseValue can read it back.
func textOf(spec *param.Spec, value any) string {
	if value == nil {
		return ""
	}
	if _, isTable := value.(param.Table); isTable {
		return param.Format(value)
	}
	if texts, ok := value.([]string); ok {
		value = param.ListOf(texts)
	}
	var items []string
	for _, item := range param.List(value) {
		text, _ := param.Scalar(item)
		items = append(items, text)
	}
	plain := strings.Join(items, ",")
	if spec.Kind == param.Int || spec.Kind == param.Float || spec.Kind == param.Bool {
		return plain
	}
	if read, err := spec.Check(param.ParseValue(spec, plain)); err == nil && param.Format(read) == param.Format(value) {
		return plain
	}
	return param.Format(value)
}

// checked gives a raw value as a Set would hold it, and whether it is valid.
func checked(spec *param.Spec, value any) (any, bool) {
	if value == nil {
		value = spec.Default
	}
	if value == nil {
		return nil, true
	}
	value, err := spec.Check(value)
	return value, err == nil
}

// isSame tells whether two raw values mean the same. A form cannot order a list's choices.
func isSame(spec *param.Spec, a, b any) bool {
	a, aValid := checked(spec, a)
	b, bValid := checked(spec, b)
	if spec.Kind == param.TextList && a != nil && b != nil {
		return aValid && bValid && slices.Equal(slices.Sorted(slices.Values(texts(a))), slices.Sorted(slices.Values(texts(b))))
	}
	return aValid && bValid && param.Format(a) == param.Format(b)
}

// isUnchanged is isSame for a parameter of d. Where files fill the unset ones, even the default is a change.
func isUnchanged(d *directive.Directive, spec *param.Spec, value, before any) bool {
	return isSame(spec, value, before) && ((value == nil) == (before == nil) || !d.Engine.Params.Defers(d.Own))
}

func texts(list any) []string {
	if typed, ok := list.([]string); ok {
		return typed
	}
	var all []string
	for _, item := range param.List(list) {
		text, _ := param.Scalar(item)
		all = append(all, text)
	}
	return all
}

func choicesOf(spec *param.Spec, hint report.Hint) []string {
	if hint.Choices != nil {
		return hint.Choices
	}
	return spec.Choices
}

// directiveText writes the scenario as a fenced block that needs nothing else of its page.
func directiveText(d *directive.Directive) string {
	var keys param.Table
	add := func(from param.Table, names ...string) {
		for _, name := range names {
			keys = append(keys, param.Entry{Key: name, Value: from.Get(name)})
		}
	}
	add(d.Written, "id", "title")
	for i := range d.Engine.Params {
		spec := &d.Engine.Params[i]
		if own := d.Own.Get(spec.Name); d.Written.Get(spec.Name) != nil || !isUnchanged(d, spec, own, nil) {
			value, _ := checked(spec, own)
			keys = append(keys, param.Entry{Key: spec.Name, Value: value})
		}
	}
	if d.Sweep != nil {
		add(d.Written, "sweep", "sweep_values")
	}
	add(d.Written, "show", "live", "upload")
	return "```" + d.Engine.Name + "\n" + keys.TOML() + "```\n"
}

// withoutNoise drops the last digits of a computed number, which would show in its field.
func withoutNoise(number float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 12, 64), 64) // it reads all that it writes
	return rounded
}
