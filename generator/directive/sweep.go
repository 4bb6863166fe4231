package directive

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	// MaxSweepPoints bounds the runs of one sweep.
	MaxSweepPoints = 1024
	// MaxSweepWork bounds the sum of their report.Report.Work: about a minute.
	MaxSweepWork = 60e6
	// The work of a row of data, for an engine that gives no estimate, and of reading the row.
	workPerRow, workPerRowRead = 0.5, 2
)

const (
	sweepBlock = "sweep"
	// Without sweep_values, this many units get a chart, with this many values in all.
	defaultSweepUnits  = 2
	defaultSweepValues = 12
)

func (d *Directive) checkSweep() (problems diag.List) {
	switch {
	case d.Sweep == nil && d.SweepValues != nil:
		return diag.List{diag.Key("sweep_values", "sweep_values needs a sweep, such as sweep = { name = [1, 2, 4] }")}
	case d.Sweep != nil && (len(d.Sweep) < 1 || len(d.Sweep) > 2):
		return diag.List{diag.Key("sweep", "sweep takes one or two parameters, not %d", len(d.Sweep))}
	}
	points := 1
	for _, entry := range d.Sweep {
		_, isTable := entry.Value.(param.Table)
		count := len(param.List(entry.Value))
		points *= count
		if d.Engine.Params.Find(entry.Key) == nil {
			problems = append(problems, diag.Entry("sweep", entry.Key, "sweep names %q, which is not a parameter of %s%s",
				entry.Key, d.Engine.Name, diag.Suggest(entry.Key, d.Engine.Params.Names())))
		} else if isTable || count == 0 {
			problems = append(problems, diag.Entry("sweep", entry.Key, "sweep needs a list of values for %s, such as [1, 2, 4]", entry.Key))
		}
	}
	if points > MaxSweepPoints {
		problems = append(problems, diag.Key("sweep", "sweep has %d points; the limit is %d, so list fewer values", points, MaxSweepPoints))
	}
	return problems
}

// A sweep is the engine's answer at each point of a line or grid.
type sweep struct {
	axes    []sweepAxis
	points  []sweepPoint
	drawn   []report.Value // names and units only
	reloads bool           // its points differ in their data
}

type sweepAxis struct {
	spec   *param.Spec
	values []any
}

type sweepPoint struct {
	at      []int // an index into each axis
	answer  report.Answer
	refusal string
}

func (d *Directive) addSweep(base *report.Report, p param.Set, data engine.Dataset, load Loader) error {
	if d.Sweep == nil {
		return nil
	}
	s := &sweep{points: []sweepPoint{{}}}
	for _, entry := range d.Sweep {
		if d.Engine.Params.Find(entry.Key).Fills && !p.Has(entry.Key) { // the defaults would override each file
			return diag.Key("sweep", "a sweep over %s needs the key %[1]s too; set it to one of the values", entry.Key)
		}
		s.addAxis(d.Engine.Params.Find(entry.Key), param.List(entry.Value))
	}
	if s.reloads = slices.ContainsFunc(s.axes, func(axis sweepAxis) bool { return axis.spec.Loads }); !s.reloads {
		load = func(param.Set) (engine.Dataset, error) { return data, nil }
	}
	if err := s.runAll(d, p.Table(), load); err != nil {
		return err
	}
	if !d.ByReader && !slices.ContainsFunc(s.points, func(point sweepPoint) bool { return point.refusal == "" }) {
		return diag.Key("sweep", "%s refuses every point of the sweep; it refuses the first because %s", d.Engine.Name, s.points[0].refusal)
	}
	known := s.knownValues()
	for _, name := range s.choose(d.SweepValues, known) {
		if !d.ByReader {
			names := (&Outcome{Answer: known}).Values().Keys()
			return diag.Key("sweep_values", "sweep_values names %q, which no point of the sweep has%s", name, diag.SuggestOrList(name, names))
		}
		base.Info("The sweep leaves out %s, which this scenario does not have.", name)
	}
	base.AddTable(sweepBlock, s.table)
	base.Show(sweepBlock, s.blocks)
	return nil
}

