package figure

import (
	"slices"
	"strconv"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/internal/jsontext"
)

// leastRowsToShare is the length from which a table's text is worth a dictionary.
const leastRowsToShare = 2000

// encodeRows writes a table's cells as JSON, unrounded. In a long table, a column with text holds
// positions in its own list under "shared".
func encodeRows(table *report.Table, columns []column) []byte {
	out := jsontext.AppendValue([]byte(`{"marked":`), table.Marked)
	out = appendList(append(out, `,"common":`...), len(table.Common), func(out []byte, i int) []byte {
		common := table.Common[i]
		return jsontext.AppendValue(out, []any{common.Name, common.Unit, common.Value})
	})
	out = append(out, `,"rows":[`...)
	if len(table.Rows) < leastRowsToShare {
		return append(append(out, joinRows(table.Rows, columns, nil, 0)...), "]}"...)
	}
	// The halves are written in parallel, each with its own dictionaries: one takes the even positions of a list, and the
	// other the odd.
	middle := len(table.Rows) / 2
	shared := [2][]dictionary{make([]dictionary, len(columns)), make([]dictionary, len(columns))}
	written := make(chan []byte)
	go func() { written <- joinRows(table.Rows[:middle], columns, shared[0], 0) }()
	second := joinRows(table.Rows[middle:], columns, shared[1], 1)
	first := <-written
	lists := appendList(nil, len(columns), func(out []byte, i int) []byte {
		return appendList(out, 2*max(len(shared[0][i].cells), len(shared[1][i].cells)), func(out []byte, position int) []byte {
			return appendCell(out, at(shared[position%2][i].cells, position/2))
		})
	})
	return slices.Concat(out, first, []byte(","), second, []byte(`],"shared":`), lists, []byte("}"))
}

// joinRows writes rows separated by commas. With dictionaries, it writes one half of a table.
func joinRows(rows [][]any, columns []column, shared []dictionary, half int) []byte {
	list := appendList(make([]byte, 0, 2+6*len(rows)*len(columns)), len(rows), func(out []byte, row int) []byte {
		return appendList(out, len(columns), func(out []byte, i int) []byte {
			if shared != nil && columns[i].hasText {
				return strconv.AppendInt(out, int64(2*shared[i].position(at(rows[row], i))+half), 10)
			}
			return appendCell(out, at(rows[row], i))
		})
	})
	return list[1 : len(list)-1]
}

// A dictionary numbers the different cells of a column.
type dictionary struct {
	cells     []any
	positions map[any]int
	last      int // neighbouring rows are often equal, which avoids a look-up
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
	if rich.Text == "" && rich.Link == "" && rich.Flag == "" {
		return jsontext.AppendValue(out, rich.Value)
	}
	out = jsontext.AppendValue(append(out, `{"value":`...), rich.Value)
	out = jsontext.AppendString(append(out, `,"text":`...), rich.Text)
	out = jsontext.AppendString(append(out, `,"link":`...), safeLink(rich.Link))
	if rich.Flag != "" {
		out = jsontext.AppendString(append(out, `,"flag":`...), rich.Flag)
	}
	return append(out, '}')
}
