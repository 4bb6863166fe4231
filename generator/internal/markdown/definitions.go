package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

const (
	maxDefinition = 300 // bytes, which is more than a search result shows
	maxMisses     = 50  // each row that is not found costs a search of the whole page
)

// A Definition is a table row whose first cell is a name in code, as in a table of parameters.
type Definition struct {
	Name    string
	Section // its Text is the row's
}

// Definitions lists the page's definitions. Their text comes from the rendered body, so it holds nothing that is not published.
func (d *Document) Definitions(body *Body) (definitions []Definition) {
	section, offset, misses := 0, 0, 0
	d.eachNamedRow(d.root, func(name, rest string) {
		if strings.Contains(name, " ") && name[0] != '-' { // a flag may have its argument; the rest are examples
			return
		}
		// The start of the next cell distinguishes the row from a mention of its name.
		start := name + " " + rest[:strings.IndexAny(rest+" ", " .,;")]
		for i := section; i < len(body.Sections) && misses < maxMisses; i++ {
			text := body.Sections[i].Text
			if i == section {
				text = text[offset:]
			}
			if at := strings.Index(text, start); at >= 0 {
				row := strings.TrimSpace(strings.ToValidUTF8(text[at:min(len(text), at+min(maxDefinition, len(name)+len(rest)+2))], ""))
				definitions = append(definitions, Definition{Name: name, Section: Section{Heading: body.Sections[i].Heading, Text: row}})
				section, offset = i, len(body.Sections[i].Text)-len(text)+at+len(name)
				return
			}
		}
		misses++
	})
	return definitions
}

func (d *Document) eachNamedRow(parent ast.Node, visit func(name, rest string)) {
	noValue := func(*inlineValue) []byte { return nil }
	for node := parent.FirstChild(); node != nil && node.Type() == ast.TypeBlock; node = node.NextSibling() {
		cell := node.FirstChild()
		if node.Kind() != gfm.KindTableRow {
			d.eachNamedRow(node, visit)
		} else if cell != nil && cell.NextSibling() != nil && cell.ChildCount() == 1 && cell.FirstChild().Kind() == ast.KindCodeSpan {
			var rest []byte
			for next := cell.NextSibling(); next != nil; next = next.NextSibling() {
				rest = append(d.appendFlattened(rest, next, noValue), ' ')
			}
			visit(squeeze(d.appendFlattened(nil, cell, noValue)), squeeze(rest))
		}
	}
}
