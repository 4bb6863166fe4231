package logs

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"
)

// megatron also reads its descendants: Megatron-DeepSpeed, GPT-NeoX and Megatron Bridge.
var megatron = &dialect{
	title: "Megatron-LM", own: megatronNames, marks: []string{counterWord},
	find:      func(line []byte) int { return findCounter(line, " =") },
	resembles: func(line []byte) bool { return contains(line, "| elapsed time per iteration") },
	read:      readMegatron,
	notes: []note{
		{" .....", noteArgument},
		{"using world size", func(p *parser, line []byte) {
			p.set("gpus", numberAfter(line, "using world size"))
			p.launched = true
		}},
		{", skipped=", func(p *parser, line []byte) { // DeepSpeed dates the step that Megatron prints next
			p.stamp.step = numberAfter(line, " step=")
			p.stamp.time, _ = p.clock.read(line)
		}},
		{"max allocated:", func(p *parser, line []byte) { p.noteMemory(line, "max allocated:", "reserved:", mebibyte) }},
		{" mem-max-allocated-gigabytes", func(p *parser, line []byte) {
			p.noteMemory(line, " mem-max-allocated-gigabytes", " mem-max-reserved-gigabytes", gigabyte)
		}},
		{"TFLOP/s/GPU", func(p *parser, line []byte) { p.nextTFLOPS = numberAfter(line, bridgeRate) }},
		megatronValidation("loss value"), megatronValidation("| LM loss:"),
	},
}

const counterWord = "iteration"

// bridgeRate is Megatron Bridge's name for TFLOP/s, which it prints on a line before the step's.
const bridgeRate = "GPU utilization"

// findCounter finds "iteration N/ M |", with one of some signs after the word.
func findCounter(line []byte, signs string) int {
	for from := 0; ; {
		at := index(line[from:], counterWord)
		if from += at + len(counterWord); at < 0 || from == len(line) {
			return -1
		}
		// NeMo counts the same way within an epoch, after a comma.
		start := from - len(counterWord)
		if _, end := counter(line, from+1); end > 0 && strings.IndexByte(signs, line[from]) >= 0 && !bytes.HasSuffix(line[:start], []byte(", ")) {
			return start
		}
	}
}

// counter reads "N/ M |" from a place in a line. The end is 0 if it is not there.
func counter(line []byte, at int) (step float64, end int) {
	at = afterSpaces(line, at)
	start, whole := at, int64(0)
	for ; at < len(line) && isDigit(line[at]) && whole < 1e17; at++ {
		whole = 10*whole + int64(line[at]-'0')
	}
	if at = afterSpaces(line, at); at == start || at == len(line) || line[at] != '/' {
		return 0, 0
	}
	for at++; at < len(line) && (line[at] == ' ' || isDigit(line[at])); {
		at++
	}
	if at == len(line) || line[at] != '|' {
		return 0, 0
	}
	return float64(whole), at + 1
}

// readCounted reads the text that findCounter found.
func (p *parser) readCounted(text []byte) (rest []byte) {
	step, end := counter(text, len(counterWord)+1)
	rest = p.readFields(text[end:], '|')
	p.record.step = step
	return rest
}

func readMegatron(p *parser, text []byte) (rest []byte) {
	if rest = p.readCounted(text); math.IsNaN(p.record.time) && p.stamp.step == p.record.step {
		p.record.time = p.stamp.time
	}
	switch last, loss := len(p.record.cells)-1, p.record.value(p.loss); {
	case p.tail != nil && last >= 0 && p.record.cells[last].column == p.loss:
		// Every field ends with a bar, so a launcher broke this line, unless all lines are like it.
		p.require(p.count >= p.usual.count)
	case loss == 0 && p.value(Skipped) > 0:
		// The loss is a mean over the steps that were not skipped. If there are none, it is printed as 0.
		p.record.cells = slices.DeleteFunc(p.record.cells, func(c cell) bool { return c.column == p.loss })
	case !math.IsNaN(loss):
	case !p.has(Skipped) && !p.has(LossScale): // both follow the loss
		p.require(false)
	case !(p.value(Skipped) > 0) && !(p.value(NaNSteps) > 0):
		// A loss that is NaN is left out of the line, and the counter of NaNs stays 0.
		p.record.cells = append(p.record.cells, cell{p.column("number of nan iterations"), 1})
	}
	if p.nextTFLOPS > 0 {
		p.record.cells, p.nextTFLOPS = append(p.record.cells, cell{p.column(bridgeRate), p.nextTFLOPS}), 0
	}
	return rest
}

// megatronSettings gives the plan's name for each argument that is kept. NeMo has the same ones.
var megatronSettings = map[string]string{
	"world_size": "gpus", "seq_length": "seq_len", "encoder_seq_length": "seq_len", "global_batch_size": "global_batch", "micro_batch_size": "micro_batch",
	"tensor_model_parallel_size": "tp", "pipeline_model_parallel_size": "pp", "context_parallel_size": "cp", "expert_model_parallel_size": "ep",
	"num_layers": "layers", "hidden_size": "hidden", "num_attention_heads": "heads",
}

var settingNames = slices.Sorted(maps.Keys(megatronSettings))

func noteArgument(p *parser, line []byte) {
	// DeepSpeed's own list of settings has another world_size, that of data parallelism.
	dots := index(line, " .....")
	name := line[bytes.LastIndexByte(line[:dots], ' ')+1 : dots]
	if setting, ok := megatronSettings[string(name)]; ok && !contains(line, "config.py") {
		p.set(setting, numberAfter(line[dots:], ""))
	}
}

// megatronValidation reads the loss that follows a mark.
func megatronValidation(mark string) note {
	return note{mark, func(p *parser, line []byte) {
		about, _, _ := bytes.Cut(line, []byte(mark))
		switch loss := numberAfter(line, mark); {
		case !contains(about, "valid") || contains(about, "test set") || contains(about, "test data"):
		case contains(about, "at the end of training"):
			p.evaluated(p.last, loss)
		default:
			p.evaluated(numberAfter(about, " at iteration"), loss)
		}
	}}
}
