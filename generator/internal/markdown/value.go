package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/shardbook/shardbook/generator/internal/citation"
	"github.com/shardbook/shardbook/generator/internal/markdown/highlight"
)

// maxReference is how far to look for the closing braces, in bytes.
const maxReference = 1000

// An inlineValue is a reference such as {{ base.best_time | 1 }}.
type inlineValue struct {
	ast.BaseInline
	Reference Reference
	typed     []byte
}

var kindInlineValue = ast.NewNodeKind("InlineValue")

func (*inlineValue) Kind() ast.NodeKind              { return kindInlineValue }
func (v *inlineValue) Dump(source []byte, level int) { ast.DumpHelper(v, source, level, nil, nil) }

type valueParser struct{}

func (valueParser) Trigger() []byte { return []byte{'{'} }

func (valueParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	if !bytes.HasPrefix(line, []byte("{{")) || shieldsReference(block.PrecendingCharacter()) {
		return nil
	}
	// An editor that wraps lines may have broken the reference at any of its spaces.
	typed, above := line, 0
	for line != nil && len(typed) < maxReference && !bytes.Contains(line, []byte("}}")) {
		block.AdvanceLine()
		line, _ = block.PeekLine()
		typed, above = slices.Concat(typed, line[:min(len(line), maxReference)]), len(typed)
	}
	reference, size := scanReference(typed)
	if size == 0 {
		return nil
	}
	block.Advance(size - above)
	node := &inlineValue{Reference: reference, typed: typed[:size]}
	node.SetPos(segment.Start)
	return node
}

// shieldsReference matches the characters after which braces belong to another tool.
func shieldsReference(before rune) bool { return before == '$' || before == '\\' }

// scanReference reads the reference that text starts with. Its size is 0 if there is none.
func scanReference(text []byte) (reference Reference, size int) {
	if !bytes.HasPrefix(text, []byte("{{")) {
		return Reference{}, 0
	}
	inside, _, closed := bytes.Cut(text[2:min(len(text), maxReference)], []byte("}}"))
	if !closed {
		return Reference{}, 0
	}
	if bytes.Contains(inside, []byte("{{")) {
		return Reference{}, 0
	}
	written := referenceEscapes.Replace(string(inside))
	if citation.Mentions(written) == nil {
		return Reference{}, 0
	}
	return Reference{Text: strings.TrimSpace(written)}, len(inside) + len("{{}}")
}

// referenceEscapes undoes wrapping, the \| that GitHub wants in a table, and what HTML wants escaped.
var referenceEscapes = strings.NewReplacer("\n", " ", `\|`, "|", "&lt;", "<", "&gt;", ">", "&amp;", "&")

// eachReference calls found for every reference in text that is not Markdown.
func eachReference(text []byte, found func(reference Reference, start, end int)) {
	for start := 0; ; {
		skip := bytes.Index(text[start:], []byte("{{"))
		if skip < 0 {
			return
		}
		start += skip
		reference, size := scanReference(text[start:])
		if size > 0 && (start == 0 || !shieldsReference(rune(text[start-1]))) {
			found(reference, start, start+size)
		}
		start += max(size, 1)
	}
}

func (r *renderer) resolved(reference Reference, typed []byte, offset int) (Value, bool) {
	if r.resolve != nil && !r.isInside("code", "pre", "kbd", "samp", "tt") {
		reference.Line, reference.Column = r.at.locate(offset)
		if value, known := r.resolve(reference); known {
			return value, true
		}
	}
	return Value{Text: string(typed)}, false
}

func (r *renderer) value(reference Reference, typed []byte, offset int) {
	value, known := r.resolved(reference, typed, offset)
	if known {
		r.out, r.plain = value.appendHTML(r.out), append(r.plain, value.Text...)
	} else {
		r.text(typed)
	}
}

func (v Value) appendHTML(out []byte) []byte {
	out = append(out, `<span class="sb-value"`...)
	for _, attribute := range v.Attributes {
		out = append(highlight.AppendEscaped(append(out, " "+attribute[0]+`="`...), attribute[1]), '"')
	}
	return append(highlight.AppendEscaped(append(out, '>'), v.Text), "</span>"...)
}

// TypedTitle gives the first heading as plain text, with its inline values as they were typed.
func (d *Document) TypedTitle() string {
	if len(d.headings) == 0 {
		return ""
	}
	return squeeze(d.appendFlattened(nil, d.headings[0], func(v *inlineValue) []byte { return v.typed }))
}

// Cite fills in the inline values of plain text that the layout shows, such as a title. Their
// references have no place. So that they can follow a reader's changes, the body gains the same
// text as HTML, for a script to put in the element that the selector finds.
func (b *Body) Cite(typed, selector string, resolve Resolver) string {
	var plain, html []byte
	written := 0
	eachReference([]byte(typed), func(reference Reference, start, end int) {
		if value, known := resolve(reference); known {
			plain = append(append(plain, typed[written:start]...), value.Text...)
			html, written = value.appendHTML(highlight.AppendEscaped(html, typed[written:start])), end
		}
	})
	if written > 0 {
		b.html += `<template data-for="` + selector + `">` + string(highlight.AppendEscaped(html, typed[written:])) + "</template>\n"
	}
	return string(plain) + typed[written:]
}
