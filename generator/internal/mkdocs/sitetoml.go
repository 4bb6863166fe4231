package mkdocs

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// editURI finds the branch, and the path to docs_dir, in an edit_uri such as edit/main/docs/.
var editURI = regexp.MustCompile(`(?:^|/)(?:edit|blob|tree|src)/([^/]+)/?(.*?)/?(?:\{path\}.*)?$`)

func (c *converter) findBranch() string {
	if parts := editURI.FindStringSubmatch(cmp.Or(text(c.settings.Get("edit_uri")), text(c.settings.Get("edit_uri_template")))); parts != nil {
		return parts[1]
	}
	return ""
}

func (c *converter) repoURL() string {
	address, _, _ := strings.Cut(text(c.settings.Get("repo_url")), "/tree/")
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return ""
	}
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
}

func (c *converter) theme() param.Table { return table(c.settings.Get("theme")) }

// readRedirects keeps the addresses that MkDocs gave to pages, and those of the redirects plugin.
func (c *converter) readRedirects() {
	taken := map[string]bool{c.tagList: true}
	for _, d := range c.ordered {
		if output, _ := page.OutputOf(d.newName); d.isPage {
			taken[page.Fold(output)] = true
		} else {
			taken[page.Fold(d.newName)] = true
		}
	}
	add := func(output, to string) (added bool) {
		if added = !taken[page.Fold(output)]; added {
			from := output
			if path.Base(output) == page.IndexFile {
				from = path.Dir(output) + "/"
			}
			taken[page.Fold(output)], c.redirects = true, append(c.redirects, param.Entry{Key: from, Value: to})
		}
		return added
	}
	for _, d := range c.ordered {
		if d.isPage {
			add(cmp.Or(c.postOutput(d), d.output), d.newName)
		}
	}
	for _, d := range c.merged {
		if whole := c.fragments[d.path].page; c.published[whole.name] != nil {
			add(d.output, whole.newName)
		}
	}
	options, _ := c.plugin("redirects")
	maps := table(options.Get("redirect_maps"))
	for _, entry := range maps {
		from, to := c.oldOutput(path.Join(".", entry.Key)), c.redirectTarget(text(entry.Value), maps)
		if path.Ext(from) == "" {
			from = path.Join(from, page.IndexFile)
		}
		if to == "" || !filepath.IsLocal(from) {
			c.lose(c.onDisk(c.settingsName), entry.Line, "the redirect from %s is left out, because %s is not a page of the wiki", entry.Key, text(entry.Value))
		} else if !add(from, to) {
			c.lose(c.onDisk(c.settingsName), entry.Line, "the redirect from %s is left out, because a page has that address", entry.Key)
		}
	}
}

// redirectTarget follows redirects to a page or a web address. It gives "" if they lead to neither.
func (c *converter) redirectTarget(to string, maps param.Table) string {
	for range len(maps) {
		if config.IsWebAddress(to) {
			return to
		}
		name, _, _ := strings.Cut(to, "#")
		if d := c.findDocument(name, "."); d != nil && d.isPage && name != "" {
			return d.newName + to[len(name):]
		}
		to = text(maps.Get(name))
	}
	return ""
}

// logo gives the path in content/ of the theme's logo, copying it there if the theme's own folder has it.
func (c *converter) logo() string {
	name, icon := text(c.theme().Get("logo")), text(c.theme().Get("favicon"))
	// A logo for Material's coloured header is often white. An icon is drawn for any background.
	if name == "" || icon != "" && !c.hasWhiteHeader() {
		name = icon
	} else if whiteLogo.MatchString(path.Base(name)) && !c.hasWhiteHeader() {
		c.loseSetting("theme", "the logo %s is left out, because it would not show on a white header; set logo in site.toml", name)
		return ""
	}
	if name == "" || config.IsWebAddress(name) {
		return name
	}
	if d := c.findDocument(name, "."); d != nil {
		return d.newName
	}
	inTheme := c.onDisk(path.Join(text(c.theme().Get("custom_dir")), name))
	for _, file := range []string{inTheme, c.inDocs(name)} {
		if isFile(file) && c.mayRead(file) {
			return c.imageName(file)
		}
	}
	c.loseSetting("theme", "there is no file for the logo %s; set logo in site.toml", name)
	return ""
}

