package param

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

var (
	// What word processors and chat programs put in place of quotes and spaces.
	typography = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'", "\u00a0", " ", "\u200b", "", "−", "-")
	setting    = regexp.MustCompile(`^(\s*(?:[\w.-]+|"[^"]*")\s*)[:=]\s*(.*?)\s*$`)
	endComment = regexp.MustCompile(`\s+#.*$`)
	unquoted   = regexp.MustCompile(`^[^"'\[\]{}]+$`)
)

// mendLine rewrites a line that the parser refused, where the author's meaning is clear.
func mendLine(text string, index int) (string, bool) {
	lines := strings.Split(text, "\n")
	line := typography.Replace(lines[index])
	if parts := setting.FindStringSubmatch(line); parts != nil && parts[2] != "" {
		line = parts[1] + "= " + mendValue(parts[2])
	}
	changed := line != lines[index]
	lines[index] = line
	return strings.Join(lines, "\n"), changed
}

func mendValue(value string) string {
	if isValue(value) {
		return value
	}
	bare := endComment.ReplaceAllString(value, "")
	switch lower := strings.ToLower(bare); {
	case lower == "true" || lower == "false":
		return lower
	case unquoted.MatchString(bare):
		return quote(bare)
	case len(bare) > 2 && bare[0] == '[' && bare[len(bare)-1] == ']' && unquoted.MatchString(bare[1:len(bare)-1]):
		items := []string{}
		for _, item := range splitList(bare[1 : len(bare)-1]) {
			items = append(items, mendValue(item.(string)))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return value
}

func isValue(text string) bool {
	if _, tooDeep := scanKeys(text, 1); tooDeep > 0 {
		return false
	}
	var parsed map[string]any
	_, err := toml.Decode("value = "+text, &parsed)
	return err == nil
}

// ParseValue reads a value typed on a command line, in a form or in a link. Text needs no
// quotes there, a list no brackets, and nothing at all means unset. The spec may be nil.
func ParseValue(spec *Spec, text string) any {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return nil
	}
	kind := Kind("")
	if spec != nil {
		kind = spec.Kind
	}
	if kind == Map && trimmed[0] != '{' && strings.Contains(trimmed, "=") {
		trimmed = "{ " + trimmed + " }"
	}
	// The usual change is a whole number. Starting the TOML parser for it would slow a browser's first answer.
	if whole, err := strconv.Atoi(trimmed); err == nil && (kind == Int || kind == Float) && strconv.Itoa(whole) == trimmed {
		return whole
	}
	delimited := strings.ContainsAny(trimmed[:1], `"'[{`)
	if delimited || kind != Text && kind != TextList && kind != Paths {
		if table, problems := ParseTOML("value = "+trimmed, 0); problems == nil && len(table) == 1 {
			if _, isText := table[0].Value.(string); kind != Text || isText {
				return table[0].Value
			}
		}
	}
	if kind == TextList {
		return splitList(trimmed)
	}
	return text
}
