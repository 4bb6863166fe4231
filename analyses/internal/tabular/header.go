package tabular

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The header is looked for in this much of the start of a file.
const (
	headBytes = 256 << 10
	headRows  = 200
)

var delimiters = []byte{'\t', ';', ',', '|'}

// A layout is where a file's table starts and how its cells are divided.
type layout struct {
	delimiter  byte
	headerLine int // 0 when there is no header
	expected   int // how many of Options.Expect the header has
	agreeing   int // rows as wide as the header, itself included
}

// sniff tries each delimiter and keeps the one under which the start of the file looks most like a table. In a tie it
// avoids the comma, which also occurs inside numbers and names.
func sniff(head []byte, expect []string) layout {
	tried := delimiters
	if declared, ok := declaredDelimiter(head); ok {
		tried = []byte{declared}
	}
	var best, oneColumn layout
	for i, delimiter := range tried {
		rows := sketchRows(head, delimiter, expect)
		at := findHeader(rows)
		if at < 0 {
			if len(rows) > 0 && rows[0].width > 1 && !rows[0].comment {
				oneColumn = layout{} // it has columns, but no header
			}
			continue
		}
		found := layout{delimiter: delimiter, headerLine: rows[at].line, expected: rows[at].expected}
		for _, row := range rows[at:] {
			if row.width >= rows[at].extent && row.extent <= rows[at].width {
				found.agreeing++
			}
		}
		switch {
		case rows[at].width == 1:
			if i == 0 {
				oneColumn = found
			}
		case found.expected > best.expected || found.expected == best.expected && found.agreeing > best.agreeing:
			best = found
		}
	}
	if best.headerLine == 0 {
		return oneColumn
	}
	return best
}

// declaredDelimiter reads Excel's first line "sep=;".
func declaredDelimiter(head []byte) (byte, bool) {
	rest, ok := bytes.CutPrefix(bytes.ToLower(bytes.TrimLeft(head[:min(len(head), 8)], `"`)), []byte("sep="))
	if !ok || len(rest) == 0 {
		return 0, false
	}
	return rest[0], true
}

// A sketch is what finding the header needs to know of a row.
type sketch struct {
	line, width, extent       int
	filled, numbers, expected int
	comment                   bool
	// measured says that the numbers cannot be headings, which are whole or at least in order.
	measured bool
}

func sketchRows(head []byte, delimiter byte, expect []string) []sketch {
	expected := map[string]bool{}
	for _, name := range expect {
		expected[Fold(name)] = true
	}
	_, declared := declaredDelimiter(head)
	var rows []sketch
	r := newRecords("", bytes.NewReader(head), delimiter, 4096)
	for counted := 0; counted < headRows && r.next(); {
		if declared && r.line == 1 {
			continue
		}
		row := sketch{line: r.line, width: len(r.cells), extent: extent(r.cells), comment: startsComment(r.cells[0])}
		var numbers []float64
		for _, cell := range r.cells {
			if len(cell) == 0 {
				continue
			}
			row.filled++
			if value, outcome := parseFloat(cell, point); outcome == fine {
				numbers, row.measured = append(numbers, value), row.measured || value != math.Trunc(value)
			} else if len(expect) > 0 && expected[Fold(string(cell))] {
				row.expected++
			}
		}
		row.numbers, row.measured = len(numbers), row.measured && (len(numbers) == 1 || !slices.IsSorted(numbers))
		if rows = append(rows, row); !row.comment {
			counted++
		}
	}
	return rows
}

// findHeader gives the index of the header among rows, or -1.
func findHeader(rows []sketch) int {
	at, most := -1, 1 // one expected name may be chance, as in "model,llama" above the table
	for i, row := range rows {
		if row.expected > most || at >= 0 && row.expected == most && rows[at].comment && !row.comment {
			at, most = i, row.expected
		}
	}
	if at >= 0 {
		return at
	}
	usual := mostCommon(rows, func(row sketch) int { return row.extent })
	spans := func(row sketch) bool { return row.extent >= usual && 2*row.filled >= row.extent }
	at = slices.IndexFunc(rows, func(row sketch) bool { return !row.comment && spans(row) })
	// If the last cells are often empty, the header is the row of words that is as wide as the data.
	width := mostCommon(rows, func(row sketch) int { return row.width })
	if full := slices.IndexFunc(rows, func(row sketch) bool { return !row.comment && row.width == width }); full > at && rows[full].numbers == 0 && rows[full].filled == width {
		at = full
	}
	// A title that contains a delimiter can be as wide as a narrow table. Prefer a later row of words that is wider, or
	// that follows a blank line.
	for at >= 0 && at+2 < len(rows) {
		row, next := rows[at], rows[at+1]
		apart := next.line > row.line+1 && rows[at+2].line == next.line+1 && rows[at+2].numbers > 0
		if next.numbers > 0 || next.comment || !spans(next) || !apart && next.filled <= row.filled+1 && row.numbers == 0 {
			break
		}
		at++
	}
	switch {
	case at < 0:
		return -1
	case at > 0 && rows[at].numbers > 0 && rows[at-1].numbers == 0 && rows[at-1].width > 1 && rows[at-1].filled > 1 &&
		(!rows[at-1].comment || rows[at-1].width == rows[at].width):
		return at - 1 // a header written as a comment, or one that is too short for its rows
	case rows[at].numbers == rows[at].filled || rows[at].measured:
		return -1
	}
	return at
}

// mostCommon gives the most common measure of the rows, and of several the largest. Rows with numbers are certainly
// data, so only they count if there are any.
func mostCommon(rows []sketch, measure func(sketch) int) int {
	hasData := slices.ContainsFunc(rows, func(row sketch) bool { return row.numbers > 0 && !row.comment })
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		if row.comment || hasData && row.numbers == 0 {
			continue
		}
		size := measure(row)
		counts[size]++
		if n := counts[size]; n > counts[usual] || n == counts[usual] && size > usual {
			usual = size
		}
	}
	return usual
}

// columnNames gives every column a name of its own, and lists the names that came twice.
func columnNames(cells [][]byte) (names, twins []string) {
	names, seen := make([]string, len(cells)), map[string]int{}
	for i, cell := range cells {
		name := strings.Join(strings.Fields(string(cell)), " ")
		if i == 0 {
			name = strings.TrimPrefix(name, "# ")
		}
		if name == "" {
			name = unnamed(i)
		}
		if seen[name] == 1 {
			twins = append(twins, name)
		}
		for seen[name]++; seen[name] > 1; seen[name]++ {
			name = fmt.Sprintf("%s (%d)", name, seen[name])
		}
		names[i] = name
	}
	return names, twins
}

func unnamed(index int) string { return fmt.Sprintf("column %d", index+1) }
