package mkdocs

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/markdown"
	"github.com/shardbook/shardbook/generator/internal/page"
)

// outsideDir holds, within content/, the images that pages show from outside docs_dir.
const outsideDir = "repository"

// convertLinks rewrites the destinations that would not lead to the same place here.
func (c *converter) convertLinks(lines []string, at textPlace) {
	type change struct {
		line, start int
		from, to    string
	}
	var changes []change
	for _, link := range render(withoutIncludes(lines)).Links {
		line, start, found := findDestination(lines, link)
		if !found || slices.ContainsFunc(changes, func(other change) bool { return other.line == line && other.start == start }) {
			continue
		}
		if to := c.newDestination(link, strings.HasSuffix(strings.TrimRight(lines[line][:start], `"'`), "="), at); to != "" {
			changes = append(changes, change{line, start, link.Destination, to})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return b.start - a.start })
	for _, each := range changes {
		lines[each.line] = lines[each.line][:each.start] + each.to + lines[each.line][each.start+len(each.from):]
	}
}

// withoutIncludes blanks the lines that include other files, whose links are converted on their own.
func withoutIncludes(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if includeLine.MatchString(line) {
			lines[i] = ""
		}
	}
	return lines
}

// findDestination finds where a link's destination is typed: soon after the link starts, or in its definition.
func findDestination(lines []string, link markdown.Link) (line, start int, found bool) {
	const longestLink = 8 // lines
	destination := "(" + regexp.QuoteMeta(link.Destination) + `)(?:[\s)>"',]|$)`
	inline := regexp.MustCompile(`(?:\]\(\s*<?|=\s*["']?|^\s*)` + destination)
	for line = max(link.Line, 1) - 1; line < min(link.Line+longestLink, len(lines)); line++ {
		skipped := 0
		if characters := []rune(lines[line]); line == link.Line-1 {
			skipped = len(string(characters[:max(0, min(link.Column-1, len(characters)))]))
		}
		if at := inline.FindStringSubmatchIndex(lines[line][skipped:]); at != nil {
			return line, skipped + at[2], true
		}
	}
	definition := regexp.MustCompile(`^[\s>]*\[[^\]]+\]:\s*<?` + destination)
	for line = range lines {
		if at := definition.FindStringSubmatchIndex(lines[line]); at != nil {
			return line, at[2], true
		}
	}
	return 0, 0, false
}

// newDestination gives "" for a link that can stay as it is.
func (c *converter) newDestination(link markdown.Link, isHTML bool, at textPlace) string {
	written, suffix := link.Destination, ""
	if i := strings.IndexAny(written, "?#"); i >= 0 {
		written, suffix = written[:i], written[i:]
	}
	if written == "" {
		return ""
	}
	name := written
	if decoded, err := url.PathUnescape(written); err == nil {
		name = decoded
	}
	// MkDocs resolves Markdown links from the page's source. It leaves HTML, and whatever it
	// does not find, for the browser to resolve from the page's address.
	folders := []string{path.Dir(at.page.name), path.Dir(at.page.output)}
	if isHTML {
		slices.Reverse(folders)
	}
	// The links of an included or symbolically linked file may be relative to its real location.
	folders = append(folders, relative(c.docs, filepath.Dir(disk.RealPath(at.path))))
	for _, folder := range folders {
		if d := c.findDocument(name, folder); d != nil {
			if !at.isFragment && path.Join(path.Dir(at.page.name), name) == d.newName && name[0] != '/' {
				return ""
			}
			return wayTo(d.newName, at) + suffix
		}
	}
	// A browser ignores each ../ that would lead above the top of the host, so wikis have too many without noticing.
	if output, ok := strings.CutPrefix(path.Join(c.basePath(), path.Dir(at.page.output), name), c.basePath()); ok && strings.HasPrefix(name, "../") {
		if d := cmp.Or(c.byOutput[output], c.byOutput[path.Join(output, page.IndexFile)]); d != nil {
			return wayTo(d.newName, at) + suffix
		}
	}
	if to := c.outsideDestination(link, name, folders, at); to != "" {
		return to + suffix
	}
	return ""
}

