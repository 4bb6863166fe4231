package benchmark

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
)

// Measures are never pooled: each has its own unit, direction, ratio and chart.

// splitByMeasure gives a study, not yet computed, for each measure of a plan.
func splitByMeasure(p param.Set, f *dataset.Frame, whole *plan) (studies []*study) {
	metric := f.Data.MetricColumn
	add := func(measures []dataset.Formula) {
		for _, frame := range f.ByMeasure(measures[0].Name(), metric != "" && (metric == whole.x || metric == whole.seriesBy)) {
			pl := *whole
			pl.measures = measures
			studies = append(studies, &study{plan: &pl, keys: p, frame: frame})
		}
	}
	switch {
	case len(whole.measures) == 1 || p.Has("recipe") || whole.seriesBy == "" && !whole.guessed:
		add(whole.measures)
	case whole.seriesBy == "":
		for _, family := range aroundBaseline(f, whole.measures, p.Text("baseline")) {
			add(family)
		}
	default:
		for _, family := range withinSeries(f, whole) {
			add(family)
		}
	}
	for i, s := range studies {
		s.describe(i == 0 || !s.guessed)
		if len(studies) > 1 {
			s.measureName = s.name(studies[:i])
			s.groupsNameMeasure = s.seriesBy != "" && len(s.measures) == 1
		}
	}
	return studies
}

// generalAspects are the kinds of measure that the unit alone identifies.
var generalAspects = []string{"time", "memory", "throughput", "bandwidth"}

// families groups the columns that measure the same thing. With byAspect, times of different
// things, such as ttft and tpot, are not the same.
func families(f *dataset.Frame, measures []dataset.Formula, byAspect bool) (all [][]dataset.Formula) {
	var keys []string
	for _, m := range measures {
		meaning, heading := f.Meaning(m.Formula), vocabulary.Read(m.Label)
		aspect := heading.Kind()
		if byAspect {
			aspect = heading.Aspect()
		}
		if meaning.Unit != "" { // which says as much as these words do
			aspect = strings.Join(slices.DeleteFunc(strings.Fields(aspect), func(word string) bool {
				return !byAspect || slices.Contains(generalAspects, word)
			}), " ")
		}
		key := vocabulary.QuantityOf(meaning.Unit) + "\n" + meaning.Better.String() + "\n" + aspect
		if i := slices.Index(keys, key); i >= 0 {
			all[i] = append(all[i], m)
		} else {
			keys, all = append(keys, key), append(all, []dataset.Formula{m})
		}
	}
	return all
}

// aroundBaseline groups the columns that are series, with the baseline's family first. That family also gets the
// columns that only name a phase, such as flash_fwd, and have no baseline of their own. If the baseline would be
// alone, it gets every column that could measure the same thing.
func aroundBaseline(f *dataset.Frame, measures []dataset.Formula, baseline string) [][]dataset.Formula {
	all := families(f, measures, baseline != "")
	has := func(same func(family []string) bool) int {
		return slices.IndexFunc(all, func(family []dataset.Formula) bool { return same(labelsOf(family)) })
	}
	at := has(func(family []string) bool {
		return slices.ContainsFunc(family, func(label string) bool { return strings.EqualFold(label, baseline) })
	})
	if at < 0 {
		at = has(func(family []string) bool { return sameStem(baseline, family) >= 0 })
	}
	if at < 0 {
		return all
	}
	base, isAlone := f.Meaning(all[at][0].Formula), len(all[at]) == 1
	rivals, others := slices.Clone(all[at]), [][]dataset.Formula{}
	for i, family := range all {
		meaning := f.Meaning(family[0].Formula)
		_, converts := vocabulary.Conversion(meaning.Unit, base.Unit)
		isPhase := converts && vocabulary.Read(family[0].Label).Kind() == "" && sameStem(baseline, labelsOf(family)) < 0
		couldBeSame := (converts || meaning.Unit == "" || base.Unit == "") && meaning.Better*base.Better >= 0
		switch {
		case i == at:
		case isPhase || isAlone && couldBeSame:
			rivals = append(rivals, family...)
		default:
			others = append(others, family)
		}
	}
	slices.SortFunc(rivals, func(a, b dataset.Formula) int { return slices.Index(measures, a) - slices.Index(measures, b) })
	return append([][]dataset.Formula{rivals}, others...)
}