// runAll runs the corners of the grid first. The cheapest point is nearly always among them, so a sweep that is far
// too much work is refused early.
func (s *sweep) runAll(d *Directive, raw param.Table, load Loader) error {
	var corners, others []*sweepPoint
	for i := range s.points {
		if point := &s.points[i]; s.isCorner(point) {
			corners = append(corners, point)
		} else {
			others = append(others, point)
		}
	}
	spent, cheapest := 0.0, math.Inf(1)
	for done, point := range append(corners, others...) {
		expected := spent
		if done >= len(corners) {
			expected += cheapest * float64(len(s.points)-done)
		}
		if expected > MaxSweepWork {
			return diag.Key("sweep", "the %s of this sweep are too much work: about %s or more, and the limit is %s; list fewer values, or make the scenario smaller",
				units.Count(len(s.points), "point"), units.Fixed(expected/1e6, "s", 0), units.Format(MaxSweepWork/1e6, "s"))
		}
		if d.Progress != nil {
			d.Progress("Sweeping", done, len(s.points))
		}
		work, err := s.run(point, d, raw, load)
		if err != nil {
			point.refusal = strings.ReplaceAll(err.Error(), "\n", "; ")
		}
		spent, cheapest = spent+work, min(cheapest, work)
	}
	return nil
}

func (s *sweep) isCorner(point *sweepPoint) bool {
	for i, at := range point.at {
		if at != 0 && at != len(s.axes[i].values)-1 {
			return false
		}
	}
	return true
}

func (s *sweep) addAxis(spec *param.Spec, written []any) {
	axis := sweepAxis{spec: spec}
	for _, value := range written {
		if checked, err := spec.Check(value); err == nil {
			value = checked
		}
		axis.values = append(axis.values, value)
	}
	var points []sweepPoint
	for _, point := range s.points {
		for i := range axis.values {
			points = append(points, sweepPoint{at: append(slices.Clone(point.at), i)})
		}
	}
	s.axes, s.points = append(s.axes, axis), points
}

func (s *sweep) run(point *sweepPoint, d *Directive, raw param.Table, load Loader) (work float64, err error) {
	for i, axis := range s.axes {
		raw = raw.With(param.Entry{Key: axis.spec.Name, Value: axis.values[point.at[i]]})
	}
	p, problems := d.Engine.Params.Decode(d.Engine.Name, raw)
	if problems != nil {
		return 0, problems
	}
	data, err := load(p)
	if err != nil {
		return 0, err
	}
	rows := 0.0
	if counted, ok := data.(engine.Counted); ok {
		rows = float64(counted.Rows())
	}
	if s.reloads {
		work = rows * workPerRowRead
	}
	r, err := d.Engine.Run(p.WithSwept(d.Sweep.Keys()), data)
	if err != nil {
		return work, err
	}
	point.answer = r.Answer
	return work + cmp.Or(r.Work, rows*workPerRow), nil
}

// knownValues gives each value that some point has.
func (s *sweep) knownValues() (known report.Answer) {
	for _, point := range s.points {
		for _, value := range point.answer.Values {
			if _, seen := known.Value(value.Name); !seen && value.Value != nil {
				known.Values = append(known.Values, value)
			}
		}
	}
	return known
}

// choose settles the values to draw: those asked for, else the first that change along the sweep.
// It lists those asked for that no point has.
func (s *sweep) choose(asked []string, known report.Answer) (lacking []string) {
	for _, name := range asked {
		if value, ok := known.Value(name); ok {
			s.drawn = append(s.drawn, value)
		} else {
			lacking = append(lacking, name)
		}
	}
	if asked != nil {
		return lacking
	}
	numbers := slices.DeleteFunc(known.Values, func(value report.Value) bool { return !isNumber(value) })
	for _, value := range numbers {
		if with := append(slices.Clone(s.drawn), value); s.varies(value.Name) && len(byUnit(with)) <= defaultSweepUnits {
			s.drawn = with
		}
	}
	if s.drawn == nil {
		s.drawn = numbers[:min(1, len(numbers))]
	}
	limit := defaultSweepValues
	if len(s.axes) == 2 {
		limit = 1
	}
	s.drawn = s.drawn[:min(limit, len(s.drawn))]
	return nil
}

func isNumber(value report.Value) bool {
	_, ok := units.Number(value.Value)
	return ok
}

func (s *sweep) varies(name string) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, point := range s.points {
		if number := point.number(name); !math.IsNaN(number) {
			low, high = min(low, number), max(high, number)
		}
	}
	return !near(low, high)
}

func (p *sweepPoint) number(name string) float64 {
	value, _ := p.answer.Value(name)
	if number, ok := units.Number(value.Value); ok {
		return number
	}
	return math.NaN()
}

// gap says why the point lacks one of the values, or is empty when it has them all.
func (p *sweepPoint) gap(values []report.Value) string {
	if p.refusal != "" {
		return p.refusal
	}
	for _, wanted := range values {
		if value, _ := p.answer.Value(wanted.Name); value.Value != nil {
			continue
		}
		reasons := []string{"No " + wanted.Name + " here."}
		for _, notice := range p.answer.Notices {
			if notice.Level == report.LevelWarning {
				reasons = append(reasons, notice.Text)
			}
		}
		return strings.Join(reasons, " ")
	}
	return ""
}
