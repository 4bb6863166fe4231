package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/units"
)

var gbench = &Format{
	Name: GBench, Title: "Google Benchmark", X: "name", Y: "real_time",
	Columns: map[string]vocabulary.Meaning{
		"real_time": measure("Time", "ns"), "cpu_time": measure("CPU time", "ns"),
		"bytes_per_second": measure("Throughput", "B/s"), "items_per_second": measure("Throughput", "items/s"),
		"iterations": {Role: vocabulary.Setting, Title: "iterations"},
	},
	headers:   [][]string{{"name", "real_time", "cpu_time", "iterations"}, {"name", "real_time", "time_unit"}, {"name", "error_occurred"}},
	readTable: (*reading).readGBench,
}

// isGBenchCSV recognises the CSV, whose rows end early where a benchmark has no counters or failed.
func isGBenchCSV(head []byte) bool {
	return bytes.Contains(head, []byte("name,iterations,real_time,cpu_time"))
}

var nanoseconds = map[string]float64{"": 1, "ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}

// gbenchBookkeeping lists the numbers of an entry that are not copied as they are.
var gbenchBookkeeping = []string{"real_time", "cpu_time", "family_index", "per_family_instance_index", "cpu_coefficient", "real_coefficient", "rms"}

// A gbenchEntry is one item of "benchmarks". A sample has no statistic.
type gbenchEntry struct {
	row             int
	name, statistic string
}

func (r *reading) readGBench(entries *tabular.Table) error {
	if err := r.require(entries, "name"); err != nil {
		return err
	}
	r.own = []string{"name", "family", "real_time", "cpu_time", "iterations"}
	var counters []*tabular.Column
	for _, name := range entries.Names() {
		if column := entries.Column(name); !slices.Contains(gbenchBookkeeping, name) && column.Numeric() {
			counters = append(counters, column)
		}
	}
	realTime, cpuTime, timeUnit, label := entries.Column("real_time"), entries.Column("cpu_time"), entries.Column("time_unit"), entries.Column("label")
	for _, entry := range measuredEntries(r.completedEntries(entries)) {
		scale, ok := nanoseconds[timeUnit.Text(entry.row)]
		if !ok {
			return entries.Errorf(entry.row, "time_unit is %q; it must be ns, us, ms or s", timeUnit.Text(entry.row))
		}
		wall, wallErr := realTime.Float(entry.row)
		cpu, cpuErr := cpuTime.Float(entry.row)
		if err := errors.Join(wallErr, cpuErr); err != nil {
			return err
		}
		_, line := entries.Place(entry.row)
		r.Row(line)
		r.Text("name", entry.name)
		r.Float("real_time", wall*scale)
		r.Float("cpu_time", cpu*scale)
		for _, counter := range counters {
			value, err := counter.Float(entry.row)
			if err != nil {
				return err
			}
			r.Float(counter.Name, value)
		}
		if !label.Missing(entry.row) {
			r.Text("label", label.Text(entry.row))
		}
		r.nameParts(entry.name, ":")
	}
	return nil
}

// completedEntries leaves out, with a notice, the entries that failed or were skipped,
// whose times are 0.
func (r *reading) completedEntries(entries *tabular.Table) []gbenchEntry {
	name, runName := entries.Column("name"), entries.Column("run_name")
	runType, statistic := entries.Column("run_type"), entries.Column("aggregate_name")
	failed, message, skipped := entries.Column("error_occurred"), entries.Column("error_message"), entries.Column("skipped")
	var completed []gbenchEntry
	var failures, skips []string
	for row := range entries.Len() {
		entry := gbenchEntry{row: row, name: cmp.Or(runName.Text(row), name.Text(row)), statistic: statistic.Text(row)}
		// Old versions and CSV mark a statistic only by the end of its name.
		if cut := strings.LastIndexByte(name.Text(row), '_'); cut > 0 && entry.statistic == "" && runType.Text(row) != "iteration" {
			suffix := name.Text(row)[cut+1:]
			if runType.Text(row) == "aggregate" || isStatistic(suffix, entry.name[:min(cut, len(entry.name))], completed) {
				entry.name, entry.statistic = name.Text(row)[:cut], suffix
			}
		}
		switch {
		case strings.EqualFold(failed.Text(row), "true"):
			failures = append(failures, fmt.Sprintf("%s (%.100s)", entry.name, cmp.Or(message.Text(row), "no message")))
		case strings.EqualFold(skipped.Text(row), "true"):
			skips = append(skips, entry.name)
		default:
			completed = append(completed, entry)
		}
	}
	r.file.Unread = len(failures) + len(skips)
	if r.file.Failed = len(failures); len(failures) > 0 {
		r.said.Dropped("%s: left out %s that reported an error: %s.", r.Label, units.Count(len(failures), "run"), prose.Some(failures))
	}
	if len(skips) > 0 {
		r.said.Info("%s: the benchmark itself skipped %s.", r.Label, prose.Some(skips))
	}
	return completed
}

// isStatistic distinguishes BM_copy_mean, a statistic that follows the samples of BM_copy, from a benchmark with that
// name.
func isStatistic(suffix, name string, earlier []gbenchEntry) bool {
	follows := len(earlier) > 0 && earlier[len(earlier)-1].name == name
	return suffix == "BigO" || suffix == "RMS" || follows && slices.Contains([]string{"mean", "median", "stddev", "cv"}, suffix)
}

// measuredEntries keeps each benchmark's samples or, where it has none, its median or else its mean.
func measuredEntries(entries []gbenchEntry) []gbenchEntry {
	preference, best := map[string]int{"": 3, "median": 2, "mean": 1}, map[string]int{}
	for _, entry := range entries {
		best[entry.name] = max(best[entry.name], preference[entry.statistic], 1)
	}
	return slices.DeleteFunc(entries, func(entry gbenchEntry) bool { return preference[entry.statistic] != best[entry.name] })
}

// nameParts makes columns of a name such as BM_Copy/bytes:1024/8: family, bytes and arg0.
func (r *reading) nameParts(name, separator string) {
	parts := strings.Split(name, "/")
	r.known("family", parts[0])
	unnamed := 0
	for _, part := range parts[1:] {
		key, value, named := strings.Cut(part, separator)
		switch {
		case named && key != "" && !strings.HasPrefix(value, ":"):
			r.parameter(key, value)
		case part != "real_time" && part != "manual_time" && part != "process_time":
			r.parameter("arg"+strconv.Itoa(unnamed), part)
			unnamed++
		}
	}
}
