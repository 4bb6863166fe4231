package tabular

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// Spreadsheets end in rows of totals and averages, which are not data. But "sum" and "mean" are also operations that
// people benchmark, and "total" is a phase, so a word alone is not enough.

// A summaryKind says how strongly a label indicates that its row is a summary.
type summaryKind int

const (
	noSummary summaryKind = iota
	// The next three are summaries only if their numbers prove it.
	leastSummary
	mostSummary
	spreadSummary
	comparisonSummary // a last row such as "Speedup"
	maybeSummary
	likelySummary
)

var summaryWords = map[string]summaryKind{
	"total": likelySummary, "totals": likelySummary, "grand total": likelySummary, "subtotal": likelySummary,
	"average": likelySummary, "overall": likelySummary, "aggregated": likelySummary, "geomean": likelySummary, "geometric mean": likelySummary,
	"gesamt": likelySummary, "summe": likelySummary, "mittelwert": likelySummary, "moyenne": likelySummary,
	"合计": likelySummary, "总计": likelySummary, "合計": likelySummary, "平均": likelySummary,
	"sum": maybeSummary, "mean": maybeSummary, "avg": maybeSummary, "avg.": maybeSummary, "median": maybeSummary,
	"min": leastSummary, "minimum": leastSummary, "max": mostSummary, "maximum": mostSummary,
	"std": spreadSummary, "stdev": spreadSummary, "stddev": spreadSummary, "std dev": spreadSummary, "standard deviation": spreadSummary,
	"speedup": comparisonSummary, "speed-up": comparisonSummary, "improvement": comparisonSummary,
}

// startsSummary lets most cells be passed over by their first byte.
var startsSummary = func() (starts [256]bool) {
	for _, c := range []byte("*_: ") {
		starts[c] = true
	}
	for word := range summaryWords {
		starts[word[0]], starts[strings.ToUpper(word)[0]] = true, true
	}
	return starts
}()

