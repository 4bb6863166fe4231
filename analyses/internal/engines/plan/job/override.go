//go:build !wasip1

package job

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
)

// null is the value of an override that clears a setting. It stays until all files are merged.
const null = "null"

var (
	// hydraOverride is a setting on the command line of NeMo, such as ++model.micro_batch_size=2 or ~model.optim.sched.
	hydraOverride = regexp.MustCompile(`^(~|\+{0,2})(?:training\.)?((?:model|trainer)\.[\w.]+)(=.*|` + shell.Unknown + `*)$`)
	// section starts the name of a setting in a configuration of NeMo or torchtitan.
	section = regexp.MustCompile(`^(model|trainer|training|parallelism|experimental|activation_checkpoint|compile|float8|quantize|optimizer)\.`)
)

// readOverride reads a word in Hydra's syntax. The setting has no name if the word is something else.
func readOverride(word string, at shell.Place) setting {
	match := hydraOverride.FindStringSubmatch(word)
	if match == nil {
		return setting{}
	}
	value, hasValue := strings.CutPrefix(match[3], "=")
	switch value = strings.Trim(value, `"'`); {
	case match[1] != "~" && !hasValue:
		return setting{}
	case match[1] == "~" && strings.Contains(value, shell.Unknown):
		value = shell.Unknown
	case match[1] == "~" || strings.EqualFold(value, null):
		value = null
	}
	return setting{written: match[2], Place: at, values: []string{value}}
}

func (s settings) hasOverride() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s)), section.MatchString)
}

func (s setting) isCleared() bool { return s.first() == null && s.doubt == "" }

// overlay adds the settings of a later file. One that clears a section removes all that was in it.
func (s settings) overlay(later settings) {
	for name := range s {
		for end := strings.LastIndex(name, "."); end > 0; end = strings.LastIndex(name[:end], ".") {
			if later[name[:end]].isCleared() {
				delete(s, name)
			}
		}
	}
	maps.Copy(s, later)
}

// clear removes the settings and sections that a later file sets to null.
func (s settings) clear(nulls settings) {
	s.overlay(nulls)
	maps.DeleteFunc(s, func(name string, _ setting) bool { return nulls.hasAny(name) })
}

// settled follows references again and drops the cleared settings, as Hydra does after it has applied all overrides.
func (s settings) settled() settings {
	f := flattener{entries: settings{}}
	for name, entry := range s {
		f.entries[name] = setting{values: []string{either(entry.doubt == "", cmp.Or(entry.hint, entry.first()), shell.Unknown)}}
	}
	all := maps.Clone(s)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if !section.MatchString(name) {
			continue
		}
		entry := s[name]
		if text := f.entries[name].first(); isReference(text) {
			// A target outside NeMo's sections is only in the file, which has already given its value.
			f.missed = false
			if value := f.resolve(text, name, 0); !f.missed {
				entry.hint, entry.values = text, []string{value}
			}
		}
		if all[name] = entry; entry.isCleared() {
			delete(all, name)
		}
	}
	return all
}
