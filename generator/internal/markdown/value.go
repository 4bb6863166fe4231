package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/shardbook/shardbook/analyses/units"
)

const (
	maxReference = 400 // how far to look for the closing braces, in bytes
	maxDecimals  = 15
	// notDecimals stands for anything else after the bar: a slip, or another tool's filter.
	notDecimals = units.Auto - 1
)

// An inlineValue is a reference such as {{ base.best_time | 1 }}.
type inlineValue struct {
	ast.BaseInline
	Reference
	typed []byte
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

// shieldsReference tells the characters after which braces belong to some other tool.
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
	var names []string
	rest, more := strings.TrimSpace(strings.ReplaceAll(string(inside), "\n", " ")), true
	for more {
		var name string
		if name, rest = cutName(rest); name == "" {
			return Reference{}, 0
		}
		names = append(names, name)
		rest, more = strings.CutPrefix(rest, ".")
	}
	decimals, ok := scanDecimals(strings.TrimSpace(rest))
	if !ok || len(names) < 2 {
		return Reference{}, 0
	}
	return Reference{ID: names[0], Name: strings.Join(names[1:], "."), Decimals: decimals}, len(inside) + len("{{}}")
}

// cutName takes one part of a dotted name off the front of text.
func cutName(text string) (name, rest string) {
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}} {
		if quoted, ok := strings.CutPrefix(text, quotes[0]); ok {
			if name, rest, closed := strings.Cut(quoted, quotes[1]); closed {
				return name, rest
			}
		}
	}
	rest = strings.TrimLeftFunc(text, func(c rune) bool {
		return c == '_' || c == '-' || unicode.In(c, unicode.L, unicode.N, unicode.M)
	})
	return text[:len(text)-len(rest)], rest
}

// scanDecimals reads "| 1", also as "\| 1", which is how GitHub wants it in a table.
func scanDecimals(text string) (decimals int, ok bool) {
	if text == "" {
		return units.Auto, true
	}
	digits, piped := strings.CutPrefix(strings.TrimPrefix(text, `\`), "|")
	n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 8)
	if err != nil || n > maxDecimals {
		return notDecimals, piped
	}
	return int(n), piped
}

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

func (r *renderer) valueText(reference Reference, typed []byte, offset int) (text []byte, resolved bool) {
	if r.resolve == nil || r.isInside("code", "pre", "kbd", "samp", "tt") {
		return typed, false
	}
	reference.Line, reference.Column = r.at.locate(offset)
	unreadable := reference.Decimals == notDecimals
	if unreadable {
		reference.Decimals = units.Auto
	}
	value, known := r.resolve(reference)
	if known && unreadable {
		r.warn(offset, "%s is shown as typed; after the bar, give a number of decimals from 0 to %d", squeeze(typed), maxDecimals)
	}
	if !known || unreadable {
		return typed, false
	}
	return []byte(value), true
}

func (r *renderer) value(reference Reference, typed []byte, offset int) {
	text, resolved := r.valueText(reference, typed, offset)
	if !resolved {
		r.text(text)
		return
	}
	r.write(`<span class="sb-value"`)
	r.attribute("data-id", reference.ID)
	r.attribute("data-name", reference.Name)
	if reference.Decimals != units.Auto {
		r.attribute("data-decimals", strconv.Itoa(reference.Decimals))
	}
	r.write(">")
	r.text(text)
	r.write("</span>")
}
