package dataset

import (
	"cmp"
	"fmt"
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
	// UnreadableAt is, in a column that names a measure but holds text, the first such row, from 1.
	UnreadableAt int `json:"-"`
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
		if column.UnreadableAt > 0 && format.IsTable() {
			said.Warn("%s", column.UnreadableText(some))
			t.Unreadable = cmp.Or(t.Unreadable, column.UnreadableText(some))
		}
		noteFailures(column, cells, some.Len(), said)
		t.Columns = append(t.Columns, column)
	}
	if format.IsTable() {
		t.classify(some)
		t.inheritCorner()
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
	namesTime := c.Role == vocabulary.Time || slices.Equal(heading.Words, []string{"time"}) && c.Unit == "" || slices.Contains(heading.Words, "ts") || isWallClock(heading, cells)
	if c.Clock = cells.Clock(namesTime); c.Clock != "" {
		c.Meaning, c.From = vocabulary.Meaning{Role: vocabulary.Time, Title: cells.Name}, FromValues
		return c
	}
	c.readCells(cells, rows)
	return c
}

// readCells adds what the cells show: a unit, or that they are labels.
func (c *Column) readCells(cells *tabular.Column, rows int) {
	numbers, words := CountCells(cells, rows)
	unit, from, odd := cells.Unit, FromUnitsRow, -1
	if words > 0 {
		var inCells string
		inCells, odd = unitInCells(cells, rows, c.Role == vocabulary.Measure)
		// Sizes such as 64KB name a case, unless the heading or a fraction shows that they were measured.
		isLabel := vocabulary.QuantityOf(inCells) == vocabulary.Memory && c.Role != vocabulary.Measure &&
			(c.Role != "" || c.Subject || !anyCell(cells, rows, func(text string) bool { return strings.Contains(text, ".") }))
		if odd < 0 && !isLabel && (c.Unit != "" || unit != "" || numbers == 0 || inCells == "") {
			if numbers, words = numbers+words, 0; unit == "" {
				unit, from = inCells, FromCellUnits
			}
		}
	}
	isNamedResult := c.IsResult() && c.Unit != ""
	isText := words > numbers || numbers == 0 && !c.IsResult() && anyCell(cells, rows, func(text string) bool { return text != "" })
	switch {
	case isText || c.Role == vocabulary.Label || !isNamedResult && cells.HasIdentifiers():
		// A result that cannot be read, such as "28–34", says nothing about what was measured.
		isUnreadable := isText && c.IsResult() && odd >= 0 && startsAsNumber(cells.Text(odd))
		if isUnreadable && c.Role == vocabulary.Measure && strings.Count(cells.Text(odd), ":") < 2 { // not a time of day
			c.UnreadableAt = odd + 1
		}
		c.ID = c.Role == vocabulary.Label || !isText || isUnreadable
		c.Meaning, c.From = vocabulary.Meaning{Role: vocabulary.Label, Title: c.Name}, FromValues
		return
	case c.Role == vocabulary.Time: // numbers that are not dates, as in a column "day"
		c.Role = vocabulary.Setting
	}
	if vocabulary.QuantityOf(unit) == vocabulary.Factor && c.Unit != "" { // "1.4x" under "Perf/$"
		c.Meaning, c.From = vocabulary.Meaning{Role: vocabulary.Ratio, Title: c.Name, Unit: unit}, from
	} else if c.Unit == "" && unit != "" {
		// A unit in the cells or in a row of units is treated as if it were in the heading.
		with := vocabulary.Read(c.Name + " (" + unit + ")")
		c.Meaning, c.From = vocabulary.Meaning{Role: cmp.Or(with.Role, c.Role), Title: c.Name, Unit: unit, Better: with.Better}, from
	}
}

// isWallClock tells TensorBoard's "Wall time", in seconds since 1970, from a duration of the same name.
func isWallClock(heading vocabulary.Heading, cells *tabular.Column) bool {
	const from2014, fewest, widest = 1.4e9, 3, 1.02
	if heading.Unit != "" || !slices.Contains([]string{"wall time", "start time", "end time", "unix time"}, strings.Join(heading.Words, " ")) {
		return false
	}
	values, err := cells.Floats()
	return err == nil && len(values) >= fewest && values[0] > from2014 && slices.IsSorted(values) && values[len(values)-1] < widest*values[0]
}

// UnreadableText tells a reader why a column that names a measure is not used as one.
func (c Column) UnreadableText(table *tabular.Table) string {
	_, line := table.Place(c.UnreadableAt - 1)
	return fmt.Sprintf("%q is not used as a measure, because its cell on line %d is not one number in the column's unit. Write each cell like 12.5 or 12.5 ms, without a range or a bound.", c.Name, line)
}

// noteFailures points out a column such as "status" that marks some rows as failed.
func noteFailures(c Column, cells *tabular.Column, rows int, said *report.Answer) {
	if c.Role == vocabulary.Label && slices.Contains([]string{"status", "state", "outcome", "result"}, tabular.Fold(c.Name)) && anyCell(cells, rows, isFailure) {
		said.Info("The column %q marks some rows as failed. Any numbers in those rows count, unless where leaves them out.", c.Name)
	}
}

// inheritCorner gives the measures the unit that stands above the labels, as in "tokens/s, bs=1, bs=8".
func (t *Table) inheritCorner() {
	if len(t.Measures) == 0 || t.Columns[0].Role != vocabulary.Label || t.Columns[0].ID {
		return
	}
	corner := vocabulary.Read(t.Columns[0].Name)
	if corner.Role != vocabulary.Measure || corner.Unit == "" || slices.ContainsFunc(t.Measures, func(name string) bool { return t.Find(name).From != FromValues }) {
		return
	}
	for _, name := range t.Measures {
		c := t.Find(name)
		c.Unit, c.Better, c.From = corner.Unit, corner.Better, FromHeading
	}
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
