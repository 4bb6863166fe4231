package mkdocs

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/internal/config"
)

// readNav works out the navigation as a plugin, the settings or else MkDocs' default gives it.
func (c *converter) readNav() {
	written := c.settings.Get("nav")
	if written == nil {
		written = c.settings.Get("pages") // its name before MkDocs 1.0
	}
	if written == nil {
		c.dropIncludedPages()
	}
	switch awesome := c.awesomeNav(); {
	case awesome != nil:
		c.nav = awesome.root(written)
	case written != nil:
		c.nav = c.listedNav(written, ".", c.onDisk(c.settingsName), c.lineOf("nav"))
	default:
		c.nav = c.folderNav(".")
	}
	c.dropIncludedPages()
}

// pageEntry puts a page in the navigation. Without a title, its front matter may give one.
func (c *converter) pageEntry(title string, d *document) config.NavEntry {
	if !d.inNav {
		d.inNav, d.navTitle = true, title
	}
	if title == "" {
		title = readFront(d.text).menuTitle()
	}
	return config.NavEntry{Title: plainTitle(title), Path: d.newName}
}

// section gives nothing if it has no entries.
func section(title string, entries []config.NavEntry) []config.NavEntry {
	if len(entries) == 0 {
		return nil
	}
	if title = plainTitle(title); title == "" {
		return entries
	}
	return []config.NavEntry{{Title: title, Entries: entries}}
}

var titleMarkup = regexp.MustCompile(`:(material|octicons|fontawesome|simple)-[\w-]+:|</?(b|i|em|strong|span|code|small|sup|br|img)\b[^>]*>`)

func plainTitle(title string) string {
	return strings.Join(strings.Fields(titleMarkup.ReplaceAllString(title, "")), " ")
}

// titleOf is how MkDocs names a folder, or a page that has no title.
func titleOf(name string) string {
	title := []rune(strings.NewReplacer("-", " ", "_", " ").Replace(name))
	if len(title) > 0 && string(title) == strings.ToLower(string(title)) {
		title[0] = unicode.ToUpper(title[0])
	}
	return string(title)
}

// listedNav reads a nav whose paths start from folder, and which is written in file at about line.
func (c *converter) listedNav(written any, folder, file string, line int) (entries []config.NavEntry) {
	for _, item := range param.List(written) {
		titled := table(item)
		if titled == nil {
			titled = param.Table{{Value: item, Line: line}}
		}
		for _, entry := range titled {
			if target := text(entry.Value); target != "" {
				entries = append(entries, c.navTarget(entry.Key, target, folder, file, entry.Line)...)
			} else if _, isName := entry.Value.(string); !isName {
				entries = append(entries, section(entry.Key, c.listedNav(entry.Value, folder, file, entry.Line))...)
			}
		}
	}
	return entries
}

// navTarget reads an entry that names a page, an address or, as the literate-nav plugin allows, a folder or a glob.
func (c *converter) navTarget(title, target, folder, file string, line int) []config.NavEntry {
	if config.IsWebAddress(target) {
		return []config.NavEntry{{Title: plainTitle(title), Path: target}}
	}
	name := path.Join(folder, target)
	if pages, folders := c.folderOf(name); len(pages)+len(folders) > 0 && name != folder {
		return section(title, c.folderNav(name))
	}
	bare, fragment, hasFragment := strings.Cut(target, "#")
	if d := c.findDocument(bare, folder); d != nil && d.isPage {
		entry := c.pageEntry(title, d)
		if hasFragment {
			entry.Path += "#" + fragment
		}
		return []config.NavEntry{entry}
	}
	var matches []config.NavEntry
	pattern := compile("^" + globSyntax(name) + "$")
	for _, d := range c.ordered {
		if d.isPage && !d.inNav && pattern.MatchString(d.name) {
			matches = append(matches, c.pageEntry("", d))
		}
	}
	if matches == nil {
		c.lose(file, line, "%q is left out of the navigation, because it is not a Markdown page of the wiki", target)
	}
	return section(title, matches)
}

// folderNav is MkDocs' default, unless the literate-nav plugin has a list for the folder.
func (c *converter) folderNav(folder string) (entries []config.NavEntry) {
	if options, used := c.plugin("literate-nav"); used {
		if list := c.published[path.Join(folder, firstText(options.Get("nav_file"), "SUMMARY.md"))]; list != nil {
			if !isIndex(list.name) {
				c.unpublish(list)
			}
			return c.listedNav(readSummary(list.text), folder, list.path, 0)
		}
	}
	hidden := parsePathSpec(texts(c.settings.Get("not_in_nav"))...)
	pages, folders := c.folderOf(folder)
	for _, name := range pages {
		if !hidden.matches(name) {
			entries = append(entries, c.pageEntry("", c.published[name]))
		}
	}
	for _, name := range folders {
		entries = append(entries, section(titleOf(path.Base(name)), c.folderNav(name))...)
	}
	return entries
}

func firstText(value any, otherwise string) string {
	return append(texts(value), otherwise)[0]
}

var summaryItem = regexp.MustCompile(`(?m)^([ \t]*)(?:[-*+]|\d+\.) +(?:\[(.*)\]\((.*)\)|(.+?)) *$`)

// readSummary gives a Markdown list of links in the form of the nav setting.
func readSummary(markdown string) []any {
	return nestSummary(summaryItem.FindAllStringSubmatch(markdown, -1))
}

func nestSummary(items [][]string) (nav []any) {
	for len(items) > 0 {
		indent, title, target, label := items[0][1], items[0][2], items[0][3], items[0][4]
		end := 1 + slices.IndexFunc(append(slices.Clip(items[1:]), items[0]), func(item []string) bool { return len(item[1]) <= len(indent) })
		switch inside := nestSummary(items[1:end]); {
		case inside == nil && target == "":
			nav = append(nav, label) // a glob
		case inside == nil:
			nav = append(nav, param.Table{{Key: title, Value: target}})
		default:
			nav = append(nav, param.Table{{Key: title + label, Value: append([]any{target}, inside...)}})
		}
		items = items[end:]
	}
	return nav
}
