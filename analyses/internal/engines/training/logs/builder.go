package logs

import (
	"maps"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
)

// How many rows stay open for values that come late, and how many columns a run keeps.
// Those of known metrics are kept in any case.
const (
	shortWindow, longWindow = series.BlockSize, 32 * series.BlockSize
	maxColumns              = 100
)

// notFinite is how a series holds a logged NaN or infinity.
var notFinite = math.Inf(1)

// A record is what one line or event says of a step.
type record struct {
	step, time float64
	writer     uint32 // distinguishes the ranks that share a file
	cells      []cell
}

type cell struct {
	column int
	value  float64
}

// value gives a column's value, or NaN.
func (r *record) value(column int) float64 {
	for _, c := range r.cells {
		if c.column == column && column >= 0 {
			return c.value
		}
	}
	return math.NaN()
}

type row struct {
	step, time, kind float64
	writer           uint32
	values           []float64 // by column; it may end early
}

func (r *row) value(column int) float64 {
	if column < 0 || column >= len(r.values) {
		return math.NaN()
	}
	return r.values[column]
}

// A builder turns records into the last run of a file.
type builder struct {
	run            *Run
	own            map[string]string // see meaningOf
	indexes        map[string]int    // of columns by name; -1 for one that is not kept
	loss, stepTime int               // the likeliest columns, or -1

	// The open rows. Those from floor on have rising steps.
	window, spare []*row
	floor, keep   int
	blank         []float64 // a NaN for each column

	// Another core packs the closed rows. The run's series may be used only after waiting for it.
	closed  int
	packing sync.WaitGroup
	scratch []float64

	last     float64 // the latest training step, or NaN
	launched bool    // a process has started since
	settings map[string]float64
}

func newBuilder(format string, own map[string]string, keep int) *builder {
	return &builder{
		run: &Run{Format: format, Settings: map[string]float64{}}, own: own, indexes: map[string]int{}, loss: -1, stepTime: -1,
		keep: keep, last: math.NaN(), launched: true, settings: map[string]float64{},
	}
}

// column gives the index of a name, or -1 if there is no room for it.
func (b *builder) column(name string) int {
	index, seen := b.indexes[name]
	if seen {
		return index
	}
	if len(b.indexes) >= 100*maxColumns {
		return -1
	}
	c, index := &Column{Name: name, meaning: meaningOf(name, b.own)}, len(b.run.Columns)
	isBest := c.Metric != "" && b.run.first(func(other *Column) bool { return other.Metric == c.Metric && other.rank <= c.rank }) == nil
	if index >= maxColumns && !isBest {
		index = -1
	} else if b.run.Columns = append(b.run.Columns, c); isBest && c.Metric == Loss {
		b.loss = index
	} else if isBest && c.Metric == StepTime {
		b.stepTime = index
	}
	if b.indexes[name] = index; index >= 0 {
		b.blank = append(b.blank, math.NaN())
	}
	return index
}

// set notes a setting of the process that is starting.
func (b *builder) set(name string, value float64) {
	if value > 0 && value < math.MaxInt32 && value == math.Trunc(value) {
		b.settings[name] = value
	}
}

// train adds a training step, and reports whether it was in time to be kept.
func (b *builder) train(r *record) bool {
	if r.step < b.last {
		if earlier := b.echoed(r); earlier != nil {
			b.run.Repeats++
			b.merge(earlier, r)
			return true
		}
		b.fall(r.step)
	}
	to := b.at(r.step)
	if to == nil {
		return false
	}
	if to.kind != Other {
		b.run.Repeats++
	} else {
		if to.kind, to.writer = Trained, r.writer; b.launched {
			to.kind, b.launched = Launched, false
		}
		if !math.IsNaN(r.time) {
			to.time = r.time
		}
	}
	if len(b.settings) > 0 {
		maps.Copy(b.run.Settings, b.settings)
		clear(b.settings)
	}
	b.last = r.step
	b.merge(to, r)
	return true
}

// attach adds values that are not a training step, and so never count as a restart.
func (b *builder) attach(r *record) {
	if to := b.at(r.step); to != nil {
		if math.IsNaN(to.time) {
			to.time = r.time
		}
		b.merge(to, r)
	}
}

func (b *builder) merge(to *row, r *record) {
	values := append(to.values, b.blank[len(to.values):]...)
	for _, c := range r.cells {
		// Of the ranks that print one step, the fullest decides whether the job fits.
		if c.column >= 0 && (!(c.value < values[c.column]) || !b.run.Columns[c.column].Metric.isMemory()) {
			values[c.column] = c.value
		}
	}
	to.values = values
}

