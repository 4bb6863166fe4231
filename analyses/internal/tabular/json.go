package tabular

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
)

// IsJSON reports whether text starts as a JSON object or an array of them does.
// A header such as "[ms],name" does not.
func IsJSON(text []byte) bool {
	p := jsonParser{text: text}
	first := p.peek()
	p.at++
	second := p.peek()
	return first == '{' && (second == '"' || second == '}' || second == '\'') ||
		first == '[' && (second == '{' || second == ']' || second == '[')
}

// IsJSONObject is IsJSON for text that starts with an object, not an array.
func IsJSONObject(text []byte) bool {
	p := jsonParser{text: text}
	return p.peek() == '{' && IsJSON(text)
}

// A jsonParser writes objects straight into columns. encoding/json would lose the order of keys,
// refuse the bare NaN that Python and C++ write, and take several times as long.
type jsonParser struct {
	*Builder
	text []byte
	at   int

	line, counted int // the line of text[counted]
	path          []byte
	// order holds the previous row's columns in their order, which nearly always avoids a lookup.
	order []*Column
	field int
}

func parseJSON(file string, text []byte, options Options) (*Table, error) {
	p := jsonParser{Builder: newBuilder(file, options), text: text, line: 1}
	if p.readFrame() {
		return p.finish(options.Decimal, point)
	}
	p.fits(bytes.Count(text, []byte("\n{")), 0) // refuses oversized JSON Lines unread
	for p.peek(); p.err == nil && p.at < len(text); p.peek() {
		if p.take('[') {
			p.items(']', p.row)
		} else {
			p.row()
		}
		p.take(',')
	}
	return p.finish(options.Decimal, point)
}

// ParseUnder loads the objects listed under one key of a JSON object, as in {"results": […]}, or of each of several
// such objects. The other keys are ignored.
func ParseUnder(file string, text []byte, key string, options Options) (*Table, error) {
	p := jsonParser{Builder: newBuilder(file, options), text: text, line: 1}
	for p.peek(); p.err == nil && p.at < len(text); p.peek() {
		if !p.take('{') {
			p.fail("an object with the key " + quote(key))
		}
		p.items('}', func() {
			if string(p.key()) == key && p.take('[') {
				p.items(']', p.row)
			} else {
				p.value(1, false)
			}
		})
	}
	return p.finish(options.Decimal, point)
}

func (p *jsonParser) currentLine() int {
	at := max(min(p.at, len(p.text)), p.counted)
	p.line, p.counted = p.line+bytes.Count(p.text[p.counted:at], []byte("\n")), at
	return p.line
}

func (p *jsonParser) fail(wanted string) {
	switch {
	case p.err != nil:
	case p.at >= len(p.text):
		p.err = diag.At(p.file, p.currentLine(), "the JSON ends where %s should follow; the file was cut short", wanted)
	default:
		found, _, _ := bytes.Cut(p.text[p.at:min(p.at+20, len(p.text))], []byte("\n"))
		p.err = diag.At(p.file, p.currentLine(), "this is not valid JSON: expected %s, found %s", wanted, quote(string(found)))
	}
}

// peek skips space and comments, and gives the next byte, or 0 at the end.
func (p *jsonParser) peek() byte {
	for p.at < len(p.text) {
		switch c, rest := p.text[p.at], p.text[p.at:]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			p.at++
		case (c == '#' || c == '/' || c == '`') && startsComment(rest):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			p.at += len(comment)
		case c == 0xef && bytes.HasPrefix(rest, []byte("\ufeff")): // left by joining files
			p.at += len("\ufeff")
		default:
			return c
		}
	}
	return 0
}

