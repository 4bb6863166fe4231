package frontmatter

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
)

var knownKeys = []string{"title", "description", "date", "tags", "weight", "draft", "aliases"}

func decode(table param.Table) (meta Meta, problems diag.List) {
	setOn := map[string]int{}
	for _, entry := range table {
		report := func(warning bool, format string, args ...any) {
			problems = append(problems, diag.Diagnostic{
				Line: entry.Line, Column: entry.Column, Warning: warning, Message: fmt.Sprintf(format, args...),
			})
		}
		key := strings.ToLower(strings.TrimSpace(entry.Key))
		if !isKnown(key) {
			if _, isSwitch := boolean(entry.Value); isSwitch && resemblesDraft(key) {
				report(true, `%q does not keep a page unpublished; did you mean "draft"?`, entry.Key)
			}
			if shown, isSwitch := boolean(entry.Value); isSwitch && !shown && (key == "published" || key == "publish") { // Jekyll's, and Obsidian's
				report(true, `%q does not keep a page unpublished; set "draft" to true`, entry.Key)
			}
			if inner, ok := entry.Value.(param.Table); ok && inner.Get("draft") == true {
				report(true, `"draft" is inside %q, where it does not keep the page unpublished; move it to the top`, entry.Key)
			}
			if meta.Params == nil {
				meta.Params = map[string]any{}
			}
			meta.Params[entry.Key] = plain(entry.Value)
			continue
		}
		if line, again := setOn[key]; again {
			report(false, "%s is already set on line %d; keep one of the two", key, line)
		}
		setOn[key] = entry.Line
		if entry.Value == nil || entry.Value == "" {
			continue
		}
		if err := meta.set(key, entry); err != nil {
			report(false, "%s %v", key, err)
		}
	}
	return meta, problems
}

func resemblesDraft(key string) bool {
	bare := strings.TrimLeft(strings.TrimPrefix(key, "is"), "_-")
	return diag.Nearest(key, []string{"draft"}) != "" || bare == "draft"
}

// set stores a known key. Its error continues a sentence that starts with the key.
func (m *Meta) set(key string, entry param.Entry) (err error) {
	switch value := entry.Value; key {
	case "title":
		m.Title, err = oneLine(value)
	case "description":
		m.Description, err = oneLine(value)
	case "date":
		err = m.setDate(value)
	case "tags":
		m.Tags, err = list(value, strings.ToLower)
	case "aliases":
		m.Aliases, err = list(value, strings.Clone)
		m.AliasLine = entry.Line
	case "weight":
		number, ok := param.Number(value)
		if !ok || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
			return errors.New("must be a whole number, such as 10")
		}
		m.Weight, m.HasWeight = int(number), true
	case "draft":
		draft, ok := boolean(value)
		m.Draft = m.Draft || draft || !ok
		if !ok {
			return errors.New("must be true or false")
		}
	}
	return err
}

func oneLine(value any) (string, error) {
	text, ok := param.Scalar(value)
	if !ok {
		return "", errors.New("must be text; put it in quotes")
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " "), nil
}

// list reads a list, or one string with commas, and removes duplicates.
func list(value any, identity func(string) string) ([]string, error) {
	items := param.List(value)
	if text, ok := value.(string); ok {
		items = param.ListOf(strings.Split(text, ","))
	}
	var texts []string
	seen := map[string]bool{"": true}
	for _, item := range slices.DeleteFunc(slices.Clone(items), func(item any) bool { return item == nil }) {
		text, err := oneLine(item)
		if err != nil {
			return nil, errors.New(`must be a list of text, such as ["a", "b"]`)
		}
		if id := identity(text); !seen[id] {
			seen[id], texts = true, append(texts, text)
		}
	}
	return texts, nil
}

func boolean(value any) (truth, ok bool) {
	text, _ := param.Scalar(value)
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// plain turns tables into maps, which templates can index.
func plain(value any) any {
	switch value := value.(type) {
	case param.Table:
		table := make(map[string]any, len(value))
		for _, entry := range value {
			table[entry.Key] = plain(entry.Value)
		}
		return table
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = plain(item)
		}
		return items
	}
	return value
}
