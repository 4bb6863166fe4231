package mkdocs

import (
	"regexp"
	"strings"
)

// Python-Markdown accepts some text that CommonMark does not. Where a small change makes both read it alike, it is made here.

var (
	spacedLink   = regexp.MustCompile(`\]\(([^\s()<>"'` + "`" + `]+(?: +[^\s()<>"'` + "`" + `]+)+)( +"[^"]*")?\)`)
	addressSign  = regexp.MustCompile(`^(https?://|\.{0,2}/)|\.[A-Za-z]{2,5}(#.*)?$`)
	delimiterRow = regexp.MustCompile(`^[ \t|:-]*-[ \t|:-]*$`)
	mixedCell    = regexp.MustCompile(`[:-]*[:-]:[:-]+`)
	scripts      = map[string]struct {
		pattern *regexp.Regexp
		element string
	}{
		"pymdownx.tilde": {regexp.MustCompile(`([\pL\pN)])~([\pL\pN+-]+)~`), "sub"},
		"pymdownx.caret": {regexp.MustCompile(`([\pL\pN)])\^([\pL\pN+-]+)\^`), "sup"},
	}
)

func (c *converter) convertDialect(lines []string) {
	eachProseLine(lines, func(i int) {
		lines[i] = replaceOutsideCode(lines[i], spacedLink, func(parts []string) string {
			if !addressSign.MatchString(parts[1]) {
				return parts[0]
			}
			return "](" + strings.ReplaceAll(parts[1], " ", "%20") + parts[2] + ")"
		})
		if strings.Contains(lines[i], "|") && delimiterRow.MatchString(lines[i]) {
			lines[i] = mixedCell.ReplaceAllStringFunc(lines[i], func(cell string) string { // only a colon at an end aligns
				return cell[:1] + strings.Repeat("-", len(cell)-2) + cell[len(cell)-1:]
			})
		}
	})
	for _, extension := range c.components("markdown_extensions").Keys() {
		if script, ok := scripts[extension]; ok {
			inMath := false
			eachProseLine(lines, func(i int) {
				inMath = inMath != (strings.Count(lines[i], "$$")%2 == 1 || strings.TrimSpace(lines[i]) == `\[` || strings.TrimSpace(lines[i]) == `\]`)
				if inMath || strings.ContainsAny(lines[i], `$\`) || strings.Contains(lines[i], "://") {
					return
				}
				lines[i] = replaceOutsideCode(lines[i], script.pattern, func(parts []string) string {
					return parts[1] + "<" + script.element + ">" + parts[2] + "</" + script.element + ">"
				})
			})
		}
	}
}
