package mkdocs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An includeTag is a plugin's include: {% include "a.md" %}, {% include-markdown "a.md" start="…" %} or {!a.md!}.
type includeTag struct {
	lines   int // how many it is written on
	options map[string]string
}

const maxTagLines = 12

var (
	jinjaInclude = regexp.MustCompile(`\A\s*\{%-?\s*include(?:-markdown)?\s+["']([^"']+)["']((?s).*?)-?%\}[ \t]*(?:\n|\z)`)
	bangInclude  = regexp.MustCompile(`^\s*\{!>?\s*([^\s!>]+)\s*!\}\s*$`)
	tagOption    = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\S+))`)
)

func (c *converter) hasIncludeTags() bool {
	return slices.ContainsFunc(slices.Concat(c.components("plugins").Keys(), c.components("markdown_extensions").Keys()), func(name string) bool {
		return slices.Contains([]string{"include-markdown", "macros", "markdown_include.include", "mdx_include"}, name)
	})
}

// tagBases lists the folders that the path in a tag may start from.
func (c *converter) tagBases() []string {
	macros, _ := c.plugin("macros")
	return slices.Concat(texts(macros.Get("include_dir")), texts(c.extension("markdown_include.include").Get("base_path")),
		texts(c.extension("mdx_include").Get("base_path")), []string{pageFolder, "$docs_dir", "."})
}

// readIncludeTag reads the tag that the lines start with. Without one, the name is empty.
func readIncludeTag(lines []string) (name string, tag *includeTag) {
	if !strings.HasPrefix(strings.TrimSpace(lines[0]), "{") {
		return "", nil
	}
	if parts := bangInclude.FindStringSubmatch(lines[0]); parts != nil {
		return parts[1], &includeTag{lines: 1}
	}
	parts := jinjaInclude.FindStringSubmatch(strings.Join(lines[:min(len(lines), maxTagLines)], "\n"))
	if parts == nil || strings.Contains(parts[2], "%}") { // text follows the tag on its line
		return "", nil
	}
	tag = &includeTag{lines: 1 + strings.Count(strings.TrimSpace(parts[0]), "\n"), options: map[string]string{}}
	for _, option := range tagOption.FindAllStringSubmatch(parts[2], -1) {
		tag.options[option[1]] = option[2] + option[3] + option[4]
	}
	return parts[1], tag
}

// partOf gives the range of lines between a tag's start and end marks, such as ":3:9".
func (c *converter) partOf(f *fragment, tag *includeTag, path string, line int) string {
	if offset := tag.options["heading-offset"]; offset != "" && offset != "0" {
		c.lose(path, line, "heading-offset has no effect; change the levels of the headings in %s", c.fragmentTarget(f.path))
	}
	lines := strings.Split(f.text, "\n")
	// find gives the index of the first line from there on that has the option's mark, or -1.
	find := func(option string, from int) int {
		mark := strings.TrimSpace(strings.ReplaceAll(tag.options[option], `\n`, ""))
		if mark == "" {
			return -1
		}
		i := slices.IndexFunc(lines[from:], func(text string) bool { return strings.Contains(text, mark) })
		if i < 0 {
			c.lose(path, line, "the included file has no %s mark %q, so more of it is shown; name the lines, as in \"file.md:3:9\"", option, mark)
			return -1
		}
		if strings.TrimSpace(lines[from+i]) != mark {
			c.lose(path, line, "the line with the %s mark %q has other text, which is left out too; check the range of lines", option, mark)
		}
		return from + i
	}
	start := find("start", 0)
	switch end := find("end", start+1); {
	case end >= 0:
		return fmt.Sprintf(":%d:%d", start+2, end)
	case start >= 0:
		return fmt.Sprintf(":%d", start+2)
	}
	return ""
}
