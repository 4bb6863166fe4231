package mkdocs

import (
	"slices"
	"strings"
)

// carriedPlugins are those whose work is done here or is not needed, or whose losses are listed page by page.
var carriedPlugins = []string{
	"search", "tags", "autorefs", "redirects", "awesome-nav", "awesome-pages", "literate-nav", "section-index", "exclude",
	"minify", "offline", "optimize", "typeset", "mermaid2", "info", "macros", "markdownextradata", "include-markdown",
}

// pluginAdvice says what is missing of a plugin that is partly carried over.
var pluginAdvice = map[string]string{
	"git-revision-date-localized": lastChangeAdvice,
	"git-revision-date":           lastChangeAdvice,
	"blog":                        "the blog's posts are now ordinary pages; its archive, categories and authors are not carried over",
	"meta":                        "of the defaults in .meta.yml files, only draft is carried over",
}

const lastChangeAdvice = "the copied pages have no git history yet; once they are committed, set last_changed = true in site.toml"

// reportSettings lists the settings that have no equivalent here.
func (c *converter) reportSettings() {
	if left := slices.DeleteFunc(c.excluded, func(name string) bool { return c.fragments[c.inDocs(name)] != nil }); len(left) > 0 {
		c.loseSetting("exclude_docs", "the wiki excludes these files, so they are not pages: %s", someOf(left))
	}
	var plugins []string
	for _, name := range c.components("plugins").Keys() {
		if advice := pluginAdvice[name]; advice != "" {
			c.loseSetting("plugins", "plugin %s: %s", name, advice)
		} else if !slices.Contains(carriedPlugins, name) {
			plugins = append(plugins, name)
		}
	}
	var extensions []string
	for _, name := range c.components("markdown_extensions").Keys() {
		if !slices.Contains(knownExtensions, strings.TrimPrefix(name, "pymdownx.")) {
			extensions = append(extensions, name)
		}
	}
	for _, lost := range []struct {
		key, message string
		names        []string
	}{
		{"plugins", "these plugins are not run, so what they add is missing", plugins},
		{"hooks", "hooks are not run, so what they add is missing", texts(c.settings.Get("hooks"))},
		{"markdown_extensions", "the syntax of these extensions shows as typed", extensions},
		{"markdown_extensions", "auto_append is not kept: each page has a copy of the links and abbreviations that it uses from", texts(c.extension("pymdownx.snippets").Get("auto_append"))},
		{"theme", "the theme's colours, fonts and templates are not carried over", slices.Concat(texts(c.settings.Get("theme")), texts(c.theme().Get("name")), texts(c.theme().Get("custom_dir")))},
		{"extra_css", "these styles are not loaded; put the rules that you need in themes/default/styles/custom.css", texts(c.settings.Get("extra_css"))},
		{"extra_javascript", "these scripts are not loaded (math and Mermaid need none); add any that you need in themes/default/layouts/custom-head.html", texts(c.settings.Get("extra_javascript"))},
		{"copyright", "the copyright line is not shown; add it in themes/default/layouts/footer.html", texts(c.settings.Get("copyright"))},
		{"extra", "these settings of extra have no effect", table(c.settings.Get("extra")).Keys()},
	} {
		if len(lost.names) > 0 {
			c.loseSetting(lost.key, "%s: %s", lost.message, strings.Join(lost.names, ", "))
		}
	}
}

// knownExtensions are those whose syntax package markdown reads, or which have none.
var knownExtensions = strings.Fields(`admonition attr_list def_list footnotes md_in_html meta sane_lists smarty tables toc
	codehilite fenced_code extra arithmatex betterem blocks.caption details emoji highlight snippets superfences tabbed
	abbr keys mark inlinehilite blocks.admonition blocks.details blocks.tab
	tasklist tilde caret magiclink saneheaders mdx_math mdx_truly_sane_lists github-callouts markdown_include.include mdx_include`)
