package benchmark

import (
	"cmp"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
)

// A plan is what to draw, with every key decided. Columns are spelled as in the data.
type plan struct {
	x, seriesBy, groupBy string
	alsoBy               []string // further columns that set groups apart
	measures             []dataset.Formula
	wide                 bool // the measures are the entries of series, or several columns, not y
	guessed              bool // they were picked from a plain table
	history              bool
	// suspects are the columns in which rows that share a point should not differ.
	suspects   []string
	aggregate  model.Aggregate
	xLog, yLog bool

	// The remaining fields are specific to one measure. Its name is empty if there is only one measure.
	measureName       string
	groupsNameMeasure bool
	title, unit       string
	better            model.Better
	// directed says that better is known, and not merely the default.
	directed bool
}

// A planner fills in a plan from the keys, then from the format and the data.
type planner struct {
	plan
	p        param.Set
	data     *dataset.Table
	frame    *dataset.Frame
	rivals   []string // settings of the table that the baseline shows to be series
	problems diag.List
}

func newPlan(p param.Set, f *dataset.Frame) (*plan, error) {
	pl := &planner{p: p, data: f.Data, frame: f}
	pl.x, pl.seriesBy, pl.groupBy = f.ColumnOf(p, "x", &pl.problems), f.ColumnOf(p, "series_by", &pl.problems), f.ColumnOf(p, "group_by", &pl.problems)
	pl.history = p.Bool("history") || !p.Has("history") && pl.data.Format == formats.Action
	pl.readMeasures()
	if pl.problems != nil {
		return nil, pl.problems
	}
	if pl.history && pl.x == "" {
		pl.x = pl.timeline()
	}
	if pl.seriesBy == "" && !p.Has("series_by") && !pl.wide {
		pl.seriesBy = pl.columnOfBaseline()
	}
	if pl.data.Kind().IsTable() {
		pl.fillForTable()
	} else {
		pl.fillForTool()
	}
	if pl.problems != nil {
		return nil, pl.problems
	}
	f.Use(append([]string{pl.x, pl.seriesBy, pl.groupBy}, pl.alsoBy...)...)
	pl.aggregate = model.Aggregate(cmp.Or(p.Text("aggregate"), "median"))
	pl.xLog = p.Text("x_scale") == "log" && !f.IsTime(pl.x) || !p.Has("x_scale") && pl.data.Format == formats.NCCL && (pl.x == "size" || pl.x == "count")
	pl.yLog = p.Text("y_scale") == "log"
	return &pl.plan, nil
}

// timeline chooses the x of a history: a time, or else the files, a commit or a run's number.
func (pl *planner) timeline() string {
	f := pl.frame
	if name := pl.pick(func(name string) bool { return f.IsTime(name) && f.Varies(name) }); name != "" {
		return name
	}
	if len(f.Labels) > 1 && pl.free(dataset.FileColumn) {
		return dataset.FileColumn
	}
	// A build's number knows which run came first, even in a file that lists the newest first. A commit does not.
	name := cmp.Or(pl.pick(pl.countsDown), pl.pick(func(name string) bool { return f.Varies(name) && (f.Describe(name).ID || f.Describe(name).Counter) }))
	isSubject := func(name string) bool {
		return f.Describe(name).Subject && !slices.Contains(vocabulary.Words(name), "version")
	}
	if name = cmp.Or(name, pl.pick(func(name string) bool { return pl.data.Kind().IsTable() && f.Varies(name) && !isSubject(name) }), pl.pick(f.IsTime)); name == "" {
		pl.problems = append(pl.problems, diag.Key("history", "history needs a column of dates or one file for each run; or name the column that orders the runs with x"))
	}
	return name
}

// countsDown recognises a number, other than a setting such as the batch size, that falls from the first row to the last.
func (pl *planner) countsDown(name string) bool {
	f := pl.frame
	if !f.Varies(name) || !f.IsNumeric(name) || f.Describe(name).Subject {
		return false
	}
	values, err := f.Numbers(name)
	return err == nil && slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) })
}

func (pl *planner) readMeasures() {
	var err error
	if pl.wide = len(pl.p.Map("series")) > 0; pl.wide {
		pl.measures, err = pl.frame.Formulas("series", pl.p.Map("series"))
		pl.problems = append(pl.problems, diag.From(err)...)
	} else if y := pl.p.Text("y"); y != "" {
		pl.setY(y)
	}
}

func (pl *planner) setY(text string) {
	if parsed := pl.frame.FormulaOf("y", text, &pl.problems); parsed != nil {
		pl.measures = []dataset.Formula{{Label: parsed.Text, Formula: parsed}}
	}
}

