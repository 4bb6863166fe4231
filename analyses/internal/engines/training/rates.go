package training

import (
	"math"

	"github.com/shardbook/shardbook/analyses/internal/early"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/param"
)

// An outcome is all that is concluded about one run. What is not known is NaN.
type outcome struct {
	*timeline
	*history
	// job holds the settings: the log's, and the directive's where it has none.
	job       map[string]float64
	skipUntil float64

	sources map[logs.Metric]source // logged or worked out
	tokens  source                 // so far
	medians map[logs.Metric]float64

	steps                                             int
	firstStep, lastStep, finalLoss, minLoss, evalLoss float64
	allocated, reserved                               float64
}

var jobKeys = []string{"gpus", "seq_len", "global_batch"}

func conclude(p param.Set, run *logs.Run, loss *logs.Column, scratch *[]float64) *outcome {
	o := &outcome{timeline: newTimeline(run, loss), history: &history{}, job: map[string]float64{}, medians: map[logs.Metric]float64{}}
	for row := range o.flags {
		if o.is(row, trains) {
			o.skipUntil = o.Steps.Reader().At(row) + float64(p.Int("skip_steps"))
			break
		}
	}
	if p.Int("skip_steps") == 0 {
		o.skipUntil = 0 // a restart may go back to before the log's first step
	}
	o.findRestarts(o.history)
	early.Together(func() { o.follow(o.history, o.skipUntil) }, func() { o.findRates(p, scratch) })
	o.keep(o.peaks)
	return o
}

func (o *outcome) findRates(p param.Set, scratch *[]float64) {
	o.readJob(p)
	o.findSources(p)
	o.sumUp()
	for _, metric := range []logs.Metric{logs.StepTime, logs.TokenRate, logs.TFLOPS, logs.MFU} {
		o.medians[metric] = o.steady(o.sources[metric], scratch)
	}
	if o.medians[logs.GPUTokenRate] = o.medians[logs.TokenRate] / o.setting("gpus"); o.Find(logs.GPUTokenRate) != nil {
		o.medians[logs.GPUTokenRate] = o.steady(o.sources[logs.GPUTokenRate], scratch)
	}
}

func (o *outcome) readJob(p param.Set) {
	for _, key := range jobKeys {
		if p.Has(key) {
			o.job[key] = float64(p.Int(key))
		}
	}
	for key, value := range o.logged() {
		o.job[key] = value
	}
}

// logged gives the settings that the log itself states.
func (o *outcome) logged() map[string]float64 {
	settings := map[string]float64{}
	if batch := o.Find(logs.Batch).Reader().At(o.Len() - 1); batch >= 1 && batch < math.MaxInt32 {
		settings["global_batch"] = math.Round(batch)
	}
	for key, value := range o.Settings {
		if settings[key] == 0 { // a batch that is still growing is not yet the one in the settings
			settings[key] = value
		}
	}
	return settings
}

func (o *outcome) setting(key string) float64 {
	if value, ok := o.job[key]; ok {
		return value
	}
	return math.NaN()
}

func optional(p param.Set, key string) float64 {
	if !p.Has(key) {
		return math.NaN()
	}
	return p.Float(key)
}

// findSources prefers what the log states to what can be worked out.
func (o *outcome) findSources(p param.Set) {
	o.sources = map[logs.Metric]source{}
	for _, c := range o.Columns {
		if c.Metric != "" {
			o.sources[c.Metric] = sourceOf(c)
		}
	}
	s, gpus, length := o.sources, o.setting("gpus"), o.setting("seq_len")
	var always source = func() reader { return func(int) float64 { return 1 } }
	var steps source = func() reader { return o.Steps.Reader().At }
	if s[logs.Loss] = sourceOf(o.loss); o.stepTimes.Held() > 0 {
		s[logs.StepTime] = func() reader { return o.stepTimes.Reader().At }
	}
	// A curriculum starts with sequences that are shorter than the setting.
	perStep := firstOf(s[logs.Batch].by(s[logs.SeqLen]), s[logs.Batch].times(length), always.times(o.setting("global_batch")*length),
		o.growth(s[logs.Tokens]), o.growth(s[logs.Samples]).times(length))
	stated := firstOf(s[logs.TokenRate], s[logs.GPUTokenRate].times(gpus))
	if o.Unnumbered { // a row is some unknown number of steps
		steps, perStep = nil, nil
		if o.timed { // the tokens and the time of a row still give a rate
			stated = firstOf(stated, o.growth(s[logs.Tokens]).over(s[logs.StepTime]))
			s[logs.StepTime] = nil
		}
	}
	o.tokens = firstOf(s[logs.Tokens], s[logs.Samples].times(length), steps.times(o.setting("global_batch")*length))

	s[logs.TokenRate] = firstOf(stated, perStep.over(s[logs.StepTime]))
	s[logs.StepTime] = firstOf(s[logs.StepTime], perStep.over(stated))
	s[logs.GPUTokenRate] = firstOf(s[logs.GPUTokenRate], s[logs.TokenRate].times(1/gpus))

	// With the plan's count of FLOPs, both MFUs follow one convention.
	const tera = 1e12
	peak, flops := optional(p, "gpu_tflops"), optional(p, "flops_per_token")
	if o.differsFromPlan(p, "layers", "hidden", "heads", "seq_len") != nil {
		flops = math.NaN()
	}
	s[logs.MFU] = firstOf(s[logs.MFU], s[logs.GPUTokenRate].times(flops/tera/peak), s[logs.TFLOPS].times(1/peak))
}

