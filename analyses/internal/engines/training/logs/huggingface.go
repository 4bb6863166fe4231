package logs

import (
	"bytes"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
)

// huggingFace reads the dicts that Trainer prints. They have no step number, so they are counted. At the end they get
// the progress bar's step numbers, if the bar covered all of them.
var huggingFace = &dialect{title: "Hugging Face Trainer", find: findDict, read: readDict, note: noteBar, end: numberByBar}

// Names that no dict has, for the bar's step and its seconds.
const barStep, barTime = " step", " time"

// A progressBar is the latest state of the training's bar.
type progressBar struct{ step, total, seconds float64 }

func findDict(line []byte) int {
	at := index(line, "{'")
	if at < 0 || !contains(line[at:], "loss': ") {
		return -1
	}
	return at
}

func readDict(p *parser, text []byte) (rest []byte) {
	dict, rest, closed := bytes.Cut(text, []byte("}"))
	isStep := contains(dict, "'loss': ")
	if !isStep && !contains(dict, "'eval_") || !contains(dict, "'epoch': ") && !contains(dict, "'learning_rate': ") && closed {
		p.verdict = isNoStep // the summary at the end, or another program's
		return rest
	}
	p.readFields(dict, ',')
	p.tail = nil
	if !isStep {
		if p.record.step, p.verdict = p.last, isEvaluation; math.IsNaN(p.last) || !closed {
			p.verdict = isNoStep
		}
		return rest
	}
	if p.require(closed && p.has(Loss)); !math.IsNaN(p.record.step) { // some trainers add it
		p.numbered = true
		return rest
	}
	p.usual.count = 0 // the brace has shown that it is whole
	p.record.step = p.countDict()
	if p.bar.total > 0 {
		p.record.cells = append(p.record.cells, cell{p.column(barStep), p.bar.step}, cell{p.column(barTime), p.bar.seconds})
	}
	return rest
}

// countDict numbers a dict. Where the epoch falls, the job went back to the first dict of that epoch.
func (p *parser) countDict() float64 {
	if math.IsNaN(p.last) {
		return 1
	}
	column, open := p.column("epoch"), p.window[p.floor:]
	at := slices.IndexFunc(p.record.cells, func(c cell) bool { return c.column == column })
	if at < 0 || len(open) == 0 || !(p.record.cells[at].value < open[len(open)-1].value(column)) {
		return p.last + 1
	}
	epoch := p.record.cells[at].value
	for i, r := range slices.Backward(p.window) {
		if !(r.value(column) >= epoch) {
			return p.window[i+1].step
		}
	}
	if p.run.Len() > 0 && epoch > p.run.Columns[column].Reader().At(0) {
		return p.window[0].step // further back than the open rows, but not to the start
	}
	return 1
}

// noteBar reads tqdm's "| 460/6103 [18:54<3:52:06, 2.47s/it]".
func noteBar(p *parser, line []byte) {
	at := bytes.LastIndex(line, []byte("| "))
	if at < 0 || !contains(line[at:], "it") {
		return
	}
	// The bars for loading and mapping have a title before their percentage.
	if title := bytes.TrimRight(line[:max(0, index(line, "%|"))], " 0123456789"); len(title) > 1 && title[len(title)-1] == ':' && isLetter(title[len(title)-2]) {
		return
	}
	text := line[at+len("| "):]
	step, _ := number(text)
	total := numberAfter(text, "/")
	_, elapsed, _ := bytes.Cut(text, []byte(" ["))
	elapsed, _, isBar := bytes.Cut(elapsed, []byte("<"))
	// Once a dict has been printed, a bar of another length is an evaluation's.
	if !isBar || !isStep(step) || !isStep(total) || total != p.bar.total && !math.IsNaN(p.last) {
		return
	}
	p.bar = progressBar{step: step, total: total}
	for part := range bytes.SplitSeq(elapsed, []byte(":")) {
		value, _ := number(part)
		p.bar.seconds = 60*p.bar.seconds + value
	}
}

func numberByBar(p *parser, run *Run) {
	steps, times := run.Named(barStep), run.Named(barTime)
	run.Columns = slices.DeleteFunc(run.Columns, func(c *Column) bool { return c == steps || c == times })
	if run.Unnumbered = !p.numbered; p.numbered || steps == nil || run.Len() < 2 {
		return
	}
	// The bar goes to standard error, which may be written ahead of the dicts or behind them.
	// Trainer logs at a fixed interval, so the bar can be trusted only where it shows one.
	counts, bar := run.Steps.Values(), steps.Values.Values()
	last := len(bar) - 1
	interval := bar[last] - bar[last-1]
	if last > 1 {
		interval = bar[last-1] - bar[last-2]
	}
	for i := 1; i <= last; i++ {
		moved := bar[i] - bar[i-1]
		isEdge := (i == 1 || i == last) && moved > 0 && moved < interval
		if !(interval > 0) || moved != interval*(counts[i]-counts[i-1]) && !isEdge {
			return
		}
	}
	run.Steps, run.Unnumbered = series.Of(bar), false
	if run.Times.Held() == 0 && times != nil {
		run.Times, run.Dated = times.Values, false
	}
}