// withinSeries splits the columns of a table whose series come from its rows. Each is a measure of its own, except
// alternatives such as "Triton" and "cuBLAS" that are compared between files.
func withinSeries(f *dataset.Frame, whole *plan) (all [][]dataset.Formula) {
	first := f.Meaning(whole.measures[0].Formula)
	areRivals := whole.seriesBy == dataset.FileColumn && !slices.ContainsFunc(whole.measures, func(m dataset.Formula) bool {
		heading := vocabulary.Read(m.Label)
		return heading.Aspect() != "" || heading.Stem() == "" || f.Meaning(m.Formula).Unit != first.Unit
	})
	if areRivals {
		return [][]dataset.Formula{whole.measures}
	}
	return slices.Collect(slices.Chunk(whole.measures, 1))
}

func labelsOf(measures []dataset.Formula) []string {
	labels := make([]string, len(measures))
	for i, m := range measures {
		labels[i] = m.Label
	}
	return labels
}

func (s *study) measureLabels() []string {
	if s.measureName != "" && (len(s.measures) == 1 || s.frame.Data.MetricColumn != "") {
		return []string{s.measureName}
	}
	return labelsOf(s.measures)
}

// name distinguishes the study from earlier ones: by its column, or else by what its columns share.
func (s *study) name(earlier []*study) string {
	name := s.measures[0].Label
	switch meaning := s.frame.Meaning(s.measures[0].Formula); {
	case len(s.measures) > 1 && s.frame.Data.MetricColumn == "":
		name = cmp.Or(vocabulary.Read(name).Aspect(), vocabulary.QuantityOf(s.unit), name)
		name = strings.NewReplacer(vocabulary.Memory+"/"+vocabulary.Duration, "bandwidth", vocabulary.Memory, "memory", "/"+vocabulary.Duration, " per second").Replace(name)
	case s.frame.Describe(name).From == dataset.FromRows || s.frame.Data.MetricColumn != "":
		if name = meaning.Title; s.frame.Data.MetricColumn == "" {
			name = cmp.Or(meaning.Unit, name)
		}
	}
	for twin, own := 2, name; slices.ContainsFunc(earlier, func(other *study) bool { return other.measureName == name }); twin++ {
		name = own + " " + strconv.Itoa(twin)
	}
	return name
}

// describe settles the name, the unit and the direction of the values. The keys `unit` and
// `better` overrule the data only in a measure that they are meant for.
func (s *study) describe(isMeant bool) {
	shared := s.frame.Meaning(s.measures[0].Formula)
	for _, m := range s.measures[1:] {
		meaning := s.frame.Meaning(m.Formula)
		if _, converts := vocabulary.Conversion(meaning.Unit, shared.Unit); !converts {
			shared.Unit = ""
		}
		if meaning.Title != shared.Title {
			shared.Title = ""
		}
		shared.Better = cmp.Or(shared.Better, meaning.Better)
	}
	if s.keys.Has("unit") && (isMeant || shared.Unit == "" && shared.Better == 0) {
		unit, _ := vocabulary.ParseUnit(s.keys.Text("unit"))
		if shared.Unit == "" || shared.Better == 0 {
			shared.Better = cmp.Or(unit.Better, shared.Better)
		}
		shared.Unit = s.keys.Text("unit")
	}
	s.unit, s.title = shared.Unit, s.titleOf(shared)
	if s.better, s.directed = model.Lower, shared.Better != 0; shared.Better == vocabulary.Higher {
		s.better = model.Higher
	}
	if s.keys.Has("better") && (isMeant || !s.directed) {
		s.better, s.directed = model.Better(s.keys.Text("better")), true
	}
}

// titleOf names the values for an axis, which shows their unit separately.
func (s *study) titleOf(shared vocabulary.Meaning) string {
	title := shared.Title
	if title == "" && len(s.measures) == 1 && !s.keys.Has("series") {
		title = s.measures[0].Label
	}
	if heading := vocabulary.Read(title); heading.Unit != "" && heading.Title == title && shared.Unit != "" { // latency_ms
		if title = strings.Join(heading.Words, " "); len(heading.Words) > 0 && slices.Contains(generalAspects, vocabulary.Read(heading.Words[0]).Aspect()) {
			title = strings.ToUpper(title[:1]) + title[1:]
		}
	}
	switch {
	case title != "" && !strings.EqualFold(title, "value"):
		return title
	case vocabulary.IsDuration(shared.Unit):
		return "Time"
	case vocabulary.IsRate(shared.Unit):
		return "Throughput"
	case vocabulary.QuantityOf(shared.Unit) == vocabulary.Memory:
		return "Memory"
	}
	return "Value"
}

// inOneUnit converts a series to the unit of the first one.
func (pl *plan) inOneUnit(f *dataset.Frame, m dataset.Formula, values []float64) []float64 {
	if len(pl.measures) == 1 {
		return values
	}
	return dataset.Converted(values, f.Meaning(m.Formula).Unit, f.Meaning(pl.measures[0].Formula).Unit)
}
