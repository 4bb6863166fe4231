package markdown

import (
	"slices"
	"strings"
)

// Raw HTML comes a tag at a time, with Markdown in between. The renderer tracks the open elements
// and writes their end tags itself, so that no page can close or leave open any of the layout's.

// maxOpen is how deep raw HTML may nest; browsers stop at 512.
const maxOpen = 100

// An element is raw HTML whose end tag has not been written.
type element struct {
	name   string
	offset int  // of its start tag
	ended  bool // its end tag came inside a paragraph or list, which must end first
}

var (
	voidElements    = strings.Fields("br col hr img source track wbr")
	phraseElements  = strings.Fields("a abbr b code em i kbd mark s small span strong sub sup u var")
	headingElements = strings.Fields("h1 h2 h3 h4 h5 h6")
	tableFrame      = strings.Fields("table thead tbody tfoot tr colgroup")

	// parents has the elements that make a browser close others when they are out of place.
	parents = map[string][]string{
		"li": {"ul", "ol"}, "dt": {"dl"}, "dd": {"dl"}, "rt": {"ruby"}, "rp": {"ruby"},
		"caption": {"table"}, "colgroup": {"table"}, "col": {"table", "colgroup"},
		"thead": {"table"}, "tbody": {"table"}, "tfoot": {"table"},
		"tr": {"table", "thead", "tbody", "tfoot"},
		"td": {"tr", "table", "thead", "tbody", "tfoot"},
		"th": {"tr", "table", "thead", "tbody", "tfoot"},
	}
)

// innermost finds the last open element with one of the names, or gives -1.
func (r *renderer) innermost(names ...string) int {
	for i, e := range slices.Backward(r.open) {
		if slices.Contains(names, e.name) {
			return i
		}
	}
	return -1
}

func (r *renderer) isInside(names ...string) bool { return r.innermost(names...) >= 0 }

// makeRoomFor closes what a start tag implies the end of. It tells whether the tag may stand here.
func (r *renderer) makeRoomFor(name string) bool {
	wanted, particular := parents[name]
	if !particular {
		r.makeRoomForContent()
		if last := len(r.open) - 1; name == "p" && last >= r.floor && r.open[last].name == "p" {
			r.closeDownTo(last)
		}
		return true
	}
	parent := r.innermost(wanted...)
	if parent < r.floor {
		return false
	}
	r.closeDownTo(parent + 1)
	return true
}

// makeRoomForContent opens a cell for what would otherwise stand between the rows of a table.
func (r *renderer) makeRoomForContent() {
	if last := len(r.open) - 1; last >= r.floor && slices.Contains(tableFrame, r.open[last].name) {
		r.write("<td>")
		r.open = append(r.open, element{name: "td"})
	}
}

func (r *renderer) opened(e element, selfClosing bool) {
	if !slices.Contains(phraseElements, e.name) {
		r.plain = append(r.plain, ' ')
	}
	if slices.Contains(voidElements, e.name) {
		return
	}
	r.open = append(r.open, e)
	if selfClosing || len(r.open) > maxOpen {
		r.closeDownTo(len(r.open) - 1)
	}
}

// closeElement obeys an end tag, if it has a start tag.
func (r *renderer) closeElement(name string) {
	if i := r.innermost(name); i >= r.floor {
		r.closeDownTo(i)
	} else if i >= 0 {
		r.open[i].ended = true
	}
}

func (r *renderer) closeEnded() {
	if i := slices.IndexFunc(r.open[r.floor:], func(e element) bool { return e.ended }); i >= 0 {
		r.closeDownTo(r.floor + i)
	}
}

func (r *renderer) closeDownTo(depth int) {
	for _, e := range slices.Backward(r.open[depth:]) {
		r.write("</", e.name, ">")
	}
	r.open = r.open[:depth]
}
