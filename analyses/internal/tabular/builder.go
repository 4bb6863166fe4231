package tabular

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/shardbook/shardbook/analyses/diag"
)

// A Builder makes a Table a row at a time, for formats that have a reader of their own.
// Columns appear as they are first set. Past a limit it stops growing, and Table says so.
type Builder struct {
	file    string
	table   *Table
	byName  map[string]*Column
	maxRows int
	err     error
}

// NewBuilder starts a table whose rows come from this file.
func NewBuilder(file string) *Builder { return newBuilder(file, Options{}) }

func newBuilder(file string, options Options) *Builder {
	return &Builder{file: file, table: &Table{}, byName: map[string]*Column{}, maxRows: cmp.Or(options.MaxRows, MaxRows)}
}

// Row starts a row, which errors will place at this line.
func (b *Builder) Row(line int) {
	if b.fits(b.table.rows+1, len(b.table.columns)) {
		b.table.rows++
		b.table.lines = append(b.table.lines, int32(line))
	}
}

// Text sets a cell of the current row.
func (b *Builder) Text(column, text string) { b.set(b.column(column), []byte(text)) }

// Float sets a cell of the current row. NaN leaves it missing.
func (b *Builder) Float(column string, value float64) {
	var space numeralSpace
	format := byte('g')
	if value == math.Trunc(value) && math.Abs(value) < 1e18 {
		format = 'f'
	}
	b.set(b.column(column), strconv.AppendFloat(space[:0], value, format, -1, 64))
}

// Table ends the building. Numbers given as text are read with a decimal point.
func (b *Builder) Table() (*Table, error) { return b.finish("point", point) }

func (b *Builder) set(column *Column, cell []byte) {
	if b.err == nil {
		column.set(b.table.rows-1, cell)
	}
}

func (b *Builder) column(name string) *Column {
	column := b.byName[name]
	if column == nil && b.fits(b.table.rows, len(b.table.columns)+1) {
		column = b.table.add(&Column{Name: name})
		b.byName[name] = column
	}
	return column
}

// reuse takes over the memory of a table with as many columns, and reports whether it did.
func (b *Builder) reuse(spent *Table) bool {
	if spent == nil || len(spent.columns) != len(b.table.columns) {
		return false
	}
	b.table.lines = spent.lines[:0]
	for i, column := range b.table.columns {
		column.text, column.ends = spent.columns[i].text[:0], spent.columns[i].ends[:0]
	}
	return true
}

const rowsToEstimateFrom = 1000

// reserve makes room for delimited text of this size, assuming that later rows resemble the first. Growing every
// column step by step would allocate several times as much.
func (b *Builder) reserve(size int) {
	read := 0
	for _, column := range b.table.columns {
		read += len(column.text) + len(column.ends)
	}
	times := (size + size/8) / read // with room for cells that get longer
	if checkSize(times*b.table.rows, len(b.table.columns), b.maxRows) != nil {
		return
	}
	b.table.lines = slices.Grow(b.table.lines, times*b.table.rows)
	for _, column := range b.table.columns {
		column.text = slices.Grow(column.text, times*len(column.text))
		column.ends = slices.Grow(column.ends, times*len(column.ends))
	}
}

func (b *Builder) fits(rows, columns int) bool {
	if b.err == nil {
		if err := checkSize(rows, columns, b.maxRows); err != nil {
			b.err = diag.At(b.file, 0, "holds %v", err)
		}
	}
	return b.err == nil
}

func checkSize(rows, columns, maxRows int) error {
	switch {
	case rows > maxRows:
		return fmt.Errorf("more than %d rows, which is the limit", maxRows)
	case columns > MaxColumns:
		return fmt.Errorf("more than %d columns, which is the limit", MaxColumns)
	case int64(rows)*int64(columns) > MaxCells:
		return fmt.Errorf("more than %d cells, which is the limit", MaxCells)
	}
	return nil
}

// finish settles the decimal mark of each column.
func (b *Builder) finish(decimal string, usual mark) (*Table, error) {
	if b.err != nil {
		return nil, b.err
	}
	t := b.table
	t.parts = []part{{b.file, t.rows}}
	inColumn := make([]mark, len(t.columns))
	var inFile mark
	if decimal == "" {
		for i, column := range t.columns {
			inColumn[i] = column.evidence()
			inFile |= inColumn[i]
		}
	}
	for i, column := range t.columns {
		if column.marks == nil {
			column.marks = []mark{settle(decimal, inColumn[i], inFile, usual)}
		}
	}
	return t, nil
}
