package logs

import (
	"bytes"
	"io"
	"math"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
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
	// end, if set, makes the final corrections to the run.
	end func(p *parser, run *Run)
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

	// The state of the text being read.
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

func hash(text []byte) (sum uint32) {
	const enough = 48
	for _, c := range text[:min(len(text), enough)] {
		sum = sum*31 + uint32(c)
	}
	return sum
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

// noteMemory notes the MiB that follow two marks, each as often as the line has it.
func (p *parser) noteMemory(line []byte, allocated, reserved string) {
	for mark, peak := range map[string]*float64{allocated: &p.run.AllocatedGiB, reserved: &p.run.ReservedGiB} {
		for _, after := range bytes.Split(line, []byte(mark))[1:] {
			if mebibytes := numberAfter(after, ""); series.IsFinite(mebibytes) {
				*peak = max(*peak, mebibytes/1024)
			}
		}
	}
}

func contains(line []byte, text string) bool { return bytes.Contains(line, []byte(text)) }
func index(line []byte, text string) int     { return bytes.Index(line, []byte(text)) }
