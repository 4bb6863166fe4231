package network

import (
	"fmt"
	"math"
	"time"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/network"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	// The most steps of a line that is alone in its chart, and of one that crosses others.
	maxLoneSteps    = 2500
	maxSharedSteps  = 250
	lineChartHeight = 250
)

// A clock is the axis that all the time charts of a profile share.
type clock struct {
	axis       chart.Axis
	zoom       string
	unit, span time.Duration
	precision  int64 // in nanoseconds; finer times would only add digits to the page
}

func (a *analysis) clock() clock { return a.clockFor(a.Span) }

func (a *analysis) clockFor(span time.Duration) clock {
	c := clock{zoom: "time of " + a.label(), unit: time.Millisecond, span: max(span, time.Microsecond), precision: 1}
	c.axis = chart.Axis{Name: "Time since the first transfer", Unit: "ms"}
	if c.span >= 10*time.Second {
		c.unit, c.axis.Unit = time.Second, "s"
	}
	for c.precision < int64(c.span)/1e7 {
		c.precision *= 10
	}
	c.axis.Min, c.axis.Max = new(0.0), new(c.at(int64(c.span)))
	return c
}

// at places a time on the axis. The last window is cut off where the trace ends.
func (c clock) at(nanoseconds int64) float64 {
	return float64(min(nanoseconds, int64(c.span))/c.precision*c.precision) / float64(c.unit)
}

// steps is a series cut into a few stretches of whole windows.
type steps struct {
	windows    int64 // in each
	width      time.Duration
	peak, mean []float64
}

func condense(series *model.Series, most int) steps {
	s := steps{windows: 1}
	// Stretches of 1, 2, 5, 10, 20… windows are easy to name.
	for i := 0; series.Windows > s.windows*int64(most); i++ {
		s.windows = s.windows * [...]int64{4, 5, 4}[i%3] / 2
	}
	count := (series.Windows-1)/s.windows + 1
	s.width, s.peak, s.mean = series.Width*time.Duration(s.windows), make([]float64, count), make([]float64, count)
	for run := range series.Runs() {
		for i := run.From / s.windows; i*s.windows < run.To; i++ {
			from, to := i*s.windows, min((i+1)*s.windows, series.Windows)
			s.peak[i] = max(s.peak[i], run.Value)
			s.mean[i] += run.Value * float64(min(to, run.To)-max(from, run.From)) / float64(to-from)
		}
	}
	return s
}

// draw gives a series a point wherever the value changes, and one where the trace ends.
func (c clock) draw(series *chart.Series, values []float64, width time.Duration) {
	for i, value := range values {
		if i == 0 || value != values[i-1] {
			series.X, series.Y = append(series.X, c.at(int64(i)*int64(width))), append(series.Y, value)
		}
	}
	series.X, series.Y = append(series.X, c.at(math.MaxInt64)), append(series.Y, values[len(values)-1])
}

func (a *analysis) sharedSteps() int { return min(maxSharedSteps, 4*maxSharedSteps/a.crowd) }

// zoomedSteps is how many times more steps a line has once the reader zooms in.
const zoomedSteps = 10

// inFlightSeries draws the peaks of each size, and of all sizes, in at most the given number of steps.
func (a *analysis) inFlightSeries(most int) ([]chart.Series, steps) {
	clock, series := a.clock(), a.bandSeries(chart.Step)
	for i := range series {
		if band := &a.Bands[i].InFlight; band.Peak > 0 {
			condensed := condense(band, most)
			clock.draw(&series[i], condensed.peak, condensed.width)
		}
	}
	total, condensed := chart.Series{Name: "All sizes", Mark: chart.Area, Role: chart.Muted}, condense(&a.InFlight, most)
	if series = withPoints(series); len(series) != 1 {
		clock.draw(&total, condensed.peak, condensed.width)
		series = append([]chart.Series{total}, series...)
	}
	return series, condensed
}

func (a *analysis) inFlightBlock() report.Block {
	clock := a.clock()
	series, condensed := a.inFlightSeries(a.sharedSteps())
	var finer []chart.Series
	var zoomed steps
	if condensed.windows > 1 {
		finer, zoomed = a.inFlightSeries(zoomedSteps * a.sharedSteps())
	}
	return report.Block{
		Title: "Transfers in flight",
		Caption: prose.Sentences(fmt.Sprintf("The most that were open at once in each %s%s.", formatDuration(condensed.width),
			prose.When(finer != nil, ", or in each %s once you zoom in", formatDuration(zoomed.width))),
			prose.When(len(series) > 1, "Sizes peak at different moments, so they do not add up to the total."),
			prose.When(a.InFlight.Windows < 3, "A smaller inflight_window_ms shows more detail.")),
		Chart: chart.XY{
			Alt: fmt.Sprintf("Transfers in flight over time, by size. The peak is %s.", units.Format(a.InFlight.Peak, "")),
			X:   clock.axis, Y: chart.Axis{Name: "In flight", Integer: true, Min: new(0.0)},
			Series: series, Finer: finer, Zoom: clock.zoom, Height: lineChartHeight,
		}.Build(),
	}
}

func (a *analysis) throughputBlock() report.Block {
	clock, condensed := a.clock(), condense(a.Throughput, maxLoneSteps/a.crowd)
	window := formatDuration(a.Throughput.Width)
	series := []chart.Series{{Name: "Throughput", Mark: chart.Area, Role: chart.Outline}}
	var finer []chart.Series
	zoomed := condensed
	if condensed.windows > 1 {
		peakAndMean := func(s steps) []chart.Series {
			both := []chart.Series{{Name: "Busiest " + window, Mark: chart.Area, Role: chart.Muted}, {Name: "Mean", Mark: chart.Step, Role: chart.Outline}}
			clock.draw(&both[0], s.peak, s.width)
			clock.draw(&both[1], s.mean, s.width)
			return both
		}
		condensed, zoomed = condense(a.Throughput, a.sharedSteps()), condense(a.Throughput, zoomedSteps*a.sharedSteps())
		series, finer = peakAndMean(condensed), peakAndMean(zoomed)
	} else {
		clock.draw(&series[0], condensed.peak, condensed.width)
	}
	var rules []chart.Rule
	if a.limit > 0 {
		rules = []chart.Rule{{Label: "Link limit, " + units.Format(a.limit, gbps), At: a.limit}}
	}
	return report.Block{
		Title: "Throughput",
		Caption: prose.Sentences("In windows of "+window+", with the bytes of each transfer spread evenly over its duration.",
			prose.When(a.limit > 0 && a.Throughput.Peak > a.limit, "That is an approximation, so a window can exceed the link limit."),
			prose.When(finer != nil, "Thinned to the peak and the mean of each %s, or of each %s once you zoom in.", formatDuration(condensed.width), formatDuration(zoomed.width))),
		Chart: chart.XY{
			Alt: fmt.Sprintf("Throughput over time. The peak is %s and the mean %s.", units.Format(a.Throughput.Peak, gbps), units.Format(a.Throughput.Mean, gbps)),
			X:   clock.axis, Y: chart.Axis{Name: "Throughput", Unit: gbps, Min: new(0.0)},
			Series: series, Finer: finer, Rules: rules, Zoom: clock.zoom, Height: lineChartHeight,
		}.Build(),
	}
}
