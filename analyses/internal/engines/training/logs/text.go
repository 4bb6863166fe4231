package logs

import (
	"bytes"
	"io"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// A dialect is how one framework prints its steps.
type dialect struct {
	title string
	own   map[string]string // see meaningOf
	// Every line that find or resembles accepts has one of these marks.
	marks []string
	// find gives the start of a step's text in a line, or -1. Nothing is anchored, since launchers add prefixes.
	find func(line []byte) int
	// read takes a step's text into the parser's record, and gives what follows it on the line.
	read func(p *parser, text []byte) (rest []byte)
	// resembles, if set, recognises a damaged step that find does not. It is asked once the dialect is known.
	resembles func(line []byte) bool
	// notes read the other lines, for settings, memory and evaluations. The first whose mark a line has reads it.
	notes []note
	// watch, if set, sees all text that is not a step's.
	watch func(p *parser, text []byte)
	// end, if set, makes the final corrections to the run.
	end func(p *parser, run *Run)
}

type note struct {
	mark string
	read func(p *parser, line []byte)
}

var dialects = []*dialect{megatron, nanotron, maxText, torchtitan, dlLogger, nemo, huggingFace}

// A verdict is the result of reading a step's text.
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

	// The bits of its marks in the sieve.
	stepMarks, allMarks markSet
	noteMarks           []markSet

	// The state of the text being read.
	record  record
	verdict verdict
	count   int    // of its fields
	tail    []byte // the last value, if the line ends with it

	fields []field // by position, as in the last step, which saves looking up their names
	layout layout
	usual  struct{ count, tailDigits int }
	stamp  struct{ step, time float64 } // from a line that comes before its step's

	bar            progressBar
	barLead        float64                               // how far its count is ahead of the steps
	bfloat         struct{ isRuledOut, hidesSteps bool } // see correctByBar
	nextTFLOPS     float64                               // from a line that comes before its step's, or 0
	dict           *dictColumns
	lastEvaluation float64
	numbered       bool // the dicts have a step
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
	marks, wasStep := sieveOf(parsers), false
	err := eachLine(from, func(line []byte, number int, ended bool) {
		if wasStep { // then most often this line is one too
			if wasStep = parsers[0].takeSteps(line, number, ended); wasStep {
				return
			}
		}
		found := marks.find(line)
		for i, p := range parsers {
			if found&p.allMarks == 0 && p.watch == nil {
				continue
			}
			if found&p.stepMarks == 0 || !p.takeSteps(line, number, ended) {
				p.takeOther(line, found, number, ended)
			} else if wasStep = !math.IsNaN(p.last); wasStep && len(parsers) > 1 {
				parsers = parsers[i : i+1]
				marks = sieveOf(parsers)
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

// sieveOf gives a sieve with the marks of some parsers, and tells them their bits.
func sieveOf(parsers []*parser) *sieve {
	s := &sieve{}
	for _, p := range parsers {
		p.stepMarks, p.noteMarks = 0, nil
		for _, mark := range p.marks {
			p.stepMarks |= s.add(mark)
		}
		p.allMarks = p.stepMarks
		for i, n := range p.notes {
			p.noteMarks = append(p.noteMarks, s.add(n.mark))
			p.allMarks |= p.noteMarks[i]
		}
	}
	return s
}

// takeOther reads a line that has no step.
func (p *parser) takeOther(line []byte, found markSet, number int, ended bool) {
	switch {
	case p.watch != nil:
		p.watch(p, line)
	case found&p.stepMarks == 0 || p.resembles == nil || math.IsNaN(p.last) || !p.resembles(line):
		if at := slices.IndexFunc(p.noteMarks, func(bit markSet) bool { return found&bit != 0 }); at >= 0 {
			p.notes[at].read(p, line)
		}
	case ended:
		p.file.unread(number)
	default:
		p.file.Cut = true
	}
}

// takeSteps reads the steps of a line, and reports whether it has any. Several ranks may share it.
func (p *parser) takeSteps(line []byte, number int, ended bool) bool {
	at := p.find(line)
	if at < 0 {
		return false
	}
	for ; at >= 0; at = p.find(line) {
		r := &p.record
		r.step, r.cells, p.verdict, p.count, p.tail = math.NaN(), r.cells[:0], isTraining, 0, nil
		if r.time, r.writer = p.clock.read(line[:at]); p.watch != nil && at > 0 {
			p.watch(p, line[:at])
		}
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
			break
		}
	}
	return true
}

// isCut decides whether a last line without a line end is incomplete, by comparing it with the step before it. Part of
// a number would be a wrong number.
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

// value returns a metric's value in the text being read, or NaN.
func (p *parser) value(metric Metric) float64 {
	for _, c := range p.record.cells {
		if c.column >= 0 && p.run.Columns[c.column].Metric == metric {
			return c.value
		}
	}
	return math.NaN()
}

func (p *parser) has(metric Metric) bool { return !math.IsNaN(p.value(metric)) }

// hasLoss reports whether the text being read has the training loss, not only a part of it such as an auxiliary loss.
func (p *parser) hasLoss() bool { return !math.IsNaN(p.record.value(p.loss)) }

// require marks the text being read as unreadable unless a condition holds.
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

// Units of memory, in GiB.
const mebibyte, gigabyte = 1.0 / 1024, 1e9 / (1 << 30)

// noteMemory notes the sizes that follow two marks, each as often as the line has it.
func (p *parser) noteMemory(line []byte, allocated, reserved string, unit float64) {
	for mark, peak := range map[string]*float64{allocated: &p.run.AllocatedGiB, reserved: &p.run.ReservedGiB} {
		for _, after := range bytes.Split(line, []byte(mark))[1:] {
			if size := numberAfter(after, ""); finite.Is(size) {
				*peak = max(*peak, size*unit)
			}
		}
	}
}

func startsWith(line []byte, text string) bool {
	return len(line) >= len(text) && string(line[:len(text)]) == text
}

func contains(line []byte, text string) bool { return bytes.Contains(line, []byte(text)) }
func index(line []byte, text string) int     { return bytes.Index(line, []byte(text)) }
