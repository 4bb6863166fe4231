package param

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Format writes a raw value as TOML on one line.
func Format(value any) string {
	switch value := value.(type) {
	case string:
		return quote(value)
	case float64:
		return plainNumber(value)
	case []string:
		return Format(ListOf(value))
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = Format(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case Table:
		if lines := value.lines(); len(lines) > 0 {
			return "{ " + strings.Join(lines, ", ") + " }"
		}
		return "{}"
	}
	return fmt.Sprint(value)
}

// TOML writes the table a key to a line, leaving out unset values.
func (t Table) TOML() string {
	var text strings.Builder
	for _, line := range t.lines() {
		text.WriteString(line + "\n")
	}
	return text.String()
}

func (t Table) lines() []string {
	var lines []string
	for _, entry := range t {
		if entry.Value == nil {
			continue
		}
		key := entry.Key
		if key == "" || strings.IndexFunc(key, func(r rune) bool { return !isBare(r) }) >= 0 {
			key = quote(key)
		}
		lines = append(lines, key+" = "+Format(entry.Value))
	}
	return lines
}

func isBare(r rune) bool {
	return r == '_' || r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func plainNumber(number float64) string {
	if size := math.Abs(number); size == 0 || size >= 1e-6 && size < 1e12 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.ToLower(strconv.FormatFloat(number, 'g', -1, 64))
}

func quote(text string) string {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r == '\n':
			quoted.WriteString(`\n`)
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}