// echoed finds the row that a late line of another rank repeats. Output is buffered, so ranks that share a file do not
// write in order. A real restart prints later, or from the same rank.
func (b *builder) echoed(r *record) *row {
	const sameMoment, nearby = 1, 5 // seconds
	const fewRows = 3
	at, found := b.search(r.step)
	if !found {
		return nil
	}
	earlier, loss := b.window[at], r.value(b.loss)
	agrees := !(math.Abs(loss-earlier.value(b.loss)) > 0)
	isOther, apart := r.writer != earlier.writer, math.Abs(r.time-earlier.time)
	// Ranks without a prefix show only in that steps come more than once.
	isShared := isOther || b.run.Repeats > 0 && len(b.window)-at <= fewRows
	if apart < sameMoment && agrees || apart < nearby && isOther || math.IsNaN(apart) && agrees && isShared && !b.launched {
		return earlier
	}
	return nil
}

// fall starts a new stretch of rising steps or, from the very beginning, a new run.
func (b *builder) fall(step float64) {
	b.floor, b.launched = len(b.window), true
	if step > 1 {
		return
	}
	b.packing.Wait()
	run := b.run
	*run = Run{Format: run.Format, Columns: run.Columns, Settings: run.Settings, Earlier: run.Earlier + 1}
	for _, c := range run.Columns {
		c.Values = series.Series{}
	}
	if len(b.settings) > 0 {
		clear(run.Settings)
	}
	b.spare, b.window, b.floor, b.closed = append(b.spare, b.window...), b.window[:0], 0, 0
}

func (b *builder) search(step float64) (at int, found bool) {
	open := b.window[b.floor:]
	if len(open) == 0 || open[len(open)-1].step < step {
		return len(b.window), false
	}
	at = sort.Search(len(open), func(i int) bool { return open[i].step >= step })
	return b.floor + at, open[at].step == step
}

// at gives the row of a step, which it adds if need be, or nil if its place is closed.
func (b *builder) at(step float64) *row {
	if len(b.window) >= b.keep+series.BlockSize {
		b.close(series.BlockSize)
	}
	at, found := b.search(step)
	if found {
		return b.window[at]
	}
	if at == b.floor && at < len(b.window) && at+b.closed > 0 {
		return nil
	}
	var added *row
	if n := len(b.spare); n > 0 {
		added, b.spare = b.spare[n-1], b.spare[:n-1]
	} else {
		added = &row{}
	}
	added.step, added.time, added.kind, added.values = step, math.NaN(), Other, added.values[:0]
	if at == len(b.window) {
		b.window = append(b.window, added)
	} else {
		b.window = slices.Insert(b.window, at, added)
	}
	return added
}

// close moves the oldest rows into the run's series.
func (b *builder) close(count int) {
	const own = 3 // the step, the time and the kind
	rows, before, run, columns := b.window[:count], b.closed, b.run, b.run.Columns
	b.packing.Wait()
	b.scratch = slices.Grow(b.scratch[:0], (own+len(columns))*count)
	cells := b.scratch[:(own+len(columns))*count]
	for i, r := range rows {
		cells[i], cells[count+i], cells[2*count+i] = r.step, r.time, r.kind
	}
	for column := range columns {
		values := cells[(own+column)*count:][:count]
		for i, r := range rows {
			values[i] = r.value(column)
		}
	}
	b.packing.Go(func() {
		for i, s := range []*series.Series{&run.Steps, &run.Times, &run.Kinds} {
			s.Append(cells[i*count:][:count], 1)
		}
		for i, c := range columns {
			c.Values.PadTo(before)
			c.Values.Append(cells[(own+i)*count:][:count], c.per)
		}
	})
	b.closed += count
	b.spare = append(b.spare, rows...)
	b.window, b.floor = slices.Delete(b.window, 0, count), max(0, b.floor-count)
}

// finish gives the run, or nil if it has no training step.
func (b *builder) finish() *Run {
	if math.IsNaN(b.last) {
		return nil
	}
	for len(b.window) > 0 {
		b.close(min(len(b.window), series.BlockSize))
	}
	b.packing.Wait()
	b.run.settleMetrics()
	return b.run
}

// isStep reports whether a number can be that of a step.
func isStep(number float64) bool { return number >= 0 && number < 1e15 && number == math.Trunc(number) }
