package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
)

var anyList = &param.Spec{Kind: param.TextList}

// parseArguments reads key=value and table.key=value as the keys of a directive.
func parseArguments(e *engine.Engine, args []string) (typed param.Table, err error) {
	for _, arg := range args {
		key, text, ok := strings.Cut(arg, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, usagef("%q is not of the form key=value", arg)
		}
		key, inner, nested := strings.Cut(key, ".")
		spec := cmp.Or(e.Params.Find(key), directive.Keys.Find(key))
		if !nested {
			typed = assign(typed, key, spec, text)
			continue
		}
		if key == "sweep" {
			spec = anyList
		} else if spec != nil && spec.Kind != param.Paths {
			spec = nil
		}
		table, _ := typed.Get(key).(param.Table)
		typed = typed.With(param.Entry{Key: key, Value: assign(table, strings.Trim(inner, `"`), spec, text)})
	}
	return typed, nil
}

// assign sets a key. Repeated paths are appended, so that a second file never replaces the first.
func assign(table param.Table, key string, spec *param.Spec, text string) param.Table {
	value := param.ParseValue(spec, text)
	if text == "true" || text == "false" {
		value = text == "true"
	}
	if path, isPath := value.(string); isPath && spec != nil && spec.Kind == param.Paths {
		if _, err := os.Stat(path); err != nil && strings.Contains(path, ",") {
			value = param.ParseValue(anyList, path)
		}
		if earlier := table.Get(key); earlier != nil {
			value = append(param.List(earlier), param.List(value)...)
		}
	}
	return table.With(param.Entry{Key: key, Value: value})
}
