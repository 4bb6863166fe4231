package highlight

import "strings"

// Lines splits what Append wrote into lines, without their line breaks. A token that has several
// gets a span in each.
func Lines(html string) (lines []string) {
	carried := "" // the start tag of a token that the line above left open; spans never nest
	for line := range strings.Lines(html) {
		text, hasBreak := strings.CutSuffix(line, "\n")
		if text = carried + text; !hasBreak && text == carried+"</span>" {
			break
		}
		carried = ""
		if start := strings.LastIndex(text, "<span"); start > strings.LastIndex(text, "</span>") {
			carried = text[start : start+strings.IndexByte(text[start:], '>')+1]
			text += "</span>"
		}
		lines = append(lines, text)
	}
	return lines
}
