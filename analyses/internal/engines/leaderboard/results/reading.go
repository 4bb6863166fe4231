package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// use records that a column was read as one of the standard columns. Without evidence, its own description is used.
func (s *sheet) use(column *tabular.Column, as string, from dataset.Evidence) {
	if column == nil || column.IsEmpty() || slices.ContainsFunc(s.uses, func(use dataset.Use) bool { return use.Name == column.Name && use.As == as }) {
		return
	}
	use := dataset.Use{Column: s.describe(column), As: as}
	use.From = cmp.Or(from, use.From)
	switch {
	case slices.Contains(MeasureNames(), as):
		m := MeasureNamed(as)
		if use.Role = vocabulary.Measure; use.Unit == "" && from != dataset.FromFormat {
			use.Unit = m.Unit
		}
		if use.Better == 0 {
			use.Better = map[bool]vocabulary.Direction{false: vocabulary.Lower, true: vocabulary.Higher}[m.ID.HigherIsBetter()]
		}
	case use.From != dataset.FromFormat || use.Role != vocabulary.Measure || as == "workload":
		if use.Better = 0; use.Role != vocabulary.Label {
			use.Role = vocabulary.Setting
		}
	}
	s.uses = append(s.uses, use)
}

func (s *sheet) isUsed(column *tabular.Column) bool {
	return slices.ContainsFunc(s.uses, func(use dataset.Use) bool { return use.Name == column.Name })
}

// noteReading adds a file to the reading. Of the columns that it did not use, only the numbers
// of a plain table are named in a page: a tool's file has hundreds, hosts and paths among them.
func (l *loader) noteReading(s *sheet) {
	const mostNamed = 200
	r := &l.set.Reading
	title := s.source.Format.Title
	if s.isOfLLMPerf() && s.source.Format.Name != formats.Optimum {
		title = "LLM-Perf table"
	}
	if !s.continues {
		r.Files++
	}
	if !strings.Contains(r.Format, title) {
		r.Format = joinLabel(r.Format, title)
	}
	l.summaries += s.source.Summaries
	for _, use := range s.uses {
		if len(r.Used) < mostNamed && !slices.Contains(r.Used, use) {
			r.Used = append(r.Used, use)
		}
	}
	for _, column := range s.table.Columns() {
		isNamed := func(other dataset.Column) bool { return other.Name == column.Name }
		if s.isUsed(column) || column.IsEmpty() || len(r.Private) >= tabular.MaxColumns || slices.ContainsFunc(r.Ignored, isNamed) || slices.ContainsFunc(r.Private, isNamed) {
			continue
		}
		described := s.describe(column)
		if s.isPlain() && described.Role != vocabulary.Label && len(r.Ignored) < mostNamed {
			r.Ignored = append(r.Ignored, described)
			continue
		}
		r.Private = append(r.Private, described)
		if s.isPlain() && !described.ID {
			_, labels := column.Keys()
			l.hasUnreadText = l.hasUnreadText || len(labels) > 1
		}
	}
}

func (l *loader) finishReading() {
	r := &l.set.Reading
	r.Private = slices.DeleteFunc(r.Private, func(column dataset.Column) bool {
		isKept := l.set.settingIndex(columnName(column.Name)) >= 0
		if isKept {
			r.Used = append(r.Used, dataset.Use{Column: column, As: "setting"})
		}
		return isKept
	})
	r.Noun, r.Kept, r.Unnamed = "run", len(l.set.Runs), len(r.Private)
	r.LeftOut = []dataset.LeftOut{
		{Count: l.dropped, Why: "by where"}, dataset.Summaries(l.summaries),
		{Count: l.set.Failed, Why: "as failed"}, {Count: l.remarkCount[noModelName], Why: "for naming no model"},
	}
}
