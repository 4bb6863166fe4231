package training

import (
	"cmp"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/logs"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// A metric is something to draw: a known one, or a column by its logged name.
type metric struct {
	known       logs.Metric
	title, unit string
	better      vocabulary.Direction
	usual       bool // drawn by default, if it is logged and varies
}

var knownMetrics = []metric{
	{logs.Loss, "Loss", "", vocabulary.Lower, false},
	{logs.StepTime, "Step time", "s", vocabulary.Lower, false},
	{logs.EvalLoss, "Evaluation loss", "", vocabulary.Lower, false},
	{logs.GradNorm, "Gradient norm", "", 0, true},
	{logs.LearningRate, "Learning rate", "", 0, true},
	{logs.TokenRate, "Throughput", "tokens/s", vocabulary.Higher, true},
	{logs.GPUTokenRate, "Throughput of a GPU", "tokens/s", vocabulary.Higher, true},
	{logs.MFU, "MFU", units.Fraction, vocabulary.Higher, true},
	{logs.TFLOPS, "Arithmetic of a GPU", "TFLOP/s", vocabulary.Higher, true},
	{logs.Memory, "Memory", "GiB", vocabulary.Lower, true},
	{logs.Reserved, "Reserved memory", "GiB", vocabulary.Lower, true},
	{logs.LossScale, "Loss scale", "", 0, true},
	{logs.Batch, "Global batch", "", 0, true},
	{logs.Tokens, "Tokens", units.Compact, 0, false},
}

// secondBest gives for some metrics the one that shows the same curve, and is drawn in their place.
var secondBest = map[logs.Metric]logs.Metric{logs.GPUTokenRate: logs.TokenRate, logs.TFLOPS: logs.MFU, logs.Reserved: logs.Memory}

// mostDrawn bounds `metrics`.
const mostDrawn = 24

func (m metric) name() string { return cmp.Or(string(m.known), m.title) }

func (m metric) of(o *outcome) source {
	if m.known != "" {
		return o.sources[m.known]
	}
	return sourceOf(columnNamed(o.Run, m.title))
}

// isSchedule reports whether a metric is set by the job, not measured.
func isSchedule(m logs.Metric) bool {
	return slices.Contains([]logs.Metric{logs.Tokens, logs.Samples, logs.Batch, logs.SeqLen, logs.LearningRate, logs.LossScale}, m)
}

func (m metric) hasOwnBlock() bool { return m.known == logs.Loss || m.known == logs.StepTime }

func (a *analysis) any(test func(o *outcome) bool) bool { return slices.ContainsFunc(a.runs, test) }

func (a *analysis) chooseMetrics(r *report.Report) error {
	for _, m := range knownMetrics {
		if a.any(func(o *outcome) bool { return m.of(o) != nil }) {
			a.offered = append(a.offered, m)
		}
	}
	var losses []string
	for _, o := range a.runs {
		for _, c := range o.Columns {
			if !a.set.isPublic(a.p, c) {
				continue
			}
			if c.Metric == "" && !slices.ContainsFunc(a.offered, func(m metric) bool { return m.name() == c.Name }) {
				a.offered = append(a.offered, metric{title: c.Name, unit: c.Unit})
			}
			if (c.Metric == "" || c.Metric == logs.Loss || c.Metric == logs.EvalLoss) && !slices.Contains(losses, c.Name) {
				losses = append(losses, c.Name)
			}
		}
	}
	r.Hint("loss", report.Hint{Choices: losses, Hidden: len(losses) < 2})
	others := namesOf(slices.DeleteFunc(slices.Clone(a.offered), metric.hasOwnBlock))
	r.Hint("metrics", report.Hint{Choices: others, Hidden: others == nil})
	if !a.p.Has("metrics") {
		a.chooseUsual()
		r.Settle("metrics", param.ListOf(namesOf(a.drawn)))
		return nil
	}
	for _, name := range a.p.Texts("metrics") {
		m, err := a.findMetric(name)
		if err != nil {
			return err
		}
		if !m.hasOwnBlock() && !slices.Contains(a.drawn, m) {
			a.drawn = append(a.drawn, m)
		}
	}
	if len(a.drawn) > mostDrawn {
		return diag.Key("metrics", "metrics names %d metrics, and the limit is %d; give the rest a directive of their own", len(a.drawn), mostDrawn)
	}
	return nil
}

func namesOf(metrics []metric) (names []string) {
	for _, m := range metrics {
		names = append(names, m.name())
	}
	return names
}

func (a *analysis) chooseUsual() {
	for _, m := range a.offered {
		varies := func(o *outcome) bool { c := o.Find(m.known); return c != nil && c.Values.Varies() }
		isShown := func(drawn metric) bool { return drawn.known == secondBest[m.known] }
		if m.usual && a.any(varies) && !slices.ContainsFunc(a.drawn, isShown) {
			a.drawn = append(a.drawn, m)
		}
	}
}

// findMetric takes our name for a metric, the log's, or that of another framework.
func (a *analysis) findMetric(name string) (metric, error) {
	known, names := logs.MetricOf(name), namesOf(a.offered)
	for _, o := range a.runs {
		for _, c := range o.Columns {
			if c.Values.Held() > 0 && c.Metric == "" && !slices.Contains(names, c.Name) {
				names = append(names, c.Name)
			}
		}
		if c := columnNamed(o.Run, name); c != nil && c.Metric != "" {
			known = c.Metric
		}
	}
	for _, matches := range []func(metric) bool{
		func(m metric) bool { return tabular.Fold(m.name()) == tabular.Fold(name) },
		func(m metric) bool { return known != "" && m.known == known },
		func(m metric) bool { return tabular.Fold(m.title) == tabular.Fold(name) },
	} {
		if at := slices.IndexFunc(a.offered, matches); at >= 0 {
			return a.offered[at], nil
		}
	}
	if a.any(func(o *outcome) bool { return o.sources[known] != nil }) {
		return metric{known: known, title: name}, nil
	}
	return metric{}, diag.Key("metrics", "the log has no metric %q%s", name, diag.SuggestOrList(name, names))
}

// reading says how the logs were read.
func (a *analysis) reading() dataset.Reading {
	r := dataset.Reading{Files: a.set.Files, Noun: "step"}
	var formats []string
	replaced, lossless, unnamed := 0, 0, 0
	isListed := map[string]bool{}
	for _, o := range a.runs {
		if !slices.Contains(formats, o.Format) {
			formats = append(formats, o.Format)
		}
		withLoss := 0
		if o.loss != nil {
			withLoss = o.loss.Values.Held()
		}
		r.Kept, replaced = r.Kept+o.steps, replaced+o.Repeats+withLoss-o.steps
		for row := range o.flags {
			if o.is(row, trains) {
				lossless++
			}
		}
		lossless -= withLoss
		for _, use := range o.Axes {
			if !isListed[use.Name] {
				isListed[use.Name], r.Used = true, append(r.Used, use)
			}
		}
		private := 0
		for _, c := range o.Columns {
			switch use := a.describe(o, c); {
			case c.Name == "" || !isPlainName(c.Name) && !a.set.isPublic(a.p, c):
				if private++; !isListed[c.Name] {
					r.Private = append(r.Private, use.Column)
				}
			case isListed[c.Name]:
			case use.As != "":
				r.Used = append(r.Used, use)
			default:
				r.Ignored = append(r.Ignored, use.Column)
			}
			isListed[c.Name] = true
		}
		unnamed = max(unnamed, private)
	}
	r.Format, r.Unnamed = prose.List(formats, "and"), a.set.Unnamed+unnamed
	r.LeftOut = []dataset.LeftOut{
		{Count: replaced, Why: "as repeats of a step"}, {Count: lossless, Why: "for having no loss"},
		{Count: a.set.Unread, Why: "as unreadable"}, dataset.Summaries(a.set.Summaries),
	}
	return r
}

func (a *analysis) describe(o *outcome, c *logs.Column) dataset.Use {
	use := dataset.Use{Column: dataset.Column{Name: c.Name, From: c.From, Meaning: vocabulary.Meaning{Role: vocabulary.Measure, Unit: c.Unit}}, As: string(c.Metric)}
	switch {
	case c == o.loss:
		if use.As = string(logs.Loss); a.p.Has("loss") {
			use.From = dataset.FromDirective
		}
	case c.Metric == logs.Loss:
		use.As = ""
	case c.Metric == "" && slices.ContainsFunc(a.drawn, func(m metric) bool { return m.name() == c.Name }):
		use.As = "metrics"
	}
	if at := slices.IndexFunc(knownMetrics, func(m metric) bool { return string(m.known) == use.As }); at >= 0 {
		use.Better = knownMetrics[at].better
	}
	if isSchedule(c.Metric) {
		use.Role = vocabulary.Setting
	}
	return use
}
