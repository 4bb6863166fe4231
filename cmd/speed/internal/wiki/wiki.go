// Package wiki makes up an engineering wiki of any size, for timing site generators.
//
// Areas hold sections, and sections hold pages of about 4 KB: front matter with tags, prose under
// several headings, a block of code, a table and four links, all of which resolve.
package wiki

import (
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	sectionsPerArea = 8
	pagesPerSection = 25
	indexFile       = "_index.md"
)

// hugoFiles are the least that gives Hugo a sidebar, an outline, tags and links between files.
//
//go:embed all:hugo
var hugoFiles embed.FS

// Options describes a wiki. The same options give the same bytes.
type Options struct {
	Pages int // Markdown files, index pages included
	// DirectivePercent is the share of pages with a directive. It changes no other text.
	DirectivePercent int
	// Hugo adds Hugo's configuration and layouts in place of site.toml. The pages are the same.
	Hugo bool
}

type page struct{ path, title string }

func (p page) isIndex() bool { return path.Base(p.path) == indexFile }

// Write writes the wiki into a new folder.
func (o Options) Write(dir string) error {
	if err := o.configure(dir); err != nil {
		return err
	}
	pages := outline(o.Pages)
	for number, p := range pages {
		if err := writeFile(filepath.Join(dir, "content", p.path), o.markdown(pages, number)); err != nil {
			return err
		}
	}
	return nil
}

// Article gives the path under content/ of a page that is not an index, from the middle of the wiki.
func (o Options) Article() string {
	pages := outline(o.Pages)
	number := len(pages) / 2
	for number < len(pages)-1 && pages[number].isIndex() {
		number++
	}
	return pages[number].path
}

func (o Options) configure(dir string) error {
	if !o.Hugo {
		return writeFile(filepath.Join(dir, "site.toml"), "title = \"Parallelism wiki\"\nbase_url = \"https://example.org/wiki/\"\n")
	}
	files, err := fs.Sub(hugoFiles, "hugo")
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

func writeFile(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(text), 0o644)
}

// outline lists the pages, each index ahead of what its folder holds.
func outline(count int) []page {
	w := newWriter(0, outlineStream)
	pages := []page{{indexFile, "Parallelism wiki"}}
	for number := 1; len(pages) < count; number++ {
		area := fmt.Sprintf("%s-%d", w.pick(nouns), number)
		pages = append(pages, page{path.Join(area, indexFile), titleOf(area)})
		for _, topic := range w.sample(nouns, sectionsPerArea) {
			pages = append(pages, page{path.Join(area, topic, indexFile), titleOf(topic + "-notes")})
			for n := range pagesPerSection {
				slug := fmt.Sprintf("%s-%s-%d", w.pick(adjectives), strings.Join(w.sample(nouns, 2), "-"), n+1)
				pages = append(pages, page{path.Join(area, topic, slug+".md"), titleOf(slug)})
			}
		}
	}
	return pages[:count]
}

func titleOf(slug string) string { return capitalize(strings.ReplaceAll(slug, "-", " ")) }

func (o Options) markdown(pages []page, number int) string {
	w, p := newWriter(number, textStream), pages[number]
	date := time.Date(2023, 1, 1+w.IntN(730), 0, 0, 0, 0, time.UTC)
	front := fmt.Sprintf("+++\ntitle = %q\ndate = %s\n", p.title, date.Format(time.DateOnly))
	if !p.isIndex() {
		front += `tags = ["` + strings.Join(w.sample(nouns[:tagCount], w.between(1, 3)), `", "`) + "\"]\n"
	}
	blocks := []string{front + "+++", w.paragraph()}
	if (number+1)*o.DirectivePercent/100 > number*o.DirectivePercent/100 {
		blocks = append(blocks, newWriter(number, directiveStream).directive())
	}
	if !p.isIndex() {
		blocks = append(blocks, "## Setup", w.paragraph(), w.code(number))
		for _, heading := range w.sample(headings, w.between(2, 4)) {
			blocks = append(blocks, "## "+heading, w.paragraph())
			if w.chance(0.5) {
				blocks = append(blocks, "### "+heading+" of the "+w.pick(nouns), w.paragraph())
			}
		}
		blocks = append(blocks, "## Results", w.table(), w.paragraph(), "## See also", w.links(pages, number))
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

// links lists two pages nearby and two from anywhere.
func (w writer) links(pages []page, number int) string {
	nearby := pages[max(0, number-12):number]
	var items []string
	for _, among := range [][]page{nearby, nearby, pages, pages} {
		target := among[w.IntN(len(among))]
		from, to := strings.Split(pages[number].path, "/"), strings.Split(target.path, "/")
		for len(from) > 1 && from[0] == to[0] {
			from, to = from[1:], to[1:]
		}
		href := strings.Repeat("../", len(from)-1) + path.Join(to...)
		if !target.isIndex() && w.chance(0.3) {
			href += w.pick([]string{"#setup", "#results"})
		}
		items = append(items, fmt.Sprintf("- [%s](%s)", target.title, href))
	}
	return strings.Join(items, "\n")
}

// Each purpose has its own stream of numbers, so that one cannot shift another.
const (
	outlineStream = iota
	textStream
	directiveStream
)

// A writer makes up text.
type writer struct{ *rand.Rand }

func newWriter(number int, stream uint64) writer {
	return writer{rand.New(rand.NewPCG(uint64(number), stream))}
}

func (w writer) chance(p float64) bool      { return w.Float64() < p }
func (w writer) between(low, high int) int  { return low + w.IntN(high-low+1) }
func (w writer) pick(words []string) string { return words[w.IntN(len(words))] }

func (w writer) sample(words []string, count int) []string {
	chosen := make([]string, count)
	for i, index := range w.Perm(len(words))[:count] {
		chosen[i] = words[index]
	}
	return chosen
}
