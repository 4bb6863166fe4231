package markdown

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
)

// An include may name a part of its file: lines, as in "a.sh:3:9", or a section, as in "a.sh:flags".

var (
	includePart = lazily(`(?i)(?::[-\d:,]*|:[a-z][-\w]*)$`)
	// A section's marker stands in a comment of any language, on a line of its own.
	sectionMarker = lazily("(?i)^[^\\pL\\pN`]*?(;*)-+8<-+[ \t]+\\[[ \t]*(start|end)[ \t]*:[ \t]*([a-z][-\\w]*)[ \t]*\\][^\\pL\\pN`]*$")
)

func cutPart(written string) (file, part string) {
	part = includePart().FindString(written)
	return strings.TrimSuffix(written, part), part
}

// selectPart gives the lines that a part names. With no part, that is all of them.
func selectPart(lines []sourceLine, part string) (selected []sourceLine, err error) {
	if part == "" {
		return lines, nil
	}
	if strings.Trim(part, "-:,0123456789") != "" {
		return selectSection(lines, part[1:])
	}
	for span := range strings.SplitSeq(part[1:], ",") {
		first, last, _ := strings.Cut(span, ":")
		from, to := max(1, lineNumber(first, 1, len(lines))), min(len(lines), lineNumber(last, len(lines), len(lines)))
		if from > to {
			return nil, fmt.Errorf("the file has %d lines, and none is in the range %s", len(lines), span)
		}
		if selected = append(selected, lines[from-1:to]...); len(selected) > len(lines) {
			return nil, fmt.Errorf("its ranges overlap; name each of the file's %d lines at most once", len(lines))
		}
	}
	return selected, nil
}

// lineNumber reads one end of a range, in which -1 is the last line.
func lineNumber(written string, absent, count int) int {
	number, err := strconv.Atoi(written)
	switch {
	case err != nil && number == 0:
		return absent
	case number < 0:
		return count + 1 + number
	}
	return number
}

// selectSection gives the lines after a section's start, up to its end or the file's.
func selectSection(lines []sourceLine, name string) ([]sourceLine, error) {
	var others []string
	start := -1
	for i, line := range lines {
		if !strings.Contains(line.text, string(scissors)) {
			continue
		}
		switch marker := sectionMarker().FindStringSubmatch(line.text); {
		case marker == nil || marker[1] != "":
		case marker[3] != name:
			others = append(others, marker[3])
		case strings.EqualFold(marker[2], "start") && start < 0:
			start = i + 1
		case strings.EqualFold(marker[2], "end") && start >= 0:
			return lines[start:i], nil
		}
	}
	if start < 0 {
		return nil, fmt.Errorf("the file has no line with --8<-- [start:%s]%s", name, diag.Suggest(name, others))
	}
	return lines[start:], nil
}
