package tabular

import "regexp"

// summaryPhrase is a label that may be a summary's, if its numbers prove it. Names of operations are seldom capitalised.
var summaryPhrase = regexp.MustCompile(`^(?:(?i:(?:sub|grand )?totals?|average|overall|geo\.? ?mean)(?:[ :].*)?|(?:Sum|Mean|Avg\.?) (?:of|over|all) .*|(?i:all)(?: \w+s)?|.* (?i:total|average))$`)

// provedSummaries finds the summaries that a word in the first column does not show: "Team total", a total above its
// rows, or one in a later column. Only a table that is small enough to be made by hand is searched.
func (t *Table) provedSummaries() (summaries []int) {
	const mostRows, mostCandidates = 5000, 200
	var candidates []int
	for row := 0; row < t.rows && t.rows <= mostRows && len(candidates) <= mostCandidates; row++ {
		for _, column := range t.columns {
			if cell := column.cell(row); len(cell) > 2 && cell[0]-'A' < 26 && summaryPhrase.Match(cell) && !namesParts(column.Name) {
				candidates = append(candidates, row)
				break
			}
		}
	}
	if len(candidates) > mostCandidates {
		return nil
	}
	for i, row := range candidates {
		above, below := 0, t.rows
		if i > 0 {
			above = candidates[i-1] + 1
		}
		if i+1 < len(candidates) {
			below = candidates[i+1]
		}
		if t.sumsUp(maybeSummary, row, above, row, nil) || t.sumsUp(maybeSummary, row, 0, t.rows, candidates) ||
			candidates[0] == 0 && t.sumsUp(maybeSummary, row, row+1, below, nil) {
			summaries = append(summaries, row)
		}
	}
	return summaries
}
