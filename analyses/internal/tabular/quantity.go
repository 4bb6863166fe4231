package tabular

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Quantity reads a cell that is a number with more text: "2.5 ms", "~5 GB", "85%", "$1.20", "2.5 ± 0.1 ms".
// It gives the number and the unit as written. For any other cell it is Float, with no unit.
func (c *Column) Quantity(row int) (value float64, unit string, err error) {
	value, outcome := c.parse(row)
	if outcome == notNumber {
		if seconds, ok := c.duration(row); ok {
			return seconds, "s", nil
		}
		if number, suffix := splitQuantity(c.cell(row)); number != nil {
			value, outcome = c.parseAt(row, number)
			unit = string(suffix)
		}
	}
	if outcome == fine || outcome == missing {
		return value, unit, nil
	}
	return math.NaN(), "", c.failure(row, outcome)
}

var (
	compoundDuration = regexp.MustCompile(`^\d+ ?(h|hr|m|min) ?(\d+ ?(m|min) ?)?\d+(\.\d+)? ?(m|min|s|sec)$`)
	shortUnits       = strings.NewReplacer(" ", "", "hr", "h", "min", "m", "sec", "s")
	// remark is a comparison or a spread in brackets after a value. Words there may be part of a label, as in "512 (fp16)".
	remark          = regexp.MustCompile(` \((?:[-+−±↑↓~]? ?[\d.,]+ ?[%x×]?(?: faster| slower)?|baseline|base|ref)\)$`)
	clockDuration   = regexp.MustCompile(`^(?:(\d+)(?:-| days?,? ))?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	durationHeading = regexp.MustCompile(`(?i)elapsed|duration|(run|wall|train|training|total|cpu)[ _]?time|wall[ _]?clock`)
)

// duration reads "1m30s". Under a heading that rules out a time of day, it also reads Slurm's "2-01:30:00" and
// Python's "2 days, 1:30:00".
func (c *Column) duration(row int) (seconds float64, ok bool) {
	cell := c.cell(row)
	if bytes.ContainsAny(cell, "hm") && compoundDuration.Match(cell) {
		span, err := time.ParseDuration(shortUnits.Replace(string(cell)))
		return span.Seconds(), err == nil
	}
	if !bytes.Contains(cell, []byte(":")) {
		return 0, false
	}
	parts := clockDuration.FindSubmatch(cell)
	if parts == nil || !durationHeading.MatchString(c.Name) {
		return 0, false
	}
	for i, scale := range []float64{24 * 3600, 3600, 60, 1} {
		value, _ := strconv.ParseFloat(string(parts[i+1]), 64) // 0 for no days
		seconds += value * scale
	}
	return seconds, true
}

// splitQuantity cuts a cell into a number and a unit, leaving out a spread. The number is nil if
// the cell does not start with one.
func splitQuantity(cell []byte) (number, unit []byte) {
	const longest = 48
	if len(cell) == 0 || len(cell) > longest {
		return nil, nil
	}
	cell = bytes.TrimLeft(cell, "~≈ ")
	for _, sign := range []string{"$", "€"} {
		if rest, ok := bytes.CutPrefix(cell, []byte(sign)); ok {
			return bytes.TrimSpace(rest), []byte(sign)
		}
		// A debt is written -$300, or by accountants ($300).
		if len(cell) > 1 && (cell[0] == '-' || cell[0] == '(') && bytes.HasPrefix(cell[1:], []byte(sign)) {
			return append([]byte("-"), bytes.TrimSuffix(cell[1+len(sign):], []byte(")"))...), []byte(sign)
		}
	}
	if digits(cell) == 0 && (len(cell) < 2 || !strings.ContainsRune("+-.", rune(cell[0])) || digits(cell[1:]) == 0) {
		return nil, nil
	}
	cell = withoutRemark(cell)
	value, spread, hasSpread := bytes.Cut(cell, []byte("±"))
	if !hasSpread {
		value, spread, _ = bytes.Cut(cell, []byte("+/-"))
	}
	if number, unit = cutAfterNumber(value); len(unit) == 0 {
		if _, unit = cutAfterNumber(spread); string(unit) == "%" { // of the value
			unit = nil
		}
	}
	return number, unit
}

// withoutRemark removes what follows a value without changing it: "(+3%)", the mark of a footnote, or an emoji.
func withoutRemark(cell []byte) []byte {
	cell = bytes.TrimRightFunc(cell, func(r rune) bool {
		return r == ' ' || r == '*' || r == '†' || r == '‡' || r == '\ufe0f' || r > '←' && unicode.Is(unicode.So, r)
	})
	if bytes.HasSuffix(cell, []byte(")")) {
		return remark.ReplaceAll(cell, nil)
	}
	return cell
}

func cutAfterNumber(text []byte) (number, rest []byte) {
	end := bytes.LastIndexAny(text, "0123456789") + 1
	return bytes.TrimSpace(text[:end]), bytes.TrimSpace(text[end:])
}

// HasIdentifiers reports whether some cells only look like numbers, and would be changed by
// reading them as such: 007, the commit 1234e56, an id of 18 digits.
func (c *Column) HasIdentifiers() bool {
	for row := range c.ends {
		if isIdentifier(c.cell(row)) {
			return true
		}
	}
	return false
}

func isIdentifier(cell []byte) bool {
	const exactDigits, shortestHash = 15, 6
	lead := digits(cell)
	switch {
	case lead == 0:
		return false
	case lead == len(cell):
		return lead > exactDigits || lead > 1 && cell[0] == '0'
	}
	return len(cell) >= shortestHash && cell[lead] == 'e' && lead+1 < len(cell) && digits(cell[lead+1:]) == len(cell)-lead-1
}
