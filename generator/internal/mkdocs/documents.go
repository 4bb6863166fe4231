package mkdocs

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// A document is a file in docs_dir that MkDocs would publish: a page, or something to copy.
type document struct {
	name    string // from docs_dir
	path    string // on disk
	output  string // the file that MkDocs makes of it
	newName string // from content/ or static/

	isPage, isStatic, isDraft bool
	text                      string // a page's
	navTitle                  string // the first that the navigation gives it
	inNav                     bool
}

// wantedByHosts matches the files that are needed even if no page links to them.
var wantedByHosts = regexp.MustCompile(`^(CNAME|robots\.txt|llms\.txt|favicon\.ico|_redirects|_headers|\.well-known/.*)$|\.html?$`)

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdown", ".mkdn", ".mkd"}, strings.ToLower(path.Ext(name)))
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// isIndex is MkDocs' rule, which is case-sensitive.
func isIndex(name string) bool { return stem(name) == "index" || stem(name) == "README" }

// oldOutput gives the file that MkDocs makes of one in docs_dir.
func (c *converter) oldOutput(name string) string {
	switch {
	case !isMarkdown(name):
		return name
	case isIndex(name):
		return path.Join(path.Dir(name), page.IndexFile)
	case isOff(c.settings.Get("use_directory_urls")):
		return path.Join(path.Dir(name), stem(name)+".html")
	}
	return path.Join(path.Dir(name), stem(name), page.IndexFile)
}

func (c *converter) listDocuments() error {
	excluded, drafts := c.exclusions(), parsePathSpec(texts(c.settings.Get("draft_docs"))...)
	taken := map[string]bool{}
	c.walk(".", nil, func(name string) {
		d := &document{name: name, path: c.inDocs(name), output: c.oldOutput(name), newName: name, isPage: isMarkdown(name)}
		d.isDraft = drafts.matches(name)
		d.isStatic = !d.isPage && !d.isDraft && wantedByHosts.MatchString(name)
		if excluded.matches(name) {
			if d.isPage && !strings.Contains("/"+name, "/.") {
				c.excluded = append(c.excluded, name)
			}
		} else if rival := c.byOutput[d.output]; rival != nil {
			c.lose(d.path, 0, "is left out, because it has the same address as %s; rename it to keep it", rival.name)
		} else if !d.isPage || c.readPage(d, taken) {
			c.published[name], c.byOutput[d.output], c.ordered = d, d, append(c.ordered, d)
		}
	})
	if !slices.ContainsFunc(c.ordered, func(d *document) bool { return d.isPage }) {
		return diag.At(c.docs, 0, "has no Markdown pages; set docs_dir to the folder of the wiki's pages")
	}
	return nil
}

func (c *converter) inDocs(name string) string {
	return filepath.Join(c.docs, filepath.FromSlash(name))
}

// readPage reads a page, and gives it a name that makes an output file which is not yet taken.
func (c *converter) readPage(d *document, taken map[string]bool) bool {
	var err error
	if d.text, err = readText(d.path); err != nil {
		c.lose(d.path, 0, "cannot be read: %v", errors.Unwrap(err))
		return false
	}
	if !page.IsSource(config.ContentDir + "/" + d.name) {
		d.newName = path.Join(path.Dir(d.name), stem(d.name)+".md")
	}
	for {
		if output, _ := page.OutputOf(d.newName); !taken[page.Fold(output)] {
			taken[page.Fold(output)] = true
			return true
		}
		d.newName = path.Join(path.Dir(d.name), stem(d.newName)+"-page.md")
	}
}

// exclusions covers MkDocs' own, exclude_docs, the exclude plugin, and the code of the theme and hooks.
func (c *converter) exclusions() pathSpec {
	lines := slices.Concat([]string{".*", "/templates/", "__pycache__/"}, texts(c.settings.Get("exclude_docs")))
	code := slices.Concat(texts(c.settings.Get("hooks")), texts(c.theme().Get("custom_dir")))
	for _, name := range code {
		if inside := relative(c.docs, c.onDisk(name)); filepath.IsLocal(inside) && inside != "." {
			lines = append(lines, "/"+inside)
		}
	}
	spec := parsePathSpec(lines...)
	plugin, _ := c.plugin("exclude")
	for _, glob := range texts(plugin.Get("glob")) { // whose * crosses folders
		spec = append(spec, pathRule{pattern: compile("^" + strings.ReplaceAll(globSyntax(glob), "[^/]", ".") + "$")})
	}
	for _, expression := range texts(plugin.Get("regex")) {
		rule := pathRule{pattern: compile("^(?:" + expression + ")")}
		if spec = append(spec, rule); rule.pattern == matchesNone {
			c.loseSetting("plugins", "the exclude plugin's regex %q is not understood; before you publish, remove the pages that it matches from content/", expression)
		}
	}
	return spec
}

// walk visits files in MkDocs' order: the index, other files, then folders. It follows links that stay in the repository.
func (c *converter) walk(folder string, above []string, visit func(name string)) {
	entries, err := os.ReadDir(c.inDocs(folder))
	if err != nil {
		c.lose(c.inDocs(folder), 0, "cannot be read: %v", errors.Unwrap(err))
	}
	above = append(above, disk.RealPath(c.inDocs(folder)))
	var indexes, files, folders []string
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch info, err := os.Stat(c.inDocs(name)); {
		case disk.IsLitter(entry.Name()) || entry.Name() == "node_modules":
		case err != nil:
			c.lose(c.inDocs(name), 0, "cannot be read: %v", errors.Unwrap(err))
		case entry.Type()&os.ModeSymlink != 0 && !c.mayRead(c.inDocs(name)):
			c.lose(c.inDocs(name), 0, "is a link to somewhere outside the wiki's repository, and is not followed; copy it in")
		case info.IsDir() && !slices.Contains(above, disk.RealPath(c.inDocs(name))):
			folders = append(folders, name)
		case info.Mode().IsRegular() && isMarkdown(name) && isIndex(name):
			indexes = append(indexes, name)
		case info.Mode().IsRegular():
			files = append(files, name)
		}
	}
	slices.Reverse(indexes) // index.md wins over README.md
	for _, name := range slices.Concat(indexes, files) {
		visit(name)
	}
	for _, name := range folders {
		c.walk(name, above, visit)
	}
}

// folderOf lists the names of the pages and of the folders with pages that are directly in a folder.
func (c *converter) folderOf(folder string) (pages, folders []string) {
	prefix := strings.TrimPrefix(folder+"/", "./")
	for _, d := range c.ordered {
		if inside, ok := strings.CutPrefix(d.name, prefix); !ok || !d.isPage {
			continue
		} else if top, _, nested := strings.Cut(inside, "/"); !nested {
			pages = append(pages, d.name)
		} else {
			folders = append(folders, prefix+top)
		}
	}
	return pages, slices.Compact(folders)
}

func (c *converter) unpublish(d *document) {
	delete(c.published, d.name)
	maps.DeleteFunc(c.byOutput, func(_ string, other *document) bool { return other == d })
	c.ordered = slices.DeleteFunc(slices.Clone(c.ordered), func(other *document) bool { return other == d })
}

func (c *converter) convertDocuments() {
	for _, d := range c.ordered {
		switch {
		case d.isPage:
			c.files[d.target()] = newFile{text: c.convertPage(d)}
			c.Pages++
		default:
			c.files[d.target()] = newFile{source: d.path}
		}
	}
}

// target gives a document's path from the new site's root.
func (d *document) target() string {
	if d.isStatic {
		return config.StaticDir + "/" + d.newName
	}
	return config.ContentDir + "/" + d.newName
}
