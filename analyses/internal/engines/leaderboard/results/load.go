package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A loader gathers the runs of all files.
type loader struct {
	options    tabular.Options
	renames    *renames
	conditions []condition
	scores     *scores

	set     Set
	origins []string     // the file of each run that may need it for a name
	hasRuns map[int]bool // by the number of the label
	// ofLLMPerf says that some file is an LLM-Perf table. Each such table covers one machine.
	ofLLMPerf bool
	// hasUnreadText says that a plain table has a column of text that varies and was not used.
	hasUnreadText bool
	headers       []string // of every file, for suggestions
	read          int      // rows, whether kept or not
	dropped       int      // runs, by where
	summaries     int
	// submissions says for each hardware whether its runs are MLPerf results.
	submissions map[string]bool

	notices     report.Answer
	remarks     []string
	remarkCount map[string]int
	firstFailed string
	place       string // of the file being read; see publicPlace
}

// Load reads the files that the parameters name into a *Set that has at least one run.
func Load(p param.Set, files engine.Files) (engine.Dataset, error) {
	renames, renameErr := parseRenames(p.Map("rename"))
	conditions, whereErr := tabular.ParseWhere(p.Map("where"))
	if err := errors.Join(renameErr, whereErr); err != nil {
		return nil, err
	}
	l := &loader{
		renames: renames, scores: newScores(), hasRuns: map[int]bool{}, submissions: map[string]bool{}, remarkCount: map[string]int{},
		options: tabular.Options{Expect: renames.expectedHeaders(), Decimal: p.Text(tabular.DecimalParam.Name), MaxRows: MaxRuns},
	}
	for _, each := range conditions {
		l.conditions = append(l.conditions, condition{Condition: each})
	}

	_, scoresErr := dataset.Loader[sheets]{Key: "scores", Read: l.open, Take: eachSheet(l.addScores)}.Load(p, files)
	sources, dataErr := dataset.Loader[sheets]{MaxLabels: MaxHardware, Choose: withoutRepeatedHalves, Read: l.open, Take: eachSheet(l.addRuns)}.Load(p, files)
	if err := errors.Join(scoresErr, dataErr); err != nil {
		return nil, err
	}
	for i, source := range sources {
		if !l.hasRuns[i] && !p.Has("where") {
			l.notices.Dropped("%s has no runs, and so no tab.", source.Label)
		}
	}
	if err := l.check(); err != nil {
		return nil, err
	}
	l.finish(p.Has("scores"))
	return &l.set, nil
}

// publicPlace says which file is meant without its name, since notices are published.
func publicPlace(file dataset.File) string {
	place := ""
	if file.Count > 1 {
		place = fmt.Sprintf(" of file %d", file.Index+1)
	}
	if file.Label != "" {
		place += " under " + file.Label
	}
	return place
}

func (l *loader) noteHeaders(s *sheet) {
	for _, header := range s.table.Names() {
		const enough = 500
		if len(l.headers) < enough && !slices.Contains(l.headers, header) {
			l.headers = append(l.headers, header)
		}
	}
	l.notices.Notices = append(l.notices.Notices, s.source.Notices...)
}

func (l *loader) addScores(_ dataset.File, s *sheet) error {
	l.noteHeaders(s)
	return l.scores.add(s)
}

func (l *loader) addRuns(file dataset.File, s *sheet) error {
	name, label := file.Name, file.Label
	if l.noteHeaders(s); s.table.Len() == 0 || l.read > MaxRuns {
		return nil
	}
	if l.place, l.read = publicPlace(file), l.read+s.table.Len(); l.read > MaxRuns {
		return diag.At(name, 0, "brings the data to more than %d rows, which is the limit", MaxRuns)
	}
	s.into = &l.set
	l.set.reserve(min(s.parts*s.table.Len(), MaxRuns-len(l.set.Runs)))
	if err := s.read(); err != nil {
		// A mistyped header in rename is the more likely cause, and has the better message.
		for _, ours := range l.renames.ours {
			l.renames.columns(ours, s)
		}
		return cmp.Or(l.renames.check(l.headers), err)
	}
	s.placeOn(label)
	l.scores.join(s)
	ids, err := l.choose(s)
	if l.noteReading(s); err != nil || len(ids) == 0 {
		return err
	}
	l.hasRuns[file.Source], l.ofLLMPerf = true, l.ofLLMPerf || s.isOfLLMPerf() && s.table.Len() > 1
	if err := l.admit(s, ids); err != nil {
		return err
	}
	if file.Count > 1 && (s.namesRuns || s.table.Len() > 1) {
		l.origins = padded(padded(l.origins, len(l.set.Runs), ""), len(l.set.Runs)+len(ids), name)
	}
	if l.set.extend(s.Set, ids); len(l.set.Settings) > MaxSettings {
		l.set.Settings = nil
		return diag.At(name, 0, "brings the data to more than %d kinds of setting, which is the limit; remove some keys from it", MaxSettings)
	}
	return nil
}