// growth gives how much a total grows with each step.
func (o *outcome) growth(total source) source {
	if total == nil {
		return nil
	}
	return func() reader {
		at, steps := total(), o.Steps.Reader()
		return func(row int) float64 {
			before, step := at(row-1), steps.At(row-1)
			if o.is(row, launches) {
				return math.NaN()
			}
			return (at(row) - before) / (steps.At(row) - step)
		}
	}
}

// steady gives the median over the steps that count or, in a log without losses, those that were kept.
func (o *outcome) steady(of source, scratch *[]float64) float64 {
	if of == nil {
		return math.NaN()
	}
	if cap(*scratch) < o.Len() {
		*scratch = make([]float64, 0, o.Len())
	}
	values, at, steps := (*scratch)[:0], of(), o.Steps.Reader()
	for row, flags := range o.flags {
		if (flags&counts != 0 || o.steps == 0 && flags&(trains|undone) == trains) && (o.skipUntil == 0 || steps.At(row) >= o.skipUntil) {
			if value := at(row); finite.Is(value) {
				values = append(values, value)
			}
		}
	}
	return median(values)
}

func (o *outcome) sumUp() {
	nan := math.NaN()
	o.firstStep, o.lastStep, o.finalLoss, o.minLoss, o.evalLoss = nan, nan, nan, nan, nan
	steps, losses := o.Steps.Reader(), o.loss.Reader()
	for row := range o.flags {
		if !o.is(row, counts) {
			continue
		}
		step, loss := steps.At(row), losses.At(row)
		if o.steps++; !(step >= o.firstStep) {
			o.firstStep = step
		}
		if !(step < o.lastStep) {
			o.lastStep, o.finalLoss = step, loss
		}
		if finite.Is(loss) && !(loss >= o.minLoss) {
			o.minLoss = loss
		}
	}
	if column := o.Find(logs.EvalLoss); column != nil {
		for row, at := o.Len()-1, column.Reader(); row >= 0 && math.IsNaN(o.evalLoss); row-- {
			o.evalLoss = at.At(row)
		}
	}
	o.allocated, o.reserved = o.highest(logs.Memory, o.AllocatedGiB), o.highest(logs.Reserved, o.ReservedGiB)
}

// highest gives the largest of a metric's values and another, or NaN if none is above 0.
func (o *outcome) highest(metric logs.Metric, most float64) float64 {
	if column := o.Find(metric); column != nil {
		for row, at := 0, column.Reader(); row < o.Len(); row++ {
			if value := at.At(row); value > most && finite.Is(value) {
				most = value
			}
		}
	}
	if most == 0 {
		return math.NaN()
	}
	return most
}

// peakMemory is what tensors took, as in a plan, or what was reserved for them if the log has only that.
func (o *outcome) peakMemory() float64 {
	if finite.Is(o.allocated) {
		return o.allocated
	}
	return o.reserved
}

func (o *outcome) goodput() float64 {
	if math.IsNaN(o.restarts) {
		return math.NaN()
	}
	if o.restarts == 0 && o.wallTime()-o.saved < o.tick { // too little for the clock to show
		return 1
	}
	return min(1, toMicros(o.saved)/o.wallTime())
}
