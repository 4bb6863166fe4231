package benchmark

import (
	"cmp"
	"errors"
	"slices"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
)

// An analysis is everything computed for one directive, before any of it is worded or drawn.
type analysis struct {
	frame   *dataset.Frame
	studies []*study // one for each measure; there is at least one
}

// A study is one measure: its curves, and what they are compared with.
type study struct {
	*plan
	keys   param.Set // with the recipe's
	frame  *dataset.Frame
	curves *curveSet
	// shown is what the series block holds: curves, or under a recipe its own panel.
	shown      *curveSet
	panelTitle string
	versus     *comparison // nil without a baseline
	tracks     []*track    // with history
	commits    []string    // likewise, for each x
	bold       []int       // among the series of shown
	mixed      []string
	xMeaning   vocabulary.Meaning
	siblings   int // the studies of the analysis, this one included
}

func newAnalysis(p param.Set, table *dataset.Table) (a *analysis, err error) {
	a = &analysis{}
	if p, err = withRecipe(p); err != nil {
		return nil, err
	}
	if a.frame, err = dataset.NewFrame(p, table); err != nil {
		return nil, err
	}
	whole, err := newPlan(p, a.frame)
	if err != nil {
		return nil, err
	}
	studies := splitByMeasure(p, a.frame, whole)
	if len(studies) == 0 {
		return nil, diag.Key("where", "the rows name more than %d metrics, which is the limit; keep some of them with where", dataset.MaxFormulas)
	}
	var empty error
	for _, s := range studies {
		err := s.compute(a.studies == nil)
		switch none, isEmpty := errors.AsType[noNumbers](err); {
		case isEmpty && whole.guessed:
			empty = cmp.Or(empty, error(none.Diagnostic))
		case isEmpty:
			return nil, none.Diagnostic
		case err != nil:
			return nil, err
		default:
			a.studies = append(a.studies, s)
		}
	}
	if a.studies == nil {
		return nil, empty
	}
	for _, s := range a.studies {
		s.siblings = len(a.studies)
	}
	return a, nil
}

// covered gives the studies that the values summarise: those that the author named, or else the first.
func (a *analysis) covered() []*study {
	if a.studies[0].guessed {
		return a.studies[:1]
	}
	return a.studies
}

func (s *study) compute(isFirst bool) (err error) {
	s.xMeaning = s.frame.Describe(s.x).Meaning
	if s.curves, err = gather(s.frame, s.plan); err != nil {
		return err
	}
	if s.shown = s.curves; s.keys.Has("recipe") {
		if s.shown, err = s.switchbackPanel(s.keys); err != nil {
			return err
		}
	}
	if s.guessed && !s.keys.Has("y_scale") && !s.history {
		s.yLog = s.curves.needsLogAxis()
	}
	if s.mixed = s.curves.mixedParameters(); s.history {
		s.findSteps()
	}
	boldErr := s.chooseBold()
	if !isFirst {
		boldErr = nil
	}
	return errors.Join(s.compare(isFirst), boldErr)
}

func (s *study) chooseBold() (err error) {
	if s.keys.Has("emphasis") {
		s.bold, err = findSeries("emphasis", s.keys.Texts("emphasis"), s.shown.series)
		return err
	}
	for i, m := range s.shown.measures {
		terms := s.frame.Terms(m.Formula)
		if s.seriesBy == "" && len(terms) > 1 && slices.ContainsFunc(terms, func(term *formula.Formula) bool { return s.seriesOf(term) >= 0 }) {
			s.bold = append(s.bold, i)
		}
	}
	return nil
}

// seriesOf finds the measure that is just this term of a sum, or gives -1.
func (s *study) seriesOf(term *formula.Formula) int {
	return slices.IndexFunc(s.shown.measures, func(m dataset.Formula) bool { return m.Text == term.Text })
}

// hasRepeats reports whether the rows that share a point measure the same thing again, so that their spread is noise.
// That is not so for the terms of a sum, or the recipe's two directions.
func (s *study) hasRepeats() bool { return s.aggregate != model.Sum && !s.keys.Has("recipe") }