// free reports whether a column is not yet used by any key.
func (pl *planner) free(name string) bool {
	return name != pl.x && name != pl.seriesBy && name != pl.groupBy && !slices.Contains(pl.alsoBy, name) && !slices.Contains(pl.rivals, name) &&
		!slices.ContainsFunc(pl.measures, func(m dataset.Formula) bool { return m.Name() == name })
}

// pick gives the first free parameter that passes a test, or "".
func (pl *planner) pick(test func(name string) bool) string {
	if i := slices.IndexFunc(pl.data.Parameters, func(name string) bool { return pl.free(name) && test(name) }); i >= 0 {
		return pl.data.Parameters[i]
	}
	return ""
}

// filesCanBeSeries reports whether there are several files and no other key separates them.
func (pl *planner) filesCanBeSeries() bool {
	return len(pl.frame.Labels) > 1 && pl.seriesBy == "" && !pl.p.Has("series_by") && pl.free(dataset.FileColumn)
}

func (pl *planner) baselineIsFile() bool {
	return slices.Contains(pl.frame.Labels, cmp.Or(pl.p.Text("baseline"), pl.data.Baseline))
}

// columnOfBaseline finds the column that has the baseline in it, as when one of two
// commands is named. It gives "" where the usual series may be meant.
func (pl *planner) columnOfBaseline() string {
	label, f := pl.p.Text("baseline"), pl.frame
	if label == "" || pl.baselineIsFile() || f.Cells(label) != nil || pl.data.Format == formats.NCCL {
		return ""
	}
	var numeric []string
	for _, name := range append(slices.Clone(pl.data.Parameters), pl.data.Kind().X) {
		column := f.Cells(name)
		if column == nil || !pl.free(name) {
			continue
		}
		if _, labels := column.Keys(); slices.ContainsFunc(labels, func(known string) bool { return strings.EqualFold(known, label) }) {
			if !f.IsNumeric(name) {
				return name
			}
			if len(labels) > 1 && pl.data.Kind().IsTable() && !f.Describe(name).Counter {
				numeric = append(numeric, name)
			}
		}
	}
	if len(numeric) == 1 { // a number such as 1 may be in several columns
		return numeric[0]
	}
	return ""
}

func (pl *planner) fillForTool() {
	usualX, usualY := pl.data.Kind().X, pl.data.Kind().Y
	if pl.measures == nil {
		pl.setY(usualY)
	}
	if pl.x == "" && usualX != pl.seriesBy && usualX != pl.groupBy {
		pl.x = usualX
	} else if pl.x == "" {
		// The usual x names the series, as when two commands are compared.
		pl.x = cmp.Or(pl.pick(func(name string) bool { return pl.frame.Splits([]string{usualX}, name) }), dataset.FileColumn)
	}
	if pl.history {
		pl.divide(append([]string{usualX}, pl.data.Parameters...))
	} else if pl.data.Format == formats.NCCL && !pl.p.Has("series_by") && pl.free("test") && !pl.wide {
		pl.arrangeCollectives()
	} else if pl.filesCanBeSeries() && (!pl.wide || pl.baselineIsFile()) {
		pl.seriesBy = dataset.FileColumn
	}
	pl.suspects = append(slices.Clone(pl.data.Parameters), usualX)
}

// arrangeCollectives makes a series of each test, unless files are being compared. With several tests and several
// files, one makes the series and the other the groups.
func (pl *planner) arrangeCollectives() {
	f := pl.frame
	f.Use("test")
	severalFiles := pl.filesCanBeSeries()
	if pl.seriesBy = "test"; !severalFiles {
		return
	}
	f.Use(dataset.FileColumn)
	filesShareTests, testsShareFiles := f.Splits([]string{"test"}, dataset.FileColumn), f.Splits([]string{dataset.FileColumn}, "test")
	other := ""
	switch {
	case pl.baselineIsFile() || !pl.p.Has("baseline") && (filesShareTests || pl.data.Distinct):
		if pl.seriesBy = dataset.FileColumn; testsShareFiles || namesSeveralTests(f) && pl.baselineIsFile() {
			other = "test"
		}
	case filesShareTests:
		other = dataset.FileColumn
	}
	if !pl.p.Has("group_by") {
		pl.groupBy = other
	}
}

// namesSeveralTests reports whether logs name different collectives. An old log names none,
// and has its file's label for a test.
func namesSeveralTests(f *dataset.Frame) bool {
	_, tests := f.Cells("test").Keys()
	return len(slices.DeleteFunc(tests, func(test string) bool { return slices.Contains(f.Labels, test) })) > 1
}