var whiteLogo = regexp.MustCompile(`(?i)(^|[-_.])white[-_.]`)

func (c *converter) hasWhiteHeader() bool {
	return slices.ContainsFunc(param.List(c.theme().Get("palette")), func(palette any) bool { return text(table(palette).Get("primary")) == "white" })
}

// newRepoURL says where the new site's pages will be edited: in the same repository, at the top unless it is already inside.
func (c *converter) newRepoURL(newRoot string) string {
	folder := "."
	if _, isCheckout := checkoutOf(c.repository); isCheckout && disk.Inside(newRoot, c.repository) {
		folder = relative(c.repository, disk.RealPath(newRoot))
	}
	if place := path.Join(cmp.Or(c.branch, "main"), folder); place != "main" && c.repoURL() != "" {
		return c.repoURL() + "/tree/" + page.Escape(place)
	}
	return c.repoURL()
}

func (c *converter) siteSettings(newRoot string) string {
	for old, key := range map[string]string{"site_name": "title", "site_description": "description", "site_url": "base_url", "repo_url": "repo_url"} {
		if name, ok := c.settings.Get(old).(variable); ok {
			c.loseSetting(old, "%s comes from the environment variable %s, which is not read; set %s in site.toml", old, name, key)
		}
	}
	address := text(c.settings.Get("site_url"))
	if err := config.CheckBaseURL(address); err != nil {
		c.loseSetting("site_url", "site_url %v; set base_url in site.toml", err)
		address = ""
	}
	var out strings.Builder
	for _, setting := range [][2]string{
		{"title", cmp.Or(text(c.settings.Get("site_name")), filepath.Base(c.home))},
		{"description", strings.Join(strings.Fields(text(c.settings.Get("site_description"))), " ")},
		{"base_url", address},
		{"repo_url", c.newRepoURL(newRoot)},
		{"language", strings.ReplaceAll(cmp.Or(text(c.theme().Get("language")), text(c.theme().Get("locale"))), "_", "-")},
		{"logo", c.logo()},
	} {
		if setting[1] != "" {
			fmt.Fprintf(&out, "%s = %s\n", setting[0], quote(setting[1]))
		}
	}
	if c.nav != nil {
		out.WriteString("\n# The sidebar. Add each new page here, or name a folder to list all that is in it.\nnav = ")
		writeNav(&out, c.placeBlog(c.nav), "")
		out.WriteString("\n")
	}
	if c.redirects != nil {
		out.WriteString("\n# The wiki's old addresses.\n[redirects]\n")
	}
	for _, entry := range c.redirects {
		fmt.Fprintf(&out, "%s = %s\n", quote(entry.Key), quote(text(entry.Value)))
	}
	return out.String()
}

func writeNav(out *strings.Builder, entries []config.NavEntry, indent string) {
	out.WriteString("[\n")
	for _, entry := range entries {
		out.WriteString(indent + "  ")
		switch {
		case entry.Entries != nil:
			out.WriteString("{ " + quote(entry.Title) + " = ")
			writeNav(out, entry.Entries, indent+"  ")
			out.WriteString(" }")
		case entry.Title != "":
			out.WriteString("{ " + quote(entry.Title) + " = " + quote(entry.Path) + " }")
		default:
			out.WriteString(quote(entry.Path))
		}
		out.WriteString(",\n")
	}
	out.WriteString(indent + "]")
}

func quote(text string) string {
	quoted, _ := toml.Marshal(text) // text always encodes
	return strings.TrimSpace(string(quoted))
}
