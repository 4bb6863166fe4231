package logs

import (
	"bytes"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/finite"
)

// huggingFace reads the dicts that Trainer prints. They have no step number, so they are counted. At the end they get
// the progress bar's step numbers, if the bar covered all of them.
var huggingFace = &dialect{
	title: "Hugging Face Trainer", marks: []string{"loss': "}, find: findDict, read: readDict, watch: watchBar,
	end: func(p *parser, run *Run) {
		numberByBar(p, run)
		run.timeByStopwatch(run.Named("train_runtime")) // Trainer prints it when it counts tokens
	},
}

// dictColumns are the columns that number the dicts.
type dictColumns struct{ epoch, gradNorm, barStep, barTime int }

const usualDict = "{'loss': "

func findDict(line []byte) int {
	at := index(line, "{'")
	if at < 0 || !startsWith(line[at:], usualDict) && !contains(line[at:], "loss': ") {
		return -1
	}
	return at
}

func readDict(p *parser, text []byte) (rest []byte) {
	dict, closed := text, false
	if end := bytes.IndexByte(text, '}'); end >= 0 {
		dict, rest, closed = text[:end], text[end+1:], true
	}
	isStep := startsWith(dict, usualDict) || contains(dict, "'loss': ")
	if !isStep && !contains(dict, "'eval_") {
		p.verdict = isNoStep // the summary at the end
		return rest
	}
	if p.dict == nil {
		p.column("loss") // so that it is listed first
		p.dict = &dictColumns{p.column("epoch"), p.column("grad_norm"), p.column(barStep), p.column(barTime)}
	}
	p.readFields(dict, ',')
	p.tail = nil
	switch {
	case closed && math.IsNaN(p.record.value(p.dict.epoch)) && !contains(dict, "'epoch': ") && !contains(dict, "'learning_rate': "):
		p.verdict = isNoStep // another program's
		return rest
	case !isStep:
		if p.record.step, p.verdict = p.last, isEvaluation; math.IsNaN(p.last) || !closed {
			p.verdict = isNoStep
		}
		return rest
	}
	if p.require(closed && p.hasLoss()); !math.IsNaN(p.record.step) { // some trainers add it
		p.numbered = true
		return rest
	}
	if earlier := p.sameDict(); earlier != nil && p.verdict == isTraining {
		p.run.Repeats++
		p.merge(earlier, &p.record)
		p.verdict = isNoStep
		return rest
	}
	p.usual.count = 0 // the brace has shown that it is whole
	p.record.step = p.countDict()
	if p.bar.total > 0 {
		p.record.cells = append(p.record.cells, cell{p.dict.barStep, p.bar.step}, cell{p.dict.barTime, p.bar.seconds})
	}
	return rest
}

// sameDict finds the row that a dict repeats. Without a progress bar every node prints it, and some trainers log it again.
// Epochs and losses are rounded, so either the writer must differ, or the gradient norm must agree too.
func (p *parser) sameDict() *row {
	r, open := &p.record, p.window[p.floor:]
	if len(open) == 0 {
		return nil
	}
	epoch, loss, latest := r.value(p.dict.epoch), r.value(p.loss), open[len(open)-1]
	if latest.writer == r.writer {
		if norm := r.value(p.dict.gradNorm); latest.value(p.loss) == loss && latest.value(p.dict.gradNorm) == norm && norm > 0 && finite.Is(norm) {
			return latest
		}
		return nil
	}
	for _, earlier := range slices.Backward(open) {
		if !(earlier.value(p.dict.epoch) >= epoch) || earlier.writer == r.writer {
			break
		}
		if earlier.value(p.dict.epoch) == epoch && earlier.value(p.loss) == loss {
			return earlier
		}
	}
	return nil
}

// countDict numbers a dict. Where the epoch falls, the job went back to the first dict of that epoch.
func (p *parser) countDict() float64 {
	if math.IsNaN(p.last) {
		return 1
	}
	column, open := p.dict.epoch, p.window[p.floor:]
	epoch := p.record.value(column)
	if len(open) == 0 || !(epoch < open[len(open)-1].value(column)) {
		return p.last + 1
	}
	for i, r := range slices.Backward(p.window) {
		if !(r.value(column) >= epoch) {
			return p.window[i+1].step
		}
	}
	if p.packing.Wait(); p.closed > 0 && epoch > p.run.Columns[column].Reader().At(0) {
		return p.window[0].step // further back than the open rows, but not to the start
	}
	return 1
}

// watchBar follows the training's bar.
func watchBar(p *parser, line []byte) {
	if bytes.IndexByte(line, '<') < 0 {
		return
	}
	bar, ok := readBar(line, bytes.LastIndexByte(line, '<'))
	switch {
	case !ok:
	case bar.total == p.bar.total:
		p.bar = bar
	case math.IsNaN(p.last): // once a dict has been printed, a bar of another length is an evaluation's
		// The bars for loading and mapping have a title before their percentage.
		if title := beforeBar(line); len(title) < 2 || title[len(title)-1] != ':' || !isLetter(title[len(title)-2]) {
			p.bar = bar
		}
	}
}

func numberByBar(p *parser, run *Run) {
	steps, times := run.remove(barStep), run.remove(barTime)
	if run.Unnumbered = !p.numbered; p.numbered || steps == nil || run.Len() < 2 {
		return
	}
	// The bar goes to standard error, which may be written ahead of the dicts or behind them.
	// Trainer logs at a fixed interval, so the bar can be trusted only where it shows one.
	counts, bar, last := run.Steps.Reader(), steps.Reader(), run.Len()-1
	interval := bar.At(last) - bar.At(last-1)
	if last > 1 {
		interval = bar.At(last-1) - bar.At(last-2)
	}
	for i := 1; i <= last; i++ {
		step, count := bar.At(i-1), counts.At(i-1)
		moved, counted := bar.At(i)-step, counts.At(i)-count
		isEdge := (i == 1 || i == last) && moved > 0 && moved < interval
		// Epochs are rounded, so the count tells only roughly how far a restart went back.
		if !(interval > 0) || moved != interval*counted && !isEdge && !(counted <= 0 && moved <= 0 && math.Mod(moved, interval) == 0) {
			return
		}
	}
	run.Steps, run.Unnumbered = steps.Values, false
	run.timeByStopwatch(times)
}
