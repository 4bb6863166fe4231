// Package jsontext writes the cells of tables as JSON. On millions of cells of type any,
// encoding/json is several times slower, and it refuses a NaN inside a list.
package jsontext

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// AppendValue writes a plain cell of a report.Table. Numbers are unrounded, and null unless finite.
func AppendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(out, "null"...)
	case float64:
		return appendFloat(out, value)
	case string:
		return AppendString(out, value)
	case int:
		return strconv.AppendInt(out, int64(value), 10)
	case int64:
		return strconv.AppendInt(out, value, 10)
	case bool:
		return strconv.AppendBool(out, value)
	case []any:
		return appendList(out, value)
	case []int:
		return appendList(out, value)
	case []float64:
		return appendList(out, value)
	case []string:
		return appendList(out, value)
	}
	return AppendString(out, fmt.Sprint(value))
}

func appendList[T any](out []byte, items []T) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = AppendValue(out, item)
	}
	return append(out, ']')
}

func appendFloat(out []byte, number float64) []byte {
	switch size := math.Abs(number); {
	case math.IsNaN(size) || math.IsInf(size, 0):
		return append(out, "null"...)
	case size < 1<<53 && number == float64(int64(number)):
		return strconv.AppendInt(out, int64(number), 10)
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(out, number, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, number, 'f', -1, 64)
}

// AppendString writes text in quotes, replacing what is not UTF-8.
func AppendString(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	out = append(out, '"')
	written := 0
	for i := range len(text) {
		switch letter := text[i]; {
		case letter == '"' || letter == '\\':
			out, written = append(append(out, text[written:i]...), '\\'), i
		case letter < ' ':
			out, written = fmt.Appendf(append(out, text[written:i]...), `\u%04x`, letter), i+1
		}
	}
	return append(append(out, text[written:]...), '"')
}
