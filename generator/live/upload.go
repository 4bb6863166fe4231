package live

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/directive"
)

// computeUpload runs the directive on a reader's files. Beyond the usual controls, the reader gets
// one for each key that a message asks for: the files are there to be loaded again.
func (b *basis) computeUpload(asked map[string]string) *scenario {
	d := pointAt(b.directive, b.data.names)
	controls := d.Controls
	if d.Upload && !d.AskedLive {
		controls = d.Offered()
	}
	// A key that fixes a problem also removes its message, so each run starts from the usual controls.
	for {
		s := b.change(d, controls, asked)
		if s.problems == nil {
			s.fit()
		}
		s.wanted = s.keysAskedFor()
		more := slices.DeleteFunc(slices.Clone(s.wanted), func(key string) bool { return slices.Contains(controls, key) })
		controls = slices.Concat(controls, more)
		if !slices.ContainsFunc(more, func(key string) bool { _, isSet := asked[key]; return isSet }) {
			s.controls = controls
			s.chooseBaseline()
			return s
		}
	}
}

// pointAt gives the directive with the reader's files in place of the author's.
func pointAt(d directive.Directive, names []string) directive.Directive {
	for _, spec := range d.Engine.Params {
		if namesFiles(&spec) {
			d.Own = d.Own.Without(spec.Name)
			if d.Sweep.Get(spec.Name) != nil {
				d.Sweep, d.SweepValues = nil, nil
			}
		}
	}
	var data any = param.ListOf(names)
	if len(names) == 1 {
		data = names[0]
	}
	d.Own = d.Own.With(param.Entry{Key: "data", Value: data})
	return d
}

func namesFiles(spec *param.Spec) bool {
	return spec.Kind == param.Paths || slices.Contains(engine.DataKeys, spec.Name)
}

func (s *scenario) isBlamed(key string) bool {
	return slices.ContainsFunc(s.problems, func(problem diag.Diagnostic) bool { return blames(problem, key) })
}

// fit drops the author's keys that the engine's errors name, and then all the others, until the directive runs.
func (s *scenario) fit() {
	s.run()
	reason := s.problems
	var dropped []string
	for s.problems != nil {
		keys := slices.DeleteFunc(s.Own.Without("data").Keys(), s.isChanged)
		if s.Sweep != nil {
			keys = append(keys, "sweep")
		}
		if blamed := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !s.isBlamed(key) }); len(blamed) > 0 {
			keys = blamed
		} else if len(keys) == 0 || slices.ContainsFunc(s.controls, func(key string) bool { return s.isChanged(key) && s.isBlamed(key) }) {
			return
		}
		if s.Own = s.Own.Without(keys...); slices.Contains(keys, "sweep") {
			s.Sweep, s.SweepValues = nil, nil
		}
		dropped = append(dropped, keys...)
		s.run()
	}
	if dropped != nil {
		s.remarks.Warn("This page's settings do not all fit your data, so it is shown without %s: %s",
			strings.Join(dropped, ", "), strings.ReplaceAll(reason.Error(), "\n", "; "))
	}
}

// advisedKeys finds the keys in such advice as "set x or y" and `decimal = ","`.
var advisedKeys = regexp.MustCompile(`\b(?:[Ss]et|[Ww]ith|[Uu]se|[Aa]dd) (\w+)(?:(?:,| or| and) (\w+))?|(\w+) = `)

func advises(message, key string) bool {
	return slices.ContainsFunc(advisedKeys.FindAllStringSubmatch(message, -1), func(match []string) bool { return slices.Contains(match[1:], key) })
}

// keysAskedFor lists the keys that the problems name, or that they or the notices recommend.
func (s *scenario) keysAskedFor() (keys []string) {
	var messages []string
	if s.problems != nil {
		messages = append(messages, s.problems.Error())
	} else {
		for _, notice := range s.report.Notices {
			messages = append(messages, notice.Text)
		}
	}
	text := strings.Join(messages, "\n")
	for _, spec := range s.Engine.Params {
		if !namesFiles(&spec) && !spec.File && (s.isBlamed(spec.Name) || advises(text, spec.Name)) {
			keys = append(keys, spec.Name)
		}
	}
	return keys
}

var soundsOlder = regexp.MustCompile(`(?i)(^|[^a-z])(base(line)?|before|old|main|master|ref(erence)?|prev(ious)?)($|[^a-z])`)

// chooseBaseline compares several files with the one whose name says it is older, or else the first.
func (s *scenario) chooseBaseline() {
	at := slices.IndexFunc(s.Engine.Params, func(spec param.Spec) bool { return spec.Baseline })
	if at < 0 || len(s.data.names) < 2 || s.problems != nil {
		return
	}
	key := s.Engine.Params[at].Name
	if s.isChanged(key) || s.Own.Get(key) != nil {
		return
	}
	file := s.data.names[max(0, slices.IndexFunc(s.data.names, soundsOlder.MatchString))]
	choices := s.report.Hints[key].Choices
	for !slices.Contains(choices, file) && path.Ext(file) != "" { // a series may be named without the extensions
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	if !slices.Contains(choices, file) {
		return
	}
	compared := *s
	compared.set(key, file)
	if compared.run(); compared.problems == nil {
		*s = compared
	}
}

// filesAtFault names the reader's files that the problems speak of, or else all of them.
func (s *scenario) filesAtFault() string {
	message := s.problems.Error()
	names := slices.DeleteFunc(slices.Clone(s.data.names), func(name string) bool { return !strings.Contains(message, name) })
	if len(names) == 0 {
		names = s.data.names
	}
	if len(names) <= 2 {
		return strings.Join(names, " and ")
	}
	return names[0] + " and " + units.Count(len(names)-1, "more file")
}
