package directive

import (
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// MaxSweepPoints bounds the runs of one sweep.
const MaxSweepPoints = 1024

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
			problems = append(problems, diag.Entry("sweep", entry.Key, "sweep names %q, which is no parameter of %s%s",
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
	axes   []sweepAxis
	points []sweepPoint
	drawn  []report.Value // names and units only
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
		s.addAxis(d.Engine.Params.Find(entry.Key), param.List(entry.Value))
	}
	if !slices.ContainsFunc(s.axes, func(axis sweepAxis) bool { return axis.spec.Loads }) {
		load = func(param.Set) (engine.Dataset, error) { return data, nil }
	}
	refused := 0
	for i := range s.points {
		point := &s.points[i]
		if err := s.run(point, d.Engine, p.Table(), load); err != nil {
			point.refusal = strings.ReplaceAll(err.Error(), "\n", "; ")
			refused++
		}
	}
	if refused == len(s.points) {
		return diag.Key("sweep", "%s refuses every point of the sweep; the first because %s", d.Engine.Name, s.points[0].refusal)
	}
	if err := s.choose(d.SweepValues); err != nil {
		return err
	}
	base.AddTable(sweepBlock, s.table)
	base.Show(sweepBlock, s.blocks)
	return nil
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

func (s *sweep) run(point *sweepPoint, e *engine.Engine, raw param.Table, load Loader) error {
	for i, axis := range s.axes {
		raw = raw.With(param.Entry{Key: axis.spec.Name, Value: axis.values[point.at[i]]})
	}
	p, problems := e.Params.Decode(e.Name, raw)
	if problems != nil {
		return problems
	}
	data, err := load(p)
	if err != nil {
		return err
	}
	answered, err := e.Run(p, data)
	if err == nil {
		point.answer = answered.Answer
	}
	return err
}

// choose settles the values to draw: those asked for, else the first that change along the sweep.
func (s *sweep) choose(asked []string) error {
	var known report.Answer
	for _, point := range s.points {
		for _, value := range point.answer.Values {
			if _, seen := known.Value(value.Name); !seen && value.Value != nil {
				known.Values = append(known.Values, value)
			}
		}
	}
	for _, name := range asked {
		value, ok := known.Value(name)
		if !ok {
			names := (&Outcome{Answer: known}).Values().Keys()
			return diag.Key("sweep_values", "sweep_values names %q, which no point of the sweep has%s", name, diag.SuggestOrList(name, names))
		}
		s.drawn = append(s.drawn, value)
	}
	if asked != nil {
		return nil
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
