package logs

import (
	"bytes"
	"math"
	"regexp"
	"slices"
)

var torchtitan = &dialect{
	title: "torchtitan", own: titanNames, marks: []string{"step: "}, find: findTitan, read: readTitan,
	resembles: func(line []byte) bool { return contains(line, "step: ") && contains(line, "  loss:") },
	notes: []note{
		{"device mesh with ", func(p *parser, line []byte) { p.noteMesh(line[index(line, "device mesh with "):]) }},
		{"local batch size ", func(p *parser, line []byte) {
			if contains(line, "sequence length ") {
				p.set("seq_len", numberAfter(line, "sequence length "))
				p.set("global_batch", numberAfter(line, "global batch size "))
				p.launched = true
			}
		}},
	},
}

// Colour codes that have lost their escape character, as they do when a log is pasted or passes through syslog.
var strayColour = regexp.MustCompile(`(?:\^\[|␛|#033|\\x1b|\\033|\\u001b|\x{fffd})?\[[0-9;]+m`)

func findTitan(line []byte) int {
	at := index(line, "step: ")
	if at < 0 || at > 0 && line[at-1] == '_' || !contains(line[at:], "loss: ") || !contains(line[at:], "GiB") {
		return -1
	}
	if bytes.HasSuffix(line[:at], []byte("validate ")) {
		return at - len("validate ")
	}
	return at
}

func readTitan(p *parser, text []byte) (rest []byte) {
	text, isValidation := bytes.CutPrefix(text, []byte("validate "))
	if bytes.IndexByte(text, '[') >= 0 {
		text = strayColour.ReplaceAll(text, nil)
	}
	if isValidation {
		p.evaluated(numberAfter(text, "step:"), numberAfter(text, "loss:"))
		p.verdict = isNoStep
		return nil
	}
	if !p.readAlike(text) {
		if rest = p.readSpaced(text); len(rest) == 0 {
			p.learnLayout(text)
		}
	}
	p.require(p.hasLoss() && p.has(Reserved))
	// A pipeline stage without the loss prints -1, or the sum of several ranks' -1.
	if p.record.value(p.loss) < 0 && p.verdict == isTraining {
		p.run.Placeholders++
		p.record.cells = slices.DeleteFunc(p.record.cells, func(c cell) bool { return c.column == p.loss })
	}
	return rest
}

// readSpaced reads fields that are separated only by spaces.
func (p *parser) readSpaced(text []byte) (rest []byte) {
	for text = skipSpaces(text); len(text) > 0; text = skipSpaces(text) {
		value, known := p.expected(text)
		if !known {
			colon := bytes.IndexByte(text, ':')
			if colon < 0 || bytes.ContainsAny(text[:colon], " [") || p.count > 0 && string(text[:colon]) == "step" {
				break
			}
			p.learn(text[:colon+1])
			value = text[colon+1:]
		}
		text = p.putGrouped(skipSpaces(value))
	}
	return text
}

// putGrouped is put for a value such as "3,317" or "13.38GiB(42.66%)".
func (p *parser) putGrouped(text []byte) (rest []byte) {
	if value, length := number(text); length > 0 && length < len(text) && text[length] == ' ' {
		p.store(value, true)
		return text[length:]
	}
	var room [40]byte
	plain, end := room[:0], 0
	for ; end < len(text) && text[end] != ' ' && text[end] != '[' && (end == 0 || text[end-1] != '%' || text[end] == ')'); end++ {
		if text[end] != ',' {
			plain = append(plain, text[end])
		}
	}
	value, after, sound := quantity(plain)
	if p.store(value, sound); end == len(text) && len(after) == 0 {
		p.tail = text
	}
	return text[end:]
}

var (
	namedSize = regexp.MustCompile(`(\w+)=(\d+)`)
	sizeList  = regexp.MustCompile(`\[([^\]]*)\], \[([\d, ]+)\]`)
)

// noteMesh reads "pp=1, dp_shard=4, tp=2" or, from older versions, "['dp_shard', 'tp'], [4, 2]".
func (p *parser) noteMesh(text []byte) {
	sizes, gpus := map[string]float64{"tp": 1, "pp": 1, "cp": 1}, 1.0
	add := func(name, digits []byte) {
		size, _ := number(skipSpaces(digits))
		if sizes[string(name)] = size; string(name) != "ep" && string(name) != "etp" { // experts use the same GPUs
			gpus *= size
		}
	}
	if lists := sizeList.FindSubmatch(text); lists != nil {
		names, numbers := bytes.Split(lists[1], []byte(",")), bytes.Split(lists[2], []byte(","))
		for i := range min(len(names), len(numbers)) {
			add(bytes.Trim(names[i], " '"), numbers[i])
		}
	} else if pairs := namedSize.FindAllSubmatch(text, -1); pairs != nil {
		for _, pair := range pairs {
			add(pair[1], pair[2])
		}
	} else {
		gpus = math.NaN()
	}
	if !math.IsNaN(gpus) {
		p.set("gpus", gpus)
		for _, name := range []string{"tp", "pp", "cp", "ep"} {
			p.set(name, sizes[name])
		}
	}
}
