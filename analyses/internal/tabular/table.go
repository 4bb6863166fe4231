package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/input"
)

// A Table is rows under named columns. It never changes, so goroutines may share it.
type Table struct {
	rows    int
	columns []*Column
	names   []string
	lines   []int32
	parts   []part
	layout  layout // of delimited text

	// Summaries counts the rows of totals and averages that Parse skipped, and Twins lists the names that came twice. A
	// table that is made from others has neither.
	Summaries int
	Twins     []string
}

// A part is a run of rows from one file.
type part struct {
	file string
	end  int
}

// Read loads a file, gzipped or not and in any encoding, as Parse does.
func Read(files engine.Files, name string, options Options) (*Table, error) {
	text, err := input.ReadText(files, name)
	if err != nil {
		return nil, err
	}
	return Parse(name, text, options)
}

// Parse loads what input.ReadText gave: delimited text, a JSON array of objects, or one or more
// JSON objects, or JSON by column as pandas writes it. Nested objects become columns with dotted names. A table may have no rows.
func Parse(name string, text []byte, options Options) (*Table, error) {
	parse := parseDelimited
	if text = composed(WithoutColours(text)); IsJSON(text) {
		parse = parseJSON
	}
	table, err := parse(name, text, options)
	if err != nil || options.KeepSummaries {
		return table, err
	}
	return table.withoutSummaries(), nil
}

