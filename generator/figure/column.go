package figure

import (
	"math"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// The script's figure/cells.ts writes cells by the same rules.
const (
	mostItems    = 16  // of a list in a cell; the download has them all
	mostLetters  = 400 // of text in a cell, likewise
	proseLetters = 48  // longer text may wrap
	// extraDecimals is how many more decimals than its largest number needs a column takes on
	// for the sake of its smallest.
	extraDecimals = 3
)

// A column knows how its cells are written.
type column struct {
	report.Column
	numeric  bool
	decimals int
}

func cellAt(row []any, i int) report.Cell {
	if i >= len(row) {
		return report.Cell{}
	}
	cell, _ := row[i].(report.Cell)
	cell.Value = report.Plain(row[i])
	return cell
}

// describe gives all the numbers of a column the same decimals, so that their points line up.
func describe(table *report.Table, i int) column {
	c := column{Column: table.Columns[i], decimals: units.Auto}
	var sizes []float64
	for _, row := range table.Rows {
		value := cellAt(row, i).Value
		if number, ok := units.Number(value); ok {
			if c.Unit == units.Fraction {
				number *= 100
			}
			sizes = append(sizes, math.Abs(number))
		} else if value != nil {
			return c
		}
	}
	c.numeric = len(sizes) > 0
	if c.numeric && c.Unit != units.Bytes && c.Unit != units.Compact && c.Unit != units.Index {
		c.decimals = sharedDecimals(sizes, units.Label(c.Unit) == units.Percent)
	}
	return c
}

// sharedDecimals shows three or four digits of the largest size and two of the smallest, and no
// decimal that is 0 in all. Sizes too far apart for that are each left to units.Auto.
func sharedDecimals(sizes []float64, percent bool) int {
	smallest, largest := math.Inf(1), 0.0
	for _, size := range sizes {
		if size > 0 {
			smallest, largest = min(smallest, size), max(largest, size)
		}
	}
	if largest == 0 {
		return 0
	}
	if largest < 1e-6 || largest >= 1e15 {
		return units.Auto
	}
	power := func(size float64) int { return int(math.Floor(math.Log10(size))) }
	forLargest := max(0, 3-power(largest))
	if largest < 10 {
		forLargest--
	}
	wanted := max(forLargest, 1-power(smallest))
	if percent && largest >= 1 {
		wanted = 1
	}
	for decimals := range min(wanted, forLargest+extraDecimals) + 1 {
		if decimals == wanted || areExact(sizes, decimals) {
			return decimals
		}
	}
	return units.Auto
}

func areExact(sizes []float64, decimals int) bool {
	for _, size := range sizes {
		if scaled := size * math.Pow10(decimals); math.Abs(scaled-math.Round(scaled)) > 1e-12*scaled {
			return false
		}
	}
	return true
}

// unitInCells tells whether each number carries the unit, instead of the heading.
func (c column) unitInCells() bool {
	label := units.Label(c.Unit)
	return label == "" || label == units.Percent || label == units.Ratio
}

func (c column) format(cell report.Cell) string {
	if cell.Text != "" {
		return clip(cell.Text)
	}
	unit := when(c.unitInCells(), c.Unit)
	items, isList := listOf(cell.Value)
	if !isList || len(items) <= mostItems {
		return clip(units.Any(cell.Value, unit, c.decimals))
	}
	return clip(units.Any(items[:mostItems], unit, c.decimals)) + ", … (" + units.Format(float64(len(items)), "") + " in all)"
}

func clip(text string) string {
	if len(text) <= mostLetters {
		return text
	}
	if letters := []rune(text); len(letters) > mostLetters {
		return string(letters[:mostLetters]) + "…"
	}
	return text
}

func listOf(value any) (items []any, ok bool) {
	switch value := value.(type) {
	case []any:
		return value, true
	case []int:
		return boxed(value), true
	case []float64:
		return boxed(value), true
	case []string:
		return boxed(value), true
	}
	return nil, false
}

func boxed[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}
