package logs

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

// endsInsideRow decides whether a table without a last line end is still being written. Many finished files lack one
// too, so the last row must also look cut beside the rows before it.
func endsInsideRow(t *tabular.Table, content []byte) bool {
	last, columns := t.Len()-1, t.Columns()
	at := len(columns) - 1
	for at >= 0 && last > 0 && columns[at].Text(last) == "" {
		at--
	}
	if at < 0 || last < 1 || !bytes.HasSuffix(content, []byte(columns[at].Text(last))) {
		return false
	}
	if at+1 < len(columns) && columns[at+1].Text(last-1) != "" { // the row lacks cells
		return true
	}
	const enough, farthest = 50, 5000
	var earlier []string
	for row := last - 1; row >= max(0, last-farthest) && len(earlier) < enough; row-- {
		if !columns[at].Missing(row) {
			earlier = append(earlier, columns[at].Text(row))
		}
	}
	return len(earlier) > 0 && looksCut(columns[at].Text(last), earlier)
}

// A numeral is how a number is written.
type numeral struct {
	value                     float64
	whole, decimals, exponent int // their lengths
	hasPoint, isNumber        bool
}

func numeralOf(text string) (n numeral) {
	text = strings.Replace(strings.ToLower(text), ",", ".", 1)
	value, length := number([]byte(text))
	digits, exponent, _ := strings.Cut(text, "e")
	whole, decimals, hasPoint := strings.Cut(digits, ".")
	return numeral{math.Abs(value), len(whole), len(decimals), len(exponent), hasPoint, length == len(text) && value != notFinite}
}

// looksCut reports whether a cell is shorter than all of the earlier ones of its column, the nearest first.
// Programs drop the zeros at the end of a number, so a few missing digits count only if they matter, or no number lacks them.
func looksCut(cell string, earlier []string) bool {
	const fewest, many, share = 3, 30, 0.01
	last := numeralOf(cell)
	all := func(test func(n numeral) bool) bool {
		return !slices.ContainsFunc(earlier, func(text string) bool { return !test(numeralOf(text)) })
	}
	nearest := numeralOf(earlier[0])
	switch {
	case !nearest.isNumber: // it may be a date
		return strings.Contains(earlier[0], ":") && len(cell) < len(earlier[0]) && isDigit(cell[0]) &&
			(strings.Count(cell, ":") < strings.Count(earlier[0], ":") || len(cell)-strings.LastIndex(cell, ":") <= len(":0"))
	case !last.isNumber:
		return false
	case last.hasPoint && last.decimals == 0:
		return nearest.decimals > 0
	case len(earlier) < fewest:
		return false
	case all(func(n numeral) bool { return n.exponent > last.exponent }):
		return last.value > 0
	case last.exponent > 0:
		return false
	case all(func(n numeral) bool { return n.decimals > last.decimals }):
		return math.Pow10(-last.decimals) > share*nearest.value || len(earlier) >= many && all(func(n numeral) bool { return n.decimals == nearest.decimals })
	}
	return !last.hasPoint && last.value > 0 && 4*last.value < nearest.value && all(func(n numeral) bool { return n.whole > last.whole })
}
