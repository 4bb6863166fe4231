package mkdocs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A page here may have no styles, scripts or frames. This file keeps what it can of them in plain HTML.

var (
	startTag       = regexp.MustCompile(`<([a-z][a-z0-9]*)(\s[^<>]*)>`)
	styleAttribute = regexp.MustCompile(`\s+style\s*=\s*(?:"([^"]*)"|'([^']*)')`)
	dataAttribute  = regexp.MustCompile(`\s+data-[\w-]+\s*=\s*(?:"[^"]*"|'[^']*')`)
	plainLength    = regexp.MustCompile(`^(\d+%)$|^(\d+)px$`)
	breakEnd       = regexp.MustCompile(`</br\s*>`)
	frame          = regexp.MustCompile(`<iframe\s[^<>]*?\bsrc="(https://[^"<>]+)"[^<>]*>\s*</iframe>`)
)

func (c *converter) convertHTML(lines []string, at textPlace) {
	var dropped []string
	first := 0
	eachProseLine(lines, func(i int) {
		if !strings.Contains(lines[i], "<") || isIndentedCode(lines, i) {
			return
		}
		lines[i] = replaceOutsideCode(lines[i], breakEnd, func([]string) string { return "<br>" }) // as browsers read it
		lines[i] = replaceOutsideCode(lines[i], frame, func(parts []string) string {
			address := strings.Replace(parts[1], "youtube.com/embed/", "youtu.be/", 1)
			address = strings.Replace(address, "www.youtu.be/", "youtu.be/", 1)
			c.lose(at.path, at.firstLine+i, "the <iframe> is now a link to %s", address)
			return `<p><a href="` + address + `">` + address + "</a></p>"
		})
		lines[i] = replaceOutsideCode(lines[i], startTag, func(parts []string) string {
			attributes, lost := withoutStyle(parts[1], dataAttribute.ReplaceAllString(parts[2], ""))
			if lost != nil {
				first, dropped = cmp.Or(first, at.firstLine+i), append(dropped, lost...)
			}
			return "<" + parts[1] + attributes + ">"
		})
	})
	if slices.Sort(dropped); dropped != nil {
		c.lose(at.path, first, "these inline styles are removed: %s; use a class and themes/default/styles/custom.css", someOf(slices.Compact(dropped)))
	}
}

// isIndentedCode tells whether a line is indented below a paragraph, and not below a list item, a box, a tab or HTML.
func isIndentedCode(lines []string, i int) bool {
	for above := i; above >= 0; above-- {
		if line := lines[above]; strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "    ") && line[0] != '\t' {
			return above < i && strings.TrimSpace(lines[above+1]) == "" && !strings.ContainsAny(line[:1], " <-*+!?=:0123456789")
		}
	}
	return false
}

// withoutStyle writes alignment and width as attributes, and names the other properties.
func withoutStyle(element, attributes string) (kept string, lost []string) {
	kept = styleAttribute.ReplaceAllStringFunc(attributes, func(style string) (plain string) {
		parts := styleAttribute.FindStringSubmatch(style)
		for declaration := range strings.SplitSeq(parts[1]+parts[2], ";") {
			property, value, _ := strings.Cut(strings.ReplaceAll(declaration, " ", ""), ":")
			length := plainLength.FindStringSubmatch(value)
			switch {
			case property == "":
			case (property == "text-align" || property == "float" && element == "img") && slices.Contains([]string{"left", "center", "right"}, value):
				plain += ` align="` + value + `"`
			case property == "width" && length != nil && slices.Contains([]string{"img", "video", "table", "th", "td", "col"}, element):
				plain += ` width="` + length[1] + length[2] + `"`
			default:
				lost = append(lost, property)
			}
		}
		return plain
	})
	return kept, lost
}
