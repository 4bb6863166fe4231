package logs

import (
	"bytes"
	"math"
	"unicode"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// A field is a place in a step's line.
type field struct {
	name   string
	column int
}

// Columns of a field that are not the builder's.
const (
	noColumn   = -1
	stepColumn = -2
	timeColumn = -3
)

// readFields reads "name: value" or "name=value" between separators, up to the text of another step.
func (p *parser) readFields(text []byte, separator byte) (rest []byte) {
	if p.readAlike(text) {
		return nil
	}
	if rest = p.readNamed(text, separator); len(rest) == 0 {
		p.learnLayout(text)
	}
	return rest
}

func (p *parser) readNamed(text []byte, separator byte) (rest []byte) {
	for len(text) > 0 {
		if text = p.readUsual(text, separator); len(text) == 0 {
			break
		}
		value, known := p.expected(text)
		end := bytes.IndexByte(value, separator)
		if end < 0 {
			end = len(value)
		}
		if !known {
			if p.count > 0 && p.find(text) >= 0 && p.find(text) < end {
				return text
			}
			colon := bytes.IndexAny(text[:end], ":=")
			if colon < 0 && separator == '|' && end < len(text) {
				colon = beforeLastNumber(text[:end])
			}
			if colon < 0 {
				text = text[min(end+1, len(text)):]
				continue
			}
			p.learn(text[:colon+1])
			value, end = text[colon+1:], end-colon-1
		}
		isLoss := p.fields[p.count].column == p.loss && p.loss >= 0
		after := p.put(value[:end])
		p.require(!isLoss || separator != '|' || !bytes.ContainsFunc(after, unicode.IsLetter)) // other output has cut into it
		if len(after) > len(" GiB)}]") {                                                       // another rank's line goes on from here
			if next := value[end-len(after):]; p.find(next) >= 0 {
				return next
			}
		}
		if end == len(value) && len(after) == 0 {
			p.tail = skipSpaces(value)
		}
		text = value[min(end+1, len(value)):]
	}
	return nil
}

// beforeLastNumber finds the space in "lm loss 7.1E+00", as the first versions of Megatron write a field, or gives -1.
func beforeLastNumber(text []byte) int {
	text = bytes.TrimRight(text, " ")
	space := bytes.LastIndexByte(text, ' ')
	if _, length := number(text[space+1:]); length == 0 || space+1+length < len(text) || space < 1 || !isLetter(text[space-1]) {
		return -1
	}
	return space
}

// readUsual reads fields for as long as they have the last step's names and a plain number, as nearly all do.
func (p *parser) readUsual(text []byte, separator byte) (rest []byte) {
	at, count, cells := 0, p.count, p.record.cells
	for ; count < len(p.fields); count++ {
		f := &p.fields[count]
		if !startsWith(text[at:], f.name) {
			break
		}
		start := afterPadding(text, at+len(f.name))
		value, length := number(text[start:])
		end := afterPadding(text, start+length)
		if length == 0 || end == len(text) || text[end] != separator {
			break
		}
		if at = end + 1; f.column >= 0 {
			cells = append(cells, cell{f.column, value})
		} else {
			p.place(f.column, value)
		}
	}
	p.count, p.record.cells = count, cells
	return text[at:]
}

// afterPadding skips spaces and the quotes around a number.
func afterPadding(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\'') {
		at++
	}
	return at
}

// expected cuts off the name that the last step had in this place.
func (p *parser) expected(text []byte) (rest []byte, ok bool) {
	if p.count < len(p.fields) && startsWith(text, p.fields[p.count].name) {
		return text[len(p.fields[p.count].name):], true
	}
	return text, false
}

// learn notes the name in the next place, as it was written.
func (p *parser) learn(written []byte) {
	const longest = 60
	f, name := field{name: string(written), column: noColumn}, bytes.Trim(written, ` :={'"`)
	isPlain := len(name) > 0 && len(name) <= longest && isLetter(name[0]) && !bytes.ContainsFunc(name, func(r rune) bool {
		return r > 'z' || !isLetter(byte(r)) && !isDigit(byte(r)) && !bytes.ContainsRune([]byte(" _-/()%@."), r)
	})
	switch {
	case string(name) == "global_step" || string(name) == "step" || string(name) == "global_step/max_steps":
		f.column = stepColumn
	case string(name) == "timestamp":
		f.column = timeColumn
	case isPlain:
		f.column = p.column(string(name))
	}
	if p.count == len(p.fields) {
		p.fields = append(p.fields, f)
	}
	p.fields[p.count] = f
}

// put reads the value of the next field, and gives the text after its number.
func (p *parser) put(text []byte) (after []byte) {
	value, after, sound := quantity(text)
	p.store(value, sound)
	return after
}

func (p *parser) store(value float64, sound bool) {
	column := p.fields[p.count].column
	switch p.count++; {
	case column < 0:
		p.place(column, value)
	case !sound && (column == p.loss || column == p.stepTime):
		p.verdict = isUnreadable
	case !math.IsNaN(value):
		p.record.cells = append(p.record.cells, cell{column, value})
	}
}

// place takes the value of a field that has no column of the builder's.
func (p *parser) place(column int, value float64) {
	if column == stepColumn {
		p.record.step = value
	} else if column == timeColumn && finite.Is(value) {
		p.record.time = toMillis(value)
	}
}
