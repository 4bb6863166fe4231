package logs

import (
	"bytes"
	"math"
)

// The dialects that need only a few lines each.

var nanotron = &dialect{
	// Its batch size is in sequences in some versions, and in tokens in others.
	title: "nanotron", own: map[string]string{"global_batch_size": "batch"},
	find: func(line []byte) int { return findCounter(line, "iteration: ") },
	read: func(p *parser, text []byte) []byte {
		step, fields, _ := counter(text[len("iteration: "):])
		rest := p.readFields(fields, '|')
		p.record.step = step
		p.require(p.has(Loss))
		return rest
	},
	note: func(p *parser, line []byte) {
		if contains(line, "Peak reserved") {
			p.noteMemory(line, "Peak allocated", "Peak reserved")
		} else if contains(line, "[Start training]") {
			p.set("micro_batch", numberAfter(line, "mbs"))
			p.set("seq_len", numberAfter(line, "sequence_length"))
			p.launched = true
		}
	},
}

var maxText = &dialect{
	title: "MaxText", own: map[string]string{"seconds": "step_time_s"},
	find: func(line []byte) int {
		at := index(line, "completed step: ")
		if at < 0 || !contains(line[at:], ",") {
			return -1
		}
		return at
	},
	read: func(p *parser, text []byte) []byte {
		rest := p.readFields(text[len("completed "):], ',')
		p.require(p.has(Loss))
		return rest
	},
	note: func(p *parser, line []byte) {
		switch {
		case contains(line, "Config param "):
			p.set("seq_len", numberAfter(line, "param max_target_length"))
			p.set("global_batch", numberAfter(line, "param global_batch_size_to_train_on:"))
		case contains(line, "Num_devices"):
			p.set("gpus", numberAfter(line, "Num_devices"))
			p.launched = true
		case contains(line, "eval after train step"):
			p.evaluated(numberAfter(line, "train step"), numberAfter(line, " loss="))
		case contains(line, "eval metrics after step"):
			p.evaluated(numberAfter(line, "after step"), numberAfter(line, " loss="))
		}
	},
}

// nemo reads both its plain lines and its progress bar.
var nemo = &dialect{
	title:     "NeMo",
	resembles: func(line []byte) bool { return contains(line, "Training epoch ") && contains(line, ", iteration ") },
	find: func(line []byte) int {
		at := index(line, "reduced_train_loss")
		if at < 0 || !contains(line, " global_step") {
			return -1
		}
		if start := index(line[:at], "Training epoch "); start >= 0 {
			return start
		}
		return bytes.LastIndexByte(line[:at], '[')
	},
	read: func(p *parser, text []byte) (rest []byte) {
		separator := byte('|')
		if text[0] == '[' {
			separator = ','
		}
		_, fields, _ := bytes.Cut(text, []byte{separator})
		rest = p.readFields(fields, separator)
		p.require(p.has(Loss))
		p.dropRepeatedEvaluation()
		return rest
	},
	note: noteNeMo,
}

// dropRepeatedEvaluation keeps only changed values, since NeMo prints the last validation loss with every step.
func (p *parser) dropRepeatedEvaluation() {
	for i, c := range p.record.cells {
		if p.run.Columns[c.column].Metric == EvalLoss {
			if c.value == p.lastEvaluation {
				p.record.cells[i].value = math.NaN()
			}
			p.lastEvaluation = c.value
			return
		}
	}
}

func noteNeMo(p *parser, line []byte) {
	if contains(line, "GLOBAL_RANK") {
		if _, member, ok := bytes.Cut(line, []byte("MEMBER: ")); ok {
			p.set("gpus", numberAfter(member, "/"))
			p.launched = true
		}
	}
}

// dlLogger reads NeMo's lines of JSON.
var dlLogger = &dialect{
	title: "NeMo (DLLogger)",
	find:  func(line []byte) int { return index(line, "DLLL {") },
	read: func(p *parser, text []byte) []byte {
		about, data, _ := bytes.Cut(text[len("DLLL "):], []byte(`"data": {`))
		if contains(about, `"PARAMETER"`) {
			for _, name := range settingNames {
				p.set(megatronSettings[name], numberAfter(data, `"cfg/`+name+`"`))
			}
			p.verdict, p.launched = isNoStep, true
			return nil
		}
		p.record.step, p.record.time = numberAfter(about, `"step"`), toMillis(numberAfter(about, `"timestamp"`))
		p.readFields(data, ',')
		switch p.require(contains(data, "}}")); {
		case p.verdict != isTraining || p.has(Loss):
		case isStep(p.record.step):
			p.verdict = isEvaluation
		default:
			p.verdict = isNoStep
		}
		return nil
	},
	note: noteNeMo,
}
