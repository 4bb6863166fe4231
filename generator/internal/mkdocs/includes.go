package mkdocs

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

const (
	// includesDir is outside content/, so that nothing in it becomes a page.
	includesDir = "includes"
	// pageFolder stands for the base_path "!relative".
	pageFolder = "$page_dir"
)

// A fragment is a file that a page includes.
type fragment struct {
	path, text string
	page       *document // the first that includes it
	hasMacros  bool      // a plugin includes it, and so fills in its macros whatever its language
}

// An include is a line that names a file to include.
type include struct {
	line       int
	indent     string
	name, part string // part is ":section", ":3:9" or empty
	inBlock    bool
	tag        *includeTag // nil for --8<--
}

var (
	includeLine = regexp.MustCompile(`^(\s*)-+8<-+(?:[ \t]+(?:"(.+)"|'(.+)'))?\s*$`)
	listedFile  = regexp.MustCompile(`^\s*(;.*|\S*[./]\S*)?\s*$`)
	includePart = regexp.MustCompile(`(?i)(?::[-\d:,]*|:[a-z][-\w]*)$`)
)

func (c *converter) findIncludes(lines []string) (found []include) {
	inBlock, hasTags := false, c.hasIncludeTags()
	for i, line := range lines {
		in := include{line: i, indent: line[:len(line)-len(strings.TrimLeft(line, " \t"))], inBlock: inBlock}
		if parts := includeLine.FindStringSubmatch(line); parts != nil {
			in.name = strings.TrimSpace(parts[2] + parts[3])
			if in.name == "" {
				inBlock = !inBlock && listsFiles(lines[i+1:])
			}
		} else if inBlock {
			in.name = strings.TrimSpace(line)
		} else if hasTags {
			in.name, in.tag = readIncludeTag(lines[i:])
		}
		if in.name != "" && in.name[0] != ';' {
			in.part = includePart.FindString(in.name)
			in.name = strings.TrimSuffix(in.name, in.part)
			found = append(found, in)
		}
	}
	return found
}

// listsFiles distinguishes the start of a block of includes from the same mark used to mean "cut here".
func listsFiles(lines []string) bool {
	end := slices.IndexFunc(lines, func(line string) bool { return !listedFile.MatchString(line) })
	return end >= 0 && includeLine.MatchString(lines[end])
}

// locate gives the file that an include names, or "".
func (c *converter) locate(in include, page *document) string {
	bases := texts(c.extension("pymdownx.snippets").Get("base_path"))
	if in.tag != nil {
		bases = c.tagBases()
	} else if bases == nil {
		bases = []string{"."}
	}
	folders := strings.NewReplacer(pageFolder, filepath.Dir(page.path), "$docs_dir", c.docs, "$config_dir", c.home)
	for _, base := range bases {
		// A base starts from wherever MkDocs was run, which is one of these two.
		for _, start := range []string{c.home, c.repository} {
			folder := filepath.FromSlash(folders.Replace(base))
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(start, folder)
			}
			if isFile(folder) {
				folder = filepath.Dir(folder)
			}
			if file := filepath.Join(folder, filepath.FromSlash(in.name)); isFile(file) && c.mayRead(file) {
				return file
			}
		}
	}
	return ""
}

// findFragments reads every file that a page includes, directly or not.
func (c *converter) findFragments() {
	var follow func(text string, page *document)
	follow = func(text string, page *document) {
		c.noteMentions(text)
		for _, in := range c.findIncludes(strings.Split(text, "\n")) {
			file := c.locate(in, page)
			if file == "" || c.fragments[file] != nil {
				continue
			}
			content, err := readText(file)
			if err != nil {
				c.lose(file, 0, "cannot be read: %v", errors.Unwrap(err))
				continue
			}
			c.fragments[file] = &fragment{path: file, text: content, page: page, hasMacros: in.tag != nil}
			follow(content, page)
		}
	}
	for _, d := range c.ordered {
		if d.isPage {
			follow(d.text, d)
		}
	}
}

// dropIncludedPages stops a file from being a page if it is only there to be included.
func (c *converter) dropIncludedPages() {
	for _, d := range c.ordered {
		if c.fragments[d.path] != nil && d.isPage && !d.inNav && !isIndex(d.name) && !c.isLinked(d) {
			c.unpublish(d)
			c.merged = append(c.merged, d)
		}
	}
}

