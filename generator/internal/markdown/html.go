package markdown

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"
)

// Raw HTML is never copied unless the site asks for that: it is read as tokens, and the allowed
// ones are written afresh. So a browser cannot read it differently from us.

// allowedAttributes has every harmless element, with the attributes it may have beyond the common ones.
var allowedAttributes = func() map[string][]string {
	allowed := map[string][]string{}
	for names, attributes := range map[string]string{
		"abbr b bdi bdo br caption center cite code dd dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i": "",
		"kbd mark p picture pre rp rt ruby s samp small span strike strong sub summary sup tt u ul var wbr":       "",

		"a":                    "href name target rel download hreflang",
		"audio video":          "src poster controls loop muted autoplay playsinline preload width height",
		"blockquote q":         "cite",
		"col colgroup":         "span width",
		"del ins time":         "datetime",
		"details":              "open name",
		"img":                  "src srcset sizes alt width height loading decoding border hspace vspace",
		"li ol":                "start reversed type value",
		"source track":         "src srcset sizes type media kind srclang label default",
		"table":                "width border cellpadding cellspacing",
		"tbody tfoot thead tr": "valign",
		"td th":                "colspan rowspan scope headers abbr width height valign nowrap",
	} {
		for name := range strings.FieldsSeq(names) {
			allowed[name] = strings.Fields(attributes + " id class title lang dir align role aria-label aria-hidden")
		}
	}
	return allowed
}()

// themePrefix starts the ids of the layout.
const themePrefix = "sb:"

// The text in these elements is not prose, and is removed with them.
var opaqueElements = strings.Fields("script style iframe noembed noframes noscript textarea title xmp plaintext")

func htmlLines(node *ast.HTMLBlock) []text.Segment {
	if node.HasClosure() {
		return append(segments(node.Lines()), node.ClosureLine)
	}
	return segments(node.Lines())
}

// A fragment is raw HTML joined from its lines, which in a quote or list are apart in the source.
type fragment struct {
	html   []byte
	lines  []text.Segment
	starts []int // of each line in html
}

func (f *fragment) sourceOffset(offset int) int {
	line := sort.SearchInts(f.starts, offset+1) - 1
	return f.lines[line].Start + offset - f.starts[line]
}

func (r *renderer) rawHTML(lines []text.Segment) {
	f := fragment{lines: lines}
	for _, line := range lines {
		f.starts = append(f.starts, len(f.html))
		f.html = append(f.html, r.source[line.Start:line.Stop]...)
	}
	tokens := html.NewTokenizer(bytes.NewReader(f.html))
	opaque := false
	for start, end := 0, 0; len(lines) > 0; start = end {
		kind := tokens.Next()
		end = start + len(tokens.Raw())
		raw, offset, token := f.html[start:end], f.sourceOffset(start), tokens.Token()
		switch {
		case kind == html.ErrorToken:
			if len(raw) > 0 {
				r.warn(offset, "this HTML tag is never finished, so it was dropped; end it with >, with no blank line inside")
			}
			return
		case kind == html.TextToken && !opaque:
			r.htmlText(&f, start, end)
		case kind == html.TextToken && r.options.UnsafeHTML:
			r.out = append(r.out, raw...)
		case kind == html.StartTagToken || kind == html.SelfClosingTagToken:
			r.startTag(token, offset)
		case kind == html.EndTagToken:
			r.endTag(token.Data)
		case kind == html.CommentToken && bytes.HasPrefix(raw, []byte("<!--")) && !bytes.HasSuffix(raw, []byte(">")):
			r.warn(offset, "this comment is never closed, so it hides all that follows; end it with -->")
		}
		opaque = (kind == html.StartTagToken || kind == html.SelfClosingTagToken) && slices.Contains(opaqueElements, token.Data)
	}
}

// htmlText writes the text between tags, with its inline values.
func (r *renderer) htmlText(f *fragment, start, end int) {
	raw, written := f.html[start:end], 0
	if len(r.out) == r.top && len(bytes.TrimSpace(raw)) == 0 {
		return // a comment above the title leaves no trace
	}
	if bytes.IndexByte(raw, '{') >= 0 {
		r.noteForeignIn(f.sourceOffset(start), f.sourceOffset(end-1)+1)
	}
	literal := func(text []byte) { r.text([]byte(html.UnescapeString(string(text)))) }
	eachReference(raw, func(reference Reference, from, to int) {
		literal(raw[written:from])
		r.value(reference, raw[from:to], f.sourceOffset(start+from))
		written = to
	})
	literal(raw[written:])
}

func (r *renderer) startTag(token html.Token, offset int) {
	name := token.Data
	_, harmless := allowedAttributes[name]
	switch {
	case !harmless && !r.options.UnsafeHTML:
		r.warn(offset, "the HTML tag <%s> was dropped; put it in backticks to show it, or set unsafe_html = true in site.toml to keep it", name)
		return
	case slices.Contains(headingElements, name) && r.isInside(headingElements...): // a browser would take any of their end tags for the outer one's
		r.warn(offset, "the HTML tag <%s> was dropped, since it is inside another heading; close that one first", name)
		return
	case harmless && !r.makeRoomFor(name):
		r.warn(offset, "the HTML tag <%s> was dropped, since it is not directly inside <%s>", name, parents[name][0])
		return
	}
	r.write("<", name)
	if seen := r.htmlAttributes(name, token.Attr, offset); name == "img" && !seen["loading"] {
		r.write(` loading="lazy"`)
	}
	selfClosing := token.Type == html.SelfClosingTagToken
	if !harmless && selfClosing {
		r.write("/") // SVG needs it
	}
	r.write(">")
	if harmless {
		r.opened(element{name: name, offset: offset}, selfClosing)
	}
}

// htmlAttributes writes those that are allowed, and gives their keys.
func (r *renderer) htmlAttributes(element string, attributes []html.Attribute, offset int) (seen map[string]bool) {
	seen = map[string]bool{}
	for _, attribute := range attributes {
		switch key := attribute.Key; {
		case key == markdownAttribute || seen[key]:
		case !r.options.UnsafeHTML && !slices.Contains(allowedAttributes[element], key):
			r.warn(offset, "the attribute %q of <%s> was dropped; remove it, or set unsafe_html = true in site.toml to keep it", key, element)
		default:
			seen[key] = true
			r.htmlAttribute(element, key, attribute.Val, offset)
		}
	}
	return seen
}

func (r *renderer) htmlAttribute(element, key, value string, offset int) {
	switch {
	case key == "id" || key == "name" && element == "a":
		// Where a heading has the same id, links reach the heading.
		if isFreeForAuthors(value) && r.claim(value) {
			r.attribute(key, value)
		}
	case key == "href" && element != "a" && strings.HasPrefix(value, "#"): // SVG's <use>
		r.attribute(key, value)
	case key == "href" || key == "cite":
		r.urlAttribute(key, value, element == "link", offset)
	case key == "src" || key == "poster" || key == "data" && element == "object":
		r.urlAttribute(key, value, true, offset)
	case key == "srcset":
		r.sourceSet(value, offset)
	default:
		r.attribute(key, value)
	}
}

func (r *renderer) endTag(name string) {
	if _, harmless := allowedAttributes[name]; harmless {
		r.closeElement(name)
	} else if r.options.UnsafeHTML {
		r.write("</", name, ">")
	}
}
