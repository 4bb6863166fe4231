package benchmark

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/steps"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/units"
)

// A track is one curve as a history: its points that have a value, and their levels.
type track struct {
	*study
	curve  curve
	points []model.Point
	levels []steps.Level
}

// A change is the step between a level of a track and the one before it.
type change struct {
	*track
	before, after steps.Level
}

const usualMinChange = 0.05

// minChange reads min_change. A value of 1 or more is read as a percentage.
func minChange(p param.Set) float64 {
	switch change := p.Float("min_change"); {
	case !p.Has("min_change"):
		return usualMinChange
	case change >= 1:
		return change / 100
	default:
		return change
	}
}

func (s *study) findSteps() {
	for _, one := range s.curves.curves {
		t := &track{study: s, curve: one}
		var values []float64
		for _, point := range one.points {
			if finite.Is(point.Value) {
				t.points, values = append(t.points, point), append(values, point.Value)
			}
		}
		if t.levels = steps.Find(values, minChange(s.keys)); t.levels != nil {
			s.tracks = append(s.tracks, t)
		}
	}
	s.commits = s.commitsByX()
}

// commitsByX gives the commit of each run, or nil if no column holds them.
func (s *study) commitsByX() []string {
	for _, name := range s.frame.Names() {
		words := vocabulary.Words(name)
		if s.frame.IsDerived(name) || !s.frame.Describe(name).ID || !slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"commit", "sha", "hash", "revision", "rev"}, word)
		}) {
			continue
		}
		s.frame.Use(name)
		cells, commits := s.frame.Cells(name), make([]string, len(s.curves.xs.Labels))
		for row, x := range s.curves.xs.IDs {
			if x >= 0 {
				commits[x] = cmp.Or(commits[x], cells.Text(row))
			}
		}
		return commits
	}
	return nil
}

var commitID = regexp.MustCompile(`^[0-9a-fA-F]{6,64}$`)

// commit gives a run's commit, shortened, and its page in the repository. Either may be "".
func (s *study) commit(point model.Point) (id, link string) {
	if s.commits == nil {
		return "", ""
	}
	if id = s.commits[int(point.X)]; !commitID.MatchString(id) {
		return shorten(id), ""
	}
	if repository := cmp.Or(s.frame.Data.Repository, s.keys.Text("repo_url")); repository != "" {
		link = strings.TrimSuffix(strings.TrimSuffix(repository, "/"), ".git") + "/commit/" + id
	}
	const shown = 10
	return id[:min(len(id), shown)], link
}

var digitRuns = regexp.MustCompile(`\d+`)

// inNumberOrder puts run-9 before run-10, where the names differ in their numbers alone.
func inNumberOrder(labels []string) []string {
	pattern := func(label string) string { return digitRuns.ReplaceAllString(label, "0") }
	if slices.ContainsFunc(labels, func(label string) bool { return pattern(label) != pattern(labels[0]) }) {
		return labels
	}
	return slices.SortedStableFunc(slices.Values(labels), func(a, b string) int {
		return slices.CompareFunc(digitRuns.FindAllString(a, -1), digitRuns.FindAllString(b, -1), func(a, b string) int {
			a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
			return cmp.Or(len(a)-len(b), strings.Compare(a, b))
		})
	})
}

// label names the track among all of the analysis.
func (t *track) label() string {
	c := t.curves
	var parts []string
	switch series := c.series[t.curve.series]; {
	case t.seriesBy == "size" && t.frame.Data.Format == formats.NCCL:
		size, _ := param.Number(series)
		parts = append(parts, units.Format(size, units.Bytes))
	case t.seriesBy != "" && t.frame.IsNumeric(t.seriesBy):
		parts = append(parts, t.seriesBy+" = "+series)
	case t.seriesBy != "" || len(t.measures) > 1 || t.measureName == "":
		parts = append(parts, series)
	}
	if len(c.groups.Labels) > 1 {
		parts = append(parts, c.groupLabel(t.curve.group))
	}
	if t.measureName != "" && len(t.measures) == 1 {
		parts = append(parts, t.measureName)
	}
	return shorten(strings.Join(parts, ", "))
}

// canBeJudged reports whether there are enough runs for two levels.
func (t *track) canBeJudged() bool { return len(t.points) >= 2*steps.MinRuns }

func (t *track) changes() (all []change) {
	for i := 1; i < len(t.levels); i++ {
		all = append(all, change{t, t.levels[i-1], t.levels[i]})
	}
	return all
}

// latest gives the track's last step, if it has any.
func (t *track) latest() (change, bool) {
	if all := t.changes(); all != nil {
		return all[len(all)-1], true
	}
	return change{}, false
}

func (t *track) hasRegressed() bool {
	latest, ok := t.latest()
	return ok && latest.isWorse()
}

func (c change) first() model.Point { return c.points[c.after.Start] }
func (c change) ratio() float64     { return c.better.Ratio(c.before.Value, c.after.Value) }
func (c change) isWorse() bool      { return (c.after.Value > c.before.Value) == (c.better == model.Lower) }

// percent gives the change of the value itself, with its sign.
func (c change) percent() string {
	if c.before.Value == 0 {
		return "from 0"
	}
	size := units.Fixed(100*math.Abs(c.after.Value/c.before.Value-1), units.Percent, 1)
	if c.after.Value > c.before.Value {
		return "+" + size
	}
	return "−" + size
}

// tracks lists all tracks: those that regressed first, then those that changed at all.
func (a *analysis) tracks() (all []*track) {
	for _, s := range a.studies {
		all = append(all, s.tracks...)
	}
	rank := func(t *track) int {
		switch {
		case t.hasRegressed():
			return 0
		case len(t.levels) > 1:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(all, func(a, b *track) int { return rank(a) - rank(b) })
	return all
}
