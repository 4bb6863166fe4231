package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
)

// presetReader merges each preset with those that it uses.
type presetReader struct {
	written  param.Table
	merged   directive.Presets
	problems diag.List
}

func (s *Site) setPresets(written param.Table) diag.List {
	reader := presetReader{written: written, merged: directive.Presets{}}
	for _, name := range written.Keys() {
		reader.merge([]string{name})
	}
	s.Presets = reader.merged
	return reader.problems
}

func (r *presetReader) fault(preset, key, format string, args ...any) {
	r.problems = append(r.problems, diag.Diagnostic{Key: []string{"presets", preset, key}, Message: fmt.Sprintf(format, args...)})
}

// merge resolves the last preset of a chain in which each uses the next.
func (r *presetReader) merge(chain []string) param.Table {
	name := chain[len(chain)-1]
	if merged, done := r.merged[name]; done {
		return merged
	}
	own, ok := r.written.Get(name).(param.Table)
	if !ok {
		r.fault(name, "", "presets.%s must be a table; put its keys under [presets.%[1]s]", name)
	}
	merged := param.Table{}
	for _, item := range param.List(own.Get("use")) {
		switch used, _ := param.Scalar(item); {
		case slices.Contains(chain, used):
			r.fault(name, "use", "presets use each other in a cycle: %s → %s; remove one use", strings.Join(chain, " → "), used)
		case r.written.Get(used) == nil:
			r.fault(name, "use", "there is no preset %q%s", used, diag.SuggestOrList(used, r.written.Keys()))
		default:
			merged = merged.With(r.merge(append(slices.Clone(chain), used))...)
		}
	}
	for _, entry := range own.Without("use") {
		if fault := checkPresetEntry(name, entry); fault != "" {
			r.fault(name, entry.Key, "%s", fault)
		} else {
			merged = merged.With(param.Entry{Key: entry.Key, Value: entry.Value})
		}
	}
	r.merged[name] = merged
	return merged
}

// checkPresetEntry accepts a key that at least one engine accepts.
func checkPresetEntry(preset string, entry param.Entry) (fault string) {
	var known []string
	for _, e := range analyses.Engines {
		known = append(known, e.Params.Names()...)
		if spec := e.Params.Find(entry.Key); spec != nil {
			_, err := spec.Check(entry.Value)
			if err == nil {
				return ""
			}
			fault = fmt.Sprintf("%s %v", entry.Key, err)
		}
	}
	switch {
	case fault != "":
		return fault
	case Keys.Find(entry.Key) != nil:
		return fmt.Sprintf("%q comes after [presets.%s], so it is part of that preset; move it above the first [table]", entry.Key, preset)
	case directive.Keys.Find(entry.Key) != nil:
		return fmt.Sprintf("a preset cannot pass %q; write it in the directive", entry.Key)
	}
	return fmt.Sprintf("unknown key %q in preset %s: no engine has it%s", entry.Key, preset, diag.Suggest(entry.Key, known))
}