func (p *jsonParser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

// items reads up to the closing bracket. A comma after the last item is accepted.
func (p *jsonParser) items(closing byte, item func()) {
	for p.err == nil && !p.take(closing) {
		if item(); !p.take(',') && p.peek() != closing {
			p.fail("a comma or " + string(closing))
		}
	}
}

func (p *jsonParser) row() {
	if !p.take('{') {
		p.fail(`an object such as {"name": 1} for each row`)
		return
	}
	p.Row(p.currentLine())
	p.field = 0
	p.object(1, true)
}

// object reads the members after an opening brace, and with keep makes cells of them.
func (p *jsonParser) object(depth int, keep bool) {
	prefix := len(p.path)
	p.items('}', func() {
		p.path = append(p.path[:prefix], p.key()...)
		p.value(depth, keep)
	})
	p.path = p.path[:prefix]
}

func (p *jsonParser) key() []byte {
	if p.peek() != '"' {
		p.fail("a key in double quotes")
		return nil
	}
	key := p.quoted()
	if !p.take(':') {
		p.fail("a colon")
	}
	return key
}

func (p *jsonParser) value(depth int, keep bool) {
	const longestName = 4096
	if depth > MaxNesting || len(p.path) > longestName {
		p.err = diag.At(p.file, p.currentLine(), "the JSON is nested past the limit of %d levels, or %d bytes of keys", MaxNesting, longestName)
		return
	}
	var cell []byte
	bare := false
	switch p.peek() {
	case '{':
		p.at++
		p.path = append(p.path, '.')
		p.object(depth+1, keep)
		p.path = p.path[:len(p.path)-1]
		return
	case '[':
		start := p.at
		p.at++
		p.items(']', func() { p.value(depth+1, false) })
		cell = p.text[start:p.at]
	case '"':
		cell = trim(p.quoted())
	default:
		cell, bare = p.bare(), true
	}
	if keep && p.err == nil {
		column := p.pathColumn()
		if column != nil && len(column.ends) == p.table.rows && !slices.Contains(p.table.Twins, column.Name) {
			p.table.Twins = append(p.table.Twins, column.Name)
		}
		// JSON's own numbers have a decimal point, whatever its strings or the author say.
		if p.set(column, cell); bare && column != nil && column.marks == nil && bytes.IndexByte(cell, '.') >= 0 {
			column.marks = []mark{point}
		}
	}
}

func (p *jsonParser) pathColumn() *Column {
	if p.field == len(p.order) {
		p.order = append(p.order, nil)
	}
	if column := p.order[p.field]; column == nil || column.Name != string(p.path) {
		if p.order[p.field] = p.byName[string(p.path)]; p.order[p.field] == nil {
			p.order[p.field] = p.column(string(p.path))
		}
	}
	p.field++
	return p.order[p.field-1]
}

func (p *jsonParser) quoted() []byte {
	start, escaped := p.at, false
	for end := start + 1; end < len(p.text) && p.text[end] != '\n'; end++ {
		switch p.text[end] {
		case '\\':
			escaped = true
			end++
		case '"':
			if !escaped {
				p.at = end + 1
				return p.text[start+1 : end]
			}
			var text string
			if json.Unmarshal(p.text[start:end+1], &text) != nil {
				p.fail(`text in which each backslash is written \\`)
			}
			p.at = end + 1
			return composed(WithoutColours([]byte(text))) // the escapes hid both from Parse
		}
	}
	p.fail("text with a closing quote")
	return nil
}

// bare reads a number, true, false, null, or a spelling of NaN or infinity.
func (p *jsonParser) bare() []byte {
	end := p.at
	for ; end < len(p.text); end++ {
		if c := p.text[end]; c <= ' ' || c == ',' || c == '}' || c == ']' {
			break
		}
	}
	word := p.text[p.at:end]
	switch string(word) {
	case "null":
		word = nil
	case "true", "false", "True", "False":
	default:
		var space numeralSpace
		if _, ok := readNumeral(word, &space); !ok {
			if _, outcome := parseWord(word); outcome == notNumber || len(word) == 0 {
				p.fail("a value")
			}
		}
	}
	p.at = end
	return word
}
