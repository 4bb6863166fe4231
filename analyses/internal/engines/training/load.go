package training

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A runSet is the engine's dataset.
type runSet struct {
	Runs    []*logs.Run
	Notices []report.Notice
	// Open says that every column with values may be shown: they are the reader's own, or are published already.
	Open bool

	Files, Unread, Summaries, Unnamed int
}

// Rows implements engine.Counted.
func (s *runSet) Rows() (rows int) {
	for _, run := range s.Runs {
		rows += run.Len()
	}
	return rows
}

// A part is what one file holds of a run.
type part struct {
	*logs.Run
	file dataset.File
}

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	set, aside := &runSet{}, 0
	_, set.Open = files.(engine.Dropped)
	var said report.Answer
	parts := map[int][]part{}
	sources, err := dataset.Loader[*logs.File]{
		MaxLabels: logs.MaxRuns,
		Choose:    inNaturalOrder,
		Read: func(files engine.Files, file dataset.File) (*logs.File, error) {
			return logs.Read(files, file, p.Text(tabular.DecimalParam.Name))
		},
		Take: func(file dataset.File, read *logs.File) error {
			set.note(&said, file, read)
			for _, run := range read.Runs {
				parts[file.Source] = append(parts[file.Source], part{run, file})
			}
			return nil
		},
		Aside: func(dataset.File) { aside++ },
	}.Load(p, files)
	if err != nil {
		return nil, err
	}
	for i, source := range sources {
		if parts[i] == nil {
			return nil, diag.Entry("data", source.Label, "none of these files has training steps; training reads %s", logs.Formats)
		}
		set.Runs = append(set.Runs, join(&said, source.Label, parts[i], len(sources) > 1)...)
	}
	switch {
	case len(set.Runs) == 0:
		return nil, diag.Key("data", "data names no files")
	case len(set.Runs) > logs.MaxRuns:
		return nil, diag.Key("data", "data holds %d runs, and the limit is %d; name fewer files, or set latest", len(set.Runs), logs.MaxRuns)
	case aside > 0:
		said.Info("Skipped %s without training steps.", units.Count(aside, "file"))
	}
	nameApart(set.Runs)
	set.Notices = dataset.FewNotices(said.Notices)
	return set, nil
}

func (s *runSet) note(said *report.Answer, file dataset.File, read *logs.File) {
	s.Files, s.Unread, s.Summaries, s.Unnamed = s.Files+1, s.Unread+read.Unread, s.Summaries+read.Summaries, max(s.Unnamed, read.Texts)
	said.Notices = append(said.Notices, read.Notices...)
	name, unit := path.Base(file.Name), "line"
	if read.Binary { // its name has the host's in it
		name, unit = fmt.Sprintf("Event file %d", s.Files), "record"
	}
	switch {
	case read.Lost:
		said.Dropped("%s is damaged at record %d, and what follows the damage is left out. Copy the file again.", name, read.FirstUnread)
	case read.Unread > 0:
		said.Dropped("%s: left out %s that could not be read as a step. The first is %s %d.", name, units.Count(read.Unread, unit), unit, read.FirstUnread)
	}
	if read.Cut && read.Binary {
		said.Info("%s ends in the middle of a record, which is left out. The job may still be running.", name)
	} else if read.Cut {
		said.Info("%s ends in the middle of a line, which is left out. The job may still be running. If the line is complete, add a line break after it.", name)
	}
}

var digitRun = regexp.MustCompile(`\d+`)

// inNaturalOrder puts slurm-998.out before slurm-1002.out, unless the author chose another order.
func inNaturalOrder(names []string) []string {
	if !slices.IsSorted(names) {
		return names
	}
	keys := map[string]string{}
	for _, name := range names {
		keys[name] = digitRun.ReplaceAllStringFunc(name, func(digits string) string { return strings.Repeat("0", max(0, 20-len(digits))) + digits })
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(keys[a], keys[b]) })
}

// join makes runs of the files under one label.
func join(said *report.Answer, label string, parts []part, hasSiblings bool) (runs []*logs.Run) {
	var names []string
	byName := map[string][]part{}
	for _, each := range withLoss(said, parts) {
		if byName[each.Name] == nil {
			names = append(names, each.Name)
		}
		byName[each.Name] = append(byName[each.Name], each)
	}
	for _, name := range names {
		joined := joinInOrder(said, byName[name], label == "")
		for _, each := range joined {
			switch {
			case name == "" && len(joined) > 1:
				each.Name = each.title()
			case name == "" || label != "" && len(names) == 1:
				each.Name = label
			case hasSiblings:
				each.Name = label + " " + name
			}
			runs = append(runs, each.Run)
		}
	}
	return runs
}

