package training

import (
	"fmt"
	"math"
	"slices"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// assumptions lists the guesses that could change the verdict, as words that follow "assuming".
func (a *analysis) assumptions() (all []string) {
	add := func(text string) {
		if text != "" && !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	for _, o := range a.runs {
		if o.loss != nil && !a.p.Has("loss") {
			if add(o.loss.Assumed); o.loss.Metric == logs.EvalLoss {
				add(fmt.Sprintf("that %q stands for the training loss", o.loss.Name))
			}
		}
		if column := o.Find(logs.StepTime); column != nil {
			add(column.Assumed)
		}
		add(o.AssumedTime)
	}
	return all
}

func (a *analysis) notice(r *report.Report) {
	if assumed := a.assumptions(); assumed != nil {
		r.Warn("The data does not say everything, so this report assumes %s. Set loss to choose the loss, and give a time its unit in its heading, as in step_time_ms.",
			prose.List(assumed, "and"))
	}
	var said report.Answer
	for _, o := range a.runs {
		before := len(said.Notices)
		a.noticeReading(&said, o)
		a.noticeSettings(&said, o)
		for i := before; i < len(said.Notices) && len(a.runs) > 1; i++ {
			said.Notices[i].Text = o.Name + ": " + said.Notices[i].Text
		}
	}
	r.Notices = append(r.Notices, dataset.FewNotices(said.Notices)...)
}

func (a *analysis) noticeReading(said *report.Answer, o *outcome) {
	if o.Earlier > 0 {
		said.Warn("The log starts again from the first step, so it holds %s. Only the last is shown. To compare them, give each a file and a label of its own.",
			units.Count(o.Earlier+1, "run"))
	}
	switch {
	case o.Placeholders > 0 && o.loss == nil:
		said.Warn("The loss in this log is only a placeholder, such as -1, which a pipeline rank prints when it has no loss. Use the log of a rank in the last stage.")
	case o.Placeholders > 0:
		said.Info("A placeholder loss, such as -1, is left out of %s. Pipeline ranks that have no loss print it.", units.Count(o.Placeholders, "line"))
	}
	if o.Unnumbered {
		said.Info("This log has no step numbers, so its lines are counted instead. trainer_state.json has the numbers.")
	}
	if o.Rounded {
		said.Warn("The progress bar rounds large step numbers, so some steps are missing. Use the run's TensorBoard event file.")
	}
	if o.hiddenNaNs > 0 {
		said.Warn("The loss is 0 in %s whose gradient norm is NaN. Hugging Face Trainer logs a NaN loss as 0, so the final and lowest loss may not be real.",
			units.Count(o.hiddenNaNs, "logged step"))
	}
	if o.clockIsWrong && o.Stopwatch {
		said.Info("The log's clock starts again with each process or epoch, so wall time and goodput are not known.")
	} else if o.clockIsWrong {
		said.Warn("The timestamps jump backwards, or by more than a year, so wall time and goodput are not known. Check the order of the files.")
	}
	if reached := o.Steps.Reader().At(o.Len() - 1); reached < o.lastStep && o.restarts > 0 {
		said.Info("Since its last restart the run has reached step %s. The final loss is that of step %s, from before the restart.", whole(reached), whole(o.lastStep))
	}
	if o.skipUntil > o.lastStep {
		said.Warn("skip_steps leaves out every step, so there are no rates.")
	}
	if math.IsNaN(o.allocated) && finite.Is(o.reserved) && finite.Is(a.planned) {
		said.Info("The peak memory is what the allocator reserved, since the log has no other. A plan's peak is what tensors take, which is less.")
	}
}

func (a *analysis) noticeSettings(said *report.Answer, o *outcome) {
	differences := o.differsFromPlan(a.p, settingOrder...)
	switch {
	case differences != nil && finite.Is(a.planned):
		said.Warn("The log is not of the planned job: %s. The rates follow the log. Change the plan to match the log, for a fair comparison.", prose.List(differences, "and"))
	case differences != nil:
		said.Warn("The log says that %s. The rates follow the log.", prose.List(differences, "and"))
	}
	if finite.Is(a.planned) && math.IsNaN(o.medians[logs.StepTime]) {
		said.Warn("The log has neither step times nor timestamps, so it cannot be compared with the plan.")
	}
	if o.medians[logs.MFU] > 1 {
		said.Warn("An MFU above 100%% is not possible. Check gpus and gpu_tflops, or the plan's GPU.")
	}
}