// summaryWord also knows "**Total**", "Average:" and "Total (3 runs)".
func summaryWord(cell []byte) summaryKind {
	const longest = 32
	if len(cell) < len("sum") || len(cell) > longest || !startsSummary[cell[0]] {
		return noSummary
	}
	word, _, _ := bytes.Cut(cell, []byte(" ("))
	if len(word) == 0 || word[len(word)-1]-'0' <= 9 {
		return noSummary
	}
	var lower [longest]byte
	word = bytes.Trim(word, "*_: ")
	for i, c := range word {
		if lower[i] = c; 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return summaryWords[string(lower[:len(word)])]
}

// breaksPattern recognises a summary row without checking its sums. Its word is in a column where the first row has a
// number. For the stronger words, an empty cell where the first row has a label is enough.
func breaksPattern(cells, first [][]byte) bool {
	at := 0
	for at < len(first)-1 && len(cells[at]) == 0 {
		at++
	}
	kind := summaryWord(cells[at])
	if kind == noSummary {
		return false
	}
	for i, above := range first {
		_, outcome := parseFloat(above, point)
		if i == at && outcome == fine || i < at && outcome == fine ||
			outcome == notNumber && len(cells[i]) == 0 && (kind == likelySummary || kind == maybeSummary && cells[at][0] <= 'Z') {
			return true
		}
	}
	return false
}

// withoutSummaries drops the summary rows that can be recognised only by their numbers or their position.
func (t *Table) withoutSummaries() *Table {
	t = t.withoutNamedSummaries()
	return t.without(t.provedSummaries())
}

func (t *Table) withoutNamedSummaries() *Table {
	labels := t.firstLabels()
	if labels == nil {
		return t
	}
	const mostSummaries = 1000 // a label that comes more often is data
	var candidates []int
	for row := 1; row < t.rows && len(candidates) <= mostSummaries; row++ {
		if summaryWord(labels.cell(row)) != noSummary {
			candidates = append(candidates, row)
		}
	}
	if len(candidates) == 0 || len(candidates) > mostSummaries || namesParts(labels.Name) {
		return t
	}
	summaries := t.findSummaries(labels, candidates)
	if t.isDescription(labels) { // only its mean is a measurement
		summaries = slices.Delete(t.AllRows(), 1, 2)
	}
	return t.without(summaries)
}

// without drops summary rows, which must ascend, and counts them.
func (t *Table) without(summaries []int) *Table {
	if summaries == nil {
		return t
	}
	kept := t.Select(slices.DeleteFunc(t.AllRows(), func(row int) bool {
		_, isSummary := slices.BinarySearch(summaries, row)
		return isSummary
	}))
	kept.Summaries, kept.Twins, kept.layout = t.Summaries+len(summaries), t.Twins, t.layout
	return kept
}

// isDescription recognises what describe() of pandas gives.
func (t *Table) isDescription(labels *Column) bool {
	return labels.Text(0) == "count" && labels.Text(1) == "mean" && labels.Text(2) == "std" && labels.Text(3) == "min" && labels.Text(t.rows-1) == "max" &&
		strings.HasSuffix(labels.Text(4), "%")
}

// firstLabels gives the first column that starts with text.
func (t *Table) firstLabels() *Column {
	for _, column := range t.columns {
		if _, outcome := parseFloat(column.cell(0), point); outcome == notNumber {
			return column
		}
	}
	return nil
}

// namesParts recognises a column of the parts of one whole, among which a total is measured too.
func namesParts(heading string) bool {
	return slices.ContainsFunc(vocabulary.Words(heading), func(word string) bool {
		return slices.Contains([]string{"phase", "step", "stage", "part", "metric", "stat", "statistic"}, word)
	})
}

func (t *Table) findSummaries(labels *Column, candidates []int) (summaries []int) {
	section, sectionEnd := 0, 0 // the rows above a candidate, back to the summaries before them
	for i, row := range candidates {
		if len(summaries) == 0 || summaries[len(summaries)-1] != row-1 {
			if sectionEnd = row; len(summaries) > 0 {
				section = summaries[len(summaries)-1] + 1
			}
		}
		label := labels.cell(row)
		isLast := t.rows-row == len(candidates)-i
		isOnly := !slices.ContainsFunc(candidates, func(other int) bool { return other != row && labels.Same(row, other) })
		kind := summaryWord(label)
		if isLast && isOnly && (kind == comparisonSummary || kind == likelySummary && (label[0] < 'a' || label[0] > 'z')) ||
			t.sumsUp(kind, row, section, sectionEnd, nil) || isLast && section > 0 && t.sumsUp(kind, row, 0, sectionEnd, summaries) {
			summaries = append(summaries, row)
		}
	}
	// An operation named "max" may by chance take as long as the slowest one above it.
	if !slices.ContainsFunc(summaries, func(row int) bool { return summaryWord(labels.cell(row)) > mostSummary }) && len(summaries) < 2 {
		return nil
	}
	return summaries
}

// sumsUp reports whether each number of a row equals a statistic of the rows from start to end, within its rounding.
// Some of those rows must differ from each other.
func (t *Table) sumsUp(kind summaryKind, row, start, end int, except []int) bool {
	telling := false
	for _, column := range t.columns {
		value, outcome := column.parse(row)
		if outcome != fine {
			continue
		}
		var above []float64
		for other := start; other < end; other++ {
			_, isExcepted := slices.BinarySearch(except, other)
			if number, outcome := column.parse(other); outcome == fine && !isExcepted {
				above = append(above, number)
			}
		}
		isIndex := column.Name == unnamed(0) && value == float64(row)
		if len(above) == 0 || isIndex {
			continue
		}
		slices.Sort(above)
		if !kind.isStatisticOf(value, above, rounding(column.cell(row))) {
			return false
		}
		telling = telling || (value != above[0] || kind == leastSummary && value != above[len(above)-1]) && len(above) > 1
	}
	return telling
}

func (kind summaryKind) isStatisticOf(value float64, sorted []float64, rounding float64) bool {
	n, sum, logs := float64(len(sorted)), 0.0, 0.0
	for _, number := range sorted {
		sum, logs = sum+number, logs+math.Log(number)
	}
	median := (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	statistics := []float64{sum, sum / n, median, math.Exp(logs / n)}
	switch kind {
	case leastSummary:
		return value == sorted[0]
	case mostSummary:
		return value == sorted[len(sorted)-1]
	case spreadSummary:
		squares := 0.0
		for _, number := range sorted {
			squares += (number - sum/n) * (number - sum/n)
		}
		statistics = []float64{math.Sqrt(squares / n), math.Sqrt(squares / (n - 1))}
	}
	return slices.ContainsFunc(statistics, func(statistic float64) bool {
		return math.Abs(value-statistic) <= max(1e-3*math.Abs(statistic), min(rounding, 0.02*math.Abs(statistic)))
	})
}

// rounding gives half of the last digit that a number is written with.
func rounding(cell []byte) float64 {
	decimals := 0
	if at := bytes.LastIndexAny(cell, ".,"); at >= 0 {
		decimals = digits(cell[at+1:])
	}
	return 0.5 * math.Pow10(-decimals)
}
