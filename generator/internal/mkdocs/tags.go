package mkdocs

import (
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/page"
)

// The new site makes its own list of tags, at the first of these that no folder of pages has.
const (
	tagList      = "tags/" + page.IndexFile
	otherTagList = "tags/_all.html"
)

// findTagList gives the address of the new site's list of tags, or "" if no page has a tag.
func (c *converter) findTagList() string {
	if !slices.ContainsFunc(c.ordered, func(d *document) bool { return d.isPage && len(readFront(d.text).Tags) > 0 }) {
		return ""
	}
	if pages, folders := c.folderOf("tags"); len(pages)+len(folders) > 0 {
		return otherTagList
	}
	return tagList
}

// linkTagList puts a link where the tags plugin would have listed the tags: at its mark, or else at the end of tags_file.
func (c *converter) linkTagList(lines []string, d *document) []string {
	options, used := c.plugin("tags")
	if !used || c.tagList == "" {
		return lines
	}
	link, isMissing := "[Pages by tag](/"+c.tagList+")", d.name == text(options.Get("tags_file"))
	eachProseLine(lines, func(i int) {
		line := strings.TrimRight(lines[i], " \t")
		if line == "[TAGS]" || strings.HasPrefix(line, "<!-- material/tags") && strings.HasSuffix(line, "-->") {
			lines[i], isMissing = link, false
		}
	})
	if isMissing {
		return append(lines, "", link, "")
	}
	return lines
}
