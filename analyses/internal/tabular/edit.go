package tabular

// These methods let package formats undo the layout of a table that was made for the eye.

// IsBlank reports whether a cell has no text at all, not even "N/A".
func (c *Column) IsBlank(row int) bool { return len(c.cell(row)) == 0 }

// Renamed returns t with another name for a column.
func (t *Table) Renamed(old, name string) *Table {
	return t.changed(old, func(c *Column) { c.Name = name })
}

// WithCellsOf returns t with a column in which each row has the cell of the row that from gives.
func (t *Table) WithCellsOf(name string, from []int) *Table {
	return t.changed(name, func(c *Column) {
		old := *c
		c.text, c.ends = nil, nil
		for _, row := range from {
			c.append(old.cell(row))
		}
	})
}

// changed copies t, and changes one column of the copy. Unlike WithCells, it keeps the column's decimal mark.
func (t *Table) changed(name string, change func(*Column)) *Table {
	with := &Table{rows: t.rows, lines: t.lines, parts: t.parts, layout: t.layout}
	for _, column := range t.columns {
		if column = new(*column); column.Name == name {
			change(column)
		}
		with.add(column)
	}
	return with
}
