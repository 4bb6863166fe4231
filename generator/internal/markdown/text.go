package markdown

import (
	"bufio"
	"bytes"
	"html"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
)

// maxSummary is about what a search engine shows of a description, in characters.
const maxSummary = 160

func (d *Document) textOf(node *ast.Text) []byte {
	text := node.Segment.Value(d.source)
	if node.IsRaw() {
		return text
	}
	return unescape(text)
}

// unescape resolves Markdown's backslashes and character references.
func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 && bytes.IndexByte(text, '&') < 0 {
		return text
	}
	// goldmark resolves both in a single pass, which is necessary, but only when it writes HTML.
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(text))
	goldmarkhtml.DefaultWriter.Write(w, text)
	_ = w.Flush() // a Builder cannot fail
	return []byte(html.UnescapeString(escaped.String()))
}

// appendFlattened adds the text inside a node, without markup and with values as value gives them.
func (d *Document) appendFlattened(text []byte, parent ast.Node, value func(*inlineValue) []byte) []byte {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			text = append(text, d.textOf(node)...)
			if node.SoftLineBreak() || node.HardLineBreak() {
				text = append(text, '\n')
			}
		case *ast.AutoLink:
			text = append(text, node.Label(d.source)...)
		case *inlineMath:
			text = append(text, node.tex...)
		case *inlineValue:
			text = append(text, value(node)...)
		case *symbol:
			text = append(text, node.typed...)
		case *keys:
			text = append(text, node.typed...)
		case *ast.Link:
			start, end := referenceOf(node).typedBrackets()
			text = append(d.appendFlattened(append(text, start...), node, value), end...)
		case *ast.Image: // its description is part of another image's, but not of a heading
			if parent.Kind() == ast.KindImage {
				text = d.appendFlattened(text, node, value)
			}
		default:
			text = d.appendFlattened(text, node, value)
		}
	}
	return text
}

// squeeze gives text with single spaces, and none at its ends.
func squeeze(text []byte) string {
	var squeezed strings.Builder
	squeezed.Grow(len(text))
	kept, afterSpace := 0, true // text[kept:i] needs no change
	for i, c := range text {
		if c > ' ' {
			afterSpace = false
			continue
		}
		if afterSpace || c != ' ' {
			squeezed.Write(text[kept:i])
			if kept = i + 1; !afterSpace {
				squeezed.WriteByte(' ')
			}
		}
		afterSpace = true
	}
	squeezed.Write(text[kept:])
	return strings.TrimSuffix(squeezed.String(), " ")
}

// summarize cuts a paragraph to maxSummary, at a space if one is near.
func summarize(paragraph []byte) string {
	text := squeeze(paragraph)
	if utf8.RuneCountInString(text) <= maxSummary {
		return text
	}
	start := string([]rune(text)[:maxSummary])
	if space := strings.LastIndexByte(start, ' '); space > len(start)/2 {
		start = start[:space]
	}
	return strings.TrimRight(start, ",;:.") + "…"
}
