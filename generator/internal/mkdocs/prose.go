package mkdocs

import (
	"regexp"
	"strings"
)

// Rewrites keep the number of lines until the last step, so that each loss names a line of the original.

var fenceLine = regexp.MustCompile("^[ \t>]*(?:(?:[-*+]|\\d+[.)]) +)?(`{3,}|~{3,})(.*)$")

// eachProseLine visits the lines that are not in a code fence, however deeply that is indented.
func eachProseLine(lines []string, visit func(i int)) {
	open := ""
	for i := range lines {
		switch fence := fenceLine.FindStringSubmatch(lines[i]); {
		case open != "":
			if fence != nil && strings.HasPrefix(fence[1], open) && strings.TrimSpace(fence[2]) == "" {
				open = ""
			}
		case fence != nil && !strings.Contains(fence[2], "```"):
			open = fence[1]
		default:
			visit(i)
		}
	}
}

var codeSpan = regexp.MustCompile("``.+?``|`[^`]+`")

// replaceOutsideCode replaces the matches in a line that do not start inside a code span.
func replaceOutsideCode(line string, pattern *regexp.Regexp, replace func(parts []string) string) string {
	var out strings.Builder
	written := 0
	for _, at := range pattern.FindAllStringIndex(line, -1) {
		inCode := false
		for _, span := range codeSpan.FindAllStringIndex(line, -1) {
			inCode = inCode || span[0] < at[0] && at[0] < span[1]
		}
		if !inCode {
			out.WriteString(line[written:at[0]] + replace(pattern.FindStringSubmatch(line[at[0]:at[1]])))
			written = at[1]
		}
	}
	return out.String() + line[written:]
}
