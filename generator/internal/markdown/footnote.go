package markdown

import (
	"strconv"

	gfm "github.com/yuin/goldmark/extension/ast"
)

// footnotePrefix starts the ids of footnotes. No heading's id has a colon.
const footnotePrefix = "fn:"

func footnoteID(number int) string { return footnotePrefix + strconv.Itoa(number) }

func citationID(number, nth int) string { return footnoteID(number) + ":" + strconv.Itoa(nth+1) }

func (r *renderer) footnoteLink(node *gfm.FootnoteLink) {
	id := citationID(node.Index, node.RefIndex)
	r.claim(id)
	r.write(`<sup id="`, id, `"><a href="#`, footnoteID(node.Index), `" class="footnote-ref" role="doc-noteref">`, strconv.Itoa(node.Index), "</a></sup>")
}

func (r *renderer) footnoteBacklink(node *gfm.FootnoteBacklink) {
	r.write(`&#160;<a href="#`, citationID(node.Index, node.RefIndex), `" class="footnote-backref" role="doc-backlink" aria-label="Back to the text">&#x21a9;&#xfe0e;</a>`)
}

func (r *renderer) footnotes(list *gfm.FootnoteList) {
	r.closeDownTo(r.floor)
	r.write(`<div class="footnotes" role="doc-endnotes">`, "\n<hr>\n<ol>\n")
	for node := list.FirstChild(); node != nil; node = node.NextSibling() {
		id := footnoteID(node.(*gfm.Footnote).Index)
		r.claim(id)
		r.wrap(`<li id="`+id+"\">\n", node, "</li>\n")
	}
	r.write("</ol>\n</div>\n")
}
