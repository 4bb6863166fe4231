package mkdocs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

// These limit the expansion of anchors that refer to one another, including cycles.
const (
	maxValues = 1_000_000
	maxDepth  = 64
)

// A variable is the name in an !ENV tag that has no default. The environment may hold secrets, and is not read.
type variable string

// findSettings gives the absolute path of a file, or of the mkdocs.yml in a folder.
func findSettings(path string) (string, error) {
	for _, file := range []string{path, filepath.Join(path, "mkdocs.yml"), filepath.Join(path, "mkdocs.yaml")} {
		if isFile(file) {
			return filepath.Abs(file)
		}
	}
	return "", fmt.Errorf("there is no mkdocs.yml at %s; give --from the path of the wiki's mkdocs.yml", path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func readText(path string) (string, error) {
	content, err := os.ReadFile(path)
	return string(textfile.Decode(content)), err
}

// loadSettings reads a file over those that it inherits from. heirs are the files that led to it.
func loadSettings(file string, heirs []string) (param.Table, error) {
	own, err := readYAML(file)
	inherit, inherits := own.Find("INHERIT")
	if err != nil || !inherits {
		return own, err
	}
	parent := filepath.FromSlash(text(inherit.Value))
	if !filepath.IsAbs(parent) {
		parent = filepath.Join(filepath.Dir(file), parent)
	}
	switch heirs = append(heirs, disk.RealPath(file)); {
	case !isFile(parent):
		return nil, diag.At(file, inherit.Line, "INHERIT names %s, which is not there; correct the path", parent)
	case slices.Contains(heirs, disk.RealPath(parent)):
		return nil, diag.At(file, inherit.Line, "these files inherit from each other in a cycle; remove one INHERIT")
	}
	inherited, err := loadSettings(parent, heirs)
	for i := range inherited {
		inherited[i].Line = inherit.Line // line numbers of another file would be misleading
	}
	return merge(inherited, own), err
}

// merge is MkDocs' rule: tables are merged, and all else is replaced.
func merge(base, over param.Table) param.Table {
	for _, entry := range over {
		below, wasTable := base.Get(entry.Key).(param.Table)
		if above, isTable := entry.Value.(param.Table); isTable && wasTable {
			entry.Value = merge(below, above)
		}
		base = base.With(entry)
	}
	return base
}

var yamlFault = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?((?s).*)$`)

// readYAML reads a file of key: value settings. Every scalar becomes text, as it was typed.
func readYAML(file string) (param.Table, error) {
	content, err := readText(file)
	if err != nil {
		return nil, diag.At(file, 0, "cannot be read: %v", errors.Unwrap(err))
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(content), &document); err != nil {
		parts := yamlFault.FindStringSubmatch(err.Error())
		line, _ := strconv.Atoi(parts[1]) // 0 if the message has none
		return nil, diag.At(file, line, "invalid YAML: %s; correct it, so that MkDocs itself can read the file", parts[2])
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	var reader yamlReader
	settings, ok := reader.value(document.Content[0], 0).(param.Table)
	switch {
	case reader.values > maxValues:
		return nil, diag.At(file, 1, "expands to more than %d values or %d levels; use fewer anchors", maxValues, maxDepth)
	case !ok:
		return nil, diag.At(file, 1, "is not a list of settings; write each as key: value")
	}
	return settings, nil
}

type yamlReader struct{ values int }

func (r *yamlReader) value(node *yaml.Node, depth int) any {
	if r.values++; depth > maxDepth || r.values > maxValues {
		r.values = maxValues + 1
		return nil
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return r.value(node.Alias, depth+1)
	case node.Tag == "!ENV" && len(node.Content) > 1:
		return r.value(node.Content[len(node.Content)-1], depth+1)
	case node.Tag == "!ENV" && len(node.Content) == 1:
		return variable(node.Content[0].Value)
	case node.Tag == "!ENV":
		return variable(node.Value)
	case node.Tag == "!relative" && node.Value == "":
		return pageFolder
	case strings.HasPrefix(node.Tag, "!!python/"):
		return node.Tag
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.value(item, depth+1)
		}
		return items
	case node.Kind == yaml.MappingNode:
		return r.table(node, depth)
	case node.Tag == "!!null":
		return nil
	}
	return node.Value
}

func (r *yamlReader) table(node *yaml.Node, depth int) param.Table {
	entries, places := param.Table{}, map[string]int{}
	put := func(entry param.Entry, replace bool) {
		if at, again := places[entry.Key]; !again {
			places[entry.Key], entries = len(entries), append(entries, entry)
		} else if replace {
			entries[at] = entry
		}
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], r.value(node.Content[i+1], depth+1)
		if key.Tag != "!!merge" {
			put(param.Entry{Key: key.Value, Value: value, Line: key.Line}, true)
			continue
		}
		for _, merged := range param.List(value) {
			for _, entry := range table(merged) {
				put(entry, false)
			}
		}
	}
	return entries
}

func text(value any) string {
	s, _ := value.(string)
	return strings.TrimSpace(s)
}

func texts(value any) (all []string) {
	for _, item := range param.List(value) {
		if table, ok := item.(param.Table); ok { // a script with its options
			item = table.Get("path")
		}
		if s := text(item); s != "" {
			all = append(all, s)
		}
	}
	return all
}

func table(value any) param.Table {
	t, _ := value.(param.Table)
	return t
}

// isOn and isOff read a switch as YAML 1.1 does, which is what MkDocs reads.
func isOn(value any) bool {
	return slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(text(value)))
}

func isOff(value any) bool {
	return slices.Contains([]string{"false", "no", "off"}, strings.ToLower(text(value)))
}

// components gives the plugins or the Markdown extensions with their options. They may be written as a list or a table.
func (c *converter) components(key string) (all param.Table) {
	for _, item := range param.List(c.settings.Get(key)) {
		entries := table(item)
		if name := text(item); name != "" {
			entries = param.Table{{Key: name}}
		}
		for _, entry := range entries {
			entry.Key = strings.TrimPrefix(strings.TrimPrefix(entry.Key, "material/"), "markdown.extensions.")
			if all.Get(entry.Key) == nil || entry.Value != nil {
				all = all.With(entry)
			}
		}
	}
	return all
}

func (c *converter) plugin(name string) (options param.Table, used bool) {
	entry, used := c.components("plugins").Find(name)
	return table(entry.Value), used
}

func (c *converter) extension(name string) param.Table {
	return table(c.components("markdown_extensions").Get(name))
}
