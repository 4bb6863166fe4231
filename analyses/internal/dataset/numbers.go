package dataset

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/shardbook/shardbook/analyses/formula"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// Describe gives the description of a column that is known to exist, in any spelling that Resolve takes.
func (f *Frame) Describe(name string) Column {
	if f.IsDerived(name) {
		meaning := f.Meaning(formula.Column(name))
		meaning.Role = vocabulary.Measure
		return Column{Name: name, Meaning: meaning, From: FromDirective}
	}
	if cells := f.cells.Column(name); cells != nil {
		name = cells.Name
	}
	known := f.Data.Find(name)
	if known == nil {
		return Column{Name: name, Meaning: vocabulary.Meaning{Role: vocabulary.Label, Title: name}}
	}
	if f.isSaidByRows(name) {
		return f.describeByRows(*known)
	}
	return *known
}

// IsTime reports whether a column holds dates. Its numbers are then seconds since 1970.
func (f *Frame) IsTime(name string) bool { return f.Describe(name).Role == vocabulary.Time }

// IsNumeric reports whether a column holds numbers, with or without units. Times and labels do not.
func (f *Frame) IsNumeric(name string) bool {
	if f.IsDerived(name) {
		return true
	}
	switch column := f.Describe(name); {
	case column.Role == vocabulary.Time || column.ID:
		return false
	case column.IsResult() || column.Unit != "":
		if values, err := f.Numbers(name); err == nil {
			return slices.ContainsFunc(values, func(value float64) bool { return !math.IsNaN(value) })
		}
	}
	cells := f.cells.Column(name)
	if _, known := f.numeric[cells]; !known {
		f.numeric[cells] = cells.Numeric()
	}
	return f.numeric[cells]
}

// Numbers reads a column that is known to exist, in its unit. The caller must not change the list.
// An empty cell is NaN, and so is a word such as OOM.
func (f *Frame) Numbers(name string) ([]float64, error) {
	if values := f.values[name]; values != nil {
		return values, nil
	}
	column := f.Describe(name)
	if values := f.parsed[column.Name]; values != nil {
		return values, nil
	}
	read := f.quantities
	if column.Role == vocabulary.Time {
		read = f.times
	}
	values, err := read(column)
	if err != nil {
		return nil, err
	}
	if f.isSaidByRows(column.Name) && f.Data.Find(column.Name).Unit == "" {
		f.convertByRows(values, column.Unit)
	}
	f.parsed[column.Name] = values
	return values, nil
}

// inParts fills a value for each row. The parts of a long column are read in parallel.
func (f *Frame) inParts(read func(values []float64, start, end int) error) ([]float64, error) {
	const leastRows = 50_000
	values, errs := make([]float64, f.Len()), make([]error, max(1, min(runtime.GOMAXPROCS(0), f.Len()/leastRows)))
	var group sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		group.Go(func() { errs[i] = read(values, len(values)*i/len(errs), len(values)*(i+1)/len(errs)) })
	}
	errs[0] = read(values, 0, len(values)/len(errs))
	group.Wait()
	for _, err := range errs { // the first in the file
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (f *Frame) times(column Column) ([]float64, error) {
	cells := f.cells.Column(column.Name)
	return f.inParts(func(values []float64, start, end int) error {
		for row := start; row < end; row++ {
			if values[row] = cells.Time(row, column.Clock); math.IsNaN(values[row]) && !cells.Missing(row) {
				return f.cells.Errorf(row, "%.60q in column %q is not a date like the others; correct it, or leave the cell empty", cells.Text(row), column.Name)
			}
		}
		return nil
	})
}

func (f *Frame) quantities(column Column) ([]float64, error) {
	summarised, standIn := f.standIns(column.Name)
	cells := f.cells.Column(column.Name)
	return f.inParts(func(values []float64, start, end int) error {
		converters := map[string]func(float64) float64{}
		for row := start; row < end; row++ {
			from := cells
			if summarised != nil && !summarised.Missing(row) {
				from = standIn
			}
			value, unit, err := from.Quantity(row)
			if unit != "" && converters[unit] == nil {
				converters[unit] = cellConversion(unit, column.Unit)
			}
			switch {
			case err != nil && !isPlaceholder(from.Text(row)):
				return err
			case unit == "" && column.From == FromCellUnits && value != 0 && finite.Is(value):
				return f.cells.Errorf(row, "%.60q in column %q has no unit, but the other cells have; add it", from.Text(row), column.Name)
			case unit == "":
				values[row] = value
			case converters[unit] == nil:
				_, err := from.Float(row)
				return err
			default:
				values[row] = converters[unit](value)
			}
		}
		return nil
	})
}

// standIns handles the rows for which a tool saved statistics and no samples. It returns a column that only those rows
// have, and the column with the statistic that `aggregate` asks for.
func (f *Frame) standIns(name string) (summarised, standIn *tabular.Column) {
	if name != "time" || f.Data.Format != formats.Pytest && f.Data.Format != formats.Hyperfine {
		return nil, nil
	}
	statistics := []string{"mean", "min", "max", "sum"}
	for _, statistic := range statistics {
		f.Use(formats.StandIn(statistic)) // a reader may pick any
	}
	if !slices.Contains(statistics, f.aggregate) {
		return nil, nil
	}
	return f.cells.Column(formats.StandIn("mean")), f.cells.Column(formats.StandIn(f.aggregate))
}
