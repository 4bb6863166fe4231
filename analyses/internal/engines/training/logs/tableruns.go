package logs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// MaxRuns bounds the runs of one directive.
const MaxRuns = 100

// A tableRun is the part of a table that one run logged.
type tableRun struct {
	name    string
	rows    []int
	columns []tableColumn
}

func (t *table) build() error {
	t.spreadMetrics()
	t.spreadPhases()
	rows, hasSteps := t.numbered(t.numbers), t.steps != nil
	runs := t.byHeading(rows)
	if len(runs) == 1 && runs[0].name == "" {
		runs = t.byLabel(rows)
	}
	if len(runs) > MaxRuns {
		return fmt.Errorf("holds more than %d runs, which is the limit; keep fewer in it", MaxRuns)
	}
	for _, run := range runs {
		if at := slices.IndexFunc(run.columns, func(c tableColumn) bool { return c.name == ownStep }); at >= 0 && !hasSteps {
			t.steps = run.columns[at].values
			run.columns = slices.Delete(run.columns, at, at+1)
			run.rows = t.numbered(run.columns)
		}
		t.file.add(t.buildRun(run))
	}
	t.file.Texts = len(t.labels)
	return nil
}

// numbered gives the rows that have a step, and counts as unread the others that have a loss.
func (t *table) numbered(columns []tableColumn) (rows []int) {
	for row, step := range t.steps {
		if isStep(step) {
			rows = append(rows, row)
		} else if slices.ContainsFunc(columns, func(c tableColumn) bool { return !math.IsNaN(c.values[row]) && MetricOf(c.name) == Loss }) {
			_, line := t.Place(row)
			t.file.unread(line)
		}
	}
	return rows
}

// takeLabel removes the first column of labels that passes a test from those that are left.
func (t *table) takeLabel(as string, fits func(*tabular.Column) bool) *tabular.Column {
	at := slices.IndexFunc(t.labels, fits)
	if at < 0 {
		return nil
	}
	column := t.labels[at]
	t.labels = slices.Delete(t.labels, at, at+1)
	t.use(dataset.Column{Name: column.Name, Meaning: vocabulary.Meaning{Role: vocabulary.Label}, From: dataset.FromValues}, as)
	return column
}

// only gives a column under a new name, with the values of some rows.
func (c tableColumn) only(name string, keep func(row int) bool) tableColumn {
	c.name, c.values = name, slices.Clone(c.values)
	for row := range c.values {
		if !keep(row) {
			c.values[row] = math.NaN()
		}
	}
	return c
}

// spreadMetrics turns "step, metric, value" into a column for each metric.
func (t *table) spreadMetrics() {
	at := slices.IndexFunc(t.numbers, func(c tableColumn) bool { return tabular.Fold(c.name) == "value" })
	if at < 0 {
		return
	}
	names := t.takeLabel("metric", func(c *tabular.Column) bool {
		return slices.Contains([]string{"metric", "metricname", "tag", "key", "name"}, tabular.Fold(c.Name))
	})
	if names == nil {
		return
	}
	values := t.numbers[at]
	ids, metrics := names.Keys()
	t.numbers = nil
	for id, name := range metrics {
		if len(t.numbers)*t.Len() < tabular.MaxCells/4 && (id < maxColumns || MetricOf(name) != "") {
			t.numbers = append(t.numbers, values.only(name, func(row int) bool { return int(ids[row]) == id }))
		}
	}
}

// spreadPhases separates the evaluations, if a column says which rows are training.
func (t *table) spreadPhases() {
	isTraining := func(phase string) bool { return strings.HasPrefix(strings.ToLower(phase), "train") }
	column := t.takeLabel("training or evaluation", func(c *tabular.Column) bool {
		_, phases := c.Keys()
		return slices.ContainsFunc(phases, isTraining) && slices.ContainsFunc(phases, func(phase string) bool {
			return len(vocabulary.Words(phase)) == 1 && MetricOf(phase+" loss") == EvalLoss
		})
	})
	if column == nil {
		return
	}
	phases := column.Texts()
	for i, c := range t.numbers {
		t.numbers[i] = c.only(c.name, func(row int) bool { return isTraining(phases[row]) })
		if MetricOf(c.name) == Loss {
			t.numbers = append(t.numbers, c.only("eval "+c.name, func(row int) bool { return !isTraining(phases[row]) }))
		}
	}
}

// byHeading gives a run for each name in the headings of an export.
func (t *table) byHeading(rows []int) (runs []tableRun) {
	for _, c := range t.numbers {
		at := slices.IndexFunc(runs, func(run tableRun) bool { return run.name == c.run })
		if at < 0 {
			at, runs = len(runs), append(runs, tableRun{name: c.run, rows: rows})
		}
		runs[at].columns = append(runs[at].columns, c)
	}
	return runs
}

