package tabular

import (
	"slices"
	"strconv"
)

// pandas and similar tools write JSON in shapes that are not a list of rows.

// A member is one entry of a JSON object, or one item of an array under its index.
type member struct {
	key   string
	start int // of the value
}

// members lists what the object or array at a place holds. It gives nil for any other value.
func (p *jsonParser) members(start int) (all []member) {
	p.at = start
	switch {
	case p.take('{'):
		p.items('}', func() {
			key := string(p.key())
			p.peek()
			all = append(all, member{key, p.at})
			p.value(1, false)
		})
	case p.take('['):
		p.items(']', func() {
			all = append(all, member{strconv.Itoa(len(all)), p.at})
			p.value(1, false)
		})
	}
	return all
}

func (p *jsonParser) isNested(m member) bool {
	return m.start < len(p.text) && (p.text[m.start] == '{' || p.text[m.start] == '[')
}

// readFrame reads a file that is one data frame: by column, by row number, or as "columns" and
// "data". For any other file it reports false and leaves the parser at the start.
func (p *jsonParser) readFrame() bool {
	scout := jsonParser{Builder: NewBuilder(""), text: p.text, line: 1}
	if scout.peek() != '{' {
		return false
	}
	outer := scout.members(0)
	if scout.peek(); scout.err != nil || scout.at < len(p.text) || len(outer) == 0 ||
		slices.ContainsFunc(outer, func(m member) bool { return !scout.isNested(m) }) {
		return false
	}
	find := func(key string) int { return slices.IndexFunc(outer, func(m member) bool { return m.key == key }) }
	if columns, data := find("columns"), find("data"); columns >= 0 && data >= 0 && p.text[outer[data].start] == '[' {
		return p.readSplit(&scout, scout.members(outer[columns].start), scout.members(outer[data].start))
	}
	if isNumbered(outer) && p.text[outer[0].start] == '{' {
		for _, row := range outer {
			p.at = row.start
			p.row()
		}
		return true
	}
	return p.readColumns(&scout, outer)
}

func isNumbered(members []member) bool {
	return !slices.ContainsFunc(members, func(m member) bool { return m.key == "" || digits([]byte(m.key)) < len(m.key) })
}

func (p *jsonParser) readSplit(scout *jsonParser, headings, rows []member) bool {
	if len(headings) == 0 || slices.ContainsFunc(headings, scout.isNested) {
		return false
	}
	cells := make([][]byte, len(headings))
	for i, heading := range headings {
		if scout.at = heading.start; scout.peek() == '"' {
			cells[i] = scout.quoted()
		} else {
			cells[i] = scout.bare()
		}
	}
	names, twins := columnNames(cells)
	p.table.Twins = twins
	for _, row := range rows {
		p.at = row.start
		p.Row(p.currentLine())
		values := scout.members(row.start)
		if len(values) != len(names) {
			p.fail("a list with a value for each of the " + strconv.Itoa(len(names)) + " columns")
			break
		}
		for i, value := range values {
			p.cell(i, names[i], value)
		}
	}
	return true
}

func (p *jsonParser) readColumns(scout *jsonParser, outer []member) bool {
	columns := make([][]member, len(outer))
	for i, column := range outer {
		columns[i] = scout.members(column.start)
		sameRows := slices.EqualFunc(columns[i], columns[0], func(a, b member) bool { return a.key == b.key })
		if len(columns[i]) == 0 || !sameRows || !isNumbered(columns[i]) || slices.ContainsFunc(columns[i], scout.isNested) {
			return false
		}
	}
	const epochDigits = 12 // pandas writes an index of dates in ms since 1970
	for row, first := range columns[0] {
		p.at = first.start
		if p.Row(p.currentLine()); len(first.key) >= epochDigits {
			p.Text("timestamp", first.key)
		}
		for i, column := range columns {
			p.cell(i, outer[i].key, column[row])
		}
	}
	return true
}

// cell reads a value into the current row.
func (p *jsonParser) cell(field int, name string, value member) {
	p.at, p.field, p.path = value.start, min(field, len(p.order)), append(p.path[:0], name...)
	p.value(1, true)
}
