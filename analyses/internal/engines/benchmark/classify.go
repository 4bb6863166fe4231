package benchmark

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

// classifyColumns guesses which columns of a plain table say what was measured and which hold
// measurements. People and Triton's perf_report alike put the former first.
func classifyColumns(table *tabular.Table, names []string) (parameters, measures []string) {
	if len(names) > 0 && (looksMeasured(table.Column(names[0]), table.Len()) || namesMeasure(names[0]) && slices.ContainsFunc(names, namesSetting)) {
		// The order says nothing, as when keys were sorted, so labels and whole numbers go first.
		var front, back []string
		for _, name := range names {
			if column := table.Column(name); !column.Numeric() || namesSetting(name) || !namesMeasure(name) && wholeNumbers(column, table.Len()) != nil {
				front = append(front, name)
			} else {
				back = append(back, name)
			}
		}
		names = append(front, back...)
	}
	return classifyInOrder(table, names)
}

var (
	measureWords = strings.Fields("time latency duration elapsed runtime throughput bandwidth busbw algbw speed speedup per " +
		"tps qps fps flops gflops tflops gbps ns us µs ms sec secs seconds")
	settingWords = strings.Fields("n x size batch bs len length seqlen dim tokens gpus nodes ranks threads workers concurrency")
)

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// namesMeasure recognises a heading such as "latency_ms" or "tokens/s".
func namesMeasure(name string) bool {
	return strings.Contains(name, "/s") || slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(measureWords, word) })
}

// namesSetting recognises a heading such as "batch_size" or "num_gpus".
func namesSetting(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && slices.Contains(settingWords, words[len(words)-1]) && !namesMeasure(name)
}

// looksMeasured recognises fractions in no order. A setting with fractions mostly ascends.
func looksMeasured(column *tabular.Column, rows int) bool {
	values, err := column.Floats()
	return err == nil && !slices.IsSorted(values) && !slices.ContainsFunc(values, math.IsNaN) && wholeNumbers(column, rows) == nil
}

func classifyInOrder(table *tabular.Table, names []string) (parameters, measures []string) {
	var settings [][]float64 // of the parameters that are whole numbers
	anyVaries := false
	for i, name := range names {
		column := table.Column(name)
		numbers, words := countCells(column, table.Len())
		switch {
		case numbers+words == 0 || i == 0 && isRowIndex(column):
			continue
		case words > numbers:
		case namesSetting(name) && (measures == nil || !anyVaries || isSetting(wholeNumbers(column, table.Len()), nil, "")):
			settings = append(settings, wholeNumbers(column, table.Len()))
		case measures != nil || parameters != nil && namesMeasure(name):
			measures = append(measures, name)
			continue
		default:
			values := wholeNumbers(column, table.Len())
			if parameters != nil && (values == nil || (anyVaries || settings != nil) && !isSetting(values, settings, column.Text(0))) {
				measures = append(measures, name)
				continue
			}
			if values != nil {
				settings = append(settings, values)
			}
		}
		parameters, anyVaries = append(parameters, name), anyVaries || varies(column, table.Len())
	}
	// With whole numbers all through, the last column of them is what was measured.
	for i := len(parameters) - 1; i > 0 && measures == nil; i-- {
		if numbers, words := countCells(table.Column(parameters[i]), table.Len()); numbers >= words {
			measures = []string{parameters[i]}
			parameters = slices.Delete(parameters, i, i+1)
		}
	}
	return parameters, measures
}

// countCells samples a column. One that is mostly numbers is a measure with a typo, which must
// then be reported rather than passed over.
func countCells(column *tabular.Column, rows int) (numbers, words int) {
	const enough = 2000
	for row := 0; row < rows && numbers+words < enough; row++ {
		if column.IsNumber(row) {
			numbers++
		} else if text := column.Text(row); text != "" && text != "None" && !isFailure(text) {
			words++
		}
	}
	return numbers, words
}

// wholeNumbers gives a column's numbers, or nil if one has a fraction or is missing.
func wholeNumbers(column *tabular.Column, rows int) []float64 {
	var values []float64
	for row := range rows {
		value, _ := column.Float(row)
		if value != math.Trunc(value) {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// isRowIndex recognises the unnamed count that pandas and R write first.
func isRowIndex(column *tabular.Column) bool {
	return (column.Name == "column 1" || column.Name == "Unnamed: 0") && (column.Text(0) == "0" || column.Text(0) == "1")
}

// isSetting recognises whole numbers that were chosen rather than measured: they repeat, follow
// an earlier setting as in M = N = K, or are written as Triton writes its x values.
func isSetting(values []float64, earlier [][]float64, written string) bool {
	distinct := len(slices.Compact(slices.Sorted(slices.Values(values))))
	return values != nil && 2*distinct <= len(values) || strings.HasSuffix(written, ".000000") || strings.HasSuffix(written, ",000000") ||
		slices.ContainsFunc(earlier, func(setting []float64) bool { return slices.Equal(values, setting) })
}

// isFailure recognises what scripts write in place of a measurement that could not be taken.
func isFailure(cell string) bool {
	return slices.ContainsFunc([]string{"oom", "timeout", "fail", "failed", "error", "crash", "skipped", "dnf"},
		func(word string) bool { return strings.EqualFold(cell, word) })
}
