// Package prose words the parts of computed sentences.
package prose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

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

// Some lists the first few of many things.
func Some(items []string) string {
	const few = 3
	list := strings.Join(items[:min(few, len(items))], ", ")
	if len(items) > few {
		list += " and " + strconv.Itoa(len(items)-few) + " more"
	}
	return list
}

// Shorten cuts the middle out of text of more than longest letters, since names may differ at either end.
func Shorten(text string, longest int) string {
	if utf8.RuneCountInString(text) <= longest && utf8.ValidString(text) {
		return text
	}
	runes := []rune(text)
	if len(runes) <= longest {
		return string(runes)
	}
	return string(runes[:longest/2]) + "…" + string(runes[len(runes)-(longest-1)/2:])
}

// When formats text only if it applies, and is empty otherwise.
func When(applies bool, format string, args ...any) string {
	if !applies {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// Sentences joins those that are not empty.
func Sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
