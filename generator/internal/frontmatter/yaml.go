package frontmatter

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

// maxValues limits the expansion of anchors that refer to one another.
const maxValues = 100_000

var (
	yamlFault = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?((?s).*)$`)
	// For these faults, the library counts lines from 0.
	grammarFault = regexp.MustCompile(`^did not find expected (key|node|<|'[,-]')`)
)

// parseYAML gives YAML in the form that param.ParseTOML gives TOML.
func parseYAML(text string, firstLine int) (param.Table, diag.List) {
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err != nil {
		parts := yamlFault.FindStringSubmatch(err.Error())
		line := number(parts[1])
		if grammarFault.MatchString(parts[2]) {
			line++
		}
		line = max(min(line, strings.Count(text, "\n")), 1)
		return nil, diag.List{diag.At("", firstLine+line-1, "invalid YAML: %s; write each setting as key: value, with text in quotes", parts[2])}
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	c := converter{lineOffset: firstLine - 1}
	table, ok := c.value(document.Content[0], false).(param.Table)
	switch {
	case c.values > maxValues:
		return nil, diag.List{diag.At("", firstLine, "the front matter expands to more than %d values; use fewer anchors", maxValues)}
	case !ok:
		return nil, diag.List{diag.At("", firstLine, "invalid YAML: write each setting as key: value")}
	}
	return table, nil
}

type converter struct{ lineOffset, values int }

// value converts a node. With asTyped, scalars stay text, so that a title of 1.10 keeps its zero.
func (c *converter) value(node *yaml.Node, asTyped bool) any {
	if c.values++; c.values > maxValues {
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias, asTyped)
	case yaml.SequenceNode:
		var items []any
		for _, item := range node.Content {
			items = append(items, c.value(item, asTyped))
		}
		return items
	case yaml.MappingNode:
		table := param.Table{}
		for i := 0; i+1 < len(node.Content) && c.values <= maxValues; i += 2 {
			key := node.Content[i]
			value := c.value(node.Content[i+1], isKnown(key.Value))
			table = append(table, param.Entry{Key: key.Value, Value: value, Line: key.Line + c.lineOffset, Column: key.Column})
		}
		return table
	}
	var scalar any
	if node.Tag == "!!null" || !asTyped && node.Tag != "!!timestamp" && node.Decode(&scalar) == nil {
		return scalar
	}
	if node.Style == 0 {
		return withoutCurlyQuotes(node.Value)
	}
	return node.Value
}

func withoutCurlyQuotes(text string) string {
	for _, pair := range [][2]string{{"“", "”"}, {"‘", "’"}} {
		inner, opens := strings.CutPrefix(text, pair[0])
		if inner, closes := strings.CutSuffix(inner, pair[1]); opens && closes && !strings.Contains(inner, pair[0]) {
			return inner
		}
	}
	return text
}

// mendYAML rewrites the lines that YAML would refuse or misread although their meaning is clear.
func mendYAML(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if unindented := strings.TrimLeft(line, "\t"); unindented != line {
			lines[i] = strings.Repeat("  ", len(line)-len(unindented)) + unindented
			continue
		}
		s := readSetting(strings.Replace(line, ":\u00a0", ": ", 1))
		if s.value == "" || line[0] == ' ' {
			continue
		}
		continues := i+1 < len(lines) && strings.IndexAny(lines[i+1], " \t") == 0 && strings.TrimSpace(lines[i+1]) != ""
		if !continues && needsQuotes(s) {
			s.value = strconv.Quote(withoutCurlyQuotes(s.value))
		}
		lines[i] = s.key + ": " + s.value
	}
	return strings.Join(lines, "\n")
}

// needsQuotes spots text such as `ZeRO: stage 3`, `[WIP] Plan` or `Incident #12`.
func needsQuotes(s settingLine) bool {
	isProse := strings.EqualFold(s.key, "title") || strings.EqualFold(s.key, "description")
	first := s.value[:1]
	if !isProse {
		return !strings.ContainsAny(first, `"'[{&*!|>#`) && strings.Contains(strings.Split(s.value, " #")[0], ": ")
	}
	if strings.ContainsAny(first, `"'`) && strings.Count(s.value, first) == 1 || first == "*" && !strings.ContainsAny(s.value[1:], " *") {
		return false // an unclosed quote is for the parser to report, and *name is an alias
	}
	var alone map[string]yaml.Node
	if yaml.Unmarshal([]byte("key: "+s.value), &alone) != nil {
		return true
	}
	node := alone["key"]
	cutShort := node.Style == 0 && strings.Contains(s.value, "#") && !strings.Contains(s.value, "# ")
	return node.Kind != yaml.ScalarNode || node.Style == yaml.TaggedStyle || node.Anchor != "" && node.Value == "" || cutShort
}
