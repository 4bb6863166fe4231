package formats

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Programs print tables for a terminal: in boxes, or in columns aligned by spaces. Both are rewritten with
// delimiters, each line in its place, so that errors name the right line.

// A box must start within boxWithin bytes, and only a file under mostAlignedBytes is tried as aligned columns.
const boxWithin, mostAlignedBytes = 2 << 10, 1 << 20

var (
	boxRule   = regexp.MustCompile(`(?m)^ *(?:\+[-=:]+\+[-=:+]+|[┌┏╭╒╔├┡╞┝╠└┗╰╘╚][\x{2500}-\x{257f}]+) *\r?$`)
	boxWalls  = strings.NewReplacer("│", "|", "┃", "|", "║", "|")
	wideSpace = regexp.MustCompile(` {2,}`)
)

// withoutBoxes rewrites a table as tabulate, rich and PrettyTable draw it.
func withoutBoxes(text string) string {
	lines := strings.Split(boxWalls.Replace(text), "\n")
	for i, line := range lines {
		if lines[i] = ""; strings.HasPrefix(strings.TrimSpace(line), "|") && !markdownRule.MatchString(line) {
			lines[i] = joinCells(markdownCells(line))
		}
	}
	return strings.Join(lines, "\n")
}

// withDelimiters rewrites columns that are aligned by spaces, as pandas, Triton and the OSU benchmarks print them.
// It gives "" unless every line below the header is a row.
func withDelimiters(text string) string {
	const mostTitleLines = 20
	lines := strings.Split(text, "\n")
	ways := []func(string) []string{strings.Fields, func(line string) []string { return wideSpace.Split(strings.TrimSpace(line), -1) }}
	for at := 0; at < min(len(lines)-1, mostTitleLines) && (at == 0 || isTitle(lines[at-1])); at++ {
		if !strings.Contains(strings.TrimSpace(strings.Join(lines[at:min(at+3, len(lines))], "\n")), "  ") { // "llama 2" is one cell
			continue
		}
		for _, splitHeader := range ways {
			header := splitHeader(strings.TrimLeft(lines[at], "# "))
			if len(header) < 2 || strings.Trim(lines[at], "-= \r") == "" || slices.ContainsFunc(header, isNumeral) {
				continue
			}
			for _, split := range ways {
				if rows := alignedRows(lines[at+1:], len(header), split); rows != nil {
					return strings.Repeat("\n", at) + joinCells(header) + "\n" + strings.Join(rows, "\n")
				}
			}
		}
	}
	return ""
}

func isTitle(line string) bool {
	line = strings.Trim(line, "-= \r")
	return line == "" || line[0] == '#' || strings.HasSuffix(line, ":")
}

// alignedRows gives nil unless each line has so many cells, a number among them. It drops the row numbers of pandas.
func alignedRows(lines []string, width int, split func(string) []string) []string {
	rows, count := make([]string, len(lines)), 0
	isClosed := false // by a rule, under which PyTorch's profiler prints "Self CPU time total: 11ms"
	for i, line := range lines {
		if strings.Trim(line, "-= \r") == "" {
			isClosed = isClosed || count > 0 && strings.TrimSpace(line) != ""
			continue
		}
		if isClosed && strings.Contains(line, " total: ") {
			continue
		}
		cells := split(line)
		if len(cells) == width+1 && cells[0] == strconv.Itoa(count) {
			cells = cells[1:]
		}
		if len(cells) != width || !slices.ContainsFunc(cells, func(cell string) bool { return isNumeral(strings.TrimRight(cell, "%mnus")) }) {
			return nil
		}
		rows[i], count = joinCells(cells), count+1
	}
	if count == 0 {
		return nil
	}
	return rows
}

func isNumeral(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}
