package figure

import (
	"strconv"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/internal/jsontext"
)

// leastRowsToShare is the length from which a table's text is worth a dictionary.
const leastRowsToShare = 2000

// encodeRows writes a table's cells as JSON, unrounded. In a long table, a column with text holds
// positions in its own list under "shared", which has each different cell once.
func encodeRows(table *report.Table, columns []column) []byte {
	long := len(table.Rows) >= leastRowsToShare
	shared := make([]dictionary, len(columns))
	out := make([]byte, 0, 32+6*len(table.Rows)*len(columns))
	out = jsontext.AppendValue(append(out, `{"marked":`...), table.Marked)
	out = append(out, `,"rows":`...)
	out = appendList(out, len(table.Rows), func(out []byte, row int) []byte {
		return appendList(out, len(columns), func(out []byte, i int) []byte {
			if long && columns[i].hasText {
				return strconv.AppendInt(out, int64(shared[i].position(at(table.Rows[row], i))), 10)
			}
			return appendCell(out, at(table.Rows[row], i))
		})
	})
	if long {
		out = appendList(append(out, `,"shared":`...), len(columns), func(out []byte, i int) []byte {
			cells := shared[i].cells
			return appendList(out, len(cells), func(out []byte, j int) []byte { return appendCell(out, cells[j]) })
		})
	}
	return append(out, '}')
}

// A dictionary numbers the different cells of a column.
type dictionary struct {
	cells     []any
	positions map[any]int
	last      int // neighbouring rows are often alike, which spares a look-up
}

func (d *dictionary) position(cell any) int {
	switch report.Plain(cell).(type) {
	case nil, string, float64, int, int64, bool:
	default: // a list cannot be a key
		d.cells = append(d.cells, cell)
		return len(d.cells) - 1
	}
	if d.positions == nil {
		d.positions = map[any]int{}
	} else if cell == d.cells[d.last] {
		return d.last
	}
	var known bool
	if d.last, known = d.positions[cell]; !known {
		d.last, d.positions[cell] = len(d.cells), len(d.cells)
		d.cells = append(d.cells, cell)
	}
	return d.last
}

func appendList(out []byte, length int, item func(out []byte, i int) []byte) []byte {
	out = append(out, '[')
	for i := range length {
		if i > 0 {
			out = append(out, ',')
		}
		out = item(out, i)
	}
	return append(out, ']')
}

func appendCell(out []byte, cell any) []byte {
	rich, ok := cell.(report.Cell)
	if !ok {
		return jsontext.AppendValue(out, cell)
	}
	if rich.Text == "" && rich.Link == "" {
		return jsontext.AppendValue(out, rich.Value)
	}
	out = jsontext.AppendValue(append(out, `{"value":`...), rich.Value)
	out = jsontext.AppendString(append(out, `,"text":`...), rich.Text)
	out = jsontext.AppendString(append(out, `,"link":`...), safeLink(rich.Link))
	return append(out, '}')
}
