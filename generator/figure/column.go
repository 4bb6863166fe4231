package figure

import (
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// The script's figure/cells.ts writes cells by the same rules.
const (
	mostItems    = 16  // of a list in a cell; the download has them all
	mostLetters  = 400 // of text in a cell, likewise
	proseLetters = 48  // longer text may wrap
	// extraDecimals is how many decimals a column may add, beyond those its largest number needs, to show its smallest
	// number.
	extraDecimals = 3
)

// A column knows how its cells are written.
type column struct {
	report.Column
	numeric  bool
	hasText  bool // in some cell, if only as the way that a number is shown
	decimals int
}

// at gives nil for a cell that a short row lacks.
func at(row []any, i int) any {
	if i >= len(row) {
		return nil
	}
	return row[i]
}

func cellAt(row []any, i int) report.Cell {
	cell, _ := at(row, i).(report.Cell)
	cell.Value = report.Plain(at(row, i))
	return cell
}

// describe gives all the numbers of a column the same decimals, so that their points line up.
// It goes row by row, since a long table is many times slower to read down its columns.
func describe(table *report.Table) []column {
	columns, found := make([]column, len(table.Columns)), make([]sizes, len(table.Columns))
	for i := range columns {
		columns[i] = column{Column: table.Columns[i], numeric: true, decimals: units.Auto}
	}
	for _, row := range table.Rows {
		for i, cell := range row[:min(len(row), len(columns))] {
			c := &columns[i]
			if !c.numeric {
				continue
			}
			if rich, ok := cell.(report.Cell); ok {
				cell, c.hasText = rich.Value, true
			}
			switch number, ok := units.Number(cell); {
			case report.Finite(cell) == nil:
			case !ok:
				c.numeric, c.hasText = false, true
			case c.Unit == units.Fraction:
				found[i].add(math.Abs(100 * number))
			default:
				found[i].add(math.Abs(number))
			}
		}
	}
	for i := range columns {
		c := &columns[i]
		if c.numeric = c.numeric && found[i].count > 0; c.numeric && !slices.Contains([]string{units.Bytes, units.Compact, units.Index, units.Time}, c.Unit) {
			c.decimals = found[i].sharedDecimals(units.Label(c.Unit) == units.Percent)
		}
	}
	return columns
}

// sizes summarises the magnitudes of a column's numbers.
type sizes struct {
	count             int
	smallest, largest float64 // of those above 0
	decimals          int     // that write all of them exactly
}

func (s *sizes) add(size float64) {
	const mostDecimals = 16
	if s.count++; size == 0 {
		return
	}
	if s.largest == 0 || size < s.smallest {
		s.smallest = size
	}
	s.largest = max(s.largest, size)
	for ; s.decimals < mostDecimals; s.decimals++ {
		if scaled := size * math.Pow10(s.decimals); math.Abs(scaled-math.RoundToEven(scaled)) <= 1e-12*scaled {
			return
		}
	}
}

// sharedDecimals shows three or four digits of the largest size and two of the smallest, and no
// decimal that is 0 in all. Sizes too far apart for that are each left to units.Auto.
func (s *sizes) sharedDecimals(percent bool) int {
	smallest, largest := s.smallest, s.largest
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
	if decimals := min(wanted, s.decimals); decimals <= forLargest+extraDecimals {
		return decimals
	}
	return units.Auto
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
