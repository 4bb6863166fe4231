package benchmark

import (
	"errors"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/param"
)

// A study is everything computed for one directive, before any of it is worded or drawn.
type study struct {
	*plan
	keys   param.Set // with the recipe's
	data   *dataset
	frame  *frame
	curves *curveSet
	// shown is what the series block holds: curves, or under a recipe its own panel.
	shown      *curveSet
	panelTitle string
	versus     *comparison // nil without a baseline
	bold       []int       // among the series of shown
	mixed      []string
}

func newStudy(p param.Set, d *dataset) (s *study, err error) {
	s = &study{data: d}
	if p, err = withRecipe(p); err != nil {
		return nil, err
	}
	s.keys = p
	if s.frame, err = newFrame(p, d); err != nil {
		return nil, err
	}
	if s.plan, err = newPlan(p, d, s.frame); err != nil {
		return nil, err
	}
	if s.curves, err = gather(s.frame, s.plan); err != nil {
		return nil, err
	}
	if s.shown = s.curves; p.Has("recipe") {
		if s.shown, err = s.switchbackPanel(p); err != nil {
			return nil, err
		}
	}
	if s.guessed && !p.Has("y_scale") {
		s.yLog = s.curves.needsLogAxis()
	}
	s.mixed = s.curves.mixedParameters()
	s.versus, err = newComparison(p, d, s.curves)
	return s, errors.Join(err, s.chooseBold())
}

func (s *study) chooseBold() (err error) {
	if s.keys.Has("emphasis") {
		s.bold, err = findSeries("emphasis", s.keys.Texts("emphasis"), s.shown.series)
		return err
	}
	for i, m := range s.shown.measures {
		terms := s.frame.terms(m.formula)
		if s.seriesBy == "" && len(terms) > 1 && slices.ContainsFunc(terms, func(term *formula.Formula) bool { return s.seriesOf(term) >= 0 }) {
			s.bold = append(s.bold, i)
		}
	}
	return nil
}

// seriesOf finds the measure that is just this term of a sum, or gives -1.
func (s *study) seriesOf(term *formula.Formula) int {
	return slices.IndexFunc(s.shown.measures, func(m measure) bool { return m.formula.Text == term.Text })
}

// hasRepeats reports whether the rows that share a point measure the same thing again, so that
// their spread is noise. The terms of a sum and the recipe's two directions do not.
func (s *study) hasRepeats() bool { return s.aggregate != model.Sum && !s.keys.Has("recipe") }
