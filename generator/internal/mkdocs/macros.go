package mkdocs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
)

var (
	// macro matches a value, a tag, and the two ends of a comment. "{#id}" is a heading's id.
	macro        = regexp.MustCompile(`\{\{(?:"[^"]*"|'[^']*'|.)*?\}\}|\{%.*?%\}|\{#-?(?:\s|$)|#\}`)
	quotedMacro  = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)')$`)
	setTag       = regexp.MustCompile(`^set\s+(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([\d.]+))$`)
	filterTag    = regexp.MustCompile(`^(?:filter\s+indent\((?:width=)?(\d{1,2})\b.*|endfilter)$`)
	addressStart = regexp.MustCompile(`https?://[^\s)>"]*$`)
	revisionPath = regexp.MustCompile(`/(blob|tree|raw)/$`)
)

// macros is the state of a text while its Jinja macros are filled in.
type macros struct {
	variables        param.Table
	branch           string
	indent           int // that {% filter indent %} adds
	inRaw, inComment bool
}

// fillMacros does the part of the macros and markdownextradata plugins that needs no code: the values of extra,
// {% set %} with a plain value, {% raw %} and comments. Includes are left for convertIncludes.
func (c *converter) fillMacros(lines []string, at textPlace) {
	options, hasMacros := c.plugin("macros")
	if _, hasData := c.plugin("markdownextradata"); !hasMacros && !hasData {
		return
	}
	extra := c.settings.Get("extra")
	m := macros{branch: cmp.Or(c.branch, "HEAD")}
	m.variables = table(extra).With(param.Entry{Key: "config", Value: c.settings}, param.Entry{Key: "extra", Value: extra})
	var left []string
	first := 0
	for i, line := range lines {
		if prefix := text(options.Get("j2_line_comment_prefix")); prefix != "" && !m.inRaw && strings.HasPrefix(strings.TrimSpace(line), prefix) {
			line = ""
		}
		filled, done := strings.Repeat(" ", m.indent), 0
		for _, span := range macro.FindAllStringIndex(line, -1) {
			if !m.inComment {
				filled += line[done:span[0]]
			}
			done = span[1]
			value, known := m.fill(line[span[0]:done], filled, lines[i:])
			if filled += value; !known && !slices.Contains(left, value) {
				first, left = cmp.Or(first, at.firstLine+i), append(left, value)
			}
		}
		if lines[i] = filled; !m.inComment {
			lines[i] += line[done:]
		}
		if done > 0 && strings.TrimSpace(lines[i]) == "" {
			lines[i] = ""
		}
	}
	if left != nil {
		c.lose(at.path, first, "macros are not run, so write out what these give: %s", someOf(left))
	}
}

// fill gives the text for a macro that follows before, on the first of the lines.
func (m *macros) fill(typed, before string, lines []string) (filled string, known bool) {
	inside := ""
	if len(typed) >= 4 {
		inside = strings.Trim(typed[2:len(typed)-2], "- \t")
	}
	isTag := strings.HasPrefix(typed, "{%")
	switch {
	case m.inComment:
		m.inComment = typed != "#}"
		return "", true
	case isTag && (inside == "raw" || inside == "endraw"):
		m.inRaw = inside == "raw"
		return "", true
	case m.inRaw || typed == "#}" || isTag && strings.HasPrefix(inside, "include"):
		return typed, true
	case typed[1] == '#':
		if m.inComment = slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "#}") }); m.inComment {
			return "", true
		}
		return typed, true
	case isTag && filterTag.MatchString(inside):
		m.indent, _ = strconv.Atoi(filterTag.FindStringSubmatch(inside)[1]) // 0 at its end
		return "", true
	case isTag:
		parts := setTag.FindStringSubmatch(inside)
		if parts == nil {
			return typed, false
		}
		m.variables = m.variables.With(param.Entry{Key: parts[1], Value: parts[2] + parts[3] + parts[4]})
		return "", true
	}
	return m.value(typed, inside, before)
}

func (m *macros) value(typed, expression, before string) (filled string, known bool) {
	if parts := quotedMacro.FindStringSubmatch(expression); parts != nil {
		return parts[1] + parts[2], true
	}
	if entry, _ := m.variables.Find(strings.Split(expression, ".")...); text(entry.Value) != "" {
		return strings.Join(strings.Fields(text(entry.Value)), " "), true
	}
	switch {
	case !addressStart.MatchString(before):
		return typed, false
	case strings.HasPrefix(expression, "git.") && revisionPath.MatchString(before):
		return m.branch, true
	}
	return strings.ReplaceAll(typed, " ", ""), false // a space would end the link
}
