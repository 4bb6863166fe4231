package chart

import (
	"cmp"
	"math"
	"sync"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/quantile"
	"github.com/shardbook/shardbook/analyses/report"
)

// values summarises each column of numbers, over all the rows that pass where. An author who sets `columns` has chosen
// what to publish, so then only the columns in use count.
func (a *analysis) values() (all dataset.Statistics) {
	if a.data.Statistics != nil {
		return *a.data.Statistics
	}
	f, names := a.frame, a.frame.Names()
	if a.p.Has("columns") {
		names = f.Offered()
	}
	answers := make([]report.Answer, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		if !f.IsNumeric(name) || a.holdsSeveralMeasures(name) { // times and sizes have no common mean
			continue
		}
		unit := f.Describe(name).Unit
		if at := a.find(name); at >= yAt && at < yAt+a.measures {
			unit = cmp.Or(a.p.Text("unit"), unit)
		}
		if values, err := f.Numbers(name); err == nil { // a column that nothing draws cannot fail the run
			group.Go(func() { summarise(&answers[i], name, unit, values) })
		}
	}
	group.Wait()
	all.Values = []report.Value{{Name: "rows", Value: float64(f.Len())}}
	for i, answer := range answers {
		if all.Values = append(all.Values, answer.Values...); answer.Values != nil && !f.IsDerived(names[i]) {
			all.Columns = append(all.Columns, names[i])
		}
	}
	return all
}

func summarise(to *report.Answer, name, unit string, values []float64) {
	present, sum, low, high := make([]float64, 0, len(values)), 0.0, math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if finite.Is(value) {
			present, sum, low, high = append(present, value), sum+value, min(low, value), max(high, value)
		}
	}
	if len(present) == 0 {
		return
	}
	first, last := present[0], present[len(present)-1]
	statistics := []float64{low, high, sum / float64(len(present)), quantile.Of(present, 0.5), sum, first, last}
	for i, statistic := range []string{"min", "max", "mean", "median", "sum", "first", "last"} {
		to.Set(name+"."+statistic, statistics[i], unit)
	}
}
