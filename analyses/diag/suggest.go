package diag

import (
	"fmt"
	"slices"
	"strings"
)

// maxListed is how many candidates a message lists when none is near.
const maxListed = 24

// Nearest returns the candidate that word most likely misspells, or "".
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, fewest := "", min(1+len(typed)/4, 3)+1
	completed := "" // H100 is nearer in meaning to h100-sxm than to h200
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if n := len(typed); completed == "" && n > 2 && len(known) > n && slices.Equal(known[:n], typed) && (known[n] == '-' || known[n] == '_') {
			completed = candidate
		}
		if max(len(typed)-len(known), len(known)-len(typed)) >= fewest {
			continue
		}
		if edits := distance(typed, known); edits < fewest && edits < max(len(typed), len(known)) {
			best, fewest = candidate, edits
		}
	}
	if completed != "" && fewest > 0 {
		return completed
	}
	return best
}

// Suggest returns `; did you mean "x"?` to end a message with, or "" when nothing is near.
func Suggest(word string, candidates []string) string {
	if near := Nearest(word, candidates); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

// SuggestOrList is Suggest, but lists the candidates when none is near.
func SuggestOrList(word string, candidates []string) string {
	if suggestion := Suggest(word, candidates); suggestion != "" || len(candidates) == 0 {
		return suggestion
	}
	if more := len(candidates) - maxListed; more > 0 {
		return fmt.Sprintf("; choose from %s and %d more", strings.Join(candidates[:maxListed], ", "), more)
	}
	return "; choose from " + strings.Join(candidates, ", ")
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] { // the names in one folder often share a prefix
		a, b = a[1:], b[1:]
	}
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
