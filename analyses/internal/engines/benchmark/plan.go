package benchmark

import (
	"cmp"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/param"
)

// A plan is what to draw, with every key decided. Columns are spelled as in the data.
type plan struct {
	x, seriesBy, groupBy string
	measures             []measure
	wide                 bool // the measures are the entries of series, not y
	guessed              bool // they were picked from a plain table
	// suspects are the columns in which rows that share a point should not differ.
	suspects []string

	aggregate   model.Aggregate
	title, unit string
	better      model.Better
	// directed says that better is known, and not merely the default.
	directed   bool
	xLog, yLog bool
}

// A planner fills in a plan from the keys, then from the format and the data.
type planner struct {
	plan
	p        param.Set
	data     *dataset
	frame    *frame
	problems diag.List
}

func newPlan(p param.Set, d *dataset, f *frame) (*plan, error) {
	pl := &planner{p: p, data: d, frame: f}
	pl.x, pl.seriesBy, pl.groupBy = pl.column("x"), pl.column("series_by"), pl.column("group_by")
	pl.readMeasures()
	if pl.problems != nil {
		return nil, pl.problems
	}
	if pl.seriesBy == "" && !p.Has("series_by") && !pl.wide {
		pl.seriesBy = pl.columnOfBaseline()
	}
	if formats.IsTable(d.Format) {
		pl.fillForTable()
	} else {
		pl.fillForTool()
	}
	if pl.problems != nil {
		return nil, pl.problems
	}
	for _, name := range []string{pl.x, pl.seriesBy, pl.groupBy} {
		f.used[name] = true
	}
	pl.aggregate = model.Aggregate(f.aggregate)
	pl.xLog = p.Text("x_scale") == "log" || !p.Has("x_scale") && d.Format == formats.NCCL && (pl.x == "size" || pl.x == "count")
	pl.yLog = p.Text("y_scale") == "log"
	pl.describe()
	return &pl.plan, nil
}

func (pl *planner) column(key string) string {
	if pl.p.Text(key) == "" {
		return ""
	}
	name, err := pl.frame.resolve(pl.p.Text(key))
	if err != nil && strings.ContainsAny(pl.p.Text(key), "+*(") {
		pl.problems = append(pl.problems, diag.Key(key, "%s: %v (a formula needs a name in derive first)", key, err))
	} else if err != nil {
		pl.problems = append(pl.problems, diag.Key(key, "%s: %v", key, err))
	}
	return name
}

func (pl *planner) readMeasures() {
	var err error
	if pl.wide = len(pl.p.Map("series")) > 0; pl.wide {
		pl.measures, err = pl.frame.measures("series", pl.p.Map("series"))
		pl.problems = append(pl.problems, diag.From(err)...)
	} else if y := pl.p.Text("y"); y != "" {
		pl.setY(y)
	}
}

func (pl *planner) setY(text string) {
	parsed, err := pl.frame.parse(text)
	if err != nil {
		pl.problems = append(pl.problems, diag.Key("y", "y: %v", err))
		return
	}
	pl.measures = []measure{{parsed.Text, parsed}}
}

// free reports whether no key has taken a column yet.
func (pl *planner) free(name string) bool {
	return name != pl.x && name != pl.seriesBy && name != pl.groupBy &&
		!slices.ContainsFunc(pl.measures, func(m measure) bool { return m.formula.Name() == name })
}

// pick gives the first free parameter that passes a test, or "".
func (pl *planner) pick(test func(name string) bool) string {
	if i := slices.IndexFunc(pl.data.Parameters, func(name string) bool { return pl.free(name) && test(name) }); i >= 0 {
		return pl.data.Parameters[i]
	}
	return ""
}

// filesCanBeSeries reports whether there are several files and nothing else sets them apart.
func (pl *planner) filesCanBeSeries() bool {
	return len(pl.frame.labels) > 1 && pl.seriesBy == "" && !pl.p.Has("series_by") && pl.free(fileColumn)
}

func (pl *planner) baselineIsFile() bool {
	return slices.Contains(pl.frame.labels, cmp.Or(pl.p.Text("baseline"), pl.data.Baseline))
}

// columnOfBaseline finds the column of labels that has the baseline in it, as when one of two
// commands is named. It gives "" where the usual series may be meant.
func (pl *planner) columnOfBaseline() string {
	label, table := pl.p.Text("baseline"), pl.frame.table
	if label == "" || pl.baselineIsFile() || table.Column(label) != nil || pl.data.Format == formats.NCCL {
		return ""
	}
	usualX, _ := formats.Axes(pl.data.Format)
	for _, name := range append(slices.Clone(pl.data.Parameters), usualX) {
		if column := table.Column(name); column != nil && pl.free(name) && !column.Numeric() && slices.Contains(column.Texts(), label) {
			return name
		}
	}
	return ""
}

func (pl *planner) fillForTool() {
	usualX, usualY := formats.Axes(pl.data.Format)
	if pl.measures == nil {
		pl.setY(usualY)
	}
	if pl.x == "" && usualX != pl.seriesBy && usualX != pl.groupBy {
		pl.x = usualX
	} else if pl.x == "" {
		// The usual x names the series, as when two commands are compared.
		pl.x = cmp.Or(pl.pick(func(name string) bool { return pl.frame.splits(usualX, name) }), fileColumn)
	}
	if pl.data.Format == formats.NCCL && !pl.p.Has("series_by") && pl.free("test") && !pl.wide {
		pl.arrangeCollectives()
	} else if pl.filesCanBeSeries() && (!pl.wide || pl.baselineIsFile()) {
		pl.seriesBy = fileColumn
	}
	pl.suspects = append(slices.Clone(pl.data.Parameters), usualX)
}

