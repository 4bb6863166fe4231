package markdown

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

// An idSet hands out ids so that none repeats.
type idSet struct {
	repeats   map[string]int // has every id that is taken
	byHeading map[*ast.Heading]string
}

// claim takes an id if it is free, and makes it a target for links.
func (r *renderer) claim(id string) bool {
	if _, taken := r.ids.repeats[id]; taken {
		return false
	}
	r.ids.repeats[id] = 0
	r.body.Anchors = append(r.body.Anchors, id)
	return true
}

// nameHeadings gives headings their ids before raw HTML can take any. Inline values count as
// typed, so that a link to a heading outlives a change in its numbers.
func (r *renderer) nameHeadings() {
	r.ids = idSet{map[string]int{}, make(map[*ast.Heading]string, len(r.headings))}
	for _, heading := range r.headings {
		base := slug(string(r.appendFlattened(nil, heading, func(v *inlineValue) []byte { return v.typed })))
		id := base
		for !r.claim(id) {
			r.ids.repeats[base]++
			id = base + "-" + strconv.Itoa(r.ids.repeats[base])
		}
		r.ids.byHeading[heading] = id
	}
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
	r.write("<", tag, ` id="`, id, `">`)
	r.children(node)
	heading := Heading{Level: node.Level, ID: id, Text: squeeze(r.plain)}
	r.plain = r.plain[:0]

	if node == r.headings[0] {
		r.body.Title = heading.Text
		if start == 0 && r.isTitle(heading) {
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
