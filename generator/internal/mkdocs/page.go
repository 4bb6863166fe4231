package mkdocs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/frontmatter"
	"github.com/shardbook/shardbook/generator/internal/markdown"
)

// A front is a page split into its front matter and its body.
type front struct {
	frontmatter.Meta
	head, body []string // the lines of the front matter, with its fences, and of the rest
	problems   diag.List
}

var (
	// MkDocs also reads settings that have no fences, up to the first blank line.
	bareSettings = regexp.MustCompile(`\A(?i:title|description|summary|authors?|date|tags):.*\n(?:(?:[\w-]+:| {4}).*\n)*\n`)
	settingKey   = regexp.MustCompile(`^["']?([\w-]+)["']?\s*:`)
	titleLine    = regexp.MustCompile(`^ {0,3}(#\s+\S|=+\s*$|<h1\b)`)
)

func readFront(text string) front {
	if settings := bareSettings.FindString(text); settings != "" {
		text = "---\n" + strings.TrimSuffix(settings, "\n") + "---\n" + text[len(settings):]
	}
	meta, body, _, problems := frontmatter.Split([]byte(text))
	f := front{Meta: meta, body: strings.Split(string(body), "\n"), problems: problems}
	if head := text[:len(text)-len(body)]; head != "" {
		f.head = strings.Split(strings.TrimSuffix(head, "\n"), "\n")
	}
	return f
}

// heading gives the line and the text of the page's first heading of level 1.
func (f front) heading() (line int, text string) {
	line = -1
	eachProseLine(f.body, func(i int) {
		if line >= 0 || !titleLine.MatchString(f.body[i]) {
			return
		}
		first := i
		if strings.Trim(f.body[i], "= ") == "" {
			first = max(0, i-1)
		}
		if text = render(f.body[first : i+1]).Title; text != "" {
			line = i
		}
	})
	return line, text
}

func render(lines []string) *markdown.Body {
	asTyped := func(markdown.Reference) (markdown.Value, bool) { return markdown.Value{}, false }
	return markdown.Parse([]byte(strings.Join(lines, "\n")+"\n"), markdown.Options{}).Render(asTyped)
}

// menuTitle gives the title in the front matter if the page has a heading too. MkDocs shows
// that title only in the navigation, where it would stand above the heading here.
func (f front) menuTitle() string {
	if _, heading := f.heading(); heading != "" && heading != f.Title {
		return f.Title
	}
	return ""
}

// remove takes a key, with the lines that continue it, out of YAML front matter.
func (f *front) remove(key string) {
	inKey := false
	f.head = slices.DeleteFunc(f.head, func(line string) bool {
		if parts := settingKey.FindStringSubmatch(line); parts != nil {
			inKey = strings.EqualFold(parts[1], key)
		} else if line == "---" || line == "..." {
			inKey = false
		}
		return inKey
	})
	if len(f.head) == 2 {
		f.head = nil
	}
}

func (f *front) set(key, value string) {
	if f.remove(key); f.head == nil {
		f.head = []string{"---", "---"}
	}
	separator, last := ": ", len(f.head)-1
	if f.head[last] == "+++" {
		separator = " = "
	}
	f.head = slices.Insert(f.head, last, key+separator+value)
}

func (c *converter) convertPage(d *document) string {
	f := readFront(d.text)
	place := textPlace{path: d.path, firstLine: len(f.head) + 1, page: d}
	f.body = c.linkTagList(c.convertText(f.body, place), d)
	c.dropRefusedKeys(&f, d)

	line, _ := f.heading()
	switch {
	case f.menuTitle() != "":
		f.remove("title")
	case line < 0 && f.Title == "" && !c.includesHeading(d):
		if name := strings.TrimSuffix(d.name, "/"+path.Base(d.name)); !isIndex(d.name) {
			f.set("title", strconv.Quote(cmp.Or(plainTitle(d.navTitle), titleOf(stem(d.name)))))
		} else if name != d.name {
			f.set("title", strconv.Quote(cmp.Or(plainTitle(d.navTitle), titleOf(path.Base(name)))))
		} else if render(f.body).Title != "" { // a heading of a lower level, which must not name the home page
			f.set("title", strconv.Quote(cmp.Or(plainTitle(d.navTitle), text(c.settings.Get("site_name")), "Home")))
		}
	}
	if _, encrypts := c.plugin("encryptcontent"); encrypts && (f.Params["password"] != nil || f.Params["level"] != nil) {
		c.lose(d.path, 1, "was encrypted, which shardbook does not do, so it is now a draft; remove draft to publish it without encryption")
		d.isDraft = true
	}
	if (d.isDraft || c.inheritsDraft(d)) && !f.Draft {
		f.set("draft", "true")
		if pages, _ := c.folderOf(path.Dir(d.name)); isIndex(d.name) && slices.ContainsFunc(pages, func(name string) bool { return !c.published[name].isDraft }) {
			c.lose(d.path, 1, "is a draft, so the rest of its folder is not published either; rename it to publish the rest")
		}
	}
	if template, ok := f.Params["template"].(string); ok {
		c.lose(d.path, 1, "the template %s is not carried over, so the page shows only its Markdown", template)
	}
	if markdown.Parse([]byte(strings.Join(f.body, "\n")+"\n"), markdown.Options{}).IsAmbiguous() {
		f.body = slices.Insert(f.body, 0, markdown.MkDocsMark)
	}
	return strings.Join(slices.Concat(f.head, f.body), "\n")
}

// dropRefusedKeys removes the keys that mean something else here, and would fail the build.
func (c *converter) dropRefusedKeys(f *front, d *document) {
	head := slices.Clone(f.head)
	for _, problem := range f.problems {
		if problem.Warning || problem.Line < 1 || problem.Line > len(head) {
			continue
		}
		key := settingKey.FindStringSubmatch(head[problem.Line-1])
		if key == nil || !strings.HasPrefix(problem.Message, strings.ToLower(key[1])+" ") || strings.EqualFold(key[1], "draft") {
			c.lose(d.path, problem.Line, "%s", problem.Message)
			continue
		}
		f.remove(key[1])
		c.lose(d.path, problem.Line, "this key is left out: %s", problem.Message)
	}
}

// inheritsDraft reads the .meta.yml files above a page, which give its front matter defaults.
func (c *converter) inheritsDraft(d *document) bool {
	for folder := d.name; folder != "."; {
		folder = path.Dir(folder)
		if file := c.inDocs(path.Join(folder, ".meta.yml")); isFile(file) {
			if defaults, _ := readYAML(file); defaults.Get("draft") != nil { // one that cannot be read sets nothing
				return isOn(defaults.Get("draft"))
			}
		}
	}
	return false
}

// A textPlace says where some Markdown is written, and which page shows it.
type textPlace struct {
	path       string
	firstLine  int
	page       *document
	isFragment bool
}

// convertText rewrites the Markdown of a page or of a file that it includes.
func (c *converter) convertText(lines []string, at textPlace) []string {
	c.fillMacros(lines, at)
	c.convertDialect(lines)
	c.convertHTML(lines, at)
	c.convertLinks(lines, at)
	c.convertShortLinks(lines)
	c.spaceHeadings(lines)
	c.keepHeadingIDs(lines, at)
	c.convertIncludes(lines, at)
	c.dropAPIReference(lines, at)
	if !at.isFragment {
		lines = c.appendDefinitions(lines)
	}
	return lines
}
