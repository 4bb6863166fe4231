package markdown

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

// An idSet hands out ids so that none repeats.
type idSet struct {
	taken     map[string]bool
	repeats   map[string]int
	byHeading map[*ast.Heading]string
	own       int // how many ownID has made
}

// ownID makes an id that no author can take.
func (r *renderer) ownID(kind string) string {
	r.ids.own++
	return themePrefix + kind + ":" + strconv.Itoa(r.ids.own)
}

func isFreeForAuthors(id string) bool {
	return id != "" && !strings.HasPrefix(id, footnotePrefix) && !strings.HasPrefix(id, themePrefix)
}

// claim takes an id if it is free, and makes it a target for links.
func (r *renderer) claim(id string) bool {
	if r.ids.taken[id] {
		return false
	}
	r.ids.taken[id] = true
	r.body.Anchors = append(r.body.Anchors, id)
	if r.named[id] != nil {
		r.body.Named = append(r.body.Named, id)
	}
	return true
}

// nameHeadings gives headings their ids before raw HTML can take any, first those that the author chose.
func (r *renderer) nameHeadings() {
	r.ids = idSet{taken: map[string]bool{}, repeats: map[string]int{}, byHeading: make(map[*ast.Heading]string, len(r.headings))}
	for _, heading := range r.headings {
		if id := listOfBlock(heading).get("id"); isFreeForAuthors(id) && r.claim(id) {
			r.ids.byHeading[heading] = id
		} else if id != "" {
			r.warn(heading.Pos(), "the id %q is already taken on this page; choose another", id)
		}
	}
	for _, heading := range r.headings {
		if r.ids.byHeading[heading] != "" {
			continue
		}
		base := slug(r.typedText(heading))
		id := base
		for r.isNamedElsewhere(id, heading) || !r.claim(id) {
			r.ids.repeats[base]++
			id = base + "-" + strconv.Itoa(r.ids.repeats[base])
		}
		r.ids.byHeading[heading] = id
	}
}

// isNamedElsewhere tells whether the author gave an id to another place than a heading or the line above it.
func (r *renderer) isNamedElsewhere(id string, heading ast.Node) bool {
	block := r.named[id]
	return block != nil && block != heading && block != heading.PreviousSibling()
}

// typedText has inline values as typed, so that a link to a heading still works after a change in its numbers.
func (d *Document) typedText(node ast.Node) string {
	return string(d.appendFlattened(nil, node, func(v *inlineValue) []byte { return v.typed }))
}

// slug is GitHub's rule: lower case, hyphens for spaces, and no punctuation or symbols.
func slug(text string) string {
	id := strings.Map(func(c rune) rune {
		switch {
		case c == ' ':
			return '-'
		case c == '-' || unicode.In(c, unicode.L, unicode.Nd, unicode.Nl, unicode.M, unicode.Pc):
			return c
		}
		return -1
	}, strings.ToLower(text))
	if id == "" {
		return "section"
	}
	return id
}

func (r *renderer) heading(node *ast.Heading) {
	r.endSection()
	start, holes := len(r.out), len(r.body.holes)
	id, tag := r.ids.byHeading[node], "h"+strconv.Itoa(node.Level)
	r.write("<", tag, ` id="`, id, `"`)
	r.listed(tag, listOfBlock(node)) // its id is taken by now, and so is not written again
	r.write(">")
	r.children(node)
	heading := Heading{Level: node.Level, ID: id, Text: squeeze(r.plain)}
	r.plain = r.plain[:0]

	if node == r.headings[0] {
		r.body.Title = heading.Text
		if (start == r.top || r.lateTitle == node) && r.isTitle(heading) {
			r.body.TitleID = id
			r.out, r.body.holes = r.out[:start], r.body.holes[:holes]
			return
		}
	}
	r.write(`<a class="anchor" href="#`, id, `" aria-label="Link to this section"></a></`, tag, ">\n")
	r.section = heading
	if heading.Text != "" {
		r.body.Headings = append(r.body.Headings, heading)
	}
}

// titleBelowBanner gives the heading of level 1 that has only images and rules above it, such as a logo and badges.
// MkDocs adds no title to such a page, so the layout must not repeat it.
func (d *Document) titleBelowBanner() ast.Node {
	hasBanner := false
	for node := d.root.FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok && heading.Level == 1 && hasBanner {
			return heading
		}
		if block, ok := node.(*ast.HTMLBlock); ok && block.HTMLBlockType == ast.HTMLBlockType2 { // a comment
			continue
		}
		if hasBanner = node.Kind() == ast.KindThematicBreak || ast.IsParagraph(node) && d.hasOnlyImages(node); !hasBanner {
			break
		}
	}
	return nil
}

func (d *Document) hasOnlyImages(parent ast.Node) bool {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Image, *attributeList:
		case *ast.Text:
			if !util.IsBlank(d.textOf(node)) {
				return false
			}
		default:
			if node.Kind() != ast.KindLink || !d.hasOnlyImages(node) {
				return false
			}
		}
	}
	return parent.HasChildren()
}

// isTitle tells whether the layout will show this opening heading in its own place.
func (r *renderer) isTitle(h Heading) bool {
	return h.Level == 1 && h.Text != "" && (r.options.Title == "" || strings.EqualFold(r.options.Title, h.Text))
}

func (r *renderer) endSection() {
	if text := squeeze(r.plain); text != "" || r.section.Text != "" {
		r.body.Sections = append(r.body.Sections, Section{Heading: r.section, Text: text})
	}
	r.plain, r.section = r.plain[:0], Heading{}
}
