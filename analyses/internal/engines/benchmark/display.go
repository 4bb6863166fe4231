package benchmark

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	model "github.com/shardbook/shardbook/analyses/benchmark"
	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/units"
)

// Each unit of a ladder is 1000 times the one before it.
var (
	timeLadder = []string{"ns", "µs", "ms", "s"}
	rateLadder = []string{"B/s", "kB/s", "MB/s", "GB/s", "TB/s"}
)

// timeStep finds a unit such as "us" or "ns/op" on the ladder of times.
func timeStep(unit string) (int, bool) {
	step := slices.Index(timeLadder, strings.Replace(strings.TrimSuffix(unit, "/op"), "us", "µs", 1))
	return step, step >= 0
}

// convertsUnits reports whether values are shown in a unit that suits their size, as a tool's
// 0.0000016 s should be. A unit that the author chose stays, and results are never converted.
func (s *study) convertsUnits() bool {
	_, isTime := timeStep(s.unit)
	return (isTime || s.unit == rateLadder[0]) && !s.keys.Has("unit") && (!s.frame.Data.Kind().IsTable() || s.frame.Data.UnitColumn != "")
}

// readable gives the unit in which to show a value of this size, and the factor that converts to it.
func (s *study) readable(size float64) (unit string, factor float64) {
	if size = math.Abs(size); !s.convertsUnits() || size == 0 || !finite.Is(size) {
		return s.unit, 1
	}
	ladder, suffix := timeLadder, ""
	from, isTime := timeStep(s.unit)
	if !isTime {
		ladder, from = rateLadder, 0
	}
	if strings.HasSuffix(s.unit, "/op") {
		suffix = "/op"
	}
	to := min(max(from+int(math.Floor(math.Log10(size)/3+1e-9)), 0), len(ladder)-1)
	return ladder[to] + suffix, math.Pow(1000, float64(from-to))
}

func (s *study) formatValue(value float64) string {
	unit, factor := s.readable(value)
	return units.Format(value*factor, unit)
}

// xAxis gives the name and the unit of x. A unit that is part of the name is not said again.
func (s *study) xAxis() chart.Axis {
	x := s.xMeaning
	if x.Title == s.x && s.frame.Cells(s.x) != nil && vocabulary.Read(s.x).Unit != "" && x.Unit != units.Bytes {
		x.Title = cmp.Or(strings.Join(vocabulary.Read(s.x).Words, " "), x.Title)
	}
	return chart.Axis{Name: x.Title, Unit: x.Unit, Time: x.Role == vocabulary.Time}
}

// xName names x inside a title. A built-in name starts in lower case; a name from the data is unchanged.
func (s *study) xName() string {
	if title := s.xMeaning.Title; !strings.HasPrefix(s.x, title) {
		return strings.ToLower(title[:1]) + title[1:]
	}
	return s.x
}

func (s *study) xLabel(c *curveSet, x int) string {
	switch {
	case c.xs.Numbers == nil:
		return c.xs.Labels[x]
	case c.xs.IsTime:
		return units.Format(c.xs.Numbers[x], units.Time)
	}
	return units.Format(c.xs.Numbers[x], s.xAxis().Unit)
}

func (c *curveSet) groupLabel(group int) string { return standalone(c.groupBy, c.groups, group) }

// standalone returns a label for a column's value that is clear without context, which a bare number is not.
func standalone(column string, k dataset.Keys, id int) string {
	if label := strings.ToLower(k.Labels[id]); k.Numbers != nil && !k.IsTime || label == "true" || label == "false" {
		return column + " = " + k.Labels[id]
	}
	return k.Labels[id]
}

// quality is the adjective that a comparison uses, such as "fast" in "twice as fast".
func (s *study) quality() string {
	aspect := vocabulary.Read(s.title).Aspect()
	isTime := vocabulary.IsDuration(s.unit) || s.unit == "" && strings.Contains(aspect, "time")
	if isTime && s.better == model.Lower || s.better == model.Higher && (vocabulary.IsRate(s.unit) || strings.Contains(aspect, "throughput")) {
		return "fast"
	}
	return "good"
}

// place says where a point is, as in "N = 4,096, batch = 8".
func (s *study) place(c *curveSet, group int, point model.Point) string {
	where := s.xLabel(c, int(point.X))
	if c.xs.Numbers != nil && !c.xs.IsTime && s.xAxis().Unit != units.Bytes {
		where = s.xAxis().Name + " = " + where
	}
	if len(c.groups.Labels) > 1 {
		where += ", " + c.groupLabel(group)
	}
	return where
}

// gain gives a ratio as compare_as asks.
func (s *study) gain(ratio float64) (value float64, unit string) {
	if s.keys.Text("compare_as") == timeSaved {
		return model.TimeSaved(ratio), units.Percent
	}
	return ratio, units.Ratio
}

func formatRatio(ratio float64) string {
	if ratio < 0.1 || ratio >= 100 {
		return units.Format(ratio, units.Ratio)
	}
	return units.Fixed(ratio, units.Ratio, 2)
}

func (s *study) formatGain(ratio float64) string {
	if value, unit := s.gain(ratio); unit == units.Percent {
		return units.Fixed(value, unit, 1)
	}
	return formatRatio(ratio)
}

func (t noiseTest) String() string {
	p := fmt.Sprintf("p = %.3f", t.p)
	if t.p < 0.001 {
		p = "p < 0.001"
	}
	switch {
	case t.verdict == model.WithinNoise:
		return "within noise (" + p + ")"
	case t.verdict == model.Significant:
		return "significant (" + p + ")"
	case !math.IsNaN(t.p):
		return "too few repeats to tell"
	}
	return ""
}

// longestName is how much of a command or a benchmark's name is shown.
const longestName = 72

func shorten(name string) string { return prose.Shorten(name, longestName) }
