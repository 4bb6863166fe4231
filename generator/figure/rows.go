package figure

import (
	"fmt"
	"strconv"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// encodeRows writes a table's cells as JSON, unrounded. It does without encoding/json, which
// is several times slower on cells of type any and refuses a NaN inside a list.
func encodeRows(table *report.Table) []byte {
	out := make([]byte, 0, 32+8*len(table.Rows)*len(table.Columns))
	out = appendValue(append(out, `{"marked":`...), table.Marked)
	out = append(out, `,"rows":`...)
	out = appendList(out, len(table.Rows), func(out []byte, row int) []byte {
		return appendList(out, len(table.Columns), func(out []byte, column int) []byte {
			return appendCell(out, cellAt(table.Rows[row], column))
		})
	})
	return append(out, '}')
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

func appendCell(out []byte, cell report.Cell) []byte {
	if cell.Text == "" && cell.Link == "" {
		return appendValue(out, cell.Value)
	}
	out = appendValue(append(out, `{"value":`...), cell.Value)
	out = appendString(append(out, `,"text":`...), cell.Text)
	out = appendString(append(out, `,"link":`...), safeLink(cell.Link))
	return append(out, '}')
}

func appendValue(out []byte, value any) []byte {
	if report.Finite(value) == nil {
		return append(out, "null"...)
	}
	if number, ok := units.Number(value); ok {
		if whole := int64(number); float64(whole) == number && whole > -1<<53 && whole < 1<<53 {
			return strconv.AppendInt(out, whole, 10)
		}
		return strconv.AppendFloat(out, number, 'g', -1, 64)
	}
	switch value := value.(type) {
	case bool:
		return strconv.AppendBool(out, value)
	case string:
		return appendString(out, value)
	}
	if items, ok := listOf(value); ok {
		return appendList(out, len(items), func(out []byte, i int) []byte { return appendValue(out, items[i]) })
	}
	return appendString(out, fmt.Sprint(value))
}

func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch letter := text[i]; {
		case letter == '"' || letter == '\\':
			out = append(out, '\\', letter)
		case letter < ' ':
			out = fmt.Appendf(out, `\u%04x`, letter)
		default:
			out = append(out, letter)
		}
	}
	return append(out, '"')
}
