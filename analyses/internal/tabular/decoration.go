package tabular

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
)

// What people and terminals put in and round a table, and is no data.

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// WithoutColours removes the colour codes that text copied from a terminal or a CI log has.
func WithoutColours(text []byte) []byte {
	if bytes.IndexByte(text, '\x1b') < 0 {
		return text
	}
	return colourCode.ReplaceAll(text, nil)
}

// startsComment also takes the fence that comes along when a table is copied from Markdown.
func startsComment(text []byte) bool {
	return len(text) > 0 && (text[0] == '#' || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```")))
}

var commonUnits = strings.Fields("s sec ms us µs μs ns b bytes kb mb gb kib mib gib % w kg eur usd € $ tflops gbps")

// isUnderHeading recognises a row that belongs to the header above it: units, or a rule of dashes.
func isUnderHeading(cells [][]byte) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(cell []byte) bool {
		text := strings.ToLower(string(cell))
		bracketed := len(text) > 2 && strings.Contains("() []", text[:1]+text[len(text)-1:]) && !strings.ContainsAny(text, "0123456789")
		return strings.Trim(text, "-:=") != "" && !bracketed && !strings.HasSuffix(text, "/s") && !slices.Contains(commonUnits, text)
	})
}

// isTotal recognises a spreadsheet's summary row. "total" is also a fine name for a measurement,
// so the row must break the pattern of the first: have that word under a number, or no label
// under a label.
func isTotal(cells, first [][]byte) bool {
	if !saysTotal(cells[0]) {
		return false
	}
	for i, above := range first {
		_, outcome := parseFloat(above, point)
		if i == 0 && outcome == fine || outcome == notNumber && len(cells[i]) == 0 {
			return true
		}
	}
	return false
}

func saysTotal(cell []byte) bool {
	return len(cell) >= len("sum") && len(cell) <= len("grand total:") && cell[0] >= 'A' &&
		slices.ContainsFunc([]string{"total", "totals", "grand total", "subtotal", "sum", "average"}, func(word string) bool {
			return strings.EqualFold(word, string(bytes.TrimSuffix(cell, []byte(":"))))
		})
}

// withoutSums drops a last row that isTotal let through, if it adds up every column of a table
// whose labels repeat. Below labels that each come once, such as phases, a total is a measurement.
func (t *Table) withoutSums() *Table {
	last := t.rows - 1
	if last < 2 || !saysTotal(t.columns[0].cell(last)) {
		return t
	}
	labels := t.columns[0].Texts()
	if slices.Index(labels, labels[last]) < last || !slices.Contains(labels[1:], labels[0]) {
		return t
	}
	for _, column := range t.columns[1:] {
		sum := 0.0
		for row := range last {
			if value, _ := column.parse(row); !math.IsNaN(value) {
				sum += value
			}
		}
		if total, _ := column.parse(last); math.Abs(total-sum) > 1e-3*math.Abs(sum) {
			return t
		}
	}
	return t.Select(t.AllRows()[:last])
}
