package benchmark

import (
	"cmp"
	"math"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// A match is one candidate against the baseline within one group.
type match struct {
	study            *study
	group, candidate int
	model.Comparison
	tests []noiseTest // for each pair; nil if none was tested
}

type noiseTest struct {
	verdict model.Verdict
	p       float64
}

// A comparison is every match, in order of group, then candidate.
type comparison struct {
	baseline   int
	candidates []int
	matches    []match
	untested   bool // there were too many repeats to test in reasonable time
}

// compare sets the study's comparison, if it has the baseline. A study that is not the first may
// lack the baseline or some candidates.
func (s *study) compare(isFirst bool) error {
	p, c, data := s.keys, s.curves, s.frame.Data
	label := p.Text("baseline")
	if !p.Has("baseline") && !s.history && c.seriesBy == dataset.FileColumn && len(c.series) > 1 && slices.Contains(c.series, data.Baseline) {
		label = data.Baseline
	}
	if label == "" {
		if len(p.Texts("candidate")) > 0 && !p.Has("baseline") {
			return diag.Key("candidate", "candidate needs a baseline to be compared with%s", diag.SuggestOrList("", c.series))
		}
		return nil
	}
	baseline, baselineErr := s.findSeries("baseline", []string{label})
	if baselineErr != nil && s.guessed && c.seriesBy == "" { // a label that is mistyped made no series
		baselineErr = diag.Key("baseline", "baseline: there is no series %q%s", label, diag.SuggestOrList(label, slices.Concat(s.labels(), c.series)))
	}
	candidates, candidateErr := s.findSeries("candidate", p.Texts("candidate"))
	if err := cmp.Or(baselineErr, candidateErr); err != nil && isFirst {
		return err
	}
	if baseline == nil || candidates == nil && candidateErr != nil {
		return nil
	}
	versus := &comparison{baseline: baseline[0]}
	if versus.candidates = slices.DeleteFunc(candidates, func(series int) bool { return series == versus.baseline }); len(versus.candidates) == 0 {
		for series := range c.series {
			if series != versus.baseline {
				versus.candidates = append(versus.candidates, series)
			}
		}
	}
	switch {
	case len(versus.candidates) > 0:
		s.versus = versus
		return s.match()
	case !isFirst:
		return nil
	case s.measureName != "":
		return diag.Key("baseline", "%q is the only series of its measure, so there is nothing to compare with it; add data, series or series_by", label)
	}
	return diag.Key("baseline", "%q is the only series, so there is nothing to compare with it; add data, series or series_by", label)
}

// labels lists the text in the table that a baseline could name.
func (s *study) labels() (all []string) {
	const most = 50
	for _, name := range s.frame.Data.Parameters {
		column := s.frame.Describe(name)
		if cells := s.frame.Cells(name); cells != nil && column.Role == vocabulary.Label && !column.ID && name != s.frame.Data.MetricColumn {
			if _, labels := cells.Keys(); len(labels) > 1 && len(labels) <= most {
				all = append(all, labels...)
			}
		}
	}
	return all
}

// findSeries also finds a column by the words that are not its measure or unit: "old" and
// "old_ms" both find old_memory_mb among the columns of memory.
func (s *study) findSeries(key string, labels []string) ([]int, error) {
	series := s.curves.series
	labels = slices.Clone(labels)
	for i, label := range labels {
		if at := sameStem(label, series); s.guessed && s.seriesBy == "" && at >= 0 {
			labels[i] = series[at]
		}
	}
	return findSeries(key, labels, series)
}

// sameStem gives the column with exactly this name, or else the only one with its stem, or -1.
func sameStem(label string, columns []string) int {
	if at := slices.IndexFunc(columns, func(name string) bool { return strings.EqualFold(name, label) }); at >= 0 {
		return at
	}
	stem, found := vocabulary.Read(label).Stem(), -1
	for i, name := range columns {
		if stem != "" && vocabulary.Read(name).Stem() == stem {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// findSeries looks up labels, ignoring case.
func findSeries(key string, labels, series []string) ([]int, error) {
	var found []int
	var problems diag.List
	for _, label := range labels {
		i := slices.Index(series, label)
		if i < 0 {
			i = slices.IndexFunc(series, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(label)) })
		}
		if i < 0 {
			problems = append(problems, diag.Key(key, "%s: there is no series %q%s", key, label, diag.SuggestOrList(label, series)))
		} else if !slices.Contains(found, i) {
			found = append(found, i)
		}
	}
	return found, problems.Err()
}

func (s *study) match() error {
	c, versus, total := s.curves, s.versus, 0
	for _, curves := range c.byGroup() {
		points := map[int][]model.Point{}
		for _, one := range curves {
			points[one.series] = one.points
		}
		if total += (1 + len(points[versus.baseline])) * len(versus.candidates); total > maxPoints {
			return diag.Key("baseline", "this compares more than %d points, which is the limit; name fewer with candidate or where", maxPoints)
		}
		for _, candidate := range versus.candidates {
			if len(points[versus.baseline])+len(points[candidate]) > 0 {
				versus.matches = append(versus.matches, match{
					study: s, group: curves[0].group, candidate: candidate,
					Comparison: model.Compare(points[versus.baseline], points[candidate], c.better),
				})
			}
		}
	}
	return nil
}

// maxTestCost is a few seconds, in the nanoseconds that testCost estimates.
const maxTestCost = 3e9

// testCost estimates the time of the U test. The test counts arrangements exactly for up to 50 samples on each side.
// With ties it does so for up to 25, and much more slowly.
func testCost(pair model.Pair) float64 {
	n, m := len(pair.Baseline.Samples), len(pair.Candidate.Samples)
	if min(n, m) < 3 || max(n, m) > 50 {
		return 0
	}
	all := slices.Concat(pair.Baseline.Samples, pair.Candidate.Samples)
	slices.Sort(all)
	switch size := float64(n * m); {
	case len(slices.Compact(all)) == n+m:
		return size * size / 2
	case max(n, m) <= 25:
		return size * size * size / 20
	}
	return 0
}

func (versus *comparison) testNoise() {
	cost := 0.0
	for _, m := range versus.matches {
		for _, pair := range m.Pairs {
			cost += testCost(pair)
		}
	}
	if versus.untested = cost > maxTestCost; versus.untested {
		return
	}
	for i := range versus.matches {
		m := &versus.matches[i]
		for _, pair := range m.Pairs {
			verdict, p := pair.Test()
			m.tests = append(m.tests, noiseTest{verdict, p})
		}
	}
}

func (m *match) test(pair int) noiseTest {
	if m.tests == nil {
		return noiseTest{model.TooFewRepeats, math.NaN()}
	}
	return m.tests[pair]
}

// An extreme is the best or worst pair, and the match that contains it.
type extreme struct {
	match *match
	model.Pair
}

// A tally summarises matches. Its ratios are NaN if no pair has one.
type tally struct {
	geomean                       float64
	worst, best                   extreme
	compared, undefined           int
	unmatched                     int
	withinNoise, tested, unproven int
}

// matchesOf lists the matches of some studies: those of one candidate, or with "" of all.
func matchesOf(candidate string, studies ...*study) (matches []*match) {
	for _, s := range studies {
		for i := 0; s.versus != nil && i < len(s.versus.matches); i++ {
			if m := &s.versus.matches[i]; candidate == "" || s.curves.series[m.candidate] == candidate {
				matches = append(matches, m)
			}
		}
	}
	return matches
}

func tallyOf(matches []*match) tally {
	t := tally{worst: extreme{Pair: model.Pair{Ratio: math.NaN()}}}
	t.best = t.worst
	var ratios []float64
	for _, m := range matches {
		t.unmatched += len(m.OnlyBaseline) + len(m.OnlyCandidate)
		for j, pair := range m.Pairs {
			if math.IsNaN(pair.Ratio) {
				t.undefined++
				continue
			}
			if ratios = append(ratios, pair.Ratio); len(ratios) == 1 || exceeds(t.worst.Ratio, pair.Ratio) {
				t.worst = extreme{m, pair}
			}
			if len(ratios) == 1 || exceeds(pair.Ratio, t.best.Ratio) {
				t.best = extreme{m, pair}
			}
			t.count(m.test(j))
		}
	}
	t.compared, t.geomean = len(ratios), model.GeoMean(ratios)
	return t
}

func (t *tally) count(test noiseTest) {
	switch {
	case test.verdict == model.WithinNoise:
		t.withinNoise++
		t.tested++
	case test.verdict == model.Significant:
		t.tested++
	case !math.IsNaN(test.p):
		t.unproven++
	}
}
