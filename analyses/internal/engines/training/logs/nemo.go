package logs

import (
	"bytes"
	"math"
	"slices"
)

// nemo reads both its plain lines and its progress bar.
var nemo = &dialect{
	// Lightning's own "loss" in the bar is a mean over the last steps.
	title: "NeMo", own: map[string]string{"loss": "running loss"}, marks: []string{"reduced_train_loss", "Training epoch "},
	resembles: func(line []byte) bool { return contains(line, "Training epoch ") && contains(line, ", iteration ") },
	find:      findNeMo, read: readNeMo, notes: nemoNotes,
	end: func(p *parser, run *Run) {
		run.timeByStopwatch(run.remove(barTime))
		run.Rounded = run.Rounded || p.bfloat.hidesSteps && !p.bfloat.isRuledOut
	},
}

func findNeMo(line []byte) int {
	at := index(line, "reduced_train_loss")
	if at < 0 || !contains(line, " global_step") {
		return -1
	}
	if start := index(line[:at], "Training epoch "); start >= 0 {
		return start
	}
	start := bytes.LastIndexByte(line[:at], '[')
	if counter := bytes.LastIndexByte(line[:max(0, start)], '|'); counter >= 0 && start-counter < len("| 1000000000/1000000000 [") {
		return counter
	}
	return start
}

func readNeMo(p *parser, text []byte) (rest []byte) {
	separator := byte(',')
	if startsWith(text, "Training") {
		separator = '|'
	}
	head, fields, _ := bytes.Cut(text, []byte{separator})
	rest = p.readFields(fields, separator)
	p.require(p.hasLoss())
	p.dropRepeatedEvaluation()
	if separator == ',' {
		p.correctByBar(head, fields[:len(fields)-len(rest)])
	}
	return rest
}

// correctByBar undoes the rounding of the step, since the bar prints its own count in full. tqdm prints 123456.0 as 1.23e+5.
// On AWS Neuron the step is also a bfloat16, which is possible until the log has a step that a bfloat16 cannot hold.
func (p *parser) correctByBar(head, fields []byte) {
	r := &p.record
	digitSlack, bitSlack := roundingOf(fields, " global_step="), 0.0
	if spacing := bfloatSpacing(r.step); spacing > 1 && !p.bfloat.isRuledOut {
		if p.bfloat.isRuledOut = math.IsNaN(digitSlack) && math.Mod(r.step, spacing) != 0; !p.bfloat.isRuledOut {
			bitSlack = spacing / 2
		}
	}
	if bitSlack > 0 || !math.IsNaN(roundingOf(fields, "consumed_samples=")) {
		r.cells = slices.DeleteFunc(r.cells, func(c cell) bool { return p.run.Columns[c.column].Metric == Samples })
	}
	bar, ok := readBar(head, bytes.IndexByte(head, '<'))
	switch {
	case !ok:
		return
	case !math.IsNaN(digitSlack):
		r.step = p.unrounded(r.step, digitSlack+bitSlack, bar.step, &p.run.Rounded)
	case bitSlack > 0:
		r.step = p.unrounded(r.step, bitSlack, bar.step, &p.bfloat.hidesSteps)
	case r.step != p.last && isStep(r.step):
		p.barLead = bar.step - 1 - r.step
	}
	// The bar is drawn again with the same numbers during the next step.
	if p.bar = bar; r.step != p.last {
		r.cells = append(r.cells, cell{p.column(barTime), bar.seconds})
	}
}

// bfloatSpacing gives the distance between the bfloat16 values near a number.
func bfloatSpacing(number float64) float64 {
	const bits = 8
	_, exponent := math.Frexp(number)
	return math.Ldexp(1, exponent-bits)
}

// unrounded gives the step that a bar's count stands for. The count is ahead by one, and by more where it includes validation.
// It sets failed if the count is of no use.
func (p *parser) unrounded(printed, slack, count float64, failed *bool) float64 {
	step := count - 1 - p.barLead
	if math.Abs(step-printed) > slack+1 {
		step = count - 1
	}
	if math.Abs(step-printed) > slack+1 {
		step, *failed = printed, true
	}
	// Jobs resume at round steps, and some bars show a step's numbers only with the next count.
	if p.launched && step == printed+1 {
		step, p.barLead = printed, count-1-printed
	}
	if step = min(step, math.Floor(printed+slack)); step < p.last && p.last <= printed+slack && !p.launched && (*failed || count >= p.bar.step) {
		return p.last // it is no restart
	}
	return step
}

// roundingOf gives the most by which a field that is cut to three digits can be wrong, or NaN if it is printed in full.
func roundingOf(fields []byte, name string) float64 {
	_, text, _ := bytes.Cut(fields, []byte(name))
	_, length := number(text)
	return math.Pow(10, numberAfter(text[:length], "e+")-2) / 2
}

// dropRepeatedEvaluation keeps only changed values, since NeMo prints the last validation loss with every step.
func (p *parser) dropRepeatedEvaluation() {
	at := slices.IndexFunc(p.record.cells, func(c cell) bool { return p.run.Columns[c.column].Metric == EvalLoss })
	if at < 0 {
		return
	}
	value := p.record.cells[at].value
	if value == p.lastEvaluation {
		p.record.cells = slices.Delete(p.record.cells, at, at+1)
	}
	p.lastEvaluation = value
}

var nemoNotes = []note{{"GLOBAL_RANK", func(p *parser, line []byte) {
	if _, member, ok := bytes.Cut(line, []byte("MEMBER: ")); ok {
		p.set("gpus", numberAfter(member, "/"))
		p.launched = true
	}
}}}

// dlLogger reads NeMo's lines of JSON.
var dlLogger = &dialect{
	title: "NeMo (DLLogger)", marks: []string{"DLLL {"}, notes: nemoNotes,
	find: func(line []byte) int { return index(line, "DLLL {") },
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
		case p.verdict != isTraining || p.hasLoss():
		case isStep(p.record.step):
			p.verdict = isEvaluation
		default:
			p.verdict = isNoStep
		}
		return nil
	},
}
