package tabular

import (
	"bytes"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
)

// A Column is the cells under one name. A nil *Column stands for one that the table lacks:
// every cell of it is missing.
type Column struct {
	Name  string
	Unit  string // from a row of units under the header
	table *Table
	text  []byte   // the cells, end to end
	ends  []uint32 // where each ends; rows beyond these are empty
	marks []mark   // for each part of the table
}

func (c *Column) cell(row int) []byte {
	if c == nil || row >= len(c.ends) {
		return nil
	}
	if row == 0 {
		return c.text[:c.ends[0]]
	}
	return c.text[c.ends[row-1]:c.ends[row]]
}

// set writes the cell of the last row or a later one.
func (c *Column) set(row int, cell []byte) {
	if row < len(c.ends) {
		c.text, c.ends = c.text[:len(c.text)-len(c.cell(row))], c.ends[:row]
	}
	c.padTo(row)
	c.append(cell)
}

func (c *Column) append(cell []byte) {
	c.text = append(c.text, cell...)
	c.ends = append(c.ends, uint32(len(c.text)))
}

func (c *Column) padTo(rows int) {
	for len(c.ends) < rows {
		c.ends = append(c.ends, uint32(len(c.text)))
	}
}

// Missing reports whether a cell is empty or says N/A in some spelling. "None" is a label.
func (c *Column) Missing(row int) bool { return isMissing(c.cell(row)) }

// SaysNaN reports whether a missing cell is spelled NaN, which for a loss is a result.
func (c *Column) SaysNaN(row int) bool {
	return strings.EqualFold(strings.TrimPrefix(string(c.cell(row)), "-"), "nan")
}

// Text gives a cell as it was written, or "" if it is missing.
// A JSON array comes as its JSON text.
func (c *Column) Text(row int) string {
	if cell := c.cell(row); !isMissing(cell) {
		return string(cell)
	}
	return ""
}

// Texts gives every cell as Text does. Equal cells share their memory.
func (c *Column) Texts() []string { return c.TextsIn(nil) }

// TextsIn is Texts, which writes over room if that is large enough.
func (c *Column) TextsIn(room []string) []string {
	texts, seen := slices.Grow(room[:0], c.table.rows)[:c.table.rows], map[string]string{}
	for row := range texts {
		cell := c.cell(row)
		if row > 0 && string(cell) == texts[row-1] {
			texts[row] = texts[row-1]
			continue
		}
		text, ok := seen[string(cell)]
		if !ok {
			text = c.Text(row)
			seen[text] = text
		}
		texts[row] = text
	}
	return texts
}

// Keys numbers the distinct cells in the order first seen. A missing cell gets -1.
func (c *Column) Keys() (ids []int32, labels []string) {
	ids, seen := make([]int32, c.table.rows), map[string]int32{}
	var previous []byte
	for row := range ids {
		cell := c.cell(row)
		if row > 0 && string(cell) == string(previous) {
			ids[row] = ids[row-1]
			continue
		}
		id, ok := seen[string(cell)]
		if !ok {
			text := string(cell)
			if id = -1; !isMissing(cell) {
				id, labels = int32(len(labels)), append(labels, text)
			}
			seen[text] = id
		}
		ids[row], previous = id, cell
	}
	return ids, labels
}

// Same reports whether two rows have the same text.
func (c *Column) Same(row, other int) bool {
	return string(c.cell(row)) == string(c.cell(other)) || c.Missing(row) && c.Missing(other)
}

// IsEmpty reports whether no cell has any text.
func (c *Column) IsEmpty() bool { return len(c.text) == 0 }

// Float gives a cell as a number, or NaN if it is missing or "None". It may be infinite.
// With an error, which names the cell's file and line, the number is NaN too.
func (c *Column) Float(row int) (float64, error) {
	value, outcome := c.parse(row)
	if outcome == fine || outcome == missing {
		return value, nil
	}
	return value, c.failure(row, outcome)
}

func (c *Column) failure(row int, outcome verdict) error {
	file, line := c.table.Place(row)
	return outcome.blame(diag.At(file, line, "%s", outcome.explain(c.Name, c.cell(row))))
}

func (c *Column) parse(row int) (float64, verdict) {
	if c == nil {
		return math.NaN(), missing
	}
	return c.parseAt(row, c.cell(row))
}

// parseAt reads a number with the decimal mark of a row's file.
func (c *Column) parseAt(row int, number []byte) (float64, verdict) {
	if len(c.marks) == 1 {
		return parseFloat(number, c.marks[0])
	}
	value, outcome := parseFloat(number, unsure)
	if outcome == ambiguous {
		return parseFloat(number, c.marks[c.table.partOf(row)])
	}
	return value, outcome
}

// Floats gives every cell as Float does, or the first error.
func (c *Column) Floats() ([]float64, error) {
	values := make([]float64, c.table.rows)
	for row := range values {
		var err error
		if values[row], err = c.Float(row); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// IsNumber reports whether a cell is a number, even one that can be read two ways.
func (c *Column) IsNumber(row int) bool {
	_, outcome := parseFloat(c.cell(row), point)
	return outcome == fine
}

// Numeric reports whether the column has a number and, missing cells apart, nothing else.
func (c *Column) Numeric() bool {
	found := false
	for row := 0; c != nil && row < len(c.ends); row++ {
		_, outcome := parseFloat(c.cell(row), point)
		if outcome == notNumber {
			return false
		}
		found = found || outcome == fine
	}
	return found
}

func (t *Table) partOf(row int) int {
	return sort.Search(len(t.parts), func(i int) bool { return t.parts[i].end > row })
}

// evidence returns the decimal marks that the cells prove. Each mark needs only one proof, and cannot be proved if its
// character never occurs, so most columns are checked quickly.
func (c *Column) evidence() (shown mark) {
	possible := unsure
	for _, separator := range ".," {
		if bytes.ContainsRune(c.text, separator) {
			possible |= markOf(separator)
		}
	}
	for row := 0; row < len(c.ends) && shown&possible != possible; row++ {
		shown |= evidence(c.cell(row))
	}
	return shown
}
