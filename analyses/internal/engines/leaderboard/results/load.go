package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A loader gathers the runs of all files.
type loader struct {
	files      engine.Files
	options    tabular.Options
	renames    *renames
	conditions []condition
	scores     *scores

	set     Set
	origins []string // the file of each run whose format may need it for a name
	headers []string // of every file, for suggestions
	read    int      // rows, whether kept or not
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
	data, dataErr := engine.Sources(p, files, "data")
	scoreFiles, scoresErr := engine.Sources(p, files, "scores")
	if err := errors.Join(renameErr, whereErr, dataErr, scoresErr); err != nil {
		return nil, err
	}
	if len(data) > MaxHardware {
		return nil, diag.Key("data", "data has %d labels; the limit is %d", len(data), MaxHardware)
	}
	l := &loader{
		files: files, renames: renames, scores: newScores(), submissions: map[string]bool{}, remarkCount: map[string]int{},
		options: tabular.Options{Expect: renames.expectedHeaders(), Decimal: p.Text(tabular.DecimalParam.Name), MaxRows: MaxRuns},
	}
	for _, each := range conditions {
		l.conditions = append(l.conditions, condition{Condition: each})
	}

	var problems []error
	for _, source := range scoreFiles {
		for _, name := range source.Files {
			problems = append(problems, l.addScores(name))
		}
	}
	for _, source := range data {
		before := len(l.set.Runs)
		names := withoutRepeatedHalves(source.Files)
		for i, name := range names {
			if l.read <= MaxRuns {
				l.place = publicPlace(source.Label, i, len(names))
				problems = append(problems, l.addRuns(source.Label, name))
			}
		}
		if len(l.set.Runs) == before && !p.Has("where") {
			l.notices.Dropped("%s has no runs, and so no tab.", source.Label)
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if err := l.check(); err != nil {
		return nil, err
	}
	l.finish(p.Has("scores"))
	return &l.set, nil
}

// publicPlace says which file is meant without its name, since notices are published.
func publicPlace(label string, index, files int) string {
	place := ""
	if files > 1 {
		place = fmt.Sprintf(" of file %d", index+1)
	}
	if label != "" {
		place += " under " + label
	}
	return place
}

func (l *loader) open(name string) (*sheet, error) {
	text, err := input.ReadText(l.files, name)
	if err != nil {
		return nil, err
	}
	var table *tabular.Table
	if isLlamaTable(text) {
		table, err = parseLlamaTable(name, text)
	} else {
		table, err = tabular.Parse(name, text, l.options)
	}
	if err != nil {
		return nil, err
	}
	for _, header := range table.Names() {
		const enough = 500
		if len(l.headers) < enough && !slices.Contains(l.headers, header) {
			l.headers = append(l.headers, header)
		}
	}
	return newSheet(name, table, l.renames), nil
}

func (l *loader) addScores(name string) error {
	s, err := l.open(name)
	if err != nil {
		return err
	}
	return l.scores.add(s)
}

func (l *loader) addRuns(label, name string) error {
	s, err := l.open(name)
	if err != nil || s.table.Len() == 0 {
		return err
	}
	if l.read += s.table.Len(); l.read > MaxRuns {
		return diag.At(name, 0, "brings the data to %d rows; the limit is %d", l.read, MaxRuns)
	}
	if err := l.joinConfig(s); err != nil {
		return err
	}
	if err := s.read(); err != nil {
		// A header mistyped in rename is the likelier cause, and has the better message.
		for _, ours := range l.renames.ours {
			l.renames.columns(ours, s)
		}
		return cmp.Or(l.renames.check(l.headers), err)
	}
	s.placeOn(label)
	l.scores.join(s)
	ids, err := l.choose(s)
	if err != nil || len(ids) == 0 {
		return err
	}
	if err := l.admit(s, ids); err != nil {
		return err
	}
	if s.namesRuns {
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
			l.remark("no model name, which leaves it out")
		default:
			l.remark(s.remarks[id])
			kept = append(kept, id)
		}
	}
	return kept, nil
}

func (l *loader) remark(text string) {
	if text == "" {
		return
	}
	if l.remarkCount[text]++; l.remarkCount[text] == 1 {
		l.remarks = append(l.remarks, text)
	}
}

// admit checks that the runs fit the tabs so far, and passes on what was mended in their file.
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
	for _, note := range s.notes {
		l.notices.Info("%s", note)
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
	for _, notice := range l.notices.Notices {
		if !slices.Contains(l.set.Notices, notice) {
			l.set.Notices = append(l.set.Notices, notice)
		}
	}
	l.set.hideModelPaths()
	l.set.unifySpellings()
	l.set.nameSetups(l.origins)
	l.set.fillLabels()
}
