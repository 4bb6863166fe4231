package logs

import (
	"bytes"
	"maps"
	"math"
	"slices"
)

// megatron also reads its descendants: Megatron-DeepSpeed, GPT-NeoX and Megatron Bridge.
var megatron = &dialect{
	title: "Megatron-LM", own: megatronNames,
	find:      func(line []byte) int { return findCounter(line, "iteration ") },
	resembles: func(line []byte) bool { return contains(line, "| elapsed time per iteration") },
	read:      readMegatron, note: noteMegatron,
}

// findCounter finds a mark that is followed by "N/ M |".
func findCounter(line []byte, mark string) int {
	for from := 0; ; {
		at := index(line[from:], mark)
		if at < 0 {
			return -1
		}
		from += at + len(mark)
		// NeMo counts the same way within an epoch, after a comma.
		if _, _, ok := counter(line[from:]); ok && !bytes.HasSuffix(line[:from-len(mark)], []byte(", ")) {
			return from - len(mark)
		}
	}
}

func counter(text []byte) (step float64, fields []byte, ok bool) {
	text = skipSpaces(text)
	step, length := number(text)
	if text = skipSpaces(text[length:]); length == 0 || len(text) == 0 || text[0] != '/' {
		return 0, nil, false
	}
	text = skipSpaces(text[1:])
	_, length = number(text)
	if text = skipSpaces(text[length:]); len(text) == 0 || text[0] != '|' {
		return 0, nil, false
	}
	return step, text[1:], true
}

func readMegatron(p *parser, text []byte) (rest []byte) {
	step, fields, _ := counter(text[len("iteration "):])
	rest = p.readFields(fields, '|')
	if p.record.step = step; math.IsNaN(p.record.time) && p.stamp.step == step {
		p.record.time = p.stamp.time
	}
	switch last := len(p.record.cells) - 1; {
	case p.tail != nil && last >= 0 && p.record.cells[last].column == p.loss:
		// Every field ends with a bar, so a launcher broke this line, unless all lines are like it.
		p.require(p.count >= p.usual.count)
	case p.has(Loss):
	case !p.has(Skipped) && !p.has(LossScale): // both follow the loss
		p.require(false)
	case !(p.value(Skipped) > 0) && !(p.value(NaNSteps) > 0):
		// A loss that is NaN is left out of the line, and the counter of NaNs stays 0.
		p.record.cells = append(p.record.cells, cell{p.column("number of nan iterations"), 1})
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

func noteMegatron(p *parser, line []byte) {
	if dots := index(line, " ..."); dots > 0 {
		// DeepSpeed's own list of settings has another world_size, that of data parallelism.
		name := line[bytes.LastIndexByte(line[:dots], ' ')+1 : dots]
		if setting, ok := megatronSettings[string(name)]; ok && !contains(line, "config.py") {
			p.set(setting, numberAfter(line[dots:], " ..."))
		}
		return
	}
	switch {
	case bytes.IndexByte(line, '|') < 0:
		if contains(line, "using world size") {
			p.set("gpus", numberAfter(line, "using world size"))
			p.launched = true
		} else if contains(line, ", skipped=") { // DeepSpeed dates the step that Megatron prints next
			p.stamp.step = numberAfter(line, " step=")
			p.stamp.time, _ = p.clock.read(line)
		}
	case contains(line, "max allocated"):
		p.noteMemory(line, "max allocated:", "reserved:")
	case contains(line, "validation ") && !contains(line, "test set"):
		p.evaluated(numberAfter(line, " at iteration"), numberAfter(line, "loss value"))
	}
}
