package results

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

// unifySpellings gives labels that differ only in case, spacing or a final full stop their first
// spelling, so that "Float16" finds the baseline of "float16".
func (s *Set) unifySpellings() {
	unify := func(isWanted func(name string) bool) {
		labels := slices.DeleteFunc(slices.Clone(Labels), func(label Label) bool { return !isWanted(label.Name) })
		spellings := make([]spelling, len(labels))
		for id := range s.Runs {
			for i := range labels {
				if text := labels[i].Of(&s.Runs[id]); *text != "" {
					if first := spellings[i].of(*text); first != *text {
						*text = first
					}
				}
			}
		}
	}
	// Models take as long as all other labels together. Hardware stays in the author's own words, since values are named
	// after it.
	var models sync.WaitGroup
	models.Go(func() { unify(func(name string) bool { return name == "model" }) })
	unify(func(name string) bool { return name != "model" && name != "hardware" })
	models.Wait()
}

// A spelling finds the first spelling of each text.
type spelling struct {
	first        map[string]string // by text as written, and as folded
	last, answer string
}

func (s *spelling) of(text string) string {
	if text == s.last {
		return s.answer
	}
	if s.first == nil {
		s.first = map[string]string{}
	}
	if s.last, s.answer = text, s.first[text]; s.answer == "" {
		folded := tabular.FoldLabel(text)
		s.answer = cmp.Or(s.first[folded], text)
		s.first[text], s.first[folded] = s.answer, s.answer
	}
	return s.answer
}

// nameSetups drops the optional settings that never vary, and puts those that distinguish the runs of one model into
// each run's Setup. origins holds the files of the first runs.
func (s *Set) nameSetups(origins []string) {
	s.Settings = slices.DeleteFunc(s.Settings, func(setting Setting) bool {
		first := setting.Of(0)
		return (setting.optional || first == "") && !slices.ContainsFunc(setting.values, func(value string) bool { return value != first })
	})
	for _, setting := range s.Settings {
		if setting.optional && s.differs(setting.all(len(s.Runs)), func(r *model.Run) identity { return identity{r.Hardware, r.Model, r.Setup} }) {
			s.addToSetup(setting)
		}
	}
	if origins == nil {
		return
	}
	// Runs that are otherwise equal differ in something that only their file name records.
	origins = padded(origins, len(s.Runs), "")
	if s.settingIndex("file") < 0 && s.differs(origins, wholeIdentity) {
		file := Setting{Name: "file", values: fileLabels(origins)}
		s.Settings = append(s.Settings, file)
		s.addToSetup(file)
	}
}

// fileLabels returns the shortest ending of each path that distinguishes it from the others, without its extension.
func fileLabels(paths []string) []string {
	names := shortestEnds(slices.Compact(slices.Sorted(slices.Values(paths))))
	labels := make([]string, len(paths))
	for i, each := range paths {
		name := strings.TrimSuffix(names[each], ".gz")
		labels[i] = strings.TrimSuffix(name, path.Ext(name))
	}
	return labels
}

func wholeIdentity(r *model.Run) identity {
	return identity{r.Hardware, r.Model, r.Setup, r.Workload, r.Backend, r.DType, r.Optimization, r.Quantization}
}

// An identity is some of a run's labels.
type identity [8]string

// differs reports whether two runs of one identity have different values.
func (s *Set) differs(values []string, identify func(*model.Run) identity) bool {
	first := map[identity]string{}
	for id, value := range values {
		key := identify(&s.Runs[id])
		if other, ok := first[key]; !ok {
			first[key] = value
		} else if other != value {
			return true
		}
	}
	return false
}

func (s *Set) addToSetup(setting Setting) {
	prefix := setting.Name + "="
	if setting.Name == "file" || setting.Name == givenSetup {
		prefix = ""
	}
	extended := Memoized(func(parts [2]string) string { return joinLabel(parts[0], prefix+parts[1]) })
	for id, value := range setting.all(len(s.Runs)) {
		if value != "" {
			s.Runs[id].Setup = extended([2]string{s.Runs[id].Setup, value})
		}
	}
}

// givenSetup names the setting that holds a file's own setup column.
const givenSetup = "configuration"

// fillLabels names each experiment that has no name, and gives a label that only some runs have to the others too, so
// that a reader can select it.
func (s *Set) fillLabels() {
	given, lacking, backendVaries := make([]bool, len(Labels)), make([]bool, len(Labels)), false
	for id := range s.Runs {
		backendVaries = backendVaries || s.Runs[id].Backend != s.Runs[0].Backend
		for i := range Labels {
			if *Labels[i].Of(&s.Runs[id]) != "" {
				given[i] = true
			} else {
				lacking[i] = true
			}
		}
	}
	name := Memoized(func(parts [4]string) string { return joinLabel(parts[:]...) })
	for id := range s.Runs {
		if run := &s.Runs[id]; s.Experiments[id] == "" {
			parts := [4]string{"", run.DType, run.Quantization, run.Optimization}
			if backendVaries {
				parts[0] = run.Backend
			}
			s.Experiments[id] = name(parts)
		}
	}
	for i, label := range Labels {
		if !lacking[i] || !given[i] && label.Name != "arch" {
			continue
		}
		filler := Unknown
		if label.Name == "setup" {
			filler = "default"
		}
		for id := range s.Runs {
			if text := label.Of(&s.Runs[id]); *text == "" {
				*text = filler
			}
		}
	}
}
