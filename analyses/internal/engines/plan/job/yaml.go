//go:build !wasip1

package job

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
)

// Bounds on a YAML file once its aliases and references are followed.
const (
	maxEntries = 50_000
	maxNesting = 24
	maxName    = 300
)

var (
	yamlFault = regexp.MustCompile(`line (\d+): (.*)`)
	// reference matches ${model.tp}, ${.tp}, ${TP:-2}, ${TP:2} and ${oc.env:TP,2}.
	reference = regexp.MustCompile(`^\$\{(?:oc\.env:)?([\w.]+)(?:(?::-?|,\s*)([\w.]+))?\}$`)
	// calculation matches NeMo's ${multiply:4, ${.hidden_size}}.
	calculation = regexp.MustCompile(`^\$\{(multiply|int_div|divide_floor|divide_ceil):\s*(\d+|\$\{[^{}]*\})\s*,\s*(.*?)\s*\}$`)
)

// readYAML gives each value of a YAML or JSON text by its dotted path, and the nulls apart from the others.
func readYAML(start shell.Place, text string, isJSON bool) (values, nulls settings, err error) {
	format := "YAML"
	if isJSON {
		format, text = "JSON", strings.ReplaceAll(jsonComment.ReplaceAllString(text, "$1"), "\t", " ")
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		line, reason := 0, strings.TrimPrefix(err.Error(), "yaml: ")
		if match := yamlFault.FindStringSubmatch(reason); match != nil {
			line, _ = strconv.Atoi(match[1]) // only digits
			reason = match[2]
		}
		return nil, nil, diag.At(start.File, line, "invalid %s: %s; correct it, or %s", format, reason, byHand)
	}
	f := flattener{entries: settings{}, nulls: settings{}, start: start}
	for _, root := range document.Content {
		f.walk(root, "", "", root.Line, 0)
	}
	if f.visits > maxEntries {
		return nil, nil, diag.At(start.File, 0, "has more than %d entries, or nests them too deeply; name the job's own configuration", maxEntries)
	}
	resolved := maps.Clone(f.entries)
	for _, path := range slices.Sorted(maps.Keys(f.entries)) {
		if s := f.entries[path]; isReference(s.first()) {
			s.hint, s.values = s.first(), []string{f.resolve(s.first(), path, 0)}
			if resolved[path] = s; s.first() == null {
				delete(resolved, path)
			}
		}
	}
	return resolved, f.nulls, nil
}

// jsonComment matches the comments that DeepSpeed's parser allows.
var jsonComment = regexp.MustCompile(`(?m)(^|\s)//.*$`)

type flattener struct {
	entries settings
	nulls   settings
	start   shell.Place
	visits  int
	missed  bool // a reference named an entry that is not there
}

func (f *flattener) walk(node *yaml.Node, path, key string, line, depth int) {
	if f.visits++; depth > maxNesting {
		f.visits += maxEntries
	}
	if f.visits > maxEntries || len(path) > maxName {
		return
	}
	s := setting{written: key, Place: shell.Place{File: f.start.File, Line: f.start.Line + line}}
	switch node.Kind {
	case yaml.AliasNode:
		f.walk(node.Alias, path, key, line, depth+1)
	case yaml.MappingNode:
		for _, merged := range []bool{true, false} { // an entry of its own wins over a merged one
			for i := 0; i+1 < len(node.Content); i += 2 {
				name, value := node.Content[i], node.Content[i+1]
				switch {
				case merged != (name.Value == "<<"):
				case !merged:
					f.walk(value, strings.TrimPrefix(path+"."+canonical(name.Value), "."), name.Value, name.Line, depth+1)
				case value.Kind == yaml.SequenceNode:
					for _, each := range slices.Backward(value.Content) {
						f.walk(each, path, key, line, depth+1)
					}
				default:
					f.walk(value, path, key, line, depth+1)
				}
			}
		}
	case yaml.SequenceNode:
		for _, item := range node.Content[:min(len(node.Content), 2048)] {
			s.values = append(s.values, item.Value)
		}
		if f.visits += len(s.values) / 16; s.values != nil {
			f.entries[path] = s
		}
	case yaml.ScalarNode:
		s.values = []string{node.Value}
		if f.entries[path] = s; node.Tag == "!!null" || node.Value == "None" {
			delete(f.entries, path)
			s.values = []string{null}
			f.nulls[path] = s
		}
	}
}

// resolve works out a value at a path that refers to other entries, or to a variable with a default.
func (f *flattener) resolve(value, path string, depth int) string {
	if !isReference(value) {
		return value
	}
	if f.visits++; depth > maxNesting || f.visits > 2*maxEntries || len(value) > maxName {
		return shell.Unknown
	}
	if match := calculation.FindStringSubmatch(value); match != nil {
		a, errA := strconv.ParseInt(f.resolve(match[2], path, depth+1), 10, 32)
		b, errB := strconv.ParseInt(f.resolve(match[3], path, depth+1), 10, 32)
		if errA != nil || errB != nil || b <= 0 {
			return shell.Unknown
		}
		return fmt.Sprint(either(match[1] == "multiply", a*b, (a+either(match[1] == "divide_ceil", b-1, 0))/b))
	}
	match := reference.FindStringSubmatch(value)
	if match == nil {
		return shell.Unknown
	}
	target := strings.TrimLeft(match[1], ".")
	if up := len(match[1]) - len(target); up > 0 {
		parents := strings.Split(path, ".")
		target = strings.Join(append(parents[:max(0, len(parents)-up)], target), ".")
	}
	for _, name := range []string{target, strings.TrimPrefix(target, "training."), "ENV_VARS." + target} {
		if s, ok := f.entries[name]; ok {
			return f.resolve(s.first(), name, depth+1)
		}
	}
	f.missed = true
	return cmp.Or(match[2], shell.Unknown)
}

// isReference also holds for OmegaConf's mark of a value that must be given at the start.
func isReference(value string) bool { return strings.Contains(value, "$") || value == "???" }
