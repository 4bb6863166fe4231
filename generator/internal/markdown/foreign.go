package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/ast"

	"github.com/shardbook/shardbook/analyses/diag"
)

// A foreignSyntax is markup of another generator, which is published as typed and gets a note.
type foreignSyntax struct {
	start      pattern
	what, cure string
}

const sphinxCure = "write it as an admonition, an image or a list of links"

var (
	foreignInlines = []foreignSyntax{
		{lazily(`^\{\{[<%]`), "a Hugo shortcode", "write it as Markdown"},
		{lazily(`^\{%-?\s*\w`), "a Jinja or Liquid tag", "write out the text that it makes"},
		{lazily(`^\{[!*]>?\s*[\w./-]+\.\w+`), "an include of another tool", `write it as --8<-- "file"`},
		{lazily("^\\{[a-z][\\w:-]+\\}`"), "a Sphinx role", "write it as a link"},
		{lazily(`^\{(\+\+|--|~~|>>).*(\+\+|--|~~|<<)\}`), "a CriticMarkup edit", "accept or reject it"},
		{lazily(`^\[\[\pL[^\[\],]{2,}\]\]`), "a wiki link", "write it as [text](page.md)"},
	}
	foreignBlocks = []foreignSyntax{
		{lazily(`^::: +[A-Za-z_][\w.]*\s*$`), "an API reference of mkdocstrings", "link to the API's own documentation"},
		{lazily("^(:{3,}|`{3,})\\{[a-z][\\w-]+\\}|^\\([\\w-]+\\)=\\s*$"), "a MyST directive", sphinxCure},
		{lazily(`^\.\. [\w-]+::`), "a reStructuredText directive", sphinxCure},
		{lazily(`^import .+ from ['"]`), "an MDX import", "remove it, and write its components as Markdown"},
	}
)

const maxForeignSyntax = 200 // how far to look, in bytes

// mayBeForeign tells whether a page has a character that any of foreignInlines starts with.
func mayBeForeign(source []byte) bool {
	return bytes.IndexByte(source, '{') >= 0 || bytes.Contains(source, []byte("[["))
}

// noteForeignIn looks at a part of the source that is prose.
func (r *renderer) noteForeignIn(start, end int) {
	if !r.mayBeForeign {
		return
	}
	for _, bracket := range []byte("{[") {
		for i := start; i < end; i++ {
			skip := bytes.IndexByte(r.source[i:end], bracket)
			if skip < 0 {
				break
			}
			i += skip
			isShielded := i > 0 && (r.source[i-1] == '\\' || r.source[i-1] == '{')
			if (bracket == '{' || byteAt(r.source, i+1) == '[') && !isShielded && !r.isInside("code", "pre") {
				r.noteForeign(foreignInlines, i)
			}
		}
	}
}

// noteForeignBlock looks at how a paragraph or a fence starts.
func (r *renderer) noteForeignBlock(node ast.Node) {
	if start := node.Pos(); start >= 0 && bytes.IndexByte([]byte(":`(.i"), byteAt(r.source, start)) >= 0 {
		r.noteForeign(foreignBlocks, start)
	}
}

func (r *renderer) noteForeign(kinds []foreignSyntax, offset int) {
	line, _, _ := bytes.Cut(r.source[offset:min(len(r.source), offset+maxForeignSyntax)], []byte("\n"))
	for _, kind := range kinds {
		if !kind.start().Match(line) {
			continue
		}
		message := kind.what + " is shown as typed; " + kind.cure
		if !slices.ContainsFunc(r.body.Notes, func(note diag.Diagnostic) bool { return note.Message == message }) {
			line, column := r.at.locate(offset)
			r.body.Notes = append(r.body.Notes, diag.Diagnostic{Line: line, Column: column, Message: message}.AsNote())
		}
	}
}
