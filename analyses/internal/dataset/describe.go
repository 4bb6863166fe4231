package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/report"
)

// A Column is a described column.
type Column struct {
	Name string
	vocabulary.Meaning
	From  Evidence      `json:",omitempty"`
	Clock tabular.Clock `json:",omitempty"` // of a time
	// Subject marks a column that says what was measured, such as the GPU or the batch size. Rows that differ in it are
	// not repeats. Counter marks the number of a repeat, and ID a name for one row or run.
	Subject, Counter, ID bool `json:",omitempty"`
}

// Evidence is where the description of a column comes from.
type Evidence string

// The kinds of evidence, strongest first.
const (
	FromDirective Evidence = "the directive"
	FromFormat    Evidence = "the format"
	FromHeading   Evidence = "the heading"
	FromUnitsRow  Evidence = "the row of units"
	FromCellUnits Evidence = "units in the cells"
	FromRows      Evidence = "other columns of the row"
	FromValues    Evidence = "the values"
)

// IsResult reports whether the column holds numbers that were measured, not chosen.
func (c Column) IsResult() bool {
	return c.Role == vocabulary.Measure || c.Role == vocabulary.Spread || c.Role == vocabulary.Ratio
}

// Find gives the description of the column with exactly this name, or nil.
func (t *Table) Find(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// sample gives enough rows from both ends to judge the columns by.
func sample(cells *tabular.Table) *tabular.Table {
	const fromEachEnd = 5000
	if cells.Len() <= 2*fromEachEnd {
		return cells
	}
	rows := make([]int, 0, 2*fromEachEnd)
	for i := range 2 * fromEachEnd {
		rows = append(rows, i+i/fromEachEnd*(cells.Len()-2*fromEachEnd))
	}
	return cells.Select(rows)
}

func (t *Table) describe(format *formats.Format, known map[string]vocabulary.Meaning, said *report.Answer) {
	some := sample(t.cells)
	for i, cells := range some.Columns() {
		whole := t.cells.Columns()[i]
		if whole.IsEmpty() && strings.HasPrefix(cells.Name, "column ") { // the edges of a Markdown table
			continue
		}
		column := Describe(cells, some.Len(), known)
		if cells.Name == FileColumn && t.Labels != nil {
			column = Column{Name: FileColumn, Meaning: vocabulary.Meaning{Role: vocabulary.Label, Title: FileColumn}, From: FromDirective}
		}
		if column.Clock == tabular.EitherOrder {
			if column.Clock = whole.Clock(false); column.Clock == tabular.EitherOrder || column.Clock == "" {
				column.Role, column.Clock = vocabulary.Label, ""
				said.Warn("The dates in %q can be read with the day first or the month first, so they are kept as text. Write them like 2025-03-01.", cells.Name)
			}
		}
		t.Columns = append(t.Columns, column)
	}
	if format.IsTable() {
		t.classify(some)
	} else {
		t.classifyForTool()
	}
	if at := slices.Index(t.Measures, format.Y); at > 0 {
		t.Measures = slices.Insert(slices.Delete(t.Measures, at, at+1), 0, format.Y)
	}
	t.findRowMeanings(some)
}

// Describe tells what a column is from its format, its heading and the cells of its first rows.
// The role of bare numbers stays open, since it depends on the other columns.
func Describe(cells *tabular.Column, rows int, known map[string]vocabulary.Meaning) Column {
	if meaning, ok := known[cells.Name]; ok {
		return Column{Name: cells.Name, Meaning: meaning, From: FromFormat}
	}
	heading := vocabulary.Read(cells.Name)
	c := Column{Name: cells.Name, Meaning: heading.Meaning, From: FromHeading, Subject: heading.Subject, Counter: heading.Counter}
	if c.Role == "" && c.Unit == "" {
		c.From = FromValues
	}
	namesTime := c.Role == vocabulary.Time || slices.Equal(heading.Words, []string{"time"}) && c.Unit == "" || slices.Contains(heading.Words, "ts")
	if c.Clock = cells.Clock(namesTime); c.Clock != "" {
		c.Meaning, c.From = vocabulary.Meaning{Role: vocabulary.Time, Title: cells.Name}, FromValues
		return c
	}
	numbers, words := CountCells(cells, rows)
	unit, from := cells.Unit, FromUnitsRow
	if inCells, all := unitInCells(cells, rows); words > 0 && all && (c.Unit != "" || unit != "" || numbers == 0 || inCells == "") {
		if isSize := vocabulary.QuantityOf(inCells) == vocabulary.Memory; !isSize || c.Role == vocabulary.Measure {
			numbers, words = numbers+words, 0
			if unit == "" {
				unit, from = inCells, FromCellUnits
			}
		}
	}
	isNamedResult := c.IsResult() && c.Unit != ""
	if words > numbers || c.Role == vocabulary.Label || !isNamedResult && cells.HasIdentifiers() {
		c.ID = c.Role == vocabulary.Label || words <= numbers
		c.Meaning, c.From = vocabulary.Meaning{Role: vocabulary.Label, Title: cells.Name}, FromValues
		return c
	}
	if c.Role == vocabulary.Time { // numbers that are not dates, as in a column "day"
		c.Role = vocabulary.Setting
	}
	if c.Unit == "" && unit != "" {
		// A unit in the cells or in a row of units is treated as if it were in the heading.
		with := vocabulary.Read(cells.Name + " (" + unit + ")")
		c.Meaning, c.From = vocabulary.Meaning{Role: cmp.Or(with.Role, c.Role), Title: cells.Name, Unit: unit, Better: with.Better}, from
	}
	return c
}

// unitInCells gives the first unit that a cell carries, and whether all text in the column is a number with such a unit.
func unitInCells(cells *tabular.Column, rows int) (first string, all bool) {
	for row := range rows {
		if cells.IsNumber(row) || cells.Missing(row) || isFailure(cells.Text(row)) {
			continue
		}
		_, written, err := cells.Quantity(row)
		if err != nil && !tabular.IsAmbiguous(err) {
			return "", false
		}
		if written == "" {
			continue
		}
		unit, known := vocabulary.ParseUnit(written)
		first = cmp.Or(first, unit.Name)
		if _, converts := vocabulary.Conversion(unit.Name, first); !known || !converts {
			return "", false
		}
	}
	return first, true
}

// classifyForTool gives a role to the columns that a tool's reader did not describe.
func (t *Table) classifyForTool() {
	for i := range t.Columns {
		c := &t.Columns[i]
		switch isParameter := slices.Contains(t.Parameters, c.Name); {
		case c.Role == vocabulary.Label && (isParameter || c.Name == t.Kind().X):
			c.From = FromFormat
		case c.Role == vocabulary.Label || c.Role == vocabulary.Time || c.From == FromFormat:
		case isParameter:
			c.Role, c.Better, c.From = vocabulary.Setting, 0, FromFormat
		case c.Role == "":
			c.Role = vocabulary.Measure
		}
		if c.Role == vocabulary.Measure {
			t.Measures = append(t.Measures, c.Name)
		}
	}
}

func isFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
