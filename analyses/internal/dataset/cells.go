package dataset

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// People write more than a number in a cell: a unit, a scale such as "k", or why there is no number.

// CountCells samples a column. One that is mostly numbers is a measure with a typo, which must then be reported rather
// than ignored.
func CountCells(column *tabular.Column, rows int) (numbers, words int) {
	const enough = 2000
	for row := 0; row < rows && numbers+words < enough; row++ {
		if column.IsNumber(row) {
			numbers++
		} else if text := column.Text(row); text != "" && !strings.EqualFold(text, "none") && !isPlaceholder(text) {
			words++
		}
	}
	return numbers, words
}

// isFailure recognises what scripts write for a run that did not finish, such as "OOM (80 GB)".
func isFailure(cell string) bool {
	return startsWith(cell, "oom", "out of memory", "cuda oom", "timeout", "timed out", "fail", "failed", "error", "crash", "crashed", "skipped", "dnf")
}

// isPlaceholder recognises what stands in place of a measurement: a failure, a promise, or a symbol such as ✗.
func isPlaceholder(cell string) bool {
	return isFailure(cell) || startsWith(cell, "n/a", "tbd", "todo", "pending", "not supported", "unsupported") || !strings.ContainsFunc(cell, isAlphanumeric)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// startsWith reports whether a cell is one of the phrases, apart from symbols around it and a remark in brackets.
func startsWith(cell string, phrases ...string) bool {
	cell, _, _ = strings.Cut(cell, " (")
	cell = strings.TrimFunc(cell, func(r rune) bool { return !isAlphanumeric(r) })
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.EqualFold(cell, phrase) })
}

// countScales are the letters after a count, as in "1.2k".
var countScales = map[string]float64{"k": 1e3, "K": 1e3, "M": 1e6}

// unitInCells gives the first unit that a cell carries, and the first row that is not a number in such a unit, or -1.
// Only a measure may have a scale: as a setting, 32k is as likely to be 32,768.
func unitInCells(cells *tabular.Column, rows int, isMeasure bool) (first string, odd int) {
	for row := range rows {
		if cells.IsNumber(row) || cells.Missing(row) || isPlaceholder(cells.Text(row)) {
			continue
		}
		_, written, err := cells.Quantity(row)
		if err != nil && !tabular.IsAmbiguous(err) {
			return "", row
		}
		if written == "" || isMeasure && countScales[written] > 0 {
			continue
		}
		unit, known := vocabulary.ParseUnit(written)
		first = cmp.Or(first, unit.Name)
		if _, converts := vocabulary.Conversion(unit.Name, first); !known || !converts {
			return "", row
		}
	}
	return first, -1
}

// cellConversion converts from what follows the number in a cell to the column's unit, or gives nil.
// Under the heading "ms/token", a cell may say just "ms".
func cellConversion(written, unit string) func(float64) float64 {
	if scale := countScales[written]; scale > 0 && !vocabulary.IsDuration(unit) && !strings.HasPrefix(vocabulary.QuantityOf(unit), vocabulary.Memory) {
		return func(value float64) float64 { return value * scale }
	}
	for {
		convert, converts := vocabulary.Conversion(written, unit)
		at := strings.LastIndexByte(unit, '/')
		if converts || at < 0 {
			return convert
		}
		unit = unit[:at]
	}
}

// startsAsNumber recognises text such as "28–34" or "<1 ms", which was meant as a measurement.
func startsAsNumber(cell string) bool {
	return strings.IndexFunc(strings.TrimLeft(cell, "~≈<>≤≥$(+- "), unicode.IsDigit) == 0
}

// anyCell reports whether the text of some row passes a test.
func anyCell(cells *tabular.Column, rows int, test func(string) bool) bool {
	for row := range rows {
		if test(cells.Text(row)) {
			return true
		}
	}
	return false
}
