package formats

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/units"
)

// pytest-benchmark and hyperfine both give, for each benchmark, statistics and mostly samples.

var pytest = &Format{
	Name: Pytest, Title: "pytest-benchmark", X: "name", Y: "time",
	Columns:   map[string]vocabulary.Meaning{"time": measure("Time", "s")},
	headers:   [][]string{{"name", "stats.mean"}, {"name", "stats.data"}},
	readTable: (*reading).readPytest,
}

var hyperfine = &Format{
	Name: Hyperfine, Title: "hyperfine", X: "command", Y: "time",
	Columns: map[string]vocabulary.Meaning{
		"time": measure("Time", "s"), "user": measure("User CPU time", "s"), "system": measure("System CPU time", "s"),
	},
	headers:   [][]string{{"command", "times"}, {"command", "mean", "median", "user", "system"}},
	readTable: (*reading).readHyperfine,
}

// StandIn names the column that replaces "time" under an aggregate, in the rows for which a tool
// saved statistics and no samples. There, "time" itself is the median.
func StandIn(aggregate string) string { return "time_" + aggregate }

func (r *reading) readPytest(benchmarks *tabular.Table) error {
	if err := r.require(benchmarks, "name"); err != nil {
		return err
	}
	r.own = []string{"name", "fullname", "group", "time"}
	name, fullName, group := benchmarks.Column("name"), benchmarks.Column("fullname"), benchmarks.Column("group")
	data, rounds := benchmarks.Column("stats.data"), benchmarks.Column("stats.rounds")
	parameters, extras := columnsUnder(benchmarks, "params."), columnsUnder(benchmarks, "extra_info.")
	for row := range benchmarks.Len() {
		samples := numberList(data.Text(row))
		// The statistics cover every round; a list that someone shortened does not.
		if count, _ := rounds.Float(row); float64(len(samples)) < count {
			samples = nil
		}
		err := r.timings(benchmarks, row, samples, "stats.", func() {
			family, _, _ := strings.Cut(name.Text(row), "[")
			module, _, _ := strings.Cut(fullName.Text(row), "::"+family)
			r.Text("name", name.Text(row))
			r.known("family", family)
			r.known("module", module)
			r.known("group", group.Text(row))
			for _, column := range parameters {
				r.parameter(strings.TrimPrefix(column.Name, "params."), column.Text(row))
			}
			for _, column := range extras {
				r.Text(column.Name, column.Text(row))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) readHyperfine(results *tabular.Table) error {
	if err := r.require(results, "command"); err != nil {
		return err
	}
	r.own = []string{"command", "time", "user", "system"}
	command, times, exitCodes := results.Column("command"), results.Column("times"), results.Column("exit_codes")
	cpuTimes := []*tabular.Column{results.Column("user"), results.Column("system")}
	parameters := append(columnsUnder(results, "parameters."), columnsUnder(results, "parameter_")...)
	var failing []string
	for row := range results.Len() {
		err := r.timings(results, row, numberList(times.Text(row)), "", func() {
			r.Text("command", command.Text(row))
			for _, column := range parameters {
				r.parameter(strings.TrimPrefix(strings.TrimPrefix(column.Name, "parameters."), "parameter_"), column.Text(row))
			}
			for _, column := range cpuTimes {
				if value, _ := column.Float(row); !math.IsNaN(value) {
					r.Float(column.Name, value)
				}
			}
		})
		if err != nil {
			return err
		}
		before := r.file.Failed
		for _, code := range listItems(exitCodes.Text(row)) {
			if strings.Trim(code, "0.") != "" { // null is a run that a signal ended
				r.file.Failed++
			}
		}
		if r.file.Failed > before {
			failing = append(failing, strconv.Quote(command.Text(row)))
		}
	}
	if len(failing) > 0 {
		r.said.Warn("%s: %s had a non-zero exit code, so the times of %s may not cover the whole work.",
			r.Label, units.Count(r.file.Failed, "run"), prose.Some(failing))
	}
	return nil
}

// timings adds a row for each sample of a benchmark or, without samples, one of its statistics,
// whose names start with prefix. Describe fills in the other columns of each.
func (r *reading) timings(from *tabular.Table, row int, samples []float64, prefix string, describe func()) error {
	_, line := from.Place(row)
	for _, sample := range samples {
		r.Row(line)
		describe()
		r.Float("time", sample)
	}
	if len(samples) > 0 {
		return nil
	}
	r.Row(line)
	describe()
	for _, aggregate := range []string{"median", "mean", "min", "max", "sum"} {
		statistic := cmp.Or(map[string]string{"sum": "total"}[aggregate], aggregate)
		value, err := from.Column(prefix + statistic).Float(row)
		if err != nil {
			return err
		}
		if aggregate == "median" {
			r.Float("time", value)
		} else {
			r.Float(StandIn(aggregate), value)
			r.file.Columns[StandIn(aggregate)] = vocabulary.Meaning{Role: vocabulary.Spread, Title: StandIn(aggregate), Unit: "s"}
		}
	}
	return nil
}

func columnsUnder(table *tabular.Table, prefix string) []*tabular.Column {
	var columns []*tabular.Column
	for _, name := range table.Names() {
		if strings.HasPrefix(name, prefix) {
			columns = append(columns, table.Column(name))
		}
	}
	return columns
}

func listItems(array string) []string {
	return strings.FieldsFunc(array, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`[],"`, r) })
}

// numberList reads a JSON array of numbers. If it holds anything else, it gives none.
func numberList(array string) []float64 {
	var numbers []float64
	for _, item := range listItems(array) {
		number, err := strconv.ParseFloat(strings.Replace(item, "null", "NaN", 1), 64)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}
