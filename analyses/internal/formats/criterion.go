package formats

import (
	"errors"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// Each sample of Criterion.rs is the total time of its own number of iterations, so the samples compare only after
// dividing by that.
const criterionTotal, criterionIterations = "sample_measured_value", "iteration_count"

var criterion = &Format{
	Name: Criterion, Title: "Criterion.rs", X: "name", Y: "time",
	Columns: map[string]vocabulary.Meaning{
		"time": measure("Time", "ns"), criterionTotal: measure("Time of a sample", "ns"), criterionIterations: measure("Iterations", ""),
	},
	headers:   [][]string{{"group", criterionTotal, "unit", criterionIterations}},
	readTable: (*reading).readCriterion,
}

func (r *reading) readCriterion(samples *tabular.Table) error {
	if err := r.require(samples, criterionTotal, criterionIterations); err != nil {
		return err
	}
	totals, counts, unit := samples.Column(criterionTotal), samples.Column(criterionIterations), samples.Column("unit")
	parts := []*tabular.Column{samples.Column("group"), samples.Column("function"), samples.Column("value")}
	for row := range samples.Len() {
		total, totalErr := totals.Float(row)
		count, countErr := counts.Float(row)
		if err := errors.Join(totalErr, countErr); err != nil {
			return err
		}
		if unit.Text(row) != "ns" {
			return samples.Errorf(row, `unit is %q, but only times in ns are read; set format = "csv" and derive the value of one iteration`, unit.Text(row))
		}
		_, line := samples.Place(row)
		r.Row(line)
		name := []string{parts[0].Text(row), parts[1].Text(row), parts[2].Text(row)}
		r.Text("name", strings.Join(slices.DeleteFunc(name, func(part string) bool { return part == "" }), "/"))
		r.Float("time", total/count)
		r.Float(criterionTotal, total)
		r.Float(criterionIterations, count)
		for _, column := range parts {
			if column != nil {
				r.known(column.Name, column.Text(row))
			}
		}
	}
	return nil
}