// withLoss leaves out the files that have no training loss, if others have one.
func withLoss(said *report.Answer, parts []part) []part {
	kept := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.Find(logs.Loss) == nil && p.Find(logs.NaNSteps) == nil })
	if len(kept) == 0 || len(kept) == len(parts) {
		return parts
	}
	said.Info("Skipped %s without a training loss.", units.Count(len(parts)-len(kept), "log"))
	return kept
}

// joinInOrder joins the parts of a run. A part that trains from the beginning starts a new run. Both runs are shown,
// unless a label says that they are one.
func joinInOrder(said *report.Answer, parts []part, apart bool) (runs []part) {
	fresh := 0
	for _, each := range parts {
		if each.startsAfresh() {
			fresh++
		}
	}
	if (fresh < 2 || !apart) && !slices.ContainsFunc(parts, func(p part) bool { return !p.Dated || math.IsNaN(p.start()) }) {
		slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.start(), b.start()) })
	}
	runs = parts[:1:1]
	for _, next := range parts[1:] {
		last := &runs[len(runs)-1]
		first := next.Steps.Reader().At(0)
		switch falls := first < last.Steps.Reader().At(last.Len()-1); {
		case next.repeats(*last):
			if next.Len() > last.Len() {
				last.Run = next.Run
			}
			said.Info("Some files hold the same steps of the same run, as those of ranks and checkpoints do. The longest is used.")
		case apart && next.startsAfresh() && (falls || first <= 1):
			runs = append(runs, next)
		case first <= 1 && falls && !next.continuesEpochs(*last):
			next.Earlier += last.Earlier + 1
			*last = next
		default:
			last.Extend(next.Run)
		}
	}
	return runs
}

func (p part) start() float64 { return p.Times.Reader().At(0) }

// startsAfresh reports whether the first logged step is the first that a run would log.
func (p part) startsAfresh() bool {
	steps := p.Steps.Reader()
	if p.Unnumbered {
		epochs := p.Named("epoch").Reader()
		return !(epochs.At(0) > 2*(epochs.At(1)-epochs.At(0))+0.01)
	}
	return steps.At(0) <= 1 || steps.At(0) <= steps.At(1)-steps.At(0)
}

func (p part) continuesEpochs(before part) bool {
	return p.Unnumbered && before.Unnumbered && !p.startsAfresh()
}

// repeats reports whether two files are copies of one run, as far as the shorter goes. Runs with
// one seed have equal losses too, so the times must agree as well.
func (p part) repeats(other part) bool {
	const sameMoment = 5 // seconds
	rows := min(p.Len(), other.Len())
	losses, otherLosses := p.Find(logs.Loss).Reader(), other.Find(logs.Loss).Reader()
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	for _, row := range []int{0, rows / 2, rows - 1} {
		apart := math.Abs(p.Times.Reader().At(row) - other.Times.Reader().At(row))
		if p.Steps.Reader().At(row) != other.Steps.Reader().At(row) || !same(losses.At(row), otherLosses.At(row)) || apart > sameMoment ||
			math.IsNaN(apart) && !same(p.Find(logs.StepTime).Reader().At(row), other.Find(logs.StepTime).Reader().At(row)) {
			return false
		}
	}
	return true
}

// title names a run after its file, or its folder where the file's name is the tool's.
func (p part) title() string {
	folder, name := path.Split(p.file.Name)
	if strings.Contains(name, "tfevents") || name == "trainer_state.json" {
		return strings.Trim(path.Base(folder), "./")
	}
	name = strings.TrimSuffix(p.file.Short, ".gz")
	return strings.TrimSuffix(name, path.Ext(name))
}

// nameApart gives each of several runs a name of its own.
func nameApart(runs []*logs.Run) {
	taken := map[string]bool{}
	for i, run := range runs {
		for n := i + 1; taken[run.Name] || run.Name == "" && len(runs) > 1; n++ {
			run.Name = fmt.Sprint(cmp.Or(run.Name, "run"), " ", n)
		}
		taken[run.Name] = true
	}
}
