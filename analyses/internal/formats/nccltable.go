package formats

import (
	"cmp"
	"encoding/json"
	"path"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/units"
)

// nccl-tests' -J and rccl-tests' JSON and CSV get the columns that the printed table has.

func (r *reading) readNCCLTable(entries *tabular.Table) error {
	if err := r.require(entries, "size"); err != nil {
		return err
	}
	if entries.Column("inPlace") != nil {
		return r.readRCCL(entries)
	}
	return r.readNCCLJSON(entries)
}

// copyMeasures sets the measures of one placement from the columns that source names, and
// reports whether the check of the results failed.
func (r *reading) copyMeasures(row int, prefix string, source func(measure string) *tabular.Column) (wrong bool, err error) {
	for _, name := range []string{"time", "algbw", "busbw", "wrong"} {
		value, err := source(name).Float(row)
		if err != nil {
			return false, err
		}
		r.Float(prefix+name, value)
		wrong = name == "wrong" && value > 0
	}
	return wrong, nil
}

func (r *reading) startCollective(entries *tabular.Table, row int, test, ranks string) {
	_, line := entries.Place(row)
	r.Row(line)
	r.known("test", cmp.Or(test, r.Label))
	r.known("ranks", ranks)
	for _, name := range []string{"size", "count", "type", "redop", "root"} {
		switch column := entries.Column(name); {
		case column == nil:
		case name == "count":
			r.Text(name, column.Text(row))
		default:
			r.known(name, column.Text(row))
		}
	}
}

func (r *reading) noteWrong(count int, noun string) {
	if r.file.Failed += count; count > 0 {
		r.said.Warn("%s: the test gave wrong results (#wrong above 0) at %s.", r.Label, units.Count(count, noun))
	}
}

func (r *reading) readNCCLJSON(results *tabular.Table) error {
	columns := map[string]*tabular.Column{}
	for _, place := range []string{"out_of_place.", "in_place."} {
		columns[place+"time"] = results.Column(place+"time", place+"cpu_time")
		columns[place+"algbw"], columns[place+"busbw"] = results.Column(place+"alg_bw"), results.Column(place+"bus_bw")
		columns[place+"wrong"] = results.Column(place + "nwrong")
	}
	runs, wrongSizes := r.ncclRuns(results), 0
	for row := range results.Len() {
		r.startCollective(results, row, runs[row].test, runs[row].ranks)
		outOfPlace, err := r.copyMeasures(row, "", func(name string) *tabular.Column { return columns["out_of_place."+name] })
		if err != nil {
			return err
		}
		inPlace, err := r.copyMeasures(row, "inplace_", func(name string) *tabular.Column { return columns["in_place."+name] })
		if err != nil {
			return err
		}
		if outOfPlace || inPlace {
			wrongSizes++
		}
	}
	r.noteWrong(wrongSizes, "size")
	for run := 0; r.wrapper != nil && run < r.wrapper.Len() && wrongSizes == 0; run++ {
		says := func(key, word string) bool { return r.wrapper.Column(key).Text(run) == word }
		if says("out_of_bounds.okay", "false") || says("average_bus_bandwidth.okay", "false") || len(listItems(r.wrapper.Column("errors").Text(run))) > 0 {
			r.file.Failed++
			r.said.Warn("%s: the test reports an error or a failed check.", r.Label)
		}
	}
	return nil
}

type ncclJSONRun struct{ test, ranks string }

// ncclRuns gives for each result the program and the number of devices, which stand beside the list.
func (r *reading) ncclRuns(results *tabular.Table) []ncclJSONRun {
	var runs []ncclJSONRun
	for i := 0; r.wrapper != nil && i < r.wrapper.Len(); i++ {
		var run ncclJSONRun
		var args []string
		if json.Unmarshal([]byte(r.wrapper.Column("args").Text(i)), &args) == nil && len(args) > 0 {
			run.test = path.Base(args[0])
		}
		if n := strings.Count(r.wrapper.Column("devices", "config.devices").Text(i), "{"); n > 0 {
			run.ranks = strconv.Itoa(n)
		}
		for range strings.Count(r.wrapper.Column("results").Text(i), `"size"`) {
			runs = append(runs, run)
		}
	}
	return append(runs, make([]ncclJSONRun, max(0, results.Len()-len(runs)))...)
}

// readRCCL joins each in-place entry to the out-of-place one before it.
func (r *reading) readRCCL(entries *tabular.Table) error {
	test, ranks, inPlace := entries.Column("name", "collective"), entries.Column("ranks", "gpus"), entries.Column("inPlace")
	identity := []*tabular.Column{test, ranks, entries.Column("size"), entries.Column("type"), entries.Column("redop")}
	wrongEntries, open := 0, false
	for row := range entries.Len() {
		prefix := ""
		if text := inPlace.Text(row); text == "1" || strings.EqualFold(text, "true") {
			prefix = "inplace_"
		}
		joins := open && prefix != ""
		for _, column := range identity {
			joins = joins && column.Same(row, row-1)
		}
		if open = prefix == ""; !joins {
			r.startCollective(entries, row, test.Text(row), ranks.Text(row))
		}
		wrong, err := r.copyMeasures(row, prefix, func(name string) *tabular.Column { return entries.Column(name, name+"Elts") })
		if err != nil {
			return err
		}
		if wrong {
			wrongEntries++
		}
	}
	r.noteWrong(wrongEntries, "measurement")
	return nil
}