// byLabel splits the rows by the labels that distinguish runs or, if there are none, by such a setting.
func (t *table) byLabel(rows []int) (runs []tableRun) {
	var keys []*tabular.Column
	separates := func(c *tabular.Column) bool { return t.separates(c, rows) }
	for key := t.takeLabel("run", separates); key != nil; key = t.takeLabel("run", separates) {
		keys = append(keys, key)
	}
	named := len(keys)
	for _, c := range t.numbers {
		if heading := vocabulary.Read(c.name); heading.Role == vocabulary.Setting && (heading.Counter || named == 0) && c.name == c.cells.Name && separates(c.cells) {
			keys = append(keys, c.cells)
			t.use(dataset.Column{Name: c.name, Meaning: heading.Meaning, From: dataset.FromValues}, "run")
		}
	}
	if keys == nil {
		return []tableRun{{rows: rows, columns: t.numbers}}
	}
	indexes, parts := map[string]int{}, make([]string, len(keys))
	for _, row := range rows {
		for i, key := range keys {
			if parts[i] = key.Text(row); i >= named {
				parts[i] = key.Name + " " + parts[i]
			}
		}
		name := strings.Join(parts, ", ")
		at, seen := indexes[name]
		if !seen {
			at, indexes[name], runs = len(runs), len(runs), append(runs, tableRun{name: name, columns: t.numbers})
		}
		runs[at].rows = append(runs[at].rows, row)
	}
	return runs
}

// separates reports whether a column names runs: some of its values start at the same step, and
// each has several rows. The hosts, ranks and epochs of one job do not count.
func (t *table) separates(column *tabular.Column, rows []int) bool {
	if slices.ContainsFunc(vocabulary.Words(column.Name), func(word string) bool {
		return slices.Contains([]string{"host", "hostname", "node", "rank", "worker", "path", "dir", "user", "epoch", "step"}, word)
	}) {
		return false
	}
	ids, _ := column.Keys()
	firsts := map[int32]float64{}
	for _, row := range rows {
		if first, seen := firsts[ids[row]]; ids[row] >= 0 && (!seen || t.steps[row] < first) {
			firsts[ids[row]] = t.steps[row]
		}
	}
	starts := slices.Sorted(maps.Values(firsts))
	return len(starts) > 1 && 2*len(starts) <= len(rows) && (starts[0] == starts[1] || starts[1] <= 1 && len(starts)*10 <= len(rows) && !column.Numeric())
}

func (t *table) buildRun(run tableRun) *Run {
	var names []string
	for _, c := range run.columns {
		names = append(names, c.name)
	}
	own := maps.Collect(maps.All(namesAmong(names)))
	for _, c := range run.columns {
		if c.alias != "" {
			own[c.name] = c.alias
		}
	}
	b, indexes := newBuilder(t.format, own, longWindow), make([]int, len(names))
	for i, name := range names {
		indexes[i] = b.column(name)
	}
	loss := lossAmong(names, own)
	evaluation := slices.IndexFunc(names, func(name string) bool { return meaningOf(name, own).Metric == EvalLoss })
	var r record
	for row, step := range t.ordered(run, loss) {
		if r.step, r.time, r.cells = step, math.NaN(), r.cells[:0]; t.times != nil {
			r.time = t.times[row]
		}
		// Some programs fill the empty cells of an evaluation's row with NaN.
		isFilled := loss >= 0 && evaluation >= 0 && run.columns[loss].values[row] == notFinite && finite.Is(run.columns[evaluation].values[row])
		for i, c := range run.columns {
			if value := c.values[row]; finite.Is(value) || value == notFinite && !isFilled {
				r.cells = append(r.cells, cell{indexes[i], value})
			}
		}
		switch {
		case len(r.cells) == 0:
		case loss >= 0 && (isFilled || math.IsNaN(run.columns[loss].values[row])):
			b.attach(&r)
		case !b.train(&r):
			_, line := t.Place(row)
			t.file.unread(line)
		}
	}
	built := b.finish()
	if built != nil {
		built.Name, built.Axes = run.name, t.axes
		built.Dated, built.Stopwatch, built.AssumedTime = t.dated, t.stopwatch, t.assumed
	}
	return built
}

// ordered gives a run's rows with their steps. If no step occurs twice, the rows were only sorted by another column.
// Steps that restart with each epoch are numbered continuously.
func (t *table) ordered(run tableRun, loss int) func(yield func(row int, step float64) bool) {
	rows, byStep := run.rows, func(a, b int) int { return cmp.Compare(t.steps[a], t.steps[b]) }
	if !slices.IsSortedFunc(rows, byStep) {
		sorted := slices.SortedStableFunc(slices.Values(rows), byStep)
		trained := slices.DeleteFunc(slices.Clone(sorted), func(row int) bool { return loss >= 0 && math.IsNaN(run.columns[loss].values[row]) })
		if count := len(trained); len(slices.CompactFunc(trained, func(a, b int) bool { return byStep(a, b) == 0 })) == count {
			rows = sorted
		}
	}
	epochs := t.Column("epoch")
	return func(yield func(int, float64) bool) {
		offset := 0.0
		for i, row := range rows {
			if i > 0 && byStep(row, rows[i-1]) < 0 {
				now, _ := epochs.Float(row) // without a number, it is NaN and never greater
				if before, _ := epochs.Float(rows[i-1]); now > before {
					offset += t.steps[rows[i-1]] + max(0, 1-t.steps[row])
				}
			}
			if !yield(row, t.steps[row]+offset) {
				return
			}
		}
	}
}
