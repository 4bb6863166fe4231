package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	"github.com/shardbook/shardbook/generator/internal/markdown/highlight"
)

// ignoredInURL is what browsers skip inside a URL, and so what could hide its scheme.
var ignoredInURL = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// schemeOf gives a URL's scheme in lower case, or "".
func schemeOf(url string) string {
	for i := range len(url) {
		switch c := url[i]; {
		case c == ':':
			return strings.ToLower(url[:i])
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case i == 0 || !util.IsNumeric(c) && c != '+' && c != '-' && c != '.':
			return ""
		}
	}
	return ""
}

// checkURL gives a destination as a browser reads it. It refuses one that would run code or
// reach into the reader's machine.
func (r *renderer) checkURL(destination string, embedded bool, offset int) (url string, ok bool) {
	url = strings.TrimFunc(ignoredInURL.Replace(destination), func(c rune) bool { return c <= ' ' })
	switch scheme := schemeOf(url); scheme {
	case "javascript", "vbscript", "livescript", "file", "blob", "data":
		if !embedded || !strings.HasPrefix(strings.ToLower(url), "data:image/") {
			r.warn(offset, "a %s: link is not safe, so it was dropped; link to a page, a file of the site or a web address", scheme)
			return "", false
		}
	}
	return url, true
}

// writeURL writes a checked URL, or leaves a hole if it points into the site.
func (r *renderer) writeURL(url string, embedded bool, offset int) {
	// The styles show an image in one colour scheme only, if its address asks for that.
	r.body.IsExtended = r.body.IsExtended || embedded && strings.Contains(url, "#only-")
	if schemeOf(url) != "" || strings.HasPrefix(url, "//") {
		r.out = highlight.AppendEscaped(r.out, util.URLEscape([]byte(url), false))
		return
	}
	line, column := r.at.locate(offset)
	r.leaveHole(linkHole, len(r.body.Links))
	r.body.Links = append(r.body.Links, Link{Destination: url, Embedded: embedded, Line: line, Column: column})
}

// urlAttribute writes an attribute that holds a URL, unless the URL is refused.
func (r *renderer) urlAttribute(name, destination string, embedded bool, offset int) {
	if url, ok := r.checkURL(destination, embedded, offset); ok {
		r.write(" ", name, `="`)
		r.writeURL(url, embedded, offset)
		r.write(`"`)
	}
}

// sourceSet writes a srcset attribute: URLs with their sizes, between commas.
func (r *renderer) sourceSet(value string, offset int) {
	r.write(` srcset="`)
	separator := ""
	for value = strings.TrimLeft(squeeze([]byte(value)), ", "); value != ""; value = strings.TrimLeft(value, ", ") {
		var destination, size string
		if destination, value, _ = strings.Cut(value, " "); !strings.HasSuffix(destination, ",") {
			size, value, _ = strings.Cut(value, ",")
		}
		if url, ok := r.checkURL(strings.TrimRight(destination, ","), true, offset); ok {
			r.write(separator)
			r.writeURL(url, true, offset)
			r.out = highlight.AppendEscaped(r.out, strings.TrimRight(" "+size, " "))
			separator = ", "
		}
	}
	r.write(`"`)
}

func (r *renderer) title(title []byte) {
	if len(title) > 0 {
		r.attribute("title", string(unescape(title)))
	}
}

func (r *renderer) link(node *ast.Link) {
	if reference := referenceOf(node); reference != nil {
		r.siteReference(node, reference)
		return
	}
	r.write("<a")
	listed := r.listed("a", listAfter(node))
	if !listed["href"] && !isAnchor(node) {
		r.urlAttribute("href", string(unescape(node.Destination)), false, node.Pos())
	}
	if !listed["title"] {
		r.title(node.Title)
	}
	r.wrap(">", node, "</a>")
}

func (r *renderer) autoLink(node *ast.AutoLink) {
	url := node.URL(r.source)
	if node.AutoLinkType == ast.AutoLinkEmail && !bytes.HasPrefix(bytes.ToLower(url), []byte("mailto:")) {
		url = append([]byte("mailto:"), url...)
	}
	if r.isInside("a") {
		r.text(node.Label(r.source))
		return
	}
	r.write("<a")
	if !r.listed("a", listAfter(node))["href"] {
		r.urlAttribute("href", string(url), false, node.Pos())
	}
	r.write(">")
	r.text(node.Label(r.source))
	r.write("</a>")
}

func (r *renderer) image(node *ast.Image) {
	r.write("<img")
	listed := r.listed("img", listAfter(node))
	if !listed["src"] {
		r.urlAttribute("src", string(unescape(node.Destination)), true, node.Pos())
	}
	if !listed["alt"] {
		r.attribute("alt", string(r.appendFlattened(nil, node, func(v *inlineValue) []byte {
			value, _ := r.resolved(v.Reference, v.typed, v.Pos())
			return []byte(value.Text)
		})))
	}
	if !listed["title"] {
		r.title(node.Title)
	}
	if !listed["loading"] {
		r.write(` loading="lazy"`)
	}
	r.write(">")
}
