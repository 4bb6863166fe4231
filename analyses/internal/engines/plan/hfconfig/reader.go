package hfconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

type keys = map[string]any

// A reader fills a Model from the keys of a file, and collects what is wrong with them.
type reader struct {
	Model
	file             string
	text             []byte
	values, defaults keys
	problems         diag.List
	uncountable      bool
}

// find gives the first of the keys that has a value. A family's default applies only
// if the file has none of them, not even as null.
func (r *reader) find(names ...string) (name string, value any, isDefault bool) {
	written := false
	for _, name := range names {
		value, present := r.values[name]
		if written = written || present; value != nil {
			return name, value, false
		}
	}
	for _, name := range names {
		if value := r.defaults[name]; value != nil && !written {
			return name, value, true
		}
	}
	return "", nil, false
}

// size reads the first of the keys that has a value, or gives 0.
func (r *reader) size(names ...string) int {
	name, value, isDefault := r.find(names...)
	if value == nil {
		return 0
	}
	number, ok := param.Number(value)
	if !ok || number != math.Trunc(number) || number < 0 || number > math.MaxInt32 {
		if !r.uncountable {
			r.refuse(name, "a whole number")
		}
		return 1 // so that it is not reported as missing too
	}
	if note := fmt.Sprint(name, " = ", value); isDefault && !slices.Contains(r.Defaults, note) {
		r.Defaults = append(r.Defaults, note)
	}
	return int(number)
}

// required is size for a key that the plan's key of that name can stand in for.
func (r *reader) required(planKey string, names ...string) int {
	size := r.size(names...)
	if size == 0 {
		r.need(fmt.Sprintf("has no %q above 0", names[0]), planKey)
	}
	return size
}

func (r *reader) flag(names ...string) bool {
	name, value, _ := r.find(names...)
	flag, ok := value.(bool)
	if !ok && value != nil {
		r.refuse(name, "true or false")
	}
	return flag
}

// list gives the first of the keys that is a list, with its items as text.
func (r *reader) list(names ...string) (name string, items []string) {
	for _, name := range names {
		if list, ok := r.values[name].([]any); ok {
			items = make([]string, len(list))
			for i, item := range list {
				items[i] = fmt.Sprint(item)
			}
			return name, items
		}
	}
	return "", nil
}

func (r *reader) refuse(name, wanted string) {
	written, _ := json.Marshal(r.values[name]) // it came from JSON
	problem := diag.At(r.file, r.line(bytes.Index(r.text, []byte(`"`+name+`"`))), "%s must be %s, not %.40s", name, wanted, written)
	if !slices.ContainsFunc(r.problems, func(earlier diag.Diagnostic) bool { return earlier.Message == problem.Message }) {
		r.problems = append(r.problems, problem)
	}
}

func (r *reader) line(offset int) int {
	return 1 + bytes.Count(r.text[:max(0, min(offset, len(r.text)))], []byte("\n"))
}
