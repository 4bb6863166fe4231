package figure

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/jsontext"
)

// What one figure may add to its page, in bytes.
const (
	dataLimit = 200 << 10 // above this, the data of charts and tables moves to parts
	pageLimit = 600 << 10 // above this, whole blocks move to parts
)

// leastPart is the size below which data is not worth a request of its own.
const leastPart = 2 << 10

// A writer collects the HTML and the parts of one figure.
type writer struct {
	Options
	out       []byte
	parts     []Part
	hasCharts bool
	ids       int
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\x00", "\uFFFD")

func (w *writer) raw(html string) { w.out = append(w.out, html...) }

func (w *writer) text(text string) { w.raw(escaper.Replace(text)) }

// open writes a start tag with attributes as pairs of name and value, leaving out empty values.
func (w *writer) open(tag string, attributes ...string) {
	w.raw("<")
	w.raw(tag)
	for i := 0; i < len(attributes); i += 2 {
		if name, value := attributes[i], attributes[i+1]; value != "" {
			w.raw(" ")
			w.raw(name)
			w.raw(`="`)
			w.text(value)
			w.raw(`"`)
		}
	}
	w.raw(">")
}

func (w *writer) close(tag string) {
	w.raw("</")
	w.raw(tag)
	w.raw(">")
}

// element writes an element that holds text, or nothing when there is no text.
func (w *writer) element(tag, class, text string) {
	if text != "" {
		w.open(tag, "class", class)
		w.text(text)
		w.close(tag)
	}
}

// when gives an attribute's value under a condition, and otherwise leaves the attribute out.
func when(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}

// newID cannot give a heading's id, since those hold no colon.
func (w *writer) newID() string {
	w.ids++
	return w.DOMID + ":" + strconv.Itoa(w.ids)
}

// data writes JSON for the element that is open: in the page if it is at most inlineLimit bytes
// and the page has room, and otherwise as a reference to a part.
func (w *writer) data(encoded []byte, inlineLimit int) {
	if w.Inline || len(encoded) <= inlineLimit && (len(encoded) < leastPart || len(w.out)+len(encoded) <= dataLimit) {
		w.raw(`<script type="application/json">`)
		w.out = append(w.out, scriptSafe(encoded)...)
	} else {
		w.open("script", "type", "application/json", "data-part", w.addPart(encoded))
	}
	w.close("script")
}

func (w *writer) addPart(encoded []byte) (path string) {
	part := NewPart(encoded)
	if !slices.ContainsFunc(w.parts, func(known Part) bool { return known.Path == part.Path }) {
		w.parts = append(w.parts, part)
	}
	return part.Path
}

// NewPart keeps JSON as a string, which the browser need not parse until it is wanted.
func NewPart(encoded []byte) Part {
	path := "assets/data/" + partName(encoded) + ".js"
	var content bytes.Buffer
	content.Grow(len(encoded) + len(encoded)/16)
	content.WriteString(`(self.shardbookParts??={})["` + path + `"]='`)
	content.WriteString(quoter.Replace(string(scriptSafe(encoded))))
	content.WriteString("';\n")
	return Part{Path: path, Content: content.Bytes()}
}

var quoter = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

// scriptSafe keeps JSON from ending the script element that holds it. The JSON may have come from a frozen report, so
// it may not be escaped yet.
func scriptSafe(encoded []byte) []byte {
	if !bytes.Contains(encoded, []byte("<")) {
		return encoded
	}
	return bytes.ReplaceAll(encoded, []byte("<"), []byte(`\u003c`))
}

// overflows tells whether the figure has outgrown its share of the page.
func (w *writer) overflows() bool { return !w.Inline && len(w.out) > pageLimit }

// later moves the HTML that write makes to a part, leaving a placeholder for the script to fill.
func (w *writer) later(write func()) {
	page := w.out
	w.out, w.Inline = nil, true
	write()
	html := string(w.out)
	w.out, w.Inline = page, false

	w.raw(`<div class="sb-later"><p class="sb-caption">The rest of this analysis needs JavaScript.</p>`)
	w.data(jsontext.AppendString(nil, html), 0)
	w.raw(`</div>`)
}