// placeOn puts the runs under the author's label, if there is one. The file's own word for the
// hardware then becomes a setting, so that runs on different machines are still never paired.
func (s *sheet) placeOn(label string) {
	if label == "" {
		return
	}
	s.addSetting("machine", s.label("hardware", "hardware"), true)
	for id := range s.Runs {
		s.Runs[id].Hardware = label
	}
}

// choose lists the runs that pass `where` and did not fail.
func (l *loader) choose(s *sheet) ([]int, error) {
	ids := make([]int, len(s.Runs))
	for id := range ids {
		ids[id] = id
	}
	for i := range l.conditions {
		var err error
		if ids, err = l.conditions[i].keep(s, ids); err != nil {
			return nil, err
		}
		l.conditions[i].passed += len(ids)
	}
	l.dropped += len(s.Runs) - len(ids)
	kept := ids[:0]
	for _, id := range ids {
		switch {
		case s.faults[id] != nil:
			return nil, s.faults[id]
		case !s.isMeasured(id):
			if l.set.Failed++; l.set.Failed == 1 {
				_, line := s.table.Place(s.row(id))
				l.firstFailed = fmt.Sprintf("line %d%s", line, l.place)
			}
		case s.Runs[id].Model == "":
			l.remark(noModelName)
		default:
			l.remark(s.remarks[id])
			kept = append(kept, id)
		}
	}
	return kept, nil
}

const noModelName = "no model name, which leaves it out"

func (l *loader) remark(text string) {
	if text == "" {
		return
	}
	if l.remarkCount[text]++; l.remarkCount[text] == 1 {
		l.remarks = append(l.remarks, text)
	}
}

// admit checks that the runs fit the tabs so far, and reports the corrections made to their file.
func (l *loader) admit(s *sheet, ids []int) error {
	for _, id := range ids {
		hardware := s.Runs[id].Hardware
		switch submissions, known := l.submissions[hardware]; {
		case !known && len(l.submissions) == MaxHardware:
			return s.table.Errorf(s.row(id), "the data has more than %d kinds of hardware, which is the limit; keep some with where, or put the file under one label", MaxHardware)
		case !known:
			l.submissions[hardware] = s.Results != nil
		case submissions != (s.Results != nil):
			return diag.At(s.file, 0, "would share a tab between MLPerf results and other runs; give each its own label in data")
		}
	}
	if s.swapped {
		l.notices.Warn("The backend and data type columns were swapped in the data, and have been put back.")
	}
	l.notices.Notices = append(l.notices.Notices, s.said.Notices...)
	for _, assumption := range s.assumptions {
		if !slices.Contains(l.set.Assumptions, assumption) {
			l.set.Assumptions = append(l.set.Assumptions, assumption)
		}
	}
	return nil
}

// check refuses keys that matched nothing in any file, and data with nothing left to show.
func (l *loader) check() error {
	problems := []error{l.renames.check(l.headers)}
	for _, c := range l.conditions {
		problems = append(problems, c.check(append(ownColumns(), l.headers...)))
	}
	switch err := errors.Join(problems...); {
	case l.read == 0:
		return diag.Key("data", "the data has no rows")
	case err != nil || len(l.set.Runs) > 0:
		return err
	case l.set.Failed > 0:
		return diag.Key("data", "the data has %s and no measurement in any", units.Count(l.set.Failed, "run"))
	}
	for _, c := range l.conditions {
		if c.passed == 0 {
			return diag.Entry("where", c.Column, "where keeps none of the %s: none is left after %s%s", units.Count(l.read, "row"), c.Column, c.examples())
		}
	}
	return diag.Key("data", "no run in the data names its model")
}

func (l *loader) finish(hasScores bool) {
	if n := l.set.Failed; n > 0 {
		l.notices.Dropped("Left out %s with no measurement, the first at %s.", units.Count(n, "failed run"), l.firstFailed)
	}
	for _, remark := range l.remarks {
		l.notices.Dropped("In %s: %s.", units.Count(l.remarkCount[remark], "run"), remark)
	}
	if hasScores && !l.scores.matched {
		l.notices.Warn("No model in the data is in the file of scores, which joins on the model's full name.")
	}
	if n := l.scores.countConflicts(l.set.Runs); n > 0 {
		l.notices.Warn("The file of scores lists %s with more than one score; the first is used.", units.Count(n, "model"))
	}
	l.set.hideModelPaths()
	l.set.unifySpellings()
	l.set.nameLengths()
	if _, unnamed := l.submissions[""]; unnamed && len(l.submissions) == 1 && l.set.nameHardware(l.origins, l.ofLLMPerf) {
		l.notices.Info("The files repeat each other's runs and name no hardware, so each file is assumed to be one machine. To name them, give data a table of labels.")
	}
	l.set.nameSetups(l.origins)
	l.noteRepeats()
	l.set.fillLabels()
	l.finishReading()
	l.set.Notices = dataset.FewNotices(l.notices.Notices)
}
