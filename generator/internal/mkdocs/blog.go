package mkdocs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/config"
)

// placeBlog lists the blog plugin's posts, which no navigation names, under the blog's own page.
func (c *converter) placeBlog(entries []config.NavEntry) []config.NavEntry {
	options, used := c.plugin("blog")
	folder := firstText(options.Get("blog_dir"), "blog")
	if posts, nested := c.folderOf(path.Join(folder, "posts")); !used || len(posts)+len(nested) == 0 {
		return entries
	}
	for i, entry := range entries {
		if entry.Path == path.Join(folder, "index.md") {
			return slices.Insert(entries, i+1, config.NavEntry{Title: "Posts", Path: path.Join(folder, "posts") + "/"})
		}
		entries[i].Entries = c.placeBlog(entry.Entries)
	}
	return entries
}

var notInPostSlug = regexp.MustCompile(`[^\pL\pN_ -]`)

// postOutput gives the file that the blog plugin makes of a post, or "" for any other page.
func (c *converter) postOutput(d *document) string {
	options, used := c.plugin("blog")
	folder := firstText(options.Get("blog_dir"), "blog")
	if !used || !strings.HasPrefix(d.name, path.Join(folder, "posts")+"/") {
		return ""
	}
	f := readFront(d.text)
	_, heading := f.heading()
	slug := strings.ReplaceAll(strings.ToLower(notInPostSlug.ReplaceAllString(cmp.Or(f.Title, heading), "")), " ", "-")
	layout := strings.NewReplacer("yyyy", "2006", "MM", "01", "dd", "02").Replace(firstText(options.Get("post_url_date_format"), "yyyy/MM/dd"))
	address := strings.NewReplacer("{date}", f.Date.Format(layout), "{slug}", firstText(f.Params["slug"], slug), "{file}", stem(d.name)).
		Replace(firstText(options.Get("post_url_format"), "{date}/{slug}"))
	if strings.Contains(address, "{") || options.Get("post_slugify") != nil {
		c.lose(d.path, 0, "the post's old address is not known; add it to [redirects] in site.toml")
		return ""
	}
	return c.oldOutput(path.Join(folder, address) + ".md")
}
