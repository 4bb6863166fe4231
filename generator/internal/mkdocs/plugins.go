package mkdocs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
)

var (
	variableUse = regexp.MustCompile(`\{\{-?\s*([\w.]+)\s*-?\}\}`)
	rawMark     = regexp.MustCompile(`\{%-?\s*(end)?raw\s*-?%\}`)
)

// fillVariables writes out the values of extra that the macros or markdownextradata plugin would fill in.
func (c *converter) fillVariables(lines []string) {
	_, hasMacros := c.plugin("macros")
	if _, hasData := c.plugin("markdownextradata"); !hasMacros && !hasData {
		return
	}
	extra := c.settings.Get("extra")
	variables := table(extra).With(param.Entry{Key: "config", Value: c.settings}, param.Entry{Key: "extra", Value: extra})
	isRaw := false
	either := regexp.MustCompile(variableUse.String() + "|" + rawMark.String())
	for i := range lines {
		lines[i] = either.ReplaceAllStringFunc(lines[i], func(use string) string {
			if mark := rawMark.FindStringSubmatch(use); mark != nil {
				isRaw = mark[1] == ""
				return ""
			}
			entry, found := variables.Find(strings.Split(variableUse.FindStringSubmatch(use)[1], ".")...)
			if value := text(entry.Value); found && value != "" && !isRaw {
				return strings.Join(strings.Fields(value), " ")
			}
			return use
		})
	}
}

var shortLink = regexp.MustCompile(`(<|\]\(|\]: +)gh-(issue|pr|file|dir):([^\s)>#]+)(#[^\s)>]*)?>?`)

// convertShortLinks writes out links such as <gh-issue:123>, which many wikis expand with a hook.
func (c *converter) convertShortLinks(lines []string) {
	if c.repoURL() == "" {
		return
	}
	eachProseLine(lines, func(i int) {
		lines[i] = replaceOutsideCode(lines[i], shortLink, func(parts []string) string {
			label, address := "`"+parts[3]+"`", c.repositoryAddress(parts[3])
			if folder, isNumber := map[string]string{"issue": "/issues/", "pr": "/pull/"}[parts[2]]; isNumber {
				label, address = "#"+parts[3], c.repoURL()+folder+parts[3]
			}
			if parts[1] == "<" {
				return "[" + label + "](" + address + parts[4] + ")"
			}
			return parts[1] + address + parts[4]
		})
	})
}

var (
	apiBlock = regexp.MustCompile(`^(\s*)::: +([A-Za-z_][\w./:-]*)\s*$`)
	apiLink  = regexp.MustCompile(`\[([^\[\]]+)\]\[((?:[A-Za-z_]\w*\.)+\w+)?\]`)
	apiName  = regexp.MustCompile(`^(?:[A-Za-z_]\w*\.)+\w+$`)
)

// dropAPIReference takes out what mkdocstrings would have read from source code: its blocks, and the links into them.
func (c *converter) dropAPIReference(lines []string, at textPlace) {
	if _, used := c.plugin("mkdocstrings"); !used {
		return
	}
	whole := strings.Join(lines, "\n")
	var names []string
	first := 0
	drop := func(i int, name string) {
		if names == nil {
			first = i
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	eachProseLine(lines, func(i int) {
		if block := apiBlock.FindStringSubmatch(lines[i]); block != nil {
			drop(i, block[2])
			lines[i] = block[1] + "*The API reference of `" + block[2] + "` is not part of this site.*"
			for i++; i < len(lines) && strings.HasPrefix(lines[i], block[1]+"  "); i++ { // its options
				lines[i] = ""
			}
			return
		}
		lines[i] = replaceOutsideCode(lines[i], apiLink, func(parts []string) string {
			label, name := parts[1], parts[2]
			if name == "" {
				name = strings.Trim(label, "`")
			}
			if !apiName.MatchString(name) || strings.Contains(whole, "["+name+"]:") {
				return parts[0]
			}
			if drop(i, name); label == name || label == path.Ext(name)[1:] {
				return "`" + label + "`"
			}
			return label
		})
	})
	if names != nil {
		c.lose(at.path, at.firstLine+first, "mkdocstrings is not run, so only the names are left of %s", someOf(names))
	}
}

// carriedPlugins are those whose work is done here, or is not needed.
var carriedPlugins = []string{
	"search", "tags", "autorefs", "redirects", "awesome-nav", "awesome-pages", "literate-nav", "section-index", "exclude",
	"minify", "offline", "optimize", "typeset", "mermaid2", "info",
}

// pluginAdvice says what is missing of a plugin that is partly carried over.
var pluginAdvice = map[string]string{
	"git-revision-date-localized": lastChangeAdvice,
	"git-revision-date":           lastChangeAdvice,
	"blog":                        "the blog's posts are ordinary pages, at the addresses of their files; add their dated addresses to [redirects]",
	"macros":                      "macros are not run: only the plain values of extra are filled in",
	"markdownextradata":           "only the plain values of extra are filled in",
	"include-markdown":            "includes that have options, such as start or end, are left as typed; write them with --8<--",
	"meta":                        "of the defaults in .meta.yml files, only draft is carried over",
}

const lastChangeAdvice = "the copied pages have no git history yet; once they are committed, set last_changed = true in site.toml"

// reportSettings lists the settings that have no equivalent here.
func (c *converter) reportSettings() {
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
		{"markdown_extensions", "only the link definitions are taken from auto_append", texts(c.extension("pymdownx.snippets").Get("auto_append"))},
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
	tasklist tilde magiclink saneheaders mdx_math mdx_truly_sane_lists github-callouts markdown_include.include`)
