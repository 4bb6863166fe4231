// Package prose words the parts of computed sentences.
package prose

import "strings"

// List joins items as a sentence does: "a, b and c" for the conjunction "and".
func List[T ~string](items []T, conjunction string) string {
	var text strings.Builder
	for i, item := range items {
		switch {
		case i == 0:
		case i == len(items)-1:
			text.WriteString(" " + conjunction + " ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(string(item))
	}
	return text.String()
}
