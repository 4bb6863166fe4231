package chart

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/shardbook/shardbook/analyses/report"
)

// values summarises each column of numbers, over all the rows that pass where.
func (a *analysis) values() []report.Value {
	if a.data.values != nil {
		return a.data.values
	}
	f, names := a.frame, a.frame.Names()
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
	values := []report.Value{{Name: "rows", Value: float64(f.Len())}}
	for _, answer := range answers {
		values = append(values, answer.Values...)
	}
	return values
}

func summarise(to *report.Answer, name, unit string, values []float64) {
	present, sum := make([]float64, 0, len(values)), 0.0
	for _, value := range values {
		if canPlace(value, false) {
			present, sum = append(present, value), sum+value
		}
	}
	if len(present) == 0 {
		return
	}
	low, high := extent(present)
	first, last := present[0], present[len(present)-1]
	statistics := []float64{low, high, sum / float64(len(present)), median(present), sum, first, last}
	for i, statistic := range []string{"min", "max", "mean", "median", "sum", "first", "last"} {
		to.Set(name+"."+statistic, statistics[i], unit)
	}
}

// median reorders the values by quickselect, which takes a tenth of the time of a sort.
func median(values []float64) float64 {
	middle := len(values) / 2
	for low, high, rounds := 0, len(values)-1, 0; low < high; rounds++ {
		if rounds > 60 { // the pivots were bad
			slices.Sort(values[low : high+1])
			break
		}
		pivot, i, j := values[middle], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j], i, j = values[j], values[i], i+1, j-1
			}
		}
		if j < middle {
			low = i
		}
		if middle < i {
			high = j
		}
	}
	if len(values)%2 == 1 {
		return values[middle]
	}
	return slices.Max(values[:middle])/2 + values[middle]/2
}

// extent gives the least and the greatest finite value; with none, the least is above the greatest.
func extent(values []float64) (low, high float64) {
	low, high = math.MaxFloat64, -math.MaxFloat64
	for _, value := range values {
		if value < low && value >= -math.MaxFloat64 {
			low = value
		}
		if value > high && value <= math.MaxFloat64 {
			high = value
		}
	}
	return low, high
}
