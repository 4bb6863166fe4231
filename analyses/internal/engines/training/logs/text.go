package logs

import (
	"bytes"
	"io"
	"math"
	"unicode"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// A dialect is how one framework prints its steps.
type dialect struct {
	title string
	own   map[string]string // see meaningOf
	// find gives the start of a step's text in a line, or -1. Nothing is anchored, since launchers add prefixes.
	find func(line []byte) int
	// read takes a step's text into the parser's record, and gives what follows it on the line.
	read func(p *parser, text []byte) (rest []byte)
	// resembles, if set, recognises a damaged step that find does not. It is asked once the dialect is known.
	resembles func(line []byte) bool
	// note reads any other line, for settings, memory and evaluations.
	note func(p *parser, line []byte)
	// end, if set, has the last word on the run.
	end func(p *parser, run *Run)
}

var dialects = []*dialect{megatron, nanotron, maxText, torchtitan, dlLogger, nemo, huggingFace}

// A verdict is what became of a step's text.
type verdict int

const (
	isTraining verdict = iota
	isEvaluation
	isUnreadable
	isNoStep
)

// A parser reads a log as one dialect.
type parser struct {
	*dialect
	*builder
	file  File
	clock clock

	// Of the text in hand.
	record  record
	verdict verdict
	count   int    // of its fields
	tail    []byte // the last value, if the line ends with it

	fields []field // by position, as in the last step, which saves looking up their names
	usual  struct{ count, tailDigits int }
	stamp  struct{ step, time float64 } // from a line that comes before its step's
	bar    progressBar

	lastEvaluation float64
	numbered       bool // the dicts have a step
}

type field struct {
	name   string
	column int
}

func readText(from io.Reader, head []byte) (*File, error) {
	if len(head) >= 4 && (head[0] >= 0xfe || bytes.IndexByte(head[:4], 0) >= 0) { // UTF-16; the steps of any other text are ASCII
		from = textfile.NewReader(from)
	}
	var parsers []*parser
	for _, d := range dialects {
		p := &parser{dialect: d, builder: newBuilder(d.title, d.own, shortWindow)}
		p.stamp.step = math.NaN()
		parsers = append(parsers, p)
	}
	// Every dialect is tried until one reads a step. Jobs that print two print each step twice.
	err := eachLine(from, func(line []byte, number int, ended bool) {
		for i, p := range parsers {
			if p.take(line, number, ended); !math.IsNaN(p.last) {
				parsers = parsers[i : i+1]
				break
			}
		}
	})
	p := parsers[0]
	for _, other := range parsers {
		if other.file.Unread > p.file.Unread {
			p = other
		}
	}
	if run := p.finish(); run != nil {
		run.Dated = !p.clock.undated
		for _, c := range run.Columns {
			c.From = dataset.FromFormat
		}
		if p.end != nil {
			p.end(p, run)
		}
		p.file.add(run)
	}
	return &p.file, err
}

// take reads a line, which may hold the steps of several ranks.
func (p *parser) take(line []byte, number int, ended bool) {
	at := p.find(line)
	switch {
	case at >= 0:
	case p.resembles == nil || math.IsNaN(p.last) || !p.resembles(line):
		p.note(p, line)
	case ended:
		p.file.unread(number)
	default:
		p.file.Cut = true
	}
	for ; at >= 0; at = p.find(line) {
		r := &p.record
		r.step, r.cells, p.verdict, p.count, p.tail = math.NaN(), r.cells[:0], isTraining, 0, nil
		var writer []byte
		r.time, writer = p.clock.read(line[:at])
		r.writer = hash(writer)
		rest := p.read(p, line[at:])
		if p.verdict < isUnreadable && !isStep(r.step) {
			p.verdict = isUnreadable
		}
		switch {
		case p.verdict == isNoStep:
		case p.verdict == isEvaluation:
			p.attach(r)
		case !ended && (p.verdict == isUnreadable || p.isCut()):
			p.file.Cut = true
		case p.verdict == isUnreadable || !p.train(r):
			p.file.unread(number)
		default:
			p.usual.count, p.usual.tailDigits = p.count, decimals(p.tail)
		}
		if line = rest; len(line) == 0 {
			return
		}
	}
}

// isCut judges a last line without a line end by the step before it. Part of a number would be a wrong number.
func (p *parser) isCut() bool {
	if p.count < p.usual.count {
		return true
	}
	if last := len(p.record.cells) - 1; p.tail != nil && last >= 0 && decimals(p.tail) < p.usual.tailDigits {
		if p.record.cells[last].column == p.loss {
			return true
		}
		p.record.cells = p.record.cells[:last]
	}
	return false
}

// decimals gives the length of a number from its point on, or of all of a whole number.
func decimals(number []byte) int {
	if at := bytes.IndexByte(number, '.'); at >= 0 {
		return 100 + len(number) - at
	}
	return len(number)
}

func hash(text []byte) (sum uint32) {
	const enough = 48
	for _, c := range text[:min(len(text), enough)] {
		sum = sum*31 + uint32(c)
	}
	return sum
}

// Columns of a field that are not the builder's.
const (
	noColumn   = -1
	stepColumn = -2
	timeColumn = -3
)

// readFields reads "name: value" or "name=value" between separators, up to the text of another step.
func (p *parser) readFields(text []byte, separator byte) (rest []byte) {
	for len(text) > 0 {
		value, known := p.expected(text)
		if known { // nearly always a plain number and the separator follow
			digits := skipSpaces(value)
			found, length := number(digits)
			if after := skipSpaces(digits[length:]); length > 0 && len(after) > 0 && after[0] == separator {
				p.store(found, true)
				text = after[1:]
				continue
			}
		}
		end := bytes.IndexByte(value, separator)
		if end < 0 {
			end = len(value)
		}
		if !known {
			if p.count > 0 && p.find(text) >= 0 && p.find(text) < end {
				return text
			}
			colon := bytes.IndexAny(text[:end], ":=")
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

// expected cuts off the name that the last step had in this place.
func (p *parser) expected(text []byte) (rest []byte, ok bool) {
	if p.count < len(p.fields) {
		if name := p.fields[p.count].name; len(text) >= len(name) && string(text[:len(name)]) == name {
			return text[len(name):], true
		}
	}
	return text, false
}

// learn notes the name in the next place, as it was written.
func (p *parser) learn(written []byte) {
	const longest = 60
	f, name := field{string(written), noColumn}, bytes.Trim(written, ` :={'"`)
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
	case column == stepColumn:
		p.record.step = value
	case column == timeColumn && isFinite(value):
		p.record.time = toMillis(value)
	case column < 0:
	case !sound && (column == p.loss || column == p.stepTime):
		p.verdict = isUnreadable
	case !math.IsNaN(value):
		p.record.cells = append(p.record.cells, cell{column, value})
	}
}

// value gives what the text in hand has for a metric, or NaN.
func (p *parser) value(metric Metric) float64 {
	for _, c := range p.record.cells {
		if c.column >= 0 && p.run.Columns[c.column].Metric == metric {
			return c.value
		}
	}
	return math.NaN()
}

func (p *parser) has(metric Metric) bool { return !math.IsNaN(p.value(metric)) }

// require marks the text in hand as unreadable unless a condition holds.
func (p *parser) require(condition bool) {
	if !condition && p.verdict == isTraining {
		p.verdict = isUnreadable
	}
}

// evaluated notes the loss of an evaluation that has a line of its own.
func (p *parser) evaluated(step, loss float64) {
	if isStep(step) && !math.IsNaN(loss) {
		p.attach(&record{step: step, time: math.NaN(), cells: []cell{{p.column("validation loss"), loss}}})
	}
}

// noteMemory notes the MiB that follow two marks, each as often as the line has it.
func (p *parser) noteMemory(line []byte, allocated, reserved string) {
	for mark, peak := range map[string]*float64{allocated: &p.run.AllocatedGiB, reserved: &p.run.ReservedGiB} {
		for _, after := range bytes.Split(line, []byte(mark))[1:] {
			if mebibytes := numberAfter(after, ""); isFinite(mebibytes) {
				*peak = max(*peak, mebibytes/1024)
			}
		}
	}
}

func contains(line []byte, text string) bool { return bytes.Contains(line, []byte(text)) }
func index(line []byte, text string) int     { return bytes.Index(line, []byte(text)) }