// arrangeCollectives makes a series of each test, unless the point is to compare files.
// With several of each, the other of the two makes the groups.
func (pl *planner) arrangeCollectives() {
	f := pl.frame
	f.used["test"] = true
	severalFiles := pl.filesCanBeSeries()
	if pl.seriesBy = "test"; !severalFiles {
		return
	}
	f.used[fileColumn] = true
	filesShareTests, testsShareFiles := f.splits("test", fileColumn), f.splits(fileColumn, "test")
	other := ""
	switch {
	case pl.baselineIsFile() || !pl.p.Has("baseline") && (filesShareTests || pl.data.Distinct):
		if pl.seriesBy = fileColumn; testsShareFiles || f.namesSeveralTests() && pl.baselineIsFile() {
			other = "test"
		}
	case filesShareTests:
		other = fileColumn
	}
	if !pl.p.Has("group_by") {
		pl.groupBy = other
	}
}

// namesSeveralTests reports whether logs name different collectives. An old log names none,
// and has its file's label for a test.
func (f *frame) namesSeveralTests() bool {
	tests := textKeys(f.table.Column("test").Texts()).labels
	return len(slices.DeleteFunc(tests, func(test string) bool { return slices.Contains(f.labels, test) })) > 1
}

func (pl *planner) fillForTable() {
	f := pl.frame
	pl.guessed = pl.measures == nil
	if pl.x == "" {
		pl.x = cmp.Or(
			pl.pick(func(name string) bool { return f.varies(name) && f.isNumeric(name) }),
			pl.pick(f.varies), pl.spareSetting(), pl.pick(func(string) bool { return true }), fileColumn)
		pl.suspects = slices.Clone(pl.data.Parameters)
	}
	if pl.guessed {
		pl.guessMeasures()
	}
	if pl.filesCanBeSeries() && (pl.baselineIsFile() || pl.guessed || pl.data.Distinct && !pl.wide) {
		// A baseline that is no file is one of the measures, which must then stay the series.
		if !pl.wide || pl.baselineIsFile() || !pl.p.Has("baseline") {
			pl.seriesBy = fileColumn
		} else if !pl.p.Has("group_by") {
			pl.groupBy = fileColumn
		}
	}
	if pl.guessed {
		divider := pl.pick(func(name string) bool { return !f.isNumeric(name) && f.splits(pl.x, name) })
		if !pl.wide && pl.seriesBy == "" && !pl.p.Has("series_by") {
			pl.seriesBy = divider
		} else if pl.groupBy == "" && !pl.p.Has("group_by") {
			pl.groupBy = divider
		}
	}
	if pl.data.Distinct {
		pl.suspects = append(pl.suspects, fileColumn)
	}
}

// spareSetting gives a column of whole numbers that passed for a measure, but that the author does not draw.
func (pl *planner) spareSetting() string {
	for _, name := range pl.data.Measures {
		drawn := slices.ContainsFunc(pl.measures, func(m measure) bool { return slices.Contains(m.formula.Columns(), name) })
		if !pl.guessed && !drawn && pl.free(name) && !namesMeasure(name) && pl.frame.varies(name) && wholeNumbers(pl.frame.table.Column(name), pl.frame.table.Len()) != nil {
			return name
		}
	}
	return ""
}

func (pl *planner) guessMeasures() {
	for _, name := range pl.data.Measures {
		if pl.free(name) && len(pl.measures) < maxFormulas {
			pl.frame.used[name] = true
			pl.measures = append(pl.measures, measure{name, formula.Column(name)})
		}
	}
	if pl.wide = len(pl.measures) > 1; pl.measures == nil {
		pl.problems = append(pl.problems, diag.Key("y", "found no column of measurements beside %s; name one with y%s",
			pl.x, diag.SuggestOrList("", pl.frame.table.Names())))
	}
}

// describe settles the name, the unit and the direction of the values.
func (pl *planner) describe() {
	shared := pl.frame.meaning(pl.measures[0].formula)
	for _, m := range pl.measures[1:] {
		meaning := pl.frame.meaning(m.formula)
		if meaning.Unit != shared.Unit {
			shared.Unit = ""
		}
		if meaning.Title != shared.Title {
			shared.Title = ""
		}
	}
	if pl.p.Has("unit") {
		shared.Unit = pl.p.Text("unit")
	}
	if pl.unit, pl.title = shared.Unit, shared.Title; pl.title == "" && !pl.wide {
		pl.title = pl.measures[0].label
	}
	if _, isTime := timeStep(pl.unit); isTime {
		if pl.title == pl.unit || strings.EqualFold(pl.title, "seconds") {
			pl.title = ""
		}
		pl.title = cmp.Or(pl.title, "Time")
		pl.directed = true
	}
	pl.title = cmp.Or(pl.title, "Value")

	// A formula loses the unit of its columns but not their direction: 1 / time is better when higher.
	sense := pl.measures[0].formula.Sense(pl.frame.sense)
	if pl.better, pl.directed = model.Lower, pl.directed || sense != 0; sense > 0 {
		pl.better = model.Higher
	}
	if pl.p.Has("better") {
		pl.better, pl.directed = model.Better(pl.p.Text("better")), true
	}
}
