package logs

// The dialects that need only a few lines each.

var nanotron = &dialect{
	// Its batch size is in sequences in some versions, and in tokens in others.
	title: "nanotron", own: map[string]string{"global_batch_size": "batch"}, marks: []string{"iteration: "},
	find:      func(line []byte) int { return findCounter(line, ":") },
	resembles: func(line []byte) bool { return contains(line, "iteration: ") && contains(line, "| consumed_tokens") },
	read: func(p *parser, text []byte) []byte {
		rest := p.readCounted(text)
		p.require(p.hasLoss())
		return rest
	},
	notes: []note{
		{"Peak reserved", func(p *parser, line []byte) { p.noteMemory(line, "Peak allocated", "Peak reserved", mebibyte) }},
		{"[Start training]", func(p *parser, line []byte) {
			p.set("micro_batch", numberAfter(line, "mbs"))
			p.set("seq_len", numberAfter(line, "sequence_length"))
			p.launched = true
		}},
	},
}

// MaxText prints no time for the steps at which its profiler starts and stops.
var maxTextSteps = []string{"completed step: ", "completed profiler activation/deactivation step: "}

var maxText = &dialect{
	title: "MaxText", own: map[string]string{"seconds": "step_time_s", "TFLOP/s": "tflops_per_gpu"}, marks: maxTextSteps,
	resembles: func(line []byte) bool { return contains(line, maxTextSteps[0]) },
	find: func(line []byte) int {
		for _, mark := range maxTextSteps {
			if at := index(line, mark); at >= 0 && contains(line[at:], ",") {
				return at
			}
		}
		return -1
	},
	read: func(p *parser, text []byte) []byte {
		rest := p.readFields(text[index(text, "step: "):], ',')
		p.require(p.hasLoss())
		return rest
	},
	notes: []note{
		{"Config param ", func(p *parser, line []byte) {
			p.set("seq_len", numberAfter(line, "param max_target_length"))
			p.set("global_batch", numberAfter(line, "param global_batch_size_to_train_on:"))
		}},
		{"Num_devices", func(p *parser, line []byte) {
			p.set("gpus", numberAfter(line, "Num_devices"))
			p.launched = true
		}},
		maxTextEvaluation("eval after train step"), maxTextEvaluation("eval metrics after step"), maxTextEvaluation("average loss after step"),
	},
}

func maxTextEvaluation(mark string) note {
	return note{mark, func(p *parser, line []byte) { p.evaluated(numberAfter(line, mark), numberAfter(line, "loss=")) }}
}