// wayTo links to a file in content/. A link in an included file starts at the top, since any page may include it.
func wayTo(name string, at textPlace) string {
	escaped := strings.NewReplacer("(", "%28", ")", "%29", "'", "%27").Replace(page.Escape(name))
	if at.isFragment {
		return "/" + escaped
	}
	return page.Relative(page.Escape(at.page.newName), escaped)
}

// findDocument gives what a path from a folder of docs_dir means, as a source or as an old address.
func (c *converter) findDocument(name, folder string) *document {
	names := []string{path.Join(folder, name)}
	if strings.HasPrefix(name, "/") {
		names = []string{path.Join(".", strings.TrimPrefix(name+"/", c.basePath())), path.Join(".", name)}
	}
	for _, name := range names {
		if strings.HasPrefix(name, "../") { // it may come back in, as ../docs/a.md does
			name = relative(c.docs, c.inDocs(name))
		}
		found := cmp.Or(c.published[name], c.byOutput[name], c.byOutput[path.Join(name, page.IndexFile)], c.byOutput[name+".html"],
			c.published[strings.TrimSuffix(name, ".html")+".md"])
		if found != nil {
			return found
		}
	}
	return nil
}

func (c *converter) basePath() string {
	address, err := url.Parse(text(c.settings.Get("site_url")))
	if err != nil {
		return "/"
	}
	return strings.TrimSuffix(address.Path, "/") + "/"
}

// outsideDestination deals with a link to a file of the repository that MkDocs does not publish.
// An image is copied in, and other links lead to the repository's own site.
func (c *converter) outsideDestination(link markdown.Link, name string, folders []string, at textPlace) string {
	var candidates []string
	for _, folder := range folders {
		candidates = append(candidates, c.inDocs(path.Join(folder, name)))
	}
	if name[0] == '/' { // as GitHub reads it
		candidates = []string{filepath.Join(c.repository, filepath.FromSlash(name))}
	}
	line := at.firstLine + link.Line - 1
	for _, file := range candidates {
		if _, err := os.Stat(file); err != nil || !c.mayRead(file) || disk.Within(file, c.docs) {
			continue
		}
		if d := c.linkedFrom(file); d != nil {
			return wayTo(d.newName, at)
		}
		if link.Embedded && isFile(file) {
			return wayTo(c.imageName(file), at)
		}
		if c.repoURL() == "" {
			c.lose(at.path, line, "the link to %s leads outside the wiki, which has no repo_url; write its full address", name)
		}
		return c.repositoryAddress(relative(c.repository, file))
	}
	// The wiki may have come without the rest of its repository.
	if file := candidates[0]; name[0] != '/' && !link.Embedded && c.repoURL() != "" && c.mayRead(file) && !disk.Within(file, c.docs) {
		c.lose(at.path, line, "there is no %s here, so the link now leads to that path at repo_url; check that it is there", relative(c.repository, file))
		return c.repositoryAddress(relative(c.repository, file))
	}
	return ""
}

// imageName gives the path in content/ of an image on disk, and copies it there if MkDocs did not publish it.
func (c *converter) imageName(file string) string {
	if d := c.published[relative(c.docs, file)]; d != nil {
		return d.newName
	}
	name := path.Join(outsideDir, strings.ReplaceAll(relative(c.repository, file), "../", ""))
	c.files[path.Join(config.ContentDir, name)] = newFile{source: file}
	return name
}

// linkedFrom gives the page that is a symbolic link to a file, if there is one.
func (c *converter) linkedFrom(file string) *document {
	for _, d := range c.ordered {
		if d.isPage && isMarkdown(file) && disk.RealPath(d.path) == disk.RealPath(file) {
			return d
		}
	}
	return nil
}

// repositoryAddress gives the web page of a file or folder of the repository, or "" without repo_url.
func (c *converter) repositoryAddress(name string) string {
	if c.repoURL() == "" {
		return ""
	}
	return c.repoURL() + "/blob/" + cmp.Or(c.branch, "HEAD") + "/" + page.Escape(name)
}