func parseDelimited(name string, text []byte, options Options) (*Table, error) {
	r, err := newReader(name, bytes.NewReader(text), options)
	if err != nil {
		return nil, err
	}
	// Counting lines refuses an oversized table before any memory is spent on its cells.
	const titleLines = 1000
	b := newBuilder(name, options)
	if lines := bytes.Count(text, []byte("\n")) - titleLines; checkSize(lines, len(r.names), b.maxRows) != nil {
		b.fits(countFilledLines(text)-titleLines, len(r.names))
	}
	for _, column := range r.names {
		b.column(column)
	}
	hasRoom := b.reuse(options.Spent)
	for b.err == nil && r.Next() {
		b.Row(r.line)
		for i, column := range b.table.columns {
			column.append(r.cells[i])
		}
		if b.table.rows == rowsToEstimateFrom && !hasRoom {
			b.reserve(len(text))
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	for i, column := range b.table.columns {
		column.Unit = r.Unit(i)
	}
	b.table.Summaries, b.table.Twins, b.table.layout = r.summaries, r.twins, layout{delimiter: r.delimiter, headerLine: r.headerLine}
	return b.finish(options.Decimal, usualMark(r.delimiter))
}

func countFilledLines(text []byte) (count int) {
	for line := range bytes.Lines(text) {
		if len(line) > len("\n") {
			count++
		}
	}
	return count
}

// Len counts the rows.
func (t *Table) Len() int { return t.rows }

// Names lists the columns in the order first seen. The caller must not change the list.
func (t *Table) Names() []string { return t.names }

// Columns lists the columns in the same order. The caller must not change the list.
func (t *Table) Columns() []*Column { return t.columns }

// Column gives the first of these columns that exists, or nil. See Fold.
func (t *Table) Column(names ...string) *Column {
	if i := find(t.names, names); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// Require is Column for a column that must exist. The error suggests the nearest name and has no
// place: the caller knows which key asked.
func (t *Table) Require(name string) (*Column, error) {
	if column := t.Column(name); column != nil {
		return column, nil
	}
	return nil, errors.New("the data has " + unknownColumn(name, t.names))
}

// Place gives the file and the line of a row. An unpacked table has neither.
func (t *Table) Place(row int) (file string, line int) {
	return t.parts[t.partOf(row)].file, int(t.lines[row])
}

// SameFile reports whether two rows came from one file. An unpacked table knows that too.
func (t *Table) SameFile(row, other int) bool { return t.partOf(row) == t.partOf(other) }

// Errorf returns an error at a row.
func (t *Table) Errorf(row int, format string, args ...any) error {
	file, line := t.Place(row)
	return diag.At(file, line, format, args...)
}

func (t *Table) add(column *Column) *Column {
	column.table = t
	t.columns, t.names = append(t.columns, column), append(t.names, column.Name)
	return column
}

// With returns t with a column that has the same text in every row, such as a file's label.
// It replaces a column of exactly that name.
func (t *Table) With(name, text string) *Table {
	return t.WithCells(name, name, func(int) string { return text })
}

// WithCells returns t with a column written anew, under a name that may be new as well.
// It is added at the end if t has no column called old. Its numbers have a decimal point.
func (t *Table) WithCells(old, name string, cell func(row int) string) *Table {
	written := &Column{Name: name, marks: slices.Repeat([]mark{point}, len(t.parts)), ends: make([]uint32, 0, t.rows)}
	if t.rows > 0 { // cells tend to be about as long as the first
		written.text = make([]byte, 0, t.rows*min(len(cell(0)), 256))
	}
	for row := range t.rows {
		written.text = append(written.text, cell(row)...)
		written.ends = append(written.ends, uint32(len(written.text)))
	}
	with := &Table{rows: t.rows, lines: t.lines, parts: t.parts}
	for _, column := range t.columns {
		if column.Name == old {
			with.add(written)
		} else {
			with.add(new(*column))
		}
	}
	if written.table == nil {
		with.add(written)
	}
	return with
}

// Select returns the given rows, which must be in ascending order.
func (t *Table) Select(rows []int) *Table {
	if len(rows) == t.rows {
		return t
	}
	selected := &Table{rows: len(rows), lines: make([]int32, len(rows))}
	for i, row := range rows {
		selected.lines[i] = t.lines[row]
	}
	for _, p := range t.parts {
		p.end, _ = slices.BinarySearch(rows, p.end)
		selected.parts = append(selected.parts, p)
	}
	for _, column := range t.columns {
		kept := selected.add(&Column{Name: column.Name, Unit: column.Unit, marks: column.marks, ends: make([]uint32, 0, len(rows))})
		for _, row := range rows {
			kept.append(column.cell(row))
		}
	}
	return selected
}

// Concat puts tables one below another. Columns are matched by name, as Column matches them,
// and are missing in the rows of a table that lacks them.
func Concat(tables ...*Table) (*Table, error) {
	if len(tables) == 1 {
		return tables[0], nil
	}
	all := &Table{}
	exact, folded := map[string]*Column{}, map[string]*Column{}
	for _, t := range tables {
		for _, column := range t.columns {
			into, key := exact[column.Name], Fold(column.Name)
			if alike := folded[key]; into == nil && key != "" && alike != nil &&
				len(alike.marks) <= len(all.parts) && !slices.Contains(t.names, alike.Name) {
				into = alike
			}
			if into == nil {
				into = all.add(&Column{Name: column.Name})
				exact[column.Name], folded[key] = into, into
			}
			if err := checkSize(all.rows+t.rows, len(all.columns), MaxRows); err != nil {
				return nil, diag.Key("data", "together, the files hold %v", err)
			}
			if uint64(len(into.text))+uint64(len(column.text)) > math.MaxInt32 {
				return nil, diag.Key("data", "together, the files hold more than 2 GiB in column %s, which is the limit", quote(into.Name))
			}
			into.Unit = cmp.Or(into.Unit, column.Unit)
			into.extend(column, all)
		}
		for _, p := range t.parts {
			all.parts = append(all.parts, part{p.file, all.rows + p.end})
		}
		all.rows, all.lines = all.rows+t.rows, append(all.lines, t.lines...)
	}
	for _, column := range all.columns {
		column.padMarks(len(all.parts))
	}
	return all, nil
}

// extend appends the cells of more below the rows that above has so far.
func (c *Column) extend(more *Column, above *Table) {
	c.padTo(above.rows)
	for _, end := range more.ends {
		c.ends = append(c.ends, uint32(len(c.text))+end)
	}
	c.text = append(c.text, more.text...)
	c.padMarks(len(above.parts))
	c.marks = append(c.marks, more.marks...)
}

func (c *Column) padMarks(parts int) {
	c.marks = append(c.marks, make([]mark, parts-len(c.marks))...)
}
