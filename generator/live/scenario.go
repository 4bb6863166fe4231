package live

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/directive"
)

// A basis is what a reader's changes to one figure apply to.
type basis struct {
	directive directive.Directive
	setup     *setup
	data      *store
	last      func() shown
}

// A scenario is a directive with a reader's changes, and what came of running it.
type scenario struct {
	directive.Directive
	data     *store
	controls []string
	changes  map[string]string // those that are allowed and make a difference
	wanted   []string          // the keys that a message about the reader's files asks for
	remarks  report.Answer     // notices of our own

	problems diag.List
	outcome  *directive.Outcome // nil if there are problems, as is the report
	report   *report.Report
}

func (b *basis) compute(asked map[string]string) (s *scenario) {
	if b.data.names != nil {
		return b.computeUpload(asked)
	}
	if s = b.change(b.directive, b.directive.Controls, asked); s.problems == nil {
		s.run()
	}
	// The figure is not what the link's sender saw, if some of the link's changes have no control.
	ignored := 0
	for name := range asked {
		if !slices.Contains(s.controls, name) {
			ignored++
		}
	}
	if ignored > 0 {
		s.remarks.Warn("Ignored %s in the link that readers cannot change here.", units.Count(ignored, "setting"))
	}
	return s
}

func (s *scenario) run() {
	var err error
	s.outcome, s.report, err = s.Run(directive.Scope{}, s.data.loader(s.Engine))
	s.problems = diag.From(err)
}

func (s *scenario) isChanged(name string) bool {
	_, ok := s.changes[name]
	return ok
}

func (s *scenario) set(name string, value any) {
	s.Own = s.Own.With(param.Entry{Key: name, Value: value})
}

// change applies to a directive those of the changes that there are controls for.
func (b *basis) change(d directive.Directive, controls []string, asked map[string]string) *scenario {
	s := &scenario{Directive: d, data: b.data, controls: controls, changes: map[string]string{}}
	for _, name := range controls {
		text, ok := asked[name]
		if !ok {
			continue
		}
		if len(text) > MaxValueBytes {
			s.problems = append(s.problems, diag.Key(name, "%s is longer than %s, which is the limit", name, units.Format(MaxValueBytes, units.Bytes)))
			continue
		}
		spec := d.Engine.Params.Find(name)
		value := param.ParseValue(spec, text)
		if spec.Kind == param.TextList && spec.Auto == everyChoice && value != nil && isSame(spec, value, choicesOf(spec, b.last().answer.Hints[name])) {
			value, text = nil, ""
		}
		// Some keys would change if they were unset, so for them even the old value counts as a change.
		_, isWholeAsked := asked[spec.PartOf]
		if isWholeAsked && value != nil || spec.Baseline && len(b.data.names) > 1 || !isUnchanged(&d, spec, value, d.Own.Get(name)) {
			s.changes[name] = text
			s.set(name, value)
		}
	}
	for _, name := range controls {
		if s.isChanged(name) {
			s.moveParts(name, b.setup)
		}
	}
	return s
}

// moveParts scales the parts of a changed number that nobody has set, so that all add up to it.
func (s *scenario) moveParts(whole string, page *setup) {
	number := func(spec *param.Spec) float64 {
		value, _ := checked(spec, s.Own.Get(spec.Name)) // an invalid one fails the run
		number, _ := param.Number(value)
		return number
	}
	var free []*param.Spec
	left, freeSum := number(s.Engine.Params.Find(whole)), 0.0
	for i := range s.Engine.Params {
		switch part := &s.Engine.Params[i]; {
		case part.PartOf != whole:
		case s.isChanged(part.Name) || page.sets(part.Name):
			left -= number(part)
		default:
			free, freeSum = append(free, part), freeSum+number(part)
		}
	}
	for _, part := range free {
		if moved, err := part.Check(withoutNoise(left * number(part) / freeSum)); err == nil {
			s.set(part.Name, moved)
		}
	}
}