func (c *converter) isLinked(d *document) bool {
	link := regexp.MustCompile(`\](\(|: *)<?([^\s)]*/)?` + regexp.QuoteMeta(stem(d.name)) + `(\.\w+|/)?[)#>\s]`)
	return slices.ContainsFunc(c.ordered, func(other *document) bool { return link.MatchString(other.text) })
}

// includesHeading reports whether a page may get its title from a file that it includes.
func (c *converter) includesHeading(d *document) bool {
	return slices.ContainsFunc(c.findIncludes(strings.Split(d.text, "\n")), func(in include) bool {
		f := c.fragments[c.locate(in, d)]
		if f == nil || !isMarkdown(f.path) || in.part != "" {
			return false
		}
		line, _ := readFront(f.text).heading()
		return line >= 0
	})
}

// fragmentTarget gives an included file's path from the new site's root.
func (c *converter) fragmentTarget(file string) string {
	if !disk.Within(file, c.docs) {
		return path.Join(includesDir, strings.ReplaceAll(relative(c.repository, file), "../", ""))
	}
	name := relative(c.docs, file)
	if d := c.published[name]; d != nil && !d.isPage {
		return d.target()
	}
	return path.Join(includesDir, filepath.Base(c.docs), name)
}

// convertIncludes makes each path start from the new site's root. MkDocs ignores an include that it cannot find, so
// that one is removed, and does not fail the build.
func (c *converter) convertIncludes(lines []string, at textPlace) {
	isProse := map[int]bool{}
	eachProseLine(lines, func(i int) { isProse[i] = isMarkdown(at.path) })
	for _, in := range c.findIncludes(lines) {
		f, line := c.fragments[c.locate(in, at.page)], at.firstLine+in.line
		if in.tag != nil {
			clear(lines[in.line : in.line+in.tag.lines])
			if f != nil {
				in.part = c.partOf(f, in.tag, at.path, line)
			}
		}
		switch lines[in.line] = ""; {
		case config.IsWebAddress(in.name):
			if c.lose(at.path, line, "%s is not downloaded; save it in %s/, and include that file", in.name, includesDir); !in.inBlock {
				lines[in.line] = in.indent + in.name
			}
		case f == nil:
			c.lose(at.path, line, "the include of %s is removed, because the wiki's repository has no such file", in.name)
		case !f.has(in.part):
			c.lose(at.path, line, "the include of %s is removed, because the file has no section %q", in.name, in.part[1:])
		case path.Ext(in.name) == ".svg" && isProse[in.line] && !in.inBlock: // a page may show SVG only as an image
			lines[in.line] = in.indent + `<img src="` + wayTo(c.imageName(f.path), at) + `" alt="">`
		case in.inBlock:
			lines[in.line] = in.indent + "/" + c.fragmentTarget(f.path) + in.part
		default:
			lines[in.line] = in.indent + `--8<-- "/` + c.fragmentTarget(f.path) + in.part + `"`
		}
	}
}

func (f *fragment) has(part string) bool {
	if strings.Trim(part, "-:,0123456789") == "" {
		return true
	}
	return regexp.MustCompile(`-8<-+[ \t]+\[[ \t]*start[ \t]*:[ \t]*` + regexp.QuoteMeta(part[1:]) + `[ \t]*\]`).MatchString(f.text)
}

func (c *converter) convertFragments() {
	for _, file := range slices.Sorted(maps.Keys(c.fragments)) {
		f := c.fragments[file]
		lines, at := strings.Split(f.text, "\n"), textPlace{path: file, firstLine: 1, page: f.page, isFragment: true}
		if isMarkdown(file) {
			lines = c.convertText(lines, at)
		} else {
			if f.hasMacros {
				c.fillMacros(lines, at)
			}
			c.convertIncludes(lines, at)
		}
		if d := c.published[relative(c.docs, file)]; d != nil && d.isPage {
			c.lose(file, 0, "is both a page and included in one, so it now has two copies; edit %s too", c.fragmentTarget(file))
		}
		if converted := strings.Join(lines, "\n"); converted != f.text {
			c.files[c.fragmentTarget(file)] = newFile{text: converted}
		} else {
			c.files[c.fragmentTarget(file)] = newFile{source: file}
		}
	}
}
